//! The folder in the cache that Cargo builds in, in place of the user's `target`.
//!
//! Only runners build there, one at a time, so what it holds can be accounted for.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use super::metadata::Workspace;
use crate::cache::{Cache, Key};
use crate::exec::{Worker, remove_all};
use crate::model::{Context, Result};

const LOCK_POLL: Duration = Duration::from_millis(20);

pub struct TargetFolder<'a> {
    pub path: PathBuf,
    pub cache: &'a Cache,
    _lock: File,
}

#[derive(Hash)]
struct TargetKey<'a>(&'a Path);

impl<'a> TargetFolder<'a> {
    /// Workspaces that the user has given one target folder share one here too, so that their
    /// dependencies are compiled once.
    pub fn lock(cache: &'a Cache, workspace: &Workspace, worker: &Worker) -> Result<Self> {
        let folder = cache.tool_folder(&Key::of(&TargetKey(&workspace.target_directory)))?;
        let lock = File::create(folder.join("lock")).cannot_at("write in", &folder)?;
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            worker.interrupt.check()?;
            thread::sleep(LOCK_POLL);
        }
        Ok(Self {
            path: folder.join("target"),
            cache,
            _lock: lock,
        })
    }

    pub fn empty(&self) {
        let _ = remove_all(&self.path);
    }
}
