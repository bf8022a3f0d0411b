//! Routes: paths through the graph, smoothed with the mover, in a form that can be replayed.

mod builder;
mod destination;
mod executor;
mod router;
mod smoothing;
mod walking;
mod waypoint;

pub use destination::Destination;
pub use router::Router;
pub use waypoint::{Route, Waypoint, WaypointAction, WaypointFlight};
