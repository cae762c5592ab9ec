//! Confines an untrusted program, or its compiler, with no privileges. See `docs/sandbox.md`.
//!
//! This is what the sandbox allows, as data. The back end enforces it, or refuses to run it.

mod paths;

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

pub use super::os::sandbox::support;
pub use paths::Secrets;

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
