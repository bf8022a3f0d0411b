//! Traversals: the directed edges of the graph.

use std::sync::Arc;

use super::flight::{Flight, FlightStart};
use super::polygon_store::{EdgeKind, SampleId};
use crate::geometry::{Plan, Point};

/// How a traversal ends, with the sample at which it ends if the agent can continue from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraversalEnd {
    /// On walkable ground.
    Ground(SampleId),
    /// Wedged between faces that are too steep to stand on.
    Wedged(SampleId),
    /// Suspended off the ground: in a link, or afloat. Saved runs do not distinguish the two.
    Suspended(SampleId),
    /// On the ground, after a fall from higher than the agent survives.
    Fatal,
    /// Falling, with no geometry below.
    OutOfWorld,
    /// At a stop volume of this kind: the scene's bounds, a deadly volume or an exit.
    StopVolume(EdgeKind),
}

impl TraversalEnd {
    /// The sample at which the traversal ends, or `None` if the agent cannot continue from there.
    pub fn sample(self) -> Option<SampleId> {
        match self {
            Self::Ground(sample) | Self::Wedged(sample) | Self::Suspended(sample) => Some(sample),
            Self::Fatal | Self::OutOfWorld | Self::StopVolume(_) => None,
        }
    }

    /// Whether the agent dies.
    pub fn is_deadly(self) -> bool {
        self.kind().is_deadly()
    }

    /// This end without its sample.
    pub(crate) fn kind(self) -> EndKind {
        match self {
            Self::Ground(_) => EndKind::Ground,
            Self::Wedged(_) => EndKind::Wedged,
            Self::Suspended(_) => EndKind::Suspended,
            Self::Fatal => EndKind::Fatal,
            Self::OutOfWorld => EndKind::OutOfWorld,
            Self::StopVolume(edge_kind) => EndKind::StopVolume(edge_kind),
        }
    }

    /// Returns the same end with its sample, if it has one, replaced by the result of `remap_id`.
    pub(crate) fn map_sample(self, remap_id: impl FnOnce(SampleId) -> SampleId) -> Self {
        match self.sample() {
            Some(sample) => self.kind().resolve(|| remap_id(sample)),
            None => self,
        }
    }
}

/// How a traversal ends, before the graph has a sample for its end. The variants mirror those of the resolved end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EndKind {
    Ground,
    Wedged,
    Suspended,
    Fatal,
    OutOfWorld,
    StopVolume(EdgeKind),
}

impl EndKind {
    /// Whether the agent dies.
    pub fn is_deadly(self) -> bool {
        matches!(self, Self::Fatal | Self::OutOfWorld | Self::StopVolume(EdgeKind::Deadly))
    }

    /// Returns the resolved end. Calls `get_sample` only if an end of this kind has a sample.
    pub fn resolve(self, get_sample: impl FnOnce() -> SampleId) -> TraversalEnd {
        match self {
            Self::Ground => TraversalEnd::Ground(get_sample()),
            Self::Wedged => TraversalEnd::Wedged(get_sample()),
            Self::Suspended => TraversalEnd::Suspended(get_sample()),
            Self::Fatal => TraversalEnd::Fatal,
            Self::OutOfWorld => TraversalEnd::OutOfWorld,
            Self::StopVolume(edge_kind) => TraversalEnd::StopVolume(edge_kind),
        }
    }
}

/// The move that starts a traversal.
#[derive(Clone, Debug, PartialEq)]
pub enum TraversalKind {
    /// A walk toward a target, with no momentum in the air.
    Drop,
    /// A move through the air that input defines.
    Flight(Arc<Flight>),
    /// A swim, after which the agent sinks.
    Swim {
        /// The number of segments at the start of the path that are swum.
        segment_count: u8,
    },
    /// The scene's link with this index. The agent does not pass through the space between the path's two points.
    Link(u32),
}

impl TraversalKind {
    /// The flight, if the move is one.
    pub fn flight(&self) -> Option<&Arc<Flight>> {
        match self {
            Self::Flight(flight) => Some(flight),
            Self::Drop | Self::Swim { .. } | Self::Link(_) => None,
        }
    }

    /// The difficulty of a flight that begins with a jump, and `None` for any other move.
    pub fn jump_difficulty(&self) -> Option<f32> {
        self.flight().filter(|flight| flight.start() == FlightStart::Jump).map(|flight| flight.difficulty)
    }
}

/// A directed edge of the graph: a move with no known reverse.
#[derive(Clone, Debug, PartialEq)]
pub struct Traversal {
    /// The sample at which the move starts. `None` for the drop from one of the scene's start positions.
    pub source: Option<SampleId>,
    /// The move that starts the traversal.
    pub kind: TraversalKind,
    /// The horizontal target of a drop. For any other move, it is the end.
    pub target: Plan,
    /// The positions of the feet, from where they leave the ground to the end. Never empty.
    pub path: Vec<Point>,
    /// `false` if the agent stays on the ground throughout, as it does through a one-way door.
    pub is_airborne: bool,
    /// How and where the traversal ends.
    pub end: TraversalEnd,
}

impl Traversal {
    /// The last position of the path.
    pub fn end_position(&self) -> Point {
        self.path[self.path.len() - 1]
    }

    /// The vertical distance from the highest point of the path to its end, in meters.
    pub fn fall_height(&self) -> f64 {
        compute_fall_height(&self.path)
    }

    /// Whether the traversal is one of the scene's links.
    pub fn is_link(&self) -> bool {
        matches!(self.kind, TraversalKind::Link(_))
    }

    /// Iterates over the line segments along which the agent moves. A link has none.
    pub fn iter_segments(&self) -> impl Iterator<Item = (Point, Point)> + '_ {
        iter_path_segments(&self.path, &self.kind)
    }

    /// Copies the move without its samples.
    pub(crate) fn to_unresolved(&self) -> UnresolvedTraversal {
        UnresolvedTraversal {
            kind: self.kind.clone(),
            target: self.target,
            path: self.path.clone(),
            is_airborne: self.is_airborne,
            end_kind: self.end.kind(),
        }
    }
}

/// A move that the mover has confirmed, before the graph has samples for its start and end.
///
/// The fields have the same meaning as those of a resolved traversal.
#[derive(Clone, Debug)]
pub(crate) struct UnresolvedTraversal {
    pub kind: TraversalKind,
    pub target: Plan,
    pub path: Vec<Point>,
    pub is_airborne: bool,
    pub end_kind: EndKind,
}

impl UnresolvedTraversal {
    /// Creates a move straight from `start` to `end` that leaves the agent in a link or afloat.
    pub fn new_suspended(kind: TraversalKind, start: Point, end: Point) -> Self {
        Self { kind, target: end.truncate(), path: vec![start, end], is_airborne: true, end_kind: EndKind::Suspended }
    }

    /// The last position of the path.
    pub fn end_position(&self) -> Point {
        self.path[self.path.len() - 1]
    }

    /// The vertical distance from the highest point of the path to its end, in meters.
    pub fn fall_height(&self) -> f64 {
        compute_fall_height(&self.path)
    }

    /// Iterates over the line segments along which the agent moves. A link has none.
    pub fn iter_segments(&self) -> impl Iterator<Item = (Point, Point)> + '_ {
        iter_path_segments(&self.path, &self.kind)
    }

    /// Converts the move into the graph edge from `source` to `end`.
    pub fn resolve(self, source: Option<SampleId>, end: TraversalEnd) -> Traversal {
        Traversal { source, kind: self.kind, target: self.target, path: self.path, is_airborne: self.is_airborne, end }
    }
}

fn compute_fall_height(path: &[Point]) -> f64 {
    path.iter().fold(f64::MIN, |max_z, point| max_z.max(point.z)) - path[path.len() - 1].z
}

fn iter_path_segments<'a>(path: &'a [Point], kind: &TraversalKind) -> impl Iterator<Item = (Point, Point)> + use<'a> {
    let swept_path = if matches!(kind, TraversalKind::Link(_)) { &[] } else { path };
    swept_path.windows(2).map(|pair| (pair[0], pair[1]))
}
