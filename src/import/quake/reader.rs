//! Selects the parser for a Quake-family file.

use super::assemble::assemble_level;
use super::game::{Engine, GameplayData};
use super::shaders::ShaderSource;
use super::{map_source, quake1_bsp, quake3_bsp};
use crate::level::Mesh;

/// Reads the text of a `.map` file.
pub(in crate::import) fn read_map(text: &str, get_shaders: ShaderSource) -> Result<(Mesh, GameplayData), String> {
    let (engine, entities) = map_source::parse_entities(text, get_shaders)?;
    assemble_level(engine, entities)
}

/// Reads a `.bsp` file, whose first bytes give its version.
pub(in crate::import) fn read_bsp(bytes: &[u8]) -> Result<(Mesh, GameplayData), String> {
    let (engine, entities) = match bytes {
        [b'I', b'B', b'S', b'P', 46 | 47, 0, 0, 0, ..] => (Engine::Quake3, quake3_bsp::read_entities(bytes)),
        [29, 0, 0, 0, ..] | [b'B', b'S', b'P', b'2', ..] => (Engine::Quake, quake1_bsp::read_entities(bytes)),
        _ => return Err("it is not a Quake (29 or BSP2) or Quake 3 (IBSP 46 or 47) BSP; give its .map source".into()),
    };
    let entities =
        entities.map_err(|cause| format!("{cause}; the file is truncated or corrupt, so compile it again"))?;
    assemble_level(engine, entities)
}
