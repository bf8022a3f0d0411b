//! Axis-aligned bounding boxes in three and two dimensions. Both include their boundary.

use super::vector::{Plan, Point};

/// An axis-aligned box in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb3 {
    /// The corner with the smallest coordinates.
    pub min: Point,
    /// The corner with the largest coordinates.
    pub max: Point,
}

impl Aabb3 {
    /// The box that contains no point. It is the identity of [`Self::union`].
    pub const EMPTY: Self = Self { min: Point::INFINITY, max: Point::NEG_INFINITY };

    /// Returns the smallest box that contains all `points`.
    pub fn from_points(points: impl IntoIterator<Item = Point>) -> Self {
        let include = |aabb: Self, point| Self { min: aabb.min.min(point), max: aabb.max.max(point) };
        points.into_iter().fold(Self::EMPTY, include)
    }

    /// Returns whether the box contains no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// Returns the extent along each axis.
    pub fn size(&self) -> Point {
        self.max - self.min
    }

    /// Returns the midpoint of the box.
    pub fn center(&self) -> Point {
        self.min.midpoint(self.max)
    }

    /// Returns the projection of the box onto the horizontal plane.
    pub fn footprint(&self) -> Aabb2 {
        Aabb2 { min: self.min.truncate(), max: self.max.truncate() }
    }

    /// Returns the box with each face moved outward by that axis's component of `margin`.
    pub fn expanded(&self, margin: Point) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Returns the smallest box that contains both boxes.
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns whether `point` is inside the box or on its boundary.
    pub fn contains(&self, point: Point) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    /// Returns whether the two boxes have a point in common.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Returns the fractions of the segment from `start` to `end` at which it enters and leaves the box, or `None` if
    /// it misses the box.
    pub fn clip_segment(&self, start: Point, end: Point) -> Option<(f64, f64)> {
        let mut entry = 0.0_f64;
        let mut exit = 1.0_f64;
        for axis in 0..3 {
            let delta = end[axis] - start[axis];
            let to_min = self.min[axis] - start[axis];
            let to_max = self.max[axis] - start[axis];
            if delta != 0.0 {
                entry = entry.max((to_min / delta).min(to_max / delta));
                exit = exit.min((to_min / delta).max(to_max / delta));
            } else if to_min > 0.0 || to_max < 0.0 {
                return None;
            }
        }
        (entry <= exit).then_some((entry, exit))
    }

    /// Finds the outward unit normal of the face whose plane is nearest to `point`.
    pub fn find_face_normal(&self, point: Point) -> Point {
        let (to_min, to_max) = ((point - self.min).abs(), (point - self.max).abs());
        let axis = to_min.min(to_max).min_position();
        if to_max[axis] < to_min[axis] { Point::AXES[axis] } else { -Point::AXES[axis] }
    }
}

/// An axis-aligned rectangle in the horizontal plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb2 {
    /// The corner with the smallest coordinates.
    pub min: Plan,
    /// The corner with the largest coordinates.
    pub max: Plan,
}

impl Aabb2 {
    /// Returns the extent along each axis.
    pub fn size(&self) -> Plan {
        self.max - self.min
    }

    /// Returns the midpoint of the rectangle.
    pub fn center(&self) -> Plan {
        self.min.midpoint(self.max)
    }

    /// Returns the rectangle with each side moved outward by `margin`.
    pub fn expanded(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Returns the smallest rectangle that contains both rectangles.
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns the intersection of the two rectangles. If they are disjoint, its `min` exceeds its `max` on some axis.
    pub fn intersection(&self, other: &Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Returns the four corners, anticlockwise from `min`.
    pub fn corners(&self) -> [Plan; 4] {
        [self.min, Plan::new(self.max.x, self.min.y), self.max, Plan::new(self.min.x, self.max.y)]
    }

    /// Returns the box that has this rectangle as its footprint and extends from `min_z` to `max_z`.
    pub fn extruded(&self, min_z: f64, max_z: f64) -> Aabb3 {
        Aabb3 { min: self.min.extend(min_z), max: self.max.extend(max_z) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::geometry::point_strategy;
    use crate::test_support::property::property_config;

    const UNIT_BOX: Aabb3 = Aabb3 { min: Point::ZERO, max: Point::ONE };

    #[test]
    fn box_of_no_points_is_empty() {
        assert!(Aabb3::from_points([]).is_empty());
    }

    #[test]
    fn boxes_that_share_only_a_corner_overlap() {
        assert!(UNIT_BOX.overlaps(&Aabb3 { min: Point::ONE, max: Point::splat(2.0) }));
    }

    #[test]
    fn clipping_returns_entry_and_exit_fractions() {
        // The segment is 4 m long, and is inside the box from its first metre to its second.
        let fractions = UNIT_BOX.clip_segment(Point::new(-1.0, 0.5, 0.5), Point::new(3.0, 0.5, 0.5));
        assert_eq!(fractions, Some((1.0 / 4.0, 2.0 / 4.0)));
    }

    #[test]
    fn clipping_rejects_a_parallel_segment_outside_the_box() {
        assert_eq!(UNIT_BOX.clip_segment(Point::new(-1.0, 2.0, 0.5), Point::new(3.0, 2.0, 0.5)), None);
    }

    #[test]
    fn intersection_of_disjoint_rectangles_has_a_negative_size() {
        let other = Aabb2 { min: Plan::new(3.0, 0.0), max: Plan::new(4.0, 1.0) };
        assert_eq!(UNIT_BOX.footprint().intersection(&other).size(), Plan::new(1.0 - 3.0, 1.0));
    }

    proptest! {
        #![proptest_config(property_config(256))]

        #[test]
        fn box_of_points_contains_them(points in prop::collection::vec(point_strategy(100.0), 1..8)) {
            let aabb = Aabb3::from_points(points.iter().copied());
            prop_assert!(points.iter().all(|&point| aabb.contains(point)));
        }
    }
}
