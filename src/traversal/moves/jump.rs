//! A single jump from the ground.

use super::available_move::Move;
use crate::scene::Agent;
use crate::traversal::ballistics::{Ballistics, Departure};

pub(super) struct Jump;

impl Move for Jump {
    fn description(&self) -> &'static str {
        "jumping"
    }

    fn compute_ballistics<'a>(&self, agent: &'a Agent, departure: Departure) -> Option<Ballistics<'a>> {
        (departure == Departure::Ground && agent.jump > 0.0).then(|| Ballistics::with_jump(agent, departure))
    }
}
