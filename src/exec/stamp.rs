//! Tells one version of a file from another without reading it.
//!
//! A stamp holds the time of the last change of status, which no tool sets back, so an edit shows
//! even if it keeps the file's size and date. The one exception is two edits within one tick of the
//! disk's clock. Whoever relies on a stamp must therefore ask whether it [is recent](Stamp::is_recent).

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::os::system as os;

/// Two changes this close together may get the same time, even where times have fractions.
pub const FINE_TICK: Duration = Duration::from_millis(20);
/// The same, on a disk that keeps whole seconds.
const COARSE_TICK: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub kind: FileKind,
    /// The file's number on its disk, or 0 where the system gives none.
    pub inode: u64,
    /// Who may read, write and run it, in the system's own terms.
    pub mode: u32,
    pub length: u64,
    pub modified: SystemTime,
    /// When it last changed in any way.
    pub changed: SystemTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    File,
    Folder,
    Link,
    /// A named pipe or a socket, whose contents are up to another process.
    Stream,
    Device,
}

impl Stamp {
    /// The stamp of what `path` leads to, or `None` if there is nothing.
    pub fn of(path: &Path) -> Option<Self> {
        Self::new(path, &fs::metadata(path).ok()?)
    }

    /// As [`Self::of`], but a link at the end of the path is not followed.
    pub fn of_entry(path: &Path) -> Option<Self> {
        Self::new(path, &fs::symlink_metadata(path).ok()?)
    }

    fn new(path: &Path, metadata: &Metadata) -> Option<Self> {
        let kind = match metadata.file_type() {
            kind if kind.is_file() => FileKind::File,
            kind if kind.is_dir() => FileKind::Folder,
            kind if kind.is_symlink() => FileKind::Link,
            kind if os::is_stream(kind) => FileKind::Stream,
            _ => FileKind::Device,
        };
        let (inode, changed) = os::inode_and_change_time(path, metadata);
        Some(Self {
            kind,
            inode,
            mode: os::mode(metadata),
            length: metadata.len(),
            modified: metadata.modified().ok()?,
            changed,
        })
    }

    /// Whether a change at this moment could leave the stamp as it is.
    pub fn is_recent(&self) -> bool {
        let since_epoch = self.changed.duration_since(UNIX_EPOCH);
        let has_fraction = since_epoch.is_ok_and(|time| time.subsec_nanos() != 0);
        let tick = if has_fraction { FINE_TICK } else { COARSE_TICK };
        let distance = match self.changed.elapsed() {
            Ok(age) => age,
            Err(ahead) => ahead.duration(),
        };
        distance < tick
    }
}
