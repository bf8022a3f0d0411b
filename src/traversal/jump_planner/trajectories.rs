//! The flights that are proposed from one takeoff to one target.

use super::line_of_sight::LineOfSight;
use super::takeoffs::Takeoff;
use crate::geometry::{Plan, Point};
use crate::graph::Flight;
use crate::level::Level;
use crate::scene::Agent;
use crate::traversal::ballistics::{Ascent, Departure};
use crate::traversal::moves::AvailableMove;
use crate::traversal::steering::Steering;

/// The lowest horizontal speed of an aimed flight, in meters per second.
const MIN_SPEED: f64 = 0.1;

/// A run must leave its ledge at an angle to the outward direction whose cosine is at least this.
const MIN_RUN_OFF_COSINE: f64 = 0.2;

/// The turns in radians and the speed factors by which a straight flight is varied, to slide around what deflects it.
const AIM_ERRORS: [(f64, f64); 12] = [
    (0.0, 0.8),
    (0.0, 1.2),
    (0.08, 1.0),
    (-0.08, 1.0),
    (0.2, 1.3),
    (-0.2, 1.3),
    (0.0, 1.6),
    (0.0, 0.6),
    (0.45, 1.6),
    (-0.45, 1.6),
    (0.8, 2.5),
    (-0.8, 2.5),
];

/// The angles from the target's direction, in radians, in which a steered flight sets out.
const DETOUR_ANGLES: [f64; 10] = [0.0, 0.35, -0.35, 0.8, -0.8, 1.4, -1.4, 2.2, -2.2, std::f64::consts::PI];

/// The fractions of the agent's speed at which a steered flight sets out.
const DETOUR_SPEED_FRACTIONS: [f64; 3] = [0.2, 0.55, 1.0];

/// The fractions of the flight time after which a steered flight turns toward its target.
const TURN_TIME_FRACTIONS: [f64; 3] = [0.0, 0.3, 0.55];

/// The number of chords by which the ray tests approximate a trajectory.
const CHORD_COUNT: usize = 4;

/// A ceiling is assumed to flatten a trajectory to this fraction of its height above the straight line.
const FLATTENED_ARC_FRACTION: f64 = 0.4;

/// Where a move should end.
#[derive(Clone, Copy)]
pub(super) struct MoveTarget {
    /// The nearest point of the surface, which determines the difficulty.
    pub ledge: Point,
    /// The position to land at.
    pub position: Point,
    /// The horizontal direction from `ledge` onto the surface, or zero.
    pub inward: Plan,
}

/// One move from one takeoff to one target that is within the move's limits.
pub(super) struct Approach<'a> {
    agent: &'a Agent,
    available_move: &'a AvailableMove<'a>,
    takeoff: &'a Takeoff,
    target: MoveTarget,
    heading: Plan,
    difficulty: f64,
    ascents: Vec<Ascent>,
}

impl<'a> Approach<'a> {
    /// Returns `None` if `target` is beyond the limits of `available_move`.
    pub fn new(available_move: &'a AvailableMove<'a>, takeoff: &'a Takeoff, target: MoveTarget) -> Option<Self> {
        let difficulty = available_move.ballistics.compute_difficulty(takeoff.position, target.ledge);
        let offset = target.position - takeoff.position;
        let heading = offset.truncate().normalize_or(Plan::X);
        (difficulty <= 1.0).then(|| Self {
            agent: available_move.ballistics.agent,
            available_move,
            takeoff,
            target,
            heading,
            difficulty,
            ascents: available_move.plan_ascents(offset.z, target.inward.normalize_or(heading)),
        })
    }

    fn target_offset(&self) -> Plan {
        (self.target.position - self.takeoff.position).truncate()
    }

    /// Whether the agent can take off at `velocity`. Without a jump or a mantle, that must lead off its ledge.
    fn allows_takeoff(&self, velocity: Plan) -> bool {
        let ballistics = &self.available_move.ballistics;
        ballistics.departure != Departure::Ground
            || ballistics.takeoff_speed > 0.0
            || ballistics.catch_height > self.agent.ledge_catch_height()
            || velocity.normalize_or_zero().dot(self.takeoff.outward) > MIN_RUN_OFF_COSINE
    }

    /// The offset from the feet to the point of the body that the ray tests follow.
    fn center_offset(&self) -> Point {
        Point::Z * self.agent.collision_shape().height / 2.0
    }

    /// Whether the body's center has a free path to the target, on the trajectory or flattened as by a ceiling.
    fn is_trajectory_clear(&self, sight: &mut LineOfSight, ascent: &Ascent, steering: &Steering) -> bool {
        let (start, end) = (self.takeoff.position + self.center_offset(), self.target.position + self.center_offset());
        let mut points = [end; CHORD_COUNT + 1];
        points[0] = start;
        for (index, point) in points.iter_mut().enumerate().take(CHORD_COUNT).skip(1) {
            let time = ascent.arrival_time * index as f64 / CHORD_COUNT as f64;
            *point = start + steering.compute_state(self.agent, time).0.extend(ascent.compute_height(self.agent, time));
        }
        let [.., approach, _] = points.map(|point| point - self.center_offset());
        if sight.is_clear(&points) {
            return !sight.is_deadly(approach, self.target.position);
        }
        for (index, point) in points.iter_mut().enumerate() {
            let straight_z = start.lerp(end, index as f64 / CHORD_COUNT as f64).z;
            point.z = point.z.min(straight_z + (point.z - straight_z) * FLATTENED_ARC_FRACTION);
        }
        sight.is_clear(&points) && !sight.is_deadly(approach, self.target.position)
    }

    /// Whether a straight flight may get to the target, if necessary by sliding up a wall or along a ceiling.
    fn is_straight_path_clear(&self, sight: &mut LineOfSight, ascent: &Ascent) -> bool {
        let (start, end) = (self.takeoff.position + self.center_offset(), self.target.position + self.center_offset());
        let steering = Steering::constant(self.target_offset() / ascent.arrival_time.max(f64::EPSILON));
        let corner = if end.z > start.z { start.with_z(end.z) } else { end.with_z(start.z) };
        self.is_trajectory_clear(sight, ascent, &steering)
            || sight.is_clear(&[start, corner, end])
                && !sight.is_deadly(corner - self.center_offset(), self.target.position)
    }

    /// Whether the first surface toward the target is one that the agent slides up.
    fn faces_steep_slope(&self, sight: &LineOfSight, level: &Level) -> bool {
        let start = self.takeoff.position + Point::Z * self.agent.jump / 2.0;
        sight.find_hit(start, self.target.position.with_z(start.z)).is_some_and(|hit| {
            let normal = level.area_normal(hit.triangle);
            !self.agent.is_walkable_normal(normal) && normal.z.abs() > 0.1 * normal.length()
        })
    }

    /// Aims `steering` from `turn_time` on. Returns `None` if the flight cannot catch the target's ledge.
    fn aim(&self, ascent: &Ascent, steering: Steering, turn_time: f64) -> Option<Steering> {
        let tolerance = self.available_move.ballistics.catch_distance;
        let (aimed, error) = steering.aim(self.agent, turn_time, self.target_offset(), ascent.arrival_time);
        if error <= tolerance / 4.0 {
            return Some(aimed);
        }
        let (aimed, _) = steering.aim(self.agent, turn_time, self.target_offset(), ascent.latest_time);
        let end = self.takeoff.position.truncate() + aimed.compute_state(self.agent, ascent.latest_time).0;
        (end.distance(self.target.ledge.truncate()) <= tolerance.max(self.target.ledge.distance(self.target.position)))
            .then_some(aimed)
    }

    fn create_flight(&self, ascent: &Ascent, steering: &Steering) -> Flight {
        self.available_move.create_flight(ascent, steering, self.difficulty)
    }

    fn compute_exact_speed(&self, ascent: &Ascent) -> f64 {
        (self.target_offset().length() / ascent.arrival_time).clamp(MIN_SPEED, self.agent.speed.max(MIN_SPEED))
    }

    /// Appends the flights that head for the target from the start.
    pub fn propose_direct(&self, sight: &mut LineOfSight, flights: &mut Vec<Flight>) {
        let ballistics = &self.available_move.ballistics;
        if self.available_move.definition.needs_steep_face() || !self.allows_takeoff(self.heading) {
            return;
        }
        for ascent in &self.ascents {
            if let Some(velocity) = ballistics.fixed_velocity() {
                let steering = self.aim(ascent, Steering::constant(velocity), ballistics.push_seconds());
                let steering = steering.filter(|steering| self.is_trajectory_clear(sight, ascent, steering));
                flights.extend(steering.map(|steering| self.create_flight(ascent, &steering)));
            } else if self.is_straight_path_clear(sight, ascent) {
                let exact_speed = self.compute_exact_speed(ascent);
                // Contact with a wall or a ceiling shortens the flight, which only a higher speed compensates for.
                let higher_speed = (exact_speed < 0.9 * self.agent.speed)
                    .then(|| (3.0 * exact_speed).clamp(self.agent.speed / 2.0, self.agent.speed));
                let speeds = std::iter::once(exact_speed).chain(higher_speed);
                flights
                    .extend(speeds.map(|speed| self.create_flight(ascent, &Steering::constant(self.heading * speed))));
            }
        }
    }

    /// Appends the straight flights that aim beside, before or behind the target, and those up a steep face.
    pub fn propose_varied(&self, sight: &mut LineOfSight, level: &Level, flights: &mut Vec<Flight>) {
        if self.available_move.ballistics.fixed_velocity().is_some() {
            return;
        }
        for ascent in &self.ascents {
            let speed = if self.available_move.definition.needs_steep_face() {
                (self.target.position.z > self.takeoff.position.z && self.faces_steep_slope(sight, level))
                    .then_some(self.agent.speed)
            } else {
                self.is_straight_path_clear(sight, ascent).then(|| self.compute_exact_speed(ascent))
            };
            let Some(speed) = speed else { continue };
            let velocities = AIM_ERRORS.into_iter().map(|(angle, factor)| {
                Plan::from_angle(angle).rotate(self.heading) * (speed * factor).min(self.agent.speed)
            });
            let mut velocities: Vec<Plan> = velocities.filter(|&velocity| self.allows_takeoff(velocity)).collect();
            velocities.dedup();
            flights.extend(
                velocities.into_iter().map(|velocity| self.create_flight(ascent, &Steering::constant(velocity))),
            );
        }
    }

    /// Appends the flights that set out in another direction or at another speed, and then steer to the target.
    pub fn propose_steered(&self, sight: &mut LineOfSight, flights: &mut Vec<Flight>) {
        let ballistics = &self.available_move.ballistics;
        if self.agent.air_control == 0.0 || self.available_move.definition.needs_steep_face() {
            return;
        }
        let directions = DETOUR_ANGLES.map(|angle| Plan::from_angle(angle).rotate(self.heading));
        let mut detours = Vec::new();
        for direction in directions.into_iter().chain(self.takeoff.outward.try_normalize()) {
            if let Some(velocity) = ballistics.fixed_velocity() {
                let max_speed = self.agent.speed.max(velocity.length());
                let goal = (velocity + direction * self.agent.speed).clamp_length_max(max_speed);
                detours.push(Steering::toward(velocity, ballistics.push_seconds(), goal));
            } else if self.allows_takeoff(direction) {
                let velocities = DETOUR_SPEED_FRACTIONS.map(|fraction| direction * fraction * self.agent.speed);
                detours.extend(velocities.map(Steering::constant));
            }
        }
        detours.extend(ballistics.fixed_velocity().map(Steering::constant));
        for ascent in &self.ascents {
            let free_seconds = ascent.arrival_time - ballistics.push_seconds();
            for fraction in &TURN_TIME_FRACTIONS[usize::from(ballistics.fixed_velocity().is_some())..] {
                let turn_time = ballistics.push_seconds() + fraction * free_seconds;
                for &detour in &detours {
                    if let Some(steering) = self.aim(ascent, detour, turn_time)
                        && self.is_trajectory_clear(sight, ascent, &steering)
                    {
                        flights.push(self.create_flight(ascent, &steering));
                    }
                }
            }
        }
    }
}
