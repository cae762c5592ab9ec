//! Decides what a confined program may read: the system and its toolchain, less any secrets.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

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
        // Debian keeps each JDK's settings in its own folder under /etc.
        let etc = fs::read_dir("/etc").into_iter().flatten().flatten();
        let java = etc
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"java"))
            .map(|entry| entry.path());
        secrets.system = secrets.readable(SYSTEM.iter().map(PathBuf::from).chain(java));
        secrets
    }

    /// The system's files and `toolchain`.
    pub fn readable(&self, toolchain: impl IntoIterator<Item = PathBuf>) -> Vec<OsString> {
        let mut allowed = self.system.clone();
        for path in toolchain
            .into_iter()
            .filter_map(|path| path.canonicalize().ok())
        {
            self.allow(&path, &mut allowed);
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
            return allowed.push(path.into());
        }
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            // A rule on a link would apply to its target.
            if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                self.allow(&entry.path(), allowed);
            }
        }
    }
}
