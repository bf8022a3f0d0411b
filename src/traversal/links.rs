//! The edges into and out of links. The scene guarantees the link itself, so the mover does not confirm that part.

use std::f64::consts::TAU;

use rustc_hash::FxHashSet;

use super::ballistics::Departure;
use super::context::{PlanningContext, ProposedEdge};
use super::moves::{list_moves, plan_held_flights};
use crate::geometry::{Aabb3, Plan, Point};
use crate::graph::{EdgeKind, EndKind, SurfacePoint, Traversal, TraversalKind, UnresolvedTraversal};
use crate::probe::{Environment, Link, LinkExit, MoveQueries};
use crate::scene::Agent;

/// A link gets one entry for each walk component in each cube with this side length, in meters.
pub(crate) const ENTRY_INTERVAL: f64 = 2.0;

/// The number of directions in which the agent steers if the flight from a link does not end on the ground.
const STEERING_DIRECTION_COUNT: u32 = 8;

/// Finds the points from which the agent uses `link`, nearest to its axis first, among the `is_unprocessed` samples.
pub(crate) fn find_link_entries(context: &PlanningContext, link: &Link, is_unprocessed: &[bool]) -> Vec<SurfacePoint> {
    let coverage = context.coverage;
    let center = link.entry.bounds().center();
    let is_entry = |point: &SurfacePoint| is_unprocessed[point.sample as usize] && link.is_usable_from(point.position);
    let mut entries: Vec<SurfacePoint> = (coverage.traversals.iter())
        .filter(|traversal| is_suspended(traversal) && !traversal.is_link())
        .filter_map(|traversal| Some(coverage.sample_point(traversal.end.sample()?)))
        .collect();
    if link.triggers_on_entry {
        let at_links = coverage.boundary.iter().filter(|boundary| boundary.kind == EdgeKind::Link);
        entries.extend(at_links.map(|boundary| coverage.sample_point(boundary.sample)));
    } else {
        let mut queries = context.environment.create_queries();
        for polygon in coverage.find_polygons_near(&link.entry.bounds().footprint()) {
            let nearest = coverage.find_nearest_in_polygon(polygon, center.truncate());
            if !is_entry(&nearest) {
                // An entry that is long and narrow, as a platform's is, may hold only a corner of the polygon.
                let vertices = coverage.polygon_vertices(polygon).iter().map(|&vertex| coverage.sample_point(vertex));
                entries.extend(vertices.filter(|_| matches!(link.exit, LinkExit::Stations { .. })));
            } else {
                let walk = queries.walk(coverage.sample_position(nearest.sample), nearest.position.truncate());
                entries.push(SurfacePoint { position: walk.end, ..nearest });
            }
        }
    }
    entries.retain(is_entry);
    let get_axis_distance = |point: &SurfacePoint| (point.position - center).truncate().length();
    entries.sort_by(|a, b| get_axis_distance(a).total_cmp(&get_axis_distance(b)));
    let mut seen_keys = FxHashSet::default();
    entries.retain(|point| {
        let cube = ((point.position - link.entry.bounds().min) / ENTRY_INTERVAL).as_ivec3();
        seen_keys.insert((context.regions.walk_component(point.sample), cube))
    });
    entries
}

/// Finds, for each region that has no traversal into `link` yet, one that passes through it, and truncates that there.
///
/// This is how the agent grabs a ladder during a jump.
pub(crate) fn find_link_interceptions(context: &PlanningContext, link: &Link) -> Vec<ProposedEdge> {
    let PlanningContext { coverage, regions, .. } = context;
    let mut connected_regions: FxHashSet<_> = (coverage.traversals.iter())
        .filter(|traversal| is_suspended(traversal) && link.is_usable_from(traversal.end_position()))
        .filter_map(|traversal| Some(regions.sample_region(traversal.source?)))
        .collect();
    let mut interceptions = Vec::new();
    for traversal in coverage.traversals.iter().filter(|traversal| !is_suspended(traversal)) {
        if let Some(source) = traversal.source
            && !connected_regions.contains(&regions.sample_region(source))
            && Aabb3::from_points(traversal.path.iter().copied()).overlaps(&link.entry.bounds())
            && !link.is_usable_from(traversal.path[0])
            && let Some((segment_index, position)) = find_interception(link, traversal)
            && keeps_all_swim_segments(traversal, segment_index)
            && connected_regions.insert(regions.sample_region(source))
        {
            let mut truncated = traversal.to_unresolved();
            truncated.path.truncate(segment_index + 1);
            truncated.path.push(position);
            truncated.end_kind = EndKind::Suspended;
            interceptions.push(ProposedEdge { start: coverage.sample_point(source), traversal: truncated });
        }
    }
    interceptions
}

/// Finds the agent's state at `position`, where `link` has put it, and the direction off a platform's rim.
///
/// Returns `None` at the center of a platform, which the agent leaves from the rim.
fn compute_departure(link: &Link, position: Point) -> Option<(Departure, Plan)> {
    let (velocity, push_seconds) = match link.exit {
        LinkExit::Velocity(velocity) | LinkExit::Apex { velocity } => (velocity, 0.0),
        LinkExit::Push { velocity } => (velocity, link.compute_push_seconds(position, velocity)),
        LinkExit::Stations { ref stations, .. } => {
            let mut rim = stations.iter().flat_map(|station| &station.rim);
            return rim.find(|(point, _)| *point == position).map(|&(_, outward)| (Departure::Ground, outward));
        }
    };
    Some((Departure::Launched { velocity, push_seconds }, Plan::ZERO))
}

/// Finds the agent's state at the end of `traversal`, and the direction off a platform. `None` if that is not a link.
pub(super) fn find_departure(environment: &Environment, traversal: &Traversal) -> Option<(Departure, Plan)> {
    let end = traversal.end_position();
    let links = environment.links.iter().filter(|link| traversal.kind == TraversalKind::Link(link.scene_index));
    links.filter(|link| link.find_end_near(end).is_some()).find_map(|link| compute_departure(link, end))
}

/// Finds the traversals that continue from `position`, where `link` has put the agent.
///
/// The planner adds the flights that are aimed at something.
pub(crate) fn plan_link_departures(
    queries: &mut MoveQueries,
    agent: &Agent,
    link: &Link,
    position: Point,
) -> Vec<UnresolvedTraversal> {
    let Some((departure, _)) = compute_departure(link, position) else { return Vec::new() };
    let Departure::Launched { velocity, .. } = departure else {
        return Vec::from_iter(queries.move_and_slide(position, position.truncate()));
    };
    let moves = list_moves(agent, departure);
    let unsteered = if velocity == Point::ZERO {
        queries.drop_to_ground(position)
    } else {
        plan_held_flights(&moves, velocity.truncate()).next().and_then(|flight| queries.fly(position, flight))
    };
    let lands = |traversal: &UnresolvedTraversal| traversal.end_kind == EndKind::Ground;
    let needs_steering = agent.air_control > 0.0 && !unsteered.as_ref().is_some_and(lands);
    let mut departures = Vec::from_iter(unsteered);
    for index in (0..STEERING_DIRECTION_COUNT).filter(|_| needs_steering) {
        let direction = Plan::from_angle(TAU * f64::from(index) / f64::from(STEERING_DIRECTION_COUNT));
        // Steering into a hazard is the player's error and not the level's, so it is not recorded.
        let flights = plan_held_flights(&moves, direction * agent.speed);
        departures.extend(flights.filter_map(|flight| queries.fly(position, flight)).find(lands));
    }
    departures
}

fn is_suspended(traversal: &Traversal) -> bool {
    traversal.end.kind() == EndKind::Suspended
}

/// Whether `traversal`, truncated within `segment_index`, still has as many segments as its kind says are swum.
fn keeps_all_swim_segments(traversal: &Traversal, segment_index: usize) -> bool {
    match traversal.kind {
        TraversalKind::Swim { segment_count } => segment_index + 1 >= usize::from(segment_count),
        _ => true,
    }
}

/// Finds the first segment of `traversal` that passes through the entry of `link`, and the midpoint of the part inside.
fn find_interception(link: &Link, traversal: &Traversal) -> Option<(usize, Point)> {
    traversal.iter_segments().enumerate().find_map(|(index, (start, end))| {
        let (entry_fraction, exit_fraction) = link.entry.clip_segment(start, end)?;
        let midpoint = start.lerp(end, entry_fraction.midpoint(exit_fraction));
        link.is_usable_from(midpoint).then_some((index, midpoint))
    })
}
