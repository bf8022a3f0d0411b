//! The entities at which players spawn.

use glam::DVec3;

use super::entity::Entity;
use super::game::{Engine, GameplayData, ORIGIN_HEIGHT};
use crate::geometry::LevelPoint;
use crate::level::Spawn;

// The number of units by which each game raises a player as it spawns.
const QUAKE_SPAWN_LIFT: f64 = 1.0;
const QUAKE3_SPAWN_LIFT: f64 = 9.0;

/// The spawns of multiplayer modes, in the games and their mods, besides `info_player_team1` and so on.
const MULTIPLAYER_CLASSES: [&str; 8] = [
    "info_player_deathmatch",
    "team_CTF_redplayer",
    "team_CTF_blueplayer",
    "team_CTF_redspawn",
    "team_CTF_bluespawn",
    "info_player_race",
    "info_player_attacker",
    "info_player_defender",
];

/// Structures that players spawn from. Their origin is near the floor, and not at the height of a player's.
const STRUCTURE_CLASSES: [&str; 2] = ["team_human_spawn", "team_alien_spawn"];

pub(super) fn is_multiplayer_spawn(entity: &Entity) -> bool {
    let class = entity.class();
    MULTIPLAYER_CLASSES.contains(&class) || STRUCTURE_CLASSES.contains(&class) || class.starts_with("info_player_team")
}

/// Whether `entity` is a spawn in a Quake 3 level, which makes no difference between single-player and multiplayer.
pub(super) fn is_quake3_spawn(entity: &Entity) -> bool {
    entity.class() == "info_player_start" || is_multiplayer_spawn(entity)
}

pub(super) fn collect_spawns(game: &GameplayData) -> Vec<Spawn> {
    let is_spawn = |entity: &&Entity| match game.engine {
        Engine::Quake if game.is_single_player => entity.class() == "info_player_start",
        Engine::Quake => is_multiplayer_spawn(entity),
        Engine::Quake3 => is_quake3_spawn(entity),
    };
    let lift = if game.engine == Engine::Quake { QUAKE_SPAWN_LIFT } else { QUAKE3_SPAWN_LIFT };
    let to_spawn = |entity: &Entity| {
        let origin_height = if STRUCTURE_CLASSES.contains(&entity.class()) { 0.0 } else { ORIGIN_HEIGHT - lift };
        Spawn { name: entity.name(), at: LevelPoint((entity.origin() - DVec3::Z * origin_height).into()) }
    };
    game.entities.iter().filter(is_spawn).map(to_spawn).collect()
}
