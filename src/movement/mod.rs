//! The interface between the explorer and movement code.
//!
//! The explorer never decides from the geometry alone that a move is possible. It sends a [`Request`] to a [`Mover`],
//! which simulates the move and returns a [`Drive`]. One such query is called a *drive*. All positions are those of the
//! agent's feet, in world space: metres, right-handed, z up.

mod input;
mod request;
mod result;
mod traits;

pub use input::{Action, Input, RUN_UP_SECONDS, TICK};
pub use request::{MovementMode, Request, Until};
pub use result::{Drive, Obstacle, Outcome};
pub use traits::{Abilities, Mover, MoverSource};
