//! Explains a wrong answer: where it differs, what the likely cause is, and the lines around it.
//!
//! Each question is one more linear pass, so a difference deep in a large output costs no memory.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::{Judgement, Output, files};
use crate::compare::{Mismatch, compare, is_space};
use crate::model::{Comparison, Context, Diff, Mode, Result, Tolerance, Verdict, Window};
use crate::text;

/// The bytes of a token that a message shows on each side of the difference.
const REACH: usize = 40;
const WIDTH: u64 = 100;
const LINES_BEFORE: u64 = 3;
const LINES_FROM: usize = 6;

pub struct Sides<'a> {
    pub answer: &'a Path,
    pub normalize: bool,
    pub output: &'a Output,
}

/// A place in a stream.
#[derive(Default)]
struct Spot {
    /// Both from 0.
    line: u64,
    column: u64,
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Spot {
    fn find(reader: impl Read, offset: u64) -> io::Result<Self> {
        let (mut reader, mut spot) = (BufReader::new(reader).take(offset), Self::default());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            let length = bytes.len();
            spot.line += memchr::memchr_iter(b'\n', bytes).count() as u64;
            spot.column = memchr::memrchr(b'\n', bytes)
                .map_or(spot.column + length as u64, |end| (length - end - 1) as u64);
            spot.before
                .extend_from_slice(&bytes[length.saturating_sub(REACH)..]);
            spot.before.drain(..spot.before.len().saturating_sub(REACH));
            reader.consume(length);
        }
        reader
            .into_inner()
            .take(REACH as u64)
            .read_to_end(&mut spot.after)?;
        Ok(spot)
    }

    /// The parts of the token here that lie before and after the spot.
    fn token(&self) -> [&[u8]; 2] {
        [
            self.before.rsplit(|&byte| is_space(byte)).next(),
            self.after.split(|&byte| is_space(byte)).next(),
        ]
        .map(Option::unwrap_or_default)
    }

    fn integer(&self) -> Option<i128> {
        std::str::from_utf8(&self.token().concat())
            .ok()?
            .parse()
            .ok()
    }

    fn describe(&self, in_token: bool) -> String {
        let [head, tail] = self.token();
        let more = |part: &[u8]| if part.len() == REACH { "…" } else { "" };
        match self.after.first() {
            _ if in_token || !tail.is_empty() => {
                format!(
                    "{}{}{}",
                    more(head),
                    text::visible(&[head, tail].concat()),
                    more(tail)
                )
            }
            None => "the end of the output".to_owned(),
            Some(b'\n') => "the end of the line".to_owned(),
            Some(b' ') => "a space".to_owned(),
            Some(&other) => text::visible(&[other]),
        }
    }
}

/// Whether the two part ways in the middle of a token.
fn in_token(spots: &[Spot; 2]) -> bool {
    let tokens = spots.each_ref().map(Spot::token);
    tokens.iter().all(|[head, _]| !head.is_empty())
        && tokens.iter().any(|[_, tail]| !tail.is_empty())
}

impl Sides<'_> {
    pub fn expected(&self) -> Result<impl Read> {
        files::open(self.answer, self.normalize)
    }

    fn compare(&self, rules: &Comparison) -> Result<Option<Mismatch>> {
        compare(self.expected()?, self.output.open()?, rules).cannot_at("read", self.answer)
    }

    fn spots(&self, mismatch: Mismatch) -> Result<[Spot; 2]> {
        let expected =
            Spot::find(self.expected()?, mismatch.expected).cannot_at("read", self.answer)?;
        Ok([
            expected,
            Spot::find(self.output.open()?, mismatch.actual).cannot("read the output")?,
        ])
    }

    /// With `configurable`, a hint names the setting that would accept the output.
    pub fn explain(
        &self,
        mismatch: Mismatch,
        rules: &Comparison,
        configurable: bool,
    ) -> Result<Judgement> {
        let spots = self.spots(mismatch)?;
        let [expected, actual] = spots.each_ref().map(|spot| spot.describe(in_token(&spots)));
        let line = 1 + spots[usize::from(spots[0].after.is_empty())].line;
        let hint =
            self.diagnose(rules)?
                .map(|(cause, setting)| match setting.filter(|_| configurable) {
                    Some(setting) => format!("{cause}; `{setting}` accepts that"),
                    None => cause,
                });
        let message = format!("line {line}: expected {expected}, got {actual}");
        Ok(Judgement {
            hint,
            mismatch: Some(mismatch),
            ..Judgement::new(Verdict::WrongAnswer, message)
        })
    }

    /// A cause, and the setting that excuses it. A setting is named only after it has been tried.
    fn diagnose(&self, rules: &Comparison) -> Result<Option<(String, Option<String>)>> {
        let Some(mismatch) = self.compare(&Comparison {
            mode: Mode::Tokens,
            ..*rules
        })?
        else {
            let is_at_line_ends = rules.mode == Mode::Exact
                && self
                    .compare(&Comparison {
                        mode: Mode::Lines,
                        ..*rules
                    })?
                    .is_none();
            let mode = if is_at_line_ends { "lines" } else { "tokens" };
            return Ok(Some((
                "only whitespace differs".to_owned(),
                Some(format!("compare = \"{mode}\"")),
            )));
        };
        if !rules.ignore_case
            && self
                .compare(&Comparison {
                    ignore_case: true,
                    ..*rules
                })?
                .is_none()
        {
            return Ok(Some((
                "only letter case differs".to_owned(),
                Some("ignore_case = true".to_owned()),
            )));
        }
        for error in [1e-9, 1e-6, 1e-4] {
            if self
                .compare(&Comparison {
                    tolerance: Some(Tolerance::within(error)),
                    ..*rules
                })?
                .is_none()
            {
                return Ok(Some((
                    format!("the numbers agree to within {error:e}"),
                    Some(format!("float_tolerance = {error:e}")),
                )));
            }
        }
        let spots = self.spots(mismatch)?;
        let cause = match spots
            .each_ref()
            .map(|spot| spot.after.is_empty() && !in_token(&spots))
        {
            [_, true] if spots[1].before.iter().all(|&byte| is_space(byte)) => {
                Some("the output ends early: it is empty".to_owned())
            }
            [_, true] => Some("the output ends early, and is right as far as it goes".to_owned()),
            [true, _] if spots[1].token()[0].is_empty() && spots[1].column == 0 => {
                Some("the output has extra lines after the right answer".to_owned())
            }
            [true, _] => Some("the output has extra text after the right answer".to_owned()),
            _ => spots[0]
                .integer()
                .zip(spots[1].integer())
                .and_then(|(expected, actual)| arithmetic(expected.checked_sub(actual)?)),
        };
        Ok(cause.map(|cause| (cause, None)))
    }

    pub fn diff(&self, mismatch: Mismatch, mode: Mode) -> Result<Diff> {
        let [expected, actual] = self.spots(mismatch)?;
        Ok(Diff {
            expected: window(self.expected()?, &expected, mode).cannot_at("read", self.answer)?,
            actual: window(self.output.open()?, &actual, mode).cannot("read the output")?,
        })
    }
}

fn arithmetic(difference: i128) -> Option<String> {
    let is_multiple = |modulus: i128| difference != 0 && difference % modulus == 0;
    if let Some(bits) = [64, 32].into_iter().find(|bits| is_multiple(1 << bits)) {
        return Some(format!(
            "off by a multiple of 2^{bits}: a {bits}-bit integer probably overflowed"
        ));
    }
    let modulus = [1_000_000_007, 998_244_353, 1_000_000_009]
        .into_iter()
        .find(|&modulus| is_multiple(modulus))?;
    Some(format!(
        "off by a multiple of the modulus {modulus}: a remainder is missing, or is negative"
    ))
}

/// The lines around `spot`, all cut to the same columns.
fn window(reader: impl Read, spot: &Spot, mode: Mode) -> io::Result<Window> {
    let mut reader = BufReader::new(reader);
    let shift = if spot.column > WIDTH * 3 / 4 {
        spot.column - WIDTH / 2
    } else {
        0
    };
    let first = spot.line.saturating_sub(LINES_BEFORE);
    for _ in 0..first {
        reader.skip_until(b'\n')?;
    }
    let mut window = Window {
        line: spot.line + 1,
        ..Window::default()
    };
    let mut number = first;
    while window.from.len() < LINES_FROM && !reader.fill_buf()?.is_empty() {
        let (bytes, goes_on) = columns(&mut reader, shift)?;
        // A character that the left edge cut in two is dropped.
        let split = if shift > 0 {
            bytes
                .iter()
                .take(3)
                .take_while(|&&byte| byte & 0xc0 == 0x80)
                .count()
        } else {
            0
        };
        let (bytes, lead) = (&bytes[split..], if shift > 0 { "…" } else { "" });
        let body = bytes.trim_ascii_end();
        let shown = match mode {
            _ if goes_on => text::clipped(bytes, bytes.len().saturating_sub(1)),
            Mode::Exact => {
                text::visible(body) + &text::visible(&bytes[body.len()..]).replace(' ', "·")
            }
            Mode::Lines | Mode::Tokens => text::visible(body),
        };
        if number == spot.line {
            let at = ((spot.column - shift) as usize)
                .saturating_sub(split)
                .min(bytes.len());
            window.column = lead.chars().count()
                + text::visible(&bytes[..text::character_start(bytes, at)])
                    .chars()
                    .count();
        }
        if number < spot.line {
            &mut window.before
        } else {
            &mut window.from
        }
        .push(format!("{lead}{shown}"));
        number += 1;
    }
    while reader.skip_until(b'\n')? > 0 {
        window.remaining += 1;
    }
    Ok(window)
}

/// Takes one line. Returns its bytes from `shift` on, up to the width, and whether it has more.
fn columns(reader: &mut impl BufRead, shift: u64) -> io::Result<(Vec<u8>, bool)> {
    let (mut skipped, mut bytes) = (0, Vec::new());
    while skipped < shift
        && let buffer @ [first, ..] = reader.fill_buf()?
        && *first != b'\n'
    {
        let length = memchr::memchr(b'\n', buffer)
            .unwrap_or(buffer.len())
            .min((shift - skipped) as usize);
        reader.consume(length);
        skipped += length as u64;
    }
    reader.take(WIDTH + 1).read_until(b'\n', &mut bytes)?;
    let goes_on = bytes.pop_if(|byte| *byte == b'\n').is_none() && bytes.len() as u64 > WIDTH;
    if goes_on {
        reader.skip_until(b'\n')?;
    }
    Ok((bytes, goes_on))
}
