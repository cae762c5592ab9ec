//! Explains a wrong answer: where it differs, what the likely cause is, and the lines around it.
//!
//! Each question is one more linear pass, so a difference deep in a large output costs no memory.

use std::io::Read;
use std::path::Path;

use super::window::{Spot, window};
use super::{Judgement, Output, files};
use crate::compare::{Mismatch, compare};
use crate::model::{Comparison, Context, Diff, Mode, Result, Tolerance, Verdict};

/// An expected output, and the output that is compared with it.
pub struct Sides<'a> {
    pub answer: &'a Path,
    pub normalize: bool,
    pub output: &'a Output,
}

/// A looser comparison that accepts the output.
struct Excuse {
    cause: String,
    setting: String,
}

impl Sides<'_> {
    fn expected(&self) -> Result<impl Read> {
        files::open(self.answer, self.normalize)
    }

    pub fn compare(&self, rules: &Comparison) -> Result<Option<Mismatch>> {
        compare(self.expected()?, self.output.open()?, rules).cannot_at("read", self.answer)
    }

    fn spots(&self, mismatch: Mismatch) -> Result<Spots> {
        let expected = Spot::find(self.expected()?, mismatch.expected);
        let actual = Spot::find(self.output.open()?, mismatch.actual);
        Ok(Spots {
            expected: expected.cannot_at("read", self.answer)?,
            actual: actual.cannot("read the output")?,
        })
    }

    /// With `configurable`, a hint names the setting that would accept the output.
    pub fn explain(
        &self,
        mismatch: Mismatch,
        rules: &Comparison,
        configurable: bool,
    ) -> Result<Judgement> {
        let message = self.spots(mismatch)?.message();
        Ok(Judgement {
            hint: self.hint(rules, configurable)?,
            mismatch: Some(mismatch),
            ..Judgement::new(Verdict::WrongAnswer, message)
        })
    }

    /// The likely cause. A setting is named only after it has been tried.
    fn hint(&self, rules: &Comparison, configurable: bool) -> Result<Option<String>> {
        let by_tokens = Comparison {
            mode: Mode::Tokens,
            ..*rules
        };
        let excuse = match self.compare(&by_tokens)? {
            None => self.whitespace_excuse(rules)?,
            Some(mismatch) => match self.token_excuse(rules)? {
                Some(excuse) => excuse,
                None => return Ok(self.spots(mismatch)?.cause()),
            },
        };
        let Excuse { cause, setting } = excuse;
        if configurable {
            Ok(Some(format!("{cause}; `{setting}` accepts that")))
        } else {
            Ok(Some(cause))
        }
    }

    /// The strictest mode that accepts an output whose tokens are right.
    fn whitespace_excuse(&self, rules: &Comparison) -> Result<Excuse> {
        let by_lines = Comparison {
            mode: Mode::Lines,
            ..*rules
        };
        let is_at_line_ends = rules.mode == Mode::Exact && self.compare(&by_lines)?.is_none();
        let mode = if is_at_line_ends { "lines" } else { "tokens" };
        Ok(Excuse {
            cause: "only whitespace differs".to_owned(),
            setting: format!("compare = \"{mode}\""),
        })
    }

    fn token_excuse(&self, rules: &Comparison) -> Result<Option<Excuse>> {
        let caseless = Comparison {
            ignore_case: true,
            ..*rules
        };
        if !rules.ignore_case && self.compare(&caseless)?.is_none() {
            return Ok(Some(Excuse {
                cause: "only letter case differs".to_owned(),
                setting: "ignore_case = true".to_owned(),
            }));
        }
        for error in [1e-9, 1e-6, 1e-4] {
            let tolerant = Comparison {
                tolerance: Some(Tolerance::within(error)),
                ..*rules
            };
            if self.compare(&tolerant)?.is_none() {
                return Ok(Some(Excuse {
                    cause: format!("the numbers agree to within {error:e}"),
                    setting: format!("float_tolerance = {error:e}"),
                }));
            }
        }
        Ok(None)
    }

    pub fn diff(&self, mismatch: Mismatch, mode: Mode) -> Result<Diff> {
        let Spots { expected, actual } = self.spots(mismatch)?;
        Ok(Diff {
            expected: window(self.expected()?, &expected, mode).cannot_at("read", self.answer)?,
            actual: window(self.output.open()?, &actual, mode).cannot("read the output")?,
        })
    }
}

/// Where the two sides part ways.
struct Spots {
    expected: Spot,
    actual: Spot,
}

impl Spots {
    /// Whether that is in the middle of a token.
    fn in_token(&self) -> bool {
        let both_began = !self.expected.head().is_empty() && !self.actual.head().is_empty();
        let one_goes_on = !self.expected.tail().is_empty() || !self.actual.tail().is_empty();
        both_began && one_goes_on
    }

    fn message(&self) -> String {
        let line = if self.expected.is_at_end() {
            self.actual.line + 1
        } else {
            self.expected.line + 1
        };
        let expected = self.expected.describe(self.in_token());
        let actual = self.actual.describe(self.in_token());
        format!("line {line}: expected {expected}, got {actual}")
    }

    /// What the first tokens that differ say about the cause.
    fn cause(&self) -> Option<String> {
        if let Some(cause) = self.wrong_length() {
            return Some(cause.to_owned());
        }
        let expected = self.expected.integer()?;
        let actual = self.actual.integer()?;
        arithmetic(expected.checked_sub(actual)?)
    }

    fn wrong_length(&self) -> Option<&'static str> {
        if self.in_token() {
            None
        } else if self.actual.is_at_end() && self.actual.follows_only_whitespace() {
            Some("the output ends early: it is empty")
        } else if self.actual.is_at_end() {
            Some("the output ends early, and is right as far as it goes")
        } else if self.expected.is_at_end() && self.actual.column == 0 {
            Some("the output has extra lines after the right answer")
        } else if self.expected.is_at_end() {
            Some("the output has extra text after the right answer")
        } else {
            None
        }
    }
}

/// The slip in arithmetic that would put an integer off by `difference`.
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
