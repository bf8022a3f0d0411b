//! Replaying a run's routes: with a mover, or by input to the game's own player.

use crate::error::{Error, Result};
use crate::external::Game;
use crate::geometry::{CoordinateSystem, LevelPoint, Point};
use crate::level::Level;
use crate::results::{AgentReport, RouteReport};
use crate::route::{Route, Waypoint, WaypointAction};
use crate::scene::Agent;

/// The result of replaying one route.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReplayResult {
    /// The finding's id, or the name of the target or sight.
    pub name: String,
    /// The route's length.
    pub distance_m: f64,
    /// If the route did not repeat: the waypoint at which it differed, and where the agent was then.
    pub missed: Option<(LevelPoint, LevelPoint)>,
    /// Whether the agent passed the position at which a `snag` says that it is stopped.
    pub passed_obstacle: bool,
}

/// The index of the first waypoint that the agent missed, and the agent's position then.
pub(super) type MissedWaypoint = (usize, Point);

/// Calls `execute` on the route of each finding, reached target and seen sight, or only on that called `name_filter`.
pub(super) fn replay_routes(
    report: &AgentReport,
    coordinate_system: &CoordinateSystem,
    name_filter: Option<&str>,
    mut execute: impl FnMut(&Route) -> Result<Option<MissedWaypoint>>,
) -> Result<Vec<ReplayResult>> {
    let findings = report.findings.iter().map(|finding| (&finding.id, &finding.route, finding.stops_short_of));
    let targets =
        report.targets.iter().filter(|target| target.reached).map(|target| (&target.name, &target.route, None));
    let sights = report.sights.iter().filter(|sight| sight.seen).map(|sight| (&sight.name, &sight.route, None));
    let replay = |(name, reported, blocked_goal): (&String, &RouteReport, Option<LevelPoint>)| {
        let mut route = reported.to_world(coordinate_system);
        // A snag's route gets one more waypoint, which the agent is expected to miss.
        route.0.extend(blocked_goal.map(|goal| Waypoint::new(WaypointAction::Walk, coordinate_system.to_world(goal))));
        let miss = execute(&route)?;
        let passed_goal = blocked_goal.filter(|_| miss.is_none());
        let missed = miss
            .and_then(|(index, position)| Some((*reported.route.get(index)?, coordinate_system.to_level(position))));
        Ok(ReplayResult {
            name: name.clone(),
            distance_m: reported.distance_m.unwrap_or_default(),
            missed: missed.or(passed_goal.map(|goal| (goal, goal))),
            passed_obstacle: passed_goal.is_some(),
        })
    };
    let routes = findings.chain(targets).chain(sights);
    routes.filter(|(name, ..)| name_filter.is_none_or(|filter| filter == *name)).map(replay).collect()
}

/// The indices of the waypoints that a player steers toward. It aims a jump at the landing, and the game works its links.
fn find_steering_goals(route: &Route) -> Vec<usize> {
    let is_goal = |&index: &usize| match route.0[index].action {
        WaypointAction::Start
        | WaypointAction::Run
        | WaypointAction::Jump
        | WaypointAction::Throw
        | WaypointAction::Link => false,
        WaypointAction::Land => route.0[index - 1].action != WaypointAction::Start,
        WaypointAction::Walk | WaypointAction::Crouch | WaypointAction::Drop | WaypointAction::Swim => true,
    };
    (1..route.0.len()).filter(is_goal).collect()
}

/// The error for a game whose backend has stopped.
pub(super) fn create_mover_error(game: &Game) -> Error {
    Error::MoverFailed(game.abort_reason().map(|abort| abort.reason.clone()).unwrap_or_default())
}

/// As [`replay_routes`], by input to the game's own player, which has to come within its radius of each waypoint.
pub(super) fn replay_routes_by_input(
    game: &Game,
    (level, agent): (&Level, &Agent),
    report: &AgentReport,
    coordinate_system: &CoordinateSystem,
    name_filter: Option<&str>,
) -> Result<Vec<ReplayResult>> {
    let movers = game.create_mover_factory(level, agent);
    replay_routes(report, coordinate_system, name_filter, |route| {
        let Some(start) = route.0.first().map(|first| first.position) else { return Ok(None) };
        let goal_indices = find_steering_goals(route);
        let goals: Vec<(Point, bool)> = goal_indices
            .iter()
            .map(|&index| (route.0[index].position, route.0[index - 1].action == WaypointAction::Jump))
            .collect();
        let ends =
            movers.with_backend(|backend| backend.play_route(start, &goals)).ok_or_else(|| create_mover_error(game))?;
        for (goal_number, &index) in goal_indices.iter().enumerate() {
            let goal = &route.0[index];
            let end = ends.get(goal_number).or(ends.last()).copied().unwrap_or(start);
            let has_same_height =
                goal.action == WaypointAction::Drop || (end.z - goal.position.z).abs() <= agent.radius.max(agent.step);
            let has_arrived = has_same_height && (end - goal.position).truncate().length() <= agent.radius;
            // Below the level, it does not matter where a fall out of the world ends.
            if !has_arrived && end.z.max(goal.position.z) > level.bounds().min.z {
                return Ok(Some((index, end)));
            }
        }
        Ok(None)
    })
}
