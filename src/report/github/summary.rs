//! The step summary: a table of the submissions, then the failures, then the notes.

use super::markdown::{code, code_block, code_cell};
use super::{MESSAGE_BYTES, faults};
use crate::model::Verdict;
use crate::model::units::show_millis;
use crate::report::style::{memory, plain, points};
use crate::report::{CaseReport, Command, Report, SubmissionReport, checks, class, terminal};
use crate::text;

const MOST_ROWS: usize = 1000;
const MOST_FAILURES: usize = 30;
const MOST_NOTES: usize = 30;
const TABLE_HEAD: &str = "\
| | Problem | Submission | Verdict | Passed | Score | Slowest | Peak memory |
|---|---|---|---|--:|--:|--:|--:|
";
const CUT: &str = "\n… the rest does not fit; see the log.\n\n";

/// Markdown of at most `room` bytes.
pub fn summary(report: &Report, room: usize) -> String {
    let heading = plain(&terminal::summary(report));
    let mut blocks = vec![format!("\n### {}\n\n", heading.trim_end())];
    blocks.extend(table_blocks(report));
    blocks.extend(failure_blocks(report));
    blocks.extend(note_blocks("Warning", &report.notes.warnings));
    blocks.extend(note_blocks("Skipped", &report.notes.skipped));
    join_within(&blocks, room)
}

/// Only whole blocks are kept, since a cut inside one could leave a user's text outside its code.
fn join_within(blocks: &[String], room: usize) -> String {
    let mut markdown = String::new();
    for block in blocks {
        if markdown.len() + block.len() + CUT.len() > room {
            if !markdown.is_empty() {
                markdown += CUT;
            }
            return markdown;
        }
        markdown += block;
    }
    markdown + "\n"
}

fn table_blocks(report: &Report) -> Vec<String> {
    if report.submissions.is_empty() {
        return Vec::new();
    }
    let mut submissions: Vec<&SubmissionReport> = report.submissions.iter().collect();
    // The surprises come first.
    submissions.sort_by_key(|submission| submission.as_expected);
    let mut blocks = vec![TABLE_HEAD.to_owned()];
    for submission in submissions.iter().take(MOST_ROWS) {
        blocks.push(row(report.command, submission));
    }
    blocks.extend(left_out(submissions.len(), MOST_ROWS, "more submission"));
    blocks
}

fn failure_blocks(report: &Report) -> Vec<String> {
    let suites = checks::suites(report);
    let faults = faults(report.command, &suites);
    let mut blocks = Vec::new();
    for fault in faults.iter().take(MOST_FAILURES) {
        let title = code(&fault.title());
        let explanation = code_block(&fault.check.explanation(MESSAGE_BYTES));
        blocks.push(format!("\n#### {title}\n\n{explanation}"));
    }
    blocks.extend(left_out(faults.len(), MOST_FAILURES, "more failure"));
    blocks
}

fn note_blocks(label: &str, notes: &[String]) -> Vec<String> {
    let mut blocks = Vec::new();
    for note in notes.iter().take(MOST_NOTES) {
        blocks.push(format!("\n{label}: {}\n", code(note)));
    }
    blocks.extend(left_out(notes.len(), MOST_NOTES, "more note"));
    blocks
}

fn left_out(all: usize, shown: usize, noun: &str) -> Option<String> {
    if all <= shown {
        return None;
    }
    Some(format!("\n… and {}.\n", text::count(all - shown, noun)))
}

fn row(command: Command, submission: &SubmissionReport) -> String {
    let (mark, remark) = mark_and_remark(command, submission);
    let mut verdict = format!("{}{remark}", submission.verdict);
    let mut score = points(submission.score, submission.max_score);
    if let Some(work) = &submission.work {
        verdict = work.state.label().map_or(verdict, str::to_owned);
        verdict += if work.late { ", late" } else { "" };
        if !class::has_score(submission) {
            score.clear();
        }
    }
    let passed = submission.count(Verdict::Accepted);
    let mut cells = vec![
        mark.to_owned(),
        code_cell(&submission.problem),
        code_cell(&submission.name),
        verdict,
        format!("{passed}/{}", submission.cases.len()),
        score,
    ];
    if submission.cases.iter().any(CaseReport::ran) {
        cells.push(show_millis(submission.slowest_ms()));
        cells.push(memory(submission.peak_kib()));
    } else {
        cells.extend([String::new(), String::new()]);
    }
    format!("| {} |\n", cells.join(" | "))
}

/// The sign that starts a submission's row, and the words that follow its verdict.
fn mark_and_remark(
    command: Command,
    submission: &SubmissionReport,
) -> (&'static str, &'static str) {
    if submission.has_judge_error() {
        ("⚠️", "")
    } else if submission.verdict == Verdict::Skipped {
        ("➖", "")
    } else if !submission.as_expected && command == Command::Verify {
        ("❌", ", not as expected")
    } else if !submission.as_expected {
        ("❌", "")
    } else if submission.verdict == Verdict::Accepted {
        ("✅", "")
    } else if command == Command::Grade {
        ("❌", "")
    } else {
        ("✅", ", as expected")
    }
}
