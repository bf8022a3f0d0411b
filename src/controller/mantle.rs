//! Pulling the shape onto a ledge.

use super::character::Character;
use crate::geometry::tolerance::{POSITION_TOLERANCE, SKIN_WIDTH};
use crate::geometry::{Plan, Point};

/// The agent grabs a ledge that is at most this far (2 cm) in front of its shape.
const GRAB_DISTANCE: f64 = 2.0 * POSITION_TOLERANCE;

/// Tries to move the shape straight up from `feet`, and then in the horizontal `direction` onto a ledge.
///
/// Returns the highest position of the upward move and the position on the ledge. A shape that `touches_wall` also
/// reaches a ledge that is set back by up to its radius, such as the top of a leaning wall.
pub(super) fn try_mantle(
    character: &mut Character,
    feet: Point,
    direction: Plan,
    touches_wall: bool,
) -> Option<[Point; 2]> {
    let radius = character.shape.radius;
    let overhang = radius - character.shape.corner_radius() * (1.0 - character.slope_sin);
    let max_ledge_z = feet.z + character.air.mantle + SKIN_WIDTH;
    let lengths = [radius - overhang + GRAB_DISTANCE, character.max_substep_length()];
    lengths.into_iter().take(if touches_wall { 2 } else { 1 }).find_map(|length| {
        let motion = (direction * length).extend(0.0);
        let top = character.caster.find_highest_support((feet + motion).with_z(max_ledge_z), feet.z, max_ledge_z)?;
        let lifted = feet.with_z(top.feet.z);
        let fits = character.is_walkable(&top)
            && top.feet.z > feet.z + SKIN_WIDTH
            && character.caster.cast(feet, lifted - feet).is_none()
            && character.caster.cast(lifted, motion).is_none();
        fits.then_some([lifted, top.feet])
    })
}
