//! The targets, volumes, links and gates that the entities of a Quake level imply.
//!
//! Lengths are in Quake units, and the constants are those of the games' own code unless they say otherwise.

mod converter;
mod gates;
mod items;
mod links;
mod platforms;
mod player;
mod shapes;
mod volumes;

pub(crate) use platforms::add_platform_links;

use super::definition::Scene;
use super::targets::Target;
use crate::import::quake::GameplayData;
use crate::level::Level;

/// Adds the game's items, triggers, liquids and locked doors to `scene`, and its player if the scene has no agent.
pub(crate) fn add_entities(scene: &mut Scene, game: &GameplayData, level: &Level) {
    let player = player::Player::new(scene, game);
    if scene.agents.is_empty() {
        scene.agents.push(player.agent);
    }
    let converter = converter::EntityConverter {
        game,
        level,
        coordinate_system: scene.coordinate_system(),
        player_radius: player.radius,
        gravity: player.gravity,
    };
    // A target of the scene overrides the entity with the same name.
    let targets: Vec<Target> = (game.entities.iter())
        .filter_map(|entity| converter.convert_item(entity).or_else(|| converter.convert_exit(entity)))
        .filter(|target| scene.targets.iter().all(|existing| existing.name != target.name))
        .collect();
    scene.targets.extend(targets);
    scene.volumes.extend(converter.collect_volumes());
    scene.links.extend(game.entities.iter().flat_map(|entity| converter.convert_links(entity)));
    if converter.is_quake1() {
        gates::add_locked_doors(&mut scene.gates, &game.entities);
    }
}
