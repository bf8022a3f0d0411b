//! The ways out of wedges. Air control moves a wedged agent along its groove, and a mantle or a jump in the air lifts it.

use std::f64::consts::TAU;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::ballistics::Departure;
use super::context::{PlanningContext, ProposedEdge};
use super::moves::{AvailableMove, list_moves, plan_held_flights};
use super::reachability::Reachability;
use crate::geometry::Plan;
use crate::graph::{EndKind, Flight, SampleId, TraversalEnd, UnresolvedTraversal};
use crate::movement::{Action, Input};
use crate::scene::Agent;

/// The number of directions that the player holds.
const DIRECTION_COUNT: u32 = 16;

/// The number of slides with turns that are tried if no held direction leads to the ground.
const TURNING_SLIDE_COUNT: u32 = 200;

/// The longest time before each of the two turns of a slide, in seconds.
const MAX_TURN_SECONDS: f64 = 0.5;

/// A slide that ends within this many agent radii of a known wedge ends in that wedge.
const SAME_WEDGE_RADII: f64 = 0.25;

/// The number of wedges in one parallel task.
const CHUNK_SIZE: usize = 16;

fn lands(traversal: &UnresolvedTraversal) -> bool {
    traversal.end_kind == EndKind::Ground
}

/// Returns the horizontal velocity at the agent's speed whose angle is `turn_fraction` of a full turn.
fn compute_velocity(agent: &Agent, turn_fraction: f64) -> Plan {
    Plan::from_angle(TAU * turn_fraction) * agent.speed
}

/// Plans slides in which the player holds three directions in turn, as one who tries to wriggle free does.
///
/// The directions and the times come from a Kronecker sequence, which covers their five dimensions evenly.
fn plan_turning_slides<'a>(slide: &'a AvailableMove) -> impl Iterator<Item = Flight> + 'a {
    (1..=TURNING_SLIDE_COUNT).map(move |index| {
        let [first, second, third, first_wait, second_wait] =
            [2.0, 3.0, 5.0, 7.0, 11.0].map(|prime: f64| (prime.sqrt() * f64::from(index)).fract());
        let phases = [(0.0, first), (first_wait, second), (first_wait + second_wait, third)];
        let inputs = phases.map(|(wait, angle)| {
            let velocity = compute_velocity(slide.ballistics.agent, angle);
            Input::new(wait * MAX_TURN_SECONDS, Action::Steer, velocity.extend(0.0))
        });
        Flight { description: slide.definition.description().into(), inputs: inputs.into(), difficulty: 1.0 }
    })
}

/// Finds the moves out of the wedges among the `is_unprocessed` samples. Each comes with the known wedge that it ends
/// in, if there is one.
pub(crate) fn plan_wedge_exits(
    context: PlanningContext,
    is_unprocessed: &[bool],
) -> Vec<(ProposedEdge, Option<SampleId>)> {
    let agent = context.environment.agent;
    let moves = list_moves(agent, Departure::Wedged);
    let mut wedges: Vec<SampleId> = (context.coverage.traversals.iter())
        .filter_map(|traversal| if let TraversalEnd::Wedged(sample) = traversal.end { Some(sample) } else { None })
        .filter(|&sample| is_unprocessed[sample as usize])
        .collect();
    if moves.is_empty() || wedges.is_empty() {
        return Vec::new();
    }
    wedges.sort_unstable();
    wedges.dedup();
    let reachability = Reachability::new(context);
    let same_wedge_distance = SAME_WEDGE_RADII * agent.radius;
    let exits = wedges.par_chunks(CHUNK_SIZE).flat_map_iter(|chunk| {
        let mut queries = context.environment.create_queries();
        let mut exits = Vec::new();
        for &sample in chunk {
            let start = context.coverage.sample_point(sample);
            let mut fly = |flight| {
                queries.fly(start.position, flight).filter(|traversal| {
                    traversal.end_kind != EndKind::Wedged
                        || traversal.end_position().distance(start.position) > same_wedge_distance
                })
            };
            let held_flights = (0..DIRECTION_COUNT)
                .map(|index| compute_velocity(agent, f64::from(index) / f64::from(DIRECTION_COUNT)))
                .flat_map(|velocity| plan_held_flights(&moves, velocity));
            let mut traversals: Vec<UnresolvedTraversal> = held_flights.filter_map(&mut fly).collect();
            // A turn can help only where the agent moves at all.
            if !traversals.is_empty() && !traversals.iter().any(lands) {
                traversals.extend(plan_turning_slides(&moves[0]).filter_map(fly).find(lands));
            }
            // A player who has a way out does not take one that kills it or wedges it again.
            if traversals.iter().any(lands) {
                traversals.retain(|traversal| traversal.end_kind != EndKind::Wedged && !traversal.end_kind.is_deadly());
            }
            // The shortest slide is the least sensitive to rounding when a route repeats it.
            traversals.sort_by_key(|traversal| traversal.path.len());
            let mut seen_keys = FxHashSet::default();
            for traversal in traversals {
                let end = traversal.end_position();
                let is_wedged = traversal.end_kind == EndKind::Wedged;
                let region = reachability.find_ground_region(end).filter(|_| traversal.end_kind == EndKind::Ground);
                let voxel = (region.is_none() && !traversal.end_kind.is_deadly())
                    .then(|| (end / agent.radius).floor().as_ivec3());
                if seen_keys.insert((region, voxel)) {
                    let wedge = reachability.find_wedge(end, same_wedge_distance).filter(|_| is_wedged);
                    exits.push((ProposedEdge { start, traversal }, wedge));
                }
            }
        }
        exits
    });
    exits.collect()
}
