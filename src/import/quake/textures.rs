//! The contents of a `.map` file's brushes, from the shaders of their textures or else from the textures' names.

use super::brush::Contents;
use super::shaders::ShaderSource;

/// Textures that only instruct the compiler, in every game.
const COMPILER_TEXTURES: [&str; 3] = ["hint", "hintskip", "subtlehint"];

/// Quake 3 shaders that do not block a player. In Quake, textures of these names are as solid as any other.
const NON_SOLID_SHADERS: [&str; 10] = [
    "trigger",
    "skip",
    "areaportal",
    "antiportal",
    "clusterportal",
    "donotenter",
    "botclip",
    "nodrop",
    "lightgrid",
    "nodrawnonsolid",
];

const PLAYER_CLIP_TEXTURES: [&str; 7] = ["clip", "playerclip", "weapclip", "full_clip", "fullclip", "cushion", "slick"];

/// Parts of the names of directories that hold effect shaders, where any name with `fog` in it is a fog volume.
const EFFECT_DIRECTORIES: [&str; 4] = ["fx", "fog", "effect", "common"];

/// Whether the name has a directory, as Quake 3's shaders do and Quake's textures do not.
pub(super) fn has_directory(texture: &str) -> bool {
    texture.contains('/')
}

/// Returns the contents of a brush or patch that has `texture` on every face.
pub(super) fn find_texture_contents(texture: &str, get_shaders: ShaderSource) -> Contents {
    let shaders = if has_directory(texture) { get_shaders() } else { None };
    shaders.and_then(|shaders| shaders.find_contents(texture)).unwrap_or_else(|| guess_contents_from_name(texture))
}

fn guess_contents_from_name(texture: &str) -> Contents {
    let texture = texture.to_lowercase();
    let (directory, name) = texture.rsplit_once('/').unwrap_or(("", &texture));
    let is_liquid = name.starts_with(['*', '!'])
        || directory.contains("liquid")
        || directory.ends_with("common") && ["water", "lava", "slime"].iter().any(|word| name.starts_with(word));
    let is_non_solid_shader = !directory.is_empty() && (NON_SOLID_SHADERS.contains(&name) || is_fog(directory, name));
    if is_liquid && name.contains("lava") {
        Contents::Lava
    } else if is_liquid && name.contains("slime") {
        Contents::Slime
    } else if is_liquid {
        Contents::Water
    } else if name == "origin" {
        Contents::Origin
    } else if PLAYER_CLIP_TEXTURES.contains(&name) {
        Contents::Clip
    } else if COMPILER_TEXTURES.contains(&name) || is_non_solid_shader {
        Contents::Nothing
    } else {
        Contents::Solid
    }
}

/// `sfx/hellfogdense` and `mymap/blue_fog2` are fog; `castle/foggy_bricks` is a wall.
fn is_fog(directory: &str, name: &str) -> bool {
    let is_in_effect_directory = EFFECT_DIRECTORIES.iter().any(|part| directory.contains(part));
    let mut words = name.split(|character: char| !character.is_ascii_alphabetic());
    is_in_effect_directory && name.contains("fog") || words.any(|word| word.ends_with("fog"))
}

/// Returns the texture that characterises a brush, and the brush's contents.
pub(super) fn find_brush_contents<'a>(textures: &[&'a str], get_shaders: ShaderSource) -> (&'a str, Contents) {
    let faces: Vec<(&str, Contents)> =
        textures.iter().map(|&texture| (texture, find_texture_contents(texture, get_shaders))).collect();
    // In Quake 3, one special shader decides, in this order of priority.
    let get_rank = |contents: Contents| match contents {
        Contents::Origin => 0,
        Contents::Water | Contents::Slime | Contents::Lava => 1,
        Contents::Clip => 2,
        Contents::Nothing => 3,
        Contents::Solid => 4,
    };
    // Hidden faces get filler textures, which are the least informative.
    let is_filler = |texture: &str| texture.ends_with("skip") || texture.ends_with("caulk");
    let main_face = faces.iter().copied().min_by_key(|&(texture, contents)| (get_rank(contents), is_filler(texture)));
    let (main_texture, main_contents) = main_face.unwrap_or(("", Contents::Solid));
    // In Quake, one ordinary texture makes the brush solid.
    let is_ordinary = |&(texture, contents): &(&str, Contents)| {
        contents == Contents::Solid && !texture.ends_with("skip") && !has_directory(texture)
    };
    (main_texture, if faces.iter().any(is_ordinary) { Contents::Solid } else { main_contents })
}
