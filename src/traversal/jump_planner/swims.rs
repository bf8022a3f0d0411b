//! Swims aimed at landings and goals.

use super::landing_candidates::Landing;
use super::pass::{PlannerWorker, TraversalPass};
use super::takeoffs::{RankedTakeoff, Takeoff, TakeoffCluster, select_takeoffs};
use super::trajectories::MoveTarget;
use crate::geometry::Point;
use crate::graph::{RegionId, SurfacePoint, UnresolvedTraversal};
use crate::probe::Environment;
use crate::traversal::context::ProposedEdge;
use crate::traversal::swimming::{MAX_SWIM_FROM_BOTTOM, try_swims};

/// Tries swims to `landing` from the nearest takeoffs. Returns the regions from which `accept` has taken one.
pub(super) fn plan_swims_to_landing(
    pass: &TraversalPass,
    landing: &Landing,
    open_takeoffs: &[Takeoff],
    clusters: &[&TakeoffCluster],
    worker: &mut PlannerWorker,
    accept: impl FnMut(SurfacePoint, UnresolvedTraversal, &mut Vec<ProposedEdge>) -> bool,
) -> Vec<RegionId> {
    let Environment { agent, water, .. } = pass.context.environment;
    let is_shore = !water.is_buoyant_at(landing.midpoint() + Point::Z * agent.height);
    let in_water = clusters.iter().filter(|cluster| water.overlaps_swimmable(&cluster.bounds));
    let takeoffs = open_takeoffs.iter().chain(in_water.flat_map(|cluster| &cluster.members)).filter(|takeoff| {
        (landing.midpoint() - takeoff.position).truncate().length() <= MAX_SWIM_FROM_BOTTOM
            || is_shore && pass.context.is_afloat(takeoff.sample)
    });
    plan_swims(pass, takeoffs, |start| landing.find_target(start), worker, accept)
}

/// Tries swims from the nearest of `takeoffs` to the target that `find_target` gives for each.
///
/// Returns the regions from which `accept` has taken one.
pub(super) fn plan_swims<'a>(
    pass: &TraversalPass,
    takeoffs: impl Iterator<Item = &'a Takeoff>,
    find_target: impl Fn(Point) -> MoveTarget,
    worker: &mut PlannerWorker,
    mut accept: impl FnMut(SurfacePoint, UnresolvedTraversal, &mut Vec<ProposedEdge>) -> bool,
) -> Vec<RegionId> {
    let environment = &pass.context.environment;
    let ranked = takeoffs.filter(|takeoff| environment.water.is_swimmable(takeoff.position)).filter_map(|&takeoff| {
        let MoveTarget { ledge, inward, .. } = find_target(takeoff.position);
        let offset = (ledge - takeoff.position).truncate();
        // A swim from under the ledge hits it with the head.
        let is_under_ledge = offset.dot(inward) < 0.9 * environment.agent.radius && ledge.z > takeoff.position.z;
        let cost = offset.length() + f64::from(is_under_ledge) * MAX_SWIM_FROM_BOTTOM;
        let region = pass.context.regions.sample_region(takeoff.sample);
        environment.water.is_swimmable(ledge).then_some(RankedTakeoff { cost, region, takeoff, moves: &[] })
    });
    let mut connected_regions = Vec::new();
    for group in select_takeoffs(ranked.collect(), environment.agent) {
        for RankedTakeoff { region, takeoff, .. } in group {
            if connected_regions.contains(&region) {
                break;
            }
            let start = worker.walk_to(pass, &takeoff);
            let target = find_target(start.position);
            let mut accept_swim = |traversal| accept(start, traversal, &mut worker.edges);
            if try_swims(
                environment,
                &mut worker.queries,
                start.position,
                target.position,
                target.inward,
                &mut accept_swim,
            ) {
                connected_regions.push(region);
            } else if start.position.distance(target.ledge) > MAX_SWIM_FROM_BOTTOM
                && pass.context.is_afloat(start.sample)
            {
                break;
            }
        }
    }
    connected_regions
}
