//! Changes to the level's objects: states, which are separate runs, and gates, which open during a run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::stage_name::StageName;
use super::targets::Target;
use super::validation::Validation;

/// An additional run with some objects removed or added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// A name that is unique among the states. It must not be `default` or contain ` + `.
    pub name: String,
    /// Name patterns of the objects that are absent in this state.
    #[serde(default)]
    pub without: Vec<String>,
    /// Name patterns of the objects that are present only in this state.
    #[serde(default)]
    pub with: Vec<String>,
}

impl State {
    /// The name of the state in which nothing is changed.
    pub const DEFAULT: &str = "default";

    pub(super) fn validate(&self) -> Validation {
        if self.name == Self::DEFAULT || !StageName::parse(&self.name).keys.is_empty() {
            return Err(format!(".name: must not be \"default\" or contain \" + \", but is \"{}\"", self.name));
        }
        Ok(())
    }
}

/// Objects that change once the agent has reached a target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    /// A name that is unique among the gates.
    pub name: String,
    /// The name of the target that is the gate's key or switch.
    pub opened_by: String,
    /// Name patterns of the objects that are removed when the gate opens.
    #[serde(default)]
    pub without: Vec<String>,
    /// Name patterns of the objects that are present only once the gate is open.
    #[serde(default)]
    pub with: Vec<String>,
    /// Whether the agent must touch one of the gate's objects to open it, and that consumes the key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_key: bool,
    /// Only with `uses_key`: the agent holds at most one unused key of each kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_kind: Option<String>,
}

impl Gate {
    /// The name that a stage's name includes once the gate is open: its own if it consumes its key, or else the key's.
    pub(crate) fn step_name(&self) -> &String {
        if self.uses_key { &self.name } else { &self.opened_by }
    }

    /// The names that the gate can add to a stage's name.
    pub(crate) fn stage_name_parts(&self) -> [&str; 2] {
        [&self.opened_by, self.step_name()]
    }

    pub(super) fn validate(&self, targets: &[Target]) -> Validation {
        let has_target = |name: &String| targets.iter().any(|target| &target.name == name);
        if !has_target(&self.opened_by) {
            Err(format!(".opened_by: must be the name of a target, but there is no target \"{}\"", self.opened_by))
        } else if self.key_kind.is_some() && !self.uses_key {
            Err(".key_kind: needs \"uses_key\": true".into())
        } else if self.uses_key && self.without.is_empty() && self.with.is_empty() {
            Err(".uses_key: needs an object to touch, but without and with are both empty".into())
        } else if self.uses_key && has_target(&self.name) {
            Err(format!(".name: with uses_key, must differ from every target's name, but is \"{}\"", self.name))
        } else {
            Ok(())
        }
    }
}

/// Validates the `state` of an expectation, which names a run. `states` includes the default state.
pub(super) fn validate_run_name(run_name: Option<&str>, states: &[State], gates: &[Gate]) -> Validation {
    let Some(run_name) = run_name else { return Ok(()) };
    let stage = StageName::parse(run_name);
    let is_known_run = states.iter().any(|state| state.name == stage.state)
        && stage.has_only_keys_among(gates.iter().flat_map(Gate::stage_name_parts));
    if is_known_run {
        return Ok(());
    }
    Err(format!(".state: must name a state, followed only by keys of gates, but is \"{run_name}\""))
}
