//! The agent's collision shape: a capsule or an axis-aligned box.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::capsule_sweep::Capsule;
use crate::geometry::{Aabb3, Point};

// The doc comments of this enum are published in `docs/scene.schema.json`.
/// The form of an agent's body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// A vertical capsule.
    #[default]
    Capsule,
    /// It never turns: its sides face the level's axes.
    Box,
}

/// A vertical capsule or box with its dimensions. Its position is the lowest point of its axis, the feet.
#[derive(Clone, Copy, Debug)]
pub struct AgentShape {
    /// Whether it is a capsule or a box.
    pub kind: Shape,
    /// Half the width, in metres.
    pub radius: f64,
    /// The distance from the feet to the top, in metres.
    pub height: f64,
}

impl AgentShape {
    /// Returns the offset from a point of a plane with the upward unit `normal` to the feet of a shape that rests on it.
    pub(crate) fn compute_resting_offset(&self, normal: Point) -> Point {
        match self.kind {
            Shape::Capsule => (normal - Point::Z) * self.radius,
            Shape::Box => {
                let direction = normal.truncate().normalize_or_zero();
                (direction * direction.abs().element_sum() * self.radius).extend(0.0)
            }
        }
    }

    /// Returns the capsule with the same dimensions.
    pub fn capsule(&self) -> Capsule {
        Capsule { radius: self.radius, height: self.height }
    }

    /// Returns whether the shape is a box.
    #[inline]
    pub fn is_box(&self) -> bool {
        self.kind == Shape::Box
    }

    /// Returns the radius of curvature at the bottom and the top: the radius for a capsule, and 0 for a box.
    pub fn corner_radius(&self) -> f64 {
        match self.kind {
            Shape::Capsule => self.radius,
            Shape::Box => 0.0,
        }
    }

    /// Returns the vertical distance from a plane with the unit `normal` to the feet when the shape rests on it.
    pub fn height_above_plane(&self, normal: Point) -> f64 {
        match self.kind {
            Shape::Capsule => self.radius * (normal.z.recip() - 1.0),
            Shape::Box => self.radius * normal.truncate().abs().element_sum() / normal.z,
        }
    }

    /// Returns the shape inflated by `margin` on every side. For the same centre, its feet are `margin` lower.
    pub fn inflated(&self, margin: f64) -> Self {
        Self { radius: self.radius + margin, height: self.height + 2.0 * margin, ..*self }
    }

    /// Returns the bounding box of the volume that the shape sweeps when its feet move from `start` to `end`.
    pub fn swept_bounds(&self, start: Point, end: Point) -> Aabb3 {
        Aabb3 {
            min: start.min(end) - Point::new(self.radius, self.radius, 0.0),
            max: start.max(end) + Point::new(self.radius, self.radius, self.height),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collision::triangle::PreparedTriangle;
    use crate::geometry::Plan;
    use crate::test_support::geometry::assert_close;

    const CAPSULE: AgentShape = AgentShape { kind: Shape::Capsule, radius: 0.5, height: 2.0 };

    #[test]
    fn capsule_clearance_equals_its_support_height_on_a_slope() {
        let slope = PreparedTriangle::new([
            Point::new(-5.0, -5.0, -2.5),
            Point::new(5.0, 0.0, 2.5),
            Point::new(-5.0, 5.0, -2.5),
        ]);
        let (feet_z, _) = CAPSULE.capsule().find_support(Plan::ZERO, &slope, -1.0).unwrap();
        assert_close(CAPSULE.height_above_plane(slope.normal), feet_z, 1e-12);
    }

    #[test]
    fn box_clearance_is_the_rise_of_the_slope_over_half_its_width() {
        let gradient = 0.25;
        let normal = Point::new(-gradient, 0.0, 1.0).normalize();
        assert_close(
            AgentShape { kind: Shape::Box, ..CAPSULE }.height_above_plane(normal),
            gradient * CAPSULE.radius,
            1e-12,
        );
    }

    #[test]
    fn swept_bounds_cover_both_end_positions() {
        let expected = Aabb3 { min: Point::new(-0.5, -0.5, -1.0), max: Point::new(3.5, 0.5, 2.0) };
        assert_eq!(CAPSULE.swept_bounds(Point::ZERO, Point::new(3.0, 0.0, -1.0)), expected);
    }
}
