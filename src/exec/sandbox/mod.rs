//! Confines an untrusted program, or its compiler, with no privileges. See `docs/sandbox.md`.
//!
//! Landlock decides which files it reaches, seccomp which system calls it makes, and the
//! launcher's sampling how much it writes and how many threads it has.

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod jail;
#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
#[path = "unsupported.rs"]
mod jail;
mod paths;
#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod syscalls;

use std::ffi::OsString;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::Stop;
use super::processes::{self, Process};
pub use jail::support;
pub(super) use jail::{Cell, Jail};
pub use paths::Secrets;

/// Processes and threads together.
pub const MAX_TASKS: u64 = 128;
const MAX_FILES: usize = 2000;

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

impl Sandbox {
    /// The limit, among those that only sampling can enforce, that these processes break.
    pub(super) fn breach(&self, live: &[Process]) -> Option<Stop> {
        if live.iter().map(|process| process.threads).sum::<u64>() > MAX_TASKS {
            return Some(Stop::Tasks);
        }
        // An unlinked file is in no folder, so all that a process writes is bounded too.
        let written = |process: &Process| {
            ["wchar:", "write_bytes:"]
                .map(|label| processes::figure(process.pid, "io", label).unwrap_or(0))
        };
        let too_much = live
            .iter()
            .flat_map(written)
            .any(|bytes| bytes > 4 * self.quota);
        (too_much || self.stored().is_none_or(|bytes| bytes > self.quota)).then_some(Stop::Disk)
    }

    /// The bytes in its folders; `None` if there are too many files, or some are hidden from view.
    fn stored(&self) -> Option<u64> {
        let mut bytes = 0;
        for (index, entry) in self.write.iter().flat_map(WalkDir::new).enumerate() {
            match entry.and_then(|entry| entry.metadata()) {
                _ if index > MAX_FILES => return None,
                Ok(metadata) => bytes += metadata.len(),
                Err(error)
                    if error
                        .io_error()
                        .is_some_and(|cause| cause.kind() == std::io::ErrorKind::NotFound) => {}
                Err(_) => return None,
            }
        }
        Some(bytes)
    }
}
