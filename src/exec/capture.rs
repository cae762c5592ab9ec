//! The pipes that a program writes to.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};

use rustix::io::Errno;

/// Both ends stay open here. A run ends when its process does, never at the end of its output,
/// so the pipe closing would only wake the worker for nothing.
pub struct Pipe {
    reader: PipeReader,
    pub writer: PipeWriter,
    enlarged: bool,
}

impl Pipe {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self {
            reader,
            writer,
            enlarged: false,
        })
    }

    /// Call only when [`super::wire::readable`] says so; the pipe blocks.
    pub fn read<'a>(&mut self, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        let length = match rustix::io::read(&self.reader, &mut *buffer) {
            Err(Errno::INTR) => 0,
            result => result?,
        };
        if length >= 32 * 1024 && !self.enlarged {
            self.enlarged = true;
            // A heavy writer then stalls less often.
            #[cfg(target_os = "linux")]
            let _ = rustix::pipe::fcntl_setpipe_size(&self.reader, 1 << 20);
        }
        Ok(&buffer[..length])
    }
}

impl AsFd for Pipe {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }
}

/// Standard error, bounded: compilers put the cause first, and crashing programs last.
#[derive(Clone, Debug, Default)]
pub struct Stderr {
    head: Vec<u8>,
    tail: Vec<u8>,
    cut: bool,
    /// How many bytes were written, kept or not.
    pub length: u64,
}

impl Stderr {
    const KEPT: usize = 32 * 1024;

    pub fn push(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        let (head, tail) = bytes.split_at(bytes.len().min(Self::KEPT - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend_from_slice(tail);
        if self.tail.len() > 2 * Self::KEPT {
            self.tail.drain(..self.tail.len() - Self::KEPT);
            self.cut = true;
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        [
            &self.head[..],
            if self.cut { "\n…\n".as_bytes() } else { b"" },
            &self.tail,
        ]
        .concat()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }
}
