//! Converts entities and their brushes to named triangles, as they are while the level is played.

use glam::DVec3;

use super::brush::{Brush, Contents, snap_vertex};
use super::entity::Entity;
use super::entity_class::{Solidity, classify_entity, find_door_key};
use super::game::{Engine, GameplayData, Platform};
use super::game_type::GameType;
use super::moving_platforms::{TopSurface, compute_stop_offsets};
use super::polyhedron::Polygon;
use super::spawns::{collect_spawns, is_multiplayer_spawn};
use crate::level::{ImportProblem, Mesh, MeshObject, Role};

// The spawn flags with which Quake omits an entity.
const NOT_ON_NORMAL_SKILL: u32 = 512;
const NOT_IN_DEATHMATCH: u32 = 2048;

pub(super) fn assemble_level(engine: Engine, mut entities: Vec<Entity>) -> Result<(Mesh, GameplayData), String> {
    if entities.first().is_none_or(|first| first.class() != "worldspawn") {
        return Err("its first entity is not worldspawn; save it again from the editor".into());
    }
    let is_single_player = engine == Engine::Quake && is_single_player_level(&entities);
    remove_absent_entities(&mut entities, engine, is_single_player);
    for entity in &mut entities {
        entity.brushes.retain(|brush| !brush.faces.is_empty() || brush.unreadable_reason.is_some());
        if classify_entity(entity) != Solidity::World {
            let readable_brushes = entity.brushes.iter().filter(|brush| !brush.faces.is_empty());
            entity.brush_vertices = readable_brushes.map(Brush::collect_vertices).collect();
        }
    }
    let mut mesh = Mesh::default();
    let mut liquids = Vec::new();
    let mut rides = Vec::new();
    for entity in entities.iter().filter(|entity| !entity.brushes.is_empty()) {
        let is_locked = engine == Engine::Quake && find_door_key(entity).is_some();
        let solidity = match classify_entity(entity) {
            // A locked door blocks until the scene's gate removes it.
            _ if is_locked => Solidity::Static,
            Solidity::Static | Solidity::Unknown if is_killed(entity, &entities) => Solidity::Passable,
            solidity => solidity,
        };
        for brush in &entity.brushes {
            add_brush(&mut mesh, entity, brush, solidity);
            if brush.contents.is_liquid() && matches!(solidity, Solidity::World | Solidity::Static) && !is_locked {
                liquids.push((brush.contents, brush.collect_vertices()));
            }
        }
        if !is_locked && let Some(stop_offsets) = compute_stop_offsets(entity, &entities, engine) {
            rides.push((entity.name(), add_platforms(&mut mesh, entity, &stop_offsets)));
        }
    }
    for entity in &mut entities {
        entity.brushes = Vec::new();
    }
    let game = GameplayData { engine, is_single_player, entities, liquids, moving_platforms: rides };
    mesh.spawns = collect_spawns(&game);
    Ok((mesh, game))
}

fn is_single_player_level(entities: &[Entity]) -> bool {
    let has_class = |prefix: &str| entities.iter().any(|entity| entity.class().starts_with(prefix));
    has_class("monster_") && has_class("info_player_start")
        || !entities.iter().any(is_multiplayer_spawn)
        || has_class("item_key")
}

/// Removes the entities that are in a TrenchBroom layer which is not exported, or that the game mode omits.
fn remove_absent_entities(entities: &mut Vec<Entity>, engine: Engine, is_single_player: bool) {
    let omitted_layers = entities.iter().filter(|layer| layer.get("_tb_layer_omit_from_export") == Some("1"));
    let omitted_layer_ids: Vec<String> = omitted_layers.filter_map(|layer| Some(layer.get("_tb_id")?.into())).collect();
    let omit_flag = if is_single_player { NOT_ON_NORMAL_SKILL } else { NOT_IN_DEATHMATCH };
    let game_type = GameType::select(entities);
    entities.retain(|entity| {
        let mut layer_ids = ["_tb_id", "_tb_layer"].into_iter().filter_map(|key| entity.get(key));
        let is_in_omitted_layer = layer_ids.any(|id| omitted_layer_ids.iter().any(|omitted| omitted == id));
        // The compiler merges these into the world, so the game never sees their keys.
        let is_compiled_in = classify_entity(entity) == Solidity::World || entity.class() == "misc_model";
        let is_omitted_by_mode = !is_compiled_in
            && match engine {
                Engine::Quake => entity.has_flag(omit_flag),
                Engine::Quake3 => !game_type.includes(entity),
            };
        entity.is_world() || !(is_in_omitted_layer || is_omitted_by_mode)
    });
}

/// Whether another entity removes `entity` with `killtarget`.
fn is_killed(entity: &Entity, entities: &[Entity]) -> bool {
    entity.get("targetname").is_some_and(|name| entities.iter().any(|other| other.get("killtarget") == Some(name)))
}

fn add_faces<'a>(mesh: &mut Mesh, faces: impl IntoIterator<Item = &'a Polygon>, offset: DVec3) {
    for face in faces {
        mesh.add_polygon(face.iter().map(|&vertex| snap_vertex(vertex + offset)));
    }
}

/// Adds `brush` as an object. A brush that does not block is added too, so that a scene can give it another role.
fn add_brush(mesh: &mut Mesh, entity: &Entity, brush: &Brush, solidity: Solidity) {
    let role = match brush.contents {
        _ if solidity == Solidity::Passable => Role::Ignore,
        Contents::Solid => Role::Both,
        Contents::Clip => Role::Clip,
        _ => Role::Ignore,
    };
    let mut problem = brush.unreadable_reason.clone().map(ImportProblem::Unreadable);
    if problem.is_none() && solidity == Solidity::Unknown && role.is_solid() {
        let class = entity.class();
        let reason = format!("the entity class \"{class}\" is unknown (the pattern \"{class} *\" matches its objects)");
        problem = Some(ImportProblem::AmbiguousRole(reason));
    }
    let (name, parents) = if entity.is_world() {
        (brush.name.clone(), String::new())
    } else {
        (format!("{}, {}", entity.name(), brush.name), format!("{}/", entity.name()))
    };
    add_faces(mesh, &brush.faces, DVec3::ZERO);
    mesh.push_object(MeshObject { name, parents, role, problem, ..MeshObject::default() });
}

/// Adds the top surface of a moving entity as one object per stop.
fn add_platforms(mesh: &mut Mesh, entity: &Entity, stop_offsets: &[DVec3]) -> Vec<Platform> {
    let Some(surface) = TopSurface::find(entity) else { return Vec::new() };
    let mut platforms = Vec::new();
    for (&offset, stop_number) in stop_offsets.iter().zip(1..) {
        if surface.obstructs_lower_stop(offset, stop_offsets) {
            continue;
        }
        let name = format!("{} at stop {stop_number}", entity.name());
        add_faces(mesh, surface.faces.iter().copied(), offset);
        mesh.finish_object(&name, &format!("{}/", entity.name()));
        let mut top = surface.bounds;
        top.min += offset;
        top.max += offset;
        platforms.push(Platform { name, top });
    }
    platforms
}
