//! The closed-form vertical motion of a move in empty space, and the height and range that follow from it.

use std::f64::consts::SQRT_2;

use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{Aabb3, Plan, Point};
use crate::movement::{Action, Input};
use crate::scene::Agent;

/// The maximum descent that counts toward a move's range, in meters. It bounds the search radius in a deep level.
const MAX_DESCENT: f64 = 40.0;

/// Added to the height of the highest ledge, in meters, so that the mover decides on a ledge exactly at the limit.
const HEIGHT_MARGIN: f64 = POSITION_TOLERANCE;

/// The agent's state at the start of a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Departure {
    /// On the ground, where it can choose its horizontal velocity.
    Ground,
    /// At rest between faces that are too steep to stand on.
    Wedged,
    /// Given `velocity` by a link, which holds that velocity for `push_seconds`.
    Launched { velocity: Point, push_seconds: f64 },
}

/// The inputs that determine the height of one flight. Their horizontal velocities are not set yet.
#[derive(Clone, Debug)]
pub(crate) struct Ascent {
    pub inputs: Vec<Input>,
    /// The time at which the feet descend through the target's height, or are highest if they stay below it.
    pub arrival_time: f64,
    /// The last time at which the agent can still catch the target's ledge.
    pub latest_time: f64,
}

/// The limits of one move of one agent.
///
/// `rise` is always the height of the landing above the takeoff, in meters, and is negative for a move down.
#[derive(Clone, Copy)]
pub(crate) struct Ballistics<'a> {
    pub agent: &'a Agent,
    pub departure: Departure,
    /// The upward speed at the takeoff, in meters per second.
    pub takeoff_speed: f64,
    pub air_jump_count: u32,
    /// How much crouching in the air raises the feet, in meters.
    pub crouch_lift: f64,
    /// How far the feet can be below a ledge for the agent to still get onto it, in meters.
    pub catch_height: f64,
    /// How far short of a ledge the axis can be, in meters. The √2 is for a box.
    pub catch_distance: f64,
}

impl<'a> Ballistics<'a> {
    /// Creates the ballistics of leaving `departure` without a jump.
    pub fn from_departure(agent: &'a Agent, departure: Departure) -> Self {
        Self {
            agent,
            departure,
            takeoff_speed: if let Departure::Launched { velocity, .. } = departure { velocity.z } else { 0.0 },
            air_jump_count: 0,
            crouch_lift: 0.0,
            catch_height: agent.ledge_catch_height(),
            catch_distance: agent.max_overhang() * SQRT_2,
        }
    }

    /// Creates the ballistics of leaving `departure` with a jump, if that is on the ground.
    pub fn with_jump(agent: &'a Agent, departure: Departure) -> Self {
        let base = Self::from_departure(agent, departure);
        if departure == Departure::Ground { Self { takeoff_speed: agent.jump_speed(), ..base } } else { base }
    }

    /// Creates the ballistics of leaving `departure` with every jump that the agent has, and a crouch.
    pub fn with_all_jumps(agent: &'a Agent, departure: Departure) -> Self {
        let air_jump_count = if agent.jump > 0.0 { agent.air_jumps } else { 0 };
        let crouch_lift = if agent.jump > 0.0 { agent.crouch_jump } else { 0.0 };
        Self { air_jump_count, crouch_lift, ..Self::with_jump(agent, departure) }
    }

    /// The time for which a link holds the takeoff velocity, in seconds.
    pub fn push_seconds(&self) -> f64 {
        if let Departure::Launched { push_seconds, .. } = self.departure { push_seconds } else { 0.0 }
    }

    /// The horizontal takeoff velocity, unless the agent can choose it.
    pub fn fixed_velocity(&self) -> Option<Plan> {
        match self.departure {
            Departure::Ground => None,
            Departure::Wedged => Some(Plan::ZERO),
            Departure::Launched { velocity, .. } => Some(velocity.truncate()),
        }
    }

    /// The highest horizontal speed, in meters per second.
    fn max_speed(&self) -> f64 {
        let steering_speed = if self.agent.air_control > 0.0 { self.agent.speed } else { 0.0 };
        self.fixed_velocity().map_or(self.agent.speed, Plan::length).max(steering_speed)
    }

    /// The greatest height of the feet above the takeoff, in meters.
    pub fn apex_height(&self) -> f64 {
        self.takeoff_speed * self.push_seconds()
            + self.takeoff_speed * self.takeoff_speed / (2.0 * self.agent.gravity)
            + f64::from(self.air_jump_count) * self.agent.jump
            + self.crouch_lift
    }

    /// The height of the highest ledge that the agent can get onto, in meters.
    pub fn max_rise(&self) -> f64 {
        self.apex_height() + self.catch_height + HEIGHT_MARGIN
    }

    /// The downward speed at which each jump of the longest flight to `rise` ends. Equal speeds maximize the time.
    fn compute_final_speed(&self, rise: f64) -> f64 {
        let descent_per_jump = (self.apex_height() - rise).max(0.0) / f64::from(self.air_jump_count + 1);
        (2.0 * self.agent.gravity * descent_per_jump).sqrt()
    }

    /// The longest time from takeoff until the feet descend through `rise`, in seconds.
    pub fn flight_time(&self, rise: f64) -> f64 {
        let final_speed = self.compute_final_speed(rise);
        let air_jumps = match self.air_jump_count {
            0 => 0.0,
            count => f64::from(count) * (self.agent.jump_speed() + final_speed),
        };
        self.push_seconds() + (self.takeoff_speed + final_speed + air_jumps).max(0.0) / self.agent.gravity
    }

    /// The horizontal distance that the feet cover at full speed until they descend through `rise`, in meters.
    pub fn flight_range(&self, rise: f64) -> f64 {
        self.max_speed() * self.flight_time(rise)
    }

    /// The horizontal distance to the farthest ledge at `rise` that the agent can get onto, in meters.
    ///
    /// Unlike [`Self::flight_range`], this includes catching the ledge, and the agent's fall limit.
    pub fn ledge_range(&self, rise: f64) -> f64 {
        let max_fall = self.agent.max_fall.filter(|_| !matches!(self.departure, Departure::Launched { .. }));
        let max_descent = max_fall.unwrap_or(MAX_DESCENT).min(MAX_DESCENT);
        self.flight_range(rise.max(-max_descent) - self.catch_height) + self.catch_distance
    }

    /// Whether any position in `landing_bounds` may be in range of any position in `takeoff_bounds`.
    pub fn may_reach(&self, takeoff_bounds: &Aabb3, landing_bounds: &Aabb3) -> bool {
        let rise = landing_bounds.min.z - takeoff_bounds.max.z;
        let gap = (landing_bounds.min - takeoff_bounds.max).max(takeoff_bounds.min - landing_bounds.max);
        rise <= self.max_rise() && gap.max(Point::ZERO).truncate().length_squared() <= self.ledge_range(rise).powi(2)
    }

    /// Computes the larger of the fractions of the height and range limits that a move from `takeoff` to `ledge` needs.
    ///
    /// A result above 1 means that the ledge is out of reach.
    pub fn compute_difficulty(&self, takeoff: Point, ledge: Point) -> f64 {
        let rise = ledge.z - takeoff.z;
        let max_rise = self.max_rise();
        if rise > max_rise {
            return f64::INFINITY;
        }
        let distance = (ledge - takeoff).truncate().length();
        let range_fraction = (distance - self.catch_distance) / (self.ledge_range(rise) - self.catch_distance);
        (rise / max_rise).max(range_fraction).max(0.0)
    }

    /// Plans the longest flight to a landing at `rise`, and also the highest one if that differs.
    pub fn plan_ascents(&self, rise: f64) -> Vec<Ascent> {
        let final_speed = self.compute_final_speed(rise - self.catch_height);
        let has_choice = self.air_jump_count > 0 && final_speed > 0.0;
        [final_speed].into_iter().chain(has_choice.then_some(0.0)).map(|speed| self.plan_ascent(rise, speed)).collect()
    }

    /// Plans a flight to `rise` in which each further jump begins at the downward speed `final_speed`.
    fn plan_ascent(&self, rise: f64, final_speed: f64) -> Ascent {
        let Agent { gravity, .. } = *self.agent;
        let mut time = self.push_seconds();
        let mut upward_speed = self.takeoff_speed;
        let mut height = upward_speed * time + self.crouch_lift;
        let action = match self.departure {
            Departure::Ground if upward_speed > 0.0 => Action::Jump,
            Departure::Ground => Action::Run,
            Departure::Wedged => Action::Steer,
            Departure::Launched { .. } => Action::Launch,
        };
        let mut inputs = Vec::from_iter((time > 0.0).then(|| Input::new(0.0, Action::Push, Point::Z * upward_speed)));
        inputs.push(Input::new(time, action, Point::Z * upward_speed));
        if self.crouch_lift > 0.0 {
            inputs.push(Input::new(time + upward_speed.max(0.0) / gravity, Action::Crouch, Point::ZERO));
        }
        for _ in 0..self.air_jump_count {
            let seconds = (upward_speed + final_speed).max(0.0) / gravity;
            time += seconds;
            height += (upward_speed - gravity * seconds / 2.0) * seconds;
            upward_speed = self.agent.jump_speed();
            inputs.push(Input::new(time, Action::Jump, Point::Z * upward_speed));
        }
        let compute_descent_time = |rise: f64| {
            let downward_speed = (upward_speed * upward_speed - 2.0 * gravity * (rise - height)).max(0.0).sqrt();
            time + (upward_speed + downward_speed).max(0.0) / gravity
        };
        Ascent {
            inputs,
            arrival_time: compute_descent_time(rise),
            latest_time: compute_descent_time(rise - self.catch_height),
        }
    }
}

impl Ascent {
    /// Computes the height of the feet above the takeoff at `time`, in empty space.
    pub fn compute_height(&self, agent: &Agent, time: f64) -> f64 {
        let (mut height, mut upward_speed) = (0.0, 0.0);
        for (index, input) in self.inputs.iter().enumerate().take_while(|(_, input)| input.time <= time) {
            match input.action {
                Action::Jump | Action::Launch | Action::Push => upward_speed = input.velocity.z,
                Action::Crouch => height += agent.crouch_jump,
                Action::Steer | Action::Run | Action::Mantle => {}
            }
            let gravity = if input.action == Action::Push { 0.0 } else { agent.gravity };
            let seconds = self.inputs.get(index + 1).map_or(time, |next| next.time.min(time)) - input.time;
            height += (upward_speed - gravity * seconds / 2.0) * seconds;
            upward_speed -= gravity * seconds;
        }
        height
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOLERANCE: f64 = 1e-9;

    fn create_agent() -> Agent {
        Agent { jump: 1.25, gravity: 10.0, speed: 4.0, ..Agent::default() }
    }

    #[test]
    fn feet_are_at_the_rise_at_the_arrival_time() {
        let launched = Departure::Launched { velocity: Point::new(3.0, 0.0, 8.0), push_seconds: 0.1 };
        for (air_jumps, crouch_jump) in [(0, 0.0), (0, 0.4), (1, 0.0), (2, 0.4)] {
            let agent = Agent { air_jumps, crouch_jump, ..create_agent() };
            for (departure, rise) in [(Departure::Ground, -3.0), (Departure::Ground, 1.0), (launched, 2.0)] {
                for ascent in Ballistics::with_all_jumps(&agent, departure).plan_ascents(rise) {
                    let height = ascent.compute_height(&agent, ascent.arrival_time);
                    assert!((height - rise).abs() < TOLERANCE, "height {height} for rise {rise} with {ascent:?}");
                }
            }
        }
    }

    #[test]
    fn each_jump_adds_twice_its_time_to_apex_to_a_level_flight() {
        for air_jumps in 0..3 {
            let agent = Agent { air_jumps, ..create_agent() };
            let expected = f64::from(air_jumps + 1) * agent.speed * 2.0 * (2.0 * agent.jump / agent.gravity).sqrt();
            let actual = Ballistics::with_all_jumps(&agent, Departure::Ground).flight_range(0.0);
            assert!((actual - expected).abs() < TOLERANCE);
        }
    }

    #[test]
    fn difficulty_is_one_at_the_ledge_range() {
        let agent = create_agent();
        let ballistics = Ballistics::with_jump(&agent, Departure::Ground);
        let ledge = Point::new(ballistics.ledge_range(-2.0), 0.0, -2.0);
        assert!((ballistics.compute_difficulty(Point::ZERO, ledge) - 1.0).abs() < TOLERANCE);
    }
}
