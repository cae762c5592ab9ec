//! Reads a text file as the clean file would be: UTF-8, with no byte-order mark and LF line ends.

use std::borrow::Cow;
use std::io::{self, Read};

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";
const HEAD: usize = 4096;

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
    Utf32(fn([u8; 4]) -> u32),
}

impl Encoding {
    fn of(head: &[u8]) -> Self {
        // With no mark, only text that is plainly ASCII in every other byte is taken for UTF-16.
        let ascii_in = |unit: fn([u8; 2]) -> u16| {
            let (units, rest) = head.as_chunks::<2>();
            rest.is_empty()
                && units.len() > 1
                && units
                    .iter()
                    .all(|&pair| matches!(unit(pair), 9..=13 | 32..=126))
        };
        match head {
            [0xff, 0xfe, 0, 0, ..] => Self::Utf32(u32::from_le_bytes),
            [0, 0, 0xfe, 0xff, ..] => Self::Utf32(u32::from_be_bytes),
            [0xff, 0xfe, ..] => Self::Utf16(u16::from_le_bytes),
            [0xfe, 0xff, ..] => Self::Utf16(u16::from_be_bytes),
            _ if ascii_in(u16::from_le_bytes) => Self::Utf16(u16::from_le_bytes),
            _ if ascii_in(u16::from_be_bytes) => Self::Utf16(u16::from_be_bytes),
            _ => Self::Utf8,
        }
    }
}

/// A whole file as UTF-8 with no byte-order mark. Bytes in no wider encoding stay as they are.
fn decode(bytes: &[u8]) -> io::Result<Cow<'_, [u8]>> {
    let text: Option<String> = match Encoding::of(&bytes[..bytes.len().min(HEAD)]) {
        Encoding::Utf8 => {
            return Ok(Cow::Borrowed(
                bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes),
            ));
        }
        Encoding::Utf16(unit) => match bytes.as_chunks() {
            (units, []) => char::decode_utf16(units.iter().copied().map(unit))
                .map(Result::ok)
                .collect(),
            _ => None,
        },
        Encoding::Utf32(unit) => match bytes.as_chunks() {
            (units, []) => units
                .iter()
                .map(|&bytes| char::from_u32(unit(bytes)))
                .collect(),
            _ => None,
        },
    };
    let text = text.ok_or_else(|| {
        io::Error::other("it starts as UTF-16 or UTF-32 but is not; save it as UTF-8, or set `normalize = false`")
    })?;
    Ok(Cow::Owned(
        text.strip_prefix('\u{feff}').unwrap_or(&text).into(),
    ))
}

pub struct Normalized<R> {
    source: R,
    /// Bytes read ahead of `source`, to be cleaned and delivered first.
    ahead: io::Cursor<Vec<u8>>,
    source_ended: bool,
    clean: bool,
    /// A byte that was read to see whether a CR starts a CRLF.
    peeked: Option<u8>,
    changed: bool,
    /// The bytes of a read, while they are cleaned.
    raw: Vec<u8>,
}

impl<R: Read> Normalized<R> {
    /// With `clean` false, the bytes pass through unchanged.
    pub fn new(mut source: R, clean: bool) -> io::Result<Self> {
        let mut head = Vec::with_capacity(HEAD);
        let mut source_ended = source.by_ref().take(HEAD as u64).read_to_end(&mut head)? < HEAD;
        let mut changed = false;
        if clean {
            let wide = !matches!(Encoding::of(&head), Encoding::Utf8);
            let may_end_in_cr = head.contains(&b'\r') && !head.contains(&b'\n');
            if wide || may_end_in_cr {
                source.read_to_end(&mut head)?;
                source_ended = true;
            }
            changed = wide || head.starts_with(UTF8_MARK);
            if changed {
                head = decode(&head)?.into_owned();
            }
            // A file with no LF at all ends its lines as classic Mac OS did.
            if may_end_in_cr && !head.contains(&b'\n') {
                head.iter_mut()
                    .filter(|byte| **byte == b'\r')
                    .for_each(|byte| *byte = b'\n');
                changed = true;
            }
        }
        Ok(Self {
            source,
            ahead: io::Cursor::new(head),
            source_ended,
            clean,
            peeked: None,
            changed,
            raw: Vec::new(),
        })
    }

    /// Whether the bytes delivered so far differ from the source's.
    pub fn changed(&self) -> bool {
        self.changed
    }

    fn read_raw(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let (Some(first), Some(byte)) = (buffer.first_mut(), self.peeked) {
            *first = byte;
            self.peeked = None;
            return Ok(1);
        }
        match self.ahead.read(buffer)? {
            0 if !self.source_ended => self.source.read(buffer),
            length => Ok(length),
        }
    }
}

impl<R: Read> Read for Normalized<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.read_raw(buffer)?;
        let bytes = &mut buffer[..length];
        let Some(first) = memchr::memchr(b'\r', bytes).filter(|_| self.clean) else {
            return Ok(length);
        };
        bytes[first..].clone_into(&mut self.raw);
        let kept = first + drop_carriage_returns(&self.raw, &mut bytes[first..]);
        self.changed |= kept < length;
        let mut next = [0];
        if bytes[kept - 1] == b'\r' && self.read_raw(&mut next)? == 1 {
            if next == *b"\n" {
                bytes[kept - 1] = b'\n';
                self.changed = true;
            } else {
                self.peeked = Some(next[0]);
            }
        }
        Ok(kept)
    }
}

/// Copies `from` to `to`, which is as long, with each CRLF as LF, and returns the new length.
/// Each step copies a whole word and keeps what precedes its first CR, so short lines cost no
/// call and no mispredicted branch.
fn drop_carriage_returns(from: &[u8], to: &mut [u8]) -> usize {
    const WORD: usize = 16;
    const ONES: u128 = u128::MAX / 0xff;
    let (mut read, mut kept) = (0, 0);
    while let Some(word) = from[read..]
        .first_chunk::<WORD>()
        .filter(|_| read + WORD < from.len())
    {
        to[kept..kept + WORD].copy_from_slice(word);
        // Each CR becomes a zero byte, and the lowest zero byte is the first to borrow.
        let zeroed = u128::from_le_bytes(*word) ^ (ONES * u128::from(b'\r'));
        let first =
            (zeroed.wrapping_sub(ONES) & !zeroed & (ONES << 7)).trailing_zeros() as usize / 8;
        let step = (first + 1).min(WORD);
        read += step;
        kept += step - usize::from((first < WORD) & (from[read] == b'\n'));
    }
    for at in (read..from.len()).filter(|&at| !from[at..].starts_with(b"\r\n")) {
        to[kept] = from[at];
        kept += 1;
    }
    kept
}
