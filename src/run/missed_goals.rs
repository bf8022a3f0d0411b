//! Which targets and exits a stage reports as unreachable.

use crate::reachability::VolumeExit;
use crate::scene::{Expect, Scene, StageName, Target};

/// Whether one target or exit is reached.
#[derive(Clone, Copy, Default)]
pub(super) struct GoalStatus {
    pub is_reached_now: bool,
    /// In this stage or an earlier one.
    pub was_ever_reached: bool,
}

impl GoalStatus {
    /// Records the result of the next stage. Returns whether the goal is reached for the first time.
    pub fn record_stage(&mut self, is_reached: bool) -> bool {
        let is_first_time = is_reached && !self.was_ever_reached;
        *self = Self { is_reached_now: is_reached, was_ever_reached: self.was_ever_reached || is_reached };
        is_first_time
    }
}

/// One stage among those of one agent in one state.
pub(super) struct StagePosition<'a> {
    /// The names of all those stages, in order.
    pub names: &'a [String],
    pub index: usize,
}

impl StagePosition<'_> {
    fn is_last(&self) -> bool {
        self.index + 1 == self.names.len()
    }

    /// Whether an expectation with `state` applies to the state of these stages.
    fn includes_state(&self, state: Option<&str>) -> bool {
        state.is_none_or(|state| StageName::parse(state).state == StageName::parse(&self.names[0]).state)
    }

    /// Whether this stage reports a goal that is required in `state`.
    fn is_missed(&self, state: Option<&str>, status: GoalStatus) -> bool {
        let find_stage = |state| self.names.iter().position(|name| StageName::parse(name) == StageName::parse(state));
        match state.and_then(find_stage) {
            Some(index) => index == self.index && !status.is_reached_now,
            // If the keys in `state` are never held, the goal must not pass unchecked.
            None => self.is_last() && self.includes_state(state) && !status.was_ever_reached,
        }
    }

    /// Finds the targets and exit volumes that must be reached and are not. If no exit is reached and none is required,
    /// the optional exits count too, because the level cannot be finished.
    pub fn find_missed_goals<'a>(
        &self,
        scene: &'a Scene,
        target_statuses: &[GoalStatus],
        (exits, exit_statuses): (&'a [VolumeExit<'a>], &[GoalStatus]),
        is_finished: bool,
    ) -> (Vec<&'a Target>, Vec<&'a VolumeExit<'a>>) {
        let required_exit_targets =
            scene.targets.iter().filter(|target| target.exit && target.expect == Expect::Reachable);
        let has_required_exit = (exits.iter().flat_map(|exit| exit.list_required_states(scene)))
            .chain(required_exit_targets.map(|target| target.state.as_deref()))
            .any(|state| self.includes_state(state));
        let needs_optional_exits = self.is_last() && !is_finished && !has_required_exit;
        let targets = scene.targets.iter().zip(target_statuses).filter(|&(target, &status)| {
            let is_optional_exit = target.exit && target.get_expectation(&self.names[self.index]) == Expect::Either;
            needs_optional_exits && is_optional_exit
                || target.expect == Expect::Reachable && self.is_missed(target.state.as_deref(), status)
        });
        let exits = exits.iter().zip(exit_statuses).filter(|&(exit, &status)| {
            needs_optional_exits && !status.was_ever_reached
                || exit.list_required_states(scene).into_iter().any(|state| self.is_missed(state, status))
        });
        (targets.map(|(target, _)| target).collect(), exits.map(|(exit, _)| exit).collect())
    }
}
