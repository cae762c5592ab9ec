//! Keeps the cache under its limit, by removing what was used least recently.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::{BUILDS, Cache, NOTES, OUTPUTS, names};
use crate::exec::{remove_all, system};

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

impl Cache {
    /// Measuring the cache is slow, so eviction waits until a tenth of the limit has been added.
    pub(super) fn evict_if_due(&mut self) {
        let added = *self.added.get_mut();
        if added == 0 {
            return;
        }
        let additions = self.root.join(ADDITIONS_FILE);
        if let Ok(mut file) = File::options().create(true).append(true).open(&additions) {
            let _ = file.write_all(format!("{added}\n").as_bytes());
        }
        if self.added_since_eviction() > self.limit / 10 && self.lock_exclusively() {
            self.evict();
            let _ = fs::remove_file(additions);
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
        items.extend(oldest_first(&self.root.join(BUILDS)));
        items.extend(oldest_first(&self.root.join(NOTES)));
        items.sort();
        let mut total = 0;
        for item in items.iter().rev() {
            total += size_of(&item.path);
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

pub fn mark_used(folder: &Path) {
    let _ = system::touch(folder);
}

/// The size in bytes of a file, or of a folder with all that it holds.
pub fn size_of(path: &Path) -> u64 {
    let entries = WalkDir::new(path).into_iter().flatten();
    entries
        .filter_map(|entry| entry.metadata().ok())
        .map(|metadata| metadata.len())
        .sum()
}

fn oldest_first(folder: &Path) -> Vec<Item> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut items = Vec::new();
    for entry in entries.flatten() {
        if names::is_ours(&entry.path())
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
