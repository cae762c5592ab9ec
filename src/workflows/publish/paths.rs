//! What a path that the user gave leads to.

use crate::exec::system::RealPath;
use std::fs;
use std::path::{Component, Path, PathBuf};

pub fn is_stdout(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}

/// Whether it names a stream that the shell opened, which may lead to a log with more in it.
pub fn is_descriptor(path: &Path) -> bool {
    path == "/dev/stderr" || path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd")
}

/// Whether it is something other than a plain file, so that a write cannot be taken back.
pub fn is_stream(path: &Path) -> bool {
    is_stdout(path) || is_descriptor(path) || fs::metadata(path).is_ok_and(|file| !file.is_file())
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
