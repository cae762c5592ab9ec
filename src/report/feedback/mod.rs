//! A text file for each student. Of cases outside `sample/` it holds only numbered verdicts.

mod file_names;
mod redact;

use super::class::{self, Student, has_score, is_missing};
use super::style::{plain, points};
use super::{CaseReport, Report, SubmissionReport, failure};
use crate::model::Verdict;
use crate::text;

/// How the runner knows a file as its own, and so as one that it may replace.
pub const FIRST_LINE: &str = "Feedback written by runner\n";
const EXPLAINED: usize = 10;
const VERDICTS_IN_A_ROW: usize = 8;
const KEY: &str = "\
AC accepted, WA wrong answer, TLE too slow, MLE too much memory, OLE too much output,
RE crashed, CE does not compile, JE could not be judged, SKIP not run.
";

pub struct Letter {
    pub file_name: String,
    pub text: String,
}

pub fn letters(report: &Report) -> Vec<Letter> {
    let students = class::students(report);
    let mut letters = Vec::new();
    for (student, file_name) in students.iter().zip(file_names::of(&students)) {
        let text = letter(report, student);
        letters.push(Letter { file_name, text });
    }
    letters
}

fn letter(report: &Report, student: &Student<'_>) -> String {
    let total = match student.total() {
        Some(total) => points(total, student.work().map(|work| work.max_score).sum()),
        None => "not known yet".to_owned(),
    };
    let name = student.name;
    let mut text = format!("{FIRST_LINE}\nStudent: {name}\nTotal:   {total}\n");
    if report.shard.is_some() {
        text += "This covers only a part of the grading.\n";
    }
    for work in student.work() {
        text += &heading(work);
        text += &body(work);
    }
    text + "\n" + KEY
}

fn heading(work: &SubmissionReport) -> String {
    let score = if has_score(work) {
        points(work.score, work.max_score)
    } else {
        "no score yet".to_owned()
    };
    format!("\n== {}: {}, {score} ==\n\n", work.problem, work.verdict)
}

/// The submission's message is shown only for work that is missing or does not compile. Any
/// other is for the teacher, and may quote a checker or name a hidden case.
fn body(work: &SubmissionReport) -> String {
    if work.verdict == Verdict::CompileError {
        return compiler_output(work);
    }
    if is_missing(work) {
        return redact::folders(&work.message, &work.name) + "\n";
    }
    let mut text = String::new();
    if work.has_judge_error() {
        text += "Not all of it could be judged. The fault is not in your work.\n";
    }
    text += &group_scores(work);
    let (samples, hidden): (Vec<&CaseReport>, Vec<&CaseReport>) = work
        .cases
        .iter()
        .partition(|case| text::is_under(&case.name, "sample"));
    text += &pass_count("Sample cases", &samples);
    text += &pass_count("Hidden cases", &hidden);
    if hidden.iter().any(|case| case.verdict != Verdict::Accepted) {
        text += &numbered_verdicts(&hidden);
    }
    text + &sample_failures(&samples, work)
}

fn compiler_output(work: &SubmissionReport) -> String {
    let mut text = "It does not compile:\n".to_owned();
    for line in work.message.lines() {
        let line = redact::folders(line, &work.name);
        text += &plain(&failure::quoted("", &line));
    }
    text
}

/// Groups are numbered, since a group's name is a part of the names of its hidden cases.
fn group_scores(work: &SubmissionReport) -> String {
    let mut text = String::new();
    for (index, group) in work.groups.iter().enumerate() {
        let score = points(group.score, group.max_score);
        text += &format!("Group {}: {}, {score}\n", index + 1, group.verdict);
    }
    text
}

fn pass_count(title: &str, cases: &[&CaseReport]) -> String {
    if cases.is_empty() {
        return String::new();
    }
    let passed = cases
        .iter()
        .filter(|case| case.verdict == Verdict::Accepted)
        .count();
    format!("{title}: {passed} of {} passed\n", cases.len())
}

fn numbered_verdicts(cases: &[&CaseReport]) -> String {
    let mut cells = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        cells.push(format!("{:>5} {:<4}", index + 1, case.verdict));
    }
    let mut text = String::new();
    for row in cells.chunks(VERDICTS_IN_A_ROW) {
        text += row.concat().trim_end();
        text.push('\n');
    }
    text
}

fn sample_failures(samples: &[&CaseReport], work: &SubmissionReport) -> String {
    let failures = samples
        .iter()
        .filter(|case| case.verdict.is_failure() && case.verdict != Verdict::JudgeError);
    let mut text = String::new();
    for (index, case) in failures.enumerate() {
        let case = redact::case(case, &work.name);
        let shown = if index < EXPLAINED {
            failure::explain(&case.name, &case)
        } else {
            failure::headline(&case.name, &case)
        };
        text.push('\n');
        text += &plain(&shown);
    }
    text
}
