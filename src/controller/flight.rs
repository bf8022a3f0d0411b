//! Executes player input in the air.
//!
//! An agent with air control has momentum: its input accelerates it, and surfaces clip its velocity. An agent without
//! keeps its horizontal takeoff velocity throughout, so a wall slows it only during contact.

use super::air_movement::fall;
use super::character::{Character, Placement};
use super::clipping::Deflection;
use super::collide_and_slide::{Slide, SlideResult, collide_and_slide};
use super::mantle::try_mantle;
use crate::collision::MAX_WALL_NORMAL_Z;
use crate::geometry::tolerance::{LENGTH_EPSILON, POSITION_TOLERANCE, SKIN_WIDTH};
use crate::geometry::{Plan, Point};
use crate::movement::{Action, Drive, Input};

/// An arc is swept as a series of chords, which deviate from it by at most this distance (5 mm).
const MAX_CHORD_ERROR: f64 = POSITION_TOLERANCE / 2.0;

/// The limit on the chords of one flight. A fall through any level takes far fewer.
const MAX_CHORD_COUNT: usize = 20_000;

/// A fixed arc ends after sliding down steep surfaces for this many seconds.
const MAX_FIXED_ARC_SLIDE_SECONDS: f64 = 0.5;

/// In a fixed arc, a descending chord that loses no height counts as this many seconds of sliding.
const BLOCKED_CHORD_SECONDS: f64 = MAX_FIXED_ARC_SLIDE_SECONDS / 2.0;

/// A steered flight ends after this many seconds in contact, because it can circle in a funnel indefinitely.
const MAX_STEERED_SLIDE_SECONDS: f64 = 10.0;

/// A steered agent is at rest if it stays within this distance (2 cm) for [`MIN_REST_SECONDS`], and for twice the time
/// in which its air control covers the distance.
const REST_DISTANCE: f64 = 2.0 * POSITION_TOLERANCE;
const MIN_REST_SECONDS: f64 = 0.15;

/// A chord that begins with less downward speed than this, in metres per second, begins at the apex.
const APEX_SPEED_TOLERANCE: f64 = 0.01;

/// Executes `inputs` from `start`, and then lets the character fall to rest. A run has already reached `start`.
pub(super) fn fly(character: &mut Character, start: Placement, inputs: &[Input]) -> Drive {
    let mut flight = Flight::new(start.feet());
    let mut pending = inputs;
    for _ in 0..MAX_CHORD_COUNT {
        while let Some(input) = pending.first().filter(|input| input.time <= flight.time + LENGTH_EPSILON) {
            flight.apply_input(character, input, pending.len() == inputs.len());
            pending = &pending[1..];
        }
        let max_seconds = pending.first().map_or(f64::INFINITY, |next| next.time - flight.time);
        if flight.try_mantle(character) || !flight.advance(character, max_seconds) {
            break;
        }
        if pending.is_empty() && flight.has_stopped(character) || flight.feet.z < character.kill_plane_z {
            break;
        }
    }
    let Flight { feet, mut trajectory, .. } = flight;
    let mut result = fall(character, if feet == start.feet() { start } else { Placement::Airborne(feet) });
    // The fall's trajectory begins with the position at which the flight ended.
    trajectory.pop_if(|last| *last == feet);
    result.fall.splice(0..0, trajectory);
    result
}

/// The state of a flight in progress.
struct Flight {
    feet: Point,
    velocity: Point,
    /// The seconds since the takeoff.
    time: f64,
    /// The most recent input.
    input: Input,
    /// Whether the agent is still rising from a jump off the ground.
    is_taking_off: bool,
    mantle_direction: Option<Plan>,
    touches_wall: bool,
    slide_seconds: f64,
    /// The position and the time at which the agent last moved by more than [`REST_DISTANCE`].
    last_progress: (Point, f64),
    trajectory: Vec<Point>,
}

impl Flight {
    fn new(feet: Point) -> Self {
        Self {
            feet,
            velocity: Point::ZERO,
            time: 0.0,
            input: Input::new(0.0, Action::Steer, Point::ZERO),
            is_taking_off: false,
            mantle_direction: None,
            touches_wall: false,
            slide_seconds: 0.0,
            last_progress: (feet, 0.0),
            trajectory: vec![feet],
        }
    }

    fn move_to(&mut self, feet: Point) {
        self.feet = feet;
        self.trajectory.push(feet);
    }

    fn apply_input(&mut self, character: &mut Character, input: &Input, is_first: bool) {
        self.input = *input;
        match input.action {
            Action::Steer => {}
            Action::Run => self.velocity = input.velocity.with_z(0.0),
            Action::Jump if is_first => (self.velocity, self.is_taking_off) = (input.velocity, true),
            Action::Jump => self.velocity.z = input.velocity.z,
            Action::Launch | Action::Push => self.velocity = input.velocity,
            Action::Crouch => {
                let lift = Point::Z * character.air.crouch_jump;
                self.move_to(character.caster.cast(self.feet, lift).map_or(self.feet + lift, |ceiling| ceiling.feet));
            }
            Action::Mantle => self.mantle_direction = input.velocity.truncate().try_normalize(),
        }
    }

    /// Pulls the agent onto a ledge, if its input asks for that and one is in reach. Returns whether it did.
    fn try_mantle(&mut self, character: &mut Character) -> bool {
        let Some(direction) = self.mantle_direction else { return false };
        let Some(path) = try_mantle(character, self.feet, direction, self.touches_wall) else { return false };
        for feet in path {
            self.move_to(feet);
        }
        true
    }

    /// Chooses the duration of the next chord, of at most `max_seconds`.
    fn choose_chord_seconds(&self, character: &Character, max_seconds: f64) -> f64 {
        // A chord of duration t deviates from the arc by gravity × t² / 8.
        let accurate_seconds = (8.0 * MAX_CHORD_ERROR / character.gravity).sqrt();
        let mut speed = self.velocity.truncate().length();
        speed = (speed + character.air.air_control * accurate_seconds)
            .min(character.air.compute_max_speed(speed, accurate_seconds));
        let max_chord_seconds = accurate_seconds.min(character.max_substep_length() / speed);
        // The ascent is divided evenly, so that a chord ends exactly at the apex.
        let seconds_to_apex = self.velocity.z / character.gravity;
        let seconds = if seconds_to_apex > LENGTH_EPSILON {
            seconds_to_apex / (seconds_to_apex / max_chord_seconds).ceil()
        } else {
            max_chord_seconds
        };
        seconds.min(max_seconds)
    }

    /// Returns the motion during the next `seconds` in empty space, and the velocity after them.
    fn integrate(&self, character: &Character, seconds: f64) -> (Point, Point) {
        if self.input.action == Action::Push {
            return (self.input.velocity * seconds, self.input.velocity);
        }
        let before = self.velocity.truncate();
        let mut after = before;
        let mut horizontal_motion = before * seconds;
        if character.air.air_control > 0.0 {
            let steered = before.move_towards(self.input.velocity.truncate(), character.air.air_control * seconds);
            after = steered.clamp_length_max(character.air.compute_max_speed(before.length(), seconds));
            let acceleration_seconds = steered.distance(before) / character.air.air_control;
            horizontal_motion += (after - before) * (seconds - acceleration_seconds / 2.0);
        }
        let rise = (self.velocity.z - character.gravity * seconds / 2.0) * seconds;
        (horizontal_motion.extend(rise), after.extend(self.velocity.z - character.gravity * seconds))
    }

    /// Moves along one chord. Returns `false` if the agent has landed.
    fn advance(&mut self, character: &mut Character, max_seconds: f64) -> bool {
        let seconds = self.choose_chord_seconds(character, max_seconds);
        let (motion, free_velocity) = self.integrate(character, seconds);
        let has_momentum = character.air.air_control > 0.0;
        let is_pushed = self.input.action == Action::Push;
        let deflection =
            if has_momentum && character.air.slope_boost { Deflection::Any } else { Deflection::NotUpward };
        let slide = Slide { feet: self.feet, motion, velocity: free_velocity, deflection, can_land: !is_pushed };
        let (feet, clipped_velocity, last_normal) = match collide_and_slide(character, slide) {
            SlideResult::Floating { feet, velocity, last_normal } => (feet, velocity, last_normal),
            SlideResult::Landed(feet) => {
                self.feet = feet;
                return false;
            }
        };
        let rise = feet.z - self.feet.z;
        self.move_to(feet);
        self.time += seconds;
        self.is_taking_off &= self.velocity.z > -APEX_SPEED_TOLERANCE;
        self.velocity = free_velocity;
        self.touches_wall = last_normal.is_some();
        if feet.distance(self.last_progress.0) > REST_DISTANCE {
            self.last_progress = (feet, self.time);
        }
        let Some(normal) = last_normal else { return true };

        if has_momentum {
            self.slide_seconds += seconds;
            self.velocity = clipped_velocity;
            // A player who would brush a wall on the way up takes off earlier instead, and passes its top at full
            // speed. Keeping the speed lets one takeoff position stand for all of those.
            if self.is_taking_off && (deflection == Deflection::NotUpward || normal.z < MAX_WALL_NORMAL_Z) {
                self.velocity = free_velocity.with_z(clipped_velocity.z);
            }
        } else if motion.z > 0.0 && rise < motion.z - SKIN_WIDTH {
            self.velocity.z = free_velocity.z.min((rise / seconds).max(0.0));
        } else if motion.z < 0.0 && rise > motion.z + SKIN_WIDTH {
            self.slide_seconds += if rise > -SKIN_WIDTH { BLOCKED_CHORD_SECONDS } else { seconds };
        }
        true
    }

    /// Returns whether the input takes the agent no further.
    fn has_stopped(&self, character: &Character) -> bool {
        if character.air.air_control == 0.0 {
            return self.slide_seconds >= MAX_FIXED_ARC_SLIDE_SECONDS;
        }
        let rest_seconds = 2.0 * (2.0 * REST_DISTANCE / character.air.air_control).sqrt();
        self.slide_seconds >= MAX_STEERED_SLIDE_SECONDS
            || self.touches_wall && self.time - self.last_progress.1 > rest_seconds.max(MIN_REST_SECONDS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collision::MeshAdjacency;
    use crate::geometry::tolerance::CONTACT_OFFSET;
    use crate::movement::Outcome;
    use crate::scene::Agent;
    use crate::test_support::geometry::{LevelBuilder, assert_close};

    fn simulate(level: LevelBuilder, agent: &Agent, inputs: &[Input]) -> Drive {
        let level = level.build();
        let adjacency = MeshAdjacency::new(&level, agent.max_slope);
        let mut character = Character::new(&level, &adjacency, agent, agent.collision_shape());
        fly(&mut character, Placement::Airborne(Point::Z * CONTACT_OFFSET), inputs)
    }

    fn create_agent(air_control: f64) -> Agent {
        Agent { jump: 1.0, speed: 4.0, air_speed: 4.0, air_control, ..Agent::default() }
    }

    fn jump_east(agent: &Agent, speed: f64) -> Input {
        Input::new(0.0, Action::Jump, Point::new(speed, 0.0, agent.jump_speed()))
    }

    fn find_apex_z(result: &Drive) -> f64 {
        result.fall.iter().map(|feet| feet.z).fold(f64::MIN, f64::max)
    }

    #[test]
    fn jump_has_the_ballistic_height_and_range() {
        for agent in [0.0, 10.0].map(create_agent) {
            let result = simulate(LevelBuilder::with_floor(), &agent, &[jump_east(&agent, 4.0)]);
            assert_eq!(result.outcome, Outcome::Landed);
            assert_close(find_apex_z(&result), 1.0 + CONTACT_OFFSET, 1e-9);
            assert_close(result.end.x, 4.0 * 2.0 * agent.time_to_fall(1.0), POSITION_TOLERANCE);
        }
    }

    #[test]
    fn ceiling_limits_a_jump() {
        for agent in [0.0, 10.0].map(create_agent) {
            let level = LevelBuilder::with_floor().add_box([-5.0, 5.0], [-5.0, 5.0], [2.2, 2.4]);
            let result = simulate(level, &agent, &[jump_east(&agent, 4.0)]);
            assert_close(find_apex_z(&result), 2.2 - (agent.height + 2.0 * SKIN_WIDTH), 1e-4);
        }
    }

    #[test]
    fn air_control_accelerates_up_to_the_air_speed() {
        for (air_control, air_speed) in [(0.0, 4.0), (2.0, 4.0), (10.0, 4.0), (100.0, 1.0)] {
            let agent = Agent { speed: air_speed, air_speed, ..create_agent(air_control) };
            let inputs = [jump_east(&agent, 0.0), Input::new(0.0, Action::Steer, Point::X * air_speed)];
            let flight_seconds = 2.0 * agent.time_to_fall(1.0);
            let acceleration_seconds = (air_speed / air_control).min(flight_seconds);
            let expected = air_control * acceleration_seconds * (flight_seconds - acceleration_seconds / 2.0);
            assert_close(simulate(LevelBuilder::with_floor(), &agent, &inputs).end.x, expected, POSITION_TOLERANCE);
        }
    }

    #[test]
    fn strafing_adds_the_square_of_the_air_speed_in_each_tick() {
        let agent = Agent { speed: 100.0, air_speed: 0.5, ..create_agent(100.0) };
        let inputs = [jump_east(&agent, 0.0), Input::new(0.0, Action::Steer, Point::X * 100.0)];
        let flight_seconds = 2.0 * agent.time_to_fall(1.0);
        let expected = 2.0 / 3.0 * 0.5 * (flight_seconds.powi(3) / crate::movement::TICK).sqrt();
        assert_close(simulate(LevelBuilder::with_floor(), &agent, &inputs).end.x, expected, 0.05 * expected);
    }

    #[test]
    fn steep_face_adds_height_only_with_slope_boost() {
        for slope_boost in [false, true] {
            let agent = Agent { slope_boost, ..create_agent(0.1) };
            let level = LevelBuilder::with_floor().add_ramp([0.2, 4.0], [-4.0, 4.0], -0.1, [0.0, 3.8 * 1.1]);
            let apex_z = find_apex_z(&simulate(level, &agent, &[jump_east(&agent, 8.0)]));
            assert_eq!(apex_z > 1.001, slope_boost, "apex at {apex_z}");
        }
    }

    #[test]
    fn push_holds_the_velocity_without_gravity() {
        let agent = create_agent(10.0);
        let velocity = Point::Z * agent.jump_speed();
        let inputs = [Input::new(0.0, Action::Push, velocity), Input::new(0.5, Action::Launch, velocity)];
        let apex_z = find_apex_z(&simulate(LevelBuilder::with_floor(), &agent, &inputs));
        assert_close(apex_z, 0.5 * velocity.z + 1.0, 1e-4);
    }
}
