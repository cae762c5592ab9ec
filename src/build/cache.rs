//! The runner's folder outside the sources: builds, kept outputs and the last failures.
//!
//! A build goes into a *slot* with a fresh name, and counts once `entry.json` beside it, which
//! is replaced atomically, points there. Slots never change or move, so runners need no lock
//! to share them, and an interrupted build leaves only litter. Every runner holds a shared lock
//! on the whole cache, and eviction waits for one that finds itself alone.

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::Digest;
use crate::exec::remove_all;
use crate::model::units::{GIB, parse_size};
use crate::model::{Context, Error, Result, fail};
use crate::save::replace;
use crate::text;

const KEPT_RUNS: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    /// The slot's name; [`Cache::find`] makes it a whole path.
    pub slot: PathBuf,
    /// The files that the compiler read, and a digest of them.
    pub dependencies: Vec<PathBuf>,
    pub digest: String,
    /// The compiler's message, if the build failed.
    pub failure: Option<String>,
}

pub struct Cache {
    root: PathBuf,
    lock: File,
    limit: u64,
    added: AtomicU64,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let variable = |name: &str| {
            std::env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let limit = match std::env::var("RUNNER_CACHE_LIMIT") {
            Ok(size) => parse_size(&size)
                .map_err(|cause| Error::Invalid(format!("RUNNER_CACHE_LIMIT: {cause}")))?,
            Err(_) => 2 * GIB,
        };
        if let Some(chosen) = variable("RUNNER_CACHE_DIR") {
            return Self::at(&chosen, limit);
        }
        let usual = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        usual
            .and_then(|folder| Self::at(&folder.join("runner"), limit).ok())
            .map(Ok)
            .unwrap_or_else(|| {
                let user = rustix::process::geteuid().as_raw();
                let shared = std::env::temp_dir().join(format!("runner-cache-{user}"));
                let _ = DirBuilder::new().mode(0o700).create(&shared);
                // Anyone can make a folder there, and the runner executes what it finds in this one.
                if fs::symlink_metadata(&shared)
                    .is_ok_and(|folder| folder.uid() != user || !folder.is_dir())
                {
                    fail!(
                        "{} is not yours; set RUNNER_CACHE_DIR to a folder that is",
                        text::path(&shared)
                    );
                }
                Self::at(&shared, limit)
            })
    }

    fn at(root: &Path, limit: u64) -> Result<Self> {
        let open = || -> std::io::Result<Self> {
            DirBuilder::new().recursive(true).mode(0o700).create(root)?;
            let lock = File::options()
                .create(true)
                .append(true)
                .read(true)
                .open(root.join("runner.lock"))?;
            // A file system with no locks gets no eviction.
            let _ = lock.lock_shared();
            Ok(Self {
                root: root.canonicalize()?,
                lock,
                limit,
                added: AtomicU64::new(0),
            })
        };
        open().cannot_at(
            "use the cache folder (set RUNNER_CACHE_DIR to move it)",
            root,
        )
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn folder(&self, relative: &str) -> Result<PathBuf> {
        let folder = self.root.join(relative);
        fs::create_dir_all(&folder).cannot_at("create", &folder)?;
        Ok(folder)
    }

    /// A folder that is evicted as one, and has now been used.
    pub(super) fn shelf(&self, key: &Digest) -> Result<PathBuf> {
        let shelf = self.folder(&format!("builds/{}", key.hex()))?;
        touch(&shelf);
        Ok(shelf)
    }

    pub(super) fn find(&self, key: &Digest) -> Option<Entry> {
        let shelf = self.root.join("builds").join(key.hex());
        let mut entry: Entry =
            serde_json::from_slice(&fs::read(shelf.join("entry.json")).ok()?).ok()?;
        entry.slot = shelf.join(&entry.slot);
        touch(&shelf);
        entry.slot.is_dir().then_some(entry)
    }

    /// The slot is removed again unless it is passed to [`Self::keep`].
    pub(super) fn new_slot(&self, key: &Digest) -> Result<TempDir> {
        let shelf = self.shelf(key)?;
        tempfile::Builder::new()
            .prefix("slot")
            .tempdir_in(&shelf)
            .cannot_at("build in", &shelf)
    }

    /// Keeps a slot for this run and, given an entry, for later ones.
    pub(super) fn keep(&self, slot: TempDir, entry: Option<Entry>) -> Result<PathBuf> {
        let slot = slot.keep();
        self.added.fetch_add(size(&slot), Relaxed);
        if let (Some(entry), Some(name)) = (entry, slot.file_name())
            && let Ok(json) = serde_json::to_vec(&Entry {
                slot: name.into(),
                ..entry
            })
        {
            replace(&slot.with_file_name("entry.json"), &json)?;
        }
        Ok(slot)
    }

    /// A new folder for the outputs of this run's failures. Only the latest few are kept.
    pub fn new_run_folder(&self) -> Result<PathBuf> {
        let runs = self.folder("outputs")?;
        // One that is under an hour old may be in use, or being read.
        for (used, run) in oldest_first(&runs).into_iter().rev().skip(KEPT_RUNS) {
            if used.elapsed().is_ok_and(|age| age.as_secs() > 3600) {
                let _ = remove_all(&run);
            }
        }
        Ok(tempfile::Builder::new()
            .prefix("run")
            .tempdir_in(&runs)
            .cannot_at("keep outputs in", &runs)?
            .keep())
    }

    /// Counts bytes that were stored in a run's folder.
    pub fn note_stored(&self, bytes: u64) {
        self.added.fetch_add(bytes, Relaxed);
    }

    pub fn recall(&self, key: &Digest) -> Option<Vec<u8>> {
        fs::read(self.root.join("notes").join(key.hex())).ok()
    }

    pub fn remember(&self, key: &Digest, note: &[u8]) -> Result<()> {
        replace(&self.folder("notes")?.join(key.hex()), note)
    }

    /// Removes the least recently used until a tenth of the limit is free.
    fn evict(&self) {
        let mut runs = oldest_first(&self.root.join("outputs"));
        // The report just printed points at the newest.
        runs.pop();
        let mut all = [
            runs,
            oldest_first(&self.root.join("builds")),
            oldest_first(&self.root.join("notes")),
        ]
        .concat();
        all.sort();
        let mut total = 0;
        for (_, path) in all.iter().rev() {
            total += size(path);
            if total > self.limit / 10 * 9 {
                let _ = remove_all(path);
            }
        }
    }
}

impl Drop for Cache {
    /// Measuring the cache is slow, so it waits until a tenth of the limit has been added. The
    /// lock file lists the additions.
    fn drop(&mut self) {
        if let added @ 1.. = *self.added.get_mut() {
            let _ = self.lock.write_all(format!("{added}\n").as_bytes());
            let additions = fs::read_to_string(self.root.join("runner.lock")).unwrap_or_default();
            let total: u64 = additions
                .lines()
                .filter_map(|line| line.parse::<u64>().ok())
                .sum();
            if total > self.limit / 10 && self.lock.unlock().is_ok() && self.lock.try_lock().is_ok()
            {
                self.evict();
                let _ = self.lock.set_len(0);
            }
        }
    }
}

/// `RUNNER_CACHE_DIR` may name a folder that holds other things too.
fn is_our_name(name: &str) -> bool {
    (name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
        || (name.len() == 9 && name.starts_with("run"))
}

fn touch(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.set_modified(SystemTime::now()));
}

fn size(path: &Path) -> u64 {
    WalkDir::new(path)
        .into_iter()
        .filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len()))
        .sum()
}

fn oldest_first(folder: &Path) -> Vec<(SystemTime, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let ours = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_our_name));
    let mut dated: Vec<_> = ours
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    dated.sort();
    dated
}
