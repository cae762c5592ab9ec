//! Knows exactly what was judged, so that nothing is judged twice and no mixture of versions passes.
//!
//! A result is stored under a key of all that is known before its run: the programs, the case's
//! [`files`] and the settings ([`keys`]). The run is observed, and what its programs read is stored
//! with it. The result is reused only while all of that is unchanged, and only if it [`settle`]s
//! today's time limit. A run that could not be observed leaves no result.

mod files;
mod keys;
mod results;
mod settle;

use std::path::PathBuf;

pub use files::{CaseFiles, FileReader, Snapshot};
pub use keys::{ProblemKey, judge_identity};
pub use results::{SubmissionResults, case_keys};
pub use settle::settles;

/// What the user decided about earlier results, and whose they are.
#[derive(Clone, Debug, Default)]
pub struct Reuse {
    /// Whether to reuse results, if the user said. Either answer has new results stored.
    pub choice: Option<bool>,
    /// The folder that is being worked in. It keeps apart problems that have no folder of their own.
    pub root: PathBuf,
}
