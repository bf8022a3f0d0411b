//! The commands that a game's movement code receives, and the traces that it returns.

use crate::geometry::{Plan, Point};
use crate::movement::Input;
pub use crate::movement::TICK;

/// The command for one complete move. `docs/protocol.md` specifies the loop that executes it.
#[derive(Clone, Debug, PartialEq)]
pub struct DriveCommand {
    /// The position that the feet are teleported to before the first tick.
    pub start: Point,
    /// The horizontal target position.
    pub target: Plan,
    /// The horizontal speed on the ground, in metres per second.
    pub ground_speed: f64,
    /// The horizontal speed in the air, in metres per second.
    pub air_speed: f64,
    /// The upward takeoff speed in the first tick, in metres per second, or 0 for no jump.
    pub jump_speed: f64,
    /// The height of the kill plane. Below it nothing can stop a fall, so the move ends.
    pub kill_plane_z: f64,
    /// The input of a flight that the other fields do not fully describe, and otherwise empty.
    pub inputs: Vec<Input>,
    /// The agent's air control, in metres per second squared.
    pub air_control: f64,
}

impl DriveCommand {
    /// Returns the horizontal unit direction from the start to the target, or zero if the two coincide.
    pub fn direction(&self) -> Plan {
        (self.target - self.start.truncate()).normalize_or_zero()
    }
}

/// The state of the agent after a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tick {
    /// The position of the feet, in world space.
    pub feet: Point,
    /// Whether the agent is on ground that it can stand on.
    pub on_ground: bool,
}

/// The state of the agent after the teleport and after each tick of one move. It is never empty.
pub type Trace = Vec<Tick>;
