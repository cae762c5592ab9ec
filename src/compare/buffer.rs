//! A buffer for large reads.

use std::ops::{Deref, DerefMut};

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
