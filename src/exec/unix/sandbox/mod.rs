//! Enforces the sandbox on Linux.
//!
//! Landlock decides which files a program reaches, seccomp which system calls it makes, and the
//! launcher's sampling how much it writes and how many threads it has.

#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "unsupported.rs"
)]
mod linux;
pub(super) mod quota;

use std::fs;
use std::path::PathBuf;

#[cfg(target_os = "linux")]
pub(super) use linux::act_as_owner;
pub use linux::{Barriers, changes_user, support};
pub(super) use linux::{ChildSandbox, LauncherSandbox};

const SYSTEM: [&str; 14] = [
    "/usr",
    "/bin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/ssl/openssl.cnf",
    "/etc/crypto-policies",
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
    "/sys/devices/system/cpu",
];

/// The system's files and folders that every confined program may read.
pub fn system_paths() -> Vec<PathBuf> {
    let mut paths = Vec::from(SYSTEM.map(PathBuf::from));
    // Debian keeps each JDK's settings in its own folder under /etc.
    for entry in fs::read_dir("/etc").into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(b"java") {
            paths.push(entry.path());
        }
    }
    paths
}
