//! One failed case, explained.

use super::CaseReport;
use super::diff::{self, Kind};
use super::style::{ADVICE, BAD, FAINT, GOOD, STRONG, badge, paint};
use crate::model::{Evidence, Excerpt};

/// The verdict, the title and the message, on one line.
pub fn headline(title: &str, case: &CaseReport) -> String {
    format!(
        "{} {}  {}\n",
        badge(case.verdict),
        paint(STRONG, title),
        case.message
    )
}

/// The headline, and whatever evidence there is.
pub fn explain(title: &str, case: &CaseReport) -> String {
    let mut text = headline(title, case);
    if let Some(hint) = &case.hint {
        text += &field("hint", &paint(ADVICE, hint));
    }
    text + &case.evidence.as_deref().map(evidence).unwrap_or_default()
}

fn field(label: &str, value: &str) -> String {
    format!("     {} {value}", paint(FAINT, format!("{label:<8}")))
        .trim_end()
        .to_owned()
        + "\n"
}

/// A program's own text, always behind a bar, where it cannot pass for the runner's.
pub fn quoted(margin: &str, line: &str) -> String {
    format!("     {margin:>8} {} {line}", paint(FAINT, "|"))
        .trim_end()
        .to_owned()
        + "\n"
}

fn numbered(excerpt: &Excerpt) -> String {
    let lines = excerpt
        .lines
        .iter()
        .zip(1..)
        .map(|(line, number): (_, u32)| quoted(&number.to_string(), line));
    lines.chain(excerpt.cut.then(|| quoted("", "…"))).collect()
}

/// An excerpt of the end of something.
fn ending(label: &str, note: &str, excerpt: &Excerpt) -> String {
    if excerpt.lines.is_empty() {
        return String::new();
    }
    let lines = excerpt
        .cut
        .then_some("…")
        .into_iter()
        .chain(excerpt.lines.iter().map(String::as_str));
    field(label, note) + &lines.map(|line| quoted("", line)).collect::<String>()
}

fn evidence(evidence: &Evidence) -> String {
    let mut text = evidence
        .source_line
        .as_deref()
        .map(|line| field("at", line))
        .unwrap_or_default();
    text += &(field("input", &evidence.input_file) + &numbered(&evidence.input));
    if let Some(diff) = &evidence.diff {
        let answer = evidence.answer_file.as_deref().unwrap_or_default();
        text += &field(
            "diff",
            &format!(
                "{} {answer}  {}",
                paint(GOOD, "- expected"),
                paint(BAD, "+ output")
            ),
        );
        for row in diff::rows(diff) {
            let number = row
                .number
                .map(|number| number.to_string())
                .unwrap_or_default();
            text += &match row.kind {
                Kind::Same => quoted(&number, &row.text),
                Kind::Expected => quoted(
                    &paint(GOOD, format!("- {number:>6}")),
                    &paint(GOOD, row.text),
                ),
                Kind::Actual => {
                    quoted(&paint(BAD, format!("+ {number:>6}")), &paint(BAD, row.text))
                }
                Kind::Caret => quoted("", &paint(BAD.bold(), row.text)),
                Kind::Note => quoted("", &paint(FAINT, row.text)),
            };
        }
    } else if !evidence.output.lines.is_empty() {
        text += &(field("output", "") + &numbered(&evidence.output));
    }
    text += &ending(
        "dialogue",
        "< to the solution, > from the solution",
        &evidence.conversation,
    );
    text += &ending("stderr", "", &evidence.stderr);
    for (label, value) in [
        ("kept in", &evidence.output_file),
        ("rerun", &evidence.rerun),
    ] {
        text.extend(value.as_deref().map(|value| field(label, value)));
    }
    text
}
