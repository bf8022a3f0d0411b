//! The vector arithmetic of collide-and-slide: restricting a motion to the surfaces that the shape touches.
//!
//! Walking, sliding down slopes and flying differ in when they stop, so each has its own loop. They share these rules
//! for one surface, and for the crease between two.

use crate::collision::ContactState;
use crate::geometry::tolerance::LENGTH_EPSILON;
use crate::geometry::{Plan, Point};

/// A normal whose horizontal part is shorter than this is vertical, and has no horizontal direction to clip against.
const MIN_HORIZONTAL_NORMAL_LENGTH: f64 = 1e-6;

/// The sine of the smallest slope that the shape slides down (0.6°). A flatter crease wedges it.
const MIN_DESCENT_SIN: f64 = 0.01;

/// How surfaces deflect a move without ground contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Deflection {
    /// Steep surfaces do not deflect the shape upward.
    NotUpward,
    /// Every surface deflects the shape alike.
    Any,
}

/// Returns the vector in the plane with `normal` whose horizontal part is `direction`. The plane must not be vertical.
#[inline]
pub(super) fn project_onto_slope(normal: Point, direction: Plan) -> Point {
    direction.extend(-normal.truncate().dot(direction) / normal.z)
}

/// Returns a unit vector along the crease of two planes, or `None` if they are parallel.
#[inline]
fn compute_crease_direction(normal_a: Point, normal_b: Point) -> Option<Point> {
    normal_a.cross(normal_b).try_normalize()
}

/// Returns the horizontal unit normal of the crease of two planes, or `None` if they are parallel. It points to the
/// side on which plane `b` is above plane `a`.
#[inline]
pub(super) fn compute_crease_normal(normal_a: Point, normal_b: Point) -> Option<Plan> {
    (normal_a.truncate() * normal_b.z - normal_b.truncate() * normal_a.z).try_normalize()
}

/// Returns what remains of `motion` after it hits a surface with `normal`.
///
/// With `NotUpward`, the shape gives up horizontal motion instead, so a jump against a steep slope gains no height.
pub(super) fn clip_to_surface(motion: Point, normal: Point, deflection: Deflection) -> Point {
    let (horizontal_normal, horizontal_length) = normal.truncate().normalize_and_length();
    let approach = -motion.dot(normal);
    if deflection == Deflection::Any || horizontal_length < MIN_HORIZONTAL_NORMAL_LENGTH || normal.z < 0.0 {
        return motion + normal * approach.max(0.0);
    }
    let horizontal_loss = (approach / horizontal_length).min(-motion.truncate().dot(horizontal_normal)).max(0.0);
    let remainder = motion + horizontal_normal.extend(0.0) * horizontal_loss;
    remainder - normal * remainder.dot(normal).min(0.0)
}

/// Returns the part of `motion` along the crease of two surfaces. With `NotUpward`, it rises no more than `motion` does.
pub(super) fn clip_to_crease(motion: Point, normal_a: Point, normal_b: Point, deflection: Deflection) -> Point {
    let crease = compute_crease_direction(normal_a, normal_b).unwrap_or(Point::ZERO);
    let clipped = crease * crease.dot(motion);
    let max_rise = motion.z.max(0.0);
    // A level groove rises slightly in one direction, if only by rounding. That must not stop a slide along it.
    let is_limited = deflection == Deflection::NotUpward && crease.z.abs() > MIN_DESCENT_SIN && clipped.z > max_rise;
    if is_limited { clipped * (max_rise / clipped.z) } else { clipped }
}

/// Returns the steepest downward unit direction that enters none of the touched surfaces: straight down, along one
/// surface, or along the crease of two. Returns `None` if the surfaces wedge the shape.
#[inline(always)]
pub(super) fn find_descent_direction(contacts: &[ContactState]) -> Option<Point> {
    let normals = || contacts.iter().map(|state| state.contact.normal);
    let descends = |direction: &Point| direction.z < -MIN_DESCENT_SIN;
    let is_allowed =
        |direction: &Point| descends(direction) && normals().all(|normal| normal.dot(*direction) > -LENGTH_EPSILON);
    if is_allowed(&Point::NEG_Z) {
        return Some(Point::NEG_Z);
    }
    let compute_fall_line = |normal| Point::NEG_Z.reject_from_normalized(normal).try_normalize();
    // A single contact is by far the most common case, and leaves no choice.
    if let [state] = contacts {
        return compute_fall_line(state.contact.normal).filter(descends);
    }
    let creases = normals()
        .enumerate()
        .flat_map(|(index, a)| normals().take(index).filter_map(move |b| compute_crease_direction(a, b)));
    let directions = normals().filter_map(compute_fall_line).chain(creases);
    directions.map(|direction| direction * -direction.z.signum()).filter(is_allowed).min_by(|a, b| a.z.total_cmp(&b.z))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::collision::{Contact, Feature};
    use crate::test_support::geometry::{assert_point_close, point_strategy};
    use crate::test_support::property::property_config;

    fn make_contact_state(normal: Point) -> ContactState {
        let contact = Contact { point: Point::ZERO, normal: normal.normalize(), feature: Feature::Face };
        ContactState { feet: Point::ZERO, contact, cached_id: 0 }
    }

    fn normal_strategy() -> impl Strategy<Value = Point> {
        point_strategy(1.0).prop_filter_map("the vector is zero", Point::try_normalize)
    }

    #[test]
    fn crease_normal_points_from_the_floor_into_the_wall() {
        assert_eq!(compute_crease_normal(Point::Z, Point::NEG_X), Some(Plan::X));
    }

    #[test]
    fn slope_deflects_a_swimmer_upward() {
        let normal = Point::new(-1.0, 0.0, 1.0).normalize();
        assert_point_close(clip_to_surface(Point::X, normal, Deflection::Any), Point::new(0.5, 0.0, 0.5), 1e-12);
    }

    #[test]
    fn crease_of_two_walls_keeps_only_vertical_motion() {
        let clipped = clip_to_crease(Point::new(1.0, 1.0, -2.0), Point::NEG_X, Point::NEG_Y, Deflection::NotUpward);
        assert_point_close(clipped, Point::NEG_Z * 2.0, 1e-12);
    }

    #[test]
    fn nearly_level_groove_keeps_the_motion_along_it() {
        for gradient in [-1e-9, 1e-9] {
            let [normal_a, normal_b] = [-2.0, 2.0].map(|x| Point::new(x, gradient, 1.0).normalize());
            let clipped = clip_to_crease(Point::new(0.0, 1.0, -1.0), normal_a, normal_b, Deflection::NotUpward);
            assert_point_close(clipped, Point::Y, 1e-6);
        }
    }

    #[test]
    fn descent_on_one_slope_follows_its_fall_line() {
        // The slope has a gradient of 2 along x.
        let direction = find_descent_direction(&[make_contact_state(Point::new(-2.0, 0.0, 1.0))]);
        assert_point_close(direction.unwrap(), Point::new(-1.0, 0.0, -2.0).normalize(), 1e-12);
    }

    #[test]
    fn descent_in_a_tilted_groove_follows_the_crease() {
        // Both sides have a gradient of 0.5 along y.
        let contacts = [-2.0, 2.0].map(|x| make_contact_state(Point::new(x, -0.5, 1.0)));
        assert_point_close(find_descent_direction(&contacts).unwrap(), Point::new(0.0, -1.0, -0.5).normalize(), 1e-12);
    }

    #[test]
    fn horizontal_groove_allows_no_descent() {
        let contacts = [-2.0, 2.0].map(|x| make_contact_state(Point::new(x, 0.0, 1.0)));
        assert_eq!(find_descent_direction(&contacts), None);
    }

    proptest! {
        #![proptest_config(property_config(1000))]

        #[test]
        fn clipped_motion_does_not_enter_the_surface(motion in point_strategy(1.0), normal in normal_strategy()) {
            for deflection in [Deflection::NotUpward, Deflection::Any] {
                prop_assert!(clip_to_surface(motion, normal, deflection).dot(normal) > -LENGTH_EPSILON);
            }
        }

        #[test]
        fn clipping_in_air_gains_no_height(motion in point_strategy(1.0), normal in normal_strategy()) {
            prop_assert!(clip_to_surface(motion, normal, Deflection::NotUpward).z <= motion.z.max(0.0) + LENGTH_EPSILON);
        }
    }
}
