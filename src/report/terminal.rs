//! The report for a person: failures first, then a line for each result, then the summary.

use std::collections::BTreeMap;

use super::style::{BAD, CAUTION, FAINT, GOOD, STRONG, badge, paint};
use super::{CaseReport, Command, Report, SubmissionReport};
use super::{class, failure, table, verification};
use crate::model::units::{KIB, show_millis, show_score, show_size};
use crate::model::{Notes, Verdict};
use crate::text;

/// How many failures are explained in full, and how many more get a line, for each submission.
const EXPLAINED: usize = 3;
const LISTED: usize = 5;
const EXPLAINED_IN_ALL: usize = 9;
const MESSAGE_LINES: usize = 30;
const NOTES: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    /// A line for each failure, and the summary.
    Quiet,
    #[default]
    Normal,
    /// Every case, and every failure in full.
    Verbose,
}

/// Everything but the notes and the summary.
pub fn results(report: &Report, verbosity: Verbosity) -> String {
    let mut text = failures(report, verbosity);
    if verbosity > Verbosity::Quiet {
        text += &match report.command {
            Command::Run | Command::Test => overview(report, verbosity),
            Command::Verify => verification::tables(report, verbosity),
            Command::Grade => class::table(report),
        };
    }
    text
}

fn failures(report: &Report, verbosity: Verbosity) -> String {
    let (mut text, mut budget) = (
        String::new(),
        if verbosity == Verbosity::Quiet {
            0
        } else {
            EXPLAINED_IN_ALL
        },
    );
    let is_verbose = verbosity == Verbosity::Verbose;
    let mut messages = Vec::new();
    for submission in &report.submissions {
        if !(submission.is_unexpected()
            || submission.has_judge_error()
            || (is_verbose && submission.verdict != Verdict::Skipped))
        {
            continue;
        }
        // A broken checker gives every submission the same message.
        if !submission.message.is_empty()
            && (submission.verdict != Verdict::JudgeError
                || !messages.contains(&&submission.message))
        {
            messages.push(&submission.message);
            text += &message(
                submission,
                if is_verbose {
                    usize::MAX
                } else {
                    MESSAGE_LINES
                },
            );
        }
        let is_explained =
            |case: &&CaseReport| !case.ran() && submission.message.starts_with(&case.message);
        let (errors, rejections): (Vec<_>, Vec<_>) = submission
            .failures()
            .filter(|case| !is_explained(case))
            .partition(|case| case.verdict == Verdict::JudgeError);
        let title = |case: &CaseReport| match report.command {
            Command::Run => format!("{}/{}", submission.problem, case.name),
            Command::Test => case.name.clone(),
            Command::Verify | Command::Grade => format!("{} on {}", submission.name, case.name),
        };
        for cases in [rejections, errors] {
            let shown = if is_verbose {
                cases.len()
            } else {
                EXPLAINED + LISTED
            };
            for (index, case) in cases.iter().take(shown).enumerate() {
                if is_verbose || (index < EXPLAINED && budget > 0 && case.evidence.is_some()) {
                    budget = budget.saturating_sub(1);
                    text += &(failure::explain(&title(case), case) + "\n");
                } else {
                    text += &failure::headline(&title(case), case);
                }
            }
            if cases.len() > shown {
                text += &paint(
                    FAINT,
                    format!(
                        "     … and {} in {}; -v shows them all\n",
                        text::count(cases.len() - shown, "more failure"),
                        submission.problem
                    ),
                );
            }
        }
        if !text.is_empty() && !text.ends_with("\n\n") && verbosity > Verbosity::Quiet {
            text.push('\n');
        }
    }
    text
}

/// A compiler's message, or why a submission was not judged or not as expected.
fn message(submission: &SubmissionReport, most: usize) -> String {
    let mut lines = submission.message.lines();
    let first = if submission.verdict == Verdict::CompileError {
        "does not compile"
    } else {
        lines.next().unwrap_or_default()
    };
    let mut text = format!(
        "{} {}  {first}\n",
        badge(submission.verdict),
        paint(STRONG, &submission.name)
    );
    text.extend(
        lines
            .by_ref()
            .take(most)
            .map(|line| failure::quoted("", line)),
    );
    if let more @ 1.. = lines.count() {
        text += &failure::quoted(
            "",
            &format!("… and {}; -v shows them", text::count(more, "more line")),
        );
    }
    text
}

pub fn points(score: f64, max_score: f64) -> String {
    if max_score > 0.0 {
        format!("{}/{}", show_score(score), show_score(max_score))
    } else {
        show_score(score)
    }
}

fn overview(report: &Report, verbosity: Verbosity) -> String {
    let (mut text, mut rows) = (String::new(), Vec::new());
    for submission in &report.submissions {
        if verbosity == Verbosity::Verbose {
            text += &(cases(submission) + "\n");
        }
        let mut row = vec![format!(
            "{} {}",
            badge(submission.verdict),
            paint(STRONG, &submission.problem)
        )];
        row.push(format!(
            "{}/{} passed",
            submission.count(Verdict::Accepted),
            submission.cases.len()
        ));
        if submission.cases.iter().any(CaseReport::ran) {
            row.push(format!("slowest {}", show_millis(submission.slowest_ms())));
            row.push(format!(
                "peak {}",
                show_size(submission.peak_kib().saturating_mul(KIB))
            ));
        }
        if !submission.groups.is_empty() || submission.cases.iter().any(|case| case.award.is_some())
        {
            row.push(format!(
                "score {}",
                points(submission.score, submission.max_score)
            ));
        }
        let near: Vec<&str> = submission
            .cases
            .iter()
            .filter(|case| case.near_limit)
            .map(|case| case.name.as_str())
            .collect();
        if let [first, others @ ..] = &near[..] {
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" and {} more", others.len())
            };
            row.push(paint(CAUTION, format!("near the limit: {first}{more}")));
        }
        rows.push(row);
        for group in &submission.groups {
            rows.push(vec![
                format!("     {} {}", badge(group.verdict), group.name),
                format!("{} points", points(group.score, group.max_score)),
            ]);
        }
    }
    text + &table::align(&rows, "")
}

/// A line for each case.
pub fn cases(submission: &SubmissionReport) -> String {
    let row = |case: &CaseReport| {
        let mut row = vec![format!(
            "{} {}/{}",
            badge(case.verdict),
            submission.problem,
            case.name
        )];
        if case.ran() {
            row.extend([
                show_millis(case.cpu_ms),
                show_size(case.memory_kib.saturating_mul(KIB)),
            ]);
            row.extend(
                [
                    (case.near_limit, "near the limit"),
                    (case.rerun_alone, "rerun alone"),
                ]
                .into_iter()
                .filter(|(is, _)| *is)
                .map(|(_, note)| paint(CAUTION, note)),
            );
        }
        row
    };
    table::align(&submission.cases.iter().map(row).collect::<Vec<_>>(), "")
}

/// A message of any number of lines behind a label such as `error`.
pub fn note(label: &str, message: &str) -> String {
    let style = match label {
        "error" => BAD.bold(),
        "warning" => CAUTION.bold(),
        _ => STRONG,
    };
    format!(
        "{}: {}\n",
        paint(style, label),
        text::lines(message.as_bytes(), 2000).join("\n")
    )
}

pub fn notes(notes: &Notes, verbosity: Verbosity) -> String {
    let mut text = String::new();
    for (label, messages) in [
        ("skipped", &notes.skipped),
        ("warning", &notes.warnings),
        ("error", &notes.errors),
    ] {
        let shown = match verbosity {
            Verbosity::Quiet if label != "error" => continue,
            Verbosity::Verbose => messages.len(),
            _ => NOTES,
        };
        text.extend(
            messages
                .iter()
                .take(shown)
                .map(|message| note(label, message)),
        );
        if messages.len() > shown {
            text += &note(
                label,
                &format!("and {} more; -v shows them all", messages.len() - shown),
            );
        }
    }
    text
}

pub fn summary(report: &Report) -> String {
    let outcome = match report.exit_status() {
        0 => paint(GOOD.bold(), "OK"),
        1 => paint(BAD.bold(), "FAILED"),
        2 => paint(BAD.bold(), "ERROR"),
        _ => paint(CAUTION.bold(), "INTERRUPTED"),
    };
    let mut parts = match report.command {
        Command::Run | Command::Test => case_counts(report),
        Command::Verify => verification::counts(report),
        Command::Grade => class::counts(report),
    };
    let notes = &report.notes;
    parts.extend((!notes.skipped.is_empty()).then(|| format!("{} skipped", notes.skipped.len())));
    for (noun, notes) in [("warning", &notes.warnings), ("error", &notes.errors)] {
        parts.extend((!notes.is_empty()).then(|| text::count(notes.len(), noun)));
    }
    let shard = report.shard.as_ref().map_or(String::new(), |shard| {
        format!(" (shard {}/{})", shard.index, shard.count)
    });
    format!(
        "{outcome}: {} in {}{shard}\n",
        parts.join(", "),
        show_millis(report.elapsed_ms)
    )
}

fn case_counts(report: &Report) -> Vec<String> {
    let mut counts: BTreeMap<Verdict, usize> = BTreeMap::new();
    let builds = report
        .submissions
        .iter()
        .map(|submission| submission.verdict)
        .filter(|&verdict| verdict == Verdict::CompileError);
    report
        .cases()
        .map(|case| case.verdict)
        .chain(builds)
        .for_each(|verdict| *counts.entry(verdict).or_default() += 1);
    let passed = counts.remove(&Verdict::Accepted).unwrap_or(0);
    let total = format!(
        "{passed} of {} passed",
        text::count(report.cases().count(), "case")
    );
    let others = counts.into_iter().map(|(verdict, count)| {
        format!(
            "{count} {}",
            if verdict == Verdict::Skipped {
                "not run"
            } else {
                verdict.code()
            }
        )
    });
    [total].into_iter().chain(others).collect()
}
