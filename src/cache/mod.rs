//! The runner's folder outside the sources. It holds builds, kept outputs and notes.
//!
//! Each key has a folder under `builds`. A build goes into a *slot*, which is a sub-folder with a
//! fresh name. It counts once `entry.json` beside it, which is replaced atomically, points there.
//! Slots never change or move, so runners need no lock to share them, and an interrupted build
//! leaves only litter. Every runner holds a shared lock on the whole cache, and eviction waits
//! for a runner that finds itself alone.

mod digest;
mod eviction;
mod location;
mod names;
mod products;
pub mod watched;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::build::inputs::Inputs;
use crate::exec::system::{self, RealPath};
use crate::fs::save::replace;
use crate::model::{Context, Result};
pub use digest::Digest;
use products::{Condition, Products};

/// Raise this when the meaning of a key, an entry or a note changes. It is part of every name in
/// the cache, so what an older runner stored is never read, and is evicted in its turn.
const FORMAT_VERSION: u32 = 3;

const BUILDS: &str = "builds";
const NOTES: &str = "notes";
const OUTPUTS: &str = "outputs";
const ENTRY_FILE: &str = "entry.json";
const LOCK_FILE: &str = "runner.lock";

/// The record of one finished build.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    /// The slot's path. On disk it is only the slot's name, so that the cache can be moved.
    pub slot: PathBuf,
    pub inputs: Inputs,
    pub products: Products,
    /// What the compiler said, if the build succeeded.
    pub warnings: String,
    /// The compiler's message, if the build failed.
    pub failure: Option<String>,
}

pub struct Cache {
    root: PathBuf,
    lock: File,
    /// The size in bytes that eviction keeps the cache under.
    limit: u64,
    /// How many bytes this runner has stored.
    added: AtomicU64,
}

impl Cache {
    /// Opens the user's cache, and creates it if there is none.
    pub fn open() -> Result<Self> {
        let limit = location::size_limit()?;
        if let Some(chosen) = location::chosen_folder() {
            return Self::open_at(&chosen, limit);
        }
        if let Some(usual) = location::usual_folder()
            && let Ok(cache) = Self::open_at(&usual, limit)
        {
            return Ok(cache);
        }
        Self::open_at(&location::temporary_folder()?, limit)
    }

    fn open_at(root: &Path, limit: u64) -> Result<Self> {
        let action = "use the cache folder (set RUNNER_CACHE_DIR to move it)";
        system::create_private_folder(root).cannot_at(action, root)?;
        Ok(Self {
            lock: lock_shared(root).cannot_at(action, root)?,
            root: root.real_path().cannot_at(action, root)?,
            limit,
            added: AtomicU64::new(0),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether the cache is still the one that was opened, and has not been deleted since.
    pub fn is_present(&self) -> bool {
        self.root.join(LOCK_FILE).exists()
    }

    /// The folder of `key`, which is evicted as a whole. This creates it and marks it as used.
    pub fn key_folder(&self, key: &Digest) -> Result<PathBuf> {
        let folder = self.path_of(BUILDS, key);
        create_folder(&folder)?;
        eviction::mark_used(&folder);
        Ok(folder)
    }

    /// The latest build that was recorded for `key`, unless it has been damaged.
    pub fn find(&self, key: &Digest) -> Option<Entry> {
        let folder = self.path_of(BUILDS, key);
        let json = fs::read(folder.join(ENTRY_FILE)).ok()?;
        let mut entry: Entry = serde_json::from_slice(&json).ok()?;
        entry.slot = folder.join(&entry.slot);
        eviction::mark_used(&folder);
        match entry.products.inspect(&entry.slot) {
            Condition::Untouched => {}
            Condition::Copied => self.record(&entry).ok()?,
            Condition::Damaged => return None,
        }
        entry.slot.is_dir().then_some(entry)
    }

    /// An empty slot. It is removed again unless it is passed to [`Self::keep`].
    pub fn new_slot(&self, key: &Digest) -> Result<TempDir> {
        let folder = self.key_folder(key)?;
        tempfile::Builder::new()
            .prefix("slot")
            .tempdir_in(&folder)
            .cannot_at("build in", &folder)
    }

    /// Keeps a slot for this run, and returns an entry that describes what it holds.
    pub fn keep(&self, slot: TempDir) -> Result<Entry> {
        let products = Products::of(slot.path()).cannot_at("read", slot.path())?;
        let slot = slot.keep();
        self.note_stored(eviction::size_of(&slot));
        Ok(Entry {
            slot,
            products,
            ..Entry::default()
        })
    }

    /// Lets later runs find the build in a slot that has been kept.
    pub fn record(&self, entry: &Entry) -> Result<()> {
        let stored = Entry {
            slot: entry.slot.file_name().unwrap_or_default().into(),
            ..entry.clone()
        };
        // JSON cannot hold a path that is not Unicode, so such a build is made again each time.
        let Ok(json) = serde_json::to_vec(&stored) else {
            return Ok(());
        };
        replace(&entry.slot.with_file_name(ENTRY_FILE), &json)
    }

    /// A new folder for the outputs of this run's failures. Only the latest few are kept.
    pub fn new_run_folder(&self) -> Result<PathBuf> {
        let outputs = self.root.join(OUTPUTS);
        create_folder(&outputs)?;
        eviction::remove_old_runs(&outputs);
        let folder = outputs.join(names::for_new_run());
        create_folder(&folder)?;
        Ok(folder)
    }

    /// Counts bytes that were stored in the cache towards its limit.
    pub fn note_stored(&self, bytes: u64) {
        self.added.fetch_add(bytes, Ordering::Relaxed);
    }

    /// The note that [`Self::remember`] last stored under `key`.
    pub fn recall(&self, key: &Digest) -> Option<Vec<u8>> {
        let path = self.path_of(NOTES, key);
        let note = fs::read(&path).ok()?;
        eviction::mark_used(&path);
        Some(note)
    }

    /// Stores a small note for later runs.
    pub fn remember(&self, key: &Digest, note: &[u8]) -> Result<()> {
        create_folder(&self.root.join(NOTES))?;
        self.note_stored(note.len() as u64);
        replace(&self.path_of(NOTES, key), note)
    }

    fn path_of(&self, section: &str, key: &Digest) -> PathBuf {
        let name = names::for_key(key.clone().add_value(&FORMAT_VERSION));
        self.root.join(section).join(name)
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.evict_if_due();
    }
}

fn create_folder(folder: &Path) -> Result<()> {
    system::create_private_folder(folder).cannot_at("create", folder)
}

fn lock_shared(root: &Path) -> io::Result<File> {
    let file = File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(root.join(LOCK_FILE))?;
    // On a file system with no locks the cache still works, but nothing is evicted.
    let _ = file.lock_shared();
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_from_before_the_format_had_a_version_is_ignored() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open_at(root.path(), u64::MAX).unwrap();
        let mut key = Digest::default();
        key.add("a key");
        let notes = root.path().join(NOTES);
        fs::create_dir(&notes).unwrap();
        fs::write(notes.join(key.hex()), "old").unwrap();
        assert_eq!(cache.recall(&key), None);

        cache.remember(&key, b"new").unwrap();
        assert_eq!(cache.recall(&key).unwrap(), b"new");
    }
}
