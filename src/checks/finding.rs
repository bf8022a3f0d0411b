//! The result of a check.

use rustc_hash::FxHashSet;

use super::subject::Subject;
use crate::geometry::{Aabb3, Point};
use crate::level::TriangleId;
use crate::route::Destination;
use crate::scene::{Kind, Severity};

/// One fault of a level or a mover, in world coordinates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The category of the fault.
    pub kind: Kind,
    /// How serious the fault is.
    pub severity: Severity,
    /// A representative position, usually the one nearest to a start.
    pub position: Point,
    /// The explanation for designers, in level coordinates and units.
    pub message: String,
    /// The geometry involved. Objects are ranked by how often their triangles are listed.
    pub triangles: Vec<TriangleId>,
    /// The end of the route that demonstrates the fault.
    pub destination: Option<Destination>,
    /// The approximate length along which a player can meet the fault, in meters.
    pub extent: f64,
    /// The area of the affected ground in square meters, for the kinds that have one.
    pub area: Option<f64>,
    /// The box around the whole fault. Unlike `position`, it does not depend on the route.
    pub bounds: Aabb3,
    /// The named things that the finding is about, if any.
    pub subject: Option<Subject>,
    /// For a snag: a position beyond the route's end that the agent has room for, but does not reach.
    pub stops_short_of: Option<Point>,
    /// A key that the findings of this kind with the same cause share. It must be stable between builds.
    pub cause: Option<String>,
}

impl Finding {
    /// Creates a finding at a single position, with the default severity of `kind`.
    pub(crate) fn new(kind: Kind, position: Point, destination: Option<Destination>, message: String) -> Self {
        Self {
            kind,
            severity: kind.default_severity(),
            position,
            message,
            triangles: Vec::new(),
            destination,
            extent: 0.0,
            area: None,
            bounds: Aabb3::from_points([position]),
            subject: None,
            stops_short_of: None,
            cause: None,
        }
    }

    /// Sets `bounds` and `extent` from all `positions` of the fault. The extent is the number of 1 m cubes they occupy.
    pub(super) fn with_positions(self, positions: impl IntoIterator<Item = Point>) -> Self {
        let positions: Vec<Point> = positions.into_iter().collect();
        let cubes: FxHashSet<_> = positions.iter().map(|position| position.floor().as_i64vec3()).collect();
        let bounds = if positions.is_empty() { self.bounds } else { Aabb3::from_points(positions) };
        Self { extent: cubes.len() as f64, bounds, ..self }
    }

    pub(super) fn with_triangles(self, triangles: impl IntoIterator<Item = TriangleId>) -> Self {
        Self { triangles: triangles.into_iter().collect(), ..self }
    }
}
