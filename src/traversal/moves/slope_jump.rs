//! A jump against a face too steep to stand on, which turns horizontal speed into height.

use super::available_move::Move;
use crate::scene::Agent;
use crate::traversal::ballistics::{Ballistics, Departure};

pub(super) struct SlopeJump;

impl Move for SlopeJump {
    fn description(&self) -> &'static str {
        "jumping up a steep face"
    }

    fn compute_ballistics<'a>(&self, agent: &'a Agent, departure: Departure) -> Option<Ballistics<'a>> {
        let is_available =
            departure == Departure::Ground && agent.jump > 0.0 && agent.slope_boost && agent.air_control > 0.0;
        let jump = Ballistics::with_jump(agent, departure);
        // The agent cannot gain more height than its horizontal speed has energy for.
        let max_gain = agent.speed * agent.speed / (2.0 * agent.gravity);
        is_available.then_some(Ballistics { catch_height: jump.catch_height + max_gain, ..jump })
    }

    fn needs_steep_face(&self) -> bool {
        true
    }
}
