//! A report as CI systems see it: suites of checks, each of which passed or did not.
//!
//! JUnit and GitHub know tests, and not verdicts or expectations. Both formats start from
//! [`suites`], so that they agree on what failed, and so that a run that fails never looks green.

use super::style::plain;
use super::{
    CaseReport, Command, ProblemReport, Report, SubmissionReport, SubmissionStatus, failure,
};
use crate::model::Verdict;
use crate::text;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    Skipped,
    /// A solution or an input is at fault.
    Failed,
    /// The runner could not judge.
    Error,
}

/// Why a check has its status: a verdict, or something for which there is no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Verdict(Verdict),
    Error,
    Interrupted,
    InvalidFile,
    NotAsExpected,
    /// A student has no program to judge. This is the word for why.
    NoProgram(&'static str),
    /// There were more results than the format can hold.
    TooMany,
}

impl Cause {
    pub fn label(self) -> &'static str {
        match self {
            Self::Verdict(verdict) => verdict.code(),
            Self::Error => "error",
            Self::Interrupted => "interrupted",
            Self::InvalidFile => "invalid",
            Self::NotAsExpected => "not as expected",
            Self::NoProgram(label) => label,
            Self::TooMany => "too many",
        }
    }
}

pub struct Suite<'a> {
    pub name: String,
    pub submission: Option<&'a SubmissionReport>,
    pub checks: Vec<Check<'a>>,
}

impl<'a> Suite<'a> {
    /// The suite for what concerns the whole run.
    pub fn of_run(checks: Vec<Check<'a>>) -> Self {
        Self {
            name: "runner".to_owned(),
            submission: None,
            checks,
        }
    }
}

pub struct Check<'a> {
    pub name: &'a str,
    pub status: Status,
    pub cause: Cause,
    pub message: &'a str,
    pub case: Option<&'a CaseReport>,
    /// The file to look at.
    pub file: Option<&'a str>,
}

impl<'a> Check<'a> {
    pub fn new(name: &'a str, status: Status, cause: Cause, message: &'a str) -> Self {
        Self {
            name,
            status,
            cause,
            message,
            case: None,
            file: None,
        }
    }

    fn error(message: &'a str) -> Self {
        Self::new("error", Status::Error, Cause::Error, message)
    }

    pub fn is_failure(&self) -> bool {
        self.status >= Status::Failed
    }

    pub fn has_verdict(&self, verdict: Verdict) -> bool {
        self.cause == Cause::Verdict(verdict)
    }

    /// One line of about `width` bytes at most.
    pub fn headline(&self, width: usize) -> String {
        let label = self.cause.label();
        if self.has_verdict(Verdict::CompileError) {
            return format!("{label}: does not compile");
        }
        let first_line = self.message.lines().next().unwrap_or_default();
        if first_line.is_empty() {
            return label.to_owned();
        }
        if let Cause::NoProgram(_) = self.cause {
            return text::clipped(first_line.as_bytes(), width);
        }
        format!("{label}: {}", text::clipped(first_line.as_bytes(), width))
    }

    /// All that is known, in visible lines of about `most` bytes together.
    pub fn explanation(&self, most: usize) -> String {
        let whole = match self.case {
            Some(case) => plain(&failure::explain(self.name, case)),
            None => self.message.to_owned(),
        };
        let end = whole.floor_char_boundary(most);
        let lines: Vec<String> = whole[..end].lines().map(text::name).collect();
        let mut explanation = lines.join("\n");
        if end < whole.len() {
            explanation.push('…');
        }
        explanation
    }
}

/// What concerns the whole run comes first, so that no limit on size can drop it.
pub fn suites(report: &Report) -> Vec<Suite<'_>> {
    let mut suites: Vec<Suite<'_>> = report.problems.iter().map(input_suite).collect();
    for submission in &report.submissions {
        suites.push(submission_suite(report.command, submission));
    }
    let has_failure = suites
        .iter()
        .flat_map(|suite| &suite.checks)
        .any(Check::is_failure);
    suites.insert(0, run_suite(report, has_failure));
    suites.retain(|suite| !suite.checks.is_empty());
    suites
}

fn run_suite(report: &Report, has_failure_elsewhere: bool) -> Suite<'_> {
    let mut checks = Vec::new();
    for error in &report.notes.errors {
        checks.push(Check::error(error));
    }
    if report.interrupted.is_some() {
        let message = "a signal ended the run early";
        checks.push(Check::new(
            "interrupted",
            Status::Error,
            Cause::Interrupted,
            message,
        ));
    }
    // A run that fails must not look green in CI.
    if checks.is_empty() && !has_failure_elsewhere && report.exit_status() != 0 {
        if report.fails_only_by_strictness() {
            let message = "--strict fails a run with warnings or anything skipped";
            checks.push(Check::new(
                "strict",
                Status::Failed,
                Cause::NotAsExpected,
                message,
            ));
        } else {
            checks.push(Check::error("nothing was run"));
        }
    }
    for note in &report.notes.skipped {
        let cause = Cause::Verdict(Verdict::Skipped);
        checks.push(Check::new("skipped", Status::Skipped, cause, note));
    }
    Suite::of_run(checks)
}

fn input_suite(problem: &ProblemReport) -> Suite<'_> {
    let mut checks = Vec::new();
    for invalid in &problem.faults {
        let mut check = Check::new(
            &invalid.name,
            Status::Failed,
            Cause::InvalidFile,
            &invalid.message,
        );
        check.file = Some(&invalid.file);
        checks.push(check);
    }
    if problem.has_only_valid_inputs() {
        let cause = Cause::Verdict(Verdict::Accepted);
        checks.push(Check::new("all valid", Status::Passed, cause, ""));
    }
    Suite {
        name: format!("{} inputs", problem.name),
        submission: None,
        checks,
    }
}

fn submission_suite(command: Command, submission: &SubmissionReport) -> Suite<'_> {
    // Nothing is expected of a student, yet a wrong answer is no pass.
    let is_foreseen = submission.as_expected && command != Command::Grade;
    let mut checks = Vec::new();
    for case in &submission.cases {
        checks.push(case_check(case, is_foreseen));
    }
    let whole = submission_check(submission, is_foreseen);
    if submission.status == SubmissionStatus::NotRun || says_more(&whole, &checks) {
        checks.insert(0, whole);
    }
    let name = match &submission.student {
        Some(student) => format!("{student}/{}", submission.problem),
        None if command == Command::Verify => submission.name.clone(),
        None => submission.problem.clone(),
    };
    Suite {
        name,
        submission: Some(submission),
        checks,
    }
}

/// Whether the check of a whole submission has text to show, or a failure that no case shows.
fn says_more(whole: &Check<'_>, cases: &[Check<'_>]) -> bool {
    let is_worst = cases.iter().all(|case| case.status < whole.status);
    !whole.message.is_empty() || (whole.is_failure() && is_worst)
}

fn case_check(case: &CaseReport, is_foreseen: bool) -> Check<'_> {
    Check {
        name: &case.name,
        status: status_of(case.verdict, is_foreseen),
        cause: Cause::Verdict(case.verdict),
        message: &case.message,
        case: Some(case),
        file: case
            .evidence
            .as_ref()
            .map(|evidence| evidence.input_file.as_str()),
    }
}

fn submission_check(submission: &SubmissionReport, is_foreseen: bool) -> Check<'_> {
    let verdict = submission.verdict;
    let mut check = Check {
        name: "(submission)",
        status: status_of(verdict, is_foreseen),
        cause: Cause::Verdict(verdict),
        message: &submission.message,
        case: None,
        file: Some(&submission.name),
    };
    if verdict == Verdict::CompileError {
        check.name = "(build)";
    } else if let Some(label) = submission.work.as_ref().and_then(|work| work.state.label()) {
        check.cause = Cause::NoProgram(label);
    } else if verdict != Verdict::JudgeError && submission.is_unexpected() {
        check.name = "(expectation)";
        check.status = Status::Failed;
        check.cause = Cause::NotAsExpected;
    }
    check
}

/// A failure that was foreseen is a pass.
fn status_of(verdict: Verdict, is_foreseen: bool) -> Status {
    match verdict {
        Verdict::Accepted => Status::Passed,
        Verdict::Skipped => Status::Skipped,
        Verdict::JudgeError => Status::Error,
        _ if is_foreseen => Status::Passed,
        _ => Status::Failed,
    }
}
