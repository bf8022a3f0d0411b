//! The backends of one game for one agent in one level. A thread borrows an idle backend or starts a new one, so there
//! is at most one for each thread.

use std::sync::Mutex;

use super::backend::Backend;
use super::budget::{Budget, UsageTracker};
use super::command::{DriveCommand, Trace};
use super::response_cache::{ContextHash, ResponseCache, lock_ignoring_poison};
use crate::controller::compute_kill_plane_z;
use crate::geometry::{Plan, Point};
use crate::level::Level;
use crate::scene::Agent;

/// The ground speed of a walk, in metres per second. It is a typical player's, so the game's code behaves as in play.
const WALK_SPEED: f64 = 4.0;

/// A function that starts a backend for one agent in one level, or returns an error message for the user.
pub(super) type StartBackendFn = dyn Fn(&Level, &Agent) -> Result<Box<dyn Backend>, String> + Send + Sync;

/// The state that all pools of one game share.
pub(super) struct SharedGameState {
    /// Starts one more copy of the game's movement code.
    pub start_backend: Box<StartBackendFn>,
    /// The drives and the time used so far, and the reason for any abort.
    pub usage: UsageTracker,
    /// The traces that any backend has returned.
    pub cache: ResponseCache,
}

/// Sends commands to a game's backends, through its response cache and within its budget.
pub(super) struct BackendPool<'a> {
    shared: &'a SharedGameState,
    budget: Budget,
    level: &'a Level,
    agent: Agent,
    context: ContextHash,
    idle_backends: Mutex<Vec<Box<dyn Backend>>>,
}

impl<'a> BackendPool<'a> {
    /// Creates a pool that has not started any backend yet.
    pub fn new(game_name: &str, shared: &'a SharedGameState, budget: Budget, level: &'a Level, agent: &Agent) -> Self {
        let context = ContextHash::new(game_name, level, agent);
        Self { shared, budget, level, agent: agent.clone(), context, idle_backends: Mutex::default() }
    }

    /// Returns the agent that the backends move.
    pub fn agent(&self) -> &Agent {
        &self.agent
    }

    /// Returns the command for a walk without momentum from `start` toward `target`.
    pub fn make_walk_command(&self, start: Point, target: Plan) -> DriveCommand {
        let kill_plane_z = compute_kill_plane_z(self.level, &self.agent);
        DriveCommand {
            start,
            target,
            ground_speed: WALK_SPEED,
            air_speed: 0.0,
            jump_speed: 0.0,
            kill_plane_z,
            inputs: Vec::new(),
            air_control: self.agent.air_control,
        }
    }

    /// Calls `operation` with a backend that no other thread is using. If the backend cannot be started or `operation`
    /// fails, this aborts the run and returns `None`.
    pub fn with_backend<T>(&self, operation: impl FnOnce(&mut dyn Backend) -> Result<T, String>) -> Option<T> {
        self.try_with_backend(operation).inspect_err(|error| self.shared.usage.record_failure(error)).ok()
    }

    /// A backend that has failed is dropped, and does not return to the pool.
    fn try_with_backend<T>(&self, operation: impl FnOnce(&mut dyn Backend) -> Result<T, String>) -> Result<T, String> {
        // The lock is released before a backend is started, which can take seconds.
        let idle_backend = lock_ignoring_poison(&self.idle_backends).pop();
        let mut backend = match idle_backend {
            Some(backend) => backend,
            None => (self.shared.start_backend)(self.level, &self.agent)?,
        };
        let result = operation(&mut *backend)?;
        lock_ignoring_poison(&self.idle_backends).push(backend);
        Ok(result)
    }

    /// Returns one trace for each of `commands`. After the run has been aborted, only cached traces are available.
    pub fn query(&self, commands: &[DriveCommand]) -> Option<Vec<Trace>> {
        if let Some(traces) = self.shared.cache.get_all(self.context, commands) {
            return Some(traces);
        }
        if !self.shared.usage.try_reserve_drives(commands.len() as u64, self.budget) {
            return None;
        }
        let traces = self.with_backend(|backend| backend.execute_commands(commands))?;
        self.shared.cache.insert_all(self.context, commands, &traces);
        Some(traces)
    }
}
