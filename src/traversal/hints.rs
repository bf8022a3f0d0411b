//! Hints: moves that the exploration of another build of the level found.
//!
//! Which drops and jumps an exploration finds depends on where its samples lie. A hint only proposes a move. The mover
//! still confirms it in this level, so hints can add true edges and nothing else.

use std::f64::consts::TAU;
use std::mem::discriminant;

use super::context::{PlanningContext, ProposedEdge};
use super::reachability::Reachability;
use crate::geometry::{KdTree, Plan, Point};
use crate::graph::{
    EndKind, FlightStart, LOCATE_RADIUS, SampleId, SurfacePoint, Traversal, TraversalEnd, TraversalKind,
    UnresolvedTraversal,
};
use crate::probe::MoveQueries;

/// If a move fails from its own takeoff, it is retried from circles with these radii around it, in meters.
const RETRY_RADII: [f64; 4] = [0.005, 0.015, 0.04, 0.08];

/// The number of takeoffs on each retry circle.
const RETRY_DIRECTION_COUNT: u32 = 8;

/// A takeoff is moved onto reachable ground by at most this horizontal distance, in meters.
const MAX_TAKEOFF_OFFSET: f64 = 0.1;

/// Two landings within this distance are the same position, in meters.
const SAME_LANDING_DISTANCE: f64 = 0.1;

/// A move that succeeded in another build.
#[derive(Clone, Debug)]
pub struct Hint {
    start: Point,
    /// The offset from `start` to the target of a walk or a drop.
    target_offset: Plan,
    /// The result of the move in the other build.
    expected: UnresolvedTraversal,
}

impl Hint {
    /// Creates the hint for `traversal` from `start`, translated by `offset`.
    ///
    /// Returns `None` for launches, swims and links, which do not depend on the sampling.
    pub fn from_traversal(traversal: &Traversal, start: Point, offset: Point) -> Option<Self> {
        match &traversal.kind {
            TraversalKind::Drop => {}
            TraversalKind::Flight(flight) if flight.start() != FlightStart::Launch => {}
            TraversalKind::Flight(_) | TraversalKind::Swim { .. } | TraversalKind::Link(_) => return None,
        }
        let mut expected = traversal.to_unresolved();
        for point in &mut expected.path {
            *point += offset;
        }
        Some(Self { start: start + offset, target_offset: traversal.target - start.truncate(), expected })
    }

    /// Creates the hint for a straight walk, which may lead through a passage too narrow to be found every time.
    pub fn from_walk(start: Point, end: Point) -> Self {
        let expected = UnresolvedTraversal {
            kind: TraversalKind::Drop,
            target: end.truncate(),
            path: vec![start, end],
            is_airborne: false,
            end_kind: EndKind::Ground,
        };
        Self { start, target_offset: (end - start).truncate(), expected }
    }
}

/// Tries all `pending` hints, and returns the confirmed edges that the graph lacks.
///
/// Leaves in `pending` only the hints whose takeoff is not reachable yet.
pub(crate) fn try_hints(context: PlanningContext, pending: &mut Vec<&Hint>) -> Vec<ProposedEdge> {
    let pass = HintPass::new(context);
    let mut queries = context.environment.create_queries();
    let mut edges = Vec::new();
    for hint in std::mem::take(pending) {
        match pass.find_takeoff(hint.start) {
            Some(takeoff) => edges.extend(pass.try_hint(&mut queries, hint, takeoff)),
            None => pending.push(hint),
        }
    }
    edges
}

/// The lookup structures for one pass over the hints.
struct HintPass<'a> {
    context: PlanningContext<'a>,
    reachability: Reachability<'a>,
    /// The ends of the coverage's traversals, which include footholds too small for a polygon.
    traversal_ends: KdTree,
    traversal_starts: KdTree,
}

impl<'a> HintPass<'a> {
    fn new(context: PlanningContext<'a>) -> Self {
        let traversals = &context.coverage.traversals;
        Self {
            context,
            reachability: Reachability::new(context),
            traversal_ends: KdTree::new(traversals.iter().map(Traversal::end_position)),
            traversal_starts: KdTree::new(traversals.iter().map(|traversal| traversal.path[0])),
        }
    }

    /// Finds the reachable point nearest to `position`, within [`MAX_TAKEOFF_OFFSET`].
    fn find_takeoff(&self, position: Point) -> Option<SurfacePoint> {
        let coverage = self.context.coverage;
        let on_polygon = coverage.locate_point(position, MAX_TAKEOFF_OFFSET, self.context.environment.agent.radius);
        let footholds =
            self.traversal_ends.find_within_radius(position, MAX_TAKEOFF_OFFSET).into_iter().filter_map(|index| {
                let TraversalEnd::Ground(sample) = coverage.traversals[index].end else { return None };
                Some(coverage.sample_point(sample))
            });
        let candidates = on_polygon.into_iter().chain(footholds).filter(|point| self.context.is_reached(point.sample));
        candidates.min_by(|a, b| a.position.distance(position).total_cmp(&b.position.distance(position)))
    }

    /// Tries `hint` from its start and from positions around it. `nearest_takeoff` is the point nearest to its start.
    ///
    /// Returns `None` if the graph already has such a move, or if the mover does not confirm it.
    fn try_hint(&self, queries: &mut MoveQueries, hint: &Hint, nearest_takeoff: SurfacePoint) -> Option<ProposedEdge> {
        if !self.is_needed(nearest_takeoff.sample, &hint.expected) {
            return None;
        }
        let angle_step = TAU / f64::from(RETRY_DIRECTION_COUNT);
        let iter_circle = |radius: f64| {
            (0..RETRY_DIRECTION_COUNT).map(move |index| Plan::from_angle(f64::from(index) * angle_step) * radius)
        };
        for offset in std::iter::once(Plan::ZERO).chain(RETRY_RADII.into_iter().flat_map(iter_circle)) {
            if let Some(takeoff) = self.find_takeoff(hint.start + offset.extend(0.0))
                && let Some(edge) = self.execute_hint(queries, hint, takeoff)
                && self.is_needed(edge.start.sample, &edge.traversal)
            {
                return Some(edge);
            }
        }
        None
    }

    /// Executes the move of `hint` from `takeoff`. Returns it if it ends as it did in the other build.
    fn execute_hint(&self, queries: &mut MoveQueries, hint: &Hint, takeoff: SurfacePoint) -> Option<ProposedEdge> {
        let start =
            queries.walk(self.context.coverage.sample_position(takeoff.sample), takeoff.position.truncate()).end;
        let traversal = if let Some(flight) = hint.expected.kind.flight() {
            queries.fly(start, flight.clone())?
        } else {
            // The takeoff may be farther from the ledge than it was in the other build.
            let extension = if hint.expected.is_airborne { MAX_TAKEOFF_OFFSET } else { 0.0 };
            let step = hint.target_offset;
            queries.move_and_slide(start, start.truncate() + step + step.normalize_or_zero() * extension)?
        };
        let error = traversal.end_position() - hint.expected.end_position();
        // A fall out of the world ends at the bottom of its own level, which differs between builds.
        let distance =
            if traversal.end_kind == EndKind::OutOfWorld { error.truncate().length() } else { error.length() };
        let is_as_expected = is_same_variant(traversal.end_kind, hint.expected.end_kind)
            && distance <= self.context.environment.agent.radius.max(LOCATE_RADIUS);
        is_as_expected.then_some(ProposedEdge { start: SurfacePoint { position: start, ..takeoff }, traversal })
    }

    /// Whether `traversal` from `source` flies through a goal volume, or ends where the graph does not lead yet.
    fn is_needed(&self, source: SampleId, traversal: &UnresolvedTraversal) -> bool {
        let goals = self.context.environment.goal_volumes;
        traversal.is_airborne && goals.iter().any(|goal| goal.intersects_path(traversal.iter_segments()))
            || !self.has_equivalent_path(source, traversal)
    }

    /// Whether the graph already has a path from `source` to where `traversal` ends.
    fn has_equivalent_path(&self, source: SampleId, traversal: &UnresolvedTraversal) -> bool {
        let PlanningContext { coverage, regions, environment, .. } = self.context;
        let source_region = regions.sample_region(source);
        let find_similar_ends = |index: &KdTree, position: Point, radius: f64| {
            let ends =
                index.find_within_radius(position, radius).into_iter().map(|index| coverage.traversals[index].end);
            ends.filter(|end| is_same_variant(end.kind(), traversal.end_kind))
        };
        match traversal.end_kind {
            EndKind::Ground => !self.reachability.reaches_new_ground(source_region, traversal),
            EndKind::Wedged | EndKind::Suspended => {
                find_similar_ends(&self.traversal_ends, traversal.end_position(), SAME_LANDING_DISTANCE)
                    .filter_map(TraversalEnd::sample)
                    .any(|sample| self.reachability.can_reach(source_region, regions.sample_region(sample)))
            }
            EndKind::Fatal | EndKind::OutOfWorld | EndKind::StopVolume(_) => {
                find_similar_ends(&self.traversal_starts, traversal.path[0], environment.agent.radius).next().is_some()
            }
        }
    }
}

/// Whether two ends are of the same kind, counting all stop volumes as one kind.
fn is_same_variant(a: EndKind, b: EndKind) -> bool {
    discriminant(&a) == discriminant(&b)
}
