//! A report's submissions, gathered by student or by problem.

use std::collections::{BTreeMap, HashMap};

use super::{ProblemReport, Report, SubmissionReport, SubmissionStatus};
use crate::model::Verdict;
use crate::text;

pub struct Student<'a> {
    pub name: &'a str,
    /// The key is the problem's place in the report.
    work: BTreeMap<usize, &'a SubmissionReport>,
    problem_count: usize,
}

impl<'a> Student<'a> {
    /// The student's submissions, in the order of the problems.
    pub fn work(&self) -> impl Iterator<Item = &'a SubmissionReport> {
        self.work.values().copied()
    }

    /// One item for each of the report's problems. A shard may lack the work on some.
    pub fn work_by_problem(&self) -> impl Iterator<Item = Option<&'a SubmissionReport>> {
        (0..self.problem_count).map(|place| self.work.get(&place).copied())
    }

    /// There is no total while any of the work has no score.
    pub fn total(&self) -> Option<f64> {
        self.work().map(score).sum()
    }
}

/// Whether there was nothing that could be run, such as no file, or two for one problem.
pub fn is_missing(work: &SubmissionReport) -> bool {
    work.verdict == Verdict::Skipped && work.status == SubmissionStatus::NotRun
}

/// A judge's error or an interruption must not pass for a low mark. Missing work earns its zero.
pub fn has_score(work: &SubmissionReport) -> bool {
    !work.has_judge_error() && (work.verdict != Verdict::Skipped || is_missing(work))
}

pub fn score(work: &SubmissionReport) -> Option<f64> {
    has_score(work).then_some(work.score)
}

/// The titles of a table that has a row for each student.
pub fn column_titles(report: &Report) -> Vec<&str> {
    let mut titles = vec!["student"];
    titles.extend(report.problems.iter().map(|problem| problem.name.as_str()));
    titles.push("total");
    titles
}

/// The students, in natural order.
pub fn students(report: &Report) -> Vec<Student<'_>> {
    let mut places: HashMap<&str, usize> = HashMap::new();
    for (place, problem) in report.problems.iter().enumerate() {
        places.entry(&problem.name).or_insert(place);
    }
    let mut submissions: Vec<&SubmissionReport> = report.submissions.iter().collect();
    submissions.sort_by(|a, b| text::natural_order(author(a), author(b)));

    let mut students = Vec::new();
    for own in submissions.chunk_by(|a, b| author(a) == author(b)) {
        let mut work = BTreeMap::new();
        for &submission in own {
            if let Some(&place) = places.get(submission.problem.as_str()) {
                work.entry(place).or_insert(submission);
            }
        }
        students.push(Student {
            name: author(own[0]),
            work,
            problem_count: report.problems.len(),
        });
    }
    students
}

/// Outside `grade`, each submission stands as a student of its own.
fn author(submission: &SubmissionReport) -> &str {
    submission.student.as_deref().unwrap_or(&submission.name)
}

/// Each problem with its submissions, all in the report's order.
pub fn by_problem(report: &Report) -> Vec<(&ProblemReport, Vec<&SubmissionReport>)> {
    let mut submissions: HashMap<&str, Vec<&SubmissionReport>> = HashMap::new();
    for submission in &report.submissions {
        submissions
            .entry(&submission.problem)
            .or_default()
            .push(submission);
    }
    let mut problems = Vec::new();
    for problem in &report.problems {
        let own = submissions.get(problem.name.as_str());
        problems.push((problem, own.cloned().unwrap_or_default()));
    }
    problems
}
