//! The traces that a game has returned. A repeated command costs nothing, and an incomplete run can be resumed.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::command::{DriveCommand, Tick, Trace};
use crate::level::{Level, Role};
use crate::movement::Input;
use crate::scene::Agent;

/// Locks `mutex` even if another thread panicked while holding it. No update in this module can be left half done.
pub(super) fn lock_ignoring_poison<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hash of everything except the command that a trace depends on: the game, the agent and the level's geometry.
#[derive(Clone, Copy)]
pub(super) struct ContextHash(u64);

impl ContextHash {
    /// Hashes the name, the agent, and the vertices of every object that is present in `level`.
    pub fn new(game_name: &str, level: &Level, agent: &Agent) -> Self {
        let mut hasher = XxHash3_128::new();
        let Agent { name, shape, radius, height, step, max_slope, jump, speed, gravity, .. } = agent;
        let Agent { crouch_height, max_fall, steps_in_air, swims, eye, .. } = agent;
        // Saved runs hold keys that were made from this text, so it must not change.
        let text = format!(
            "{game_name} Agent {{ name: {name:?}, shape: {shape:?}, radius: {radius:?}, height: {height:?}, \
             step: {step:?}, max_slope: {max_slope:?}, jump: {jump:?}, speed: {speed:?}, gravity: {gravity:?}, \
             crouch_height: {crouch_height:?}, max_fall: {max_fall:?}, steps_in_air: {steps_in_air:?}, \
             swims: {swims:?}, eye: {eye:?} }}"
        );
        hasher.write(text.as_bytes());
        for object in level.objects().iter().filter(|object| object.role != Role::Ignore) {
            for vertex in object.triangles.clone().flat_map(|triangle_id| level.triangle_positions(triangle_id)) {
                hasher.write(vertex.to_array().map(f64::to_le_bytes).as_flattened());
            }
        }
        Self(hasher.finish_128() as u64)
    }

    /// Returns the cache key of `command` in this context. The ground speed and the kill plane follow from the other
    /// fields and the context, so they are not hashed.
    fn compute_key(self, command: &DriveCommand) -> u64 {
        let DriveCommand { start: from, target: toward, air_speed, jump_speed: jump, .. } = *command;
        let mut numbers = vec![from.x, from.y, from.z, toward.x, toward.y, air_speed, jump];
        for &Input { time, action, velocity } in &command.inputs {
            numbers.extend([time, f64::from(action as u8), velocity.x, velocity.y, velocity.z, command.air_control]);
        }
        let bytes: Vec<u8> = numbers.into_iter().flat_map(f64::to_le_bytes).collect();
        XxHash3_128::oneshot_with_seed(self.0, &bytes) as u64
    }
}

/// A trace in a saved run: the feet and the ground flag after each tick.
type SavedTrace = Vec<([f64; 3], bool)>;

/// The contents of the response cache as a saved run stores them, sorted by key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedResponses(Vec<(u64, SavedTrace)>);

/// The traces of all threads, keyed by a hash of the context and the command.
#[derive(Default)]
pub(super) struct ResponseCache {
    traces: Mutex<FxHashMap<u64, Trace>>,
}

impl ResponseCache {
    /// Returns the traces of `commands`, if all of them are cached.
    pub fn get_all(&self, context: ContextHash, commands: &[DriveCommand]) -> Option<Vec<Trace>> {
        let traces = lock_ignoring_poison(&self.traces);
        commands.iter().map(|command| traces.get(&context.compute_key(command)).cloned()).collect()
    }

    /// Stores one of `traces` for each of `commands`.
    pub fn insert_all(&self, context: ContextHash, commands: &[DriveCommand], traces: &[Trace]) {
        let keys = commands.iter().map(|command| context.compute_key(command));
        lock_ignoring_poison(&self.traces).extend(keys.zip(traces.iter().cloned()));
    }

    /// Returns the contents for a saved run. They are sorted, so that equal runs have equal files.
    pub fn save(&self) -> SavedResponses {
        let to_saved_trace = |trace: &Trace| trace.iter().map(|tick| (tick.feet.to_array(), tick.on_ground)).collect();
        let mut entries: Vec<(u64, SavedTrace)> =
            lock_ignoring_poison(&self.traces).iter().map(|(&key, trace)| (key, to_saved_trace(trace))).collect();
        entries.sort_unstable_by_key(|&(key, _)| key);
        SavedResponses(entries)
    }

    /// Adds the contents of a saved run. An empty trace can only come from a corrupt file, and is skipped.
    pub fn restore(&self, saved: &SavedResponses) {
        let mut traces = lock_ignoring_poison(&self.traces);
        for (key, saved_trace) in saved.0.iter().filter(|(_, saved_trace)| !saved_trace.is_empty()) {
            let trace = saved_trace.iter().map(|&(feet, on_ground)| Tick { feet: feet.into(), on_ground });
            traces.insert(*key, trace.collect());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Plan, Point};

    const COMMAND: DriveCommand = DriveCommand {
        start: Point::ZERO,
        target: Plan::X,
        ground_speed: 4.0,
        air_speed: 0.0,
        jump_speed: 0.0,
        kill_plane_z: -2.0,
        inputs: Vec::new(),
        air_control: 0.0,
    };
    const STATE: Tick = Tick { feet: Point::X, on_ground: true };

    fn make_cache() -> ResponseCache {
        let cache = ResponseCache::default();
        cache.insert_all(ContextHash(1), &[COMMAND], &[vec![STATE]]);
        cache
    }

    #[test]
    fn restored_cache_returns_the_saved_trace() {
        let restored = ResponseCache::default();
        restored.restore(&make_cache().save());
        assert_eq!(restored.get_all(ContextHash(1), &[COMMAND]), Some(vec![vec![STATE]]));
    }

    #[test]
    fn trace_is_not_found_in_another_context() {
        assert_eq!(make_cache().get_all(ContextHash(2), &[COMMAND]), None);
    }
}
