//! A jump in which the agent crouches at the apex, which raises its feet.

use super::available_move::Move;
use crate::scene::Agent;
use crate::traversal::ballistics::{Ballistics, Departure};

pub(super) struct CrouchJump;

impl Move for CrouchJump {
    fn description(&self) -> &'static str {
        "crouch-jumping"
    }

    fn compute_ballistics<'a>(&self, agent: &'a Agent, departure: Departure) -> Option<Ballistics<'a>> {
        (agent.jump > 0.0 && agent.crouch_jump > 0.0)
            .then(|| Ballistics { crouch_lift: agent.crouch_jump, ..Ballistics::with_jump(agent, departure) })
    }
}
