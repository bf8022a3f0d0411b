//! A move through the air, as the input that makes it.

use std::borrow::Cow;

use crate::geometry::Point;
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::movement::{Action, Input, RUN_UP_SECONDS};

/// How a flight begins. This is all that reports, pictures and navmeshes distinguish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlightStart {
    /// The agent gains no height of its own: it runs off a ledge, or slides.
    Fall,
    /// The agent jumps or mantles.
    Jump,
    /// A link launches the agent.
    Launch,
}

/// A move through the air.
#[derive(Clone, Debug, PartialEq)]
pub struct Flight {
    /// The move, as a phrase that follows "by", such as "jumping".
    pub description: Cow<'static, str>,
    /// The input that the mover executes. Never empty.
    pub inputs: Vec<Input>,
    /// The largest fraction of one of the move's limits that it uses, from 0 to 1.
    pub difficulty: f32,
}

impl Flight {
    /// Creates the flight of one input that an aim point stands for: the apex of a jump or a launch, or where a run
    /// would be after its run-up. `offset` leads from the takeoff to that point. Formats 1 and 2 store only the point.
    pub(crate) fn from_aim_point(start: FlightStart, offset: Point, gravity: f64) -> Self {
        let upward_speed = (2.0 * gravity * offset.z.max(POSITION_TOLERANCE)).sqrt();
        let velocity = (offset * gravity / upward_speed).with_z(upward_speed);
        let (description, action, velocity) = match start {
            FlightStart::Fall => ("running off the edge", Action::Run, offset.with_z(0.0) / RUN_UP_SECONDS),
            FlightStart::Jump => ("jumping", Action::Jump, velocity),
            FlightStart::Launch => ("being thrown", Action::Launch, velocity),
        };
        Self { description: description.into(), inputs: vec![Input::new(0.0, action, velocity)], difficulty: 0.0 }
    }

    /// Computes the offset from the takeoff to the aim point of the first input.
    pub(crate) fn compute_aim_offset(&self, gravity: f64) -> Point {
        let velocity = self.inputs[0].velocity;
        if velocity.z <= 0.0 {
            return velocity.with_z(0.0) * RUN_UP_SECONDS;
        }
        let push_seconds =
            self.inputs.iter().find(|input| input.action == Action::Launch).map_or(0.0, |input| input.time);
        velocity * push_seconds + velocity.with_z(velocity.z / 2.0) * velocity.z / gravity
    }

    /// How the flight begins.
    pub fn start(&self) -> FlightStart {
        if matches!(self.inputs[0].action, Action::Launch | Action::Push) {
            FlightStart::Launch
        } else if self.inputs.iter().any(|input| matches!(input.action, Action::Jump | Action::Mantle)) {
            FlightStart::Jump
        } else {
            FlightStart::Fall
        }
    }
}
