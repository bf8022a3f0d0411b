//! Finds the shader scripts that belong to a `.map` file.

use std::path::{Component, Path, PathBuf};

use super::pk3;
use super::quake::ShaderTable;
use crate::error::{Error, Result, read_file};
use crate::file_access::record_input_path;

const SCRIPT_DIRECTORY: &str = "scripts";
const SCRIPT_EXTENSION: &str = "shader";

/// Reads the scripts of the map at `map_path`: those of its own archive if it is in one, and otherwise those of its
/// game directory, loose files before archives.
pub(super) fn read_shaders(map_path: &Path) -> Result<ShaderTable> {
    let mut table = ShaderTable::default();
    let mut archive_paths = Vec::from_iter(pk3::find_archive(map_path).map(Path::to_owned));
    if archive_paths.is_empty() {
        let map_directory = resolve_map_directory(map_path);
        let maps_directory = (map_directory.ancestors())
            .find(|directory| directory.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps")));
        let game_directory = maps_directory.and_then(Path::parent);
        for directory in std::iter::once(map_directory.as_path()).chain(game_directory) {
            for path in list_files(&directory.join(SCRIPT_DIRECTORY), SCRIPT_EXTENSION)? {
                table.add_script(&String::from_utf8_lossy(&read_file(&path)?));
            }
        }
        if let Some(directory) = game_directory {
            // The game lets an archive override those whose names sort before it.
            archive_paths.extend(list_files(directory, "pk3")?.into_iter().rev());
        }
    }
    for archive_path in archive_paths {
        for script in pk3::read_directory(&archive_path, SCRIPT_DIRECTORY, SCRIPT_EXTENSION)? {
            table.add_script(&String::from_utf8_lossy(&script));
        }
    }
    Ok(table)
}

/// Returns the absolute directory of the map. Symbolic links are resolved only if `..` makes that necessary.
fn resolve_map_directory(map_path: &Path) -> PathBuf {
    let directory = std::path::absolute(map_path).unwrap_or_else(|_| map_path.to_owned()).with_file_name("");
    let has_parent_component = directory.components().any(|component| component == Component::ParentDir);
    directory.canonicalize().ok().filter(|_| has_parent_component).unwrap_or(directory)
}

/// Lists the files with `extension` in `directory`, sorted. A missing directory has none.
fn list_files(directory: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    // This makes `--watch` notice a file that is added later.
    record_input_path(&directory.join(format!("*.{extension}")));
    if !directory.is_dir() {
        return Ok(Vec::new());
    }
    let entries = directory.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.map_err(|source| Error::Io { action: "read", path: directory.to_owned(), source })?;
    paths.retain(|path| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) && path.is_file());
    paths.sort();
    Ok(paths)
}
