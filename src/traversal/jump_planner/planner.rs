//! One pass of flights and swims: from newly reached ground to whatever it does not reach yet.

use std::sync::atomic::AtomicU64;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::goal_jumps::plan_moves_to_goal;
use super::landing_candidates::{CandidateCache, collect_landing_candidates, compute_piece_length};
use super::ledge_jumps::plan_moves_to_candidate;
use super::pass::{Effort, TraversalPass};
use super::step_takeoffs::collect_step_takeoffs;
use super::takeoffs::{TakeoffCluster, collect_takeoff_clusters};
use super::untargeted_jumps::{collect_untargeted_takeoffs, plan_untargeted_jump};
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{Aabb2, Plan, Point};
use crate::graph::{EndKind, find_cell};
use crate::probe::MoveQueries;
use crate::traversal::ballistics::Departure;
use crate::traversal::context::{PlanningContext, ProposedEdge};
use crate::traversal::moves::list_moves;
use crate::traversal::reachability::Reachability;
use crate::traversal::swimming::{MAX_SWIM_FROM_AFLOAT, MAX_SWIM_FROM_BOTTOM};
use crate::traversal::timing::needs_perfect_timing;

/// Takeoffs and landing candidates are grouped into square blocks whose side is this many candidates long.
const PIECES_PER_BLOCK: f64 = 4.0;

/// A landing narrower than this, in meters, is a sliver that rounding has left on a wall.
pub(crate) const MIN_LANDING_WIDTH: f64 = POSITION_TOLERANCE / 2.0;

/// Finds flights and swims from the samples that `is_unprocessed` marks. Adds the mover requests to `move_count`.
pub(crate) fn plan_jumps_and_swims(
    context: PlanningContext,
    effort: Effort,
    is_unprocessed: &[bool],
    cache: &mut CandidateCache,
    move_count: &AtomicU64,
) -> Vec<ProposedEdge> {
    let environment = context.environment;
    let has_moves = environment.agent.speed > 0.0 || effort == Effort::Direct && !environment.water.is_empty();
    if !has_moves || !is_unprocessed.contains(&true) {
        return Vec::new();
    }
    let ground_moves = list_moves(environment.agent, Departure::Ground);
    let reachability = Reachability::new(context);
    let pass = TraversalPass { context, effort, is_unprocessed, ground_moves, reachability, move_count };
    let block_size = PIECES_PER_BLOCK * compute_piece_length(environment.agent);
    let step_takeoffs = if effort == Effort::Thorough { collect_step_takeoffs(&pass, cache) } else { Vec::new() };
    let clusters =
        collect_takeoff_clusters(&context, is_unprocessed, step_takeoffs, block_size, effort == Effort::Thorough);

    if clusters.is_empty() {
        return Vec::new();
    }

    let mut blocks: Vec<_> = (group_clusters_by_target_block(&pass, &clusters, block_size).into_iter())
        .map(|(block, clusters_in_range)| (block, cache.remove(&block), clusters_in_range))
        .collect();
    // Consecutive blocks form compact strips, which suits each worker's triangle cache.
    blocks.sort_by_key(|(block, ..)| (block.y >> 2, block.x, block.y));
    let mut edges = pass.plan_in_parallel(&mut blocks, 16, |(block, candidates, clusters_in_range), worker| {
        let bounds = Aabb2 { min: block.as_dvec2() * block_size, max: (*block + 1).as_dvec2() * block_size };
        let collect_candidates = || collect_landing_candidates(environment.geometry, environment.agent, &bounds);
        worker.exhausted_targets.clear();
        worker.arrivals.clear();
        for candidate in candidates.get_or_insert_with(collect_candidates) {
            plan_moves_to_candidate(&pass, candidate, clusters_in_range, worker);
        }
    });
    cache.extend(blocks.into_iter().filter_map(|(block, candidates, _)| Some((block, candidates?))));

    if effort == Effort::Direct {
        edges.extend(pass.plan_in_parallel(&mut collect_untargeted_takeoffs(&pass), 256, |takeoff, worker| {
            plan_untargeted_jump(&pass, takeoff, worker);
        }));
    }
    retain_easiest_edges(&pass, &mut edges);
    edges.extend(pass.plan_in_parallel(&mut environment.goal_volumes.to_vec(), 16, |goal, worker| {
        plan_moves_to_goal(&pass, goal, &clusters, worker);
    }));
    edges
}

/// Lists, for each block, the `clusters` that are within jumping or swimming range of it.
fn group_clusters_by_target_block<'a>(
    pass: &TraversalPass,
    clusters: &'a [TakeoffCluster<'a>],
    block_size: f64,
) -> FxHashMap<IVec2, Vec<&'a TakeoffCluster<'a>>> {
    let environment = &pass.context.environment;
    let level_bounds = environment.geometry.level().bounds();
    let mut clusters_by_block: FxHashMap<IVec2, Vec<&TakeoffCluster>> = FxHashMap::default();
    for cluster in clusters {
        let footprint = cluster.bounds.footprint();
        let ranges = cluster
            .moves
            .iter()
            .map(|available| available.ballistics.ledge_range(level_bounds.min.z - cluster.bounds.max.z));
        let mut range = footprint.expanded(ranges.fold(0.0, f64::max));
        for water in environment.water.swimmable_boxes().iter().filter(|water| water.overlaps(&cluster.bounds)) {
            let is_afloat = cluster.members.iter().any(|member| pass.context.is_afloat(member.sample));
            let swim_range = if is_afloat { MAX_SWIM_FROM_AFLOAT } else { MAX_SWIM_FROM_BOTTOM };
            range = range.union(&water.footprint().intersection(&footprint.expanded(swim_range)));
        }
        range = range.intersection(&level_bounds.footprint());
        let [min, max] = [range.min, range.max].map(|corner| find_cell(corner, block_size));
        for block in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| IVec2::new(x, y))) {
            clusters_by_block.entry(block).or_default().push(cluster);
        }
    }
    clusters_by_block
}

/// Keeps the least difficult of the `edges` from one region into one voxel.
///
/// Removes those that land on a sliver, and those that lead back to known ground only with perfect timing.
fn retain_easiest_edges(pass: &TraversalPass, edges: &mut Vec<ProposedEdge>) {
    let context = &pass.context;
    let get_difficulty = |edge: &ProposedEdge| edge.traversal.kind.jump_difficulty().unwrap_or(0.0);
    edges.sort_by(|a, b| get_difficulty(a).total_cmp(&get_difficulty(b)));
    let mut queries = context.environment.create_queries();
    let mut seen_keys = FxHashSet::default();
    edges.retain(|edge| {
        let end = edge.traversal.end_position();
        let voxel = (end * 2.0 / compute_piece_length(context.environment.agent)).floor().as_ivec3();
        let is_wedged = edge.traversal.end_kind == EndKind::Wedged;
        let key = ((!is_wedged).then(|| context.regions.sample_region(edge.start.sample)), voxel);
        !seen_keys.contains(&key)
            && (is_wedged || is_landing_wide_enough(&mut queries, end))
            && !(pass.reachability.find_ground_region(end).is_some()
                && needs_perfect_timing(&mut queries, context.environment.agent, edge.start.position, &edge.traversal))
            && seen_keys.insert(key)
    });
}

fn is_landing_wide_enough(queries: &mut MoveQueries, position: Point) -> bool {
    let mut measure_extent = |direction: Plan| {
        let walk = queries.walk(position, position.truncate() + direction * POSITION_TOLERANCE);
        walk.end.truncate().distance(position.truncate())
    };
    Plan::AXES.into_iter().all(|axis| measure_extent(axis) + measure_extent(-axis) >= MIN_LANDING_WIDTH)
}
