//! A report's submissions, gathered by student or by problem.

use std::collections::{BTreeMap, HashMap};

use super::work::{Coverage, WorkReport, WorkState};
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

    /// What holds for all of the student's work, such as the id. Older reports have none.
    pub fn about(&self) -> Option<&'a WorkReport> {
        self.work().find_map(|work| work.work.as_ref())
    }

    pub fn id(&self) -> Option<&'a str> {
        self.about()?.id.as_deref()
    }

    pub fn is_late(&self) -> bool {
        self.about().is_some_and(|about| about.late)
    }

    pub fn is_from_lms(&self) -> bool {
        self.about().is_some_and(|about| about.lms.is_some())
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

/// A report from before states were kept calls all work missing that was not run.
pub fn state(work: &SubmissionReport) -> WorkState {
    match &work.work {
        Some(about) if about.state != WorkState::Found => about.state,
        _ if is_missing(work) => WorkState::Missing,
        _ => WorkState::Found,
    }
}

pub fn coverage(report: &Report) -> Coverage {
    let works = report.submissions.iter().flat_map(|one| &one.work);
    works.map(|work| work.coverage).max().unwrap_or_default()
}

/// The line of a compiler's output that is most likely to say what is wrong.
pub fn first_error(output: &str) -> &str {
    // The linker's own lines do not say "error", and the line that does gives no cause.
    for sign in ["undefined reference to", "multiple definition of"] {
        if let Some(at) = output.find(sign) {
            return output[at..].lines().next().unwrap_or_default();
        }
    }
    let mut lines = output.lines();
    let error = lines
        .clone()
        .find(|line| line.contains("error:") || line.contains("Error:"));
    let mention = || {
        lines
            .clone()
            .find(|line| line.to_lowercase().contains("error"))
    };
    error
        .or_else(mention)
        .or_else(|| lines.next())
        .unwrap_or_default()
}

/// A judge's error, an interruption or unclear work must not pass for a low mark. Missing work
/// earns its zero.
pub fn has_score(work: &SubmissionReport) -> bool {
    let is_finished = work.verdict != Verdict::Skipped || is_missing(work);
    is_finished && !work.has_judge_error() && state(work) != WorkState::Unclear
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
