//! One failed case, explained.

mod findings;

use super::diff::{self, Kind, Row};
use super::style::{ADVICE, BAD, FAINT, GOOD, STRONG, badge, paint};
use super::{CaseReport, SubmissionReport, SubmissionStatus};
use crate::model::{Diff, Evidence, Excerpt};
pub use findings::{Finding, IsolatedTest};

/// The verdict, the title and the message, on one line.
pub fn headline(title: &str, case: &CaseReport) -> String {
    let title = paint(STRONG, title);
    format!("{} {title}  {}\n", badge(case.verdict), case.message)
}

/// The headline, and whatever evidence there is.
pub fn explain(title: &str, case: &CaseReport) -> String {
    let mut text = headline(title, case);
    if let Some(hint) = &case.hint {
        text += &field("hint", &paint(ADVICE, hint));
    }
    if let Some(evidence) = &case.evidence {
        text += &show_evidence(evidence);
    }
    text
}

/// The standard error of a case that passed.
pub fn stderr_of_pass(title: &str, case: &CaseReport) -> Option<String> {
    let evidence = case.evidence.as_ref()?;
    let headline = headline(title, case);
    let label = field("stderr", "");
    let lines = last_lines(&evidence.stderr);
    Some(format!("{}\n{label}{lines}", headline.trim_end()))
}

/// Whether the case failed only because the whole submission could not be judged, as when the
/// checker does not build. The submission's own message then says all that there is to say.
pub(super) fn repeats_submission(case: &CaseReport, submission: &SubmissionReport) -> bool {
    submission.status == SubmissionStatus::NotRun && !case.ran()
}

/// A program's own text, always behind a bar, where it cannot pass for the runner's.
pub fn quoted(margin: &str, line: &str) -> String {
    indented(&format!("{margin:>8} {} {line}", paint(FAINT, "|")))
}

fn field(label: &str, value: &str) -> String {
    indented(&format!("{} {value}", paint(FAINT, format!("{label:<8}"))))
}

fn indented(line: &str) -> String {
    format!("     {}\n", line.trim_end())
}

fn show_evidence(evidence: &Evidence) -> String {
    let mut text = String::new();
    if let Some(line) = &evidence.source_line {
        text += &field("at", line);
    }
    text += &field("input", &evidence.input_file);
    text += &first_lines(&evidence.input);
    if let Some(diff) = &evidence.diff {
        text += &show_diff(diff, evidence.answer_file.as_deref().unwrap_or_default());
    } else if !evidence.output.lines.is_empty() {
        text += &field("output", "");
        text += &first_lines(&evidence.output);
    } else if evidence.output_may_be_lost {
        text += &field(
            "output",
            "none; what a program has not flushed is lost when it is killed",
        );
    }
    if !evidence.conversation.lines.is_empty() {
        text += &field("dialogue", "< to the solution, > from the solution");
        text += &last_lines(&evidence.conversation);
    }
    if !evidence.stderr.lines.is_empty() {
        text += &field("stderr", "");
        text += &last_lines(&evidence.stderr);
    }
    if let Some(file) = &evidence.output_file {
        text += &field("kept in", file);
    }
    if let Some(command) = &evidence.rerun {
        text += &field("rerun", command);
    }
    text
}

fn first_lines(excerpt: &Excerpt) -> String {
    let mut text = String::new();
    for (index, line) in excerpt.lines.iter().enumerate() {
        text += &quoted(&(index + 1).to_string(), line);
    }
    if excerpt.cut {
        text += &quoted("", "…");
    }
    text
}

fn last_lines(excerpt: &Excerpt) -> String {
    let mut text = String::new();
    if excerpt.cut {
        text += &quoted("", "…");
    }
    for line in &excerpt.lines {
        text += &quoted("", line);
    }
    text
}

fn show_diff(diff: &Diff, answer_file: &str) -> String {
    let expected = paint(GOOD, "- expected");
    let output = paint(BAD, "+ output");
    let mut text = field("diff", &format!("{expected} {answer_file}  {output}"));
    for row in diff::rows(diff) {
        text += &show_row(&row);
    }
    text
}

fn show_row(row: &Row) -> String {
    let number = row
        .number
        .map(|number| number.to_string())
        .unwrap_or_default();
    let changed = |style, sign: char| {
        let margin = paint(style, format!("{sign} {number:>6}"));
        quoted(&margin, &paint(style, &row.text))
    };
    match row.kind {
        Kind::Same => quoted(&number, &row.text),
        Kind::Expected => changed(GOOD, '-'),
        Kind::Actual => changed(BAD, '+'),
        Kind::Caret => quoted("", &paint(BAD.bold(), &row.text)),
        Kind::Note => quoted("", &paint(FAINT, &row.text)),
    }
}
