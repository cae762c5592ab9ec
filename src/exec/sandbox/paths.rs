//! Decides what a confined program may read: the system and its toolchain, less any secrets.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::OWN_MEMORY_MAP;
use crate::exec::os;

/// Folders that stay unreadable even when they lie in a system folder, such as `/usr/src/course`.
pub struct Secrets {
    folders: Vec<PathBuf>,
    system: Vec<OsString>,
}

impl Secrets {
    pub fn new(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let folders = folders
            .into_iter()
            .filter_map(|folder| folder.canonicalize().ok())
            .collect();
        let mut secrets = Self {
            folders,
            system: Vec::new(),
        };
        secrets.system = secrets.readable(os::sandbox::system_paths());
        secrets
    }

    /// The system's files and `toolchain`.
    pub fn readable(&self, toolchain: impl IntoIterator<Item = PathBuf>) -> Vec<OsString> {
        let mut allowed = self.system.clone();
        for path in toolchain {
            // Resolved here, that path would lead to the runner's map.
            if path == Path::new(OWN_MEMORY_MAP) {
                allowed.push(OWN_MEMORY_MAP.into());
            } else if let Ok(real) = path.canonicalize() {
                self.allow(&real, &mut allowed);
            }
        }
        allowed
    }

    /// Landlock has no rule that denies, so a folder above a secret is allowed entry by entry.
    fn allow(&self, path: &Path, allowed: &mut Vec<OsString>) {
        if self.folders.iter().any(|secret| secret == path)
            || allowed.iter().any(|above| path.starts_with(above))
        {
            return;
        }
        if !self.folders.iter().any(|secret| secret.starts_with(path)) {
            allowed.push(path.into());
            return;
        }
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            // A rule on a link would apply to its target.
            if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                self.allow(&entry.path(), allowed);
            }
        }
    }
}
