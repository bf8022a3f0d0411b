//! The input of one movement query.

use crate::geometry::{Plan, Point};

/// The condition that ends a move before it reaches its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// Move in a straight line, and stop at the first wall or ledge.
    FirstObstacle,
    /// Slide along walls and fall off ledges, as a player who holds the stick would. The move ends when the agent makes
    /// no more progress, or when it lands.
    Rest,
}

/// How the agent moves toward the target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MovementMode {
    /// Walk without momentum, so that a fall is straight down.
    Walk,
    /// Move in a straight line without gravity. The caller is responsible for keeping the move inside water.
    Swim {
        /// The z coordinate of the feet at the target.
        target_z: f64,
    },
}

/// One move for a mover to attempt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Request {
    /// The start position of the feet. A walk that starts in mid-air is a fall.
    pub from: Point,
    /// The horizontal target position.
    pub toward: Plan,
    /// What the agent does at walls and ledges.
    pub until: Until,
    /// Whether the agent walks or swims.
    pub mode: MovementMode,
    /// Whether the agent must stay upright. Otherwise an agent that can crouch moves crouched.
    pub upright: bool,
}

impl Request {
    /// Returns a request to walk from `start` toward `target`, crouched if the agent can crouch.
    pub fn walk(start: Point, target: Plan, until: Until) -> Self {
        Self { from: start, toward: target, until, mode: MovementMode::Walk, upright: false }
    }
}
