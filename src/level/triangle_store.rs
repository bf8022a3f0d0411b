//! Indexed triangles, and the geometric queries on a single one.

use parry3d::query::PointQuery;
use parry3d::shape::Triangle;

use crate::geometry::tolerance::LENGTH_EPSILON;
use crate::geometry::{Aabb3, Point, polygon};

/// An index into a level's triangles.
pub type TriangleId = u32;

/// The vertices and triangles of a level. Copies of the level that differ only in roles share one store.
pub(super) struct TriangleStore {
    pub vertices: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
    /// The bounding box of the triangles. It excludes vertices that no triangle uses.
    pub bounds: Aabb3,
}

impl TriangleStore {
    pub fn new(vertices: Vec<Point>, triangles: Vec<[u32; 3]>) -> Self {
        let bounds = Aabb3::from_points(triangles.iter().flatten().map(|&vertex_id| vertices[vertex_id as usize]));
        Self { vertices, triangles, bounds }
    }

    #[inline]
    pub fn positions(&self, triangle: TriangleId) -> [Point; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }

    pub fn compute_bounds(&self, triangle: TriangleId) -> Aabb3 {
        Aabb3::from_points(self.positions(triangle))
    }

    /// Returns the normal of the front face, scaled to the triangle's area.
    pub fn compute_area_normal(&self, triangle: TriangleId) -> Point {
        let [a, b, c] = self.positions(triangle);
        (b - a).cross(c - a) / 2.0
    }

    /// Returns the fraction of the segment at which it crosses the triangle. The edges count, with a small tolerance,
    /// so that no segment passes between two triangles that share an edge.
    pub fn intersect_segment(&self, triangle: TriangleId, start: Point, end: Point) -> Option<f64> {
        let positions = self.positions(triangle);
        let normal = self.compute_area_normal(triangle);
        let [start_height, end_height] = [start, end].map(|point| normal.dot(point - positions[0]));
        if (start_height > 0.0) == (end_height > 0.0) {
            return None;
        }
        let fraction = start_height / (start_height - end_height);
        let point = start.lerp(end, fraction);
        let is_inside_edge =
            |(a, b): (Point, Point)| (b - a).cross(point - a).dot(normal) >= -LENGTH_EPSILON * normal.length_squared();
        polygon::ring_edges(&positions).all(is_inside_edge).then_some(fraction)
    }

    pub fn find_closest_point(&self, triangle: TriangleId, point: Point) -> Point {
        // parry3d works in single precision, so the query is made relative to `point`.
        let [a, b, c] = self.positions(triangle).map(|position| (position - point).as_vec3());
        point + Triangle::new(a, b, c).project_local_point(glam::Vec3::ZERO, true).point.as_dvec3()
    }
}
