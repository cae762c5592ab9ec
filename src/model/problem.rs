//! A problem, as every loader hands it to the engine.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::units::{GIB, MIB};
use super::{Expectation, Rules, Scoring, Source};

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub name: String,
    /// In the order they are reported. A folder's cases are adjacent.
    pub cases: Vec<Case>,
    pub submissions: Vec<Submission>,
    pub limits: Limits,
    pub check: Check,
    /// Whether case files lose their byte-order mark, CRLF and UTF-16 encoding on the way.
    pub normalize: bool,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub validators: Vec<Validator>,
    /// Files that a package ships to test its own validators.
    pub counterexamples: Vec<Counterexample>,
    pub scoring: Scoring,
    pub timing: Timing,
    pub rules: Rules,
    /// The command that reruns one case, up to the case's name.
    pub rerun: Option<Rerun>,
}

impl Problem {
    /// Whether it comes from a Kattis package, and so follows that format's rules.
    pub fn is_package(&self) -> bool {
        !matches!(self.scoring, Scoring::Points(_))
    }
}

/// A command, and what goes before a case's name in its last argument.
#[derive(Clone, Debug)]
pub struct Rerun {
    pub command: String,
    pub prefix: String,
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub name: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    pub options: Option<Arc<CaseOptions>>,
    /// An earlier case with the same files and options, whose result this one shares.
    pub same_as: Option<usize>,
}

/// What a package may set for each group or case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CaseOptions {
    pub comparison: Option<Comparison>,
    pub args: Vec<String>,
    pub checker_args: Vec<String>,
    /// By validator name. The empty name stands for all of them.
    pub validator_args: BTreeMap<String, Vec<String>>,
    /// A folder whose contents are copied into the working folder.
    pub files: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Submission {
    pub name: String,
    /// The code, or why there is none to build.
    pub source: Result<Source, String>,
    pub expectation: Expectation,
    pub student: Option<String>,
}

impl Submission {
    /// A solution that should be accepted.
    pub fn solution(name: String, source: Source) -> Self {
        Self {
            name,
            source: Ok(source),
            expectation: Expectation::accepted(),
            student: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// CPU time.
    pub time: Duration,
    /// Resident bytes.
    pub memory: u64,
    pub output: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(2),
            memory: 256 * MIB,
            output: 64 * MIB,
        }
    }
}

/// How an output is judged.
#[derive(Clone, Debug)]
pub struct Check {
    /// Used when there is neither a checker nor an interactor.
    pub comparison: Comparison,
    /// All must accept.
    pub checkers: Vec<Source>,
    pub interactor: Option<Source>,
    pub protocol: Protocol,
    /// The limits of checkers, interactors and validators.
    pub limits: Limits,
    /// The points from a checker that mean full marks. Packages take points as they are.
    pub full_points: f64,
    /// How many times a solution may be run on one case.
    pub passes: u32,
}

impl Default for Check {
    fn default() -> Self {
        Self {
            comparison: Comparison::default(),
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
        }
    }
}

impl Check {
    pub fn needs_answer(&self) -> bool {
        self.checkers.is_empty() && self.interactor.is_none()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    pub mode: Mode,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Blanks at line ends, empty lines at the end and CRLF do not count
    #[default]
    Lines,
    /// Only the whitespace-separated tokens count
    Tokens,
    /// Every byte counts
    Exact,
}

/// Two numbers match when either bound holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
    /// Whether two integers must still be equal.
    pub exact_integers: bool,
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
    Cms,
}

#[derive(Clone, Debug)]
pub struct Validator {
    pub source: Source,
    /// The exit statuses that mean valid.
    pub valid_statuses: &'static [i32],
}

impl Validator {
    /// What a package may call it: its file's name, and that up to the first dot.
    pub fn names(&self) -> [String; 2] {
        let file = crate::text::name(self.source.path().file_name().unwrap_or_default());
        let stem = file.split('.').next().unwrap_or_default().to_owned();
        [file, stem]
    }
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub case: Case,
    pub claim: Claim,
}

#[derive(Clone, Debug)]
pub enum Claim {
    InvalidInput,
    InvalidOutput(PathBuf),
    ValidOutput(PathBuf),
}

/// How the time limit relates to the submissions' times.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// Whether the limit is to be derived from the slowest accepted run.
    pub infer: bool,
    /// The limit should be at least this many times the slowest accepted run.
    pub accepted_factor: f64,
    /// A submission that must time out should need this many times the limit.
    pub timeout_factor: f64,
    /// An inferred limit is a multiple of this.
    pub resolution: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        let resolution = Duration::from_millis(100);
        Self {
            infer: false,
            accepted_factor: 2.0,
            timeout_factor: 1.5,
            resolution,
        }
    }
}
