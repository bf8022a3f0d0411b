//! What the conversions of all kinds of entities share.

use glam::DVec3;

use crate::geometry::{CoordinateSystem, LevelPoint};
use crate::import::quake::{Engine, GameplayData};
use crate::level::Level;

pub(super) fn to_level_point(position: DVec3) -> LevelPoint {
    LevelPoint(position.into())
}

/// Converts entities to scene items.
pub(super) struct EntityConverter<'a> {
    pub game: &'a GameplayData,
    pub level: &'a Level,
    pub coordinate_system: CoordinateSystem,
    pub player_radius: f64,
    pub gravity: f64,
}

impl EntityConverter<'_> {
    pub fn is_quake1(&self) -> bool {
        self.game.engine == Engine::Quake
    }
}
