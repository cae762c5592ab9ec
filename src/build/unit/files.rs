//! Reads a program's files into memory, up to a limit.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::model::units::MIB;
use crate::model::{Context, Result};

pub const MAX_BYTES: u64 = 64 * MIB;
pub const MAX_FILES: usize = 5000;

/// The contents of files, by their relative paths.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// How much of a file or folder was read.
#[derive(PartialEq)]
pub enum Extent {
    Whole,
    /// Reading stopped at [`MAX_BYTES`] or [`MAX_FILES`].
    OverLimit,
}

/// Adds a file, or those of a folder's files that are not hidden.
pub fn read_into(files: &mut Files, path: &Path) -> Result<Extent> {
    let mut bytes: u64 = files.values().map(|contents| contents.len() as u64).sum();
    let walk = WalkDir::new(path).follow_links(true).into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !entry.is_hidden()) {
        let entry = entry.cannot_at("read", path)?;
        if !entry.file_type().is_file() {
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

/// A file's name without its extension.
pub fn stem(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

pub fn contains(code: &[u8], text: &str) -> bool {
    memchr::memmem::find(code, text.as_bytes()).is_some()
}
