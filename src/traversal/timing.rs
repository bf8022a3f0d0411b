//! Jumps that no player can repeat. They count as a way to new ground, because some player will make them once, but
//! not as a way back, because a player who needs one is stuck in practice.

use crate::geometry::Point;
use crate::graph::{EndKind, UnresolvedTraversal};
use crate::movement::TICK;
use crate::probe::MoveQueries;
use crate::scene::Agent;

/// A takeoff at this fraction of the agent's speed or more leaves no speed in reserve.
const FULL_SPEED_FRACTION: f64 = 0.98;

/// Whether `traversal` from `start` is a jump at full speed that falls short if it begins one tick earlier.
pub(super) fn needs_perfect_timing(
    queries: &mut MoveQueries,
    agent: &Agent,
    start: Point,
    traversal: &UnresolvedTraversal,
) -> bool {
    let Some(flight) = traversal.kind.flight().filter(|_| traversal.kind.jump_difficulty().is_some()) else {
        return false;
    };
    let velocity = flight.inputs[0].velocity.truncate();
    if traversal.end_kind != EndKind::Ground || velocity.length() < FULL_SPEED_FRACTION * agent.speed {
        return false;
    }
    let earlier_start = queries.walk(start, start.truncate() - velocity * TICK).end;
    let min_z = traversal.end_position().z - agent.min_layer_separation();
    queries
        .fly(earlier_start, flight.clone())
        .is_none_or(|earlier| earlier.end_kind != EndKind::Ground || earlier.end_position().z < min_z)
}
