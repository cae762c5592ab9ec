//! How a problem's inputs and outputs are checked, and what else its format decides.
//!
//! Each format's reader states its conventions as a [`Check`] and [`Rules`]. The engine and the
//! judge obey those, and never ask which format a problem came from. Both are hashed into cache
//! keys, so a change to either has the cases judged again.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::units::{GIB, MIB};
use super::{Case, Languages, Limits, Source};
use crate::text;

/// How an output is judged.
#[derive(Clone, Debug)]
pub struct Check {
    /// This is used when there is neither a checker nor an interactor.
    pub comparison: Comparison,
    /// With one, only its matches are compared.
    pub pattern: Option<Pattern>,
    /// Under [`Mode::Contains`], the words that make a result wrong unless the answer has them.
    pub reject: Vec<String>,
    /// Under that mode, the lines of words that some case expects, such as `Fizz` and `Buzz`. One may
    /// not be printed beside another.
    pub fixed_answers: Vec<String>,
    /// Whether a right output passes however the program then ends, within the limits.
    pub ignores_exit_status: bool,
    /// All of them must accept.
    pub checkers: Vec<Source>,
    pub interactor: Option<Source>,
    pub protocol: Protocol,
    /// The limits of checkers, interactors and validators.
    pub limits: Limits,
    /// The points from a checker that mean full marks, where only full marks pass.
    pub full_points: f64,
    /// How many times a solution may be run on one case.
    pub passes: u32,
    /// Whether any output passes, as for a program that checks itself and fails by its exit status.
    pub ignores_output: bool,
}

impl Hash for Check {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            comparison,
            pattern,
            reject,
            fixed_answers,
            ignores_exit_status,
            checkers,
            interactor,
            protocol,
            limits,
            full_points,
            passes,
            ignores_output,
        } = self;
        (comparison, checkers, interactor, protocol, limits).hash(state);
        (pattern, reject, fixed_answers, ignores_exit_status).hash(state);
        (full_points.to_bits(), passes, ignores_output).hash(state);
    }
}

impl Default for Check {
    fn default() -> Self {
        Self {
            comparison: Comparison::default(),
            pattern: None,
            reject: Vec::new(),
            fixed_answers: Vec::new(),
            ignores_exit_status: false,
            checkers: Vec::new(),
            interactor: None,
            protocol: Protocol::default(),
            limits: Limits {
                time: Duration::from_secs(10),
                memory: 2 * GIB,
                output: 64 * MIB,
            },
            full_points: 1.0,
            passes: 1,
            ignores_output: false,
        }
    }
}

impl Check {
    pub fn needs_answer(&self) -> bool {
        self.checkers.is_empty() && self.interactor.is_none() && !self.ignores_output
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct Comparison {
    pub mode: Mode,
    pub ignore_case: bool,
    /// Whether that holds for ASCII letters alone, as in Kattis's own validator.
    pub knows_only_ascii: bool,
    pub tolerance: Option<Tolerance>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Blanks at line ends, empty lines at the end and CRLF do not count
    #[default]
    Lines,
    /// As `lines`, and nor do blanks at the starts of lines, or empty lines at the start
    Trimmed,
    /// Only the whitespace-separated tokens count
    Tokens,
    /// Every byte counts
    Exact,
    /// The expected tokens must come in order, among prompts and labels
    Contains,
}

/// A regular expression.
#[derive(Clone, Debug, Hash, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub struct Pattern(pub String);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match regex_lite::Regex::new(&text) {
            Ok(_) => Ok(Self(text)),
            Err(cause) => Err(format!("this is not a regular expression: {cause}")),
        }
    }
}

/// Two numbers match when either bound holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
    /// Whether two integers must still be equal.
    pub exact_integers: bool,
}

impl Hash for Tolerance {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            absolute,
            relative,
            exact_integers,
        } = self;
        (absolute.to_bits(), relative.to_bits(), exact_integers).hash(state);
    }
}

impl Tolerance {
    /// The meaning of the `float_tolerance` setting.
    pub fn within(error: f64) -> Self {
        Self {
            absolute: error,
            relative: error,
            exact_integers: true,
        }
    }
}

/// The calling convention of a checker, interactor or validator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
    Cms,
}

/// A program that checks an input.
#[derive(Clone, Debug, Hash)]
pub struct Validator {
    pub source: Source,
    /// The exit statuses that mean valid.
    pub valid_statuses: &'static [i32],
    /// Whether it is given the arguments that a case has for validators.
    pub takes_arguments: bool,
}

impl Validator {
    /// The names that a case's arguments may be for: its file's name, and that up to the first dot.
    pub fn names(&self) -> [String; 2] {
        let file = text::name(self.source.path().file_name().unwrap_or_default());
        let stem = file.split('.').next().unwrap_or_default().to_owned();
        [file, stem]
    }
}

/// A file that a problem ships to test its own validators and checkers.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub case: Case,
    pub claim: Claim,
}

#[derive(Clone, Debug)]
pub enum Claim {
    InvalidInput,
    /// The case's answer is one that must be rejected.
    InvalidAnswer,
    InvalidOutput(PathBuf),
    ValidOutput(PathBuf),
}

/// The conventions in which formats differ.
#[derive(Clone, Debug, Default, Hash)]
pub struct Rules {
    pub toolchain: Arc<Toolchain>,
    /// How solutions are built, where that is not as the problem's own programs are.
    pub solution_toolchain: Option<Arc<Toolchain>>,
    /// Whether a solution in a language that this machine lacks is skipped, instead of an error.
    /// Contests ship solutions in more languages than any one machine has.
    pub skips_unsupported_solutions: bool,
    /// The same for a validator.
    pub skips_unsupported_validators: bool,
    pub partial_credit: PartialCredit,
    /// Whether standard error counts towards the output limit.
    pub stderr_is_output: bool,
    /// Whether the problem fixes how outputs are compared, so that a hint must suggest no setting.
    pub comparison_is_fixed: bool,
    /// Whether a submission that must time out is judged on until it does so by the full margin.
    pub seeks_clear_timeout: bool,
    /// Whether validators and checkers are tried on junk, to show that they reject something.
    pub tries_junk: bool,
    /// The limits of input and answer validators, where those of the checker do not apply to them.
    pub validator_limits: Option<Limits>,
    /// Whether a checker's working folder holds the submission's files, and not its own.
    pub checker_sees_submission: bool,
    /// Whether the format has no place for an input validator, so that none is missed.
    pub has_no_validator: bool,
    /// Whether the inputs of a checker's own tests need not be valid.
    pub checker_tests_skip_validation: bool,
    /// Whether generated files have LF line ends, even on a system where programs print CRLF.
    pub generates_lf: bool,
}

/// How a problem's programs are built.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub languages: Languages,
    pub compile_time_limit: Duration,
}

/// A toolchain adds nothing to a key, because the identities of the programs stand for it.
impl Hash for Toolchain {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Default for Toolchain {
    fn default() -> Self {
        Self {
            languages: Languages::default(),
            compile_time_limit: Duration::from_secs(60),
        }
    }
}

/// What a checker's score means for the verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PartialCredit {
    /// Only full marks pass. Anything less is a wrong answer that keeps its share.
    #[default]
    FullMarksPass,
    /// The checker's verdict stands, and its score is taken as it is.
    AsAwarded,
}
