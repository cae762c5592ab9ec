//! What `grade` shows: students against problems, and then why any work was not run.

use crate::model::Verdict;
use crate::model::units::show_score;
use crate::report::class::{self, Student, has_score, is_missing};
use crate::report::style::{FAINT, STRONG, of_verdict, paint};
use crate::report::table::align;
use crate::report::{Report, SubmissionReport, SubmissionStatus};
use crate::text;

const COMPILER_LINE_BYTES: usize = 160;

pub fn render(report: &Report) -> String {
    let mut rows = vec![header(report)];
    let mut remarks = Vec::new();
    for student in class::students(report) {
        rows.push(row(&student));
        for work in student.work() {
            if let Some(remark) = remark(work) {
                remarks.push(vec![student.name.to_owned(), work.problem.clone(), remark]);
            }
        }
    }
    let mut text = align(&rows, "");
    if !remarks.is_empty() {
        text.push('\n');
        text += &align(&remarks, "");
    }
    text
}

fn header(report: &Report) -> Vec<String> {
    let titles = class::column_titles(report);
    titles.iter().map(|title| paint(FAINT, title)).collect()
}

fn row(student: &Student<'_>) -> Vec<String> {
    let mut row = vec![student.name.to_owned()];
    for work in student.work_by_problem() {
        row.push(work.map(cell).unwrap_or_default());
    }
    let total = student.total().map_or("?".to_owned(), show_score);
    row.push(paint(STRONG, total));
    row
}

fn cell(work: &SubmissionReport) -> String {
    if is_missing(work) {
        return paint(FAINT, "missing");
    }
    let score = if has_score(work) {
        show_score(work.score)
    } else {
        "?".to_owned()
    };
    paint(
        of_verdict(work.verdict),
        format!("{:<3} {score}", work.verdict),
    )
}

/// Why the work was not run. A judge's error gets no remark, as it is among the failures above.
fn remark(work: &SubmissionReport) -> Option<String> {
    if work.status != SubmissionStatus::NotRun {
        return None;
    }
    match work.verdict {
        Verdict::JudgeError => None,
        Verdict::CompileError => {
            let line = first_error(&work.message).trim();
            let line = text::clipped(line.as_bytes(), COMPILER_LINE_BYTES);
            Some(format!("does not compile: {line}"))
        }
        _ => Some(work.message.clone()),
    }
}

/// The line of a compiler's output that is most likely to say what is wrong.
fn first_error(output: &str) -> &str {
    let error = output
        .lines()
        .find(|line| line.to_lowercase().contains("error"));
    error.or(output.lines().next()).unwrap_or_default()
}
