//! Notices that a file is no longer the version that was seen, without reading it again.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::exec::system;

/// What changes whenever a file is written, or another takes its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub length: u64,
    modified: SystemTime,
    status_changed: SystemTime,
    inode: u64,
}

impl Version {
    /// The version of the file that `path` leads to, or `None` if there is none.
    pub fn of(path: &Path) -> Option<Self> {
        let stamp = system::stamp(path).ok()?;
        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            length: stamp.length,
            modified: stamp.modified,
            status_changed: system::status_change_time(&metadata),
            inode: stamp.inode,
        })
    }
}

/// The files that a program loads when it runs, each as it was when the program was identified.
#[derive(Clone, Debug, Default)]
pub struct Watched(Vec<(PathBuf, Option<Version>)>);

impl Watched {
    /// Call this before reading the file, so that no edit can fall between the two.
    pub fn add(&mut self, path: &Path) {
        self.0.push((path.to_owned(), Version::of(path)));
    }

    pub fn changed_file(&self) -> Option<&Path> {
        let mut files = self.0.iter();
        let (path, _) = files.find(|(path, version)| Version::of(path) != *version)?;
        Some(path)
    }
}
