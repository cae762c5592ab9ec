//! Names what the cache holds. `RUNNER_CACHE_DIR` may be a folder with the user's own files too,
//! so each name ends in a checksum of its start, and nothing without one is ever removed.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::ENTRY_FILE;
use crate::cache::Digest;

const CHECKSUM_DIGITS: usize = 8;

pub fn for_key(key: &Digest) -> String {
    with_checksum(&key.hex())
}

/// A user may have to type this one, so it is short.
pub fn for_new_run() -> String {
    let random = RandomState::new().hash_one(std::process::id());
    with_checksum(&format!("run{:010x}", random >> 24))
}

fn with_checksum(start: &str) -> String {
    let checksum = Digest::of_key("name in the cache", &()).add(start).hex();
    format!("{start}{}", &checksum[..CHECKSUM_DIGITS])
}

/// Whether a runner made the file or folder at `path`.
pub fn is_ours(path: &Path) -> bool {
    let Some(name) = path.file_name().and_then(|name| name.to_str()) else {
        return false;
    };
    let start = name.get(..name.len().saturating_sub(CHECKSUM_DIGITS));
    start.is_some_and(|start| with_checksum(start) == name) || is_older_build(name, path)
}

/// Earlier releases put no checksum in a name, so their builds are known by what they hold.
fn is_older_build(name: &str, path: &Path) -> bool {
    let is_key = name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_key
        && fs::read(path.join(ENTRY_FILE)).is_ok_and(|json| json.starts_with(br#"{"slot":"slot"#))
}
