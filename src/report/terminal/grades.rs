//! What `grade` shows: students against problems, and then remarks on their work.

use crate::model::Verdict;
use crate::model::units::show_score;
use crate::report::class::{self, Student, first_error, has_score};
use crate::report::style::{CAUTION, FAINT, STRONG, of_verdict, paint};
use crate::report::table::align;
use crate::report::work::WorkState;
use crate::report::{Report, SubmissionReport, SubmissionStatus};
use crate::text;

const COMPILER_LINE_BYTES: usize = 160;

pub fn render(report: &Report) -> String {
    let students = class::students(report);
    let mut rows = vec![header(report)];
    if students.iter().any(Student::is_from_lms) {
        rows[0].push(paint(FAINT, "id"));
    }
    let mut remarks = Vec::new();
    for student in &students {
        rows.push(row(student));
        for work in student.work() {
            for remark in [graded_files(work), remark(work)].into_iter().flatten() {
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
    row.extend(student.id().map(str::to_owned));
    row.extend(student.is_late().then(|| paint(CAUTION, "late")));
    row
}

fn cell(work: &SubmissionReport) -> String {
    let state = class::state(work);
    if let Some(label) = state.label() {
        let style = if state == WorkState::Missing {
            FAINT
        } else {
            CAUTION
        };
        return paint(style, label);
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

/// Which files were taken, unless it is just the one that is named as the problem is.
fn graded_files(work: &SubmissionReport) -> Option<String> {
    let files = &work.work.as_ref()?.files;
    let is_usual = |file: &String| {
        file.rsplit_once('.')
            .is_some_and(|(stem, _)| stem == work.problem)
    };
    if files.len() <= 1 && files.iter().all(is_usual) {
        return None;
    }
    let listed = text::clipped(files.join(", ").as_bytes(), COMPILER_LINE_BYTES);
    Some(paint(FAINT, format!("graded {listed}")))
}
