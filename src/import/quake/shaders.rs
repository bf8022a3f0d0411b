//! Parses Quake 3's shader scripts, whose `surfaceparm` lines say what a brush with that shader contains.

use rustc_hash::FxHashMap;

use super::brush::Contents;

/// The parameters that decide a shader's contents. If it has several, the first in this list counts.
const PARAMETER_CONTENTS: [(&str, Contents); 14] = [
    ("origin", Contents::Origin),
    ("playerclip", Contents::Clip),
    ("lava", Contents::Lava),
    ("slime", Contents::Slime),
    ("water", Contents::Water),
    ("nonsolid", Contents::Nothing),
    ("fog", Contents::Nothing),
    ("trigger", Contents::Nothing),
    ("areaportal", Contents::Nothing),
    ("clusterportal", Contents::Nothing),
    ("donotenter", Contents::Nothing),
    ("monsterclip", Contents::Nothing),
    ("botclip", Contents::Nothing),
    ("nodrop", Contents::Nothing),
];

/// The surface parameters of each shader, by its lowercase name.
#[derive(Default)]
pub(in crate::import) struct ShaderTable(FxHashMap<String, Vec<String>>);

/// Returns a map's shaders, which it reads on the first call. `None` if they cannot be read.
pub(in crate::import) type ShaderSource<'a> = &'a dyn Fn() -> Option<&'a ShaderTable>;

impl ShaderTable {
    /// Adds the shaders that `script` defines. As in the compiler, the first definition of a name counts.
    ///
    /// Shipped games have scripts with stray braces, so an incomplete definition is skipped and is no error.
    pub fn add_script(&mut self, script: &str) {
        let text = remove_comments(script.trim_start_matches('\u{feff}')).to_lowercase();
        let text = text.replace('{', " { ").replace('}', " } ");
        let mut name = "";
        let mut parameters: Vec<String> = Vec::new();
        let mut depth = 0_usize;
        let mut previous_token = "";
        for token in text.split_whitespace().map(|token| token.trim_matches('"')) {
            match (depth, previous_token, token) {
                (_, _, "{") => depth += 1,
                (1, _, "}") => {
                    self.0.entry(name.into()).or_insert(std::mem::take(&mut parameters));
                    depth = 0;
                }
                (_, _, "}") => depth = depth.saturating_sub(1),
                // This suffix marks a definition for the compiler only.
                (0, _, _) => name = token.trim_end_matches(":q3map"),
                (1, "surfaceparm", _) => parameters.push(token.into()),
                (1, "q3map_baseshader", _) => parameters = self.0.get(token).cloned().unwrap_or_default(),
                _ => {}
            }
            previous_token = token;
        }
    }

    /// Returns the contents of `texture`, as a `.map` file names it, or `None` if no script defines it.
    pub(super) fn find_contents(&self, texture: &str) -> Option<Contents> {
        let parameters = self.0.get(&format!("textures/{}", texture.to_lowercase()))?;
        let has_parameter = |name: &str| parameters.iter().any(|parameter| parameter == name);
        // Caulk is not drawn either, but it is opaque and covers the hidden faces of visible brushes.
        let is_invisible = has_parameter("nodraw") && has_parameter("trans");
        let stated = PARAMETER_CONTENTS.into_iter().find(|(name, _)| has_parameter(name));
        Some(stated.map_or(if is_invisible { Contents::Clip } else { Contents::Solid }, |(_, contents)| contents))
    }
}

fn remove_comments(mut text: &str) -> String {
    let mut result = String::new();
    while let Some(start) = text.as_bytes().windows(2).position(|pair| pair == b"//" || pair == b"/*") {
        result += &text[..start];
        result.push(' ');
        let terminator = if text[start..].starts_with("//") { "\n" } else { "*/" };
        text = text[start + 2..].split_once(terminator).map_or("", |(_, rest)| rest);
    }
    result + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contents_follow_the_surface_parameters() {
        let mut table = ShaderTable::default();
        table.add_script(
            "textures/a/Vine { SurfaceParm NonSolid { map a.tga } }
             textures/a/vine { }
             textures/a/grate{surfaceparm nonsolid\r\nsurfaceparm playerclip}
             textures/a/wall { // surfaceparm nonsolid }
                /* surfaceparm water */ { surfaceparm fog } surfaceparm nodraw }
             }
             textures/a/pool:q3map { surfaceparm nonsolid surfaceparm slime }
             textures/a/deep { q3map_baseShader textures/a/pool }
             textures/a/truncated { surfaceparm nonsolid",
        );
        let actual = ["a/VINE", "a/grate", "a/wall", "a/deep", "a/truncated"].map(|name| table.find_contents(name));
        assert_eq!(
            actual,
            [Some(Contents::Nothing), Some(Contents::Clip), Some(Contents::Solid), Some(Contents::Slime), None]
        );
    }
}
