//! Which regions are safe, that is, not traps.

use super::target_reach::collect_exit_targets;
use crate::geometry::Point;
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::graph::{Coverage, EdgeKind, RegionId, Regions, SampleId, TraversalEnd};
use crate::scene::{Agent, Scene};

/// Ground smaller than this, in square meters, is a ledge or a spawn platform that players only pass over.
pub(crate) const MIN_PLAY_AREA_M2: f64 = 25.0;

/// A region below a start on a small platform must be this many times as large to be the play area, and not a pit.
const MIN_PLAY_AREA_RATIO: f64 = 4.0;

/// A region is below a start if its mean height is this much lower, in meters.
const MIN_PIT_DEPTH: f64 = 0.2;

/// How far the contours of two explorations of the same ground can be apart, in meters.
const CONTOUR_MISMATCH_TOLERANCE: f64 = 2.0 * POSITION_TOLERANCE;

/// Finds the samples that the agent must be able to return to.
///
/// These are the starts and, for each start on a small platform, a sample of the largest region that it leads to,
/// unless that is a pit: lower, and not much larger than its own.
pub fn find_start_anchors<'a>(coverage: &'a Coverage, regions: &'a Regions) -> impl Iterator<Item = SampleId> + 'a {
    let find_sample_in_largest_region = |start: SampleId| {
        let reached = (0..)
            .zip(regions.mark_reachable_from([regions.sample_region(start)]))
            .filter(|&(_, is_reached)| is_reached);
        let (largest, _) = reached.max_by(|&(a, _), &(b, _)| regions.area(a).total_cmp(&regions.area(b)))?;
        let mut vertices =
            coverage.vertex_ids.iter().copied().filter(|&vertex| regions.sample_region(vertex) == largest);
        let height_above_start = |vertex| coverage.sample_position(vertex).z - coverage.sample_position(start).z;
        let is_pit = regions.area(largest) < MIN_PLAY_AREA_RATIO * regions.area(regions.sample_region(start))
            && vertices.clone().map(|vertex| height_above_start(vertex) + MIN_PIT_DEPTH).sum::<f64>() < 0.0;
        vertices.next().filter(|_| !is_pit)
    };
    let on_small_platforms =
        coverage.start_samples().filter(|&start| regions.walk_component_area(start) < MIN_PLAY_AREA_M2);
    coverage.start_samples().chain(on_small_platforms.filter_map(find_sample_in_largest_region))
}

/// Finds the region of `position`, which was a sample in an exploration with other keys.
pub fn find_region_at(agent: &Agent, coverage: &Coverage, regions: &Regions, position: Point) -> Option<RegionId> {
    if let Some(on_ground) = coverage.locate_point(position, CONTOUR_MISMATCH_TOLERANCE, agent.layer_height_tolerance())
    {
        return Some(regions.sample_region(on_ground.sample));
    }
    let traversal = coverage
        .traversals
        .iter()
        .find(|traversal| traversal.end_position().distance(position) <= POSITION_TOLERANCE)?;
    Some(regions.sample_region(traversal.end.sample()?))
}

/// Computes for each region whether it leads to a start, an exit, the edge of the bounds or a key that leads on.
pub fn compute_safe_regions(scene: &Scene, agent: &Agent, coverage: &Coverage, regions: &Regions) -> Vec<bool> {
    let mut goals: Vec<RegionId> = match &coverage.safe_positions {
        Some(positions) => {
            positions.iter().filter_map(|&position| find_region_at(agent, coverage, regions, position)).collect()
        }
        None => find_start_anchors(coverage, regions).map(|anchor| regions.sample_region(anchor)).collect(),
    };
    let leaves_level = |edge_kind: EdgeKind| matches!(edge_kind, EdgeKind::Bounds | EdgeKind::Exit);
    let leaving_samples = coverage.boundary.iter().filter(|boundary| leaves_level(boundary.kind));
    goals.extend(leaving_samples.map(|boundary| regions.sample_region(boundary.sample)));
    let exits = collect_exit_targets(scene, agent);
    for exit in &exits {
        goals.extend(exit.find_ground_positions(coverage).map(|position| regions.sample_region(position.sample)));
    }
    for traversal in &coverage.traversals {
        let passes_exit = exits.iter().any(|exit| exit.is_reached_by(traversal));
        if passes_exit || matches!(traversal.end, TraversalEnd::StopVolume(edge_kind) if leaves_level(edge_kind)) {
            // The landing is safe too, because the level has ended before the agent arrives there.
            let endpoints = [traversal.source, traversal.end.sample()];
            goals.extend(endpoints.into_iter().flatten().map(|sample| regions.sample_region(sample)));
        }
    }
    regions.mark_leading_to(goals)
}
