//! What a teacher gets from a class's report: warnings, the gradebook and the feedback.
//!
//! [`ClassOutputs`] holds the flags for these. It is the one part of `grade` that other commands
//! are given, as [`FurtherOutputs`].
//!
//! The warnings point at what to look into before the marks go out. When most of a class fails in
//! one way, the cases or the task are more likely to be wrong than the students.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::gradebook::GradebookOutput;
use super::{feedback, history};
use crate::model::{Result, Verdict, fail, is_sample};
use crate::report::class::{self, Graded, Lms, WorkState, listed, state};
use crate::report::failure::first_error;
use crate::report::{Command, ProblemReport, Report, SubmissionReport};
use crate::session::publish::FurtherOutputs;
use crate::text;

const DEFAULT_FEEDBACK: &str = "feedback";
/// Fewer students may well make the same mistake by chance.
const FEWEST_ALIKE: usize = 3;
const MESSAGE_BYTES: usize = 160;

// A doc comment here would replace the description of each command that these flags are added to.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Marks and feedback")]
pub struct ClassOutputs {
    /// Write the scores as a gradebook; - is standard output
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Let --csv be this worksheet from Moodle or gradebook from Canvas, filled in
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The assignment to fill in, if the gradebook has several
    #[arg(long, value_name = "TITLE", requires = "gradebook")]
    column: Option<String>,
    /// Write a text file for each student here [default for `grade`: feedback]
    #[arg(long, value_name = "DIR|ZIP")]
    feedback: Option<PathBuf>,
    /// Whether one student was graded, so that the others' marks and feedback are to be kept.
    #[arg(skip)]
    pub(super) is_regrade: bool,
    /// Whether feedback is written even without `--feedback`.
    #[arg(skip)]
    pub(super) has_default_feedback: bool,
}

impl FurtherOutputs for ClassOutputs {
    fn file(&self) -> Option<&Path> {
        self.csv.as_deref()
    }

    fn check(&self, overwrites: bool) -> Result<()> {
        if let Some(gradebook) = self.gradebook_output(overwrites) {
            gradebook.check()?;
        } else if let Some(download) = &self.gradebook {
            let name = text::path(download);
            fail!("--gradebook needs --csv, to name the filled-in copy of {name}");
        }
        match &self.feedback {
            Some(path) => feedback::check(path, overwrites),
            None => Ok(()),
        }
    }

    fn write(&self, report: &mut Report, overwrites: bool) -> Vec<String> {
        let feedback_path = self.feedback_path(report);
        let gradebook = self.gradebook_output(overwrites);
        let knows_lateness = gradebook
            .as_ref()
            .is_some_and(|one| one.note_lateness(report));
        class::adjust_scores(report);
        add_warnings(report, knows_lateness);
        report.graded = Graded::of(report);

        let mut remarks = Vec::new();
        // `merge` hands out marks only when it is asked for one of these.
        let gives_marks = feedback_path.is_some() || self.csv.is_some();
        if gives_marks && !report.graded.is_empty() {
            match history::update(report) {
                Ok(changes) => remarks.extend(changes),
                Err(error) => report
                    .notes
                    .warnings
                    .push(format!("changed marks and work will go unnoticed: {error}")),
            }
        }
        if let Some(gradebook) = gradebook
            && let Err(error) = gradebook.write(report)
        {
            report.notes.errors.push(error.to_string());
        }
        if let Some(path) = feedback_path {
            remarks.extend(feedback::write(path, report, self.is_regrade, overwrites));
        }
        remarks
    }
}

impl ClassOutputs {
    /// The names of the students in the `--gradebook` by their ids, if there is one.
    pub(super) fn listed(&self) -> Result<HashMap<String, String>> {
        let gradebook = self.gradebook_output(false);
        gradebook.map_or(Ok(HashMap::new()), |gradebook| gradebook.names())
    }

    /// What the sandbox must hide, besides the reports.
    pub(super) fn private_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.feedback.iter().chain(&self.gradebook).cloned()
    }

    fn gradebook_output(&self, overwrites: bool) -> Option<GradebookOutput<'_>> {
        Some(GradebookOutput {
            path: self.csv.as_deref()?,
            download: self.gradebook.as_deref(),
            column: self.column.as_deref(),
            is_regrade: self.is_regrade,
            overwrites,
        })
    }

    /// Nobody asked for the default folder, so it is only a warning if that cannot be used.
    fn feedback_path(&self, report: &mut Report) -> Option<&Path> {
        if self.feedback.is_some() || !self.has_default_feedback {
            return self.feedback.as_deref();
        }
        let folder = Path::new(DEFAULT_FEEDBACK);
        if let Err(error) = feedback::check_outside(folder, report) {
            report.notes.warnings.push(error.to_string());
            return None;
        }
        Some(folder)
    }
}

/// Adds warnings about the class as a whole. A shard gets none, since `merge` will see the whole.
fn add_warnings(report: &mut Report, knows_lateness: bool) {
    if report.command != Command::Grade || report.shard.is_some() || report.interrupted.is_some() {
        return;
    }
    let mut warnings = Vec::from_iter(unclear_work(report));
    warnings.extend(unknown_lateness(report).filter(|_| !knows_lateness));
    for (problem, submissions) in report.by_problem() {
        warnings.extend(common_failure(problem, &submissions));
        warnings.extend(common_absence(problem, &submissions));
        warnings.extend(lack_of_samples(problem, &submissions));
    }
    report.add_warnings(warnings);
}

fn unclear_work(report: &Report) -> Option<String> {
    let mut students = class::students(report);
    students.retain(|student| {
        student.work().any(|submission| {
            state(submission) == WorkState::Unclear && !class::has_score(submission)
        })
    });
    let names: Vec<&str> = students.iter().map(|student| student.name).collect();
    if names.is_empty() {
        return None;
    }
    let count = text::count(names.len(), "student");
    Some(format!(
        "the work of {count} is unclear, and has no score until you have looked: {}",
        listed(&names)
    ))
}

/// Of the downloads themselves, only Canvas's says who was late.
fn unknown_lateness(report: &Report) -> Option<String> {
    let mut works = report
        .submissions
        .iter()
        .flat_map(|submission| &submission.work);
    // A saved report may have learnt it from a worksheet.
    if works.clone().any(|work| work.late) {
        return None;
    }
    let work = works.find(|work| {
        work.late_penalty.is_some_and(|percent| percent > 0.0) && work.lms != Some(Lms::Canvas)
    })?;
    Some(format!(
        "{} does not say who was late, so `late_penalty` is not applied; \
         add Moodle's worksheet in English with --gradebook, or set it for each late student in decisions.toml",
        work.class
    ))
}

/// Warns if more than half of the judged submissions fail in the same way.
fn common_failure(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> Option<String> {
    let mut handed_in = submissions.to_vec();
    handed_in.retain(|submission| {
        submission.verdict != Verdict::Skipped && !submission.has_judge_error()
    });
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for way in handed_in
        .iter()
        .flat_map(|submission| ways_of_failing(submission))
    {
        *counts.entry(way).or_default() += 1;
    }
    // Of several that are as common, the first is named.
    let (way, count) = counts.into_iter().rev().max_by_key(|(_, count)| *count)?;
    if count < FEWEST_ALIKE || count * 2 <= handed_in.len() {
        return None;
    }
    Some(format!(
        "{}: {count} of {} students fail in the same way, so the fault may be yours; \
         check the cases, the limits and the task: {way}",
        problem.name,
        handed_in.len()
    ))
}

/// Warns if most students have no program for a problem. The download may be for just one exercise
/// of a course, and then the other problems would lower every total.
fn common_absence(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> Option<String> {
    let absent = submissions
        .iter()
        .filter(|submission| state(submission) != WorkState::Found);
    let count = absent.count();
    if count < FEWEST_ALIKE || count * 2 <= submissions.len() {
        return None;
    }
    Some(format!(
        "{}: {count} of {} students have no program that could be graded, so the fault may be yours; \
         check the problem's name and `languages`, or name this assignment's problems after the folder or zip",
        problem.name,
        submissions.len()
    ))
}

fn ways_of_failing(submission: &SubmissionReport) -> Vec<String> {
    if submission.verdict == Verdict::CompileError {
        // The place of an error differs from one student to the next.
        let line = first_error(&submission.message);
        let cause = line.split_once("error: ").or(line.rsplit_once(": "));
        let cause = cause.map_or(line, |(_, cause)| cause);
        return vec![format!(
            "CE, {}",
            text::clipped(cause.as_bytes(), MESSAGE_BYTES)
        )];
    }
    let mut ways = Vec::new();
    for case in submission.failures() {
        ways.push(format!("{} on {}", case.verdict, case.name));
    }
    ways
}

fn lack_of_samples(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> Option<String> {
    let cases = || submissions.iter().flat_map(|submission| &submission.cases);
    let has_failure = cases().any(|case| case.verdict.is_failure() && case.ran());
    if !has_failure || cases().any(|case| is_sample(&case.name)) {
        return None;
    }
    let name = &problem.name;
    Some(format!(
        "{name}: feedback explains no failure, since students are shown only the cases in cases/{name}/sample/"
    ))
}
