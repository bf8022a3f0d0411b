//! Making two runs comparable, so that a difference between them is a difference between their levels.
//!
//! What a run finds also depends on the program's version and on where its samples lie. A run is therefore explored
//! again from its saved geometry: with this program and the other run's sampling, and with the other run's moves.

use super::results::DiffReport;
use crate::error::Result;
use crate::geometry::tolerance::SKIN_WIDTH;
use crate::geometry::{CoordinateSystem, Point};
use crate::level::{Level, TriangleId};
use crate::results::RouteReport;
use crate::route::WaypointAction;
use crate::run::{Queries, Run, StageHints};
use crate::scene::{Agent, Scene};
use crate::traversal::Hint;

/// A triangle that has kept its index and shape, and moved by at most this many meters, is the same ground.
const MAX_GROUND_OFFSET: f64 = 0.5;
/// Exporters round the vertices of a moved triangle by up to this, in meters.
const SHAPE_TOLERANCE: f64 = 2.0 * SKIN_WIDTH;

/// A run that was explored again from its saved geometry.
pub(super) struct RepeatedRun {
    pub run: Run,
    /// Why that was necessary, as a clause for a note.
    pub reason: &'static str,
}

/// Explores `run` again with this program and the sampling of `reference`. Returns `None` if that would change nothing,
/// or if `run` used a game's mover.
pub(super) fn normalize_run(run: &Run, reference: &Run) -> Result<Option<RepeatedRun>> {
    if run.report.mover.is_some() {
        return Ok(None);
    }
    let resampled =
        Scene { spacing: reference.scene.spacing, refine: reference.scene.refine.clone(), ..run.scene.clone() };
    let can_resample = run.scene.coordinate_system() == reference.scene.coordinate_system()
        && resampled.find_invalid_value().is_none();
    let (scene, reason) = if can_resample && resampled != run.scene {
        (resampled, "it had another spacing or other refine boxes")
    } else if !run.provenance.is_current_build() {
        (run.scene.clone(), "another version of walkmonster made it")
    } else {
        return Ok(None);
    };
    Ok(Some(RepeatedRun { run: run.explore_again(scene, reference.provenance.audits_mover)?, reason }))
}

/// Explores `new` from the start of `old`, if both starts were guessed and differ. A guess can move to other ground
/// when the level changes slightly. Also returns `None` if the old start is no longer on ground.
pub(super) fn restart_from_old_start(new: &Run, old: &Run) -> Option<RepeatedRun> {
    let has_moved = [old, new].iter().all(|run| run.report.start_was_guessed && run.report.mover.is_none())
        && old.scene.coordinate_system() == new.scene.coordinate_system()
        && old.scene.starts != new.scene.starts;
    if !has_moved {
        return None;
    }
    let scene = Scene { starts: old.scene.starts.clone(), ..new.scene.clone() };
    let run = new.explore_again(scene, new.provenance.audits_mover).ok()?;
    let reaches_ground = run.report.runs.iter().all(|report| report.area_m2 > 0.0);
    reaches_ground.then_some(RepeatedRun { run, reason: "its guessed start had moved" })
}

/// Finds how far `triangle` of `source` has moved in `destination`, if it is recognizably there.
fn find_offset(source: &Level, destination: &Level, triangle: TriangleId) -> Option<Point> {
    if triangle as usize >= destination.triangles().len() {
        return None;
    }
    let (before, after) = (source.triangle_positions(triangle), destination.triangle_positions(triangle));
    let offset = after[0] - before[0];
    let has_same_shape = (1..3).all(|vertex| (after[vertex] - before[vertex]).distance(offset) <= SHAPE_TOLERANCE);
    (has_same_shape && offset.length() <= MAX_GROUND_OFFSET).then_some(offset)
}

/// Finds the straight walks of a route, as pairs of world positions.
fn find_walks(route: &RouteReport, coordinate_system: &CoordinateSystem) -> Vec<[Point; 2]> {
    let waypoints = route.to_world(coordinate_system).0;
    let walks =
        waypoints.windows(2).filter(|pair| matches!(pair[1].action, WaypointAction::Walk | WaypointAction::Crouch));
    walks.map(|pair| [pair[0].position, pair[1].position]).collect()
}

/// Collects every traversal of `source`, and the walks of its routes and of `more_routes`, to try in `destination`.
fn collect_hints(source: &Queries, destination: &Level, more_routes: &[&RouteReport]) -> Vec<Hint> {
    let mut mover = source.reference_movers.create_mover_for(&source.agent);
    let mut offset_at = |feet: Point| {
        let ground = mover.find_ground_contact(feet, source.agent.ground_search_distance());
        ground.and_then(|ground| find_offset(source.level, destination, ground.triangle)).unwrap_or_default()
    };
    let mut hints = Vec::new();
    for traversal in &source.coverage.traversals {
        if let Some(start) = traversal.source.map(|sample| source.coverage.sample_position(sample)) {
            hints.extend(Hint::from_traversal(traversal, start, offset_at(start)));
        }
    }
    let report = source.report();
    let routes =
        report.findings.iter().map(|finding| &finding.route).chain(report.targets.iter().map(|target| &target.route));
    for route in routes.chain(more_routes.iter().copied()) {
        for ends in find_walks(route, &source.run.scene.coordinate_system()) {
            let [start, end] = ends.map(|position| position + offset_at(position));
            hints.extend([Hint::from_walk(start, end), Hint::from_walk(end, start)]);
        }
    }
    hints
}

/// Adds the moves of `source` to `hints` for `destination`, for each agent that has the same abilities in both.
pub(super) fn add_hints(source: &Run, destination: &Run, differences: &DiffReport, hints: &mut Vec<StageHints>) {
    let new_findings = differences.runs.iter().flat_map(|run| &run.new_findings);
    let routes: Vec<&RouteReport> = new_findings.map(|finding| &finding.route).collect();
    for index in 0..source.report.runs.len() {
        let queries = source.queries_at(index);
        for agent in destination.scene.resolved_agents() {
            if agent == (Agent { name: agent.name.clone(), ..queries.agent.clone() }) {
                hints.push(StageHints {
                    agent: agent.name,
                    state: queries.report().base_state().into(),
                    hints: collect_hints(&queries, &destination.level, &routes),
                });
            }
        }
    }
}
