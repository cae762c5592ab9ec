//! Stores a program's input, in memory where the system can.
//!
//! A program gets a regular file, so that it can seek in it or map it. That file is a copy with no
//! name, so the program can neither change the case nor learn where its answer lies.

use std::cell::Cell;
use std::fs::{File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::sync::{Arc, Weak};

use super::processes;
use crate::compare::ReadBuffer;
use crate::exec::Feature;

/// A file with no name that holds all of `source`, ready to be read from its start.
pub fn private_copy(source: impl Read) -> io::Result<File> {
    let file = match memory_file(Sealing::Allowed) {
        Some(file) => file,
        None => tempfile::tempfile()?,
    };
    fill(&file, source)?;
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fcntl_add_seals(&file, rustix::fs::SealFlags::GROW);
    Ok(file)
}

/// The memory that held this thread's last large input.
struct Spare {
    file: File,
    /// What was handed out. The memory is free again once that has been dropped.
    loan: Weak<File>,
}

thread_local! {
    static SPARE: Cell<Option<Spare>> = const { Cell::new(None) };
}

/// As [`private_copy`], but written over the thread's last one. Getting and freeing the pages
/// of a new file costs more than filling them.
pub fn large_copy(source: impl Read) -> io::Result<Arc<File>> {
    let Some(file) = reusable_file() else {
        return private_copy(source).map(Arc::new);
    };
    // The last program may have changed the file's contents, its length and its mode.
    let length = fill(&file, source)?;
    file.set_len(length)?;
    file.set_permissions(Permissions::from_mode(0o600))?;
    // Opening it again gives the program an offset and flags of its own.
    let lent = Arc::new(processes::reopen(&file)?);
    let loan = Arc::downgrade(&lent);
    SPARE.set(Some(Spare { file, loan }));
    Ok(lent)
}

fn reusable_file() -> Option<File> {
    // Without a subreaper, a process of an earlier case could still hold the file.
    if !Feature::Subreaper.present() || !Feature::Proc.present() {
        return None;
    }
    match SPARE.take() {
        Some(spare) if spare.loan.strong_count() == 0 => Some(spare.file),
        _ => memory_file(Sealing::Refused),
    }
}

/// Writes `source` from the start of `file`, without moving its offset. Returns the length.
fn fill(file: &File, mut source: impl Read) -> io::Result<u64> {
    // The buffer starts small, because it must be zeroed and most inputs are small.
    let mut buffer = ReadBuffer::new(4096);
    let mut offset = 0;
    loop {
        let length = source.read(&mut buffer)?;
        if length == 0 {
            return Ok(offset);
        }
        file.write_all_at(&buffer[..length], offset)?;
        offset += length as u64;
        if offset > 2048 && buffer.len() == 4096 {
            buffer = ReadBuffer::new(128 * 1024);
        }
    }
}

/// A file that is to be used again must refuse seals, since a program could add its own.
enum Sealing {
    Allowed,
    Refused,
}

#[cfg(target_os = "linux")]
fn memory_file(sealing: Sealing) -> Option<File> {
    use rustix::fs::{MemfdFlags, memfd_create};
    if !Feature::Memfd.present() {
        return None;
    }
    let flags = match sealing {
        Sealing::Allowed => MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING,
        Sealing::Refused => MemfdFlags::CLOEXEC,
    };
    memfd_create(c"input", flags).ok().map(File::from)
}

#[cfg(not(target_os = "linux"))]
fn memory_file(_: Sealing) -> Option<File> {
    None
}
