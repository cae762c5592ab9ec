//! The last line of a run: how it ended, and the counts that matter to its command.

use std::collections::BTreeMap;

use crate::model::units::show_millis;
use crate::model::{Notes, Verdict};
use crate::report::style::{BAD, CAUTION, GOOD, paint};
use crate::report::{Command, Report, class};
use crate::text;

pub fn summary(report: &Report) -> String {
    let outcome = match report.exit_status() {
        0 => paint(GOOD.bold(), "OK"),
        1 => paint(BAD.bold(), "FAILED"),
        2 => paint(BAD.bold(), "ERROR"),
        _ => paint(CAUTION.bold(), "INTERRUPTED"),
    };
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
    if report.fails_only_by_strictness() {
        line += "; --strict allows no warnings and nothing skipped";
    }
    line + "\n"
}

fn reuse_count(report: &Report) -> Option<String> {
    let reused = report.cases().filter(|case| case.cached).count();
    let results = report.cases().filter(|case| case.ran()).count();
    (reused > 0).then(|| format!("{reused} of {} reused", text::count(results, "result")))
}

fn case_counts(report: &Report) -> Vec<String> {
    let mut by_verdict: BTreeMap<Verdict, usize> = BTreeMap::new();
    for case in report.cases() {
        *by_verdict.entry(case.verdict).or_default() += 1;
    }
    // A compile error is the verdict of no case, so it is counted by submission.
    for submission in &report.submissions {
        if submission.verdict == Verdict::CompileError {
            *by_verdict.entry(submission.verdict).or_default() += 1;
        }
    }
    let passed = by_verdict.remove(&Verdict::Accepted).unwrap_or(0);
    let all = text::count(report.cases().count(), "case");
    let mut counts = vec![format!("{passed} of {all} passed")];
    for (verdict, count) in by_verdict {
        if verdict == Verdict::Skipped {
            counts.push(format!("{count} not run"));
        } else {
            counts.push(format!("{count} {verdict}"));
        }
    }
    counts
}

fn expectation_counts(report: &Report) -> Vec<String> {
    let submissions = &report.submissions;
    let judged = submissions.len() - submissions_with(Verdict::Skipped, report);
    let judged = text::count(judged, "submission");
    let met = submissions.iter().filter(|one| one.as_expected).count();
    let mut counts = vec![format!("{met} of {judged} did as expected")];

    let faults: usize = report.problems.iter().map(|one| one.faults.len()).sum();
    if faults > 0 {
        counts.push(text::count(faults, "invalid file"));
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

fn note_counts(notes: &Notes) -> Vec<String> {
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
