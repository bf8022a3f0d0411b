//! Brushes, the convex solids that Quake levels are built from.

use glam::DVec3;

use super::polyhedron::{Plane, Polygon, Polyhedron, build_box_planes};
use crate::geometry::Aabb3;

/// Vertices are snapped to this many steps per unit. Clipping computes a shared vertex slightly differently for each
/// face, and snapping lets the copies be welded.
const SNAP_STEPS_PER_UNIT: f64 = 1024.0;

pub(super) fn snap_vertex(vertex: DVec3) -> DVec3 {
    // Adding zero turns -0.0 into 0.0.
    (vertex * SNAP_STEPS_PER_UNIT).round() / SNAP_STEPS_PER_UNIT + 0.0
}

/// What a brush is filled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Solid and drawn.
    Solid,
    /// Solid to players only, and not drawn.
    Clip,
    /// A harmless liquid.
    Water,
    /// A liquid that does damage slowly enough to swim through.
    Slime,
    /// A deadly liquid.
    Lava,
    /// Not solid. The center of the brush is its entity's origin.
    Origin,
    /// Nothing that affects a player's movement, as in a trigger or a compiler hint.
    Nothing,
}

impl Contents {
    pub(super) fn is_solid(self) -> bool {
        matches!(self, Self::Solid | Self::Clip)
    }

    pub(super) fn is_liquid(self) -> bool {
        matches!(self, Self::Water | Self::Slime | Self::Lava)
    }
}

/// A brush, or other geometry that an entity holds in the same way: a curved patch or a compiled collision hull.
#[derive(Clone, Debug)]
pub(super) struct Brush {
    pub name: String,
    pub contents: Contents,
    pub faces: Vec<Polygon>,
    /// Why `faces` does not describe all of a solid brush.
    pub unreadable_reason: Option<String>,
}

impl Brush {
    pub fn from_faces(name: String, contents: Contents, faces: Vec<Polygon>) -> Self {
        Self { name, contents, faces, unreadable_reason: None }
    }

    pub fn from_planes(name: String, contents: Contents, planes: &[Plane]) -> Self {
        let polyhedron = Polyhedron::new(planes);
        // Editors leave brushes of zero thickness behind, whose side planes are undefined. They block nothing.
        let is_flat = || planes.iter().any(|a| planes.iter().any(|b| a.leaves_no_volume_with(b)));
        let is_open_solid = contents.is_solid() && !polyhedron.is_bounded && !is_flat();
        let unreadable_reason = is_open_solid.then(|| "its planes do not enclose a finite volume".into());
        Self { name, contents, faces: polyhedron.into_faces(), unreadable_reason }
    }

    /// A box, for a trigger of which a compiled map keeps only the bounds.
    pub fn from_bounds(contents: Contents, bounds: &Aabb3) -> Self {
        Self::from_planes("box".into(), contents, &build_box_planes(bounds))
    }

    /// A placeholder for solid geometry that cannot be read.
    pub fn unreadable(name: String, reason: String) -> Self {
        Self { name, contents: Contents::Solid, faces: Vec::new(), unreadable_reason: Some(reason) }
    }

    /// Lists the distinct vertices.
    pub fn collect_vertices(&self) -> Vec<DVec3> {
        let mut vertices: Vec<DVec3> = self.faces.iter().flatten().copied().map(snap_vertex).collect();
        vertices.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z)));
        vertices.dedup();
        vertices
    }
}
