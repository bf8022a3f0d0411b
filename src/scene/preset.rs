//! The default players of common engines.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agent::Agent;
use crate::collision::Shape;
use crate::import::quake::UNITS_PER_METER;

/// The air control of a controller whose input sets its velocity directly, in meters per second squared. It reverses
/// 5 m/s in one tick of 1/60 s.
const INSTANT_AIR_CONTROL: f64 = 600.0;

/// An engine's default player, at its real size regardless of the level's units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// Unity's `CharacterController`.
    Unity,
    /// Unreal Engine's `Character`.
    Unreal,
    /// Godot's `CharacterBody3D` template.
    Godot,
    /// The Quake player.
    Quake,
    /// The Quake 3 player.
    Quake3,
    /// The Source engine's player.
    Source,
}

impl std::fmt::Display for Preset {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Preset {
    /// Returns the player's dimensions and abilities, in meters.
    pub fn agent(self) -> Agent {
        let defaults = Agent { name: self.to_string(), ..Agent::default() };
        let to_meters = |units: f64| units / UNITS_PER_METER;
        let quake = Agent {
            shape: Shape::Box,
            radius: to_meters(16.0),
            height: to_meters(56.0),
            step: to_meters(18.0),
            max_slope: 45.57,
            jump: to_meters(45.6),
            speed: to_meters(320.0),
            // Quake accelerates by `sv_accelerate` × `sv_maxspeed`, but only up to 30 units per second.
            air_control: to_meters(10.0 * 320.0),
            air_speed: to_meters(30.0),
            slope_boost: true,
            gravity: to_meters(800.0),
            eye: to_meters(46.0),
            ..defaults.clone()
        };
        match self {
            Self::Unity => {
                Agent { radius: 0.5, height: 2.0, step: 0.3, air_control: INSTANT_AIR_CONTROL, eye: 1.8, ..defaults }
            }
            Self::Unreal => Agent {
                radius: 0.34,
                height: 1.76,
                step: 0.45,
                max_slope: 44.77,
                jump: 0.9,
                speed: 6.0,
                // `AirControl` × `MaxAcceleration`.
                air_control: 0.05 * 20.48,
                air_speed: 6.0,
                gravity: 9.8,
                eye: 1.52,
                ..defaults
            },
            // Godot has no step logic. `step` is the height that the capsule's rounded base slides over.
            Self::Godot => Agent {
                radius: 0.5,
                height: 2.0,
                step: 0.146,
                jump: 1.03,
                speed: 5.0,
                air_control: INSTANT_AIR_CONTROL,
                air_speed: 5.0,
                gravity: 9.8,
                eye: 1.8,
                ..defaults
            },
            Self::Quake => Agent { water_jump: to_meters(28.0), ..quake },
            Self::Quake3 => Agent {
                radius: to_meters(15.0),
                crouch_height: Some(to_meters(40.0)),
                eye: to_meters(50.0),
                // `pm_airaccelerate` × `g_speed`.
                air_control: to_meters(1.0 * 320.0),
                air_speed: quake.speed,
                steps_in_air: true,
                ..quake
            },
            Self::Source => Agent {
                height: to_meters(72.0),
                crouch_height: Some(to_meters(36.0)),
                jump: to_meters(45.0),
                crouch_jump: to_meters(36.0),
                eye: to_meters(64.0),
                ..quake
            },
        }
    }
}
