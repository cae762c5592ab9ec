//! Compares an output with the answer and, if it is wrong, says where and what the likely cause is.
//!
//! Each question is one more linear pass, so a difference deep in a large output costs no memory.
//! A hint names a setting only after the comparison has been repeated with it, and has passed.

use std::io::Read;
use std::path::Path;

use super::excerpts::Prompts;
use super::window::{Extent, Spot, window};
use super::{Judgement, Output, files};
use crate::compare::{Mismatch, compare};
use crate::model::{Check, Comparison, Context, Diff, Mode, Result, Tolerance, Verdict};

/// An expected output, and the output that is compared with it.
pub struct Sides<'a> {
    pub input: &'a Path,
    pub answer: &'a Path,
    pub output: &'a Output,
    pub normalize: bool,
    /// Whether a hint may name the setting that would accept the output.
    pub is_configurable: bool,
    pub check: &'a Check,
}

impl Sides<'_> {
    /// Whether the output is right. Unlike [`Self::judge`], it does not find out why not.
    pub fn accepts(&self, rules: &Comparison, prompts: &Prompts) -> Result<bool> {
        if rules.mode == Mode::Contains || self.check.pattern.is_some() {
            return Ok(self.judge(rules, prompts)?.verdict == Verdict::Accepted);
        }
        Ok(self.output.is_answer() || self.compare(rules)?.is_none())
    }

    pub fn judge(&self, rules: &Comparison, prompts: &Prompts) -> Result<Judgement> {
        if let Some(pattern) = &self.check.pattern {
            return self.judge_matches(pattern, rules);
        }
        if self.output.is_answer() {
            return Ok(Judgement::accepted());
        }
        if rules.mode == Mode::Contains {
            return self.judge_among_prompts(rules, prompts);
        }
        let Some(mismatch) = self.compare(rules)? else {
            return Ok(Judgement::accepted());
        };
        if self.normalize && self.equals_file_as_saved()? {
            return Ok(Judgement::accepted());
        }
        let mut judgement = Judgement::new(Verdict::WrongAnswer, self.spots(mismatch)?.message());
        judgement.mismatch = Some(mismatch);
        self.add_hint(&mut judgement, rules)?;
        Ok(judgement)
    }

    /// An answer that a program wrote, with its CRLF or its byte-order mark, must pass that program.
    fn equals_file_as_saved(&self) -> Result<bool> {
        let exact = Comparison {
            mode: Mode::Exact,
            ..Comparison::default()
        };
        let saved = files::open(self.answer, false)?;
        let mismatch = compare(saved, self.output.open()?, &exact);
        Ok(mismatch.cannot_at("read", self.answer)?.is_none())
    }

    /// Adds the likely cause. A setting is named only after it has been tried.
    fn add_hint(&self, judgement: &mut Judgement, rules: &Comparison) -> Result<()> {
        let by_tokens = Comparison {
            mode: Mode::Tokens,
            ..*rules
        };
        let Some(mismatch) = self.compare(&by_tokens)? else {
            let looser = self.looser_for_whitespace(rules)?;
            looser.add_to(judgement, self.is_configurable);
            return Ok(());
        };
        if let Some(looser) = looser_for_tokens(rules, &|rules| Ok(self.compare(rules)?.is_none()))?
        {
            looser.add_to(judgement, self.is_configurable);
        } else if let Some(cause) = self.spots(mismatch)?.cause() {
            judgement.add_hint(&cause);
        } else if let Some(text) = self.text_in_the_way(rules)? {
            let looser = LooserRule {
                cause: format!(
                    "the right answer is there, but so is other text, such as \"{text}\"; \
                     print only the answer, with no prompts or labels"
                ),
                setting: "compare = \"contains\"".to_owned(),
            };
            looser.add_to(judgement, self.is_configurable);
        }
        Ok(())
    }

    /// The strictest mode that accepts an output whose tokens are right.
    fn looser_for_whitespace(&self, rules: &Comparison) -> Result<LooserRule> {
        let by_lines = Comparison {
            mode: Mode::Lines,
            ..*rules
        };
        let is_at_line_ends = rules.mode == Mode::Exact && self.compare(&by_lines)?.is_none();
        let mode = if is_at_line_ends { "lines" } else { "tokens" };
        Ok(LooserRule {
            cause: "only whitespace differs".to_owned(),
            setting: format!("compare = \"{mode}\""),
        })
    }

    pub fn diff(&self, mismatch: Mismatch, mode: Mode, extent: Extent) -> Result<Diff> {
        let spots = self.spots(mismatch)?;
        let expected = window(self.expected()?, &spots.expected, mode, extent);
        let actual = window(self.output.open()?, &spots.actual, mode, extent);
        Ok(Diff {
            expected: expected.cannot_at("read", self.answer)?,
            actual: actual.cannot("read the output")?,
        })
    }

    fn expected(&self) -> Result<impl Read> {
        files::open(self.answer, self.normalize)
    }

    pub(super) fn compare(&self, rules: &Comparison) -> Result<Option<Mismatch>> {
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
}

/// A looser comparison that accepts the output.
pub(super) struct LooserRule {
    cause: String,
    setting: String,
}

impl LooserRule {
    pub(super) fn add_to(&self, judgement: &mut Judgement, is_configurable: bool) {
        judgement.add_hint(&self.cause);
        if is_configurable {
            judgement.add_advice(&format!("`{}` accepts that", self.setting));
        }
    }
}

/// A looser rule for letters or numbers, under which the comparison `accepts` the output.
pub(super) fn looser_for_tokens(
    rules: &Comparison,
    accepts: &dyn Fn(&Comparison) -> Result<bool>,
) -> Result<Option<LooserRule>> {
    let caseless = Comparison {
        ignore_case: true,
        ..*rules
    };
    if !rules.ignore_case && accepts(&caseless)? {
        return Ok(Some(LooserRule {
            cause: "only letter case differs".to_owned(),
            setting: "ignore_case = true".to_owned(),
        }));
    }
    for error in [1e-9, 1e-6, 1e-4] {
        let tolerant = Comparison {
            tolerance: Some(Tolerance::within(error)),
            ..*rules
        };
        if accepts(&tolerant)? {
            return Ok(Some(LooserRule {
                cause: format!(
                    "the numbers agree to within {error:e}, but are written differently"
                ),
                setting: format!("float_tolerance = {error:e}"),
            }));
        }
    }
    Ok(None)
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

/// The mistake in arithmetic that would put an integer off by `difference`.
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
