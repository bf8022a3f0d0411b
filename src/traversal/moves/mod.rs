//! The moves through the air. Each is one file that implements [`Move`], and one entry in [`MOVES`].
//!
//! A move only determines the height of the feet over time. The planner adds the horizontal steering, and the result is
//! a list of inputs, so nothing outside this directory has a case for any one move.

mod air_jump;
mod available_move;
mod crouch_jump;
mod jump;
mod mantle;
mod run;
mod slope_jump;
mod throw;
mod wedge_slide;

pub(crate) use available_move::{AvailableMove, Move};

use super::ballistics::Departure;
use crate::geometry::Plan;
use crate::graph::Flight;
use crate::scene::Agent;

/// All moves, from the easiest to the one that gets farthest.
const MOVES: [&dyn Move; 8] = [
    &run::Run,
    &throw::Throw,
    &wedge_slide::WedgeSlide,
    &jump::Jump,
    &slope_jump::SlopeJump,
    &crouch_jump::CrouchJump,
    &air_jump::AirJump,
    &mantle::Mantle,
];

/// Lists the moves that `agent` can begin from `departure`, the easiest first.
pub(crate) fn list_moves(agent: &Agent, departure: Departure) -> Vec<AvailableMove<'_>> {
    let to_available = |definition: &'static dyn Move| {
        Some(AvailableMove { definition, ballistics: definition.compute_ballistics(agent, departure)? })
    };
    MOVES.into_iter().filter_map(to_available).collect()
}

/// Plans a level flight with each of `moves`, in which the player holds the horizontal `velocity` throughout.
pub(crate) fn plan_held_flights<'a>(moves: &'a [AvailableMove], velocity: Plan) -> impl Iterator<Item = Flight> + 'a {
    // Without an aim, a jump up a steep face is the same input as a plain one.
    let distinct_moves = moves.iter().filter(|available| !available.definition.needs_steep_face());
    distinct_moves.flat_map(move |available| available.plan_held_flights(0.0, velocity))
}
