//! `island`: walkable ground that is near the reached ground, but is not reached.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::context::CheckContext;
use super::finding::Finding;
use crate::collision::find_deepest_overlap;
use crate::controller::{BuiltinMover, resolve_penetration};
use crate::explore::CoarseFloodFill;
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{Plan, Point, round_to_decimals};
use crate::graph::{BoundarySample, EdgeKind, SampleId};
use crate::level::TriangleId;
use crate::movement::{Mover, Outcome, Request, Until};
use crate::reachability::find_target_destination;
use crate::route::Destination;
use crate::scene::{Expect, Kind};

/// Every level has many roofs and table tops, so only those closest in height to the reached ground are reported.
const MAX_ISLAND_COUNT: usize = 10;

/// One ray is cast beyond the contour per cube of this size, in meters.
const PROBE_SPACING: f64 = 2.0;

/// The agent must be able to move this far along every axis, in meters. Less is the top of a wall or a crate.
const MIN_ISLAND_SPAN: f64 = 1.5;

/// How far an island is explored to distinguish it from the next, in meters.
const MAX_EXPLORATION_DISTANCE: f64 = 20.0;

/// The agent is placed this fraction of its radius above a candidate surface, so that it does not touch it.
const PLACEMENT_GAP_FRACTION: f64 = 0.01;

/// A position this close to the reached ground counts as reached, in meters. It allows for the contour's error.
const REACHED_TOLERANCE: f64 = 2.0 * POSITION_TOLERANCE;

/// A point on a walkable surface just beyond a contour.
struct Candidate {
    boundary_sample: SampleId,
    triangle: TriangleId,
    point: Point,
}

/// Finds the walkable surfaces beyond `boundary` that are outside solids and within one agent height of it.
fn cast_beyond(context: &CheckContext, boundary: &BoundarySample) -> Vec<Candidate> {
    let CheckContext { level, agent, .. } = context;
    let feet = context.coverage.sample_position(boundary.sample);
    let beyond = feet + boundary.outward.extend(0.0) * (2.0 * agent.radius + MIN_ISLAND_SPAN / 2.0);
    let hits = level.solid().hits(beyond.with_z(level.bounds().max.z + 1.0), beyond - Point::Z * agent.height);
    let mut candidates = Vec::new();
    for (index, hit) in hits.iter().enumerate() {
        let is_exposed = !hit.from_behind && (index == 0 || hits[index - 1].from_behind);
        if is_exposed
            && hit.point.z <= feet.z + agent.height
            && agent.is_walkable_normal(level.area_normal(hit.triangle))
        {
            candidates.push(Candidate { boundary_sample: boundary.sample, triangle: hit.triangle, point: hit.point });
        }
    }
    candidates
}

/// Finds the candidates along all walls and ledges, ordered by their height difference to the reached ground.
fn find_candidates(context: &CheckContext) -> Vec<Candidate> {
    let coverage = context.coverage;
    let mut probed_cubes = FxHashSet::default();
    let mut candidates = Vec::new();
    for boundary in
        coverage.boundary.iter().filter(|boundary| matches!(boundary.kind, EdgeKind::Wall | EdgeKind::Ledge))
    {
        let beyond = coverage.sample_position(boundary.sample) + boundary.outward.extend(0.0) * PROBE_SPACING / 2.0;
        if probed_cubes.insert((beyond / PROBE_SPACING).floor().as_ivec3()) {
            candidates.extend(cast_beyond(context, boundary));
        }
    }
    let height_difference =
        |candidate: &Candidate| (candidate.point.z - coverage.sample_position(candidate.boundary_sample).z).abs();
    candidates.sort_by(|a, b| height_difference(a).total_cmp(&height_difference(b)));
    candidates
}

/// Finds where the agent would stand on `candidate`. Returns `None` if that ground is small or already reached.
fn find_standing_position(context: &CheckContext, mover: &mut BuiltinMover, candidate: &Candidate) -> Option<Point> {
    let CheckContext { level, agent, coverage, .. } = context;
    let is_reached = |feet: Point| coverage.locate_point(feet, REACHED_TOLERANCE, agent.radius).is_some();
    let mut walk = |start: Point, offset: Plan| {
        mover.drive_toward_point(&Request::walk(start, start.truncate() + offset, Until::FirstObstacle))
    };
    let slope_clearance = agent.collision_shape().height_above_plane(level.area_normal(candidate.triangle).normalize());
    let placement = candidate.point + Point::Z * (agent.radius * PLACEMENT_GAP_FRACTION + slope_clearance);
    if is_reached(placement) || find_deepest_overlap(level, &agent.collision_shape(), placement).is_some() {
        return None;
    }
    let landing = walk(placement, Plan::ZERO);
    let feet = landing.end;
    let mut measure_span =
        |axis: Plan| walk(feet, axis * MIN_ISLAND_SPAN).end.distance(walk(feet, -axis * MIN_ISLAND_SPAN).end);
    let axes = [Plan::X, Plan::Y, Plan::ONE.normalize(), Plan::ONE.normalize().perp()];
    let is_island = matches!(landing.outcome, Outcome::Landed | Outcome::Arrived)
        && axes.into_iter().all(|axis| measure_span(axis) >= MIN_ISLAND_SPAN)
        && !is_reached(feet)
        && !context.is_in_stop_volume(feet)
        && resolve_penetration(level, agent, feet).is_ok();
    is_island.then_some(feet)
}

/// Whether the ground at `feet` has an unreached target. It is then either `unreachable`, or out of reach on purpose.
fn has_unreached_target(context: &CheckContext, target_destinations: &[Option<Destination>], feet: Point) -> bool {
    let CheckContext { scene, agent, level, explorer, .. } = context;
    let ground = LazyCell::new(|| explorer.fill_walk_component(feet, MAX_EXPLORATION_DISTANCE));
    scene.targets.iter().zip(target_destinations).any(|(target, destination)| {
        target.get_expectation(context.state) != Expect::Either
            && destination.is_none()
            && find_target_destination(scene, agent, level, &ground, target).is_some()
    })
}

fn report_island(context: &CheckContext, candidate: &Candidate, feet: Point, island: &CoarseFloodFill) -> Finding {
    let reached_position = context.coverage.sample_position(candidate.boundary_sample);
    let rise = round_to_decimals(candidate.point.z - reached_position.z, 2);
    let relative_height = if rise == 0.0 {
        "level with".to_string()
    } else {
        format!("{} {}", context.format_length(rise.abs()), if rise > 0.0 { "above" } else { "below" })
    };
    let obstacle_note = if rise <= context.agent.step { ", but something is in the way" } else { "" };
    let message = format!(
        "The agent could stand on {} at {} but cannot get there. It is {relative_height} the reached ground at \
         {}{obstacle_note}.",
        context.quote_object_name(candidate.triangle),
        context.to_level_position(feet),
        context.to_level_position(reached_position)
    );
    let finding = Finding::new(Kind::Island, feet, Some(context.to_destination(candidate.boundary_sample)), message);
    Finding { extent: island.area().sqrt(), bounds: island.bounds, ..finding.with_triangles([candidate.triangle]) }
}

pub(super) fn check(context: &CheckContext, target_destinations: &[Option<Destination>]) -> Vec<Finding> {
    let mut cached_mover = None;
    let mut islands: Vec<CoarseFloodFill> = Vec::new();
    let mut findings = Vec::new();
    for candidate in &find_candidates(context) {
        if findings.len() == MAX_ISLAND_COUNT {
            break;
        }
        if islands.iter().any(|island| island.is_near(candidate.point)) {
            continue;
        }
        let mover = cached_mover.get_or_insert_with(|| context.create_reference_mover());
        let Some(feet) = find_standing_position(context, mover, candidate) else { continue };
        // The coarse flood fill creates its own mover, so dropping this one lowers the peak memory.
        cached_mover = None;
        let island = context.explorer.run_coarse_fill(feet, MAX_EXPLORATION_DISTANCE);
        if !has_unreached_target(context, target_destinations, feet) {
            findings.push(report_island(context, candidate, feet, &island));
        }
        islands.push(island);
    }
    findings
}
