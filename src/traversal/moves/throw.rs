//! The flight from the end of a link, such as a jump pad or a teleporter.

use super::available_move::Move;
use crate::scene::Agent;
use crate::traversal::ballistics::{Ballistics, Departure};

pub(super) struct Throw;

impl Move for Throw {
    fn description(&self) -> &'static str {
        "being thrown"
    }

    fn compute_ballistics<'a>(&self, agent: &'a Agent, departure: Departure) -> Option<Ballistics<'a>> {
        matches!(departure, Departure::Launched { .. }).then(|| Ballistics::from_departure(agent, departure))
    }
}
