//! Standard input for a program: a private copy, so that it cannot reach the case file.
//!
//! A read-only descriptor would not do, since `/dev/stdin` reopens its file for writing. Nor
//! would a pipe: fast readers `fstat` or `mmap` their input.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;

pub struct Input(File);

impl Input {
    pub fn copy_of(mut source: impl Read) -> io::Result<Self> {
        let file = match memory_file() {
            Some(file) => file,
            None => tempfile::tempfile()?,
        };
        // Small at first, because most inputs are and it must be zeroed.
        let (mut buffer, mut offset) = (vec![0; 4096], 0);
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
        Ok(Self(file))
    }

    pub fn empty() -> io::Result<Self> {
        Self::copy_of(io::empty())
    }
}

fn memory_file() -> Option<File> {
    #[cfg(target_os = "linux")]
    if super::Feature::Memfd.allowed() {
        use rustix::fs::{MemfdFlags, memfd_create};
        return memfd_create(c"input", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)
            .ok()
            .map(File::from);
    }
    None
}

impl AsFd for Input {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
