//! The parts of a scene that are compared with the reachable ground: visibility expectations and the game's navmesh.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::stage_name::applies_to_run;
use super::states::{Gate, State, validate_run_name};
use super::validation::{Validation, validate_box, validate_position};
use crate::geometry::{CoordinateSystem, LevelPoint, Up};

/// A point or an object whose visibility from reachable ground is checked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sight {
    /// A name that is unique among the sights.
    pub name: String,
    /// The point to look at, in level coordinates. Give either this or `object`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<LevelPoint>,
    /// A pattern for the objects to look at, instead of `at`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// Whether the sight must be hidden or visible.
    pub expect: Visibility,
    /// If given, only an eye inside this box counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<ViewerBounds>,
    /// If given, only an eye within this distance counts, in level units.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<f64>,
    /// The only run to which `expect` applies, such as `default` for the time before any key is collected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
}

/// Whether a sight must be visible from the reached ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    /// Seeing the sight is an `exposed` finding.
    Hidden,
    /// Not seeing the sight is an `unseen` finding.
    Visible,
    /// The result is reported, but is no finding.
    #[default]
    Either,
}

/// The box from inside which a sight is viewed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ViewerBounds {
    /// The minimum corner, in level coordinates.
    pub min: LevelPoint,
    /// The maximum corner, in level coordinates.
    pub max: LevelPoint,
}

/// The navmesh that the game's AI uses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NavmeshFile {
    /// The mesh file's path, relative to the scene file.
    pub file: PathBuf,
    /// A pattern that selects the navmesh, if the file has other objects too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// The name of the agent that the navmesh was baked for. The default is the first agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The file's up axis, if it differs from the level's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub up: Option<Up>,
    /// The number of the file's units in a meter, if it differs from the level's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub units_per_meter: Option<f64>,
}

impl Sight {
    /// `states` includes the default state.
    pub(super) fn validate(
        &self,
        states: &[State],
        gates: &[Gate],
        coordinate_system: &CoordinateSystem,
    ) -> Validation {
        if self.at.is_some() == self.object.is_some() {
            return Err(".at: give exactly one of at and object".into());
        }
        if let Some(range) = self.range
            && range <= 0.0
        {
            return Err(format!(".range: must be greater than 0, but is {range}"));
        }
        validate_run_name(self.state.as_deref(), states, gates)?;
        if let Some(viewer_bounds) = self.from {
            validate_box(".from", viewer_bounds.min, viewer_bounds.max)?;
        }
        self.at.map_or(Ok(()), |position| validate_position(".at", position, coordinate_system))
    }

    /// The expected visibility in the run called `run_name`. The order of the keys in that name does not matter.
    pub fn expected_visibility(&self, run_name: &str) -> Visibility {
        if applies_to_run(self.state.as_deref(), run_name) { self.expect } else { Visibility::Either }
    }
}
