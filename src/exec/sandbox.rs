//! Confines an untrusted program, or its compiler, with no privileges. See `docs/sandbox.md`.
//!
//! This is what the sandbox allows, as data: the system and the program's toolchain, less any
//! [`Secrets`]. The back end enforces it, or refuses to run the program.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::os;
use super::os::sandbox::Barriers;
pub use super::os::sandbox::{changes_user, support};
use crate::model::Result;

/// Among the files that may be read, this stands for the confined process's own map of its memory.
/// Mono finds the bounds of its stack there, and cannot start without it.
pub const OWN_MEMORY_MAP: &str = "/proc/self/maps";

/// Processes and threads together.
pub const MAX_TASKS: u64 = 128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sandbox {
    pub role: Role,
    /// Files and folders that it may read and execute.
    pub read: Vec<OsString>,
    /// Folders that it may change, up to `quota` bytes in all.
    pub write: Vec<OsString>,
    /// A toolchain's own cache, which it may change freely.
    pub cache: Option<OsString>,
    pub quota: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    Program,
    /// May also start processes and set file modes.
    Compiler,
}

/// Folders that stay unreadable even when they lie in a system folder, such as `/usr/src/course`.
pub struct Secrets {
    folders: Vec<PathBuf>,
    system: Vec<OsString>,
    barriers: Option<Barriers>,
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
            barriers: None,
        };
        secrets.system = secrets.readable(os::sandbox::system_paths());
        secrets
    }

    /// Where the sandbox [changes user](changes_user), this keeps that user from the real paths
    /// `hidden` until it is dropped. Until then, every file that the runner makes is private.
    pub fn bar(&mut self, hidden: &[PathBuf]) -> Result<()> {
        self.barriers = Some(Barriers::raise(hidden)?);
        Ok(())
    }

    /// Whether they are barred as a whole, so that no source can be used where it lies.
    pub fn are_barred(&self) -> bool {
        self.barriers.is_some()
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
