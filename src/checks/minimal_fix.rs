//! The smallest change that would connect the reached ground to some unreached ground.
//!
//! The change is measured by bisection: the built-in mover tries each crossing with one agent limit relaxed at a time.

use super::context::CheckContext;
use crate::geometry::tolerance::{POSITION_TOLERANCE, SKIN_WIDTH};
use crate::geometry::{KdTree, Point, round_to_decimals};
use crate::graph::Coverage;
use crate::level::TriangleId;
use crate::movement::{Drive, Mover, Outcome, Request, Until};
use crate::scene::Agent;
use crate::traversal::{Departure, list_moves};

/// Only this many of the shortest crossings are tried, which bounds the time per finding.
const MAX_CROSSING_COUNT: usize = 48;

/// Makes changes comparable: one degree of slope counts as this many meters of a step or a gap.
const METERS_PER_DEGREE: f64 = 0.02;

/// The largest change that is tried, in meters.
const MAX_CHANGE: f64 = 1.5;

/// Crossings begin within this distance of the unreached ground's box, in meters. It covers a long jump.
const SEARCH_MARGIN: f64 = 8.0 * MAX_CHANGE;

/// The slope limit is not relaxed beyond this, because a steeper face is a wall.
const MAX_RELAXED_SLOPE_DEGREES: f64 = 80.0;

/// The bisection ends at this interval, in meters, which is well below the millimeter that messages show.
const BISECTION_TOLERANCE: f64 = SKIN_WIDTH / 8.0;

/// An agent that is this far short of the required change, in meters, stops at the decisive obstacle.
const NEAR_MISS_MARGIN: f64 = 5.0 * SKIN_WIDTH;

/// An agent limit that can be relaxed.
#[derive(Clone, Copy)]
enum Limit {
    Step,
    Width,
    Height,
    Slope,
    JumpHeight,
    JumpSpeed,
}

impl Limit {
    /// The limits in the order in which they are tried. Of two equal changes, the earlier is reported.
    const ALL: [Self; 6] = [Self::Step, Self::Width, Self::Height, Self::Slope, Self::JumpHeight, Self::JumpSpeed];

    fn requires_jump(self) -> bool {
        matches!(self, Self::JumpHeight | Self::JumpSpeed)
    }

    /// Returns `agent` with this limit relaxed by `change` meters, or as far as it stays valid.
    fn relax(self, agent: &Agent, change: f64) -> Agent {
        let mut relaxed = agent.clone();
        match self {
            Self::Step => relaxed.step += change,
            Self::Width => relaxed.radius = (agent.radius - change / 2.0).max(agent.radius / 4.0),
            Self::Height => {
                let lowest_height = relaxed.crouch_height.as_mut().unwrap_or(&mut relaxed.height);
                *lowest_height = (agent.collision_shape().height - change)
                    .max(2.0 * agent.collision_shape().corner_radius())
                    .max(agent.step);
            }
            Self::Slope => {
                let upper_bound = MAX_RELAXED_SLOPE_DEGREES.max(agent.max_slope);
                relaxed.max_slope = (agent.max_slope + change / METERS_PER_DEGREE).min(upper_bound);
            }
            Self::JumpHeight => relaxed.jump += change,
            Self::JumpSpeed => relaxed.speed += change,
        }
        relaxed
    }

    /// Compares the obstacle at `position`, which needs `change`, with the agent's limit.
    fn describe(self, context: &CheckContext, position: Point, change: f64) -> String {
        let agent = context.agent;
        let relaxed = self.relax(agent, change);
        let position = context.to_level_position(position);
        // The bisection ends slightly past the true size, which is usually a round number.
        let length = |meters: f64| context.format_length(round_to_decimals(meters, 3));
        match self {
            Self::Step => format!(
                "the ledge at {position} is {} high, and the step height is {}",
                length(relaxed.step + SKIN_WIDTH),
                length(agent.step)
            ),
            Self::Width => format!(
                "the gap at {position} is {} wide, and the agent is {} wide",
                length(2.0 * (relaxed.radius + SKIN_WIDTH)),
                length(2.0 * agent.radius)
            ),
            Self::Height => format!(
                "the headroom at {position} is {}, and the agent is {} tall",
                length(relaxed.collision_shape().height + 2.0 * SKIN_WIDTH),
                length(agent.collision_shape().height)
            ),
            Self::Slope => format!(
                "the slope at {position} is {}°, and the slope limit is {}°",
                round_to_decimals(relaxed.max_slope, 1),
                agent.max_slope
            ),
            Self::JumpHeight => format!(
                "the jump at {position} needs a jump height of {}, and the agent's is {}",
                length(relaxed.jump),
                length(agent.jump)
            ),
            Self::JumpSpeed => format!(
                "the jump at {position} needs a speed of {}/s, and the agent's is {}/s",
                length(relaxed.speed),
                length(agent.speed)
            ),
        }
    }
}

/// The result of [`find_minimal_fix`].
pub(super) struct MinimalFix {
    /// A clause with the obstacle's position and size, and the agent's limit.
    pub description: String,
    pub obstacle: Option<TriangleId>,
}

/// A straight line from the reached ground to the unreached ground.
#[derive(Clone, Copy)]
struct Crossing {
    start: Point,
    end: Point,
}

/// Finds the shortest crossings to `unreached` whose starts are more than one cell apart, shortest first.
fn find_crossings(context: &CheckContext, unreached: &Coverage) -> Vec<Crossing> {
    let coverage = context.coverage;
    let mut mover = context.create_reference_mover();
    // A position partway down a step is level with the reached ground without being any easier to reach.
    let mut is_on_walkable_ground = |feet: Point| {
        mover
            .find_ground_contact(feet, POSITION_TOLERANCE)
            .is_some_and(|ground| context.agent.is_walkable_normal(ground.normal))
    };
    let unreached_boundary = unreached.boundary.iter().map(|boundary| unreached.sample_position(boundary.sample));
    let ends: Vec<Point> = unreached_boundary.filter(|&feet| is_on_walkable_ground(feet)).collect();
    let end_tree = KdTree::new(ends.iter().copied());
    let search_bounds = unreached.bounds().expanded(Point::splat(SEARCH_MARGIN));
    let mut candidates: Vec<(f64, Crossing)> = Vec::new();
    for start in coverage.boundary.iter().map(|boundary| coverage.sample_position(boundary.sample)) {
        if search_bounds.contains(start)
            && let Some((index, distance)) = end_tree.find_nearest(start)
        {
            candidates.push((distance, Crossing { start, end: ends[index] }));
        }
    }
    candidates.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let mut crossings: Vec<Crossing> = Vec::new();
    for (_, candidate) in candidates {
        let is_distinct = |other: &Crossing| other.start.distance(candidate.start) > coverage.cell_size;
        if crossings.len() < MAX_CROSSING_COUNT && crossings.iter().all(is_distinct) {
            crossings.push(candidate);
        }
    }
    crossings
}

/// Moves along `crossing` with `limit` relaxed by `change`.
fn try_crossing(context: &CheckContext, crossing: Crossing, limit: Limit, change: f64) -> Drive {
    let Crossing { start, end } = crossing;
    let agent = &limit.relax(context.agent, change);
    let mut mover = context.reference.create_mover_for(agent);
    // The relaxed shape rests at a slightly different height.
    let rest_position = mover.drive_toward_point(&Request::walk(start, start.truncate(), Until::Rest)).end;
    if !limit.requires_jump() {
        return mover.drive_toward_point(&Request::walk(rest_position, end.truncate(), Until::Rest));
    }
    let moves = list_moves(agent, Departure::Ground);
    let strongest = moves.iter().rfind(|available| !available.definition.needs_steep_face());
    let strongest = strongest.expect("an agent with a jump height has a move");
    let (heading, distance) = (end - start).truncate().normalize_and_length();
    let required_speed = (distance + agent.radius) / strongest.ballistics.flight_time(end.z - start.z);
    let velocity = heading * required_speed.max(agent.speed / 2.0).min(agent.speed);
    mover.execute_inputs(rest_position, &strongest.plan_held_flights(end.z - start.z, velocity)[0].inputs)
}

/// Finds the smallest change in `0..=max_change` for which `succeeds` holds, given that it does for `max_change`.
fn bisect_change(max_change: f64, succeeds: impl Fn(f64) -> bool) -> f64 {
    let mut failing = 0.0;
    let mut succeeding = max_change;
    while succeeding - failing > BISECTION_TOLERANCE {
        let middle = f64::midpoint(failing, succeeding);
        if succeeds(middle) {
            succeeding = middle;
        } else {
            failing = middle;
        }
    }
    succeeding
}

/// Finds the smallest change to one limit with which the agent would get to `unreached`.
pub(super) fn find_minimal_fix(context: &CheckContext, unreached: &Coverage) -> Option<MinimalFix> {
    let height_tolerance = context.agent.radius / 3.0;
    let succeeds = |crossing: Crossing, limit: Limit, change: f64| {
        let result = try_crossing(context, crossing, limit, change);
        !matches!(result.outcome, Outcome::FellOut | Outcome::Wedged)
            && result.end.z > crossing.end.z - height_tolerance
            && unreached.locate_point(result.end, POSITION_TOLERANCE, height_tolerance).is_some()
            && context.coverage.locate_point(result.end, 0.0, height_tolerance).is_none()
    };
    let mut best: Option<(f64, Limit, Crossing)> = None;
    let mut stop_volume_entry: Option<Point> = None;
    for crossing in find_crossings(context, unreached) {
        if let Some(stop) = context.explorer.stop_volumes.find_crossing(crossing.start, crossing.end) {
            if stop_volume_entry.is_none() && succeeds(crossing, Limit::Step, 0.0) {
                stop_volume_entry = Some(crossing.start.lerp(crossing.end, stop.fraction));
            }
            continue;
        }
        for limit in Limit::ALL.into_iter().filter(|limit| context.agent.jump > 0.0 || !limit.requires_jump()) {
            let max_change = best.map_or(MAX_CHANGE, |(best_change, ..)| best_change - SKIN_WIDTH);
            if max_change > 0.0 && succeeds(crossing, limit, max_change) && !succeeds(crossing, limit, 0.0) {
                best = Some((bisect_change(max_change, |change| succeeds(crossing, limit, change)), limit, crossing));
            }
        }
    }
    let Some((change, limit, crossing)) = best else {
        let position = context.to_level_position(stop_volume_entry?);
        let description =
            format!("the way at {position} is open, but leads out of the bounds or into a deadly or exit volume");
        return Some(MinimalFix { description, obstacle: None });
    };
    let near_miss = try_crossing(context, crossing, limit, (change - NEAR_MISS_MARGIN).max(0.0));
    let position = near_miss.fall.first().copied().unwrap_or(near_miss.end);
    Some(MinimalFix {
        description: limit.describe(context, position, change),
        obstacle: near_miss.obstacle.contact.map(|(triangle, _)| triangle),
    })
}
