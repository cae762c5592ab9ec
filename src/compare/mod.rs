//! Pure comparison of byte streams, in linear time and a fixed buffer.
//!
//! The bytes that both streams share are skipped in bulk. Only where they differ does the
//! comparison ask whether the difference counts, so a right answer costs about a `memcmp`.

mod normalize;
pub mod number;
mod scanner;
#[cfg(test)]
mod tests;

use std::io::{self, Read};

use crate::model::{Comparison, Mode};
pub use normalize::Normalized;
use scanner::Scanner;

/// Where each stream stood at the first difference that counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub expected: u64,
    pub actual: u64,
}

/// Space, and tab to carriage return: one more (vertical tab) than `u8::is_ascii_whitespace`.
pub fn is_space(byte: u8) -> bool {
    byte == b' ' || (b'\t'..=b'\r').contains(&byte)
}

fn is_blank(byte: u8) -> bool {
    byte != b'\n' && is_space(byte)
}

pub fn compare(
    expected: impl Read,
    actual: impl Read,
    rules: &Comparison,
) -> io::Result<Option<Mismatch>> {
    let mut pair = Pair {
        expected: Scanner::new(expected),
        actual: Scanner::new(actual),
        rules,
        in_token: false,
        tokens: [Vec::new(), Vec::new()],
    };
    loop {
        let next = pair.skip_common()?;
        if next == [None, None] {
            return Ok(None);
        }
        let starts_token = next.map(|byte| byte.is_some_and(|byte| !is_space(byte)));
        let mismatch =
            if starts_token == [true, true] || (pair.in_token && starts_token != [false, false]) {
                pair.pass_tokens()?
            } else {
                pair.pass_gap()?
            };
        if mismatch.is_some() {
            return Ok(mismatch);
        }
    }
}

struct Pair<'a, E, A> {
    expected: Scanner<E>,
    actual: Scanner<A>,
    rules: &'a Comparison,
    /// Whether the last bytes taken belong to a token.
    in_token: bool,
    /// With a tolerance, the current token of each stream so far.
    tokens: [Vec<u8>; 2],
}

impl<E: Read, A: Read> Pair<'_, E, A> {
    fn here(&self) -> Mismatch {
        Mismatch {
            expected: self.expected.offset(),
            actual: self.actual.offset(),
        }
    }

    /// Advances to the first bytes that differ, and returns them.
    fn skip_common(&mut self) -> io::Result<[Option<u8>; 2]> {
        loop {
            let (expected, actual) = (self.expected.fill()?, self.actual.fill()?);
            let length = common_prefix(expected, actual);
            let next = [expected.get(length).copied(), actual.get(length).copied()];
            let common = &expected[..length];
            if let Some(&last) = common.last() {
                self.in_token = !is_space(last);
                if self.rules.tolerance.is_some() {
                    let start = common.iter().rposition(|&byte| is_space(byte));
                    if start.is_some() {
                        self.tokens[0].clear();
                    }
                    self.tokens[0].extend_from_slice(&common[start.map_or(0, |space| space + 1)..]);
                }
            }
            self.expected.consume(length);
            self.actual.consume(length);
            // Past a buffer's end, `None` may only mean that it needs filling.
            if length == 0 || !next.contains(&None) {
                return Ok(next);
            }
        }
    }

    /// Passes a difference inside a token, if letter case or the tolerance excuses it.
    fn pass_tokens(&mut self) -> io::Result<Option<Mismatch>> {
        let here = self.here();
        if !self.rules.ignore_case && self.rules.tolerance.is_none() {
            return Ok(Some(here));
        }
        let [expected, actual] = &mut self.tokens;
        actual.clone_from(expected);
        self.expected.take_token(expected)?;
        self.actual.take_token(actual)?;
        let same = (self.rules.ignore_case && expected.eq_ignore_ascii_case(actual))
            || self
                .rules
                .tolerance
                .is_some_and(|tolerance| number::within(expected, actual, &tolerance));
        expected.clear();
        self.in_token = true;
        Ok((!same).then_some(here))
    }

    /// Passes a difference in whitespace, if the mode excuses it.
    fn pass_gap(&mut self) -> io::Result<Option<Mismatch>> {
        let here = self.here();
        self.in_token = false;
        self.tokens[0].clear();
        let mismatch = match self.rules.mode {
            Mode::Exact => Some(here),
            Mode::Tokens => {
                let next = [
                    self.expected.skip_while(is_space)?,
                    self.actual.skip_while(is_space)?,
                ];
                (next[0].is_some() != next[1].is_some()).then(|| self.here())
            }
            Mode::Lines => match [
                self.expected.skip_while(is_blank)?,
                self.actual.skip_while(is_blank)?,
            ] {
                [Some(b'\n'), Some(b'\n')] => None,
                [None, None | Some(b'\n')] | [Some(b'\n'), None] => {
                    let next = [
                        self.expected.skip_while(is_space)?,
                        self.actual.skip_while(is_space)?,
                    ];
                    (next != [None, None]).then(|| self.here())
                }
                // One line goes on where the other has ended: point at what is left of it.
                [None | Some(b'\n'), _] | [_, None | Some(b'\n')] => Some(self.here()),
                _ => Some(here),
            },
        };
        if mismatch.is_none() {
            self.pass_more_gaps()?;
        }
        Ok(mismatch)
    }

    /// A gap that differs is seldom the only one. This passes those that plainly do not count
    /// and lie whole in the buffers, and stops just after one, as `pass_gap` does.
    fn pass_more_gaps(&mut self) -> io::Result<()> {
        let (expected, actual) = (self.expected.fill()?, self.actual.fill()?);
        let passed = match self.rules.mode {
            Mode::Lines => past_gaps(expected, actual, is_blank, |gap| gap.next == [b'\n'; 2]),
            _ => past_gaps(expected, actual, is_space, |gap| gap.parts_both),
        };
        self.expected.consume(passed[0]);
        self.actual.consume(passed[1]);
        Ok(())
    }
}

/// A place where two texts differ, after skipping what may be left out there.
struct Gap {
    next: [u8; 2],
    /// Whether both texts have whitespace here, and so no token is split in one alone.
    parts_both: bool,
}

/// How far into each text the differences are gaps that are `excused`.
fn past_gaps(
    a: &[u8],
    b: &[u8],
    skip: impl Fn(u8) -> bool,
    excused: impl Fn(&Gap) -> bool,
) -> [usize; 2] {
    let (mut rest_a, mut rest_b) = (a, b);
    loop {
        let common = common_prefix(rest_a, rest_b);
        let end = |text: &[u8]| text[common..].iter().position(|&byte| !skip(byte));
        let (Some(x), Some(y)) = (end(rest_a), end(rest_b)) else {
            break;
        };
        let parts_both =
            (x > 0 && y > 0) || rest_a[..common].last().is_some_and(|&byte| is_space(byte));
        if x + y == 0
            || !excused(&Gap {
                next: [rest_a[common + x], rest_b[common + y]],
                parts_both,
            })
        {
            break;
        }
        (rest_a, rest_b) = (&rest_a[common + x..], &rest_b[common + y..]);
    }
    [a.len() - rest_a.len(), b.len() - rest_b.len()]
}

/// The length of the prefix that `a` and `b` share, found a word at a time.
#[inline(always)]
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut length = 0;
    for (x, y) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        let differing = u64::from_le_bytes(*x) ^ u64::from_le_bytes(*y);
        if differing != 0 {
            return length + differing.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    length
        + a[length..]
            .iter()
            .zip(&b[length..])
            .take_while(|(x, y)| x == y)
            .count()
}
