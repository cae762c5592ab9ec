//! A worker's private folder. Its sub-folders are emptied between runs, which costs a tenth of
//! making new ones.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use walkdir::WalkDir;

use crate::model::units::MIB;
use crate::model::{Context, Result};

const PREFIX: &str = "runner-scratch-";

pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Self> {
        let parent = std::env::temp_dir();
        let create = || {
            tempfile::Builder::new()
                .prefix(PREFIX)
                .permissions(private())
                .tempdir_in(parent.canonicalize()?)
        };
        Ok(Self(
            create()
                .cannot_at(
                    "create a scratch folder (set TMPDIR to move it) in",
                    &parent,
                )?
                .keep(),
        ))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The sub-folder `name`, empty.
    pub fn clean_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.0.join(name);
        empty(&folder).cannot_at("prepare the working folder", &folder)?;
        Ok(folder)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = remove_all(&self.0);
    }
}

fn private() -> Permissions {
    Permissions::from_mode(0o700)
}

pub fn is_ours(folder: &Path) -> bool {
    folder
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

/// Keeps the folder itself where it can, because a sandbox's rules refer to it.
/// An emptied folder is dated 1970, so one `stat` shows whether anything has been put in it since.
fn empty(folder: &Path) -> io::Result<()> {
    match fs::symlink_metadata(folder) {
        Ok(metadata) if metadata.is_dir() => {
            if metadata.permissions().mode() & 0o700 != 0o700 {
                fs::set_permissions(folder, private())?;
            }
            if metadata.modified()? == UNIX_EPOCH {
                return Ok(());
            }
            fs::read_dir(folder)?.try_for_each(|entry| remove_all(&entry?.path()))?;
        }
        Ok(_) => fs::remove_file(folder).and_then(|()| fs::create_dir(folder))?,
        Err(_) => fs::create_dir(folder)?,
    }
    // Where that cannot be done, the folder is simply listed each time.
    let _ = fs::File::open(folder).and_then(|folder| folder.set_modified(UNIX_EPOCH));
    Ok(())
}

/// Removes a file or a tree, even one that a program has made unreadable.
pub fn remove_all(path: &Path) -> io::Result<()> {
    if !fs::symlink_metadata(path)?.is_dir() {
        return fs::remove_file(path);
    }
    fs::remove_dir_all(path).or_else(|_| {
        let mut folders = vec![path.to_owned()];
        while let Some(folder) = folders.pop() {
            fs::set_permissions(&folder, private())?;
            let entries = fs::read_dir(&folder)?.flatten();
            folders.extend(
                entries
                    .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                    .map(|entry| entry.path()),
            );
        }
        fs::remove_dir_all(path)
    })
}

/// Copies what is in `from` over what is in `to`.
pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from).follow_links(true).min_depth(1) {
        let entry = entry.cannot_at("read", from)?;
        let target = to.join(entry.relative_path());
        let copied = match entry.file_type().is_dir() {
            true => fs::create_dir_all(&target),
            false => fs::copy(entry.path(), &target).map(drop),
        };
        copied.cannot_at("copy", entry.path())?;
    }
    Ok(())
}

/// Whether a program that failed in `folder` may have failed for want of space.
pub fn disk_is_full(folder: &Path) -> bool {
    rustix::fs::statvfs(folder).is_ok_and(|disk| {
        disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < MIB / 16
    })
}
