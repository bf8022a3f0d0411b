//! The traits through which a game's movement code is called, and the tick loop that connects the two.

use super::command::{DriveCommand, TICK, Tick, Trace};
use crate::geometry::tolerance::SKIN_WIDTH;
use crate::geometry::{Plan, Point};
use crate::movement::{Abilities, Action};

// These limits are part of the protocol, so that every adapter ends a move at the same tick.

/// A move ends after this many ticks, which is one minute.
const MAX_TICK_COUNT: usize = 3600;

/// A move ends after this many consecutive ticks without progress.
const MAX_IDLE_TICK_COUNT: usize = 4;

/// A tick makes progress if it gains at least this distance (0.5 mm).
const MIN_TICK_PROGRESS: f64 = SKIN_WIDTH / 2.0;

/// A game's character controller that runs in this process. Positions are in world space: metres, right-handed, z up.
pub trait Controller: Send {
    /// Teleports the agent to `feet`, at rest, and onto any ground just below it.
    ///
    /// This must clear all state from earlier ticks, such as the velocity, the contacts and the ground flag, so that a
    /// move does not depend on the moves before it.
    fn place(&mut self, feet: Point) -> Tick;

    /// Simulates one [`TICK`] at the horizontal `velocity`, under gravity. If `jump_speed` is not 0, the agent takes
    /// off at that upward speed. Both are in metres per second.
    fn tick(&mut self, velocity: Plan, jump_speed: f64) -> Tick;

    /// Presses the game's button for a crouch in the air, or for a mantle in the horizontal `direction`. The game
    /// performs the action during the following ticks. The default does nothing.
    fn begin_action(&mut self, action: Action, direction: Plan) {
        let _ = (action, direction);
    }
}

/// A backend: one running copy of a game's movement code, which executes whole moves. Every [`Controller`] is one.
pub trait Backend: Send {
    /// Executes `commands` independently of each other, and returns one non-empty trace for each.
    ///
    /// # Errors
    ///
    /// Returns a message for the user if the backend has failed. That ends the exploration.
    fn execute_commands(&mut self, commands: &[DriveCommand]) -> Result<Vec<Trace>, String>;

    /// Returns what the backend can do besides walking. The default is every input.
    fn abilities(&self) -> Abilities {
        Abilities { jumps: true, steers: true, crouch_jumps: true, mantles: true, ..Abilities::default() }
    }

    /// Steers the game's own player from `start` through `waypoints`, using only input events. The player jumps toward
    /// each waypoint whose flag is set.
    ///
    /// Returns the position at which the player reached each waypoint. If the player fails to reach one, the position
    /// at which it gave up is the last in the list.
    ///
    /// # Errors
    ///
    /// Returns a message for the user if the backend has failed or, as by default, does not support input events.
    fn play_route(&mut self, start: Point, waypoints: &[(Point, bool)]) -> Result<Vec<Point>, String> {
        let _ = (start, waypoints);
        Err("this mover does not support replay by input".into())
    }
}

impl<C: Controller> Backend for C {
    fn execute_commands(&mut self, commands: &[DriveCommand]) -> Result<Vec<Trace>, String> {
        Ok(commands.iter().map(|command| simulate_command(self, command)).collect())
    }
}

/// Executes `command` tick by tick, as `docs/protocol.md` specifies.
fn simulate_command(controller: &mut impl Controller, command: &DriveCommand) -> Trace {
    let mut state = controller.place(command.start);
    let mut trace = vec![state];
    let mut idle_tick_count = 0;
    let mut air_velocity = command.direction() * command.air_speed;
    let mut pending = &command.inputs[..];
    let mut current_input = None;
    let mut air_seconds = 0.0;
    while trace.len() <= MAX_TICK_COUNT && idle_tick_count < MAX_IDLE_TICK_COUNT && state.feet.z > command.kill_plane_z
    {
        let to_target = command.target - state.feet.truncate();
        let mut jump_speed = if trace.len() == 1 { command.jump_speed } else { 0.0 };
        while let Some(input) = pending.first().filter(|input| input.time <= air_seconds + TICK / 2.0) {
            match input.action {
                Action::Jump | Action::Launch => jump_speed = input.velocity.z,
                Action::Crouch | Action::Mantle => {
                    controller.begin_action(input.action, input.velocity.truncate().normalize_or_zero());
                }
                Action::Steer | Action::Run | Action::Push => {}
            }
            (current_input, pending) = (Some(input), &pending[1..]);
        }
        if let Some(input) = current_input.filter(|input| input.action == Action::Push) {
            jump_speed = input.velocity.z;
        }
        let is_walking = state.on_ground && jump_speed == 0.0;
        let has_landed = air_seconds > 0.0 && !command.inputs.is_empty();
        if is_walking && (has_landed || to_target.dot(command.direction()) <= SKIN_WIDTH) {
            break;
        }
        let velocity = if is_walking {
            (to_target / TICK).clamp_length_max(command.ground_speed)
        } else {
            air_seconds += TICK;
            if let Some(input) = current_input {
                air_velocity = air_velocity.move_towards(input.velocity.truncate(), command.air_control * TICK);
            }
            air_velocity
        };
        let next_state = controller.tick(velocity, jump_speed);
        // On the ground only approaching the target is progress. In the air any motion is.
        let progress = if is_walking && next_state.on_ground {
            to_target.length() - command.target.distance(next_state.feet.truncate())
        } else {
            next_state.feet.distance(state.feet)
        };
        idle_tick_count = if progress < MIN_TICK_PROGRESS { idle_tick_count + 1 } else { 0 };
        state = next_state;
        trace.push(state);
    }
    trace
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A controller on an endless floor with a wall at `wall_x`.
    struct FlatController {
        feet: Point,
        wall_x: f64,
    }

    impl Controller for FlatController {
        fn place(&mut self, feet: Point) -> Tick {
            self.feet = feet;
            Tick { feet, on_ground: true }
        }

        fn tick(&mut self, velocity: Plan, _jump_speed: f64) -> Tick {
            self.feet.x = (self.feet.x + velocity.x * TICK).min(self.wall_x);
            Tick { feet: self.feet, on_ground: true }
        }
    }

    /// Walks toward `target_x` at 0.1 m for each tick.
    fn walk_east(target_x: f64, wall_x: f64) -> Trace {
        let toward = Plan::X * target_x;
        let command = DriveCommand {
            start: Point::ZERO,
            target: toward,
            ground_speed: 0.1 / TICK,
            air_speed: 0.0,
            jump_speed: 0.0,
            kill_plane_z: -1.0,
            inputs: Vec::new(),
            air_control: 0.0,
        };
        simulate_command(&mut FlatController { feet: Point::ZERO, wall_x }, &command)
    }

    #[test]
    fn last_tick_does_not_overshoot_the_target() {
        let trace = walk_east(0.25, f64::MAX);
        assert_eq!(trace.len(), 1 + 3);
        assert!((trace[3].feet.x - 0.25).abs() < 1e-12);
    }

    #[test]
    fn blocked_move_ends_after_the_idle_ticks() {
        assert_eq!(walk_east(1.0, 0.15).len(), 1 + 2 + MAX_IDLE_TICK_COUNT);
    }

    #[test]
    fn long_move_ends_at_the_tick_limit() {
        assert_eq!(walk_east(1000.0, f64::MAX).len(), 1 + MAX_TICK_COUNT);
    }
}
