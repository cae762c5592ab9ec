//! Stores a program's input, in memory where the system can.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

/// A file with no name that holds all of `source`, ready to be read from its start.
pub fn private_copy(mut source: impl Read) -> io::Result<File> {
    let file = match memory_file() {
        Some(file) => file,
        None => tempfile::tempfile()?,
    };
    // The buffer starts small, because it must be zeroed and most inputs are small.
    let mut buffer = vec![0; 4096];
    let mut offset = 0;
    loop {
        let length = source.read(&mut buffer)?;
        if length == 0 {
            break;
        }
        file.write_all_at(&buffer[..length], offset)?;
        offset += length as u64;
        if offset > 2048 {
            buffer.resize(128 * 1024, 0);
        }
    }
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fcntl_add_seals(&file, rustix::fs::SealFlags::GROW);
    Ok(file)
}

fn memory_file() -> Option<File> {
    #[cfg(target_os = "linux")]
    if crate::exec::Feature::Memfd.present() {
        use rustix::fs::{MemfdFlags, memfd_create};
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        return memfd_create(c"input", flags).ok().map(File::from);
    }
    None
}
