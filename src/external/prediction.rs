//! The built-in mover's prediction of a straight walk, and its comparison with a game's trace.

use super::command::{DriveCommand, Tick};
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{Plan, Point};
use crate::movement::{Drive, Outcome};
use crate::scene::Agent;

/// A game agrees with a prediction if it ends within this distance (6 cm) of it. Engines have skin widths and jitter of
/// a few centimetres.
pub(super) const AGREEMENT_TOLERANCE: f64 = 6.0 * POSITION_TOLERANCE;

/// On open ground, a game that ends further than this (3 cm) from the straight line has slid along an obstacle.
const MAX_OPEN_GROUND_DEVIATION: f64 = AGREEMENT_TOLERANCE / 2.0;

/// A trace counts as a straight walk until it deviates from the line by more than this (2 cm).
const MAX_STRAIGHT_WALK_DEVIATION: f64 = 2.0 * POSITION_TOLERANCE;

/// A lower bound on the cosine between a walk and a wall's normal (78°). The tolerance is divided by this cosine, so
/// the bound limits it to five times its head-on value.
const MIN_APPROACH_COS: f64 = 0.2;

/// The part of a trace that precedes any fall of more than the step height.
pub(super) struct GroundedPart<'a> {
    /// The ticks up to the last one on the ground. There is at least one.
    pub ticks: &'a [Tick],
    /// Whether such a fall follows.
    pub ends_in_fall: bool,
}

impl<'a> GroundedPart<'a> {
    /// Splits `trace`, which must not be empty, at its first fall.
    pub fn find(trace: &'a [Tick], agent: &Agent) -> Self {
        let max_drop = agent.step + AGREEMENT_TOLERANCE;
        let mut last_grounded_index = 0;
        for (index, tick) in trace.iter().enumerate() {
            // A drop between two consecutive grounded ticks is the game's own snap to the ground, and not a fall.
            let was_airborne = index > last_grounded_index + 1 || !tick.on_ground;
            if was_airborne && trace[last_grounded_index].feet.z - tick.feet.z > max_drop {
                return Self { ticks: &trace[..=last_grounded_index], ends_in_fall: true };
            }
            if tick.on_ground {
                last_grounded_index = index;
            }
        }
        Self { ticks: &trace[..=last_grounded_index], ends_in_fall: false }
    }
}

/// A requested straight walk, the longer command that tests it, and the built-in mover's results for both.
pub(super) struct WalkPrediction {
    /// The start of the requested walk.
    pub start: Point,
    /// Its horizontal unit direction.
    pub direction: Plan,
    /// Its horizontal length.
    pub length: f64,
    /// The predicted result of the requested walk.
    pub expected: Drive,
    /// The command for the game, whose target is beyond the requested one.
    pub command: DriveCommand,
    /// The predicted result of a walk to the command's target that stops at the first obstacle.
    pub extended_straight: Drive,
    /// The predicted result of a walk to the command's target that slides and falls, as the game does.
    pub extended_sliding: Drive,
}

impl WalkPrediction {
    /// Returns the horizontal distance from the start to `feet`, along the walk.
    pub fn measure_progress(&self, feet: Point) -> f64 {
        (feet - self.start).truncate().dot(self.direction)
    }

    /// Returns the horizontal distance from the walk's line to `feet`.
    fn measure_deviation(&self, feet: Point) -> f64 {
        self.direction.perp_dot((feet - self.start).truncate()).abs()
    }

    /// Returns whether the game's `trace` of the command confirms the expected result of the requested walk.
    pub fn is_confirmed_by(&self, trace: &[Tick], agent: &Agent) -> bool {
        let GroundedPart { ticks, ends_in_fall } = GroundedPart::find(trace, agent);
        // Engines differ in how far a shape overhangs an edge, and in when it counts as grounded there.
        let has_left_ground = ends_in_fall || !trace[trace.len() - 1].on_ground;
        let is_at_edge = !self.extended_straight.fully_supported && has_left_ground;
        let gets_far_enough = self.reaches_expected_end(ticks) && self.slides_as_predicted(ticks);
        (gets_far_enough || is_at_edge) && !self.passes_predicted_obstacle(ticks[ticks.len() - 1].feet, agent)
    }

    fn reaches_expected_end(&self, ticks: &[Tick]) -> bool {
        // A thicker skin costs more distance along the walk when the wall is approached obliquely.
        let outward = self.extended_straight.obstacle.outward;
        let approach_cos = outward.map_or(1.0, |outward| outward.dot(self.direction).max(MIN_APPROACH_COS));
        let progress_to_obstacle =
            self.measure_progress(self.extended_straight.end) - AGREEMENT_TOLERANCE / approach_cos;
        let required_progress = self.measure_progress(self.expected.end).min(progress_to_obstacle);
        ticks.iter().any(|tick| self.measure_progress(tick.feet) >= required_progress)
    }

    /// Returns whether the game slides along a predicted wall at least to the expected end, since a thicker skin costs
    /// no distance in that direction, and does not slide where no wall is predicted.
    fn slides_as_predicted(&self, ticks: &[Tick]) -> bool {
        let is_open_ground =
            self.extended_straight.outcome == Outcome::Arrived && self.extended_straight.fully_supported;
        if is_open_ground && self.measure_deviation(ticks[ticks.len() - 1].feet) > MAX_OPEN_GROUND_DEVIATION {
            return false;
        }
        let (slide_direction, slide_length) =
            (self.extended_sliding.end - self.extended_straight.end).truncate().normalize_and_length();
        slide_length < AGREEMENT_TOLERANCE
            || !self.extended_sliding.fall.is_empty()
            || ticks.iter().any(|tick| (tick.feet - self.expected.end).truncate().dot(slide_direction) >= 0.0)
    }

    /// Returns whether the game's last grounded position is clearly beyond an obstacle that should end the walk.
    fn passes_predicted_obstacle(&self, last_feet: Point, agent: &Agent) -> bool {
        let distance_to_target = |feet: Point| self.command.target.distance(feet.truncate());
        let min_distance = match self.extended_sliding.fall.first() {
            // At a ledge, a game's shape may overhang by its whole radius.
            Some(&fall_start) => distance_to_target(fall_start) - agent.radius - AGREEMENT_TOLERANCE,
            None => distance_to_target(self.extended_sliding.end) - AGREEMENT_TOLERANCE,
        };
        self.expected.outcome != Outcome::Arrived && distance_to_target(last_feet) < min_distance
    }

    /// Returns the result of the requested walk according to the game alone: the part of `trace` that stays on the line
    /// and on the ground.
    pub fn measure_actual_walk(&self, trace: &[Tick], agent: &Agent) -> Drive {
        let GroundedPart { ticks, ends_in_fall } = GroundedPart::find(trace, agent);
        let straight_ticks =
            ticks.iter().take_while(|tick| self.measure_deviation(tick.feet) <= MAX_STRAIGHT_WALK_DEVIATION);
        let mut distance = 0.0_f64;
        let mut feet_z = self.start.z;
        let mut straight_tick_count = 0;
        for tick in straight_ticks {
            let progress = self.measure_progress(tick.feet);
            if tick.on_ground && progress > distance && distance < self.length {
                // The height is interpolated within the tick that passes the requested target.
                feet_z += (tick.feet.z - feet_z) * ((self.length - distance) / (progress - distance)).min(1.0);
                distance = progress.min(self.length);
            }
            straight_tick_count += 1;
        }
        let outcome = if distance >= self.length {
            Outcome::Arrived
        } else if ends_in_fall && straight_tick_count == ticks.len() {
            Outcome::Ledge
        } else {
            Outcome::Blocked
        };
        Drive::new((self.start.truncate() + self.direction * distance).extend(feet_z), outcome)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Builds a trace along the x axis from `(x, z, on_ground)` triples.
    fn make_trace(states: &[(f64, f64, bool)]) -> Vec<Tick> {
        states.iter().map(|&(x, z, on_ground)| Tick { feet: Point::new(x, 0.0, z), on_ground }).collect()
    }

    /// A walk of 1 m along the x axis, with a command of 1.15 m, toward a wall that stops the feet at `stop_x`.
    fn predict_blocked_walk(stop_x: f64) -> WalkPrediction {
        let blocked = Drive { fully_supported: true, ..Drive::new(Point::X * stop_x, Outcome::Blocked) };
        WalkPrediction {
            start: Point::ZERO,
            direction: Plan::X,
            length: 1.0,
            expected: blocked.clone(),
            command: DriveCommand {
                start: Point::ZERO,
                target: Plan::X * 1.15,
                ground_speed: 4.0,
                air_speed: 0.0,
                jump_speed: 0.0,
                kill_plane_z: -9.0,
                inputs: Vec::new(),
                air_control: 0.0,
            },
            extended_straight: blocked.clone(),
            extended_sliding: blocked,
        }
    }

    #[test]
    fn only_a_drop_of_more_than_a_step_is_a_fall() {
        let agent = Agent::default();
        for (drop, expected) in [(agent.step, false), (agent.step + AGREEMENT_TOLERANCE + 0.01, true)] {
            let trace = make_trace(&[(0.0, 0.0, true), (0.1, -0.1, false), (0.1, -drop, true)]);
            assert_eq!(GroundedPart::find(&trace, &agent).ends_in_fall, expected, "drop {drop}");
        }
    }

    #[test]
    fn stop_at_a_wall_is_confirmed_only_within_the_tolerance() {
        for (error, expected) in [(-0.07, false), (-0.05, true), (0.05, true), (0.07, false)] {
            let trace = make_trace(&[(0.0, 0.0, true), (0.5 + error, 0.0, true)]);
            assert_eq!(predict_blocked_walk(0.5).is_confirmed_by(&trace, &Agent::default()), expected, "error {error}");
        }
    }

    #[test]
    fn actual_walk_is_interpolated_at_the_requested_target() {
        let trace = make_trace(&[(0.0, 0.0, true), (2.0, 1.0, true)]);
        let actual = predict_blocked_walk(0.5).measure_actual_walk(&trace, &Agent::default());
        assert_eq!(actual, Drive::new(Point::new(1.0, 0.0, 0.5), Outcome::Arrived));
    }
}
