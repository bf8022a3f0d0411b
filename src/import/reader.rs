//! Selects the reader for a file, and validates what it returns.

use std::cell::OnceCell;
use std::path::Path;

use super::format::Format;
use super::limits::MAX_TRIANGLE_COUNT;
use super::naming_conventions::apply_naming_conventions;
use super::quake::{self, GameplayData, ShaderSource};
use super::shader_files::read_shaders;
use super::{fbx, gltf, heightmap, obj, pk3, ply, stl};
use crate::error::{Error, Result, read_file};
use crate::level::Mesh;

/// The content of one level file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LevelFile {
    /// The triangles, objects and spawn markers.
    pub mesh: Mesh,
    /// The entities, if the file is a Quake level.
    pub game: Option<GameplayData>,
}

impl LevelFile {
    /// Reads a file of any [`Format`]. `path` may continue into a `.pk3` archive as into a directory.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, is malformed or has no geometry. An object that cannot be converted to
    /// triangles is no error here: it is returned with an [`ImportProblem`](crate::level::ImportProblem), because a
    /// scene may still exclude it.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_with(path, false)
    }

    /// Like [`Self::read`]. With `allow_outside_buffers`, a glTF file may refer to buffers outside its directory tree.
    ///
    /// # Errors
    ///
    /// The same as for [`Self::read`].
    pub fn read_with(path: &Path, allow_outside_buffers: bool) -> Result<Self> {
        let Some(format) = Format::from_path(path) else {
            let problem = "the file extension is not a supported level format; export it as .glb, .gltf, .fbx, .obj, .stl \
                           or .ply, or give a .map, .bsp or .pk3 file or a .png, .raw or .r16 heightmap";
            return Err(Error::bad_file(path, problem));
        };
        let bytes = match pk3::find_archive(path) {
            Some(archive_path) => pk3::read_entry(archive_path, path)?,
            None => read_file(path)?,
        };
        Self::from_bytes(&bytes, format, path, allow_outside_buffers)
    }

    /// Parses a file that is in memory. `path` locates glTF buffers and shader scripts, and names the file in errors
    /// and unnamed objects.
    ///
    /// # Errors
    ///
    /// The same as for [`Self::read`].
    pub fn from_bytes(bytes: &[u8], format: Format, path: &Path, allow_outside_buffers: bool) -> Result<Self> {
        // Only a Quake 3 map asks for its shaders, so no other level depends on the files around it.
        let shaders = OnceCell::new();
        let get_shaders = || shaders.get_or_init(|| read_shaders(path)).as_ref().ok();
        let parsed = parse_bytes(bytes, format, path, allow_outside_buffers, &get_shaders);
        shaders.into_inner().transpose()?;
        let mut file = parsed.map_err(|problem| Error::bad_file(path, problem))?;
        validate_mesh(&file.mesh).map_err(|problem| Error::bad_file(path, problem))?;
        for object in &mut file.mesh.objects {
            if object.name.is_empty() {
                object.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            }
        }
        Ok(file)
    }

    /// Gives each object the role that its name asks for, such as collision for `UCX_Wall`, and builds the convex
    /// hulls that names ask for. Quake levels have no such names.
    pub fn apply_naming_conventions(&mut self) {
        if self.game.is_none() {
            apply_naming_conventions(&mut self.mesh);
        }
    }
}

fn parse_bytes(
    bytes: &[u8],
    format: Format,
    path: &Path,
    allow_outside_buffers: bool,
    get_shaders: ShaderSource,
) -> std::result::Result<LevelFile, String> {
    let with_game = |(mesh, game)| LevelFile { mesh, game: Some(game) };
    let mesh = match format {
        Format::Map => return quake::read_map(&String::from_utf8_lossy(bytes), get_shaders).map(with_game),
        Format::Bsp => return quake::read_bsp(bytes).map(with_game),
        Format::Obj => obj::read_mesh(&String::from_utf8_lossy(bytes))?,
        Format::Gltf => gltf::read_mesh(bytes, path.parent().unwrap_or(Path::new("")), allow_outside_buffers)?,
        Format::Fbx => fbx::read_mesh(bytes)?,
        Format::Stl => stl::read_mesh(bytes)?,
        Format::Ply => ply::read_mesh(bytes)?,
        Format::Heightmap if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) => {
            heightmap::read_png(bytes)?
        }
        Format::Heightmap => heightmap::read_raw(bytes)?,
    };
    Ok(LevelFile { mesh, game: None })
}

fn validate_mesh(mesh: &Mesh) -> std::result::Result<(), String> {
    let triangle_count = mesh.triangles.len();
    if mesh.objects.is_empty() {
        return Err("it has no triangles; export it again with its meshes, and save a text format as UTF-8".into());
    }
    if triangle_count > MAX_TRIANGLE_COUNT {
        return Err(format!(
            "it has {triangle_count} triangles, and the limit is {MAX_TRIANGLE_COUNT}; export it in parts"
        ));
    }
    match mesh.vertices.iter().position(|vertex| !vertex.is_finite()) {
        Some(index) => {
            Err(format!("vertex {index} has a coordinate that is not a finite number; fix it and export again"))
        }
        None => Ok(()),
    }
}
