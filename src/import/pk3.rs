//! Levels inside a `.pk3` archive, which is a zip file. A path continues into it as into a directory.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use zip::ZipArchive;

use crate::error::{Error, Result};
use crate::file_access::open_input_file;

/// Upper limit on the decompressed size of a level. The largest real ones are a tenth of this.
const MAX_ENTRY_BYTES: u64 = 1 << 30;

type Archive = ZipArchive<BufReader<File>>;

/// Returns the leading part of `path` that names a `.pk3` file, if there is one.
pub(super) fn find_archive(path: &Path) -> Option<&Path> {
    path.ancestors().find(|ancestor| {
        ancestor.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pk3")) && !ancestor.is_dir()
    })
}

/// Decompresses the level at `path`. The path may omit the entry's directory, or the whole entry if the archive holds
/// only one level.
pub(super) fn read_entry(archive_path: &Path, path: &Path) -> Result<Vec<u8>> {
    let (mut archive, entry_names) = open_archive(archive_path)?;
    let entry_name =
        select_entry(&entry_names, archive_path, path).map_err(|problem| Error::bad_file(path, problem))?;
    decompress_entry(&mut archive, entry_name, archive_path, path)
}

/// Decompresses the entries with the lowercase `extension` in the top-level `directory`, sorted by name.
pub(super) fn read_directory(archive_path: &Path, directory: &str, extension: &str) -> Result<Vec<Vec<u8>>> {
    let (mut archive, mut entry_names) = open_archive(archive_path)?;
    entry_names.retain(|name| {
        let lowercase_name = name.to_lowercase();
        let path = Path::new(&lowercase_name);
        path.parent() == Some(Path::new(directory)) && path.extension().is_some_and(|own| own == extension)
    });
    entry_names.sort();
    entry_names
        .iter()
        .map(|name| decompress_entry(&mut archive, name, archive_path, &archive_path.join(name)))
        .collect()
}

fn to_archive_error(archive_path: &Path, cause: &dyn std::fmt::Display) -> Error {
    Error::bad_file(archive_path, format!("{cause}; create the archive again"))
}

/// Opens an archive, and lists the names of its entries.
fn open_archive(archive_path: &Path) -> Result<(Archive, Vec<String>)> {
    let file = open_input_file(archive_path).map_err(|source| Error::Io {
        action: "read",
        path: archive_path.to_owned(),
        source,
    })?;
    let archive = ZipArchive::new(BufReader::new(file)).map_err(|cause| to_archive_error(archive_path, &cause))?;
    let entry_names = archive.file_names().flatten().map(|name| name.into_owned()).collect();
    Ok((archive, entry_names))
}

/// `archive_path` and `path` name the archive and the entry in error messages.
fn decompress_entry(archive: &mut Archive, entry_name: &str, archive_path: &Path, path: &Path) -> Result<Vec<u8>> {
    let to_error = |cause: &dyn std::fmt::Display| to_archive_error(archive_path, cause);
    let entry = archive.by_name(entry_name).map_err(|cause| to_error(&cause))?;
    let declared_size = entry.size();
    if declared_size > MAX_ENTRY_BYTES {
        return Err(Error::bad_file(path, format!("it decompresses to {declared_size} bytes, and the limit is 1 GiB")));
    }
    let mut bytes = Vec::new();
    // The extra byte detects an entry that is larger than it declares.
    entry.take(declared_size + 1).read_to_end(&mut bytes).map_err(|cause| to_error(&cause))?;
    if bytes.len() as u64 != declared_size {
        return Err(to_error(&format!("{entry_name} does not have its declared size of {declared_size} bytes")));
    }
    crate::file_access::reject_lfs_pointer(&bytes).map_err(|cause| Error::bad_file(path, cause.to_string()))?;
    Ok(bytes)
}

/// Returns the one entry that `path` refers to, ignoring case as the game does.
fn select_entry<'a>(
    entry_names: &'a [String],
    archive_path: &Path,
    path: &Path,
) -> std::result::Result<&'a str, String> {
    let requested = path.strip_prefix(archive_path).unwrap_or(path).to_string_lossy().to_lowercase();
    let names = entry_names.iter().map(String::as_str);
    let level_names: Vec<&str> = names.clone().filter(|name| name.to_lowercase().ends_with(".bsp")).collect();
    let matches: Vec<&str> = if requested.is_empty() {
        level_names.clone()
    } else {
        names.filter(|name| Path::new(&name.to_lowercase()).ends_with(&requested)).collect()
    };
    match (&matches[..], level_names.first()) {
        ([name], _) => Ok(name),
        (_, None) => Err("the archive holds no .bsp file".into()),
        (_, Some(example)) => Err(format!(
            "name one level, as in {}/{example}; the archive holds {}",
            archive_path.display(),
            level_names.join(", ")
        )),
    }
}
