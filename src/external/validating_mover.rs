//! The mover that tests the built-in mover's predictions against a game.
//!
//! Engines have skin widths, hover heights and jitter of a few centimetres, which is too much for tracing a contour to
//! within 1 cm. So where the game agrees with the built-in mover to within a tolerance, the mover returns the built-in
//! result with all its hints. Where the game disagrees, the mover returns what the game did.

use super::backend_pool::BackendPool;
use super::command::DriveCommand;
use super::prediction::{AGREEMENT_TOLERANCE, GroundedPart, WalkPrediction};
use crate::controller::BuiltinMover;
use crate::geometry::tolerance::SKIN_WIDTH;
use crate::geometry::{Plan, Point};
use crate::movement::{Action, Drive, Input, MovementMode, Mover, Outcome, RUN_UP_SECONDS, Request, Until};

/// A walk command goes this much (15 cm) further than the request. Otherwise a game could confirm a walk that is
/// shorter than the agreement tolerance without moving.
const COMMAND_EXTENSION: f64 = 2.5 * AGREEMENT_TOLERANCE;

/// The distance (2 mm) to the target of a jump command. The target only gives the direction, and the move ends on
/// landing because the agent has then passed it.
const JUMP_TARGET_DISTANCE: f64 = 2.0 * SKIN_WIDTH;

/// The air speed, in metres per second, with which a move is repeated if it ended at rest without being grounded.
const RETRY_AIR_SPEED: f64 = 0.5;

/// The result of testing a straight walk.
enum WalkValidation {
    /// The game confirmed this prediction.
    Confirmed(Drive),
    /// The game contradicted the prediction, and did this.
    Contradicted(Drive),
}

/// Returns the supported position of `predictor` that corresponds to the game's position `feet`, if there is one.
fn snap_to_supported_position(predictor: &mut BuiltinMover, feet: Point) -> Option<Point> {
    predictor
        .find_ground_contact(feet, AGREEMENT_TOLERANCE)
        .filter(|ground| ground.is_supported)
        .map(|ground| ground.feet)
}

/// Predicts the straight walk from `start` toward `target`, and chooses the command that tests it.
fn predict_walk(pool: &BackendPool, predictor: &mut BuiltinMover, start: Point, target: Plan) -> WalkPrediction {
    let mut predict = |target: Plan, until: Until| predictor.drive_toward_point(&Request::walk(start, target, until));
    let (direction, length) = (target - start.truncate()).normalize_and_length();
    let expected = predict(target, Until::FirstObstacle);
    let mut command_start = start;
    let mut extension = COMMAND_EXTENSION;
    if !expected.fully_supported {
        // A game cannot be teleported halfway up a step, so it gets a run-up, and enough distance to finish the step.
        let radius = pool.agent().radius;
        command_start = predict(start.truncate() - direction * radius, Until::FirstObstacle).end;
        extension = extension.max(radius);
    }
    let command_target = start.truncate() + direction * (length + extension);
    WalkPrediction {
        start,
        direction,
        length,
        expected,
        command: pool.make_walk_command(command_start, command_target),
        extended_straight: predict(command_target, Until::FirstObstacle),
        extended_sliding: predict(command_target, Until::Rest),
    }
}

/// Tests the prediction of `predictor` for the straight walk of `request`. The explorer also needs to know whether the
/// walk back works, so both go to the game in one batch. Returns `None` if the run has been aborted.
fn validate_walk(pool: &BackendPool, predictor: &mut BuiltinMover, request: &Request) -> Option<WalkValidation> {
    let agent = pool.agent();
    let supported_start = snap_to_supported_position(predictor, request.from);
    let forward = predict_walk(pool, predictor, supported_start.unwrap_or(request.from), request.toward);
    let has_moved = supported_start.is_some() && forward.measure_progress(forward.expected.end) > SKIN_WIDTH;
    let backward = has_moved.then(|| predict_walk(pool, predictor, forward.expected.end, forward.start.truncate()));

    // The game may have reached a position that the predictor cannot stand at. Its run-up is meaningless there.
    let command_start = if supported_start.is_some() { forward.command.start } else { request.from };
    let mut commands = vec![DriveCommand { start: command_start, ..forward.command.clone() }];
    commands.extend(backward.as_ref().map(|backward| backward.command.clone()));
    let traces = pool.query(&commands)?;

    if supported_start.is_none() || !forward.is_confirmed_by(&traces[0], agent) {
        let mut actual = forward.measure_actual_walk(&traces[0], agent);
        actual.end = snap_to_supported_position(predictor, actual.end).unwrap_or(actual.end);
        return Some(WalkValidation::Contradicted(actual));
    }
    let is_backward_confirmed = backward.is_none_or(|backward| backward.is_confirmed_by(&traces[1], agent));
    let reversible = forward.expected.reversible && is_backward_confirmed;
    Some(WalkValidation::Confirmed(Drive { reversible, ..forward.expected }))
}

/// Returns whether the `actual` end of a move that slides and falls agrees with the `expected` one, for an agent of
/// `radius`. Where an engine lands depends on how it leaves the ledge, so a fall has a tolerance of one agent width.
fn ends_agree(expected: &Drive, actual: &Drive, radius: f64) -> bool {
    if expected.outcome == Outcome::FellOut || actual.outcome == Outcome::FellOut {
        return expected.outcome == actual.outcome;
    }
    let error = actual.end - expected.end;
    let horizontal_tolerance = if expected.fall.is_empty() { 0.0 } else { 2.0 * radius };
    error.truncate().length() <= horizontal_tolerance && error.z.abs() <= radius
}

/// One thread's mover for a game. Every method that returns an `Option` returns `None` if the run has been aborted.
pub(super) struct ValidatingMover<'a> {
    pool: &'a BackendPool<'a>,
    /// The built-in mover for the agent.
    predictor: BuiltinMover<'a>,
    /// The built-in mover with a much higher slope limit. It is a second prediction, for games that ignore the limit.
    steep_slope_predictor: BuiltinMover<'a>,
}

impl<'a> ValidatingMover<'a> {
    /// Creates a mover that sends its commands to `pool`.
    pub fn new(
        pool: &'a BackendPool<'a>,
        predictor: BuiltinMover<'a>,
        steep_slope_predictor: BuiltinMover<'a>,
    ) -> Self {
        Self { pool, predictor, steep_slope_predictor }
    }

    /// Returns the first prediction of a straight walk that the game confirms, or else what the game did.
    fn walk_straight(&mut self, request: &Request) -> Option<Drive> {
        let actual = match validate_walk(self.pool, &mut self.predictor, request)? {
            WalkValidation::Confirmed(expected) => return Some(expected),
            WalkValidation::Contradicted(actual) => actual,
        };
        match validate_walk(self.pool, &mut self.steep_slope_predictor, request)? {
            WalkValidation::Confirmed(expected) => Some(expected),
            WalkValidation::Contradicted(_) => Some(actual),
        }
    }

    /// Makes a move that may slide or fall.
    fn move_until_rest(&mut self, request: &Request) -> Option<Drive> {
        let start = snap_to_supported_position(&mut self.predictor, request.from).unwrap_or(request.from);
        // A walk that arrives must have the same result with either stop condition.
        if request.mode == MovementMode::Walk
            && request.toward != start.truncate()
            && !self.predicts_fall(start, request.toward)
        {
            let walk = self.walk_straight(request)?;
            if walk.outcome == Outcome::Arrived {
                return Some(walk);
            }
        }

        let request = Request { from: start, ..*request };
        let expected = self.predictor.drive_toward_point(&request);
        let mut command = self.pool.make_walk_command(request.from, request.toward);
        // An engine's shape may overhang a ledge further before it falls.
        if !expected.fall.is_empty() {
            command.target += command.direction() * AGREEMENT_TOLERANCE;
        }
        let mut actual = self.execute_command(&command)?;
        // An engine can hold a shape in place without calling it grounded. A player would keep pushing from there.
        if actual.outcome == Outcome::Wedged && command.direction() != Plan::ZERO {
            actual = self.execute_command(&DriveCommand { air_speed: RETRY_AIR_SPEED, ..command })?;
        }
        // A predicted arrival is not used, because the game has just failed that walk above.
        if expected.outcome != Outcome::Arrived && ends_agree(&expected, &actual, self.pool.agent().radius) {
            Some(Drive { reversible: false, ..expected })
        } else {
            Some(actual)
        }
    }

    /// Returns whether the predictor stands at `start` and falls on its walk toward `target`.
    fn predicts_fall(&mut self, start: Point, target: Plan) -> bool {
        snap_to_supported_position(&mut self.predictor, start).is_some()
            && !self.predictor.drive_toward_point(&Request::walk(start, target, Until::Rest)).fall.is_empty()
    }

    /// Returns the predicted flight if the game confirms it, or else what the game did.
    fn fly(&mut self, start: Point, inputs: &[Input]) -> Option<Drive> {
        let start = snap_to_supported_position(&mut self.predictor, start).unwrap_or(start);
        let first = inputs.first()?;
        let takeoff_velocity = if first.action == Action::Steer { Point::ZERO } else { first.velocity };
        let velocity = takeoff_velocity.truncate();
        let is_run = first.action == Action::Run;
        let offset =
            if is_run { velocity * RUN_UP_SECONDS } else { velocity.normalize_or_zero() * JUMP_TARGET_DISTANCE };
        let walk = self.pool.make_walk_command(start, start.truncate() + offset);
        let command = DriveCommand {
            ground_speed: if is_run { velocity.length() } else { walk.ground_speed },
            air_speed: velocity.length(),
            jump_speed: takeoff_velocity.z.max(0.0),
            inputs: if inputs.len() > 1 || first.action == Action::Steer { inputs.to_vec() } else { Vec::new() },
            ..walk
        };
        let expected = self.predictor.execute_inputs(start, inputs);
        let actual = self.execute_command(&command)?;
        let is_confirmed =
            expected.outcome != Outcome::Arrived && ends_agree(&expected, &actual, self.pool.agent().radius);
        Some(if is_confirmed { expected } else { actual })
    }

    /// Sends `command` to the game, and returns the result according to its trace alone.
    fn execute_command(&mut self, command: &DriveCommand) -> Option<Drive> {
        let trace = self.pool.query(std::slice::from_ref(command))?.swap_remove(0);
        let last_tick = trace[trace.len() - 1];
        let grounded_part = GroundedPart::find(&trace, self.pool.agent());
        let airborne_ticks = if command.jump_speed > 0.0 || !trace[0].on_ground {
            &trace[..]
        } else if grounded_part.ends_in_fall || !last_tick.on_ground {
            &trace[grounded_part.ticks.len() - 1..]
        } else {
            &[]
        };
        let supported_end = snap_to_supported_position(&mut self.predictor, last_tick.feet);
        let outcome = if last_tick.feet.z <= command.kill_plane_z {
            Outcome::FellOut
        } else if !last_tick.on_ground && supported_end.is_none() {
            Outcome::Wedged
        } else if airborne_ticks.is_empty() {
            Outcome::Blocked
        } else {
            Outcome::Landed
        };
        let trajectory = airborne_ticks.iter().map(|tick| tick.feet).collect();
        Some(Drive { fall: trajectory, ..Drive::new(supported_end.unwrap_or(last_tick.feet), outcome) })
    }
}

impl Mover for ValidatingMover<'_> {
    fn drive_toward_point(&mut self, request: &Request) -> Drive {
        let is_straight_walk = request.until == Until::FirstObstacle
            && request.mode == MovementMode::Walk
            && request.toward != request.from.truncate();
        let result = if is_straight_walk { self.walk_straight(request) } else { self.move_until_rest(request) };
        result.unwrap_or_else(|| Drive::new(request.from, Outcome::Stalled))
    }

    fn execute_inputs(&mut self, start: Point, inputs: &[Input]) -> Drive {
        self.fly(start, inputs).unwrap_or_else(|| Drive::new(start, Outcome::Stalled))
    }

    fn prove_ring_has_no_hole(&mut self, ring: &[Point]) -> bool {
        self.predictor.prove_ring_has_no_hole(ring)
    }
}
