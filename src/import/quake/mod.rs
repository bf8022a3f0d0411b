//! Quake-family levels: `.map` sources, and compiled Quake and Quake 3 maps.

mod assemble;
mod brush;
mod clip_hull;
mod entity;
mod entity_class;
mod game;
mod game_type;
mod lumps;
mod map_source;
mod moving_platforms;
mod patch;
mod polyhedron;
mod quake1_bsp;
mod quake3_bsp;
mod reader;
mod shaders;
mod spawns;
mod textures;
mod tokenizer;

pub use brush::Contents;
pub use entity::{Entity, compute_heading};
pub use entity_class::find_door_key;
pub use game::{Engine, GameplayData, ORIGIN_HEIGHT, Platform, UNITS_PER_METER};
pub use moving_platforms::has_closed_path;
pub(super) use reader::{read_bsp, read_map};
pub(super) use shaders::{ShaderSource, ShaderTable};
