//! Jumps straight over hazards and links. The ground beyond lava need not have a boundary edge to aim at.

use rustc_hash::FxHashSet;

use super::pass::{PlannerWorker, TraversalPass};
use super::takeoffs::Takeoff;
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::graph::{EdgeKind, TraversalEnd, TraversalKind};
use crate::probe::Environment;
use crate::traversal::context::ProposedEdge;
use crate::traversal::moves::plan_held_flights;

/// The fractions of the agent's speed that are tried.
const SPEED_FRACTIONS: [f64; 3] = [0.35, 0.7, 1.0];

/// A jump starts this many seconds earlier than it must to clear a stop volume.
const TAKEOFF_TIME_MARGIN: f64 = 0.004;

/// Collects about one takeoff per cell along the contours beyond which the agent dies, floats or enters a link.
pub(super) fn collect_untargeted_takeoffs(pass: &TraversalPass) -> Vec<Takeoff> {
    let coverage = pass.context.coverage;
    let at_stop_volumes = (coverage.boundary.iter())
        .filter(|boundary| matches!(boundary.kind, EdgeKind::Deadly | EdgeKind::Link))
        .map(|boundary| Takeoff::new(coverage, boundary.sample, boundary.outward));
    let above_hazards = (coverage.traversals.iter())
        .filter(|traversal| traversal.kind == TraversalKind::Drop)
        .filter(|drop| {
            matches!(
                drop.end,
                TraversalEnd::Fatal | TraversalEnd::StopVolume(EdgeKind::Deadly) | TraversalEnd::Suspended(_)
            )
        })
        .filter_map(|drop| {
            let sample = drop.source?;
            Some(Takeoff::new(
                coverage,
                sample,
                (drop.target - coverage.sample_position(sample).truncate()).try_normalize()?,
            ))
        });
    let mut seen_keys = FxHashSet::default();
    (at_stop_volumes.chain(above_hazards))
        .filter(|takeoff| pass.is_unprocessed[takeoff.sample as usize] && pass.context.environment.agent.speed > 0.0)
        .filter(|takeoff| {
            let voxel = (takeoff.position / coverage.cell_size).floor().as_ivec3();
            seen_keys.insert((voxel, takeoff.outward.round().as_ivec2()))
        })
        .collect()
}

/// Jumps outward from `takeoff` at increasing speeds, until a jump reaches new ground.
pub(super) fn plan_untargeted_jump(pass: &TraversalPass, takeoff: &Takeoff, worker: &mut PlannerWorker) {
    let Environment { agent, stop_volumes, .. } = pass.context.environment;
    let Takeoff { sample, position, outward } = *takeoff;
    // The feet must have risen above a stop volume by the time that they reach it.
    let top_height = stop_volumes.find_top_height(position + (outward * POSITION_TOLERANCE).extend(0.0));
    let rise = top_height.map_or(0.0, |height| height - position.z);
    let lead_time = TAKEOFF_TIME_MARGIN + agent.time_to_fall(agent.jump) - agent.time_to_fall(agent.jump - rise);
    let source = pass.context.regions.sample_region(sample);
    for fraction in SPEED_FRACTIONS {
        let velocity = outward * agent.speed * fraction;
        let start = Takeoff { position: position - (velocity * lead_time).extend(0.0), ..*takeoff };
        let accept = |start, traversal, edges: &mut Vec<ProposedEdge>| {
            let is_new = pass.reachability.reaches_new_ground(source, &traversal);
            edges.extend(is_new.then_some(ProposedEdge { start, traversal }));
            is_new
        };
        if worker.try_flights(pass, &start, plan_held_flights(&pass.ground_moves, velocity), accept) {
            return;
        }
    }
}
