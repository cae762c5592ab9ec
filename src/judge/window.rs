//! Finds a place in a stream, and cuts out the token and the lines around it.
//!
//! The comparison gives only an offset. A [`Spot`] turns that into a line, a column and the bytes
//! nearby, and [`window`] reads the lines that a diff shows. Neither holds a whole line, since one
//! line may be the whole of a very large output.

use std::io::{self, BufRead, BufReader, Read};

use crate::compare::is_space;
use crate::model::{Mode, Window};
use crate::text;

/// The bytes of a token that a message shows on each side of the difference.
const REACH: usize = 40;

/// How much a window shows.
#[derive(Clone, Copy)]
pub struct Extent {
    width: u64,
    lines_before: u64,
    lines_from: usize,
}

impl Extent {
    pub const BRIEF: Self = Self {
        width: 100,
        lines_before: 3,
        lines_from: 6,
    };
    pub const FULL: Self = Self {
        width: 1000,
        lines_before: 1000,
        lines_from: 1000,
    };
}

/// A place in a stream.
#[derive(Default)]
pub struct Spot {
    /// The line and the column both count from 0.
    pub line: u64,
    pub column: u64,
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Spot {
    pub fn find(reader: impl Read, offset: u64) -> io::Result<Self> {
        let mut reader = BufReader::new(reader).take(offset);
        let mut spot = Self::default();
        while let bytes @ [_, ..] = reader.fill_buf()? {
            let length = bytes.len();
            spot.advance(bytes);
            reader.consume(length);
        }
        reader.set_limit(REACH as u64);
        reader.read_to_end(&mut spot.after)?;
        Ok(spot)
    }

    fn advance(&mut self, bytes: &[u8]) {
        self.line += memchr::memchr_iter(b'\n', bytes).count() as u64;
        self.column = match memchr::memrchr(b'\n', bytes) {
            Some(end) => (bytes.len() - end - 1) as u64,
            None => self.column + bytes.len() as u64,
        };
        let last = &bytes[bytes.len().saturating_sub(REACH)..];
        self.before.extend_from_slice(last);
        self.before.drain(..self.before.len().saturating_sub(REACH));
    }

    pub fn is_at_end(&self) -> bool {
        self.after.is_empty()
    }

    pub fn follows_only_whitespace(&self) -> bool {
        self.before.iter().all(|&byte| is_space(byte))
    }

    /// The part of the token here that lies before the spot.
    pub fn head(&self) -> &[u8] {
        let mut tokens = self.before.rsplit(|&byte| is_space(byte));
        tokens.next().unwrap_or_default()
    }

    /// The part of the token here that lies after the spot.
    pub fn tail(&self) -> &[u8] {
        let mut tokens = self.after.split(|&byte| is_space(byte));
        tokens.next().unwrap_or_default()
    }

    fn token(&self) -> Vec<u8> {
        [self.head(), self.tail()].concat()
    }

    pub fn integer(&self) -> Option<i128> {
        str::from_utf8(&self.token()).ok()?.parse().ok()
    }

    /// What stands here, as it follows "expected" or "got".
    pub fn describe(&self, in_token: bool) -> String {
        if in_token || !self.tail().is_empty() {
            let more = |part: &[u8]| if part.len() == REACH { "…" } else { "" };
            let token = text::visible(&self.token());
            return format!("{}{token}{}", more(self.head()), more(self.tail()));
        }
        match self.after.first() {
            None => "the end of the output".to_owned(),
            Some(b'\n') => "the end of the line".to_owned(),
            Some(b' ') => "a space".to_owned(),
            Some(&other) => text::visible(&[other]),
        }
    }
}

/// The lines around `spot`, all cut to the same columns.
pub fn window(reader: impl Read, spot: &Spot, mode: Mode, extent: Extent) -> io::Result<Window> {
    let mut reader = BufReader::new(reader);
    let shift = if spot.column > extent.width * 3 / 4 {
        spot.column - extent.width / 2
    } else {
        0
    };
    let first = spot.line.saturating_sub(extent.lines_before);
    for _ in 0..first {
        reader.skip_until(b'\n')?;
    }
    let mut window = Window {
        line: spot.line + 1,
        ..Window::default()
    };
    let mut number = first;
    let lead = if shift > 0 { "…" } else { "" };
    while window.from.len() < extent.lines_from && !reader.fill_buf()?.is_empty() {
        let line = CutLine::read(&mut reader, shift, extent.width)?;
        if number == spot.line {
            window.column = lead.chars().count() + line.width_before(spot.column);
        }
        let shown = format!("{lead}{}", line.show(mode));
        if number < spot.line {
            window.before.push(shown);
        } else {
            window.from.push(shown);
        }
        number += 1;
    }
    while reader.skip_until(b'\n')? > 0 {
        window.remaining += 1;
    }
    Ok(window)
}

/// The part of one line that a window shows.
struct CutLine {
    bytes: Vec<u8>,
    /// The column of the first of those bytes.
    start: u64,
    /// Whether the line has more after them.
    goes_on: bool,
}

impl CutLine {
    /// Takes one line, and keeps its bytes from `shift` on, up to the width.
    fn read(reader: &mut impl BufRead, shift: u64, width: u64) -> io::Result<Self> {
        skip_columns(reader, shift)?;
        let mut bytes = Vec::new();
        reader.take(width + 1).read_until(b'\n', &mut bytes)?;
        let has_ended = bytes.pop_if(|byte| *byte == b'\n').is_some();
        let goes_on = !has_ended && bytes.len() as u64 > width;
        if goes_on {
            reader.skip_until(b'\n')?;
        }
        let mut start = shift;
        if shift > 0 {
            // A character that the left edge cut in two is dropped.
            let edge = bytes.iter().take(3);
            let cut = edge
                .take_while(|&&byte| text::is_continuation(byte))
                .count();
            bytes.drain(..cut);
            start += cut as u64;
        }
        Ok(Self {
            bytes,
            start,
            goes_on,
        })
    }

    fn show(&self, mode: Mode) -> String {
        if self.goes_on {
            return text::clipped(&self.bytes, self.bytes.len().saturating_sub(1));
        }
        let body = self.bytes.trim_ascii_end();
        let mut shown = text::visible(body);
        if mode == Mode::Exact {
            shown += &text::visible(&self.bytes[body.len()..]).replace(' ', "·");
        }
        shown
    }

    /// How many characters are shown before the byte at `column`.
    fn width_before(&self, column: u64) -> usize {
        let at = column.saturating_sub(self.start) as usize;
        let end = text::character_start(&self.bytes, at.min(self.bytes.len()));
        text::visible(&self.bytes[..end]).chars().count()
    }
}

/// Skips `count` bytes, or fewer if the line ends first.
fn skip_columns(reader: &mut impl BufRead, mut count: u64) -> io::Result<()> {
    while count > 0 {
        let buffer = reader.fill_buf()?;
        let in_line = memchr::memchr(b'\n', buffer).unwrap_or(buffer.len());
        if in_line == 0 {
            break;
        }
        let length = in_line.min(count as usize);
        reader.consume(length);
        count -= length as u64;
    }
    Ok(())
}
