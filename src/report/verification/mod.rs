//! What `verify` shows of each problem: submissions against cases or groups, and the time limit.

mod advice;
mod matrix;

use super::style::{BAD, STRONG, Verbosity, memory, paint};
use super::table::cases;
use super::{ProblemReport, Report, SubmissionReport, class};
use crate::model::units::show_millis;
use crate::text;

const MOST_FAULTS: usize = 10;

pub fn tables(report: &Report, verbosity: Verbosity) -> String {
    let mut text = String::new();
    for (problem, submissions) in class::by_problem(report) {
        text += &heading(problem, &submissions);
        text += &faults(problem, verbosity);
        text += &matrix::render(problem, &submissions);
        if let Some(timing) = &problem.timing {
            text += &advice::render(timing, problem.time_limit_ms);
        }
        if verbosity == Verbosity::Verbose {
            for submission in submissions {
                text += &format!("\n{}\n", paint(STRONG, &submission.name));
                text += &cases::table(submission);
            }
        }
        text.push('\n');
    }
    text
}

fn heading(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> String {
    let cases = submissions.first().map_or(0, |first| first.cases.len());
    let mut facts = vec![
        text::count(cases, "case"),
        show_millis(problem.time_limit_ms),
        memory(problem.memory_limit_kib),
    ];
    if problem.inputs_validated > 0 && problem.faults.is_empty() {
        facts.push("all inputs valid".to_owned());
    }
    format!("{}  {}\n", paint(STRONG, &problem.name), facts.join(", "))
}

fn faults(problem: &ProblemReport, verbosity: Verbosity) -> String {
    let shown = verbosity.limit(MOST_FAULTS);
    let mut text = String::new();
    for fault in problem.faults.iter().take(shown) {
        let file = paint(BAD, format!("{}:", fault.file));
        text += &format!("  {file} {}\n", fault.message);
    }
    if problem.faults.len() > shown {
        let more = problem.faults.len() - shown;
        text += &format!("  … and {more} more; -v shows them all\n");
    }
    text
}

/// A submission's path without the part that all of the problem's submissions share.
fn short_name(submission: &str) -> &str {
    submission
        .rsplit_once("submissions/")
        .map_or(submission, |(_, rest)| rest)
}
