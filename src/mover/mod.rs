//! Movement code: the interface that the explorer uses, the built-in character controller, and adapters for a game's
//! own controller.

pub use crate::controller::BuiltinMoverFactory;
pub use crate::external::{AbortReason, Controller, Game, TICK, Tick};
pub use crate::movement::{
    Abilities, Action, Drive, Input, MovementMode, Mover, MoverSource, Obstacle, Outcome, Request, Until,
};
