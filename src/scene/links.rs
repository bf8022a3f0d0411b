//! Connections that the game provides and the geometry does not show.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::validation::{Validation, validate_box, validate_hull, validate_position};
use crate::geometry::{ConvexRegion, CoordinateSystem, LevelPoint, Point};

/// The limits of a link's `velocity`, in meters per second.
const MIN_SPEED: f64 = 0.01;
const MAX_SPEED: f64 = 1000.0;

/// A connection that the game provides, such as a ladder or a teleporter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Link {
    /// A name that is unique among the links.
    pub name: String,
    /// The type of the connection. The default is `link`.
    #[serde(default)]
    pub kind: LinkKind,
    /// Where the agent enters: a point, a box or a convex hull, in level coordinates.
    pub from: LinkEntry,
    /// Where the link puts the agent's feet, in level coordinates. For a pad, the apex of the trajectory, unless it has
    /// a `velocity`. For a platform, where the center of its top goes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<LevelPoint>,
    /// Only for a platform: the positions that the center of its top passes between `from` and `to`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<LevelPoint>,
    /// In level units per second. A pad moves the agent at this velocity for as long as the agent touches it. A
    /// teleporter or a plain link gives it to the agent at `to`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub velocity: Option<LevelPoint>,
    /// Whether the agent can also take the link from `to` back to `from`. A pad works in one direction only.
    #[serde(default)]
    pub both_ways: bool,
}

/// The type of a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LinkKind {
    /// Any other connection that the agent can choose to take.
    #[default]
    Link,
    /// A ladder. The agent's body must fit straight up from the lower end, and then across to the upper end.
    Ladder,
    /// A lift that the agent boards and leaves only at its ends.
    Lift,
    /// A teleporter. One with a box or a hull that works in one direction only takes every agent that enters it.
    Teleporter,
    /// A jump pad, which launches the agent along a simulated trajectory.
    Pad,
    /// A moving platform or an open lift, which the agent boards and leaves anywhere along its path. `from` is its shape.
    Platform,
}

/// A point, a box or a convex hull, in level coordinates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "write a point [x, y, z], a box {\"min\": [...], \"max\": [...]}, or {\"hull\": [[x, y, z], ...]}"
)]
pub enum LinkEntry {
    /// A point, which the agent reaches as it reaches a target.
    Point(LevelPoint),
    /// A box, which the agent touches.
    Box {
        /// The minimum corner.
        min: LevelPoint,
        /// The maximum corner.
        max: LevelPoint,
    },
    /// A convex hull, which the agent touches.
    Hull {
        /// From 4 to 128 points.
        hull: Vec<LevelPoint>,
    },
}

impl LinkEntry {
    /// Converts the entry's shape to world coordinates. That of a point has no extent.
    pub fn to_region(&self, coordinate_system: &CoordinateSystem) -> ConvexRegion {
        match *self {
            Self::Point(position) => coordinate_system.box_to_world(position, position).into(),
            Self::Box { min, max } => coordinate_system.box_to_world(min, max).into(),
            Self::Hull { ref hull } => coordinate_system.hull_to_world(hull),
        }
    }

    fn validate(&self, coordinate_system: &CoordinateSystem) -> Validation {
        match *self {
            Self::Point(position) => validate_position(".from", position, coordinate_system),
            Self::Box { min, max } => {
                validate_box(".from", min, max)?;
                validate_position(".from", min, coordinate_system)?;
                validate_position(".from", max, coordinate_system)
            }
            Self::Hull { ref hull } => validate_hull(".from.hull", hull, coordinate_system),
        }
    }
}

impl Link {
    /// Creates a link that works in one direction, and has no path or velocity.
    pub fn new(name: impl Into<String>, kind: LinkKind, from: LinkEntry, to: LevelPoint) -> Self {
        Self { name: name.into(), kind, from, to: Some(to), via: Vec::new(), velocity: None, both_ways: false }
    }

    /// Lists the world positions that the center of a platform's top passes.
    pub(crate) fn list_path(&self, coordinate_system: &CoordinateSystem) -> Vec<Point> {
        let bounds = self.from.to_region(coordinate_system).bounds();
        let later_points = self.via.iter().chain(&self.to).map(|&point| coordinate_system.to_world(point));
        std::iter::once(bounds.center().with_z(bounds.max.z)).chain(later_points).collect()
    }

    /// Whether the link takes every agent that enters its box or hull, as a pad or a one-way teleporter does.
    pub fn is_forced(&self) -> bool {
        matches!(self.kind, LinkKind::Teleporter | LinkKind::Pad)
            && !matches!(self.from, LinkEntry::Point(_))
            && !self.both_ways
    }

    pub(super) fn validate(&self, coordinate_system: &CoordinateSystem) -> Validation {
        self.from.validate(coordinate_system)?;
        self.validate_keys()?;
        for (index, &position) in self.via.iter().enumerate() {
            validate_position(&format!(".via[{index}]"), position, coordinate_system)?;
        }
        if let Some(velocity) = self.velocity
            && !(MIN_SPEED..=MAX_SPEED).contains(&coordinate_system.to_world(velocity).length())
        {
            return Err(format!(".velocity: must be from {MIN_SPEED} m/s to {MAX_SPEED} m/s long, but is {velocity}"));
        }
        let Some(to) = self.to else { return Ok(()) };
        let base = self.from.to_region(coordinate_system).find_base();
        if self.kind == LinkKind::Pad && coordinate_system.to_world(to).z <= base.z {
            let base = coordinate_system.to_level(base);
            return Err(format!(".to: must be above the pad at {base}, because it is the apex, but is {to}"));
        }
        validate_position(".to", to, coordinate_system)
    }

    /// Checks that the link has the keys that its kind needs, and no others.
    fn validate_keys(&self) -> Validation {
        let (is_pad, is_platform) = (self.kind == LinkKind::Pad, self.kind == LinkKind::Platform);
        let can_throw = is_pad || matches!(self.kind, LinkKind::Link | LinkKind::Teleporter);
        let problem = if is_pad && self.to.is_some() == self.velocity.is_some() {
            ": a pad must have either `to` or `velocity`"
        } else if !is_pad && self.to.is_none() {
            ": missing field `to`"
        } else if is_pad && self.both_ways {
            ".both_ways: must be false for a pad, but is true; add a second pad for the return"
        } else if self.velocity.is_some() && !can_throw {
            ".velocity: only a pad, a teleporter or a plain link can have one"
        } else if !is_platform && !self.via.is_empty() {
            ".via: only a platform can have a path"
        } else if is_platform && matches!(self.from, LinkEntry::Point(_)) {
            ".from: must be the box or the hull of the platform, but is a point"
        } else {
            return Ok(());
        };
        Err(problem.into())
    }
}

impl fmt::Display for Link {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.kind.serialize(&mut *formatter)?;
        write!(formatter, " \"{}\"", self.name)
    }
}
