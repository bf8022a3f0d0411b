//! Finds the protrusions that stop a slide along a wall. The contours suggest them, and the mover confirms each.

use rayon::prelude::*;

use crate::checks::context::CheckContext;
use crate::checks::occurrence::PARALLEL_CHUNK_SIZE;
use crate::controller::BuiltinMover;
use crate::geometry::tolerance::{POSITION_TOLERANCE, SKIN_WIDTH};
use crate::geometry::{Plan, Point, polygon};
use crate::graph::{CellPolygon, EdgeKind, SampleId, SurfacePoint};
use crate::level::TriangleId;
use crate::movement::{Drive, Mover, Outcome, Request, Until};

/// The angle between the player's heading and the wall, in degrees.
const HEADING_DEGREES: f64 = 30.0;

/// A contour that turns into the ground by less than 45° cannot stop that heading, which takes 60°.
const MAX_TURN_COSINE: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// Two pieces of a wall are parallel if the cosine between their normals exceeds this (about 8°).
const MIN_PARALLEL_COSINE: f64 = 0.99;

/// The wall goes on behind a protrusion if it is within this distance of its earlier line, in meters.
const MAX_WALL_OFFSET: f64 = 3.0 * POSITION_TOLERANCE;

/// An engine's skin carries a player over a seam that is less deep than this, in meters.
const MIN_DEPTH: f64 = POSITION_TOLERANCE;

/// The longest protrusion, in agent widths. A longer one is another wall.
const MAX_LENGTH_IN_WIDTHS: f64 = 5.0;

/// A protrusion that stops the agent from one side.
#[derive(Clone, Copy)]
pub(super) struct Snag {
    /// Where the agent is stopped.
    pub stop: SurfacePoint,
    /// Where the agent would be back at the wall, behind the protrusion.
    pub far_side: Point,
    /// How far the protrusion stands out from the wall, in meters.
    pub depth: f64,
    pub triangle: TriangleId,
}

/// A corner of a contour, and the direction along one of its two walls toward it.
struct Approach {
    corner: SampleId,
    along: Plan,
    into_wall: Plan,
}

/// Appends both approaches to each corner of `cell_polygon` at which a wall turns sharply into the ground.
fn collect_approaches(context: &CheckContext, cell_polygon: &CellPolygon, approaches: &mut Vec<Approach>) {
    let coverage = context.coverage;
    let compute_offset = |start, end| (coverage.sample_position(end) - coverage.sample_position(start)).truncate();
    // The tracer can cut a corner with a tiny edge, whose direction means nothing.
    let edges: Vec<_> = (coverage.iter_edges(cell_polygon))
        .map(|(start, end, kind)| (end, compute_offset(start, end), kind))
        .filter(|&(_, offset, _)| offset.length() > 2.0 * SKIN_WIDTH)
        .map(|(end, offset, kind)| (end, offset.normalize(), kind))
        .collect();
    for ((corner, before, kind_before), (_, after, kind_after)) in polygon::ring_edges(&edges) {
        let turns_sharply = before.perp_dot(after) > 0.0 && before.dot(after) < MAX_TURN_COSINE;
        if turns_sharply && kind_before == EdgeKind::Wall && kind_after == EdgeKind::Wall {
            approaches.push(Approach { corner, along: before, into_wall: -before.perp() });
            approaches.push(Approach { corner, along: -after, into_wall: -after.perp() });
        }
    }
}

/// One thread's tests of approaches.
struct SlideTester<'a> {
    context: &'a CheckContext<'a>,
    mover: BuiltinMover<'a>,
    width: f64,
}

impl SlideTester<'_> {
    fn walk(&mut self, start: Point, offset: Plan, until: Until) -> Drive {
        self.mover.drive_toward_point(&Request::walk(start, start.truncate() + offset, until))
    }

    /// Walks from `start` by `offset`. Returns the end and the wall's normal if a wall there faces `into_wall`.
    fn find_wall(&mut self, start: Point, offset: Plan, into_wall: Plan) -> Option<(Point, Plan)> {
        let push = self.walk(start, offset, Until::FirstObstacle);
        let normal = push.obstacle.outward.filter(|_| push.outcome == Outcome::Blocked)?;
        (normal.dot(into_wall) > MIN_PARALLEL_COSINE).then_some((push.end, normal))
    }

    /// Slides along the wall from `start`. Returns where the agent stops and what it hits, unless it gets past `length`.
    fn slide(&mut self, start: Point, along: Plan, into_wall: Plan, length: f64) -> Option<(Point, TriangleId)> {
        let (sin, cos) = HEADING_DEGREES.to_radians().sin_cos();
        // Short moves keep the heading constant, as a held key does.
        let motion = (along * cos + into_wall * sin) * self.width / 4.0;
        let mut position = start;
        while (position - start).truncate().dot(along) < length {
            let step = self.walk(position, motion, Until::Rest);
            if !step.fall.is_empty() {
                return None;
            }
            if (step.end - position).truncate().dot(along) < SKIN_WIDTH {
                let (triangle, _) = self.walk(position, along * self.width, Until::FirstObstacle).obstacle.contact?;
                return Some((position, triangle));
            }
            position = step.end;
        }
        None
    }

    /// Goes around the protrusion at `stop`. Returns its depth and where the wall goes on, unless it does not.
    fn measure_protrusion(&mut self, stop: Point, along: Plan, into_wall: Plan) -> Option<(f64, Point)> {
        let mut lane = self.walk(stop, -into_wall * (self.width - SKIN_WIDTH), Until::FirstObstacle).end;
        let measure_offset = |position: Point| (stop - position).truncate().dot(into_wall);
        let push = into_wall * (measure_offset(lane) + MAX_WALL_OFFSET);
        let step_length = self.width / 4.0;
        let mut depth = 0.0_f64;
        for _ in 0..(4.0 * (MAX_LENGTH_IN_WIDTHS + 1.0)) as u32 {
            let step = self.walk(lane, along * step_length, Until::FirstObstacle);
            if step.outcome != Outcome::Arrived {
                return None;
            }
            lane = step.end;
            let probe = self.walk(lane, push, Until::FirstObstacle);
            let offset = measure_offset(probe.end);
            let is_parallel = probe.obstacle.outward.is_some_and(|normal| normal.dot(into_wall) > MIN_PARALLEL_COSINE);
            if probe.outcome == Outcome::Blocked && is_parallel && offset < MAX_WALL_OFFSET.min(depth / 2.0) {
                return Some((depth, probe.end));
            }
            if probe.outcome == Outcome::Blocked {
                depth = depth.max(offset);
            }
        }
        None
    }

    fn test_approach(&mut self, approach: &Approach) -> Option<Snag> {
        let corner = self.context.coverage.sample_position(approach.corner);
        // A short piece of wall is enough, because a sliding player dips into each recess of a row of pillars.
        let run_up_length = self.width / 4.0;
        let clearance = -approach.into_wall * run_up_length / 2.0;
        let run_up = self.walk(corner, clearance - approach.along * run_up_length, Until::FirstObstacle);
        let (start, into_wall) = self.find_wall(run_up.end, -2.0 * clearance, approach.into_wall)?;
        let along = into_wall.perp() * into_wall.perp().dot(approach.along).signum();
        let is_straight = (start - corner).truncate().dot(into_wall).abs() < MAX_WALL_OFFSET;
        if run_up.outcome != Outcome::Arrived || !is_straight {
            return None;
        }
        // Most corners are those of rooms, which this dismisses sooner than a slide would.
        let (depth, far_side) = self.measure_protrusion(corner, along, into_wall)?;
        let (position, triangle) = self.slide(start, along, into_wall, 3.0 * run_up_length)?;
        let is_at_corner = (position - corner).truncate().length() < self.width / 4.0;
        (is_at_corner && depth >= MIN_DEPTH && !self.context.is_in_stop_volume(far_side)).then_some(Snag {
            stop: SurfacePoint { position, sample: approach.corner },
            far_side,
            depth,
            triangle,
        })
    }
}

/// Finds every protrusion that stops the agent, once for each side from which it does.
pub(super) fn find_snags(context: &CheckContext) -> Vec<Snag> {
    let mut approaches = Vec::new();
    for cell_polygon in context.coverage.polygons.iter().filter(|cell_polygon| !cell_polygon.is_open) {
        collect_approaches(context, cell_polygon, &mut approaches);
    }
    let snags = approaches.par_chunks(PARALLEL_CHUNK_SIZE).flat_map_iter(|chunk| {
        let mut tester =
            SlideTester { context, mover: context.create_reference_mover(), width: 2.0 * context.agent.radius };
        chunk.iter().filter_map(move |approach| tester.test_approach(approach))
    });
    snags.collect()
}
