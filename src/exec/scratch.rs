//! A worker's private folder. Its sub-folders are emptied between runs, which costs a tenth of
//! making new ones.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use walkdir::WalkDir;

use super::os::system as os;
use crate::model::units::MIB;
use crate::model::{Context, Result};

const PREFIX: &str = "runner-scratch-";

pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Self> {
        let parent = std::env::temp_dir();
        let action = "create a scratch folder (set TMPDIR to move it) in";
        let real_parent = os::real_path(&parent).cannot_at(action, &parent)?;
        let folder = os::create_private_temporary_folder(&real_parent, PREFIX);
        Ok(Self(folder.cannot_at(action, &parent)?))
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

/// Whether `folder` is named as a scratch folder is.
#[cfg_attr(not(unix), allow(dead_code))]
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
            os::regain_access(folder, &metadata)?;
            if metadata.modified()? == UNIX_EPOCH {
                return Ok(());
            }
            for entry in fs::read_dir(folder)? {
                let path = entry?.path();
                os::when_free(|| remove_all(&path))?;
            }
        }
        Ok(_) => {
            fs::remove_file(folder)?;
            fs::create_dir(folder)?;
        }
        Err(_) => fs::create_dir(folder)?,
    }
    // Where that cannot be done, the folder is simply listed each time.
    if let Ok(folder) = fs::File::open(folder) {
        let _ = folder.set_modified(UNIX_EPOCH);
    }
    Ok(())
}

/// Removes a file or a tree, even one that a program has made unreadable.
pub fn remove_all(path: &Path) -> io::Result<()> {
    if !fs::symlink_metadata(path)?.is_dir() {
        return fs::remove_file(path);
    }
    if fs::remove_dir_all(path).is_ok() {
        return Ok(());
    }
    let mut folders = vec![path.to_owned()];
    while let Some(folder) = folders.pop() {
        os::regain_access(&folder, &fs::symlink_metadata(&folder)?)?;
        for entry in fs::read_dir(&folder)?.flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            }
        }
    }
    fs::remove_dir_all(path)
}

/// Copies what is in `from` over what is in `to`.
pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from).follow_links(true).min_depth(1) {
        let entry = entry.cannot_at("read", from)?;
        let target = to.join(entry.relative_path());
        if entry.file_type().is_dir() {
            fs::create_dir_all(&target).cannot_at("copy", entry.path())?;
        } else {
            fs::copy(entry.path(), &target).cannot_at("copy", entry.path())?;
        }
    }
    Ok(())
}

/// Whether a program that failed in `folder` may have failed for want of space.
pub fn disk_is_full(folder: &Path) -> bool {
    os::free_space(folder).is_some_and(|bytes| bytes < MIB / 16)
}
