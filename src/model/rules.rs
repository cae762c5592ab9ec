//! What a problem's format decides, as data that the engine and the judge obey.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use super::{Languages, Limits};

#[derive(Clone, Debug, Default, Hash)]
pub struct Rules {
    pub toolchain: Arc<Toolchain>,
    /// How solutions are built, where that is not as the problem's own programs are.
    pub solution_toolchain: Option<Arc<Toolchain>>,
    pub missing_toolchain: MissingToolchain,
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

/// What becomes of a submission or validator whose language this machine lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MissingToolchain {
    #[default]
    Error,
    /// Contests ship solutions in more languages than any one machine has.
    Skip,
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
