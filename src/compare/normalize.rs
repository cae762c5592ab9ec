//! Reads a text file as the clean file would be: UTF-8, with no byte-order mark and LF line ends.
//!
//! A solution should get the same verdict however an editor or Git saved the cases. The cleaning
//! is done while the file is read, so the file on disk is never touched. Most files need none, and
//! [`Normalized::is_verbatim`] lets a caller use such a file directly.

use std::io::{self, BufReader, Cursor, Read};

use super::ReadBuffer;
use crate::text::{self, ByteOrderMark, Lossless};

/// How many bytes are read when a file is opened. Most case files are shorter.
const HEAD: usize = 4096;

pub struct Normalized<R> {
    source: ReadAhead<Source<R>>,
    clean: bool,
    /// A byte that was read to see whether a CR starts a CRLF.
    peeked: Option<u8>,
    /// Whether what has been read so far differs from the bytes of the source.
    changed: bool,
    line_ends: LineEnds,
    /// The bytes of a read, while they are cleaned.
    raw: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LineEnds {
    /// Neither a CR nor an LF has been read yet.
    Unknown,
    /// LF or CRLF.
    Modern,
    /// A file with no LF at all ends its lines with CR, as classic Mac OS did.
    Classic,
}

impl<R: Read> Normalized<R> {
    /// With `clean` false, the bytes pass through unchanged.
    pub fn new(source: R, clean: bool) -> io::Result<Self> {
        let file = ReadAhead::new(source)?;
        let mark = ByteOrderMark::of(file.head()).filter(|_| clean);
        let source = match mark {
            Some(mark) => {
                let decoded = text::decode_lossless(file, mark);
                ReadAhead::new(Source::Decoded(Box::new(decoded)))?
            }
            None => ReadAhead {
                head: file.head,
                rest: file.rest.map(Source::Raw),
            },
        };
        Ok(Self {
            source,
            clean,
            peeked: None,
            changed: mark.is_some(),
            line_ends: LineEnds::Unknown,
            raw: Vec::new(),
        })
    }

    /// Reads to the end, and says whether every byte was the source's. It stops once one is not.
    pub fn is_verbatim(&mut self) -> io::Result<bool> {
        if !self.clean {
            return Ok(true);
        }
        let mut buffer = ReadBuffer::new(if self.is_short() { HEAD } else { 128 * 1024 });
        while !self.changed && self.read(&mut buffer)? > 0 {}
        Ok(!self.changed)
    }

    /// Whether all of the source has been read already, as that of a short file has.
    pub fn is_short(&self) -> bool {
        self.source.rest.is_none()
    }

    /// Finds out how lines end, if `bytes`, which were just read, hold the first line end.
    fn learn_line_ends(&mut self, bytes: &[u8]) -> io::Result<()> {
        if memchr::memchr(b'\n', bytes).is_some() {
            self.line_ends = LineEnds::Modern;
        } else if memchr::memchr(b'\r', bytes).is_some() {
            self.line_ends = if self.source.has_line_feed_ahead()? {
                LineEnds::Modern
            } else {
                LineEnds::Classic
            };
        }
        Ok(())
    }

    fn read_raw(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(first) = buffer.first_mut()
            && let Some(byte) = self.peeked.take()
        {
            *first = byte;
            return Ok(1);
        }
        self.source.read(buffer)
    }

    /// Takes the next byte only if it is an LF, and says whether it was.
    fn take_line_feed(&mut self) -> io::Result<bool> {
        let mut next = [0];
        if self.read_raw(&mut next)? == 0 {
            return Ok(false);
        }
        if next[0] == b'\n' {
            return Ok(true);
        }
        self.peeked = Some(next[0]);
        Ok(false)
    }
}

impl<R: Read> Read for Normalized<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.read_raw(buffer)?;
        if !self.clean {
            return Ok(length);
        }
        let bytes = &mut buffer[..length];
        if self.line_ends == LineEnds::Unknown {
            self.learn_line_ends(bytes)?;
        }
        let Some(first) = memchr::memchr(b'\r', bytes) else {
            return Ok(length);
        };
        if self.line_ends == LineEnds::Classic {
            for byte in bytes.iter_mut().filter(|byte| **byte == b'\r') {
                *byte = b'\n';
            }
            self.changed = true;
            return Ok(length);
        }
        bytes[first..].clone_into(&mut self.raw);
        let kept = first + drop_carriage_returns(&self.raw, &mut bytes[first..]);
        self.changed |= kept < length;
        // The end of this read may have cut a CRLF in two.
        if bytes[kept - 1] == b'\r' && self.take_line_feed()? {
            bytes[kept - 1] = b'\n';
            self.changed = true;
        }
        Ok(kept)
    }
}

enum Source<R> {
    Raw(R),
    Decoded(Box<BufReader<Lossless<ReadAhead<R>>>>),
}

impl<R: Read> Read for Source<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Raw(reader) => reader.read(buffer),
            Self::Decoded(reader) => reader.read(buffer),
        }
    }
}

/// A reader whose first bytes can be looked at before they are delivered.
struct ReadAhead<R> {
    head: Cursor<Vec<u8>>,
    /// This is `None` when the head is the whole stream, which spares small files a system call.
    rest: Option<R>,
}

impl<R: Read> ReadAhead<R> {
    fn new(mut source: R) -> io::Result<Self> {
        let mut head = Vec::with_capacity(HEAD);
        let length = source.by_ref().take(HEAD as u64).read_to_end(&mut head)?;
        Ok(Self {
            head: Cursor::new(head),
            rest: (length == HEAD).then_some(source),
        })
    }

    fn head(&self) -> &[u8] {
        self.head.get_ref()
    }

    /// Reads ahead to the next LF, and says whether there is one.
    fn has_line_feed_ahead(&mut self) -> io::Result<bool> {
        let mut searched = self.head.position() as usize;
        let bytes = self.head.get_mut();
        while memchr::memchr(b'\n', &bytes[searched..]).is_none() {
            searched = bytes.len();
            let Some(rest) = &mut self.rest else {
                return Ok(false);
            };
            if rest.take(16 * HEAD as u64).read_to_end(bytes)? == 0 {
                self.rest = None;
            }
        }
        Ok(true)
    }
}

impl<R: Read> Read for ReadAhead<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.head.read(buffer)?;
        match &mut self.rest {
            Some(rest) if length == 0 => rest.read(buffer),
            _ => Ok(length),
        }
    }
}

/// Copies `from` to `to`, which is as long, with each CRLF as LF, and returns the new length.
/// Each step copies a whole word and keeps what precedes its first CR, so short lines cost no
/// call and no mispredicted branch.
fn drop_carriage_returns(from: &[u8], to: &mut [u8]) -> usize {
    const WORD: usize = 16;
    const ONES: u128 = u128::MAX / 0xff;
    let mut read = 0;
    let mut kept = 0;
    // The byte after the word must exist, to tell whether a CR at its end starts a CRLF.
    while read + WORD < from.len()
        && let Some(word) = from[read..].first_chunk::<WORD>()
    {
        to[kept..kept + WORD].copy_from_slice(word);
        // Each CR becomes a zero byte, and the lowest zero byte is the first to borrow.
        let zeroed = u128::from_le_bytes(*word) ^ (ONES * u128::from(b'\r'));
        let borrows = zeroed.wrapping_sub(ONES) & !zeroed & (ONES << 7);
        let first = borrows.trailing_zeros() as usize / 8;
        let step = (first + 1).min(WORD);
        read += step;
        kept += step - usize::from((first < WORD) & (from[read] == b'\n'));
    }
    for at in read..from.len() {
        if !from[at..].starts_with(b"\r\n") {
            to[kept] = from[at];
            kept += 1;
        }
    }
    kept
}
