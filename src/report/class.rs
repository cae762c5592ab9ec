//! What `grade` shows: students against problems.

use super::style::{FAINT, STRONG, of_verdict, paint};
use super::table::align;
use super::{Report, SubmissionReport};
use crate::model::Verdict;
use crate::model::units::show_score;
use crate::text;

pub struct Student<'a> {
    pub name: &'a str,
    /// One for each of the report's problems; a shard may lack some.
    pub work: Vec<Option<&'a SubmissionReport>>,
}

impl Student<'_> {
    /// None while any of the work has no score.
    pub fn total(&self) -> Option<f64> {
        self.work
            .iter()
            .flatten()
            .map(|work| has_score(work).then_some(work.score))
            .sum()
    }
}

/// A judge's error or an interruption must not pass for a low mark. Missing work, which has a
/// message, does earn its zero.
pub fn has_score(work: &SubmissionReport) -> bool {
    !work.has_judge_error() && (work.verdict != Verdict::Skipped || !work.message.is_empty())
}

/// In natural order. Outside `grade`, each submission stands as a student of its own.
pub fn students(report: &Report) -> Vec<Student<'_>> {
    let name = |submission: &'_ SubmissionReport| {
        submission
            .student
            .clone()
            .unwrap_or_else(|| submission.name.clone())
    };
    let mut submissions: Vec<&SubmissionReport> = report.submissions.iter().collect();
    submissions.sort_by(|a, b| text::natural_order(&name(a), &name(b)));
    let rows = submissions
        .chunk_by(|a, b| name(a) == name(b))
        .map(|own| Student {
            name: own[0].student.as_deref().unwrap_or(&own[0].name),
            work: report
                .problems
                .iter()
                .map(|problem| {
                    own.iter()
                        .copied()
                        .find(|submission| submission.problem == problem.name)
                })
                .collect(),
        });
    rows.collect()
}

pub fn table(report: &Report) -> String {
    let titles = ["student"]
        .into_iter()
        .chain(report.problems.iter().map(|problem| problem.name.as_str()))
        .chain(["total"]);
    let (mut rows, mut remarks) = (
        vec![titles.map(|title| paint(FAINT, title)).collect::<Vec<_>>()],
        Vec::new(),
    );
    for student in students(report) {
        let cell = |work: &Option<&SubmissionReport>| match work {
            None => String::new(),
            Some(work) if work.verdict == Verdict::Skipped && !work.message.is_empty() => {
                paint(FAINT, "missing")
            }
            Some(work) if !has_score(work) => {
                paint(of_verdict(work.verdict), format!("{:<3} ?", work.verdict))
            }
            Some(work) => paint(
                of_verdict(work.verdict),
                format!("{:<3} {}", work.verdict, show_score(work.score)),
            ),
        };
        let total = student.total().map_or_else(|| "?".to_owned(), show_score);
        rows.push(
            [student.name.to_owned()]
                .into_iter()
                .chain(student.work.iter().map(cell))
                .chain([paint(STRONG, total)])
                .collect(),
        );
        for work in student
            .work
            .iter()
            .flatten()
            .filter(|work| !work.message.is_empty() && work.verdict != Verdict::JudgeError)
        {
            let first_error = work
                .message
                .lines()
                .find(|line| line.to_lowercase().contains("error"))
                .or(work.message.lines().next())
                .unwrap_or_default();
            let remark = if work.verdict == Verdict::CompileError {
                format!(
                    "does not compile: {}",
                    text::clipped(first_error.trim().as_bytes(), 160)
                )
            } else {
                work.message.clone()
            };
            remarks.push(vec![student.name.to_owned(), work.problem.clone(), remark]);
        }
    }
    align(&rows, "") + if remarks.is_empty() { "" } else { "\n" } + &align(&remarks, "")
}

pub fn counts(report: &Report) -> Vec<String> {
    let having = |verdict: Verdict| {
        report
            .submissions
            .iter()
            .filter(|submission| submission.verdict == verdict)
            .count()
    };
    let mut parts = vec![
        text::count(students(report).len(), "student"),
        format!(
            "{} of {} accepted",
            having(Verdict::Accepted),
            text::count(report.submissions.len(), "submission")
        ),
    ];
    let others = [
        (Verdict::CompileError, "not compiling"),
        (Verdict::Skipped, "missing or not run"),
        (Verdict::JudgeError, "not judged"),
    ];
    parts.extend(
        others
            .into_iter()
            .filter(|(verdict, _)| having(*verdict) > 0)
            .map(|(verdict, label)| format!("{} {label}", having(verdict))),
    );
    parts
}
