//! The buffers through which large streams are read.
//!
//! The comparison calls [`Scanner`] for every difference, so its small methods are inlined even in
//! a build that is not optimised.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::{Deref, DerefMut};

use super::is_space;

/// A buffered reader that knows its offset.
pub struct Scanner<R> {
    reader: BufReader<R>,
    offset: u64,
}

impl<R: Read> Scanner<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader: BufReader::with_capacity(64 * 1024, reader),
            offset: 0,
        }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The bytes at hand; empty only at the end.
    #[inline(always)]
    pub fn fill(&mut self) -> io::Result<&[u8]> {
        if self.reader.buffer().is_empty() {
            self.reader.fill_buf()?;
        }
        Ok(self.reader.buffer())
    }

    #[inline(always)]
    pub fn consume(&mut self, length: usize) {
        self.reader.consume(length);
        self.offset += length as u64;
    }

    /// Returns the first byte that is not skipped, without taking it.
    #[inline(always)]
    pub fn skip_while(&mut self, skip: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            match self.fill()?.first() {
                Some(&byte) if skip(byte) => self.consume(1),
                next => return Ok(next.copied()),
            }
        }
    }

    /// Appends the rest of the current token to `token`.
    pub fn take_token(&mut self, token: &mut Vec<u8>) -> io::Result<()> {
        loop {
            let bytes = self.fill()?;
            let end = bytes.iter().position(|&byte| is_space(byte));
            let length = end.unwrap_or(bytes.len());
            token.extend_from_slice(&bytes[..length]);
            self.consume(length);
            if end.is_some() || length == 0 {
                return Ok(());
            }
        }
    }
}

const CACHE_LINE: usize = 64;

/// Zeroed bytes that start on a cache line.
///
/// A large `Vec` starts 16 bytes into a page. On AMD's Zen processors, the kernel takes four
/// times as long to copy a file's pages to such an address.
#[derive(Default)]
pub struct ReadBuffer {
    bytes: Vec<u8>,
    start: usize,
}

impl ReadBuffer {
    pub fn new(length: usize) -> Self {
        let mut bytes = vec![0; length + CACHE_LINE];
        let address = bytes.as_ptr().addr();
        let start = address.next_multiple_of(CACHE_LINE) - address;
        bytes.truncate(start + length);
        Self { bytes, start }
    }
}

impl Deref for ReadBuffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[self.start..]
    }
}

impl DerefMut for ReadBuffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start..]
    }
}
