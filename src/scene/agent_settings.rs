//! An agent as a scene file gives it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agent::Agent;
use super::preset::Preset;
use super::validation::Validation;
use crate::collision::Shape;
use crate::geometry::CoordinateSystem;

/// The speed of an agent that jumps or mantles and has no `speed`, in meters per second.
const DEFAULT_JUMP_SPEED: f64 = 5.0;

/// The air control of an agent that has a speed and no preset, in meters per second squared.
const DEFAULT_AIR_CONTROL: f64 = 10.0;

/// The largest `air_jumps`.
const MAX_AIR_JUMP_COUNT: u32 = 8;

/// The lowest height of any agent, in meters.
const MIN_HEIGHT: f64 = 0.1;

/// The largest `max_fall`, in meters.
const MAX_FALL_HEIGHT: f64 = 1e4;

/// An agent, in level units. Omitted values come from its preset, or else from a person who does not jump.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    /// A name that is unique among the agents. The default is the preset's name, or `player`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// An engine's default player, which supplies the omitted values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<Preset>,
    /// The collision shape. The default is a capsule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
    /// Half the width, in level units. The default is 0.3 m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<f64>,
    /// The height from feet to head, in level units. The default is 1.8 m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<f64>,
    /// The height of the highest step that the agent walks up, in level units. The default is 0.4 m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<f64>,
    /// The steepest slope that the agent stands on, in degrees from 1 to 89. The default is 45.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_slope: Option<f64>,
    /// How high the feet rise in a jump, in level units. The default is 0, which disables jumping.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jump: Option<f64>,
    /// The top horizontal speed in the air, in level units per second. With a speed, the agent also runs off ledges.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<f64>,
    /// The horizontal acceleration in the air and on faces too steep to stand on, in level units per second squared.
    /// The default is 10 m/s². With 0, every flight is a fixed arc.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub air_control: Option<f64>,
    /// The speed up to which air control has its full effect, in level units per second. Beyond it the agent gains speed
    /// only by strafing, as in Quake. The default is `speed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub air_speed: Option<f64>,
    /// The number of further jumps in one flight: 1 for a double jump. The default is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub air_jumps: Option<u32>,
    /// How much crouching in the air raises the feet, in level units. The default is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crouch_jump: Option<f64>,
    /// The highest ledge above the feet, on the ground or in flight, that the agent pulls itself onto, in level units.
    /// The default is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mantle: Option<f64>,
    /// Whether a face that is too steep to stand on turns horizontal speed into height, as in Quake.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slope_boost: Option<bool>,
    /// The downward acceleration, as a positive number in level units per second squared. The default is 9.81 m/s².
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gravity: Option<f64>,
    /// The height when crouching, in level units. 0 disables crouching.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crouch_height: Option<f64>,
    /// The height of the longest fall that the agent survives, in level units. By default it survives any fall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_fall: Option<f64>,
    /// Whether the agent also steps up while it descends from a jump, as in Quake 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps_in_air: Option<bool>,
    /// Whether the agent swims in water volumes, which is the default. If not, it walks on the bottom.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swims: Option<bool>,
    /// The highest bank above the water that a swimmer climbs out onto, in level units. The default is `step`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub water_jump: Option<f64>,
    /// The height of the eye above the feet, in level units. The default is 90% of the height.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eye: Option<f64>,
}

impl AgentSettings {
    /// Converts the settings to meters and fills in the omitted values.
    pub fn resolve(&self, coordinate_system: &CoordinateSystem) -> Agent {
        let defaults = self.preset.map_or_else(Agent::default, Preset::agent);
        let to_meters = |units: Option<f64>| units.map(|units| units / coordinate_system.units_per_meter);
        let height = to_meters(self.height).unwrap_or(defaults.height);
        let jump = to_meters(self.jump).unwrap_or(defaults.jump);
        let scale_to_height = |length: f64| length * height / defaults.height;
        let mantle = to_meters(self.mantle).unwrap_or(defaults.mantle);
        let needs_speed = (jump > 0.0 || mantle > 0.0) && defaults.speed == 0.0;
        let speed = to_meters(self.speed).unwrap_or(if needs_speed { DEFAULT_JUMP_SPEED } else { defaults.speed });
        let default_air_control = if self.preset.is_some() { defaults.air_control } else { DEFAULT_AIR_CONTROL };
        // A preset's limit applies only if it is below its own speed. Otherwise the limit follows `speed`.
        let default_air_speed = if defaults.air_speed < defaults.speed { defaults.air_speed.min(speed) } else { speed };
        let crouch_height = to_meters(self.crouch_height).or(defaults.crouch_height.map(scale_to_height));
        Agent {
            name: self.name.clone().unwrap_or(defaults.name),
            shape: self.shape.unwrap_or(defaults.shape),
            radius: to_meters(self.radius).unwrap_or(defaults.radius),
            height,
            step: to_meters(self.step).unwrap_or(defaults.step),
            max_slope: self.max_slope.unwrap_or(defaults.max_slope),
            jump,
            speed,
            air_control: if speed > 0.0 { to_meters(self.air_control).unwrap_or(default_air_control) } else { 0.0 },
            air_speed: to_meters(self.air_speed).filter(|_| speed > 0.0).unwrap_or(default_air_speed),
            air_jumps: self.air_jumps.unwrap_or(defaults.air_jumps),
            crouch_jump: to_meters(self.crouch_jump).unwrap_or(scale_to_height(defaults.crouch_jump)),
            mantle,
            slope_boost: self.slope_boost.unwrap_or(defaults.slope_boost),
            gravity: to_meters(self.gravity).unwrap_or(defaults.gravity),
            crouch_height: crouch_height.filter(|&height| height != 0.0),
            max_fall: to_meters(self.max_fall),
            steps_in_air: self.steps_in_air.unwrap_or(defaults.steps_in_air),
            swims: self.swims.unwrap_or(defaults.swims),
            water_jump: to_meters(self.water_jump).unwrap_or(defaults.water_jump),
            eye: to_meters(self.eye).unwrap_or(scale_to_height(defaults.eye)),
        }
    }

    pub(super) fn validate(&self, coordinate_system: &CoordinateSystem) -> Validation {
        let agent = self.resolve(coordinate_system);
        if !(1.0..=89.0).contains(&agent.max_slope) {
            return Err(format!(".max_slope: must be from 1 to 89 degrees, but is {}", agent.max_slope));
        }
        if agent.air_jumps > MAX_AIR_JUMP_COUNT {
            return Err(format!(".air_jumps: must be from 0 to {MAX_AIR_JUMP_COUNT}, but is {}", agent.air_jumps));
        }
        let min_height = (2.0 * agent.collision_shape().corner_radius()).max(MIN_HEIGHT);
        let lowest_height = agent.collision_shape().height;
        let min_speed = if agent.jump > 0.0 || agent.mantle > 0.0 { 0.1 } else { 0.0 };
        let max_fall = agent.max_fall.unwrap_or(MAX_FALL_HEIGHT);
        let limits = [
            ("radius", agent.radius, 0.05..=50.0, "0.05 m to 50 m"),
            ("height", agent.height, min_height..=200.0, "a capsule is at least twice its radius"),
            ("crouch_height", lowest_height, min_height..=agent.height, "a capsule is at least twice its radius"),
            ("step", agent.step, 0.0..=lowest_height.next_down(), "less than height and crouch_height"),
            ("jump", agent.jump, 0.0..=100.0, "up to 100 m"),
            ("speed", agent.speed, min_speed..=100.0, "up to 100 m/s"),
            ("air_control", agent.air_control, 0.0..=1e4, "up to 10,000 m/s²"),
            ("air_speed", agent.air_speed, 0.0..=agent.speed, "at most speed"),
            ("crouch_jump", agent.crouch_jump, 0.0..=agent.height, "at most height"),
            ("mantle", agent.mantle, 0.0..=100.0, "up to 100 m"),
            ("water_jump", agent.water_jump, 0.0..=100.0, "up to 100 m"),
            ("gravity", agent.gravity, 0.5..=500.0, "0.5 m/s² to 500 m/s², without a sign"),
            ("max_fall", max_fall, agent.step.max(agent.jump)..=MAX_FALL_HEIGHT, "at least step and jump"),
            ("eye", agent.eye, 0.0..=agent.height, "at most height"),
        ];
        for (key, value, range, reason) in limits {
            if !range.contains(&value) {
                let [value, min, max] =
                    [value, *range.start(), *range.end()].map(|meters| coordinate_system.length_to_level(meters));
                return Err(format!(
                    ".{key}: must be from {min} to {max} ({reason}), but is {value}; lengths are in level units, so \
                     check units_per_meter too"
                ));
            }
        }
        Ok(())
    }
}
