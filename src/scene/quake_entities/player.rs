//! The game's own player, as an agent.

use crate::import::quake::{Engine, GameplayData};
use crate::scene::agent_settings::AgentSettings;
use crate::scene::definition::Scene;
use crate::scene::preset::Preset;

/// In units per second squared.
const DEFAULT_GRAVITY: f64 = 800.0;
const E1M8_GRAVITY: f64 = 100.0;
/// A level's own gravity outside this range is ignored, because no agent could have it.
const VALID_GRAVITY: std::ops::Range<f64> = 20.0..8000.0;

/// The player's upward speed at takeoff, in units per second.
const JUMP_SPEED: f64 = 270.0;

/// Half the player's width.
const QUAKE_PLAYER_RADIUS: f64 = 16.0;
const QUAKE3_PLAYER_RADIUS: f64 = 15.0;

/// The player in one level.
pub(super) struct Player {
    pub agent: AgentSettings,
    pub radius: f64,
    pub gravity: f64,
}

impl Player {
    pub fn new(scene: &Scene, game: &GameplayData) -> Self {
        let (preset, radius) = match game.engine {
            Engine::Quake => (Preset::Quake, QUAKE_PLAYER_RADIUS),
            Engine::Quake3 => (Preset::Quake3, QUAKE3_PLAYER_RADIUS),
        };
        let gravity = find_level_gravity(scene, game);
        let jump = gravity.map(|gravity| JUMP_SPEED * JUMP_SPEED / (2.0 * gravity));
        let agent = AgentSettings { preset: Some(preset), gravity, jump, ..AgentSettings::default() };
        Self { agent, radius, gravity: gravity.unwrap_or(DEFAULT_GRAVITY) }
    }
}

/// Finds the level's own gravity, if it differs from the game's default.
fn find_level_gravity(scene: &Scene, game: &GameplayData) -> Option<f64> {
    match game.engine {
        // Quake's game code recognizes its low-gravity level by name.
        Engine::Quake => (scene.title().to_lowercase().split('.').next() == Some("e1m8")).then_some(E1M8_GRAVITY),
        Engine::Quake3 => game.entities[0].get_number("gravity").filter(|gravity| VALID_GRAVITY.contains(gravity)),
    }
}
