//! Moving platforms, as closely spaced stations along their paths. The agent can wait for a platform, so time plays no
//! part: it boards wherever the platform passes, and leaves from any station that it rides to.

use crate::controller::BuiltinMoverFactory;
use crate::geometry::tolerance::{POSITION_TOLERANCE, SKIN_WIDTH};
use crate::geometry::{Aabb3, ConvexRegion, CoordinateSystem, Plan, Point};
use crate::level::TriangleId;
use crate::scene::{Agent, Link};

/// The distance between stations, and between the positions on a platform's rim, in agent radii.
const HORIZONTAL_INTERVAL_IN_RADII: f64 = 2.0;

/// The height between stations, in agent radii.
const VERTICAL_INTERVAL_IN_RADII: f64 = 1.0;

/// Limits that widen the intervals on very long legs and very large platforms.
const MAX_STATION_COUNT: f64 = 400.0;
const MAX_RIM_POSITION_COUNT_PER_SIDE: f64 = 6.0;

/// One position of a platform.
#[derive(Clone, Debug)]
pub(crate) struct Station {
    /// The feet at the center of the platform's top.
    pub center: Point,
    /// The free positions at which the agent overhangs the platform's edge, each with the direction off it.
    pub rim: Vec<(Point, Plan)>,
    /// Whether the agent can ride here from the previous station.
    pub is_reachable: bool,
}

impl Station {
    /// Iterates over the center and the rim.
    pub fn iter_positions(&self) -> impl Iterator<Item = Point> + '_ {
        std::iter::once(self.center).chain(self.rim.iter().map(|&(position, _)| position))
    }
}

/// Lists offsets from the center of `shape`'s top to where the agent overhangs its edge, with their directions.
fn list_rim_offsets(shape: &ConvexRegion, agent: &Agent) -> Vec<(Plan, Plan)> {
    let bounds = shape.bounds();
    let half_size = bounds.size().truncate() / 2.0;
    let counts = (bounds.size().truncate() / (HORIZONTAL_INTERVAL_IN_RADII * agent.radius))
        .ceil()
        .clamp(Plan::splat(2.0), Plan::splat(MAX_RIM_POSITION_COUNT_PER_SIDE));
    let center = bounds.center().with_z(bounds.max.z - (bounds.size().z / 2.0).min(POSITION_TOLERANCE));
    let mut offsets = Vec::new();
    for y in 0..=counts.y as u32 {
        for x in 0..=counts.x as u32 {
            let unit = Plan::new(x.into(), y.into()) / counts * 2.0 - 1.0;
            let Some(outward) = unit.trunc().try_normalize() else { continue };
            // A hull's edge is inside that of its bounding box.
            let clipped = shape.clip_segment(center, center + (unit * half_size).extend(0.0));
            let edge = unit * half_size * clipped.map_or(0.0, |(_, exit_fraction)| exit_fraction);
            offsets.push((edge + outward * (agent.max_overhang() - POSITION_TOLERANCE).max(0.0), outward));
        }
    }
    offsets
}

/// Resolves each straight leg of the platform `link` into the positions at which the agent boards, and its stations.
pub(super) fn resolve_platform_legs(
    link: &Link,
    coordinate_system: &CoordinateSystem,
    geometry: &BuiltinMoverFactory,
    agent: &Agent,
) -> Vec<(ConvexRegion, Vec<Station>)> {
    let level = geometry.level();
    let shape = link.from.to_region(coordinate_system);
    let bounds = shape.bounds();
    let path = link.list_path(coordinate_system);
    let rim_offsets = list_rim_offsets(&shape, agent);

    // The level may include the platform's own mesh, at any point of the path.
    let own_bounds = bounds.expanded(Point::splat(POSITION_TOLERANCE));
    let is_obstacle = |triangle: TriangleId| {
        let vertices = level.triangle_positions(triangle);
        !path.iter().any(|&point| vertices.iter().all(|&vertex| own_bounds.contains(vertex - point + path[0])))
    };
    let is_clear = |start: Point, end: Point| level.solid().find_first_hit(start, end, is_obstacle).is_none();
    let height = agent.collision_shape().height;
    let heights = [agent.step + SKIN_WIDTH, height].map(|z| Point::Z * z);
    let can_move = |start: Point, end: Point| {
        is_clear(end + heights[0], end + heights[1])
            && heights.iter().all(|&offset| is_clear(start + offset, end + offset))
    };

    let mut mover = geometry.create_mover_for(agent);
    let resolve_leg = |leg: &[Point]| {
        let motion = leg[1] - leg[0];
        let interval_count = (motion.truncate().length() / HORIZONTAL_INTERVAL_IN_RADII)
            .max(motion.z.abs() / VERTICAL_INTERVAL_IN_RADII);
        let interval_count = (interval_count / agent.radius).ceil().clamp(1.0, MAX_STATION_COUNT);
        let create_station = |index: u32| {
            let center = leg[0] + motion * f64::from(index) / interval_count + Point::Z * 2.0 * SKIN_WIDTH;
            let previous = center - motion / interval_count;
            // The agent can move aside on the platform to pass an obstacle.
            let mut riding_offsets =
                std::iter::once(Plan::ZERO).chain(rim_offsets.iter().map(|&(offset, _)| offset / 2.0));
            let is_reachable = index > 0
                && riding_offsets.any(|offset| can_move(previous + offset.extend(0.0), center + offset.extend(0.0)));
            let rim = rim_offsets.iter().map(|&(offset, outward)| (center + offset.extend(0.0), outward));
            let rim = rim.filter(|&(position, _)| mover.is_position_free(position) && can_move(center, position));
            Station { center, rim: rim.collect(), is_reachable }
        };
        let stations: Vec<Station> = (0..=interval_count as u32).map(create_station).collect();

        let reach = Aabb3::from_points(rim_offsets.iter().map(|&(offset, _)| offset.extend(0.0)));
        let corners = reach.footprint().corners().into_iter();
        let boarding_offsets = corners.flat_map(|corner| [-agent.step, POSITION_TOLERANCE].map(|z| corner.extend(z)));
        let points: Vec<Point> = boarding_offsets.flat_map(|offset| [leg[0] + offset, leg[1] + offset]).collect();
        (ConvexRegion::from_points(&points), stations)
    };
    path.windows(2).map(resolve_leg).collect()
}
