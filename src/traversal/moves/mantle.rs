//! Pulling the body onto a ledge, from the ground or in flight.

use std::f64::consts::SQRT_2;

use super::available_move::Move;
use crate::geometry::Plan;
use crate::movement::{Action, Input};
use crate::scene::Agent;
use crate::traversal::ballistics::{Ascent, Ballistics, Departure};

pub(super) struct Mantle;

impl Move for Mantle {
    fn description(&self) -> &'static str {
        "mantling"
    }

    fn compute_ballistics<'a>(&self, agent: &'a Agent, departure: Departure) -> Option<Ballistics<'a>> {
        let jump = Ballistics::with_all_jumps(agent, departure);
        (agent.mantle > 0.0).then_some(Ballistics {
            catch_height: jump.catch_height.max(agent.mantle),
            catch_distance: agent.radius * SQRT_2,
            ..jump
        })
    }

    fn plan_ascents(&self, ballistics: &Ballistics, rise: f64, inward: Plan) -> Vec<Ascent> {
        let mut ascents = ballistics.plan_ascents(rise);
        for ascent in &mut ascents {
            // The agent reaches for the ledge from the apex of its last jump on.
            let last = ascent.inputs[ascent.inputs.len() - 1];
            let apex_time = last.time + last.velocity.z.max(0.0) / ballistics.agent.gravity;
            ascent.inputs.push(Input::new(apex_time, Action::Mantle, (inward * ballistics.agent.speed).extend(0.0)));
        }
        ascents
    }
}
