//! Reads a program's files into memory, up to a limit.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::model::units::MIB;
use crate::model::{Context, Result, fail};
use crate::text;

pub const MAX_BYTES: u64 = 64 * MIB;
pub const MAX_FILES: usize = 5000;
/// A few links between folders can spell millions of paths, none of which leads to a file.
const MAX_FOLDERS: usize = MAX_FILES;

/// The contents of files, by their relative paths.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// How much of a file or folder was read.
#[derive(PartialEq)]
#[must_use]
pub enum Extent {
    Whole,
    /// Reading stopped at [`MAX_BYTES`], [`MAX_FILES`] or [`MAX_FOLDERS`].
    OverLimit,
}

/// Adds a file, or those of a folder's files that are not hidden.
pub fn read_into(files: &mut Files, path: &Path) -> Result<Extent> {
    read_some_into(files, path, |entry| {
        entry.depth() == 0 || !entry.is_hidden()
    })
}

/// Adds the hidden files that lie among those of [`read_into`].
pub fn read_hidden_into(files: &mut Files, path: &Path) -> Result<Extent> {
    read_some_into(files, path, |entry| entry.depth() > 0 && entry.is_hidden())
}

/// Hidden folders are never entered, since `.git` and `.venv` would pass any limit.
fn read_some_into(
    files: &mut Files,
    path: &Path,
    is_wanted: fn(&DirEntry) -> bool,
) -> Result<Extent> {
    let is_hidden_folder =
        |entry: &DirEntry| entry.depth() > 0 && entry.is_hidden() && entry.file_type().is_dir();
    let mut bytes: u64 = files.values().map(|contents| contents.len() as u64).sum();
    let mut folders = 0;
    let walk = WalkDir::new(path).follow_links(true).into_iter();
    for entry in walk.filter_entry(|entry| !is_hidden_folder(entry)) {
        if let Some(link) = entry.as_ref().err().and_then(walkdir::Error::path)
            && link.is_symlink()
            && !link.exists()
        {
            // An editor's lock file is such a link.
            if link != path && stem(link).starts_with('.') {
                continue;
            }
            let link = text::path(link);
            fail!("{link} is a link to nothing; put the file that it led to in its place");
        }
        let entry = entry.cannot_at("read", path)?;
        if !entry.file_type().is_file() {
            folders += 1;
            if folders > MAX_FOLDERS {
                return Ok(Extent::OverLimit);
            }
            continue;
        }
        if !is_wanted(&entry) {
            continue;
        }
        bytes += entry.metadata().cannot_at("read", entry.path())?.len();
        if bytes > MAX_BYTES || files.len() >= MAX_FILES {
            return Ok(Extent::OverLimit);
        }
        let name = if entry.depth() == 0 {
            Path::new(entry.file_name())
        } else {
            entry.relative_path()
        };
        let contents = fs::read(entry.path()).cannot_at("read", entry.path())?;
        files.insert(name.to_owned(), contents);
    }
    Ok(Extent::Whole)
}

/// Replaces each `{{name}}` in the files that are text. A value is not searched for more names.
pub fn fill_constants(files: &mut Files, constants: &BTreeMap<String, String>) -> Extent {
    let mut room = MAX_BYTES as usize;
    for contents in files.values_mut() {
        if let Ok(code) = std::str::from_utf8(contents)
            && !constants.is_empty()
            && code.contains("{{")
        {
            let Some(filled) = with_constants(code, constants, room) else {
                return Extent::OverLimit;
            };
            *contents = filled.into_bytes();
        }
        room = room.saturating_sub(contents.len());
    }
    Extent::Whole
}

fn with_constants(code: &str, constants: &BTreeMap<String, String>, room: usize) -> Option<String> {
    let mut filled = String::new();
    for piece in code.split_inclusive("}}") {
        let reference = piece
            .strip_suffix("}}")
            .and_then(|open| open.rsplit_once("{{"));
        if let Some((before, name)) = reference
            && let Some(value) = constants.get(name)
        {
            filled.push_str(before);
            filled.push_str(value);
        } else {
            filled.push_str(piece);
        }
        if filled.len() > room {
            return None;
        }
    }
    Some(filled)
}

/// A file's name without its extension.
pub fn stem(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

pub fn contains(code: &[u8], text: &str) -> bool {
    memchr::memmem::find(code, text.as_bytes()).is_some()
}
