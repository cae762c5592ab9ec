//! The bytes of an input as they stream by, with the line and the column of each.

use std::io::{self, Read};

use super::expr::LIMIT;
use super::spec::{MAX_SPEC_BYTES, Variable};

/// A word of a spec always fits, with room to spare.
const CAPACITY: usize = 2 * MAX_SPEC_BYTES as usize;
/// No valid number is this long.
const LONGEST_NUMBER: usize = 64;

pub struct Scanner<'a> {
    source: &'a mut dyn Read,
    /// The bytes from `at` to `end` are still to be taken.
    buffer: Vec<u8>,
    at: usize,
    end: usize,
    is_finished: bool,
    /// A failed read ends the input, and leaves its error here.
    pub error: Option<io::Error>,
    /// How many bytes have left the buffer.
    dropped: u64,
    line: u64,
    line_start: u64,
}

/// Both count from 1, and the column counts bytes.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub line: u64,
    pub column: u64,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self {
            source,
            buffer: vec![0; CAPACITY],
            at: 0,
            end: 0,
            is_finished: false,
            error: None,
            dropped: 0,
            line: 1,
            line_start: 0,
        }
    }

    #[inline]
    pub fn offset(&self) -> u64 {
        self.dropped + self.at as u64
    }

    #[inline]
    pub fn position(&self) -> Position {
        Position {
            line: self.line,
            column: self.offset() - self.line_start + 1,
        }
    }

    /// At least the next `length` bytes, unless the input ends before that.
    #[inline(always)]
    pub fn ahead(&mut self, length: usize) -> &[u8] {
        if self.end - self.at < length && !self.is_finished {
            self.refill(length);
        }
        &self.buffer[self.at..self.end]
    }

    #[cold]
    fn refill(&mut self, length: usize) {
        self.buffer.copy_within(self.at..self.end, 0);
        self.dropped += self.at as u64;
        self.end -= self.at;
        self.at = 0;
        while self.end < length && !self.is_finished {
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.is_finished = true,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    self.error = Some(error);
                    self.is_finished = true;
                }
            }
        }
    }

    /// Passes over bytes of the current line that [`Self::ahead`] has shown.
    pub fn skip(&mut self, length: usize) {
        self.at += length;
    }

    /// Takes the next byte if it is `byte`.
    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> bool {
        if self.at == self.end {
            self.refill(1);
        }
        if self.at == self.end || self.buffer[self.at] != byte {
            return false;
        }
        self.at += 1;
        if byte == b'\n' {
            self.line += 1;
            self.line_start = self.offset();
        }
        true
    }

    /// What follows `word`, if that is next: a byte, or nothing at the end of the input.
    #[inline]
    pub fn after(&mut self, word: &[u8]) -> Option<Option<u8>> {
        let (start, rest) = self.ahead(word.len() + 1).split_at_checked(word.len())?;
        // For a byte or two, this is much quicker than the call that `==` makes.
        let is_next = std::iter::zip(start, word).all(|(a, b)| a == b);
        is_next.then(|| rest.first().copied())
    }

    /// Whether `word` is next, and is not just the start of a longer one.
    #[inline]
    pub fn has_word(&mut self, word: &[u8]) -> bool {
        self.after(word).is_some_and(is_separator)
    }

    /// Takes the number that [`number_at`] finds.
    #[inline(always)]
    pub fn number(&mut self, variable: &Variable) -> Option<i128> {
        let (value, length) = number_at(self.ahead(LONGEST_NUMBER), variable)?;
        self.at += length;
        Some(value)
    }
}

/// The value and the length of the number that `bytes` start with, if it is written as `variable`
/// must be: with no `+`, no leading zeros and no `-0`.
#[inline(always)]
pub fn number_at(bytes: &[u8], variable: &Variable) -> Option<(i128, usize)> {
    let is_negative = bytes.first() == Some(&b'-');
    let unsigned = &bytes[usize::from(is_negative)..];
    let (mut value, mut length) = digits(unsigned)?;
    if length > 1 && unsigned[0] == b'0' {
        return None;
    }
    if variable.decimals > 0 {
        (value, length) = with_fraction(value, unsigned, length, variable)?;
    }
    if !is_separator(unsigned.get(length).copied()) || (is_negative && value == 0) {
        return None;
    }
    let value = if is_negative { -value } else { value };
    Some((value, length + usize::from(is_negative)))
}

/// Whether a value may end before this. Any space will do, so that a wrong one is named as such.
#[inline]
fn is_separator(next: Option<u8>) -> bool {
    next.is_none_or(|byte| byte <= b' ')
}

/// The value and the number of the digits that `bytes` start with.
#[inline(always)]
fn digits(bytes: &[u8]) -> Option<(i128, usize)> {
    let (mut value, mut length) = bytes.first_chunk().map_or((0, 0), first_eight_digits);
    while let Some(digit @ b'0'..=b'9') = bytes.get(length) {
        value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
        length += 1;
    }
    match length {
        0 => None,
        1..=19 => Some((value.into(), length)),
        _ => {
            let value: i128 = str::from_utf8(&bytes[..length]).ok()?.parse().ok()?;
            (value <= LIMIT).then_some((value, length))
        }
    }
}

/// As [`digits`], for eight bytes at once in the lanes of one word. A loop would be twice as slow,
/// since the processor cannot foresee where it ends.
#[inline]
fn first_eight_digits(bytes: &[u8; 8]) -> (u64, usize) {
    let in_each_lane = |byte: u8| u64::from_ne_bytes([byte; 8]);
    let lanes = u64::from_le_bytes(*bytes) ^ in_each_lane(b'0');
    // A lane's top bit is set if it is over 9. A carry can only spoil the lanes after such a one.
    let others = (lanes.wrapping_add(in_each_lane(0x76)) | lanes) & in_each_lane(0x80);
    let length = others.trailing_zeros() / 8;
    // The digits move up behind leading zeros, and then join into pairs, fours, and all eight.
    let mut value = lanes.unbounded_shl(64 - 8 * length);
    value = (value * 10 + (value >> 8)) & 0x00ff_00ff_00ff_00ff;
    value = (value * 100 + (value >> 16)) & 0x0000_ffff_0000_ffff;
    value = (value.wrapping_mul(10_000) + (value >> 32)) & 0xffff_ffff;
    (value, length as usize)
}

/// The value and the length of a decimal, whose `whole` part is the first `length` of `bytes`.
fn with_fraction(
    whole: i128,
    bytes: &[u8],
    length: usize,
    variable: &Variable,
) -> Option<(i128, usize)> {
    let mut value = whole.checked_mul(10_i128.pow(variable.decimals))?;
    let mut places = 0;
    if let [b'.', rest @ ..] = &bytes[length..] {
        let (fraction, count) = digits(rest)?;
        let missing = variable.decimals.checked_sub(count as u32)?;
        value = value.checked_add(fraction * 10_i128.pow(missing))?;
        places = count;
    }
    let is_short = variable.has_all_decimals && places != variable.decimals as usize;
    let end = length + places + usize::from(places > 0);
    (!is_short && value <= LIMIT).then_some((value, end))
}
