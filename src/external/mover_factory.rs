//! The source of movers for a game, for one agent in one level.

use super::backend::Backend;
use super::backend_pool::BackendPool;
use super::command::DriveCommand;
use super::validating_mover::ValidatingMover;
use crate::controller::BuiltinMoverFactory;
use crate::geometry::{Plan, Point};
use crate::movement::{Abilities, Mover, MoverSource};
use crate::scene::Agent;

/// The slope limit, in degrees, of the second prediction for a game that does not keep to the agent's limit.
const STEEP_PREDICTION_SLOPE_DEGREES: f64 = 75.0;

/// A game that is prepared for one agent in one level. It creates a mover for each thread.
pub struct GameMoverFactory<'a> {
    pool: BackendPool<'a>,
    builtin_factory: BuiltinMoverFactory<'a>,
}

impl<'a> GameMoverFactory<'a> {
    /// Combines the game's backends with the built-in movers that predict their results.
    pub(super) fn new(pool: BackendPool<'a>, builtin_factory: BuiltinMoverFactory<'a>) -> Self {
        Self { pool, builtin_factory }
    }

    /// Calls `operation` with a backend that no other thread is using, bypassing the response cache and the budget.
    ///
    /// If the backend cannot be started or `operation` fails, this records the error as the game's abort reason and
    /// returns `None`.
    pub fn with_backend<T>(&self, operation: impl FnOnce(&mut dyn Backend) -> Result<T, String>) -> Option<T> {
        self.pool.with_backend(operation)
    }

    /// Returns the command for a walk without momentum from `start` toward `target`, at the default speed.
    pub fn make_walk_command(&self, start: Point, target: Plan) -> DriveCommand {
        self.pool.make_walk_command(start, target)
    }
}

impl MoverSource for GameMoverFactory<'_> {
    fn mover(&self) -> Box<dyn Mover + '_> {
        let agent = self.pool.agent();
        let steep_slope_agent =
            Agent { max_slope: agent.max_slope.max(STEEP_PREDICTION_SLOPE_DEGREES), ..agent.clone() };
        let predictor = self.builtin_factory.create_mover_for(agent);
        Box::new(ValidatingMover::new(&self.pool, predictor, self.builtin_factory.create_mover_for(&steep_slope_agent)))
    }

    fn abilities(&self) -> Abilities {
        self.pool.with_backend(|backend| Ok(backend.abilities())).unwrap_or_default()
    }
}
