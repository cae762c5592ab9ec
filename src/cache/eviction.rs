//! Keeps the space that the cache takes on disk under its limit, by removing what was used least
//! recently.
//!
//! Measuring the whole cache is slow. So each runner reports only how much it has added, and
//! eviction waits until that comes to a tenth of the limit.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::{Cache, FOLDERS, OUTPUTS, RECORDS, key};
use crate::exec::{Stamp, lock, remove_all, system};

/// The least that a file or a folder takes on most disks.
const BLOCK: u64 = 4096;
/// What each runner has added since the last eviction. Windows lets no one write to the lock file.
const ADDITIONS_FILE: &str = "runner.added";
/// How many runs keep their outputs, whatever their age.
const KEPT_RUNS: usize = 10;
/// The outputs of a run that is younger than this may still be written or read.
const RECENT: Duration = Duration::from_secs(60 * 60);

/// A file or folder that is evicted as a whole. Items sort from the least recently used.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    last_used: SystemTime,
    path: PathBuf,
}

/// What this runner has added to the cache.
pub struct Growth {
    since: SystemTime,
    bytes: u64,
    /// The folders that were handed out to be written in. They are measured at the end.
    folders: BTreeSet<PathBuf>,
}

impl Default for Growth {
    fn default() -> Self {
        Self {
            // A disk's clock lags behind the system's.
            since: SystemTime::now() - Duration::from_millis(20),
            bytes: 0,
            folders: BTreeSet::new(),
        }
    }
}

impl Growth {
    pub fn add_file(&mut self, length: usize) {
        self.bytes += (length as u64).next_multiple_of(BLOCK);
    }

    pub fn add_folder(&mut self, folder: &Path, is_new: bool) {
        self.folders.insert(folder.to_owned());
        if is_new {
            self.bytes += BLOCK;
        }
    }

    fn total(&self) -> u64 {
        let is_new = |path: &Path| Stamp::of_entry(path).is_some_and(|it| it.changed >= self.since);
        let mut total = self.bytes;
        for folder in &self.folders {
            let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
            total += size_on_disk(entries.filter(|entry| is_new(entry.path())));
        }
        total
    }
}

impl Cache {
    /// Evicts, if that is due. Call this last, since it may remove what this run has used.
    pub fn trim(&self) {
        self.report_growth();
        if self.added_since_eviction() > self.limit / 10 && self.lock_exclusively() {
            self.evict();
            let _ = fs::remove_file(self.root.join(ADDITIONS_FILE));
        }
    }

    pub(super) fn report_growth(&self) {
        let added = std::mem::take(&mut *lock(&self.growth)).total();
        let additions = self.root.join(ADDITIONS_FILE);
        if added > 0
            && let Ok(mut file) = File::options().create(true).append(true).open(additions)
        {
            let _ = file.write_all(format!("{added}\n").as_bytes());
        }
    }

    fn added_since_eviction(&self) -> u64 {
        let additions = fs::read_to_string(self.root.join(ADDITIONS_FILE)).unwrap_or_default();
        additions
            .lines()
            .filter_map(|line| line.parse::<u64>().ok())
            .sum()
    }

    /// This succeeds only if no other runner is using the cache.
    fn lock_exclusively(&self) -> bool {
        // Wine reports a failure to unlock even when it has done so.
        let _ = self.lock.unlock();
        self.lock.try_lock().is_ok()
    }

    /// Removes the least recently used items until a tenth of the limit is free.
    fn evict(&self) {
        let mut items = oldest_first(&self.root.join(OUTPUTS));
        // The newest run stays, because the report that was just printed points at it.
        items.pop();
        items.extend(oldest_first(&self.root.join(FOLDERS)));
        items.extend(oldest_first(&self.root.join(RECORDS)));
        items.sort();
        let mut total = 0;
        for item in items.iter().rev() {
            total += size_on_disk(WalkDir::new(&item.path).into_iter().flatten());
            if total > self.limit / 10 * 9 {
                let _ = remove_all(&item.path);
            }
        }
    }
}

/// Removes the outputs of the runs that are neither among the latest nor recent.
pub fn remove_old_runs(outputs: &Path) {
    for run in oldest_first(outputs).iter().rev().skip(KEPT_RUNS) {
        if run.last_used.elapsed().is_ok_and(|age| age > RECENT) {
            let _ = remove_all(&run.path);
        }
    }
}

pub fn mark_used(item: &Path) {
    let _ = system::touch(item);
}

fn size_on_disk(entries: impl Iterator<Item = walkdir::DirEntry>) -> u64 {
    let metadata = entries.filter_map(|entry| entry.path().symlink_metadata().ok());
    metadata.map(|it| system::size_on_disk(&it)).sum()
}

fn oldest_first(folder: &Path) -> Vec<Item> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut items = Vec::new();
    for entry in entries.flatten() {
        if key::is_ours(&entry.path())
            && let Ok(metadata) = entry.metadata()
            && let Ok(last_used) = metadata.modified()
        {
            let path = entry.path();
            items.push(Item { last_used, path });
        }
    }
    items.sort();
    items
}
