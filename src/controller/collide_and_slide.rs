//! One straight move without ground contact, which slides along the surfaces that it hits.

use super::character::{Character, Placement};
use super::climb::climb;
use super::clipping::{Deflection, clip_to_crease, clip_to_surface};
use crate::collision::{Contact, ContactState};
use crate::geometry::tolerance::{CONTACT_OFFSET, LENGTH_EPSILON, SKIN_WIDTH};
use crate::geometry::{Plan, Point};

/// The limit on the casts of one move. The corner of a room takes three, and rounding can repeat two of them.
const MAX_CAST_COUNT: usize = 5;

/// Two contacts are on one surface if the cosine of the angle between their normals exceeds this (0.08°).
const SAME_SURFACE_COSINE: f64 = 1.0 - 1e-6;

/// A straight move to try.
#[derive(Clone, Copy)]
pub(super) struct Slide {
    pub feet: Point,
    pub motion: Point,
    /// The velocity at the end of the move, which the surfaces clip as they do the motion.
    pub velocity: Point,
    pub deflection: Deflection,
    /// Whether walkable ground ends the move.
    pub can_land: bool,
}

/// The result of one move.
pub(super) enum SlideResult {
    /// The shape has no walkable contact at `feet`. `last_normal` is that of the last surface that deflected it.
    Floating { feet: Point, velocity: Point, last_normal: Option<Point> },
    /// The shape reached walkable ground at this position.
    Landed(Point),
}

/// Moves the shape, and slides it along the surfaces that it hits.
pub(super) fn collide_and_slide(character: &mut Character, slide: Slide) -> SlideResult {
    let Slide { mut feet, mut motion, mut velocity, deflection, can_land } = slide;
    let mut last_normal: Option<Point> = None;
    let mut other_normal: Option<Point> = None;
    for _ in 0..MAX_CAST_COUNT {
        // A deflection can turn vertical motion into more horizontal motion than one cast may cover.
        motion *= (character.max_substep_length() / motion.truncate().length()).min(1.0);
        let Some(hit) = character.caster.cast(feet, motion) else {
            feet += motion;
            break;
        };
        let remaining_motion = motion - (hit.feet - feet);
        if can_land {
            if character.is_walkable(&hit) {
                return SlideResult::Landed(hit.feet);
            }
            if motion.z <= 0.0
                && let Some(top) = try_step_up_in_air(character, &hit, remaining_motion.truncate())
            {
                return SlideResult::Landed(top.feet);
            }
        }
        let normal = hit.contact.normal;
        // Rounding lets a move along a surface hit it again. It must not be clipped to a crease with itself.
        let is_repeated =
            [last_normal, other_normal].iter().flatten().any(|earlier| earlier.dot(normal) > SAME_SURFACE_COSINE);
        if last_normal.is_some_and(|last| last.dot(normal) <= SAME_SURFACE_COSINE) {
            other_normal = last_normal;
        }
        let clip = |vector: Point| {
            let clipped = clip_to_surface(vector, normal, deflection);
            match other_normal.filter(|other| other.dot(clipped) < -LENGTH_EPSILON) {
                Some(other) => clip_to_crease(vector, other, normal, deflection),
                None => clipped,
            }
        };
        (feet, motion, velocity) = (hit.feet, clip(remaining_motion), clip(velocity));
        last_normal = Some(normal);
        if motion.length() < CONTACT_OFFSET {
            break;
        }
        if is_repeated {
            motion += (normal + other_normal.unwrap_or_default()) * CONTACT_OFFSET;
        }
    }
    SlideResult::Floating { feet, velocity, last_normal }
}

/// Returns the walkable ground that the character steps onto after the mid-air `hit`, with the horizontal
/// `remaining_motion`. Only agents with `steps_in_air` do this.
fn try_step_up_in_air(character: &mut Character, hit: &ContactState, remaining_motion: Plan) -> Option<ContactState> {
    let (direction, length) = remaining_motion.normalize_and_length();
    if !character.steps_in_air || length <= SKIN_WIDTH {
        return None;
    }
    // There is no ground contact to measure the step height from, so it is measured from the feet.
    let start = ContactState { contact: Contact { point: hit.feet, ..hit.contact }, ..*hit };
    match climb(character, &start, hit, direction, length).end {
        Placement::Touching(top) if character.is_walkable(&top) && top.feet.z > hit.feet.z => Some(top),
        _ => None,
    }
}
