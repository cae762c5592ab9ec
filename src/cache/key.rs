//! The keys under which things are stored, and their names on disk.
//!
//! A key is the hash of a struct that lists all that the value depends on, so one declaration shows
//! when the value is made again.
//!
//! `RUNNER_CACHE_DIR` may be a folder with the user's own files too. So each name on disk ends in a
//! checksum of its start, and nothing without one is ever removed.

use std::any::type_name;
use std::hash::{BuildHasher, Hash, RandomState};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::exec::Feature;
use crate::fs::Digest;

/// Raise this when the meaning of a key or a record changes. It is part of every key, so what an
/// older runner stored is never read, and is evicted in its turn.
const FORMAT_VERSION: u32 = 5;
const CHECKSUM_DIGITS: usize = 8;

/// The name of something in the cache, or the identity of a part of another key.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(pub(super) String);

impl Key {
    /// `fields` is a struct that is declared for the purpose, and that names all that the stored
    /// value depends on. The name of its type keeps apart keys whose fields happen to be equal.
    ///
    /// A key may differ between platforms and between releases of Rust. That only costs the cache a
    /// miss, but whatever goes into a report must be a [`Digest`].
    pub fn of<Fields: Hash>(fields: &Fields) -> Self {
        let mut digest = Digest::default();
        // What was stored on a compiler's word alone must not serve a runner that can observe.
        let can_observe = Feature::Observe.present();
        (FORMAT_VERSION, can_observe, type_name::<Fields>(), fields).hash(&mut digest);
        Self(digest.hex())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn file_name(&self) -> String {
        with_checksum(&self.0)
    }
}

pub fn new_entry_name() -> String {
    with_checksum(&format!("{:016x}", random()))
}

/// A user may have to type this one, so it is short.
pub fn new_run_name() -> String {
    with_checksum(&format!("run{:010x}", random() >> 24))
}

/// The standard library seeds each of its hashers differently, from the system's random numbers.
pub fn random() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

/// This is the same in every format of the cache, so that a newer runner can evict an older one's items.
fn with_checksum(start: &str) -> String {
    let checksum = Digest::default().add("name in the cache").add(start).hex();
    format!("{start}{}", &checksum[..CHECKSUM_DIGITS])
}

/// Whether a runner made the file or folder at `path`.
pub fn is_ours(path: &Path) -> bool {
    let Some(name) = path.file_name().and_then(|name| name.to_str()) else {
        return false;
    };
    let start = name.get(..name.len().saturating_sub(CHECKSUM_DIGITS));
    start.is_some_and(|start| with_checksum(start) == name)
}
