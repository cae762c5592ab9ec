//! The sandbox's limits that only sampling can enforce.

use std::io::ErrorKind;

use walkdir::WalkDir;

use crate::exec::Stop;
use crate::exec::os::processes::{self, Process};
use crate::exec::sandbox::{MAX_TASKS, Sandbox};

const MAX_FILES: usize = 2000;

/// The limit that these processes break, if any.
pub fn breach(sandbox: &Sandbox, live: &[Process]) -> Option<Stop> {
    let tasks: u64 = live.iter().map(|process| process.threads).sum();
    if tasks > MAX_TASKS {
        return Some(Stop::Tasks);
    }
    // An unlinked file is in no folder, so all that a process writes is bounded too.
    for process in live {
        for label in ["wchar:", "write_bytes:"] {
            let written = processes::figure(process.pid, "io", label).unwrap_or(0);
            if written > 4 * sandbox.quota {
                return Some(Stop::Disk);
            }
        }
    }
    let is_over_quota = stored(sandbox).is_none_or(|bytes| bytes > sandbox.quota);
    is_over_quota.then_some(Stop::Disk)
}

/// The bytes in its folders; `None` if there are too many files, or some are hidden from view.
fn stored(sandbox: &Sandbox) -> Option<u64> {
    let mut bytes = 0;
    for (index, entry) in sandbox.write.iter().flat_map(WalkDir::new).enumerate() {
        if index > MAX_FILES {
            return None;
        }
        match entry.and_then(|entry| entry.metadata()) {
            Ok(metadata) => bytes += metadata.len(),
            Err(error) if error.io_error()?.kind() == ErrorKind::NotFound => {}
            Err(_) => return None,
        }
    }
    Some(bytes)
}
