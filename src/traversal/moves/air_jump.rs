//! A flight with further jumps in the air.

use super::available_move::Move;
use crate::scene::Agent;
use crate::traversal::ballistics::{Ballistics, Departure};

pub(super) struct AirJump;

impl Move for AirJump {
    fn description(&self) -> &'static str {
        "double-jumping"
    }

    fn compute_ballistics<'a>(&self, agent: &'a Agent, departure: Departure) -> Option<Ballistics<'a>> {
        (agent.jump > 0.0 && agent.air_jumps > 0).then(|| Ballistics::with_all_jumps(agent, departure))
    }
}
