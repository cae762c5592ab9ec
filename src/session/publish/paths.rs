//! What a path that the user gave leads to.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::exec::system::RealPath;
use crate::formats::{Config, is_part_of_build, layout};
use crate::model::Languages;
use crate::text;

pub fn is_stdout(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}

/// Whether it names a stream that the shell opened, which may lead to a log with more in it.
fn is_descriptor(path: &Path) -> bool {
    path == "/dev/stderr" || path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd")
}

/// Whether it is something other than a plain file, so that a write cannot be taken back.
pub fn is_stream(path: &Path) -> bool {
    is_stdout(path) || is_descriptor(path) || fs::metadata(path).is_ok_and(|file| !file.is_file())
}

/// Whether it is an empty file that was made to receive a report, as by `mktemp`.
pub fn is_placeholder(path: &Path) -> bool {
    is_empty_file(path) && !is_named_as_input(&resolved(path))
}

pub fn is_empty_file(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() == 0)
}

/// A case, a source and the settings mean something even when they are empty. A flag that was
/// given no name takes the next argument, which is often one of those.
fn is_named_as_input(path: &Path) -> bool {
    let name = text::name(path.file_name().unwrap_or_default());
    let is_source = Languages::new(Default::default()).of(path).is_some();
    is_named_as_case(path)
        || layout::extra(&name).is_some()
        || is_source
        || is_part_of_build(path)
        || name == Config::FILE
}

/// In some layouts it is the folder's name, and that of its neighbour, that makes a case.
fn is_named_as_case(path: &Path) -> bool {
    let above = path.ancestors().nth(2).unwrap_or(Path::new("/"));
    let mut folders = HashSet::new();
    for entry in fs::read_dir(above).into_iter().flatten().flatten() {
        folders.insert(text::name(entry.file_name()).to_lowercase());
    }
    let name = text::name(path.strip_prefix(above).unwrap_or(path));
    layout::classify(&name, &folders).is_some()
}

/// Where `path` leads, through links and `..`, even if its end does not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    let mut real = std::env::current_dir().unwrap_or_default();
    for component in path.components() {
        if component == Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
        }
        if let Ok(canonical) = real.real_path() {
            real = canonical;
        }
    }
    real
}
