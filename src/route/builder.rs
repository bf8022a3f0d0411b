//! A route under construction.

use super::executor::RouteExecutor;
use super::waypoint::{Waypoint, WaypointAction, WaypointFlight};
use crate::geometry::{CoordinateSystem, Point, polyline};
use crate::graph::Flight;
use crate::movement::Action;
use crate::probe::LinkExit;

/// The action of every walk until the route is finished, because the crouched agent fits wherever the graph leads.
pub(super) const PROVISIONAL_WALK: WaypointAction = WaypointAction::Crouch;

/// A route's copy of a trajectory deviates from it by at most this many meters.
const MAX_PATH_ERROR: f64 = 0.03;

/// A flight that misses its landing is tried this many times, slower by this fraction times the square of the attempt.
const MAX_FLIGHT_ATTEMPT_COUNT: u32 = 24;
const RETRY_SPEED_STEP: f64 = 5e-5;

/// Added to a jump's speed, in meters per second, so that rounding never lowers its apex.
const JUMP_SPEED_BIAS: f64 = 1e-4;

/// The waypoints so far, and the agent that has executed them.
///
/// Every waypoint is rounded as the report rounds it before it is executed, so that a replay repeats the route exactly.
pub(super) struct RouteBuilder<'a, 'b> {
    pub executor: &'b mut RouteExecutor<'a>,
    pub coordinate_system: &'b CoordinateSystem,
    pub waypoints: Vec<Waypoint>,
}

impl RouteBuilder<'_, '_> {
    fn round_position(&self, position: Point) -> Point {
        self.coordinate_system.to_world(self.coordinate_system.to_level(position))
    }

    /// Appends a waypoint that the agent has already executed.
    pub fn push_waypoint(&mut self, action: WaypointAction, position: Point) {
        self.waypoints.push(Waypoint::new(action, self.round_position(position)));
    }

    /// Appends a waypoint and executes it. Returns whether the result matches the waypoint.
    pub fn push_and_execute(&mut self, action: WaypointAction, position: Point) -> bool {
        self.push_waypoint(action, position);
        self.executor.execute_waypoint(&self.waypoints[self.waypoints.len() - 1])
    }

    /// Appends a link's waypoint and executes it. One waypoint stands for a ride past several stations of a platform.
    pub fn push_link(&mut self, end: Point) {
        if let [.., boarding, last] = &self.waypoints[..]
            && last.action == WaypointAction::Link
            && boarding.action == WaypointAction::Link
            && self.executor.environment.links.iter().any(|link| {
                matches!(link.exit, LinkExit::Stations { .. })
                    && [boarding.position, last.position, end]
                        .into_iter()
                        .all(|position| link.find_end_near(position).is_some())
            })
        {
            self.waypoints.pop();
        }
        self.push_and_execute(WaypointAction::Link, end);
    }

    /// Executes `flight` with its horizontal velocities scaled by `factor`, and returns its waypoint without a path.
    fn execute_flight(&mut self, flight: &Flight, factor: f64) -> Waypoint {
        let mut flight = flight.clone();
        for input in &mut flight.inputs {
            let is_chosen = !matches!(input.action, Action::Launch | Action::Push);
            let upward_bias = if input.action == Action::Jump { JUMP_SPEED_BIAS } else { 0.0 };
            let scale = if is_chosen { Point::new(factor, factor, 1.0) } else { Point::ONE };
            input.velocity = self.round_position(input.velocity * scale + Point::Z * upward_bias);
        }
        let aim = self.executor.position + flight.compute_aim_offset(self.executor.environment.agent.gravity);
        let waypoint = Waypoint {
            action: WaypointAction::from_flight_start(flight.start()),
            position: self.round_position(aim),
            flight: Some(WaypointFlight { flight: flight.into(), path: Vec::new() }),
        };
        self.executor.execute_waypoint(&waypoint);
        waypoint
    }

    /// Appends the waypoint for `flight` and executes it. In the graph, it has led to `expected_end`.
    pub fn push_flight(&mut self, flight: &Flight, expected_end: Point) {
        let start = self.executor.position;
        let max_error = self.executor.environment.agent.radius / 4.0;
        // Rounding can send a flight that grazes an edge elsewhere. A slightly different speed then repeats it.
        let mut factors = (0..MAX_FLIGHT_ATTEMPT_COUNT).map(|index| 1.0 - RETRY_SPEED_STEP * f64::from(index * index));
        let working_factor = factors.find(|&factor| {
            self.execute_flight(flight, factor);
            self.executor.position = start;
            let mut segments = self.executor.last_path.windows(2);
            segments.any(|segment| polyline::distance_to_segment((segment[0], segment[1]), expected_end) <= max_error)
        });
        let mut waypoint = self.execute_flight(flight, working_factor.unwrap_or(1.0));
        let mut path = Vec::new();
        let measure_error = |segment, point| polyline::distance_to_segment(segment, point) / MAX_PATH_ERROR;
        polyline::simplify(&self.executor.last_path, &measure_error, &mut path);
        if let Some(stored) = &mut waypoint.flight {
            stored.path = path.into_iter().map(|point| self.round_position(point)).collect();
        }
        self.waypoints.push(waypoint);
    }

    /// Brings the agent to rest, or into a link at `expected_end`, and appends the landing waypoint.
    pub fn push_landing(&mut self, expected_end: Point) {
        let end_without_link = self.executor.position;
        self.executor.finish_move(expected_end);
        let end = self.executor.position;
        // A link has ended the flight early.
        if end != end_without_link
            && let Some(WaypointFlight { path, .. }) = self.waypoints.last_mut().and_then(|last| last.flight.as_mut())
        {
            let measure_distance = |index: usize| polyline::distance_to_segment((path[index - 1], path[index]), end);
            let nearest = (1..path.len()).min_by(|&a, &b| measure_distance(a).total_cmp(&measure_distance(b)));
            path.truncate(nearest.unwrap_or(1));
        }
        self.push_waypoint(WaypointAction::Land, self.executor.position);
    }

    /// Tests a straight walk from `start` to the rounded `target`. Returns its end if it arrives in any layer.
    pub fn test_walk_in_any_layer(&mut self, start: Point, target: Point) -> Option<Point> {
        let target = self.round_position(target).truncate();
        let walk = self.executor.queries.walk(start, target);
        walk.stop.is_none().then_some(walk.end)
    }

    /// Tests a straight walk from `start` to the rounded `target`. Returns its end if it arrives in the target's layer.
    pub fn test_walk(&mut self, start: Point, target: Point) -> Option<Point> {
        self.test_walk_in_any_layer(start, target).filter(|&end| self.executor.is_same_layer(end, target))
    }
}
