//! The controller for one shape of an agent. It selects the movement algorithm for each request, and owns the caches.

use super::air_movement::{fall, swim};
use super::character::{Character, Placement};
use super::contact_cache::ContactCache;
use super::flight::fly;
use super::ground_movement::{WalkResult, walk};
use super::step_classifier::is_supported;
use crate::collision::{ContactState, HEIGHT_TIE_TOLERANCE};
use crate::geometry::tolerance::{CONTACT_OFFSET, POSITION_TOLERANCE, SKIN_WIDTH};
use crate::geometry::{Plan, Point};
use crate::movement::{Action, Drive, Input, MovementMode, Outcome, RUN_UP_SECONDS, Request, Until};

/// The limit on the wall slides of one move. It is enough to get around a pillar or into a corner.
const MAX_WALL_SLIDE_COUNT: usize = 16;

/// A move starts on the ground if that is at most this far (2 mm) below the start, which may have been rounded.
const START_SNAP_DISTANCE: f64 = 2.0 * SKIN_WIDTH;

/// One thread's character controller for one shape.
pub(super) struct CharacterController<'a> {
    character: Character<'a>,
    /// Its entries refer to the character's triangle cache, so the two are cleared together.
    contact_cache: ContactCache,
}

impl<'a> CharacterController<'a> {
    /// Creates a controller with an empty contact cache.
    pub fn new(character: Character<'a>) -> Self {
        Self { character, contact_cache: ContactCache::new() }
    }

    /// Returns the character, for reading its shape and limits.
    pub fn character(&self) -> &Character<'a> {
        &self.character
    }

    /// Returns the character for a new query. This clears the caches if they are full, which invalidates every
    /// [`ContactState`] from earlier queries.
    #[inline(always)]
    pub fn begin_query(&mut self) -> &mut Character<'a> {
        if self.character.caster.is_cache_full() {
            self.clear_caches();
        }
        &mut self.character
    }

    #[cold]
    fn clear_caches(&mut self) {
        self.character.caster.clear_cache();
        self.contact_cache = ContactCache::new();
    }

    /// Simulates the move of `request`.
    pub fn simulate(&mut self, request: &Request) -> Drive {
        self.begin_query();
        let start = self.contact_cache.get(request.from).or_else(|| self.find_start_contact(request.from));
        let is_drop = request.toward == request.from.truncate();
        match (request.mode, start) {
            (MovementMode::Swim { target_z: height }, _) => {
                swim(&mut self.character, request.from, request.toward.extend(height), request.until == Until::Rest)
            }
            (MovementMode::Walk, Some(start)) if !is_drop || is_supported(&mut self.character, &start) => {
                self.simulate_walk(start, request)
            }
            (MovementMode::Walk, _) => fall(&mut self.character, Placement::Airborne(request.from)),
        }
    }

    /// Finds and caches the contact at the start of a move. Returns `None` if `feet` is in mid-air.
    #[inline(never)]
    fn find_start_contact(&mut self, feet: Point) -> Option<ContactState> {
        let mut state = self.character.caster.cast_down(feet + Point::Z * SKIN_WIDTH, feet.z - START_SNAP_DISTANCE)?;
        // A walk can end up to the tie tolerance above the ground. Keeping that height gives the same state as the
        // cache entry that such a walk has stored.
        if (0.0..HEIGHT_TIE_TOLERANCE).contains(&(feet.z - state.feet.z)) {
            state.feet = feet;
        }
        self.contact_cache.insert(feet.z, state);
        Some(state)
    }

    /// Walks in a straight line, and caches the end because the next move often starts there.
    #[inline]
    fn walk_straight(&mut self, start: ContactState, target: Plan) -> WalkResult {
        let result = walk(&mut self.character, start, target);
        if result.is_end_cacheable {
            self.contact_cache.insert(result.end.feet.z, result.end);
        }
        result
    }

    /// Simulates the move that `inputs` define from `feet`.
    pub fn execute_inputs(&mut self, feet: Point, inputs: &[Input]) -> Drive {
        self.begin_query();
        let start = self.contact_cache.get(feet).or_else(|| self.find_start_contact(feet));
        let (Some(start), Some(&Input { action: Action::Run, velocity, .. })) = (start, inputs.first()) else {
            return fly(&mut self.character, Placement::Airborne(start.map_or(feet, |start| start.feet)), inputs);
        };
        let run = self.walk_straight(start, (feet + velocity * RUN_UP_SECONDS).truncate());
        let takeoff = match run.fall_start {
            Some(fall_start) => fall_start,
            None if inputs.iter().any(|input| input.action == Action::Mantle) => Placement::Touching(run.end),
            None => return Drive::new(run.end.feet, run.outcome),
        };
        let mut result = fly(&mut self.character, takeoff, inputs);
        result.fall[0] = run.end.feet;
        result
    }

    fn simulate_walk(&mut self, start: ContactState, request: &Request) -> Drive {
        let mut walk = self.walk_straight(start, request.toward);
        let is_straight = request.until == Until::FirstObstacle || walk.outcome != Outcome::Blocked;
        if !is_straight {
            walk = self.slide_along_walls(walk, request.toward);
        }
        if request.until == Until::Rest
            && let Some(fall_start) = walk.fall_start
        {
            let mut result = fall(&mut self.character, fall_start);
            result.fall[0] = walk.end.feet;
            // A wedged character slips back to its start. Otherwise repeated moves would creep along the crease.
            if result.outcome == Outcome::Wedged
                && result.end.distance(request.from) < POSITION_TOLERANCE
                && !is_supported(&mut self.character, &start)
            {
                result.end = request.from;
                result.fall = vec![request.from];
            }
            return result;
        }
        let is_ground_reversible =
            walk.is_fully_supported || (self.character.has_reversible_steps() && !walk.crossed_rough_step);
        Drive {
            obstacle: walk.obstacle,
            // A one-sided triangle that the walk passed from behind would block the walk back.
            reversible: is_straight && !self.character.caster.level().has_one_sided_triangles() && is_ground_reversible,
            fully_supported: is_straight && walk.is_fully_supported,
            ..Drive::new(walk.end.feet, walk.outcome)
        }
    }

    /// Continues the blocked `walk` by alternating between a walk along the wall and a walk toward `target`, for as
    /// long as that brings the target nearer.
    fn slide_along_walls(&mut self, mut walk: WalkResult, target: Plan) -> WalkResult {
        for _ in 0..MAX_WALL_SLIDE_COUNT {
            let (Outcome::Blocked, Some(outward)) = (walk.outcome, walk.obstacle.outward) else { break };
            let position = walk.end.feet.truncate();
            let motion_along_wall = (target - position).reject_from_normalized(outward);
            // The contact offset turns the slide slightly away from the wall, so that it does not hit it again.
            let slide = self.walk_straight(walk.end, position + motion_along_wall - outward * CONTACT_OFFSET);
            if slide.outcome == Outcome::Ledge {
                return slide;
            }
            let progress = position.distance(target) - slide.end.feet.truncate().distance(target);
            if progress < CONTACT_OFFSET {
                break;
            }
            walk = self.walk_straight(slide.end, target);
        }
        walk
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collision::MeshAdjacency;
    use crate::level::Level;
    use crate::scene::Agent;
    use crate::test_support::geometry::{LevelBuilder, assert_close, assert_point_close};

    /// Simulates `request` with a new controller for the default agent.
    fn simulate(level: &Level, request: &Request) -> Drive {
        let agent = Agent::default();
        let adjacency = MeshAdjacency::new(level, agent.max_slope);
        CharacterController::new(Character::new(level, &adjacency, &agent, agent.collision_shape())).simulate(request)
    }

    /// Walks diagonally from (4, 0) toward (7, 3), into a wall at x = 5.
    fn walk_into_wall(until: Until) -> Drive {
        let level = LevelBuilder::with_floor().add_box([5.0, 5.2], [-5.0, 5.0], [-0.2, 6.0]).build();
        simulate(&level, &Request::walk(Point::X * 4.0, Plan::new(7.0, 3.0), until))
    }

    #[test]
    fn walk_until_first_obstacle_stops_where_it_hits_a_wall() {
        let result = walk_into_wall(Until::FirstObstacle);
        let x = 5.0 - Agent::default().radius;
        assert_eq!(result.outcome, Outcome::Blocked);
        assert_point_close(result.end, Point::new(x, x - 4.0, 0.0), 0.005);
    }

    #[test]
    fn walk_until_rest_slides_along_a_wall() {
        let result = walk_into_wall(Until::Rest);
        assert_eq!(result.outcome, Outcome::Blocked);
        assert_point_close(result.end, Point::new(5.0 - Agent::default().radius, 3.0, 0.0), 0.005);
    }

    #[test]
    fn only_a_straight_walk_is_reported_as_reversible() {
        assert!(walk_into_wall(Until::FirstObstacle).reversible);
        assert!(!walk_into_wall(Until::Rest).reversible);
    }

    #[test]
    fn trajectory_of_a_fall_starts_at_the_last_supported_position() {
        let level = LevelBuilder::with_floor().add_box([-2.0, 0.0], [-2.0, 2.0], [0.0, 2.0]).build();
        let walk_east = |until| simulate(&level, &Request::walk(Point::new(-1.0, 0.0, 2.0), Plan::X, until));
        let result = walk_east(Until::Rest);
        assert_eq!(result.outcome, Outcome::Landed);
        assert_eq!(result.fall[0], walk_east(Until::FirstObstacle).end);
    }

    #[test]
    fn wedged_agent_does_not_creep_along_the_crease() {
        let level = LevelBuilder::default()
            .add_ramp([-1.0, 0.0], [-4.0, 4.0], -1.0, [2.0, 0.0])
            .add_ramp([0.0, 1.0], [-4.0, 4.0], -1.0, [0.0, 2.0])
            .build();
        let push =
            |start: Point, offset| simulate(&level, &Request::walk(start, start.truncate() + offset, Until::Rest));
        let wedged = push(Point::new(0.1, 0.0, 3.0), Plan::ZERO);
        assert_eq!(wedged.outcome, Outcome::Wedged);
        let mut feet = wedged.end;
        for index in 0..100 {
            feet = push(feet, Plan::from_angle(0.5 + f64::from(index) * 0.02)).end;
        }
        assert_close(feet.distance(wedged.end), 0.0, 0.002);
    }
}
