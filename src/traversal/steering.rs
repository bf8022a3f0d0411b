//! The closed-form horizontal motion of a flight, and the steering that takes it to a target.

use super::ballistics::Ascent;
use crate::geometry::Plan;
use crate::movement::{Action, Input, TICK};
use crate::scene::Agent;

/// The horizontal input of one flight: a takeoff velocity, and two velocities that the player steers toward in turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Steering {
    pub takeoff_velocity: Plan,
    /// Each phase's start time in seconds, and its velocity.
    pub phases: [(f64, Plan); 2],
}

/// Returns the constant acceleration that stands for steering from `velocity` toward `goal` for `seconds`.
fn estimate_acceleration(agent: &Agent, velocity: Plan, goal: Plan, seconds: f64) -> f64 {
    if agent.air_speed >= agent.speed || goal.length() <= agent.air_speed.max(velocity.length()) {
        return agent.air_control;
    }
    // This covers the same distance from rest as strafing does, whose speed grows with the root of the time.
    agent.air_control.min(4.0 / 3.0 * agent.air_speed / (TICK * seconds).sqrt())
}

/// Returns the offset and the velocity after steering from `velocity` toward `goal` for `seconds`.
fn integrate(agent: &Agent, velocity: Plan, goal: Plan, seconds: f64) -> (Plan, Plan) {
    let acceleration = estimate_acceleration(agent, velocity, goal, seconds);
    if acceleration == 0.0 {
        return (velocity * seconds, velocity);
    }
    let end_velocity = velocity.move_towards(goal, acceleration * seconds);
    let acceleration_seconds = end_velocity.distance(velocity) / acceleration;
    (end_velocity * seconds - (end_velocity - velocity) * acceleration_seconds / 2.0, end_velocity)
}

impl Steering {
    /// Creates the steering that keeps `velocity`.
    pub fn constant(velocity: Plan) -> Self {
        Self::toward(velocity, 0.0, velocity)
    }

    /// Creates the steering that keeps `takeoff_velocity` until `time`, and then steers toward `goal`.
    pub fn toward(takeoff_velocity: Plan, time: f64, goal: Plan) -> Self {
        Self { takeoff_velocity, phases: [(time, goal); 2] }
    }

    /// Returns the offset from the takeoff and the velocity at `time`, in empty space.
    pub fn compute_state(&self, agent: &Agent, time: f64) -> (Plan, Plan) {
        let [(first_time, first_goal), (second_time, second_goal)] = self.phases;
        let mut offset = self.takeoff_velocity * first_time.min(time);
        let mut velocity = self.takeoff_velocity;
        for (goal, seconds) in [(first_goal, second_time.min(time) - first_time), (second_goal, time - second_time)] {
            if seconds > 0.0 {
                let (motion, end_velocity) = integrate(agent, velocity, goal, seconds);
                (offset, velocity) = (offset + motion, end_velocity);
            }
        }
        (offset, velocity)
    }

    /// Replaces the second phase by one from `switch_time` that gets as near as possible to `target` at `arrival_time`.
    ///
    /// `target` is an offset from the takeoff. Also returns the distance by which the flight misses it.
    pub fn aim(mut self, agent: &Agent, switch_time: f64, target: Plan, arrival_time: f64) -> (Self, f64) {
        self.phases[1] = (switch_time, self.phases[0].1);
        let (offset, velocity) = self.compute_state(agent, switch_time);
        let seconds = (arrival_time - switch_time).max(0.0);
        let (direction, distance) = (target - offset - velocity * seconds).normalize_and_length();
        let solve = |acceleration: f64| {
            // A change of speed c that takes c / a seconds moves the end of the flight by c × (seconds − c / 2a).
            let slack_seconds = (seconds * seconds - 2.0 * distance / acceleration).max(0.0).sqrt();
            let goal = velocity + direction * acceleration * (seconds - slack_seconds);
            if distance > 0.0 { goal.clamp_length_max(agent.speed.max(velocity.length())) } else { velocity }
        };
        self.phases[1].1 = solve(estimate_acceleration(agent, velocity, solve(agent.air_control), seconds));
        (self, self.compute_state(agent, arrival_time).0.distance(target))
    }

    /// Combines this steering with `ascent` into the inputs of a flight.
    pub fn create_inputs(&self, ascent: &Ascent) -> Vec<Input> {
        let mut inputs = ascent.inputs.clone();
        let mut previous_goal = self.takeoff_velocity;
        let [first, second] = self.phases;
        for (time, goal) in (first.0 < second.0).then_some(first).into_iter().chain([second]) {
            if goal != previous_goal {
                let index = inputs.partition_point(|input| input.time <= time);
                inputs.insert(index, Input::new(time, Action::Steer, goal.extend(0.0)));
                previous_goal = goal;
            }
        }
        // Every input has a velocity to steer toward, so those of the ascent repeat the current one.
        let mut goal = self.takeoff_velocity;
        for input in &mut inputs {
            if input.velocity.truncate() != Plan::ZERO || input.action == Action::Steer {
                goal = input.velocity.truncate();
            }
            input.velocity = goal.extend(input.velocity.z);
        }
        inputs
    }

    /// Whether the player changes the takeoff velocity.
    pub fn is_steered(&self) -> bool {
        self.phases.iter().any(|&(_, goal)| goal != self.takeoff_velocity)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_agent() -> Agent {
        Agent { speed: 5.0, air_speed: 5.0, air_control: 10.0, ..Agent::default() }
    }

    #[test]
    fn aim_hits_a_target_behind_the_takeoff() {
        let target = Plan::new(-0.5, 1.0);
        let (steering, error) = Steering::constant(Plan::X * 2.0).aim(&create_agent(), 0.25, target, 1.5);
        assert!(error < 1e-9, "{steering:?} misses by {error}");
    }

    #[test]
    fn aim_from_rest_covers_half_the_acceleration_times_the_time_squared() {
        let (_, error) = Steering::constant(Plan::ZERO).aim(&create_agent(), 0.0, Plan::X * 3.0, 0.4);
        assert!((3.0 - error - 10.0 * 0.4 * 0.4 / 2.0).abs() < 1e-9);
    }
}
