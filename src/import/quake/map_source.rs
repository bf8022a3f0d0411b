//! Parses `.map` sources: standard and Valve 220 brushes, and Quake 3's `brushDef` and patches.

use glam::DVec3;

use super::brush::{Brush, Contents};
use super::entity::Entity;
use super::entity_class::{Solidity, classify_entity, is_intangible_class};
use super::game::Engine;
use super::patch::tessellate_patch;
use super::polyhedron::Plane;
use super::shaders::ShaderSource;
use super::textures::{find_brush_contents, find_texture_contents, has_directory};
use super::tokenizer::Tokenizer;
use crate::geometry::Aabb3;

/// The spawn flag with which q3map2 generates collision for a `misc_model`.
const SOLID_MODEL_FLAG: u32 = 2;

/// How a brush face gives its texture alignment.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FaceSyntax {
    /// After the texture name.
    Standard,
    /// As a matrix before the texture name, as in `brushDef`.
    Matrix,
}

/// Returns the entities with their brushes, and the engine that the syntax and the texture names point to.
pub(super) fn parse_entities(text: &str, get_shaders: ShaderSource) -> Result<(Engine, Vec<Entity>), String> {
    let mut engine = Engine::Quake;
    let mut entities = Entity::parse_list(text, |tokenizer, index| {
        if matches!(tokenizer.peek(), Some("(" | "}") | None) {
            let (brush, main_texture) = parse_brush(tokenizer, index, FaceSyntax::Standard, get_shaders)?;
            if has_directory(main_texture) {
                engine = Engine::Quake3;
            }
            return Ok(brush);
        }
        engine = Engine::Quake3;
        parse_keyword_block(tokenizer, index, get_shaders)
    })?;
    for entity in &mut entities {
        apply_origin_brushes(entity);
        if let Some(path) = find_external_geometry(entity) {
            let reason = "it is solid, but its geometry is in another file; explore the compiled .bsp, which has it";
            entity.brushes.push(Brush::unreadable(format!("model ({path})"), reason.into()));
        }
    }
    Ok((engine, entities))
}

/// Replaces the origin brushes of `entity` by an `origin` key, as the compiler does.
fn apply_origin_brushes(entity: &mut Entity) {
    if classify_entity(entity) == Solidity::World {
        return;
    }
    let origin_brushes = entity.brushes.extract_if(.., |brush| brush.contents == Contents::Origin);
    let bounds = Aabb3::from_points(origin_brushes.flat_map(|brush| brush.collect_vertices()));
    if !bounds.is_empty() {
        entity.set_origin(bounds.center());
    }
}

/// Returns the file from which the compiler would add solid geometry for `entity`.
fn find_external_geometry(entity: &Entity) -> Option<&str> {
    match entity.class() {
        "misc_model" if entity.has_flag(SOLID_MODEL_FLAG) => entity.get("model"),
        "misc_external_map" if !entity.get("_external_map_classname").is_some_and(is_intangible_class) => {
            entity.get("_external_map")
        }
        "func_instance" => entity.get("file"),
        _ => None,
    }
}

/// Parses a keyword such as `patchDef2`, its block, and the brace that closes the enclosing brush.
fn parse_keyword_block(tokenizer: &mut Tokenizer, index: usize, get_shaders: ShaderSource) -> Result<Brush, String> {
    let brush = match tokenizer.read_token()? {
        "patchDef2" | "patchDef3" => parse_patch(tokenizer, index, get_shaders)?,
        "brushDef" => {
            tokenizer.expect_token("{")?;
            parse_brush(tokenizer, index, FaceSyntax::Matrix, get_shaders)?.0
        }
        keyword => {
            tokenizer.skip_block()?;
            Brush::unreadable(format!("brush {index}"), format!("the syntax {keyword:.40} is not supported"))
        }
    };
    tokenizer.expect_token("}")?;
    Ok(brush)
}

/// Parses faces up to and including their closing brace. Returns the brush and the texture that it is named after.
fn parse_brush<'a>(
    tokenizer: &mut Tokenizer<'a>,
    index: usize,
    syntax: FaceSyntax,
    get_shaders: ShaderSource,
) -> Result<(Brush, &'a str), String> {
    let mut planes = Vec::new();
    let mut textures = Vec::new();
    while !tokenizer.consume_if("}") {
        let [a, b, c] =
            [tokenizer.read_numbers()?, tokenizer.read_numbers()?, tokenizer.read_numbers()?].map(DVec3::from);
        if syntax == FaceSyntax::Matrix {
            tokenizer.expect_token("(")?;
            tokenizer.read_numbers::<3>()?;
            tokenizer.read_numbers::<3>()?;
            tokenizer.expect_token(")")?;
        }
        textures.push(tokenizer.read_string()?);
        // The texture alignment is skipped. An opening brace here means that this brush lacks its closing one.
        while !matches!(tokenizer.peek(), Some("(" | "}" | "{")) {
            tokenizer.read_token()?;
        }
        if tokenizer.peek() == Some("{") {
            tokenizer.expect_token("}")?;
        }
        // Collinear points define no plane. Compilers skip such a face too.
        if let Some(normal) = (a - b).cross(c - b).try_normalize() {
            planes.push(Plane { normal, distance: normal.dot(a) });
        }
    }
    let (main_texture, contents) = find_brush_contents(&textures, get_shaders);
    Ok((Brush::from_planes(format!("brush {index} ({main_texture})"), contents, &planes), main_texture))
}

fn parse_patch(tokenizer: &mut Tokenizer, index: usize, get_shaders: ShaderSource) -> Result<Brush, String> {
    tokenizer.expect_token("{")?;
    let texture = tokenizer.read_string()?;
    let [row_count, column_count] = tokenizer.read_numbers()?.map(|count| count as usize);
    let mut control_points = Vec::new();
    tokenizer.expect_token("(")?;
    while tokenizer.consume_if("(") {
        while !tokenizer.consume_if(")") {
            control_points.push(DVec3::from(tokenizer.read_numbers()?));
        }
    }
    tokenizer.expect_token(")")?;
    tokenizer.expect_token("}")?;
    let faces = tessellate_patch(&control_points, column_count)
        .filter(|_| control_points.len() / column_count == row_count)
        .ok_or_else(|| {
            tokenizer.describe_error(
                "a patch's control points must form a grid of its declared size, which must be odd and at least 3",
            )
        })?;
    // A patch has no volume, so it cannot hold a liquid.
    let contents = Some(find_texture_contents(texture, get_shaders)).filter(|contents| contents.is_solid());
    Ok(Brush::from_faces(format!("patch {index} ({texture})"), contents.unwrap_or(Contents::Nothing), faces))
}
