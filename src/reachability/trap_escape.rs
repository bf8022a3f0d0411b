//! The dense search for an escape from each apparent trap, which keeps coarse sampling from causing false findings.

use rustc_hash::FxHashSet;

use super::safe_regions::compute_safe_regions;
use crate::error::Result;
use crate::explore::Exploration;
use crate::graph::{SampleId, TraversalEnd};
use crate::scene::{Agent, Scene};
use crate::traversal::RefinementRequest;

/// The distance between escape attempts along a contour, in meters.
const MIN_ATTEMPT_SPACING: f64 = 0.04;

/// The spacing grows to keep the number of attempts near this limit, which only very large traps reach.
const MAX_ATTEMPT_COUNT: f64 = 20_000.0;

/// Bounds the search where each escape ends on another foothold.
const MAX_PASS_COUNT: usize = 12;

/// Searches every apparent trap for an escape, and adds the moves that it finds to `exploration`.
///
/// # Errors
///
/// Fails if the refinement of `exploration` fails.
pub fn search_trap_escapes(scene: &Scene, agent: &Agent, exploration: &mut Exploration) -> Result<()> {
    // An escape can lead into another trap, which the next pass then searches.
    let mut searched_samples = FxHashSet::default();
    for _ in 0..MAX_PASS_COUNT {
        let Some(request) = plan_refinement(scene, agent, exploration, &mut searched_samples) else { break };
        let has_new_moves = exploration.refine(&request)?;
        if !has_new_moves {
            break;
        }
    }
    Ok(())
}

/// Selects the boundary polygons and isolated landings of all traps that are not among `searched_samples`, and adds them
/// to it. Returns `None` if there is no trap.
fn plan_refinement(
    scene: &Scene,
    agent: &Agent,
    exploration: &Exploration,
    searched_samples: &mut FxHashSet<SampleId>,
) -> Option<RefinementRequest> {
    let Exploration { coverage, regions, is_region_reached: reached, .. } = exploration;
    let is_safe = compute_safe_regions(scene, agent, coverage, regions);
    if is_safe.iter().zip(reached).all(|(&is_safe, &is_reached)| is_safe || !is_reached) {
        return None;
    }
    let is_unsafe = |sample: SampleId| {
        let region = regions.sample_region(sample) as usize;
        !is_safe[region] && reached[region]
    };
    let is_trapped = |sample: SampleId| is_unsafe(sample) && !searched_samples.contains(&sample);
    let polygon_ids: Vec<_> = (0..)
        .zip(&coverage.polygons)
        .filter(|(_, polygon)| !polygon.is_open && is_trapped(coverage.polygon_vertices(polygon)[0]))
        .map(|(id, _)| id)
        .collect();
    let isolated_landings = coverage
        .traversals
        .iter()
        .filter(|traversal| !matches!(traversal.end, TraversalEnd::Suspended(_)))
        .map(|traversal| traversal.end)
        .filter(|end| {
            end.sample().is_some_and(|sample| is_trapped(sample) && regions.walk_component_area(sample) == 0.0)
        })
        .collect();
    searched_samples.extend((0..coverage.samples.len() as SampleId).filter(|&sample| is_unsafe(sample)));
    let spacing = MIN_ATTEMPT_SPACING.max(polygon_ids.len() as f64 * coverage.cell_size / MAX_ATTEMPT_COUNT);
    Some(RefinementRequest {
        polygons: polygon_ids,
        isolated_samples: isolated_landings,
        sample_interval: spacing,
        includes_interior: false,
    })
}
