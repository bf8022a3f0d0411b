//! The convex shapes of triggers and liquids.

use glam::DVec3;

use super::converter::to_level_point;
use crate::geometry::{Aabb3, ConvexHull, ConvexRegion, CoordinateSystem, LevelPoint};
use crate::import::quake::{Engine, Entity};
use crate::scene::links::LinkEntry;
use crate::scene::validation::validate_hull;
use crate::scene::volumes::{Volume, VolumeKind};

/// A convex solid, as the points whose hull it is. One with too many points for a hull counts as its bounding box.
pub(super) struct ConvexShape(pub Vec<DVec3>);

impl ConvexShape {
    /// Lists the solids with which the player fires `trigger`. Quake tests the bounding box of the whole entity, and
    /// Quake 3 each brush.
    pub fn list_for_trigger(trigger: &Entity, engine: Engine) -> Vec<Self> {
        let bounds = trigger.bounds();
        match engine {
            _ if bounds.is_empty() => Vec::new(),
            Engine::Quake => {
                let corners = bounds.footprint().corners();
                vec![Self(
                    [bounds.min.z, bounds.max.z].map(|height| corners.map(|corner| corner.extend(height))).concat(),
                )]
            }
            Engine::Quake3 => trigger.brush_vertices.iter().cloned().map(Self).collect(),
        }
    }

    /// Returns the solid swept by `offset` in both directions.
    pub fn sweep(&self, offset: DVec3) -> Self {
        let points: Vec<DVec3> = self.0.iter().flat_map(|&point| [point - offset, point + offset]).collect();
        Self(ConvexHull::new(&points).map_or(points, |hull| hull.vertices))
    }

    /// Returns the solid without its top `depth` units.
    pub fn lower_top(&self, depth: f64) -> Self {
        let top = self.bounds().max.z - depth;
        Self(self.0.iter().map(|point| point.with_z(point.z.min(top))).collect())
    }

    fn bounds(&self) -> Aabb3 {
        Aabb3::from_points(self.0.iter().copied())
    }

    /// Returns the points, unless the solid is a box or they are not a valid hull.
    fn to_hull(&self, coordinate_system: &CoordinateSystem) -> Option<Vec<LevelPoint>> {
        let points: Vec<LevelPoint> = self.0.iter().copied().map(to_level_point).collect();
        let is_hull =
            !ConvexRegion::from_points(&self.0).is_box() && validate_hull("", &points, coordinate_system).is_ok();
        is_hull.then_some(points)
    }

    /// Returns the minimum and maximum corner, unless the bounding box has no volume.
    fn to_box(&self) -> Option<[LevelPoint; 2]> {
        let Aabb3 { min, max } = self.bounds();
        min.cmplt(max).all().then(|| [min, max].map(to_level_point))
    }

    /// Returns `None` if the solid has no volume.
    pub fn to_volume(&self, name: String, kind: VolumeKind, coordinate_system: &CoordinateSystem) -> Option<Volume> {
        match self.to_hull(coordinate_system) {
            Some(points) => Some(Volume::from_hull(name, kind, points)),
            None => self.to_box().map(|[min, max]| Volume::from_box(name, kind, min, max)),
        }
    }

    /// Returns `None` if the solid has no volume.
    pub fn to_link_entry(&self, coordinate_system: &CoordinateSystem) -> Option<LinkEntry> {
        match self.to_hull(coordinate_system) {
            Some(hull) => Some(LinkEntry::Hull { hull }),
            None => self.to_box().map(|[min, max]| LinkEntry::Box { min, max }),
        }
    }
}
