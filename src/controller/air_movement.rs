//! Movement without ground contact or momentum: falling and swimming.

use super::character::{Character, Placement};
use super::climb::climb;
use super::clipping::Deflection;
use super::collide_and_slide::{Slide, SlideResult, collide_and_slide};
use super::obstacle::describe_contact;
use super::slope_slide::{SlideEnd, slide_down};
use super::step_classifier::is_supported;
use crate::collision::ContactState;
use crate::geometry::Point;
use crate::geometry::tolerance::{CONTACT_OFFSET, SKIN_WIDTH};
use crate::movement::{Drive, Outcome};

/// The limit on the straight segments of one swim. A swim through any level takes far fewer.
const MAX_SEGMENT_COUNT: usize = 20_000;

/// A swim ends when a segment brings it nearer to its target by less than this fraction of the segment's length.
const MIN_SWIM_PROGRESS_FRACTION: f64 = 0.1;

/// The length (2 mm) of the climb that tests whether a side of a wedge is a step.
const WEDGE_EXIT_LENGTH: f64 = 2.0 * SKIN_WIDTH;

/// The capacity reserved for the trajectory of a fall. A fall off a ledge has up to this many points.
const TYPICAL_FALL_POINT_COUNT: usize = 4;

/// Returns a supported position next to a shape that is wedged between `contacts`, if one of them is on a step.
fn try_step_out_of_wedge(character: &mut Character, contacts: &[ContactState]) -> Option<ContactState> {
    contacts.iter().find_map(|side| {
        let uphill = -side.contact.normal.truncate().try_normalize()?;
        let state = climb(character, side, side, uphill, WEDGE_EXIT_LENGTH).unobstructed_end()?;
        is_supported(character, &state).then_some(state)
    })
}

/// Drops the character from `start` without momentum, and slides it down steep surfaces until it comes to rest.
pub(super) fn fall(character: &mut Character, start: Placement) -> Drive {
    let start_feet = start.feet();
    let kill_plane_z = character.kill_plane_z;
    let mut trajectory = Vec::with_capacity(TYPICAL_FALL_POINT_COUNT);
    trajectory.push(start_feet);
    let mut add_waypoint = |feet: Point| {
        if trajectory.last().is_some_and(|last| last.distance(feet) > SKIN_WIDTH) {
            trajectory.push(feet);
        }
    };

    let first_contact = match start {
        Placement::Touching(state) => Some(state),
        Placement::Airborne(feet) => character.caster.cast_down(feet, kill_plane_z),
    };
    let slide_end = match first_contact {
        Some(state) if character.is_walkable(&state) => SlideEnd::Landed(state),
        Some(state) => {
            add_waypoint(state.feet);
            slide_down(character, state, kill_plane_z, &mut |feet, _| add_waypoint(feet))
        }
        None => SlideEnd::BelowLimit(start_feet.with_z(kill_plane_z.min(start_feet.z))),
    };
    let (end, outcome, last_contact) = match slide_end {
        SlideEnd::Landed(state) => (state.feet, Outcome::Landed, Some(state)),
        SlideEnd::Wedged(contacts) => match try_step_out_of_wedge(character, &contacts) {
            Some(state) => (state.feet, Outcome::Landed, Some(state)),
            None => {
                (contacts.first().map_or(start_feet, |state| state.feet), Outcome::Wedged, contacts.first().copied())
            }
        },
        SlideEnd::BelowLimit(feet) => (feet, Outcome::FellOut, None),
        SlideEnd::Stalled(feet) => (feet, Outcome::Stalled, None),
    };
    add_waypoint(end);
    let obstacle = last_contact.map(|state| describe_contact(character, &state, None)).unwrap_or_default();
    Drive { obstacle, fall: trajectory, ..Drive::new(end, outcome) }
}

/// Swims in a straight line from `start` toward `target`. At an obstacle the swim ends, unless `slides_along_obstacles`
/// is set and sliding makes progress.
pub(super) fn swim(character: &mut Character, start: Point, target: Point, slides_along_obstacles: bool) -> Drive {
    let mut feet = start;
    for _ in 0..MAX_SEGMENT_COUNT {
        let motion = (target - feet).clamp_length_max(character.max_substep_length());
        let slide = Slide { feet, motion, velocity: Point::ZERO, deflection: Deflection::Any, can_land: false };
        let SlideResult::Floating { feet: next_feet, last_normal, .. } = collide_and_slide(character, slide) else {
            break;
        };
        let min_progress = CONTACT_OFFSET.max(motion.length() * MIN_SWIM_PROGRESS_FRACTION);
        let is_too_slow = target.distance(next_feet) > target.distance(feet) - min_progress;
        if (last_normal.is_some() && !slides_along_obstacles) || is_too_slow {
            break;
        }
        feet = next_feet;
    }
    Drive::new(feet, if feet.distance(target) <= SKIN_WIDTH { Outcome::Arrived } else { Outcome::Blocked })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collision::MeshAdjacency;
    use crate::scene::Agent;
    use crate::test_support::geometry::{LevelBuilder, assert_close, assert_point_close};

    fn simulate(level: LevelBuilder, movement: impl FnOnce(&mut Character) -> Drive) -> Drive {
        let level = level.build();
        let agent = Agent::default();
        let adjacency = MeshAdjacency::new(&level, agent.max_slope);
        movement(&mut Character::new(&level, &adjacency, &agent, agent.collision_shape()))
    }

    #[test]
    fn fall_beside_all_geometry_ends_at_the_kill_plane() {
        let result =
            simulate(LevelBuilder::with_floor(), |character| fall(character, Placement::Airborne(Point::X * 6.0)));
        assert_eq!(result.outcome, Outcome::FellOut);
        assert_point_close(result.end, Point::new(6.0, 0.0, -0.2 - Agent::default().height), 1e-12);
    }

    #[test]
    fn fall_onto_a_steep_slope_slides_to_its_base() {
        let level = LevelBuilder::with_floor().add_ramp([0.0, 1.0], [-2.0, 2.0], -0.1, [0.0, 2.0]);
        let result = simulate(level, |character| fall(character, Placement::Airborne(Point::new(0.5, 0.3, 3.0))));
        // A sphere that touches both planes is radius × tan(slope / 2) from their crease.
        let distance_from_crease = (Agent::default().radius + SKIN_WIDTH) * (2.0_f64.atan() / 2.0).tan();
        assert_eq!(result.outcome, Outcome::Landed);
        assert_point_close(result.end, Point::new(-distance_from_crease, 0.3, 0.0), 1e-4);
    }

    #[test]
    fn sliding_swim_follows_a_wall_toward_the_target() {
        let level = LevelBuilder::default().add_box([1.0, 2.0], [-5.0, 5.0], [-5.0, 5.0]);
        let result = simulate(level, |character| swim(character, Point::ZERO, Point::new(1.0, 3.0, 0.0), true));
        assert_eq!(result.outcome, Outcome::Blocked);
        assert_close(result.end.x, 1.0 - (Agent::default().radius + SKIN_WIDTH), 1e-4);
        assert_close(result.end.y, 3.0, 0.1);
    }
}
