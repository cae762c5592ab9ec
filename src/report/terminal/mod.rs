//! The report for a person, in three parts that a command prints in turn.
//!
//! [`results`] has the failures in detail, and then a table that suits the command, unless a
//! [`LiveTable`] has come before them. [`notes`] has the errors and warnings, which go to standard
//! error. [`summary`] is the last line. Long lists are cut unless the [`Verbosity`] asks for
//! everything.

mod failures;
mod tables;
pub(super) mod verification;

use std::collections::BTreeMap;

use anstyle::Style;

pub use super::style::Verbosity;
use super::style::{BAD, CAUTION, GOOD, STRONG, paint};
use super::{Command, Report, class};
use crate::model::units::show_millis;
use crate::model::{Notes, Verdict};
use crate::text;
pub use tables::LiveTable;

const NOTES_OF_A_KIND: usize = 20;
/// A longer list of skipped things is mostly one reason over and over, so only a few are shown.
const SKIPPED_OF_MANY: usize = 3;
const LINE_BYTES: usize = 2000;
/// This makes two rows of the screen.
const RECAP_BYTES: usize = 150;

/// Everything but the notes and the summary.
pub fn results(report: &Report, verbosity: Verbosity) -> String {
    let mut text = failures::render(report, verbosity);
    if report.is_table_printed {
        if !text.is_empty() {
            text.insert(0, '\n');
            text += &recap(report, verbosity);
        }
    } else if verbosity > Verbosity::Quiet {
        text += &match report.command {
            Command::Run | Command::Test => tables::problems(report, verbosity),
            Command::Verify => verification::render(report, verbosity),
            Command::Grade => tables::students(report),
        };
    }
    text
}

/// Names the problems that failed, since the failures of several push their table off the screen.
fn recap(report: &Report, verbosity: Verbosity) -> String {
    let failed = report
        .submissions
        .iter()
        .filter(|one| one.verdict.is_failure());
    let names: Vec<String> = failed
        .map(|one| format!("{} ({})", one.problem, one.verdict))
        .collect();
    if names.len() < 2 || verbosity == Verbosity::Quiet {
        return String::new();
    }
    format!(
        "failed: {}\n",
        text::clipped(names.join(", ").as_bytes(), RECAP_BYTES)
    )
}

/// How many rows of the screen the report leaves for what a closer look finds.
pub fn rows_left(report: &Report) -> usize {
    let usual = Verbosity::Normal;
    let printed = results(report, usual) + &notes(&report.notes, usual) + &summary(report);
    super::screen::rows_after(&printed)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    Error,
    Warning,
    Skipped,
    Info,
    /// What the user might do next.
    Next,
}

impl NoteKind {
    fn label(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Skipped => "skipped",
            Self::Info => "note",
            Self::Next => "next",
        }
    }

    fn style(self) -> Style {
        match self {
            Self::Error => BAD.bold(),
            Self::Warning => CAUTION.bold(),
            Self::Skipped | Self::Info | Self::Next => STRONG,
        }
    }
}

/// One message, of any number of lines.
pub fn note(kind: NoteKind, message: &str) -> String {
    let label = paint(kind.style(), kind.label());
    let lines = text::lines(message.as_bytes(), LINE_BYTES);
    format!("{label}: {}\n", lines.join("\n"))
}

/// The notes of a run, with the gravest last, where the eye falls.
pub fn notes(notes: &Notes, verbosity: Verbosity) -> String {
    let mut text = String::new();
    if verbosity > Verbosity::Quiet {
        text += &list(NoteKind::Skipped, &notes.skipped, verbosity);
        text += &list(NoteKind::Warning, &notes.warnings, verbosity);
    }
    text + &list(NoteKind::Error, &notes.errors, verbosity)
}

fn list(kind: NoteKind, messages: &[String], verbosity: Verbosity) -> String {
    let mut shown = verbosity.limit(NOTES_OF_A_KIND);
    if kind == NoteKind::Skipped && messages.len() > shown {
        shown = SKIPPED_OF_MANY;
    }
    let mut text = String::new();
    for message in messages.iter().take(shown) {
        text += &note(kind, message);
    }
    if messages.len() > shown {
        let more = messages.len() - shown;
        text += &note(kind, &format!("and {more} more; -v shows them all"));
    }
    text
}

/// The last line of a run: how it ended, and the counts that matter to its command.
pub fn summary(report: &Report) -> String {
    let outcome = outcome(report.exit_status());
    let mut counts = match report.command {
        Command::Run | Command::Test => case_counts(report),
        Command::Verify => expectation_counts(report),
        Command::Grade => class_counts(report),
    };
    counts.extend(reuse_count(report));
    counts.extend(note_counts(&report.notes));

    let elapsed = show_millis(report.elapsed_ms);
    let mut line = format!("{outcome}: {} in {elapsed}", counts.join(", "));
    if let Some(shard) = &report.shard {
        line += &format!(" (shard {}/{})", shard.index, shard.count);
    }
    if let Some(factor) = report.shown_time_factor() {
        line += &format!("; time factor {factor}");
    }
    line.extend(language_factors(report));
    if report.fails_only_by_strictness() {
        line += "; --strict allows no warnings and nothing skipped";
    }
    line + "\n"
}

/// The word for an exit status.
pub fn outcome(status: u8) -> String {
    match status {
        0 => paint(GOOD.bold(), "OK"),
        1 => paint(BAD.bold(), "FAILED"),
        2 => paint(BAD.bold(), "ERROR"),
        _ => paint(CAUTION.bold(), "INTERRUPTED"),
    }
}

fn language_factors(report: &Report) -> Option<String> {
    let mut factors = Vec::new();
    for factor in report.submissions.iter().filter_map(|one| one.time_factor) {
        let factor = factor.to_string();
        if !factors.contains(&factor) {
            factors.push(factor);
        }
    }
    (!factors.is_empty()).then(|| format!("; language time factor {}", factors.join(" or ")))
}

fn reuse_count(report: &Report) -> Option<String> {
    let reused = report.cases().filter(|case| case.cached).count();
    let results = report.cases().filter(|case| case.ran()).count();
    (reused > 0).then(|| format!("{reused} of {} reused", text::count(results, "result")))
}

fn case_counts(report: &Report) -> Vec<String> {
    let mut by_verdict: BTreeMap<Verdict, usize> = BTreeMap::new();
    let mut all = 0;
    let started = report
        .submissions
        .iter()
        .filter(|one| !one.is_not_started());
    for case in started.clone().flat_map(|one| &one.cases) {
        *by_verdict.entry(case.verdict).or_default() += 1;
        all += 1;
    }
    // A compile error is the verdict of no case, so it is counted by submission.
    for submission in &report.submissions {
        if submission.verdict == Verdict::CompileError {
            *by_verdict.entry(submission.verdict).or_default() += 1;
        }
    }
    let passed = by_verdict.remove(&Verdict::Accepted).unwrap_or(0);
    let all = text::count(all, "case");
    let mut counts = vec![format!("{passed} of {all} passed")];
    for (verdict, count) in by_verdict {
        if verdict == Verdict::Skipped {
            counts.push(format!("{count} not run"));
        } else {
            counts.push(format!("{count} {verdict}"));
        }
    }
    let unstarted = report.submissions.len() - started.count();
    if unstarted > 0 {
        counts.push(format!("{} not started", text::count(unstarted, "problem")));
    }
    counts
}

fn expectation_counts(report: &Report) -> Vec<String> {
    let submissions = &report.submissions;
    let judged = submissions.len() - submissions_with(Verdict::Skipped, report);
    let judged = text::count(judged, "submission");
    let met = submissions.iter().filter(|one| one.as_expected).count();
    let mut counts = vec![format!("{met} of {judged} did as expected")];

    let invalid: usize = report.problems.iter().map(|one| one.faults.len()).sum();
    if invalid > 0 {
        counts.push(text::count(invalid, "invalid file"));
    }
    counts
}

fn class_counts(report: &Report) -> Vec<String> {
    let accepted = submissions_with(Verdict::Accepted, report);
    let all = text::count(report.submissions.len(), "submission");
    let mut counts = vec![
        text::count(class::students(report).len(), "student"),
        format!("{accepted} of {all} accepted"),
    ];
    for (verdict, description) in [
        (Verdict::CompileError, "not compiling"),
        (Verdict::Skipped, "missing or not run"),
        (Verdict::JudgeError, "not judged"),
    ] {
        let count = submissions_with(verdict, report);
        if count > 0 {
            counts.push(format!("{count} {description}"));
        }
    }
    counts
}

fn submissions_with(verdict: Verdict, report: &Report) -> usize {
    let submissions = report.submissions.iter();
    submissions.filter(|one| one.verdict == verdict).count()
}

pub fn note_counts(notes: &Notes) -> Vec<String> {
    let mut counts = Vec::new();
    if !notes.skipped.is_empty() {
        counts.push(format!("{} skipped", notes.skipped.len()));
    }
    if !notes.warnings.is_empty() {
        counts.push(text::count(notes.warnings.len(), "warning"));
    }
    if !notes.errors.is_empty() {
        counts.push(text::count(notes.errors.len(), "error"));
    }
    counts
}
