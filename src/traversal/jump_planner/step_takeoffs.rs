//! Takeoffs on the edges of steps and on stones. These are no ledges, so the graph need not have a sample on them.

use rayon::prelude::*;

use super::landing_candidates::{CandidateCache, LandingCandidate};
use super::pass::TraversalPass;
use super::takeoffs::Takeoff;
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{Plan, Point};
use crate::graph::find_cell;
use crate::traversal::context::PlanningContext;

/// Finds the takeoff on the point `edge`, or overhanging it in the direction `outward` if that is not zero, if reached ground steps up to it.
fn find_takeoff(pass: &TraversalPass, edge: Point, outward: Plan) -> Option<Takeoff> {
    let PlanningContext { coverage, environment, .. } = pass.context;
    let agent = environment.agent;
    let sink = agent.max_ledge_sink() * outward.length();
    let position = edge + (outward * (agent.max_overhang_toward(outward) - POSITION_TOLERANCE)).extend(-sink);
    coverage.iter_polygons_in_cell(find_cell(position.truncate(), coverage.cell_size)).find_map(|(_, polygon)| {
        let height = edge.z - coverage.polygon_bounds(polygon).min.z;
        if polygon.is_open || !(POSITION_TOLERANCE..agent.step + POSITION_TOLERANCE).contains(&height) {
            return None;
        }
        let nearest = coverage.find_nearest_in_polygon(polygon, position.truncate());
        (nearest.position.truncate() == position.truncate() && pass.is_unprocessed[nearest.sample as usize])
            .then_some(Takeoff { sample: nearest.sample, position, outward: Plan::ZERO })
    })
}

/// Collects the takeoffs on those edges in `cache` that are part of the unprocessed ground.
pub(super) fn collect_step_takeoffs(pass: &TraversalPass, cache: &CandidateCache) -> Vec<Takeoff> {
    let mut blocks: Vec<_> = cache.iter().collect();
    blocks.sort_unstable_by_key(|(block, _)| block.to_array());
    let find_in_block = |(_, candidates): (_, &Vec<LandingCandidate>)| {
        let edges = candidates.iter().filter(|candidate| !candidate.is_rejected()).filter_map(LandingCandidate::edge);
        let ends = edges.flat_map(|((a, b), inward)| [(a, Plan::ZERO), (a, -inward), (b, -inward)]);
        Vec::from_iter(ends.filter_map(|(end, outward)| find_takeoff(pass, end, outward)))
    };
    blocks.into_par_iter().flat_map_iter(find_in_block).collect()
}
