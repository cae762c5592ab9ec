//! Finds bytecode that Python would take for a module's, though the module may have changed.
//!
//! Python compares only a source's size and its date in whole seconds.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::UNIX_EPOCH;

use crate::exec::system;

/// Whether `__pycache__` holds such bytecode for `source`.
pub fn may_be_stale(source: &Path) -> bool {
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let start = format!("{stem}.");
    let entries = fs::read_dir(source.with_file_name("__pycache__"));
    let mut entries = entries.into_iter().flatten().flatten();
    entries.any(|entry| {
        let is_its_own = entry.file_name().to_string_lossy().starts_with(&start);
        is_its_own && is_trusted_wrongly(&entry.path(), source) == Some(true)
    })
}

fn is_trusted_wrongly(bytecode: &Path, source: &Path) -> Option<bool> {
    /// The flags of bytecode that is used whatever the source holds.
    const UNCHECKED: u32 = 1;
    let compiled = bytecode.metadata().ok().filter(fs::Metadata::is_file)?;
    let mut header = [[0; 4]; 4];
    let mut file = File::open(bytecode).ok()?;
    file.read_exact(header.as_flattened_mut()).ok()?;
    let [_version, flags, date, size] = header.map(u32::from_le_bytes);

    let source = source.metadata().ok()?;
    let modified = source.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    let is_match = date == modified.as_secs() as u32 && size == source.len() as u32;
    let was_touched = system::status_change_time(&source) >= compiled.modified().ok()?;
    Some(was_touched && (is_match || flags == UNCHECKED))
}
