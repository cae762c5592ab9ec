//! Refuses a file that has a UTF-16 mark but is not UTF-16.
//!
//! The decoder puts U+FFFD in place of what it cannot read. Two different files would then read
//! the same, and a solution would be judged on data that nobody wrote.

use std::io::{self, Read};

const MALFORMED: &str =
    "it starts as UTF-16 or UTF-32 but is not; save it as UTF-8, or set `normalize = false`";

/// Passes bytes on unchanged, and fails at a lone surrogate or at half a code unit.
pub struct WellFormed<R> {
    source: R,
    /// Which byte of each code unit is the high one, or `None` if the file has no UTF-16 mark.
    high_byte: Option<usize>,
    /// Which byte of a code unit comes next.
    next_byte: usize,
    awaits_low_surrogate: bool,
}

impl<R> WellFormed<R> {
    /// `first_bytes` are those that `source` will deliver first.
    pub fn new(source: R, first_bytes: Option<[u8; 2]>) -> Self {
        let high_byte = match first_bytes {
            Some([0xfe, 0xff]) => Some(0),
            Some([0xff, 0xfe]) => Some(1),
            _ => None,
        };
        Self {
            source,
            high_byte,
            next_byte: 0,
            awaits_low_surrogate: false,
        }
    }

    pub fn is_utf16(&self) -> bool {
        self.high_byte.is_some()
    }
}

impl<R: Read> Read for WellFormed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        let Some(high_byte) = self.high_byte else {
            return Ok(length);
        };
        for &byte in &buffer[..length] {
            if self.next_byte == high_byte {
                if matches!(byte, 0xdc..=0xdf) != self.awaits_low_surrogate {
                    return Err(io::Error::other(MALFORMED));
                }
                self.awaits_low_surrogate = matches!(byte, 0xd8..=0xdb);
            }
            self.next_byte = 1 - self.next_byte;
        }
        let has_ended = length == 0 && !buffer.is_empty();
        if has_ended && (self.next_byte != 0 || self.awaits_low_surrogate) {
            return Err(io::Error::other(MALFORMED));
        }
        Ok(length)
    }
}
