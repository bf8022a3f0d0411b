//! Flights and swims aimed at landing candidates.

use std::f64::consts::TAU;

use super::approach_points::ApproachPoints;
use super::landing_candidates::{Landing, LandingCandidate, compute_piece_length};
use super::pass::{Effort, PlannerWorker, TraversalPass};
use super::search::{Budget, FlightSearch};
use super::swims::plan_swims_to_landing;
use super::takeoffs::{RankedTakeoff, Takeoff, TakeoffCluster};
use crate::geometry::tolerance::SKIN_WIDTH;
use crate::geometry::{Aabb3, Plan, Point};
use crate::graph::{EndKind, LOCATE_RADIUS, RegionId, UnresolvedTraversal};
use crate::probe::Environment;
use crate::traversal::context::ProposedEdge;
use crate::traversal::moves::AvailableMove;

/// The distances from a landing at which takeoffs are placed on open ground, in agent radii.
const RING_RADII: [f64; 4] = [1.6, 3.0, 6.0, 11.0];

/// The number of directions in which a thorough pass places those takeoffs.
const RING_DIRECTION_COUNT: u32 = 8;

/// All takeoffs of this many clusters are ranked, in a direct and in a thorough pass. The others give their best one.
const DIRECT_FULL_CLUSTER_COUNT: usize = 2;
const THOROUGH_FULL_CLUSTER_COUNT: usize = 8;

/// A landing is skipped if the space around it is out of sight of this many clusters and of all links, and the landing
/// itself is out of sight of the other clusters.
const SIGHT_TEST_CLUSTER_COUNT: usize = 24;

/// The result of a search reduces the effort for the landings within this many candidate lengths.
const NEIGHBOR_RADIUS_IN_PIECES: f64 = 2.0;

/// In the choice of a cluster's best takeoff, one meter of height is worth this many meters of distance.
const METERS_PER_HEIGHT: f64 = 2.0;

/// Tries to reach `candidate` from each region among `clusters` that does not reach it yet.
pub(super) fn plan_moves_to_candidate(
    pass: &TraversalPass,
    candidate: &mut LandingCandidate,
    clusters: &[&TakeoffCluster],
    worker: &mut PlannerWorker,
) {
    let Environment { agent, water, geometry, .. } = pass.context.environment;
    let is_skipped = match pass.effort {
        Effort::Direct => candidate.edge().is_none(),
        Effort::Thorough => candidate.was_in_sight == Some(false),
    };
    if is_skipped || candidate.is_rejected() {
        return;
    }
    let piece_length = compute_piece_length(agent);
    let midpoint = candidate.midpoint();
    let bounds =
        Aabb3::from_points([midpoint]).expanded(Point::new(1.0, 1.0, 0.5) * (piece_length / 2.0 + agent.radius));
    let is_swimmable = water.is_swimmable(midpoint);
    let is_in_range = |cluster: &TakeoffCluster| {
        cluster.may_reach(&bounds) || is_swimmable && water.overlaps_swimmable(&cluster.bounds)
    };
    let reachability = &pass.reachability;
    let is_useful = |source: RegionId, region: Option<RegionId>| {
        region.is_none_or(|region| !reachability.can_reach(source, region))
    };
    let has_useful_cluster = |region: Option<RegionId>| {
        clusters.iter().any(|cluster| is_useful(cluster.region, region) && is_in_range(cluster))
    };
    // Most edges border on reached ground, which needs no collision query to see.
    let find_edge_region = |(_, inward): (_, Plan)| {
        reachability.find_region(midpoint + (inward * agent.radius / 2.0).extend(0.0), agent.radius * 0.55)
    };
    if !has_useful_cluster(candidate.edge().and_then(find_edge_region)) {
        return;
    }
    let Some(landing) = candidate.find_landing(&mut worker.geometry, &pass.context.environment) else { return };
    let region = if landing.is_wedged {
        // One way into a wedge is enough, because it leads nowhere that its rim does not.
        if reachability.find_wedge(landing.rest_position, piece_length).is_some() {
            return;
        }
        None
    } else {
        reachability.find_ground_region(landing.rest_position)
    };
    // A landing beside an arrival is usually on the same ground. If it is not, the thorough pass comes back to it.
    let is_adjacent = |other: Point| {
        let offset = other - landing.rest_position;
        offset.truncate().length() < NEIGHBOR_RADIUS_IN_PIECES * piece_length
            && offset.z.abs() < agent.step.min(agent.radius)
    };
    let served_regions: Vec<RegionId> =
        worker.arrivals.iter().filter(|&&(other, _)| is_adjacent(other)).map(|&(_, source)| source).collect();
    if !served_regions.is_empty() {
        candidate.was_in_sight = Some(true);
    }
    let is_useful = |source: RegionId, region| !served_regions.contains(&source) && is_useful(source, region);
    let clusters: Vec<&TakeoffCluster> =
        clusters.iter().copied().filter(|cluster| is_useful(cluster.region, region) && is_in_range(cluster)).collect();
    if clusters.is_empty() {
        return;
    }
    let best_takeoffs = rank_clusters(pass, &landing, &clusters);
    let needs_swim = is_swimmable && pass.effort == Effort::Direct;
    let collect_open_takeoffs = || {
        let mut takeoffs = collect_ring_takeoffs(pass, &landing);
        takeoffs.retain(|takeoff| is_useful(pass.context.regions.sample_region(takeoff.sample), region));
        takeoffs
    };
    // The ring of a thorough pass is large, so it is collected only for a landing that is in sight.
    let small_ring = (pass.effort == Effort::Direct).then(collect_open_takeoffs);
    let ring_takeoffs =
        small_ring.iter().flatten().filter_map(|&takeoff| rank_takeoff(pass, &landing, takeoff, &pass.ground_moves));
    let mut tested_takeoffs =
        ring_takeoffs.chain(best_takeoffs.iter().map(|&(ranked, _)| ranked)).enumerate().peekable();
    if tested_takeoffs.peek().is_none() && !needs_swim {
        return;
    }
    let approach_points = ApproachPoints::new(&worker.sight, agent, landing.find_target(midpoint).position);
    let is_in_sight = candidate.was_in_sight == Some(true)
        || tested_takeoffs.any(|(index, ranked)| {
            if index < SIGHT_TEST_CLUSTER_COUNT || ranked.is_launch() {
                approach_points.is_in_sight_of(&mut worker.sight, &ranked)
            } else {
                approach_points.is_target_in_sight_of(&mut worker.sight, &ranked)
            }
        });
    if !best_takeoffs.is_empty() {
        candidate.was_in_sight = Some(is_in_sight);
    }
    if !is_in_sight && !needs_swim {
        return;
    }
    let open_takeoffs = small_ring.unwrap_or_else(collect_open_takeoffs);

    let max_arrival_distance = 2.0 * agent.radius + piece_length / 2.0;
    let accept = |start, traversal: UnresolvedTraversal, edges: &mut Vec<ProposedEdge>| {
        let edge = ProposedEdge { start, traversal };
        let end = edge.traversal.end_position();
        let is_new = match edge.traversal.end_kind {
            EndKind::Wedged => reachability.find_wedge(end, piece_length).is_none(),
            _ => {
                reachability.reaches_new_ground(pass.context.regions.sample_region(edge.start.sample), &edge.traversal)
            }
        };
        let has_arrived = is_new
            && (edge.traversal.end_kind == EndKind::Wedged) == landing.is_wedged
            && end.distance(landing.rest_position) < max_arrival_distance
            && (end.z - landing.rest_position.z).abs() < agent.step.max(agent.radius) + LOCATE_RADIUS;
        edges.extend(is_new.then_some(edge));
        has_arrived
    };
    let is_near_failure = worker.exhausted_targets.iter().any(|&other| {
        let offset = other - landing.rest_position;
        offset.truncate().length() < NEIGHBOR_RADIUS_IN_PIECES * piece_length && offset.z.abs() < piece_length
    });
    let budget = if is_near_failure { Budget::REDUCED } else { Budget::for_effort(pass.effort) };
    let edge_count = worker.edges.len();
    let mut has_failed = false;
    let mut search = FlightSearch::new(
        rank_takeoffs(pass, &landing, &open_takeoffs, &best_takeoffs),
        (pass.effort == Effort::Thorough).then_some(&approach_points),
        budget,
    );
    if needs_swim {
        for source in plan_swims_to_landing(pass, &landing, &open_takeoffs, &clusters, worker, accept) {
            search.mark_connected(pass, source);
        }
    }
    while let Some((ranked, flights)) =
        search.find_next(pass, worker, |ranked| landing.find_target(ranked.takeoff.position))
    {
        if worker.try_flights(pass, &ranked.takeoff, flights, accept) {
            if pass.effort == Effort::Direct {
                worker.arrivals.push((landing.rest_position, ranked.region));
            }
            search.mark_connected(pass, ranked.region);
        } else if candidate.record_failed_flight(geometry.level(), agent) {
            return;
        } else {
            has_failed = true;
        }
    }
    if has_failed && pass.effort == Effort::Thorough && !is_near_failure && worker.edges.len() == edge_count {
        worker.exhausted_targets.push(landing.rest_position);
    }
}

/// Collects takeoffs on the open ground around `landing`. Their positions depend on the landing and not on the grid.
fn collect_ring_takeoffs(pass: &TraversalPass, landing: &Landing) -> Vec<Takeoff> {
    let outward = -landing.inward.normalize_or(Plan::X);
    let (direction_count, radii) = match pass.effort {
        Effort::Thorough => (RING_DIRECTION_COUNT, &RING_RADII[..]),
        Effort::Direct if landing.inward == Plan::ZERO => (4, &RING_RADII[..1]),
        Effort::Direct => (1, &RING_RADII[..3]),
    };
    let agent_radius = pass.context.environment.agent.radius;
    pass.collect_takeoffs_at((0..direction_count).flat_map(|index| {
        let direction = Plan::from_angle(TAU * f64::from(index) / f64::from(direction_count)).rotate(outward);
        radii.iter().map(move |radius| landing.midpoint().truncate() + direction * radius * agent_radius)
    }))
}

fn rank_takeoff<'a>(
    pass: &TraversalPass,
    landing: &Landing,
    takeoff: Takeoff,
    moves: &'a [AvailableMove<'a>],
) -> Option<RankedTakeoff<'a>> {
    let ledge = landing.find_target(takeoff.position).ledge;
    let ranked = pass.rank_takeoff(takeoff, moves, ledge)?;
    // A jump from under the ledge hits it with the head.
    let is_under_ledge = landing.inward != Plan::ZERO
        && (takeoff.position - ledge).truncate().dot(landing.inward) > -0.9 * pass.context.environment.agent.radius
        && ledge.z > takeoff.position.z;
    Some(RankedTakeoff { cost: ranked.cost + f64::from(is_under_ledge), ..ranked })
}

/// Finds the most promising takeoff of each of `clusters`, and sorts the clusters by its cost.
fn rank_clusters<'a>(
    pass: &TraversalPass,
    landing: &Landing,
    clusters: &[&'a TakeoffCluster],
) -> Vec<(RankedTakeoff<'a>, &'a TakeoffCluster<'a>)> {
    let midpoint = landing.midpoint();
    let score =
        |takeoff: &Takeoff| (takeoff.position - midpoint).truncate().length() - METERS_PER_HEIGHT * takeoff.position.z;
    let mut best_members: Vec<(RankedTakeoff, &TakeoffCluster)> = Vec::new();
    for &cluster in clusters {
        let scored = cluster.members.iter().map(|member| (score(member), member));
        let best = scored
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .and_then(|(_, &best)| rank_takeoff(pass, landing, best, &cluster.moves));
        best_members.extend(best.map(|best| (best, cluster)));
    }
    best_members.sort_by(|a, b| a.0.cost.total_cmp(&b.0.cost));
    best_members
}

/// Ranks `open_takeoffs`, the best takeoff of each cluster, and all takeoffs of the best clusters.
fn rank_takeoffs<'a>(
    pass: &'a TraversalPass,
    landing: &Landing,
    open_takeoffs: &[Takeoff],
    best_members: &[(RankedTakeoff<'a>, &'a TakeoffCluster)],
) -> Vec<RankedTakeoff<'a>> {
    let rank = |takeoff: Takeoff, moves| rank_takeoff(pass, landing, takeoff, moves);
    let full_count =
        if pass.effort == Effort::Direct { DIRECT_FULL_CLUSTER_COUNT } else { THOROUGH_FULL_CLUSTER_COUNT };
    let mut ranked: Vec<RankedTakeoff> =
        open_takeoffs.iter().filter_map(|&takeoff| rank(takeoff, &pass.ground_moves)).collect();
    for (index, &(best, cluster)) in best_members.iter().enumerate() {
        if index < full_count {
            ranked.extend(cluster.members.iter().filter_map(|&member| rank(member, &cluster.moves)));
        } else {
            ranked.push(best);
        }
        // The nearest point of a ledge is usually between two of its samples.
        if let Some(tangent) = best
            .takeoff
            .outward
            .perp()
            .try_normalize()
            .filter(|_| pass.effort == Effort::Thorough && index < full_count)
        {
            let cell_size = pass.context.coverage.cell_size;
            let offset = (landing.find_target(best.takeoff.position).ledge - best.takeoff.position).truncate();
            let shift = tangent * tangent.dot(offset).clamp(-cell_size, cell_size) - best.takeoff.outward * SKIN_WIDTH;
            let shifted = Takeoff { position: best.takeoff.position + shift.extend(0.0), ..best.takeoff };
            let is_on_ground =
                |takeoff: &Takeoff| pass.reachability.find_region(takeoff.position, LOCATE_RADIUS).is_some();
            ranked.extend(
                Some(shifted).filter(|takeoff| is_on_ground(takeoff)).and_then(|takeoff| rank(takeoff, &cluster.moves)),
            );
        }
    }
    ranked
}
