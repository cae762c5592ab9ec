//! A table of short texts that outlives the run, kept as one note in the cache.
//!
//! The note's first line is a digest of the rest, so a damaged note reads as an empty one. Each
//! other line is a key, a space and a value, with the newest first.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use crate::cache::{Cache, Digest};
use crate::engine::lock;

/// A ledger has room for this many versions of each entry, so that an edit can be undone for free.
const VERSIONS: usize = 4;
/// A run that selects a few cases must not push out the entries of the others.
const LEAST_ROOM: usize = 4096;

pub struct Ledger<'a> {
    cache: &'a Cache,
    key: Digest,
    room: usize,
    known: HashMap<String, String>,
    /// What this run has put, or with `None` removed.
    changes: Mutex<BTreeMap<String, Option<String>>>,
}

impl<'a> Ledger<'a> {
    /// `entries` is how many one run may need.
    pub fn open(cache: &'a Cache, key: Digest, entries: usize) -> Self {
        let mut ledger = Self::blank(cache, key, entries);
        for (key, value) in parse(&ledger.read()) {
            ledger.known.insert(key.to_owned(), value.to_owned());
        }
        ledger
    }

    /// A ledger that recalls nothing from earlier runs, but is saved like any other.
    pub fn blank(cache: &'a Cache, key: Digest, entries: usize) -> Self {
        Self {
            cache,
            key,
            room: (entries * VERSIONS).max(LEAST_ROOM),
            known: HashMap::new(),
            changes: Mutex::default(),
        }
    }

    /// What an earlier run stored under `key`.
    pub fn recall(&self, key: &str) -> Option<&str> {
        self.known.get(key).map(String::as_str)
    }

    /// The latest value under `key`, whether from this run or an earlier one.
    pub fn latest(&self, key: &str) -> Option<String> {
        match lock(&self.changes).get(key) {
            Some(changed) => changed.clone(),
            None => self.known.get(key).cloned(),
        }
    }

    /// The key must be one word, and the value one line.
    pub fn put(&self, key: String, value: String) {
        lock(&self.changes).insert(key, Some(value));
    }

    pub fn remove(&self, key: String) {
        lock(&self.changes).insert(key, None);
    }

    /// Applies the changes to the note as it is now, since another runner may have added to it.
    pub fn save(&self) {
        let changes = std::mem::take(&mut *lock(&self.changes));
        if changes.is_empty() {
            return;
        }
        let old_body = self.read();
        let mut entries: Vec<(&str, &str)> = Vec::new();
        for (key, value) in &changes {
            entries.extend(value.as_deref().map(|value| (key.as_str(), value)));
        }
        entries.extend(parse(&old_body).filter(|(key, _)| !changes.contains_key(*key)));

        let mut body = String::new();
        for (key, value) in entries.into_iter().take(self.room) {
            body.extend([key, " ", value, "\n"]);
        }
        if body != old_body {
            let note = format!("{}\n{body}", self.seal(&body));
            // A note that cannot be written only costs the next run time.
            let _ = self.cache.remember(&self.key, note.as_bytes());
            let growth = body.len().saturating_sub(old_body.len());
            self.cache.note_stored(growth as u64);
        }
    }

    /// The lines of the stored note, if it is whole.
    fn read(&self) -> String {
        let note = self.cache.recall(&self.key).unwrap_or_default();
        let note = String::from_utf8(note).unwrap_or_default();
        match note.split_once('\n') {
            Some((seal, body)) if seal == self.seal(body) => body.to_owned(),
            _ => String::new(),
        }
    }

    /// The key is sealed in too, so that one note cannot be taken for another.
    fn seal(&self, body: &str) -> String {
        self.key.clone().add(body).hex()
    }
}

fn parse(body: &str) -> impl Iterator<Item = (&str, &str)> {
    body.lines().filter_map(|line| line.split_once(' '))
}
