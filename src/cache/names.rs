//! Names what the cache holds. `RUNNER_CACHE_DIR` may be a folder with the user's own files too,
//! so each name ends in a checksum of its start, and nothing without one is ever removed.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::Key;
use crate::fs::Digest;

const CHECKSUM_DIGITS: usize = 8;

pub fn for_key(key: &Key) -> String {
    with_checksum(key.as_str())
}

pub fn for_new_entry() -> String {
    with_checksum(&format!("{:016x}", random()))
}

/// A user may have to type this one, so it is short.
pub fn for_new_run() -> String {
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
