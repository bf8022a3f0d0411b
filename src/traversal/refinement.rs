//! Refinement: a dense second search of part of a coverage, which pushes against its contours as a player would.

use std::f64::consts::TAU;

use glam::I64Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::ballistics::Departure;
use super::context::PlanningContext;
use super::moves::{AvailableMove, list_moves, plan_held_flights};
use super::timing::needs_perfect_timing;
use crate::geometry::{Plan, Point};
use crate::graph::{
    CellPolygon, EndKind, LOCATE_RADIUS, PolygonId, RegionId, SampleId, SurfacePoint, TraversalEnd,
    UnresolvedTraversal, cell_bounds,
};
use crate::probe::MoveQueries;

/// The angles of the moves from the contour's outward normal, in radians. An oblique move slides into notches.
const PUSH_ANGLES: [f64; 3] = [0.0, 0.9, -0.9];

/// The agent also jumps from one in this many contour positions, at these fractions of its speed.
const JUMP_INTERVAL: usize = 8;
const JUMP_SPEED_FRACTIONS: [f64; 2] = [0.4, 1.0];

/// The number of directions tried from a sample that is in no polygon.
const POINT_DIRECTION_COUNT: usize = 16;

/// The number of polygons or samples in one parallel task. It affects which positions jump, and so the result.
const CHUNK_SIZE: usize = 64;

/// Traversals from one region are duplicates if they end in the same cube of a grid with this many cubes per meter.
const DEDUPLICATION_CELLS_PER_METER: f64 = 4.0;

/// Where to refine a coverage, and how densely.
pub struct RefinementRequest {
    /// The polygons to search from.
    pub polygons: Vec<PolygonId>,
    /// The ends of traversals to search from that are in no polygon, such as those wedged between steep faces.
    pub isolated_samples: Vec<TraversalEnd>,
    /// The distance between the tested positions, in meters.
    pub sample_interval: f64,
    /// Whether to test the interior of the polygons too, and keep every tested position as a sample.
    pub includes_interior: bool,
}

/// A tested position, and the moves from it that leave its region.
pub(crate) struct RefinedPoint {
    pub point: SurfacePoint,
    pub traversals: Vec<UnresolvedTraversal>,
}

/// Runs `request`, and returns the points to add to the graph with the traversals that it does not have yet.
pub(crate) fn run_refinement(context: &PlanningContext, request: &RefinementRequest) -> Vec<RefinedPoint> {
    let PlanningContext { coverage, regions, .. } = context;
    let from_polygons = request.polygons.par_chunks(CHUNK_SIZE).flat_map_iter(|polygons| {
        let mut worker = RefinementWorker::new(context, request);
        for &polygon in polygons {
            worker.test_contours(&coverage.polygons[polygon as usize]);
            if request.includes_interior {
                worker.test_interior(&coverage.polygons[polygon as usize]);
            }
        }
        worker.results
    });
    let from_samples = request.isolated_samples.par_chunks(CHUNK_SIZE).flat_map_iter(|samples| {
        let mut worker = RefinementWorker::new(context, request);
        for end in samples {
            if let Some(sample) = end.sample() {
                worker.test_sample(sample, end.kind() == EndKind::Wedged);
            }
        }
        worker.results
    });
    let mut results: Vec<RefinedPoint> = from_polygons.chain(from_samples).collect();

    let mut seen_keys: FxHashSet<_> = (coverage.traversals.iter())
        .filter_map(|traversal| {
            Some(compute_deduplication_key(regions.sample_region(traversal.source?), traversal.end_position()))
        })
        .collect();
    let deadly_traversals = coverage.traversals.iter().filter(|traversal| traversal.end.is_deadly());
    let mut deadly_regions: FxHashSet<RegionId> =
        deadly_traversals.filter_map(|traversal| Some(regions.sample_region(traversal.source?))).collect();
    results.retain_mut(|RefinedPoint { point, traversals }| {
        let region = regions.sample_region(point.sample);
        traversals.retain(|traversal| {
            // One flight to its death shows that the agent can die in a region.
            if traversal.end_kind.is_deadly() && traversal.kind.flight().is_some() {
                return deadly_regions.insert(region);
            }
            seen_keys.insert(compute_deduplication_key(region, traversal.end_position()))
        });
        request.includes_interior || !traversals.is_empty()
    });
    results
}

fn compute_deduplication_key(source: RegionId, end: Point) -> (RegionId, I64Vec3) {
    (source, (end * DEDUPLICATION_CELLS_PER_METER).floor().as_i64vec3())
}

/// The state of one parallel task.
struct RefinementWorker<'a> {
    context: &'a PlanningContext<'a>,
    request: &'a RefinementRequest,
    queries: MoveQueries<'a>,
    moves: Vec<AvailableMove<'a>>,
    /// The length of a move against a contour, in meters. One agent diameter clears any ledge.
    push_length: f64,
    contour_position_count: usize,
    results: Vec<RefinedPoint>,
}

impl<'a> RefinementWorker<'a> {
    fn new(context: &'a PlanningContext<'a>, request: &'a RefinementRequest) -> Self {
        Self {
            context,
            request,
            queries: context.environment.create_queries(),
            moves: list_moves(context.environment.agent, Departure::Ground),
            push_length: 2.0 * context.environment.agent.radius,
            contour_position_count: 0,
            results: Vec::new(),
        }
    }

    /// Moves in all directions from `sample`.
    fn test_sample(&mut self, sample: SampleId, is_wedged: bool) {
        let angle_step = TAU / POINT_DIRECTION_COUNT as f64;
        let steps: [Plan; POINT_DIRECTION_COUNT] =
            std::array::from_fn(|index| Plan::from_angle(index as f64 * angle_step) * self.push_length);
        self.test_position(sample, self.context.coverage.sample_position(sample).truncate(), &steps, !is_wedged);
    }

    /// Moves outward from evenly spaced positions on the boundary edges of `polygon`.
    fn test_contours(&mut self, polygon: &CellPolygon) {
        let coverage = self.context.coverage;
        for (start, end, _) in coverage.iter_edges(polygon).filter(|(_, _, kind)| kind.is_contour()) {
            let edge = (coverage.sample_position(end) - coverage.sample_position(start)).truncate();
            let outward = -edge.perp().normalize_or_zero() * self.push_length;
            let steps = PUSH_ANGLES.map(|angle| Plan::from_angle(angle).rotate(outward));
            let position_count = (edge.length() / self.request.sample_interval).ceil();
            for index in 0..position_count as usize {
                let position = coverage.sample_position(start).truncate() + edge * index as f64 / position_count;
                self.test_position(start, position, &steps, self.contour_position_count.is_multiple_of(JUMP_INTERVAL));
                self.contour_position_count += 1;
            }
        }
    }

    /// Moves from each position of a fine grid inside `polygon` to its neighbors.
    fn test_interior(&mut self, polygon: &CellPolygon) {
        let coverage = self.context.coverage;
        let row_count = (coverage.cell_size / self.request.sample_interval).ceil() as usize;
        let interval = coverage.cell_size / row_count as f64;
        let origin = cell_bounds(polygon.cell, coverage.cell_size).min;
        for row in 0..row_count {
            for column in 0..row_count {
                let position = origin + (Plan::new(column as f64, row as f64) + 0.5) * interval;
                let nearest = coverage.find_nearest_in_polygon(polygon, position);
                if nearest.position.truncate() == position {
                    self.test_position(nearest.sample, position, &[Plan::X * interval, Plan::Y * interval], false);
                }
            }
        }
    }

    /// Walks from the sample `base` to `position`, and tries each of `steps` from there.
    fn test_position(&mut self, base: SampleId, position: Plan, steps: &[Plan], includes_jumps: bool) {
        let agent = self.context.environment.agent;
        let walk = self.queries.walk(self.context.coverage.sample_position(base), position);
        if walk.stop.is_some() {
            return;
        }
        let mut traversals = Vec::new();
        for &step in steps {
            traversals.extend(self.queries.move_and_slide(walk.end, position + step));
        }
        if includes_jumps && agent.speed > 0.0 {
            for step in steps {
                for fraction in JUMP_SPEED_FRACTIONS {
                    let flights = plan_held_flights(&self.moves, step.normalize_or_zero() * fraction * agent.speed);
                    traversals.extend(flights.filter_map(|flight| self.queries.fly(walk.end, flight)).filter(
                        |traversal| {
                            traversal.end_kind != EndKind::Wedged
                                && (!traversal.end_kind.is_deadly() || !self.request.includes_interior)
                        },
                    ));
                }
            }
        }
        // The search for an escape from a trap has no use for a move that wedges the agent.
        traversals.retain(|traversal| {
            (self.request.includes_interior || traversal.end_kind != EndKind::Wedged)
                && !self.ends_in_same_region(base, traversal)
        });
        traversals.retain(|traversal| !needs_perfect_timing(&mut self.queries, agent, walk.end, traversal));
        if self.request.includes_interior || !traversals.is_empty() {
            self.results.push(RefinedPoint { point: SurfacePoint { position: walk.end, sample: base }, traversals });
        }
    }

    /// Whether `traversal` ends at the sample `base`, or on ground in its region.
    fn ends_in_same_region(&self, base: SampleId, traversal: &UnresolvedTraversal) -> bool {
        let PlanningContext { coverage, regions, environment, .. } = self.context;
        let end = traversal.end_position();
        let is_in_region = |point: SurfacePoint| {
            (point.position.z - end.z).abs() < environment.agent.layer_height_tolerance()
                && regions.sample_region(point.sample) == regions.sample_region(base)
        };
        end.distance(coverage.sample_position(base)) <= LOCATE_RADIUS
            || traversal.end_kind == EndKind::Ground
                && coverage.iter_points_near(end.truncate(), LOCATE_RADIUS).any(is_in_region)
    }
}
