//! Running off a ledge.

use super::available_move::Move;
use crate::scene::Agent;
use crate::traversal::ballistics::{Ballistics, Departure};

pub(super) struct Run;

impl Move for Run {
    fn description(&self) -> &'static str {
        "running off the edge"
    }

    fn compute_ballistics<'a>(&self, agent: &'a Agent, departure: Departure) -> Option<Ballistics<'a>> {
        (departure == Departure::Ground && agent.speed > 0.0).then(|| Ballistics::from_departure(agent, departure))
    }
}
