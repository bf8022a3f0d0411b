//! The gameplay data of a Quake level, from which a scene's targets, volumes and links are derived.

use glam::DVec3;

use super::brush::Contents;
use super::entity::Entity;
use crate::geometry::Aabb3;

/// The conventional scale of Quake units.
pub const UNITS_PER_METER: f64 = 32.0;

/// The height of the player's origin above its feet, in Quake units.
pub const ORIGIN_HEIGHT: f64 = 24.0;

/// The game whose rules apply to a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Quake (1996).
    Quake,
    /// Quake III Arena.
    Quake3,
}

/// The top surface of a door, lift or train at one of its stops.
#[derive(Clone, Debug)]
pub struct Platform {
    /// The name of the object that holds the surface's triangles.
    pub name: String,
    /// The bounding box of the surface.
    pub top: Aabb3,
}

/// What a level holds besides triangles, in Quake units.
#[derive(Clone, Debug)]
pub struct GameplayData {
    /// The game that the level was made for.
    pub engine: Engine,
    /// Whether it is a single-player level, as opposed to a deathmatch level.
    pub is_single_player: bool,
    /// The entities that spawn in that game mode. The first is the world.
    pub entities: Vec<Entity>,
    /// The kind and the vertices of each convex body of water, slime or lava.
    pub liquids: Vec<(Contents, Vec<DVec3>)>,
    /// The name of each moving entity, with its top surface at each stop.
    pub moving_platforms: Vec<(String, Vec<Platform>)>,
}
