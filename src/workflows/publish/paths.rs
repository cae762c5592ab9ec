//! What a path that the user gave leads to.

use std::fs;
use std::path::{Component, Path, PathBuf};

pub fn is_stdout(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}

/// Whether it is something other than a plain file, so that a write cannot be taken back.
pub fn is_stream(path: &Path) -> bool {
    is_stdout(path) || path == "/dev/stderr" || fs::metadata(path).is_ok_and(|file| !file.is_file())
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
        if let Ok(canonical) = real.canonicalize() {
            real = canonical;
        }
    }
    real
}
