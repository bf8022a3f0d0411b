//! The kinds of finding, and the properties of each kind.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::severity::Severity;

/// The kind of a finding. `docs/findings.md` has an entry for each.
// The ordering serves only to write the keys of `Scene::severities` in a fixed order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A start, or the end of a link, is inside solid geometry.
    StartInWall,
    /// A start leads to death, to no exit, or to no ground that the other starts lead to.
    StartCutOff,
    /// A required target or exit is not reached.
    Unreachable,
    /// A sight that should be hidden is visible.
    Exposed,
    /// A sight that should be visible is not.
    Unseen,
    /// The agent reaches a target, a volume or the outside of the bounds that should be inaccessible.
    Forbidden,
    /// The agent can fall out of the world.
    FallOut,
    /// The agent can enter some ground and never leave it.
    Trap,
    /// The mover passes through, or ends inside, solid geometry.
    Tunnel,
    /// Ground that the old build reached is no longer reached. Only a diff reports it.
    CutOff,
    /// Ground that the old build did not reach is now reached. Only a diff reports it.
    OpenedUp,
    /// Collision geometry blocks or supports the agent where nothing is drawn.
    InvisibleWall,
    /// The agent walks through drawn geometry.
    MissingCollision,
    /// The game's navmesh lacks reached ground, or a connection.
    NavmeshMissing,
    /// The game's navmesh has ground, or a connection, that the agent cannot use.
    NavmeshOverreach,
    /// The mover climbs ground that is steeper than the agent's limit.
    SteepClimb,
    /// The mover stops where the agent has room to continue.
    Snag,
    /// A passage works in one direction only.
    OneWay,
    /// The only route to some ground has little clearance.
    Squeeze,
    /// Walkable ground near the reached ground is not reached.
    Island,
    /// The agent can go over a ledge that is too high to survive.
    DeadlyFall,
    /// The player sees out of the world through a crack, or looks at a back face that is not drawn.
    SeeThrough,
    /// Something that stands out from a wall stops an agent that slides along it.
    WallSnag,
}

impl Kind {
    /// The severity of this kind, unless the check or the scene sets another.
    pub fn default_severity(self) -> Severity {
        use Kind::*;
        match self {
            StartInWall | StartCutOff | Unreachable | Exposed | Unseen | Forbidden | FallOut | Trap | Tunnel
            | CutOff | OpenedUp => Severity::Error,
            InvisibleWall | MissingCollision | NavmeshMissing | NavmeshOverreach | SteepClimb | Snag | OneWay => {
                Severity::Warning
            }
            Squeeze | Island | DeadlyFall | SeeThrough | WallSnag => Severity::Info,
        }
    }

    /// Whether a finding of this kind stays true when more ground is found, so that an incomplete run can report it.
    pub(crate) fn is_valid_in_incomplete_run(self) -> bool {
        use Kind::*;
        match self {
            StartInWall | Exposed | Forbidden | FallOut | Tunnel | CutOff | OpenedUp | InvisibleWall
            | MissingCollision | SteepClimb | DeadlyFall | SeeThrough | WallSnag => true,
            StartCutOff | Unreachable | Unseen | Trap | NavmeshMissing | NavmeshOverreach | Snag | OneWay | Squeeze
            | Island => false,
        }
    }

    /// Whether this kind contradicts something that the scene states. Such findings are listed first.
    pub(crate) fn is_scene_expectation(self) -> bool {
        use Kind::*;
        matches!(self, StartInWall | StartCutOff | Unreachable | Exposed | Unseen | Forbidden)
    }

    /// Whether only a diff reports this kind.
    pub(crate) fn is_diff_only(self) -> bool {
        matches!(self, Self::CutOff | Self::OpenedUp)
    }

    /// Whether a fault can get much worse within the same box, as an open edge does when one more wall is removed.
    pub(crate) fn can_grow_within_bounds(self) -> bool {
        self == Self::FallOut
    }

    /// Whether a fault occupies the inside of its box, so that a smaller one inside that box is a remainder of it.
    pub(crate) fn fills_its_bounds(self) -> bool {
        self == Self::Trap
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
