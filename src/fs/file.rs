//! The one reader of settings, descriptions and other files that are taken in whole.
//!
//! Opening a named pipe waits for a writer, and a device or a huge file would fill the memory. So
//! a file is looked at before it is opened, and each caller states how large its kind may be.

use std::fs::File;
use std::io::{Read, Take};
use std::path::Path;

use crate::model::units::{MIB, show_size};
use crate::model::{Context, Result, fail};
use crate::text;

/// The limit for source code, which is also the most that is copied to be built.
pub const MAX_SOURCE_BYTES: u64 = 64 * MIB;

/// Whether anything has this name. A link to nothing counts, so that reading it gives an error.
pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Opens a regular file, or a link to one, of at most `max_bytes`.
pub fn open(path: &Path, max_bytes: u64) -> Result<Take<File>> {
    let metadata = path.metadata().cannot_at("read", path)?;
    if !metadata.is_file() {
        let shown = text::path(path);
        fail!("{shown} is not a regular file; replace it with one, or remove it");
    }
    if metadata.len() > max_bytes {
        let shown = text::path(path);
        let limit = show_size(max_bytes);
        fail!("{shown} is over the limit of {limit}; make it smaller, if it is the right file");
    }
    let file = File::open(path).cannot_at("read", path)?;
    // The file may grow while it is being read.
    Ok(file.take(max_bytes))
}

pub fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut file = open(path, max_bytes)?;
    file.read_to_end(&mut bytes).cannot_at("read", path)?;
    Ok(bytes)
}

/// The file as text, with every kind of line end made LF.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let text = text::read_to_string(open(path, max_bytes)?).cannot_at("read", path)?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
