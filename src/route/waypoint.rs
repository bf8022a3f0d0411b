//! The data of a route.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::graph::{Flight, FlightStart};

/// What the agent does at a waypoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WaypointAction {
    /// The agent is placed at the waypoint and drops to the ground.
    Start,
    /// The agent walks upright to the waypoint.
    Walk,
    /// The agent walks to the waypoint, and has to crouch to get there.
    Crouch,
    /// The agent walks toward the waypoint and drops off a ledge.
    Drop,
    /// The agent runs off a ledge, at the speed that would take it to the waypoint in a quarter of a second.
    Run,
    /// The agent jumps so that the apex of an unobstructed trajectory is at the waypoint.
    Jump,
    /// A jump pad launches the agent so that the apex of an unobstructed trajectory is at the waypoint.
    Throw,
    /// The agent swims straight to the waypoint.
    Swim,
    /// A link moves the agent to the waypoint.
    Link,
    /// The previous move ends at the waypoint.
    Land,
}

impl WaypointAction {
    /// The action that stands for a flight that begins with `start`.
    pub(crate) fn from_flight_start(start: FlightStart) -> Self {
        match start {
            FlightStart::Fall => Self::Run,
            FlightStart::Jump => Self::Jump,
            FlightStart::Launch => Self::Throw,
        }
    }

    /// The inverse of [`Self::from_flight_start`].
    pub(crate) fn flight_start(self) -> Option<FlightStart> {
        let starts = [FlightStart::Fall, FlightStart::Jump, FlightStart::Launch];
        starts.into_iter().find(|&start| Self::from_flight_start(start) == self)
    }
}

impl std::fmt::Display for WaypointAction {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// The input of a waypoint's flight, and the trajectory that it gave when the route was built.
#[derive(Clone, Debug, PartialEq)]
pub struct WaypointFlight {
    pub flight: Arc<Flight>,
    pub path: Vec<Point>,
}

/// One step of a route.
#[derive(Clone, Debug, PartialEq)]
pub struct Waypoint {
    /// A position of the feet, whose meaning depends on the action.
    pub position: Point,
    /// The action.
    pub action: WaypointAction,
    /// The flight of a run, a jump or a throw. Without it, as in older saved runs, `position` defines the flight.
    pub flight: Option<WaypointFlight>,
}

impl Waypoint {
    /// Creates a waypoint without a flight.
    pub fn new(action: WaypointAction, position: Point) -> Self {
        Self { position, action, flight: None }
    }
}

/// A sequence of waypoints that the agent can execute in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route(pub Vec<Waypoint>);

impl Route {
    /// Lists the line segments along which the feet move. Links have none.
    pub fn list_segments(&self) -> Vec<(Point, Point)> {
        let mut points = Vec::new();
        for waypoint in &self.0 {
            match &waypoint.flight {
                Some(flight) => points.extend(flight.path.iter().map(|&point| (point, waypoint.action))),
                // A run's position only encodes its speed, and is not on its trajectory.
                None if waypoint.action == WaypointAction::Run => {}
                None => points.push((waypoint.position, waypoint.action)),
            }
        }
        let is_swept = |pair: &&[(Point, WaypointAction)]| pair[1].1 != WaypointAction::Link;
        points.windows(2).filter(is_swept).map(|pair| (pair[0].0, pair[1].0)).collect()
    }

    /// The length in meters.
    pub fn length(&self) -> f64 {
        // Adding zero turns the -0.0 of an empty sum into 0.0.
        self.list_segments().into_iter().map(|(start, end)| start.distance(end)).sum::<f64>() + 0.0
    }
}
