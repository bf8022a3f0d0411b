//! Sliding along a groove by air control.

use super::available_move::Move;
use crate::scene::Agent;
use crate::traversal::ballistics::{Ballistics, Departure};

pub(super) struct WedgeSlide;

impl Move for WedgeSlide {
    fn description(&self) -> &'static str {
        "sliding along a groove"
    }

    fn compute_ballistics<'a>(&self, agent: &'a Agent, departure: Departure) -> Option<Ballistics<'a>> {
        (departure == Departure::Wedged && agent.air_control > 0.0)
            .then(|| Ballistics::from_departure(agent, departure))
    }
}
