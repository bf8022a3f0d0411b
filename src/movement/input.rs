//! Player input: the data that defines every move through the air.

use serde::{Deserialize, Serialize};

use crate::geometry::Point;

/// The duration of one simulation tick, in seconds.
pub const TICK: f64 = 1.0 / 60.0;

/// A run lasts at most this many seconds before the ground ends.
pub const RUN_UP_SECONDS: f64 = 0.25;

/// What happens at the time of an [`Input`].
///
/// Saved runs identify the variants by position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Only the velocity that the player steers toward changes.
    Steer,
    /// The agent runs until the ground ends or a wall stops it, for at most a quarter of a second. The times of later
    /// inputs count from then. Valid only as the first input.
    Run,
    /// The agent jumps at the input's vertical speed. As the first input, it also takes off at the horizontal velocity.
    Jump,
    /// The game sets the agent's velocity, as a teleporter does.
    Launch,
    /// The game keeps the agent at the velocity until the next input, without gravity, as a jump pad does.
    Push,
    /// The agent crouches in the air, which raises its feet.
    Crouch,
    /// From now on, the agent pulls itself onto any ledge that it reaches in the direction of the velocity.
    Mantle,
}

/// One event of player input. A move is a list of these in order of time, and ends when the agent lands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input {
    /// The time since the takeoff, in seconds. The first input of a move has the time 0.
    pub time: f64,
    /// What happens at that time.
    pub action: Action,
    /// In metres per second. Until the next input, air control accelerates the agent toward the horizontal part. The
    /// vertical part is used only by the actions that set a vertical speed.
    pub velocity: Point,
}

impl Input {
    /// Creates an input.
    pub fn new(time: f64, action: Action, velocity: Point) -> Self {
        Self { time, action, velocity }
    }
}
