//! The trait that defines a move.

use crate::geometry::Plan;
use crate::graph::Flight;
use crate::scene::Agent;
use crate::traversal::ballistics::{Ascent, Ballistics, Departure};
use crate::traversal::steering::Steering;

/// One way of moving through the air.
pub(crate) trait Move: Sync {
    /// The move as a phrase that follows "by", such as "jumping".
    fn description(&self) -> &'static str;

    /// Computes the move's limits. Returns `None` if `agent` lacks the move, or cannot begin it from `departure`.
    fn compute_ballistics<'a>(&self, agent: &'a Agent, departure: Departure) -> Option<Ballistics<'a>>;

    /// Plans the vertical inputs of flights to a ledge at `rise`, which the agent gets onto in the direction `inward`.
    fn plan_ascents(&self, ballistics: &Ballistics, rise: f64, inward: Plan) -> Vec<Ascent> {
        let _ = inward;
        ballistics.plan_ascents(rise)
    }

    /// Whether the move goes along a steep face at full speed, so that it cannot be aimed through empty space.
    fn needs_steep_face(&self) -> bool {
        false
    }
}

/// A move that one agent can begin from one departure.
#[derive(Clone, Copy)]
pub(crate) struct AvailableMove<'a> {
    pub definition: &'static dyn Move,
    pub ballistics: Ballistics<'a>,
}

impl AvailableMove<'_> {
    /// Plans the ascents to a ledge at `rise`, which the agent gets onto in the direction `inward`.
    pub fn plan_ascents(&self, rise: f64, inward: Plan) -> Vec<Ascent> {
        self.definition.plan_ascents(&self.ballistics, rise, inward)
    }

    /// Combines `ascent` and `steering` into a flight.
    pub(in crate::traversal) fn create_flight(&self, ascent: &Ascent, steering: &Steering, difficulty: f64) -> Flight {
        let description = self.definition.description();
        let is_steered = steering.is_steered() && self.ballistics.departure != Departure::Wedged;
        Flight {
            description: if is_steered { format!("{description} and steering").into() } else { description.into() },
            inputs: steering.create_inputs(ascent),
            difficulty: difficulty.clamp(0.0, 1.0) as f32,
        }
    }

    /// Plans the flights to `rise` in which the player holds the horizontal `velocity` throughout.
    pub fn plan_held_flights(&self, rise: f64, velocity: Plan) -> Vec<Flight> {
        let takeoff_velocity = self.ballistics.fixed_velocity().unwrap_or(velocity);
        let steering = Steering::toward(takeoff_velocity, self.ballistics.push_seconds(), velocity);
        let difficulty = velocity.length() / self.ballistics.agent.speed.max(f64::MIN_POSITIVE);
        let ascents = self.plan_ascents(rise, velocity.normalize_or_zero());
        ascents.iter().map(|ascent| self.create_flight(ascent, &steering, difficulty)).collect()
    }
}
