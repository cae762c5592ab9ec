//! Confines an untrusted program, or its compiler, with no privileges. See `docs/sandbox.md`.
//!
//! This is what the sandbox allows, as data. The back end enforces it, or refuses to run it.

mod paths;

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

pub use super::os::sandbox::support;
pub use paths::Secrets;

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
