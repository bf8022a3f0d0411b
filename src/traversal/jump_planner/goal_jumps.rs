//! Flights and swims through goal volumes that the ground does not enter, such as a target in midair.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::approach_points::ApproachPoints;
use super::pass::{Effort, PlannerWorker, TraversalPass};
use super::search::{Budget, FlightSearch};
use super::swims::plan_swims;
use super::takeoffs::{RankedTakeoff, Takeoff, TakeoffCluster};
use super::trajectories::MoveTarget;
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{Aabb3, Plan, Point};
use crate::graph::{RegionId, SurfacePoint, UnresolvedTraversal};
use crate::probe::{Environment, GoalVolume};
use crate::traversal::context::{PlanningContext, ProposedEdge};
use crate::traversal::moves::plan_held_flights;

/// Limits of the search for a survivable flight through a target: takeoffs tried, and speeds tried from each.
const MAX_FLY_THROUGH_TAKEOFF_COUNT: usize = 64;
const FLY_THROUGH_SPEED_COUNT: u32 = 12;

/// The second aim at a goal is this many meters below the takeoff, which gives a flight more range.
const LOW_TARGET_DEPTH: f64 = 1.0;

/// Tries to pass through `goal` from each region among `clusters` that needs a path to it.
pub(super) fn plan_moves_to_goal(
    pass: &TraversalPass,
    goal: &GoalVolume,
    clusters: &[TakeoffCluster],
    worker: &mut PlannerWorker,
) {
    let PlanningContext { coverage, regions, environment: Environment { agent, water, .. }, .. } = pass.context;
    let bounds = &goal.bounds;
    let is_in_range = |cluster: &TakeoffCluster| {
        cluster.may_reach(bounds) || water.overlaps_swimmable(bounds) && water.overlaps_swimmable(&cluster.bounds)
    };
    if !clusters.iter().any(is_in_range) {
        return;
    }
    let (points_inside, points_outside): (Vec<SurfacePoint>, Vec<SurfacePoint>) =
        (coverage.find_polygons_near(&bounds.footprint()).iter())
            .map(|polygon| coverage.find_nearest_in_polygon(polygon, bounds.center().truncate()))
            .partition(|point| bounds.contains(point.position));
    let entering_regions = find_entering_regions(&pass.context, goal, &points_inside);
    if !goal.leads_onward && !entering_regions.is_empty() {
        return;
    }

    let is_useful =
        |region: RegionId| entering_regions.iter().all(|&entering| !pass.reachability.can_reach(region, entering));
    let open_takeoffs = (points_outside.into_iter())
        .filter(|point| pass.is_unprocessed[point.sample as usize] && is_useful(regions.sample_region(point.sample)))
        .map(|point| (Takeoff::from_point(point), &pass.ground_moves[..]));
    let members = (clusters.iter())
        .filter(|cluster| is_useful(cluster.region) && is_in_range(cluster))
        .flat_map(|cluster| cluster.members.iter().map(|&member| (member, &cluster.moves[..])));
    let takeoffs: Vec<_> = open_takeoffs.chain(members).collect();

    let core =
        bounds.expanded(-(bounds.size() / 2.0).min(Point::new(agent.radius, agent.radius, 2.0 * POSITION_TOLERANCE)));
    let clamp_to_core = |position: Point| {
        let position = position.max(core.min).min(core.max);
        MoveTarget { ledge: position, position, inward: Plan::ZERO }
    };
    let find_high_target = |start: Point| clamp_to_core(start + Point::Z * agent.jump);
    let find_low_target = |start: Point| clamp_to_core(start.with_z(start.z.min(core.max.z) - LOW_TARGET_DEPTH));
    let was_intersected = Cell::new(false);
    let accept = |start, traversal: UnresolvedTraversal, edges: &mut Vec<ProposedEdge>| {
        let intersects = goal.intersects_path(traversal.iter_segments());
        was_intersected.set(was_intersected.get() || intersects);
        let is_accepted = intersects && goal.accepts_end(traversal.end_kind);
        edges.extend(is_accepted.then_some(ProposedEdge { start, traversal }));
        is_accepted
    };

    let mut connected_regions = Vec::new();
    if pass.effort == Effort::Direct && water.overlaps_swimmable(bounds) {
        connected_regions =
            plan_swims(pass, takeoffs.iter().map(|(takeoff, _)| takeoff), find_low_target, worker, accept);
    }
    let ranked: Vec<RankedTakeoff> = (takeoffs.into_iter())
        .filter_map(|(takeoff, moves)| pass.rank_takeoff(takeoff, moves, find_low_target(takeoff.position).ledge))
        .collect();
    let approach_points = (pass.effort == Effort::Thorough && !ranked.is_empty())
        .then(|| ApproachPoints::new(&worker.sight, agent, core.center().with_z(core.max.z)));
    for find_target in [&find_high_target as &dyn Fn(Point) -> MoveTarget, &find_low_target] {
        let mut search = FlightSearch::new(ranked.clone(), approach_points.as_ref(), Budget::for_effort(pass.effort));
        for &region in &connected_regions {
            search.mark_connected(pass, region);
        }
        while let Some((next, flights)) = search.find_next(pass, worker, |next| find_target(next.takeoff.position)) {
            if worker.try_flights(pass, &next.takeoff, flights, accept) {
                search.mark_connected(pass, next.region);
                connected_regions.push(next.region);
            }
        }
    }
    if was_intersected.get()
        && goal.requires_survival
        && connected_regions.is_empty()
        && pass.effort == Effort::Thorough
    {
        find_survivable_flight(pass, goal, ranked, worker, accept);
    }
}

/// Finds the reached regions that enter `goal`, either on the ground at `points_inside` or with a traversal.
fn find_entering_regions(
    context: &PlanningContext,
    goal: &GoalVolume,
    points_inside: &[SurfacePoint],
) -> FxHashSet<RegionId> {
    let link_bounds = goal.bounds.expanded(Point::splat(2.0 * POSITION_TOLERANCE));
    let search_bounds = goal.bounds.expanded(Point::new(2.0, 2.0, f64::MAX));
    let entering_traversals = context.coverage.traversals.iter().filter(|traversal| {
        if traversal.is_link() {
            return link_bounds.contains(traversal.path[0]);
        }
        goal.accepts_end(traversal.end.kind())
            && Aabb3::from_points([traversal.path[0], traversal.end_position()]).overlaps(&search_bounds)
            && goal.intersects_path(traversal.iter_segments())
    });
    (points_inside.iter().map(|point| point.sample))
        .chain(entering_traversals.filter_map(|traversal| traversal.source))
        .filter(|&sample| context.is_reached(sample))
        .map(|sample| context.regions.sample_region(sample))
        .collect()
}

/// Tries more takeoffs and speeds when the easiest jumps through `goal` are deadly. One may reach ground behind it.
fn find_survivable_flight(
    pass: &TraversalPass,
    goal: &GoalVolume,
    mut candidates: Vec<RankedTakeoff>,
    worker: &mut PlannerWorker,
    mut accept: impl FnMut(SurfacePoint, UnresolvedTraversal, &mut Vec<ProposedEdge>) -> bool,
) {
    let agent = pass.context.environment.agent;
    candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let stride = candidates.len().div_ceil(MAX_FLY_THROUGH_TAKEOFF_COUNT);
    for RankedTakeoff { takeoff, moves, .. } in candidates.into_iter().step_by(stride) {
        let Some(heading) = (goal.bounds.center() - takeoff.position).truncate().try_normalize() else { continue };
        let flights = (1..=FLY_THROUGH_SPEED_COUNT).rev().flat_map(|speed_index| {
            let velocity = heading * agent.speed * f64::from(speed_index) / f64::from(FLY_THROUGH_SPEED_COUNT);
            plan_held_flights(moves, velocity)
        });
        if worker.try_flights(pass, &takeoff, flights, &mut accept) {
            return;
        }
    }
}
