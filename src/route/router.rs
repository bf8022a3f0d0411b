//! Builds and replays routes.

use super::builder::{PROVISIONAL_WALK, RouteBuilder};
use super::destination::Destination;
use super::executor::RouteExecutor;
use super::smoothing::shortcut_path;
use super::walking::walk_along;
use super::waypoint::{Route, Waypoint, WaypointAction};
use crate::geometry::{CoordinateSystem, Point};
use crate::graph::{Coverage, Distances, EndKind, PathEdge, Traversal, TraversalKind};
use crate::probe::Environment;

/// Builds and replays routes with one mover.
pub struct Router<'a> {
    executor: RouteExecutor<'a>,
    coordinate_system: CoordinateSystem,
}

impl<'a> Router<'a> {
    /// Creates a router that rounds waypoints as a report in `coordinate_system` does.
    pub(crate) fn new(environment: Environment<'a>, coordinate_system: CoordinateSystem) -> Self {
        Self { executor: RouteExecutor::new(environment), coordinate_system }
    }

    /// Builds a route from the source of `distances` to `destination`.
    ///
    /// If `cuts_corners`, the route is shorter and takes more mover requests to build.
    pub fn build_route(
        &mut self,
        coverage: &Coverage,
        distances: &Distances,
        destination: Destination,
        cuts_corners: bool,
    ) -> Route {
        self.build_route_from(None, coverage, distances, destination, cuts_corners)
    }

    /// Builds a route that begins at `start`, a position near the source of `distances`, or else at the source itself.
    pub fn build_route_from(
        &mut self,
        start: Option<Point>,
        coverage: &Coverage,
        distances: &Distances,
        destination: Destination,
        cuts_corners: bool,
    ) -> Route {
        let mut builder = RouteBuilder {
            executor: &mut self.executor,
            coordinate_system: &self.coordinate_system,
            waypoints: Vec::new(),
        };
        let goal = match destination {
            Destination::Ground(point) => point.sample,
            Destination::Traversal(index) => match coverage.traversals[index].source {
                Some(source) => source,
                // The drop from a start position is the whole route.
                None => {
                    builder.push_and_execute(WaypointAction::Start, coverage.traversals[index].path[0]);
                    builder.push_waypoint(WaypointAction::Land, builder.executor.position);
                    return finish_route(builder);
                }
            },
        };
        let (source, path) = distances.find_path_to(coverage, goal);
        builder.push_and_execute(WaypointAction::Start, start.unwrap_or(coverage.sample_position(source)));
        // The positions on the ground since the last traversal.
        let mut walk_points = vec![coverage.sample_position(source)];
        for edge in path {
            match edge {
                PathEdge::Walk(sample) => walk_points.push(coverage.sample_position(sample)),
                PathEdge::Traversal(index) => {
                    let traversal = &coverage.traversals[index];
                    append_walk(&mut builder, coverage, &walk_points, cuts_corners);
                    append_traversal(&mut builder, traversal);
                    walk_points.clear();
                    if traversal.end.kind() == EndKind::Ground {
                        walk_points.push(traversal.end_position());
                    }
                }
            }
        }
        if let Destination::Ground(point) = destination
            && !walk_points.is_empty()
        {
            walk_points
                .push(builder.executor.queries.walk(coverage.sample_position(goal), point.position.truncate()).end);
        }
        append_walk(&mut builder, coverage, &walk_points, cuts_corners);
        if let Destination::Traversal(index) = destination {
            append_traversal(&mut builder, &coverage.traversals[index]);
        }
        finish_route(builder)
    }

    /// Executes all waypoints of `route` in order.
    ///
    /// # Errors
    ///
    /// Returns the index of the first waypoint that the agent missed, and the agent's position then.
    pub fn replay_route(&mut self, route: &Route) -> Result<(), (usize, Point)> {
        for (index, waypoint) in route.0.iter().enumerate() {
            if !self.executor.execute_waypoint(waypoint) {
                return Err((index, self.executor.position));
            }
        }
        Ok(())
    }
}

/// Appends a smoothed walk along `points`.
fn append_walk(builder: &mut RouteBuilder, coverage: &Coverage, points: &[Point], cuts_corners: bool) {
    // The end of a link or a swim may share its sample with the ground below it, so the path has no edge for the drop.
    if builder.executor.is_suspended() && !points.is_empty() {
        builder.executor.drop_if_suspended();
        builder.push_waypoint(WaypointAction::Land, builder.executor.position);
    }
    let first_index = builder.waypoints.len();
    let start = builder.executor.position;
    walk_along(builder, coverage, points);
    if builder.waypoints.len() > first_index + 1 {
        shortcut_path(builder, first_index, start, cuts_corners);
    }
}

/// Appends the waypoints of `traversal`, including its landing unless it leaves the agent suspended.
fn append_traversal(builder: &mut RouteBuilder, traversal: &Traversal) {
    let target = traversal.target.extend(builder.executor.position.z);
    match &traversal.kind {
        TraversalKind::Drop => {
            // The drop from the end of a link needs no input.
            let follows_link = builder.waypoints.last().is_some_and(|last| last.action == WaypointAction::Link);
            if !follows_link {
                builder.push_and_execute(WaypointAction::Drop, target);
            }
        }
        TraversalKind::Flight(flight) => builder.push_flight(flight, traversal.end_position()),
        &TraversalKind::Swim { segment_count } => {
            for &point in traversal.path[1..].iter().take(segment_count.into()) {
                builder.push_and_execute(WaypointAction::Swim, point);
            }
            let sinks = traversal.path.len() > usize::from(segment_count) + 1;
            if traversal.end.kind() == EndKind::Suspended && !sinks {
                return;
            }
        }
        TraversalKind::Link(_) => {
            builder.push_link(traversal.end_position());
            return;
        }
    }
    builder.push_landing(traversal.end_position());
}

/// Replaces each provisional walk with an upright one wherever the agent can make it without crouching.
fn finish_route(builder: RouteBuilder) -> Route {
    let RouteBuilder { executor, mut waypoints, .. } = builder;
    let can_crouch = executor.environment.agent.crouch_height.is_some();
    for waypoint in &mut waypoints {
        let is_walk = waypoint.action == PROVISIONAL_WALK;
        let upright = Waypoint::new(WaypointAction::Walk, waypoint.position);
        let start = executor.position;
        if !can_crouch {
            if is_walk {
                *waypoint = upright;
            }
        } else if is_walk
            && executor.execute_waypoint(&upright)
            && executor.position.truncate() == upright.position.truncate()
        {
            *waypoint = upright;
        } else {
            executor.position = start;
            executor.execute_waypoint(waypoint);
        }
    }
    Route(waypoints)
}
