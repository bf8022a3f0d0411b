//! The scene's links (ladders, lifts, teleporters, jump pads and platforms), resolved for one agent and one level.

use super::platforms::{Station, resolve_platform_legs};
use super::stop_volumes::expand_by_agent_height;
use super::target_volume::TargetVolume;
use crate::controller::{BuiltinMoverFactory, resolve_penetration};
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{ConvexRegion, Plan, Point};
use crate::graph::{Flight, FlightStart};
use crate::level::{Level, TriangleId};
use crate::movement::{MovementMode, MoverSource, Outcome, Request, Until};
use crate::scene::{Agent, LinkEntry, LinkKind, Scene};

/// How far outside its entry a link can be used, in meters. Contours stop short of a link that triggers on entry.
const ENTRY_MARGIN: f64 = 2.0 * POSITION_TOLERANCE;

/// How far a link's end is moved to get it off the face of a wall, in meters.
const WALL_OFFSET: f64 = 2.0 * POSITION_TOLERANCE;

/// The maximum number of times that the base of an entry box is raised by one agent radius to free it from the floor.
const MAX_RAISE_COUNT: f64 = 64.0;

/// One direction of one of the scene's links.
#[derive(Clone, Debug)]
pub struct Link {
    /// The index of the link in the scene.
    pub scene_index: u32,
    /// The positions of the feet from which the agent can use the link.
    pub entry: ConvexRegion,
    /// Whether the link starts at a point, so that the entry is the cylinder inscribed in `entry`.
    has_cylindrical_entry: bool,
    /// Whether the link triggers on entry, so that the agent cannot walk through it.
    pub triggers_on_entry: bool,
    /// The position at which the scene says that the link puts the feet. For a jump pad, its base.
    pub end: Point,
    /// The collision-free position at `end`, or the triangle that obstructs it.
    pub free_end: Result<Point, TriangleId>,
    /// Whether the agent's body does not fit along the ladder, so that it cannot use the link.
    pub is_blocked: bool,
    /// How the agent leaves the link.
    pub(crate) exit: LinkExit,
}

/// How the agent leaves a link.
#[derive(Clone, Debug)]
pub(crate) enum LinkExit {
    /// At the link's end, with this velocity.
    Velocity(Point),
    /// From a jump pad, at the velocity that leads from its end to the apex.
    Apex { velocity: Point },
    /// From anywhere on a jump pad, which holds this velocity while the agent is in its entry.
    Push { velocity: Point },
    /// From any station of one leg of a platform's path.
    Stations { stations: Vec<Station>, is_two_way: bool },
}

impl Link {
    /// Resolves all links of `scene`. A two-way link yields two, and a platform one for each leg of its path.
    pub(crate) fn resolve_all(scene: &Scene, geometry: &BuiltinMoverFactory, agent: &Agent) -> Vec<Self> {
        let level = geometry.level();
        let coordinate_system = scene.coordinate_system();
        let build_point_entry =
            |position: Point| ConvexRegion::from(TargetVolume::new(position, agent, 0.0).enclosing_box());
        let mut links = Vec::new();
        for (index, link) in (0..).zip(&scene.links) {
            let create_link = |entry: ConvexRegion, end: Point, exit: LinkExit| Self {
                scene_index: index,
                entry,
                has_cylindrical_entry: matches!(link.from, LinkEntry::Point(_)),
                triggers_on_entry: link.is_forced(),
                end,
                free_end: Ok(end),
                is_blocked: false,
                exit,
            };
            if link.kind == LinkKind::Platform {
                for (entry, stations) in resolve_platform_legs(link, &coordinate_system, geometry, agent) {
                    let end = stations[stations.len() - 1].center;
                    links.push(create_link(entry, end, LinkExit::Stations { stations, is_two_way: link.both_ways }));
                }
                continue;
            }
            let (entry, base, max_raise) = match link.from {
                LinkEntry::Point(position) => {
                    let position = coordinate_system.to_world(position);
                    (build_point_entry(position), position, 0.0)
                }
                LinkEntry::Box { .. } | LinkEntry::Hull { .. } => {
                    let region = link.from.to_region(&coordinate_system);
                    let entry = expand_by_agent_height(&region.expanded(Plan::splat(agent.radius).extend(0.0)), agent);
                    (entry, region.find_base(), region.bounds().size().z + agent.step)
                }
            };
            let velocity = link.velocity.map_or(Point::ZERO, |velocity| coordinate_system.to_world(velocity));
            let Some(destination) = link.to.map(|to| coordinate_system.to_world(to)) else {
                links.push(create_link(entry, base, LinkExit::Push { velocity }));
                continue;
            };
            let free_base = find_free_position_above(level, agent, base, max_raise);
            if link.kind == LinkKind::Pad {
                let offset = destination - free_base.unwrap_or(base);
                let velocity = Flight::from_aim_point(FlightStart::Launch, offset, agent.gravity).inputs[0].velocity;
                links.push(Self { free_end: free_base, ..create_link(entry, base, LinkExit::Apex { velocity }) });
                continue;
            }
            let free_end = find_free_position_beside_wall(level, agent, destination);
            let is_blocked = link.kind == LinkKind::Ladder
                && free_base
                    .ok()
                    .zip(free_end.ok())
                    .is_some_and(|ends| !can_climb_ladder(geometry, agent, ends.into()));
            if link.both_ways {
                let back = create_link(build_point_entry(destination), base, LinkExit::Velocity(Point::ZERO));
                links.push(Self { has_cylindrical_entry: true, free_end: free_base, is_blocked, ..back });
            }
            links.push(Self { free_end, is_blocked, ..create_link(entry, destination, LinkExit::Velocity(velocity)) });
        }
        links
    }

    /// Computes for how many seconds a pad holds its `velocity` for an agent that has entered it at `position`.
    pub(crate) fn compute_push_seconds(&self, position: Point, velocity: Point) -> f64 {
        // An agent is stopped just outside the entry, but in the game it gets inside.
        let inside = position.move_towards(self.entry.bounds().center().with_z(position.z), 2.0 * ENTRY_MARGIN);
        let max_seconds = self.entry.bounds().size().length() / velocity.length();
        let clipped = self.entry.clip_segment(inside, inside + velocity * max_seconds);
        clipped.map_or(0.0, |(_, exit_fraction)| exit_fraction * max_seconds)
    }

    /// Whether the agent can use the link with its feet at `position`.
    pub(crate) fn is_usable_from(&self, position: Point) -> bool {
        let bounds = self.entry.bounds();
        let axis_distance = (position - bounds.center()).truncate().length();
        self.entry.is_near(position, ENTRY_MARGIN)
            && (!self.has_cylindrical_entry || axis_distance <= bounds.size().x / 2.0 + POSITION_TOLERANCE)
    }

    /// Finds the position within the arrival tolerance of `position` at which the link can put the agent.
    ///
    /// A jump pad can launch the agent from anywhere in its entry.
    pub(crate) fn find_end_near(&self, position: Point) -> Option<Point> {
        let is_near = |end: &Point| end.distance(position) <= POSITION_TOLERANCE;
        match &self.exit {
            LinkExit::Velocity(_) => self.free_end.ok().filter(is_near),
            LinkExit::Apex { .. } | LinkExit::Push { .. } => {
                self.free_end.ok().filter(is_near).or(self.is_usable_from(position).then_some(position))
            }
            LinkExit::Stations { stations, .. } => stations.iter().flat_map(Station::iter_positions).find(is_near),
        }
    }
}

/// Whether the body fits straight up from the lower of `ends`, and then across to the upper.
///
/// It may cross up to one step higher, as over the last rung or a kerb.
fn can_climb_ladder(geometry: &BuiltinMoverFactory, agent: &Agent, mut ends: [Point; 2]) -> bool {
    ends.sort_by(|a, b| a.z.total_cmp(&b.z));
    let [bottom, top] = ends;
    let mut mover = geometry.mover();
    [POSITION_TOLERANCE / 2.0, agent.step / 2.0, agent.step].into_iter().any(|lift| {
        [bottom, bottom.with_z(top.z + lift), top + Point::Z * lift].windows(2).all(|segment| {
            let walk = Request::walk(segment[0], segment[1].truncate(), Until::FirstObstacle);
            let sweep = Request { mode: MovementMode::Swim { target_z: segment[1].z }, ..walk };
            mover.drive_toward_point(&sweep).outcome == Outcome::Arrived
        })
    })
}

/// Finds a collision-free position at most `max_raise` above `base`, because entry boxes often extend into the floor.
fn find_free_position_above(level: &Level, agent: &Agent, base: Point, max_raise: f64) -> Result<Point, TriangleId> {
    for raise_count in 0..=(max_raise / agent.radius).min(MAX_RAISE_COUNT) as u32 {
        if let Ok(position) =
            resolve_penetration(level, agent, base + Point::Z * (f64::from(raise_count) * agent.radius))
        {
            return Ok(position);
        }
    }
    find_free_position_beside_wall(level, agent, base)
}

/// Finds a collision-free position at `position`, or beside it if it is on a wall of which only one side is free.
///
/// The end of a ladder is often on the face of its wall.
fn find_free_position_beside_wall(level: &Level, agent: &Agent, position: Point) -> Result<Point, TriangleId> {
    resolve_penetration(level, agent, position).or_else(|obstruction| {
        let candidates: Vec<Point> = ([Plan::X, Plan::Y, Plan::NEG_X, Plan::NEG_Y].into_iter())
            .filter_map(|direction| {
                resolve_penetration(level, agent, position + direction.extend(0.0) * WALL_OFFSET).ok()
            })
            .collect();
        match candidates.first() {
            Some(&first) if candidates.iter().all(|other| other.distance(first) < agent.radius) => Ok(first),
            _ => Err(obstruction),
        }
    })
}
