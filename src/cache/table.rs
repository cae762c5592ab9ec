//! Many small values in one record, such as a solution's results on all its cases.
//!
//! Each line of the record is a row: its key, its reads and its value as JSON. The newest come first.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cache, Key, Reads};
use crate::exec::lock;

/// A table has room for this many versions of each row, so that an edit can be undone for free.
const VERSIONS: usize = 4;
/// A run that selects a few cases must not push out the rows of the others.
const LEAST_ROOM: usize = 4096;

pub struct Table<'a> {
    cache: &'a Cache,
    key: Key,
    room: usize,
    /// The rest of each stored line, by its key.
    stored: HashMap<String, String>,
    /// What this run has put, or with `None` removed.
    changes: Mutex<BTreeMap<String, Option<String>>>,
}

impl Cache {
    /// `rows` is how many one run may need.
    pub fn table(&self, key: Key, rows: usize) -> Table<'_> {
        let body = self.table_body(&key);
        let stored = rows_of(&body).map(|(key, rest)| (key.to_owned(), rest.to_owned()));
        Table {
            cache: self,
            key,
            room: (rows * VERSIONS).max(LEAST_ROOM),
            stored: stored.collect(),
            changes: Mutex::default(),
        }
    }

    fn table_body(&self, key: &Key) -> String {
        self.read(key).map(|record| record.body).unwrap_or_default()
    }
}

impl Table<'_> {
    /// Whether no earlier run has stored a row.
    pub fn is_new(&self) -> bool {
        self.stored.is_empty()
    }

    /// The value in a row, if its reads are unchanged.
    pub fn get<T: DeserializeOwned>(&self, row: &Key) -> Option<T> {
        let changed = lock(&self.changes).get(row.as_str()).cloned();
        let (value, _) = match changed {
            Some(rest) => self.parse(&rest?)?,
            None if self.cache.is_fresh => return None,
            None => self.get_history(row)?,
        };
        Some(value)
    }

    /// What an earlier run stored in a row, with its reads, even if the cache is fresh.
    pub fn get_history<T: DeserializeOwned>(&self, row: &Key) -> Option<(T, Reads)> {
        self.parse(self.stored.get(row.as_str())?)
    }

    fn parse<T: DeserializeOwned>(&self, rest: &str) -> Option<(T, Reads)> {
        let (keys, json) = rest.split_once(' ')?;
        let keys = keys.split_terminator(',').map(|key| Key(key.to_owned()));
        let reads = Reads(keys.collect());
        if !self.cache.is_current(&reads) {
            return None;
        }
        Some((serde_json::from_str(json).ok()?, reads))
    }

    pub fn put(&self, row: &Key, value: &impl Serialize, reads: &Reads) {
        let keys: Vec<&str> = reads.0.iter().map(Key::as_str).collect();
        let json = serde_json::to_string(value).ok();
        let rest = json.map(|json| format!("{} {json}", keys.join(",")));
        lock(&self.changes).insert(row.0.clone(), rest);
    }

    pub fn remove(&self, row: &Key) {
        lock(&self.changes).insert(row.0.clone(), None);
    }

    /// Applies the changes to the record as it is now, since another runner may have added to it.
    pub fn save(&self) {
        let changes = std::mem::take(&mut *lock(&self.changes));
        if changes.is_empty() {
            return;
        }
        let old_body = self.cache.table_body(&self.key);
        let mut rows: Vec<(&str, &str)> = Vec::new();
        for (key, rest) in &changes {
            rows.extend(rest.as_deref().map(|rest| (key.as_str(), rest)));
        }
        rows.extend(rows_of(&old_body).filter(|(key, _)| !changes.contains_key(*key)));

        let mut body = String::new();
        for (key, rest) in rows.into_iter().take(self.room) {
            body.extend([key, " ", rest, "\n"]);
        }
        if body != old_body {
            self.cache.write(&self.key, &body);
        }
    }
}

fn rows_of(body: &str) -> impl Iterator<Item = (&str, &str)> {
    body.lines().filter_map(|line| line.split_once(' '))
}
