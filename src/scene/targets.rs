//! The points that the agent should, or should not, reach.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::stage_name::applies_to_run;
use super::validation::{Validation, validate_non_negative, validate_position};
use crate::geometry::{CoordinateSystem, LevelPoint, Point};

/// A point that the agent should, or should not, reach.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// A name that is unique among the targets. Findings and gates refer to it.
    pub name: String,
    /// The position, in level coordinates.
    pub at: LevelPoint,
    /// Whether the agent must reach the target. The default is `reachable`.
    #[serde(default)]
    pub expect: Expect,
    /// How far beyond its body the agent can reach for the target, in level units.
    #[serde(default)]
    pub reach: f64,
    /// Whether reaching the target ends the level.
    #[serde(default)]
    pub exit: bool,
    /// Where the target comes to rest, in level coordinates, if it drops from `at` when the game begins.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lies_at: Option<LevelPoint>,
    /// The only run to which `expect` applies, such as `default` for the time before any key is collected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
}

impl Target {
    /// Creates a target that must be reachable.
    pub fn new(name: String, position: LevelPoint) -> Self {
        Self { name, at: position, expect: Expect::Reachable, reach: 0.0, exit: false, lies_at: None, state: None }
    }

    /// The expectation in the run called `run_name`. It is `Either` in every run other than `state`.
    pub fn get_expectation(&self, run_name: &str) -> Expect {
        if applies_to_run(self.state.as_deref(), run_name) { self.expect } else { Expect::Either }
    }

    /// The point that the agent must reach, in world coordinates.
    pub fn world_position(&self, coordinate_system: &CoordinateSystem) -> Point {
        coordinate_system.to_world(self.lies_at.unwrap_or(self.at))
    }

    pub(super) fn validate(&self, coordinate_system: &CoordinateSystem) -> Validation {
        validate_non_negative(".reach", self.reach)?;
        validate_position(".at", self.at, coordinate_system)
    }
}

/// Whether the agent must reach a target or an exit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    /// Not reaching it is an `unreachable` finding.
    #[default]
    Reachable,
    /// Reaching it is a `forbidden` finding.
    Unreachable,
    /// The result is reported, but is no finding.
    Either,
}

impl Expect {
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}
