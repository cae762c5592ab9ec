//! What GitHub Actions shows: annotations on files, and a step summary.

mod annotations;
mod markdown;
mod summary;

pub use annotations::annotations;
pub use summary::summary;

use super::checks::{Check, Status, Suite};
use super::{Command, failure};
use crate::text;

/// GitHub cuts an annotation at 4096 characters.
const MESSAGE_BYTES: usize = 3500;
const TITLE_BYTES: usize = 200;

/// A check that fails the step.
struct Fault<'a> {
    suite: &'a Suite<'a>,
    check: &'a Check<'a>,
    /// How many faults of its suite come before it.
    rank: usize,
}

impl Fault<'_> {
    fn title(&self) -> String {
        let label = self.check.finding.label();
        let title = format!("{} {}: {label}", self.suite.name, self.check.name);
        text::clipped(title.as_bytes(), TITLE_BYTES)
    }
}

/// Each suite's first fault comes before any suite's second, since few can be shown.
fn faults<'a>(command: Command, suites: &'a [Suite<'a>]) -> Vec<Fault<'a>> {
    let mut faults = Vec::new();
    for suite in suites {
        let is_shown = |check: &&Check<'_>| fails_step(command, check) && !is_repeat(suite, check);
        for (rank, check) in suite.checks.iter().filter(is_shown).enumerate() {
            faults.push(Fault { suite, check, rank });
        }
    }
    faults.sort_by_key(|fault| fault.rank);
    faults
}

/// A student's wrong answer does not fail the step that grades it.
fn fails_step(command: Command, check: &Check<'_>) -> bool {
    if command == Command::Grade {
        check.status == Status::Error
    } else {
        check.is_fault()
    }
}

fn is_repeat(suite: &Suite<'_>, check: &Check<'_>) -> bool {
    match (check.case, suite.submission) {
        (Some(case), Some(submission)) => failure::repeats_submission(case, submission),
        _ => false,
    }
}
