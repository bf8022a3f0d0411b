//! The hardest section of a route, which is probably where it leaves the intended ground.
//!
//! A level does not state which ground is intended. Designers build well within the agent's limits, though, so the
//! move that comes closest to a limit is the most likely to be an accident.
//!
//! A move's *difficulty* is the fraction of a limit that it uses. Jumps add 1, so that they outrank all other moves.

use super::context::CheckContext;
use super::phrases::format_name_list;
use crate::controller::{BuiltinMover, GroundContact};
use crate::geometry::{Plan, Point, round_to_decimals};
use crate::level::TriangleId;
use crate::movement::{Drive, Mover, Outcome, Request, Until};
use crate::route::{Route, WaypointAction};
use crate::traversal::{Ballistics, Departure};

/// Hard moves that are closer than this along the route, in meters, form one section.
const MAX_SECTION_GAP: f64 = 2.5;

/// Easier moves than this are ordinary, such as stairs with steps of under half the step limit.
const MIN_DIFFICULTY: f64 = 0.45;

/// The fixed difficulties of the moves that have no limit to compare with, from least to most suspicious.
const SWIM_DIFFICULTY: f64 = 0.5;
const DROP_DIFFICULTY: f64 = 0.6;
const CROUCH_DIFFICULTY: f64 = 0.8;
const PAD_STEERING_DIFFICULTY: f64 = 0.9;

/// Walks are replayed in this many substeps per agent radius, so that each stair step is measured on its own.
const SUBSTEPS_PER_RADIUS: f64 = 4.0;

/// A rise of more than this multiple of what the steepest walkable slope gives is a step.
const MIN_STEP_RISE_FACTOR: f64 = 1.5;

/// A move with at least [`MIN_DIFFICULTY`].
struct HardMove {
    position: Point,
    /// The distance walked since the route's start, in meters.
    route_distance: f64,
    difficulty: f64,
    /// A verb phrase that follows "it".
    action: String,
    triangles: Vec<TriangleId>,
}

/// The run of consecutive hard moves that contains the hardest move of a route.
pub(super) struct HardestSection {
    /// Where the section begins.
    pub position: Point,
    pub triangles: Vec<TriangleId>,
    /// The hardest move, as a verb phrase that follows "it".
    action: String,
    /// The number of jumps on the whole route.
    jump_count: usize,
}

impl HardestSection {
    /// Describes the section in one or two sentences.
    pub fn describe(&self, context: &CheckContext) -> String {
        let objects = context.level.group_into_parts(self.triangles.iter().copied());
        let names = format_name_list(objects.into_iter().map(|object| object.name));
        let object_clause = if names.is_empty() { String::new() } else { format!(", using {names}") };
        let jumps = match self.jump_count {
            0 => String::new(),
            1 => "The easiest route has one jump. ".into(),
            count => format!("The easiest route has {count} jumps. "),
        };
        let position = context.to_level_position(self.position);
        format!("{jumps}The hardest move on the route is at {position}, where it {}{object_clause}.", self.action)
    }
}

/// Replays a route with the reference mover and records its hard moves.
struct RouteAnalyzer<'a> {
    context: CheckContext<'a>,
    mover: BuiltinMover<'a>,
    position: Point,
    route_distance: f64,
    ground: Option<GroundContact>,
    hard_moves: Vec<HardMove>,
}

impl RouteAnalyzer<'_> {
    /// Records a move at the current position, if it is hard. `describe` runs only then.
    fn record_move(
        &mut self,
        difficulty: f64,
        describe: impl FnOnce() -> String,
        triangles: impl IntoIterator<Item = TriangleId>,
    ) {
        if difficulty >= MIN_DIFFICULTY {
            self.hard_moves.push(HardMove {
                position: self.position,
                route_distance: self.route_distance,
                difficulty,
                action: describe(),
                triangles: triangles.into_iter().collect(),
            });
        }
    }

    /// Walks by `offset` without changing the current position.
    fn try_walk(&mut self, offset: Plan) -> Drive {
        let target = self.position.truncate() + offset;
        self.mover.drive_toward_point(&Request::walk(self.position, target, Until::FirstObstacle))
    }

    fn analyze_jump(&mut self, landing: Point) {
        let context = self.context;
        let landing_ground = context.find_ground(&mut self.mover, landing);
        let ground_height = |ground: Option<GroundContact>, feet: Point| ground.map_or(feet.z, |ground| ground.point.z);
        let rise = ground_height(landing_ground, landing) - ground_height(self.ground, self.position);
        let distance = (landing - self.position).truncate().length();
        let height_fraction = rise / context.agent.jump.max(context.agent.step);
        let range_fraction = distance / Ballistics::with_jump(context.agent, Departure::Ground).flight_range(rise);
        let describe = || {
            if height_fraction > range_fraction {
                format!("jumps {} up", context.format_length(round_to_decimals(rise, 2)))
            } else if distance < -rise {
                format!("jumps {} down", context.format_length(round_to_decimals(-rise, 2)))
            } else {
                format!("jumps {} across", context.format_length(round_to_decimals(distance, 1)))
            }
        };
        self.record_move(
            1.0 + height_fraction.max(range_fraction),
            describe,
            landing_ground.map(|ground| ground.triangle),
        );
    }

    fn analyze_crouch(&mut self, target: Point) {
        let request =
            Request { upright: true, ..Request::walk(self.position, target.truncate(), Until::FirstObstacle) };
        let upright_walk = self.mover.drive_toward_point(&request);
        self.analyze_walk(upright_walk.end);
        let ceiling = upright_walk.obstacle.contact.map(|(triangle, _)| triangle);
        self.record_move(CROUCH_DIFFICULTY, || "crouches".into(), ceiling);
        self.analyze_walk(target);
    }

    fn analyze_walk(&mut self, target: Point) {
        let start = self.position;
        let substep_count = (start.distance(target) / self.context.agent.radius * SUBSTEPS_PER_RADIUS).ceil();
        for index in 1..=substep_count as usize {
            let offset = (start.lerp(target, index as f64 / substep_count) - self.position).truncate();
            let next_position = self.try_walk(offset).end;
            let next_ground = self.context.find_ground(&mut self.mover, next_position);
            if let (Some(before), Some(after)) = (self.ground, next_ground) {
                self.analyze_climb(after.point.z - before.point.z, offset.length(), after.triangle);
            }
            self.analyze_clearance(offset.perp().normalize_or_zero());
            self.position = next_position;
            self.ground = next_ground;
            self.route_distance += offset.length();
        }
    }

    /// Rates a substep that gains `rise` over the horizontal distance `run` and ends on `triangle`.
    fn analyze_climb(&mut self, rise: f64, run: f64, triangle: TriangleId) {
        let context = self.context;
        let agent = context.agent;
        let slope = context.slope_degrees(triangle);
        if rise > run * agent.max_slope.to_radians().tan() * MIN_STEP_RISE_FACTOR {
            let describe = || format!("steps up {}", context.format_length(rise));
            self.record_move(rise / agent.step.max(rise), describe, [triangle]);
        } else if rise > 0.0 && slope <= agent.max_slope {
            let describe = || format!("climbs a slope of {}°", round_to_decimals(slope, 0));
            self.record_move((slope / agent.max_slope).powi(2), describe, [triangle]);
        }
    }

    /// Rates the free width along the unit vector `lateral`, if there are walls on both sides.
    fn analyze_clearance(&mut self, lateral: Plan) {
        let context = self.context;
        let radius = context.agent.radius;
        let probes = [1.0, -1.0].map(|sign| self.try_walk(lateral * sign * radius));
        if probes.iter().all(|probe| probe.outcome == Outcome::Blocked) {
            let clearance = probes[0].end.distance(probes[1].end);
            let walls = probes.iter().filter_map(|probe| probe.obstacle.contact).map(|(triangle, _)| triangle);
            let describe = || format!("gets through a gap with {} to spare", context.format_length(clearance));
            self.record_move(1.0 - clearance / radius / 2.0, describe, walls);
        }
    }
}

fn find_hard_moves(context: &CheckContext, route: &Route) -> Vec<HardMove> {
    let Some(first) = route.0.first() else { return Vec::new() };
    let mut analyzer = RouteAnalyzer {
        context: *context,
        mover: context.create_reference_mover(),
        position: first.position,
        route_distance: 0.0,
        ground: None,
        hard_moves: Vec::new(),
    };
    let mut previous_action = first.action;
    for waypoint in &route.0 {
        match (previous_action, waypoint.action) {
            (_, WaypointAction::Walk) => analyzer.analyze_walk(waypoint.position),
            (_, WaypointAction::Crouch) => analyzer.analyze_crouch(waypoint.position),
            (WaypointAction::Drop | WaypointAction::Run, WaypointAction::Land) => {
                let height = analyzer.position.z - waypoint.position.z;
                let ledge = analyzer.ground.map(|ground| ground.triangle);
                analyzer.record_move(DROP_DIFFICULTY, || format!("drops {}", context.format_length(height)), ledge);
            }
            (WaypointAction::Jump, WaypointAction::Land) => analyzer.analyze_jump(waypoint.position),
            (WaypointAction::Throw, WaypointAction::Land) => {
                analyzer.record_move(PAD_STEERING_DIFFICULTY, || "steers off a jump pad".into(), None)
            }
            (_, WaypointAction::Swim) => analyzer.record_move(SWIM_DIFFICULTY, || "swims".into(), None),
            _ => {}
        }
        // During a flight the position stays at the takeoff, which the landing is then compared with.
        if !matches!(
            waypoint.action,
            WaypointAction::Drop | WaypointAction::Run | WaypointAction::Jump | WaypointAction::Throw
        ) {
            analyzer.position = waypoint.position;
            analyzer.ground = context.find_ground(&mut analyzer.mover, waypoint.position);
        }
        previous_action = waypoint.action;
    }
    analyzer.hard_moves
}

/// Finds the hardest section of `route`. Returns `None` if the route has no hard move.
pub(super) fn find_hardest_section(context: &CheckContext, route: &Route) -> Option<HardestSection> {
    let hard_moves = find_hard_moves(context, route);
    let max_difficulty =
        |section: &[HardMove]| section.iter().map(|hard_move| hard_move.difficulty).fold(0.0, f64::max);
    let sections = hard_moves.chunk_by(|a, b| b.route_distance - a.route_distance < MAX_SECTION_GAP);
    // Rounding lets the last of several equally hard sections win, which is the one nearest to the destination.
    let section = sections
        .max_by(|a, b| round_to_decimals(max_difficulty(a), 2).total_cmp(&round_to_decimals(max_difficulty(b), 2)))?;
    let hardest_move = section.iter().find(|hard_move| hard_move.difficulty == max_difficulty(section))?;
    Some(HardestSection {
        position: section[0].position,
        triangles: section.iter().flat_map(|hard_move| hard_move.triangles.iter().copied()).collect(),
        action: hardest_move.action.clone(),
        jump_count: route.0.iter().filter(|waypoint| waypoint.action == WaypointAction::Jump).count(),
    })
}
