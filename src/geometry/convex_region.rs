//! Convex regions of space, such as volumes and triggers.

use super::aabb::Aabb3;
use super::convex_hull::ConvexHull;
use super::vector::Point;

/// Unit vectors that are at most this far apart are the same direction.
const DIRECTION_TOLERANCE: f64 = 1e-9;

/// The size of an inner box near a vertex, relative to the central one.
const TIP_BOX_SCALE: f64 = 0.1;

/// The points `p` with `normal.dot(p) <= distance`.
#[derive(Clone, Copy, Debug)]
struct HalfSpace {
    normal: Point,
    distance: f64,
}

impl HalfSpace {
    /// Positive outside.
    fn signed_distance(&self, point: Point) -> f64 {
        self.normal.dot(point) - self.distance
    }
}

/// A convex polyhedron that includes its boundary: a box, cut by any number of oblique planes.
#[derive(Clone, Debug)]
pub struct ConvexRegion {
    bounds: Aabb3,
    /// Empty for a box. Besides the oblique faces it has the bevel planes, which are tangent to an edge and parallel
    /// to an axis. With those, moving the planes outward gives the exact Minkowski sum with a box.
    half_spaces: Vec<HalfSpace>,
    /// Empty for a box.
    inner_boxes: Vec<Aabb3>,
}

impl From<Aabb3> for ConvexRegion {
    fn from(bounds: Aabb3) -> Self {
        Self { bounds, half_spaces: Vec::new(), inner_boxes: Vec::new() }
    }
}

/// The largest value of `direction.dot(point)` in `bounds`.
fn compute_support(bounds: &Aabb3, direction: Point) -> f64 {
    (direction * bounds.min).max(direction * bounds.max).element_sum()
}

impl ConvexRegion {
    /// Returns the convex hull of `points`, or their bounding box if they are coplanar or over 128.
    pub fn from_points(points: &[Point]) -> Self {
        let mut region = Self::from(Aabb3::from_points(points.iter().copied()));
        let Some(hull) = ConvexHull::new(points) else { return region };
        let bevel_normals = hull.edges.iter().flat_map(|edge| {
            let [a, b] = edge.normals;
            // The blend of the two faces' normals that is perpendicular to the axis, if there is one.
            let crossed_axes = (0..3).filter(move |&axis| a[axis] * b[axis] < 0.0);
            crossed_axes.filter_map(move |axis| (a * b[axis].abs() + b * a[axis].abs()).try_normalize())
        });
        for normal in hull.face_normals.iter().copied().chain(bevel_normals) {
            let is_same = |other: Point| other.distance(normal) <= DIRECTION_TOLERANCE;
            let is_axis = Point::AXES.into_iter().any(|axis| is_same(axis) || is_same(-axis));
            if !is_axis && !region.half_spaces.iter().any(|known| is_same(known.normal)) {
                let distance = points.iter().map(|&point| normal.dot(point)).fold(f64::MIN, f64::max);
                region.half_spaces.push(HalfSpace { normal, distance });
            }
        }
        if !region.is_box() {
            region.inner_boxes = region.compute_inner_boxes(&hull.vertices);
        }
        region
    }

    fn compute_inner_boxes(&self, vertices: &[Point]) -> Vec<Aabb3> {
        let center = vertices.iter().sum::<Point>() / vertices.len() as f64;
        let offsets = Aabb3 { min: self.bounds.min - center, max: self.bounds.max - center };
        let max_scales =
            self.half_spaces.iter().map(|side| -side.signed_distance(center) / compute_support(&offsets, side.normal));
        let scale = max_scales.fold(1.0, f64::min).max(0.0);
        let central_box = Aabb3 { min: center + offsets.min * scale, max: center + offsets.max * scale };
        let mut boxes = vec![central_box];
        for direction in [Point::X, Point::NEG_X, Point::Y, Point::NEG_Y, Point::NEG_Z] {
            let compare =
                |a: &&Point, b: &&Point| direction.dot(**a).total_cmp(&direction.dot(**b)).then(b.z.total_cmp(&a.z));
            let Some(tip) = vertices.iter().max_by(compare) else { continue };
            let [min, max] = [central_box.min, central_box.max].map(|corner| tip.lerp(corner, TIP_BOX_SCALE));
            if !boxes.contains(&Aabb3 { min, max }) {
                boxes.push(Aabb3 { min, max });
            }
        }
        boxes
    }

    /// The bounding box.
    pub fn bounds(&self) -> Aabb3 {
        self.bounds
    }

    /// Whether the region fills its bounding box.
    pub fn is_box(&self) -> bool {
        self.half_spaces.is_empty()
    }

    /// Boxes inside the region to aim at: one in its middle, then small ones at its lowest and outermost vertices.
    pub fn inner_boxes(&self) -> &[Aabb3] {
        if self.is_box() { std::slice::from_ref(&self.bounds) } else { &self.inner_boxes }
    }

    /// Returns the Minkowski sum with `offsets`: every point of the region plus every point of that box.
    pub fn expanded_by_box(&self, offsets: &Aabb3) -> Self {
        let expand = |bounds: &Aabb3| Aabb3 { min: bounds.min + offsets.min, max: bounds.max + offsets.max };
        let shift =
            |side: &HalfSpace| HalfSpace { distance: side.distance + compute_support(offsets, side.normal), ..*side };
        Self {
            bounds: expand(&self.bounds),
            half_spaces: self.half_spaces.iter().map(shift).collect(),
            inner_boxes: self.inner_boxes.iter().map(expand).collect(),
        }
    }

    /// Returns the region expanded along each axis, in both directions, by that component of `margin`.
    pub fn expanded(&self, margin: Point) -> Self {
        self.expanded_by_box(&Aabb3 { min: -margin, max: margin })
    }

    /// Returns the region swept straight down by `distance`.
    pub fn extended_downward(&self, distance: f64) -> Self {
        self.expanded_by_box(&Aabb3 { min: Point::NEG_Z * distance, max: Point::ZERO })
    }

    /// Returns whether `point` is inside the region or on its boundary.
    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        self.bounds.contains(point) && self.half_spaces.iter().all(|side| side.signed_distance(point) <= 0.0)
    }

    /// Returns whether the region and the box `other` have a point in common.
    #[inline]
    pub fn overlaps(&self, other: &Aabb3) -> bool {
        self.bounds.overlaps(other)
            && self.half_spaces.iter().all(|side| -compute_support(other, -side.normal) <= side.distance)
    }

    /// Returns whether each region overlaps the other's bounding box. That is exact if either is a box.
    pub fn may_overlap(&self, other: &Self) -> bool {
        self.overlaps(&other.bounds) && other.overlaps(&self.bounds)
    }

    /// Returns whether `point` is within `margin` of the region along every axis.
    pub fn is_near(&self, point: Point, margin: f64) -> bool {
        self.overlaps(&Aabb3 { min: point - margin, max: point + margin })
    }

    /// Returns the fractions of the segment from `start` to `end` at which it enters and leaves the region, or `None`
    /// if it misses the region.
    #[inline]
    pub fn clip_segment(&self, start: Point, end: Point) -> Option<(f64, f64)> {
        let (mut entry, mut exit) = self.bounds.clip_segment(start, end)?;
        for side in &self.half_spaces {
            let (start_distance, end_distance) = (side.signed_distance(start), side.signed_distance(end));
            let fraction = start_distance / (start_distance - end_distance);
            match (start_distance > 0.0, end_distance > 0.0) {
                (true, true) => return None,
                (true, false) => entry = entry.max(fraction),
                (false, true) => exit = exit.min(fraction),
                (false, false) => {}
            }
        }
        (entry <= exit).then_some((entry, exit))
    }

    /// Finds the heights of the bottom and the top on the vertical line through `point`, which must meet the region.
    pub fn find_height_range(&self, point: Point) -> (f64, f64) {
        let (mut bottom, mut top) = (self.bounds.min.z, self.bounds.max.z);
        for side in self.half_spaces.iter().filter(|side| side.normal.z.abs() > DIRECTION_TOLERANCE) {
            let height = point.z - side.signed_distance(point) / side.normal.z;
            if side.normal.z > 0.0 { top = top.min(height) } else { bottom = bottom.max(height) }
        }
        (bottom, top)
    }

    /// Finds the lowest point of the region that is directly below or above the center of its bounding box.
    pub fn find_base(&self) -> Point {
        let center = self.bounds.center();
        center.with_z(self.find_height_range(center).0.min(self.bounds.max.z))
    }

    /// Finds the outward unit normal of the face that is nearest to `point`.
    pub fn find_face_normal(&self, point: Point) -> Point {
        let box_normal = self.bounds.find_face_normal(point);
        let box_distance = (point - self.bounds.min).abs().min((point - self.bounds.max).abs()).min_element();
        let oblique_faces = self.half_spaces.iter().map(|side| (side.signed_distance(point).abs(), side.normal));
        let nearest = oblique_faces.min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.filter(|&(distance, _)| distance < box_distance).map_or(box_normal, |(_, normal)| normal)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::geometry::{assert_point_close, point_strategy};
    use crate::test_support::property::property_config;

    /// The part of the positive octant with x + y + z <= 3.
    fn make_tetrahedron() -> ConvexRegion {
        ConvexRegion::from_points(&[Point::ZERO, Point::X * 3.0, Point::Y * 3.0, Point::Z * 3.0])
    }

    fn list_corners(bounds: &Aabb3) -> Vec<Point> {
        let corners = bounds.footprint().corners();
        [bounds.min.z, bounds.max.z].iter().flat_map(|&height| corners.map(|corner| corner.extend(height))).collect()
    }

    #[test]
    fn hull_of_box_corners_is_a_box() {
        assert!(ConvexRegion::from_points(&list_corners(&Aabb3 { min: Point::ZERO, max: Point::ONE })).is_box());
    }

    #[test]
    fn segment_is_clipped_at_the_oblique_face() {
        let region = make_tetrahedron();
        let (entry, exit) = region.clip_segment(Point::new(3.0, 1.0, 1.0), Point::new(-1.0, 1.0, 1.0)).unwrap();
        assert_point_close(Point::new(entry, exit, 0.0), Point::new(2.0 / 4.0, 3.0 / 4.0, 0.0), 1e-12);
        assert_point_close(region.find_face_normal(Point::ONE), Point::ONE.normalize(), 1e-12);
        assert_eq!(region.clip_segment(Point::new(3.0, 2.0, 2.0), Point::new(-1.0, 2.0, 2.0)), None);
    }

    #[test]
    fn height_range_follows_the_oblique_face() {
        let (bottom, top) = make_tetrahedron().extended_downward(2.0).find_height_range(Point::new(0.5, 1.0, 9.0));
        assert_point_close(Point::new(bottom, top, 0.0), Point::new(-2.0, 1.5, 0.0), 1e-12);
    }

    proptest! {
        #![proptest_config(property_config(64))]

        #[test]
        fn expansion_matches_the_hull_of_all_sums(
            points in prop::collection::vec(point_strategy(2.0), 4..8),
            probes in prop::collection::vec(point_strategy(3.0), 200),
        ) {
            let offsets = Aabb3 { min: Point::new(-0.4, -0.3, -1.8), max: Point::new(0.4, 0.5, 0.0) };
            let sums: Vec<Point> =
                list_corners(&offsets).iter().flat_map(|&corner| points.iter().map(move |&point| point + corner)).collect();
            let expected = ConvexRegion::from_points(&sums);
            let actual = ConvexRegion::from_points(&points).expanded_by_box(&offsets);
            prop_assert!(probes.iter().all(|&probe| actual.contains(probe) == expected.contains(probe)));
            prop_assert!(actual.inner_boxes().iter().flat_map(list_corners).all(|corner| expected.is_near(corner, 1e-6)));
        }
    }
}
