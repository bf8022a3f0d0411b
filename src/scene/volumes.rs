//! The regions of a scene: volumes, the play bounds and refinements.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::stage_name::applies_to_run;
use super::targets::Expect;
use super::validation::{Validation, validate_box, validate_hull};
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{Aabb3, ConvexRegion, CoordinateSystem, LevelPoint};

/// A box or a convex hull with a meaning in the game. The agent is inside it when any point of its axis, from feet to
/// head, is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Volume {
    /// A name that is unique among the volumes.
    pub name: String,
    /// What happens to an agent inside the volume.
    pub kind: VolumeKind,
    /// The minimum corner of a box, in level coordinates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<LevelPoint>,
    /// The maximum corner of a box, in level coordinates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<LevelPoint>,
    /// In place of `min` and `max`: from 4 to 128 points in level coordinates, whose convex hull is the volume.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hull: Option<Vec<LevelPoint>>,
    /// Only for an exit: `either` makes it optional, as long as another exit is reached.
    #[serde(default, skip_serializing_if = "Expect::is_default")]
    pub expect: Expect,
    /// Only for a forbidden volume or an exit: the only run in which it must not, or must, be reached, such as `default`
    /// for the time before any key is collected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
}

impl Volume {
    /// Creates a volume that is the box from `min` to `max`.
    pub fn from_box(name: String, kind: VolumeKind, min: LevelPoint, max: LevelPoint) -> Self {
        Self { name, kind, min: Some(min), max: Some(max), hull: None, expect: Expect::default(), state: None }
    }

    /// Creates a volume that is the convex hull of `points`.
    pub fn from_hull(name: String, kind: VolumeKind, points: Vec<LevelPoint>) -> Self {
        Self { name, kind, min: None, max: None, hull: Some(points), expect: Expect::default(), state: None }
    }

    /// Whether entering the volume is a `forbidden` finding in the run called `run_name`.
    pub fn is_forbidden_in(&self, run_name: &str) -> bool {
        self.kind == VolumeKind::Forbidden && applies_to_run(self.state.as_deref(), run_name)
    }

    /// The bounding box in world coordinates.
    pub fn bounds(&self, coordinate_system: &CoordinateSystem) -> Aabb3 {
        let points = self.hull.iter().flatten().chain(&self.min).chain(&self.max);
        Aabb3::from_points(points.map(|&point| coordinate_system.to_world(point)))
    }

    /// Converts the volume's shape to world coordinates.
    pub fn to_region(&self, coordinate_system: &CoordinateSystem) -> ConvexRegion {
        match &self.hull {
            Some(points) => coordinate_system.hull_to_world(points),
            None => self.bounds(coordinate_system).into(),
        }
    }

    pub(super) fn validate(&self, coordinate_system: &CoordinateSystem) -> Validation {
        let is_optional_exit = self.kind == VolumeKind::Exit && self.expect == Expect::Either;
        if !self.expect.is_default() && !is_optional_exit {
            return Err(format!(
                ".expect: must be \"reachable\", or \"either\" for an exit, but is {}",
                serde_json::json!(self.expect)
            ));
        }
        if self.state.is_some() && !matches!(self.kind, VolumeKind::Forbidden | VolumeKind::Exit) {
            return Err(format!(
                ".state: needs the kind \"forbidden\" or \"exit\", but the kind is {}",
                serde_json::json!(self.kind)
            ));
        }
        match (self.min, self.max, &self.hull) {
            (Some(min), Some(max), None) => validate_box("", min, max),
            (None, None, Some(points)) => validate_hull(".hull", points, coordinate_system),
            _ => Err(": must have either both min and max, or hull".into()),
        }
    }
}

/// What happens to an agent inside a volume.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum VolumeKind {
    /// The agent must not be able to enter.
    Forbidden,
    /// The agent dies, as the designer intends.
    Deadly,
    /// The level ends.
    Exit,
    /// The agent can swim.
    Water,
    /// The agent can pass through, but dies if it stays. Being stuck there is an intended death, not a trap.
    Harmful,
}

/// The box at which the exploration stops.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlayBounds {
    /// The minimum corner, in level coordinates.
    pub min: LevelPoint,
    /// The maximum corner, in level coordinates.
    pub max: LevelPoint,
    /// Whether leaving the box is a finding. The default is `ignore`.
    #[serde(default)]
    pub on_leave: OnLeave,
}

/// What it means when the agent leaves the bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum OnLeave {
    /// The exploration stops there, without a finding.
    #[default]
    Ignore,
    /// Each opening is a `forbidden` finding.
    Forbidden,
}

/// A box that is sampled more densely than the rest of the level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Refinement {
    /// The minimum corner, in level coordinates.
    pub min: LevelPoint,
    /// The maximum corner, in level coordinates.
    pub max: LevelPoint,
    /// The distance between samples inside the box, in level units. It is at least 1 cm and less than the scene's.
    pub spacing: f64,
}

impl Refinement {
    pub(super) fn validate(&self, coordinate_system: &CoordinateSystem) -> Validation {
        let min_spacing = coordinate_system.length_to_level(POSITION_TOLERANCE);
        if !(min_spacing..).contains(&self.spacing) {
            return Err(format!(".spacing: must be at least {min_spacing}, but is {}", self.spacing));
        }
        validate_box("", self.min, self.max)
    }
}
