//! The free space around a target, as a few points. A flight around an obstacle passes within sight of one of them.
//!
//! Most unreached surfaces are outside the level's shell. This test dismisses them with a few rays.

use std::f64::consts::TAU;

use super::line_of_sight::LineOfSight;
use super::takeoffs::RankedTakeoff;
use crate::geometry::{Plan, Point};
use crate::scene::Agent;

/// The number of horizontal directions in which points are placed.
const DIRECTION_COUNT: u32 = 8;

/// The length of the rays that place the points, in agent radii.
const RAY_LENGTH_IN_RADII: f64 = 10.0;

/// Positions of the body's center that are in sight of a target.
pub(super) struct ApproachPoints {
    points: Vec<Point>,
    center_offset: Point,
}

impl ApproachPoints {
    /// Finds the points around the position of the feet `target`.
    pub fn new(sight: &LineOfSight, agent: &Agent, target: Point) -> Self {
        let center_offset = Point::Z * agent.collision_shape().height / 2.0;
        let center = target + center_offset;
        let ray_length = RAY_LENGTH_IN_RADII * agent.radius;
        let horizontal = (0..DIRECTION_COUNT)
            .map(|index| Plan::from_angle(TAU * f64::from(index) / f64::from(DIRECTION_COUNT)).extend(0.0));
        let points = horizontal.chain([Point::Z]).filter_map(|direction| {
            let hit = sight.find_hit(center, center + direction * ray_length);
            let length = hit.map_or(ray_length, |hit| hit.point.distance(center)) - agent.radius;
            (length > agent.radius).then(|| center + direction * length)
        });
        Self { points: std::iter::once(center).chain(points).collect(), center_offset }
    }

    /// Whether the target itself is in sight of the highest point above `ranked`. This needs one ray.
    pub fn is_target_in_sight_of(&self, sight: &mut LineOfSight, ranked: &RankedTakeoff) -> bool {
        let takeoff = ranked.takeoff;
        let apex_height = ranked.moves.last().map_or(0.0, |available| available.ballistics.apex_height());
        sight.is_clear(&[takeoff.position + self.center_offset + Point::Z * apex_height, self.points[0]])
    }

    /// Whether any of the points is in sight of the beginning of a flight from `ranked`.
    pub fn is_in_sight_of(&self, sight: &mut LineOfSight, ranked: &RankedTakeoff) -> bool {
        let Some(ballistics) = ranked.moves.iter().map(|available| available.ballistics).next_back() else {
            return false;
        };
        let center = ranked.takeoff.position + self.center_offset;
        let beside = center + (ranked.takeoff.outward * 2.0 * ballistics.agent.radius).extend(0.0);
        // A takeoff at the base of a wall has no free space beside it.
        let base = if sight.is_clear(&[center, beside]) { beside } else { center };
        let apex_height = ballistics.apex_height();
        let drift = ballistics.fixed_velocity().unwrap_or_default() * ballistics.flight_time(apex_height);
        [base, base + drift.extend(apex_height)]
            .into_iter()
            .any(|eye| self.points.iter().any(|&point| sight.is_clear(&[eye, point])) && sight.is_clear(&[center, eye]))
    }
}
