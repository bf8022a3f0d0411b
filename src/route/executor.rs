//! Executes waypoints with the mover, as a player would.

use super::waypoint::{Waypoint, WaypointAction};
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{Point, polyline};
use crate::graph::{Flight, UnresolvedTraversal};
use crate::probe::{Environment, MoveQueries};

/// A waypoint on the water surface is tested for being in the water this many meters lower, because it is rounded.
const SURFACE_TOLERANCE: f64 = POSITION_TOLERANCE / 2.0;

/// A simulated agent that moves from waypoint to waypoint.
pub(super) struct RouteExecutor<'a> {
    pub environment: Environment<'a>,
    pub queries: MoveQueries<'a>,
    /// The current position of the feet.
    pub position: Point,
    /// The path of the most recent move. Empty after a swim or a link, when the agent has yet to drop to the ground.
    pub last_path: Vec<Point>,
}

impl<'a> RouteExecutor<'a> {
    /// Creates an executor with a new mover. Its position is meaningless until it executes a start waypoint.
    pub fn new(environment: Environment<'a>) -> Self {
        Self { environment, queries: environment.create_queries(), position: Point::ZERO, last_path: Vec::new() }
    }

    /// Whether the agent has left a link or finished a swim, and has not dropped to the ground yet.
    pub fn is_suspended(&self) -> bool {
        self.last_path.is_empty()
    }

    /// Whether `a` and `b` are at heights that belong to the same layer.
    pub fn is_same_layer(&self, a: Point, b: Point) -> bool {
        (a.z - b.z).abs() < self.environment.agent.layer_height_tolerance()
    }

    /// Executes `waypoint`, and returns whether the result matches it.
    ///
    /// A move through the air always matches, because the landing waypoint after it checks its result.
    pub fn execute_waypoint(&mut self, waypoint: &Waypoint) -> bool {
        let (start, target) = (self.position, waypoint.position);
        let traversal = match waypoint.action {
            WaypointAction::Start => {
                self.position = target;
                self.queries.drop_to_ground(target)
            }
            WaypointAction::Walk => self.queries.move_and_slide_upright(start, target.truncate()),
            WaypointAction::Crouch | WaypointAction::Drop => self.queries.move_and_slide(start, target.truncate()),
            WaypointAction::Run | WaypointAction::Jump | WaypointAction::Throw => {
                let gravity = self.environment.agent.gravity;
                let infer_flight = |flight_start| Flight::from_aim_point(flight_start, target - start, gravity).into();
                let stored = waypoint.flight.as_ref().map(|stored| stored.flight.clone());
                let flight = stored.or_else(|| waypoint.action.flight_start().map(infer_flight));
                flight.and_then(|flight| self.queries.fly(start, flight))
            }
            WaypointAction::Swim => return self.swim_to(target),
            WaypointAction::Link => return self.use_link_to(target),
            WaypointAction::Land => {
                self.finish_move(target);
                return self.has_arrived_at(target);
            }
        };
        self.apply_traversal(traversal);
        !matches!(waypoint.action, WaypointAction::Walk | WaypointAction::Crouch) || self.has_arrived_at(target)
    }

    /// Ends a move through air or water: at `expected_end` if its path passes a link there, and otherwise at rest.
    pub fn finish_move(&mut self, expected_end: Point) {
        self.drop_if_suspended();
        let passes_expected_end = |segment: &[Point]| {
            polyline::distance_to_segment((segment[0], segment[1]), expected_end) <= POSITION_TOLERANCE
        };
        if self.environment.links.iter().any(|link| !link.triggers_on_entry && link.is_usable_from(expected_end))
            && expected_end.distance(self.position) > POSITION_TOLERANCE
            && self.last_path.windows(2).any(passes_expected_end)
        {
            self.position = expected_end;
            self.last_path.clear();
        }
    }

    /// Lets the agent drop to the ground, if it has left a link or finished a swim.
    pub fn drop_if_suspended(&mut self) {
        if self.is_suspended() {
            let drop = self.queries.drop_to_ground(self.position);
            self.apply_traversal(drop);
        }
    }

    fn swim_to(&mut self, target: Point) -> bool {
        let start = self.position;
        self.position = self.queries.swim_and_slide(start, target);
        self.last_path.clear();
        self.position.distance(target) <= POSITION_TOLERANCE
            && self.environment.water.is_segment_swimmable(start, target - Point::Z * SURFACE_TOLERANCE)
    }

    fn use_link_to(&mut self, target: Point) -> bool {
        let mut usable_links = self.environment.links.iter().filter(|link| link.is_usable_from(self.position));
        let Some(end) = usable_links.find_map(|link| link.find_end_near(target)) else { return false };
        self.position = end;
        self.last_path.clear();
        true
    }

    /// Moves the agent to the end of `traversal`. It stays where it is if the move failed.
    fn apply_traversal(&mut self, traversal: Option<UnresolvedTraversal>) {
        self.last_path = traversal.map_or_else(|| vec![self.position], |traversal| traversal.path);
        self.position = self.last_path[self.last_path.len() - 1];
    }

    fn has_arrived_at(&self, target: Point) -> bool {
        (self.position - target).truncate().length() <= POSITION_TOLERANCE && self.is_same_layer(self.position, target)
    }
}
