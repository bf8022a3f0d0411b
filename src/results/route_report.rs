//! A route in level coordinates.

use serde::{Deserialize, Serialize};

use crate::geometry::{CoordinateSystem, LevelPoint, round_to_decimals};
use crate::graph::Flight;
use crate::movement::{Action, Input};
use crate::route::{Route, Waypoint, WaypointAction, WaypointFlight};

/// The route from a start to a target, a viewpoint or a finding. The default value means that there is none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RouteReport {
    /// The route's length in meters, or `None` if there is no route.
    pub distance_m: Option<f64>,
    /// The position of the feet at each waypoint.
    pub route: Vec<LevelPoint>,
    /// How the agent gets to each waypoint.
    pub moves: Vec<WaypointAction>,
    /// The input for each of `moves` that is a run, a jump or a throw.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flights: Vec<FlightReport>,
}

/// A move of a route through the air.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FlightReport {
    /// The index of its waypoint in the route.
    pub index: usize,
    /// The move, such as "double-jumping".
    pub description: String,
    /// The input that makes the move.
    pub inputs: Vec<InputReport>,
    /// The positions of the feet, to within 3 cm.
    pub path: Vec<LevelPoint>,
}

/// An [`Input`] in level coordinates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InputReport {
    /// The time since the takeoff, in seconds.
    pub time: f64,
    /// What happens at that time.
    pub action: Action,
    /// In level units per second.
    pub velocity: LevelPoint,
}

impl FlightReport {
    fn new(index: usize, WaypointFlight { flight, path }: &WaypointFlight, system: &CoordinateSystem) -> Self {
        let to_report =
            |&Input { time, action, velocity }| InputReport { time, action, velocity: system.to_level(velocity) };
        Self {
            index,
            description: flight.description.to_string(),
            inputs: flight.inputs.iter().map(to_report).collect(),
            path: path.iter().map(|&point| system.to_level(point)).collect(),
        }
    }

    fn to_world(&self, system: &CoordinateSystem) -> WaypointFlight {
        let to_input = |input: &InputReport| Input::new(input.time, input.action, system.to_world(input.velocity));
        let inputs = self.inputs.iter().map(to_input).collect();
        WaypointFlight {
            flight: Flight { description: self.description.clone().into(), inputs, difficulty: 0.0 }.into(),
            path: self.path.iter().map(|&point| system.to_world(point)).collect(),
        }
    }
}

impl RouteReport {
    /// Converts `route` from world coordinates to `coordinate_system`.
    pub(crate) fn new(route: &Route, coordinate_system: &CoordinateSystem) -> Self {
        let flights = route.0.iter().enumerate().filter_map(|(index, waypoint)| {
            Some(FlightReport::new(index, waypoint.flight.as_ref()?, coordinate_system))
        });
        Self {
            distance_m: Some(round_to_decimals(route.length(), 2)),
            route: route.0.iter().map(|waypoint| coordinate_system.to_level(waypoint.position)).collect(),
            moves: route.0.iter().map(|waypoint| waypoint.action).collect(),
            flights: flights.collect(),
        }
    }

    /// Converts the route from `coordinate_system` back to world coordinates.
    pub(crate) fn to_world(&self, coordinate_system: &CoordinateSystem) -> Route {
        let mut waypoints: Vec<Waypoint> = (self.route.iter().zip(&self.moves))
            .map(|(&position, &action)| Waypoint::new(action, coordinate_system.to_world(position)))
            .collect();
        for flight in self.flights.iter().filter(|flight| !flight.inputs.is_empty()) {
            if let Some(waypoint) = waypoints.get_mut(flight.index) {
                waypoint.flight = Some(flight.to_world(coordinate_system));
            }
        }
        Route(waypoints)
    }
}
