//! The report for a person: failures first, then a line for each result, then the summary.

mod failures;
mod grades;
mod notes;
mod overview;
mod summary;

pub use notes::{NoteKind, note, notes};
pub use summary::summary;

pub use super::style::Verbosity;
use super::{Command, Report, verification};

/// Everything but the notes and the summary.
pub fn results(report: &Report, verbosity: Verbosity) -> String {
    let mut text = failures::render(report, verbosity);
    if verbosity > Verbosity::Quiet {
        text += &match report.command {
            Command::Run | Command::Test => overview::render(report, verbosity),
            Command::Verify => verification::tables(report, verbosity),
            Command::Grade => grades::render(report),
        };
    }
    text
}
