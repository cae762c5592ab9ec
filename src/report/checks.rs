//! A report as CI systems see it: suites of checks, each of which passed or did not.

use super::failure;
use super::style::plain;
use super::{CaseReport, Command, ProblemReport, Report, SubmissionReport};
use crate::model::Verdict;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    Skipped,
    /// A solution or an input is at fault.
    Failed,
    /// The runner could not judge.
    Error,
}

pub struct Suite<'a> {
    pub name: String,
    pub submission: Option<&'a SubmissionReport>,
    pub checks: Vec<Check<'a>>,
}

pub struct Check<'a> {
    pub name: &'a str,
    pub status: Status,
    /// A verdict's code, or a word that stands in for one.
    pub label: &'static str,
    pub message: &'a str,
    pub case: Option<&'a CaseReport>,
    /// The file to look at.
    pub file: Option<&'a str>,
}

impl<'a> Check<'a> {
    fn new(name: &'a str, status: Status, label: &'static str, message: &'a str) -> Self {
        Self {
            name,
            status,
            label,
            message,
            case: None,
            file: None,
        }
    }

    /// One line of about `width` bytes at most.
    pub fn headline(&self, width: usize) -> String {
        let first = self.message.lines().next().unwrap_or_default();
        match self.label {
            "CE" => "CE: does not compile".to_owned(),
            label if first.is_empty() => label.to_owned(),
            label => format!("{label}: {}", text::clipped(first.as_bytes(), width)),
        }
    }

    /// All that is known, in visible lines of about `most` bytes together.
    pub fn explanation(&self, most: usize) -> String {
        let whole = match self.case {
            Some(case) => plain(&failure::explain(self.name, case)),
            None => self.message.to_owned(),
        };
        let end = whole.floor_char_boundary(most);
        let lines: Vec<String> = whole[..end].lines().map(text::name).collect();
        lines.join("\n") + if end < whole.len() { "…" } else { "" }
    }
}

/// What concerns the whole run comes first, so that no limit on size can drop it.
pub fn suites(report: &Report) -> Vec<Suite<'_>> {
    let mut suites: Vec<Suite<'_>> = report.problems.iter().map(inputs).collect();
    suites.extend(
        report
            .submissions
            .iter()
            .map(|submission| of_submission(report.command, submission)),
    );
    let mut checks: Vec<Check<'_>> = report
        .notes
        .errors
        .iter()
        .map(|error| Check::new("error", Status::Error, "error", error))
        .collect();
    if report.interrupted.is_some() {
        checks.push(Check::new(
            "interrupted",
            Status::Error,
            "interrupted",
            "a signal ended the run early",
        ));
    }
    let is_red = checks
        .iter()
        .chain(suites.iter().flat_map(|suite| &suite.checks))
        .any(is_fault);
    if report.exit_status() != 0 && !is_red {
        checks.push(Check::new(
            "error",
            Status::Error,
            "error",
            "nothing was run",
        ));
    }
    checks.extend(
        report
            .notes
            .skipped
            .iter()
            .map(|note| Check::new("skipped", Status::Skipped, "SKIP", note)),
    );
    suites.insert(
        0,
        Suite {
            name: "runner".to_owned(),
            submission: None,
            checks,
        },
    );
    suites.retain(|suite| !suite.checks.is_empty());
    suites
}

pub fn is_fault(check: &Check<'_>) -> bool {
    check.status >= Status::Failed
}

fn inputs(problem: &ProblemReport) -> Suite<'_> {
    let faults = problem.faults.iter().map(|fault| Check {
        file: Some(&fault.file),
        ..Check::new(&fault.name, Status::Failed, "invalid", &fault.message)
    });
    let is_valid = problem.inputs_validated > 0 && problem.faults.is_empty();
    let checks = faults
        .chain(is_valid.then(|| Check::new("all valid", Status::Passed, "AC", "")))
        .collect();
    Suite {
        name: format!("{} inputs", problem.name),
        submission: None,
        checks,
    }
}

fn of_submission(command: Command, submission: &SubmissionReport) -> Suite<'_> {
    // Nothing is expected of a student, yet a wrong answer is no pass.
    let is_foreseen = submission.as_expected && command != Command::Grade;
    let status = |verdict: Verdict| match verdict {
        Verdict::Accepted => Status::Passed,
        Verdict::Skipped => Status::Skipped,
        Verdict::JudgeError => Status::Error,
        _ if is_foreseen => Status::Passed,
        _ => Status::Failed,
    };
    let cases = submission.cases.iter().map(|case| Check {
        case: Some(case),
        file: case
            .evidence
            .as_deref()
            .map(|evidence| evidence.input_file.as_str()),
        ..Check::new(
            &case.name,
            status(case.verdict),
            case.verdict.code(),
            &case.message,
        )
    });
    let mut checks: Vec<Check<'_>> = cases.collect();
    let (verdict, message) = (submission.verdict, submission.message.as_str());
    let whole = match verdict {
        Verdict::CompileError => Check::new("(build)", status(verdict), "CE", message),
        Verdict::JudgeError | Verdict::Skipped => {
            Check::new("(submission)", status(verdict), verdict.code(), message)
        }
        _ if submission.as_expected => {
            Check::new("(submission)", status(verdict), verdict.code(), message)
        }
        _ => Check::new("(expectation)", Status::Failed, "not as expected", message),
    };
    if !message.is_empty()
        || (is_fault(&whole) && !checks.iter().any(|check| check.status >= whole.status))
    {
        checks.insert(
            0,
            Check {
                file: Some(&submission.name),
                ..whole
            },
        );
    }
    let name = match (command, &submission.student) {
        (_, Some(student)) => format!("{student}/{}", submission.problem),
        (Command::Verify, _) => submission.name.clone(),
        _ => submission.problem.clone(),
    };
    Suite {
        name,
        submission: Some(submission),
        checks,
    }
}
