//! The traits that movement code implements.

use super::input::Input;
use super::request::Request;
use super::result::{Drive, Outcome};
use crate::geometry::{Aabb2, Point};

/// What a mover can do besides walking upright. The explorer requests nothing else of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Abilities {
    /// Whether the mover supports jumps and running off ledges.
    pub jumps: bool,
    /// Whether the mover supports moves of several inputs, which air control and jumps in the air need.
    pub steers: bool,
    /// Whether the mover supports [`Action::Crouch`](super::Action::Crouch).
    pub crouch_jumps: bool,
    /// Whether the mover supports [`Action::Mantle`](super::Action::Mantle).
    pub mantles: bool,
    /// Whether the mover supports crouching, and honours a request to stay upright.
    pub crouches: bool,
    /// Whether the mover supports swimming.
    pub swims: bool,
}

/// Simulates the moves of one agent in one level. Each thread has its own mover.
pub trait Mover {
    /// Moves the agent from `request.from` toward `request.toward`, and returns where and how the move ended.
    ///
    /// Positions are those of the agent's feet, in world space: metres, right-handed, z up. The position (x, y, z) of a
    /// y-up level in metres is (x, −z, y) in world space.
    ///
    /// - A walk with `Until::FirstObstacle` moves in a straight line. It stops at the target, or at the first wall or
    ///   ledge. A mover that cannot stop at a ledge may fall instead.
    /// - A walk with `Until::Rest` slides along walls and falls off ledges. It stops at the target, on landing, or when
    ///   it makes no more progress.
    /// - A walk whose target is directly below its start drops to the ground.
    /// - A swim is requested only from a mover whose [`MoverSource`] declares that capability.
    ///
    /// Whenever the agent leaves the ground, [`Drive::fall`] must start at the position where it did so.
    /// [`Drive::new`] makes a valid result for any other move; its remaining fields are hints that save queries.
    ///
    /// The result must depend on `request` alone. The explorer sends requests in no particular order and to any
    /// thread's mover, and it repeats them to replay routes, so no velocity or contact may carry over between calls.
    ///
    /// The method cannot fail. A mover that is unable to finish a move returns the outcome `Stalled`, from which the
    /// explorer concludes nothing about the level.
    fn drive_toward_point(&mut self, request: &Request) -> Drive;

    /// Executes `inputs` from `start` until the agent lands, comes to rest or falls out of the level.
    ///
    /// `inputs` is not empty. The rules for the result are those of [`Self::drive_toward_point`]. The default returns
    /// the outcome `Stalled`, which suits a mover that declares no jumps.
    fn execute_inputs(&mut self, start: Point, inputs: &[Input]) -> Drive {
        let _ = inputs;
        Drive::new(start, Outcome::Stalled)
    }

    /// Tries to prove that every straight walk inside `cell` arrives, so that the explorer can skip those walks.
    ///
    /// `start` is a valid position in the cell. `corner_heights` holds the heights of the feet at the cell's corners,
    /// anticlockwise from its minimum corner. If the proof succeeds, the method fills in the missing heights and
    /// returns `true`. Returning `false`, as the default does, is always correct.
    fn prove_cell_is_open(&mut self, start: Point, cell: &Aabb2, corner_heights: &mut [Option<f64>; 4]) -> bool {
        let _ = (start, cell, corner_heights);
        false
    }

    /// Tries to prove that `ring`, a closed loop of valid positions in one cell, encloses no hole that the agent can
    /// fall through, so that the explorer can skip its search for holes. Returning `false`, as the default does, is
    /// always correct.
    fn prove_ring_has_no_hole(&mut self, ring: &[Point]) -> bool {
        let _ = ring;
        false
    }
}

/// Creates the movers for one agent in one level. All threads share it.
pub trait MoverSource: Sync {
    /// Creates a mover for the calling thread. All movers of one source must return the same result for a request.
    fn mover(&self) -> Box<dyn Mover + '_>;

    /// Returns what the movers can do besides walking. The default is nothing.
    fn abilities(&self) -> Abilities {
        Abilities::default()
    }
}
