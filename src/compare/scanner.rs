//! A buffered reader that knows its offset.

use std::io::{self, BufRead, BufReader, Read};

use super::is_space;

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
