//! What a teacher should look at before the marks go out.

use std::collections::BTreeMap;

use super::class::{self, first_error, state};
use super::work::WorkState;
use super::{Command, ProblemReport, Report, SubmissionReport};
use crate::model::{Verdict, is_sample};
use crate::text;

/// Fewer students may well make the same mistake by chance.
const FEWEST_ALIKE: usize = 3;
const NAMES_LISTED: usize = 40;
const MESSAGE_BYTES: usize = 160;

/// Adds warnings about the class as a whole. A shard gets none, since `merge` will see the whole.
pub fn add_warnings(report: &mut Report) {
    if report.command != Command::Grade || report.shard.is_some() || report.interrupted.is_some() {
        return;
    }
    let mut warnings = Vec::from_iter(unclear_work(report));
    for (problem, submissions) in class::by_problem(report) {
        warnings.extend(common_failure(problem, &submissions));
        warnings.extend(common_absence(problem, &submissions));
        warnings.extend(lack_of_samples(problem, &submissions));
    }
    warnings.retain(|warning| !report.notes.warnings.contains(warning));
    report.notes.warnings.extend(warnings);
}

/// Names in a sentence. A long list is cut.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<&str> = names.iter().take(NAMES_LISTED).map(AsRef::as_ref).collect();
    let mut list = shown.join("; ");
    if names.len() > NAMES_LISTED {
        list += &format!("; and {} more", names.len() - NAMES_LISTED);
    }
    list
}

fn unclear_work(report: &Report) -> Option<String> {
    let mut students = class::students(report);
    students.retain(|student| student.work().any(|work| state(work) == WorkState::Unclear));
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

/// The failure that more than half of those who handed something in have in common.
fn common_failure(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> Option<String> {
    let mut handed_in = submissions.to_vec();
    handed_in.retain(|work| work.verdict != Verdict::Skipped && !work.has_judge_error());
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for way in handed_in.iter().flat_map(|work| ways_of_failing(work)) {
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

/// A download is often for one exercise of a course, and the others must not lower every total.
fn common_absence(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> Option<String> {
    let absent = submissions
        .iter()
        .filter(|work| state(work) != WorkState::Found);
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

fn ways_of_failing(work: &SubmissionReport) -> Vec<String> {
    if work.verdict == Verdict::CompileError {
        // The place of an error differs from one student to the next.
        let line = first_error(&work.message);
        let cause = line.split_once("error: ").or(line.rsplit_once(": "));
        let cause = cause.map_or(line, |(_, cause)| cause);
        return vec![format!(
            "CE, {}",
            text::clipped(cause.as_bytes(), MESSAGE_BYTES)
        )];
    }
    let mut ways = Vec::new();
    for case in work.failures() {
        ways.push(format!("{} on {}", case.verdict, case.name));
    }
    ways
}

fn lack_of_samples(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> Option<String> {
    let cases = || submissions.iter().flat_map(|work| &work.cases);
    let has_failure = cases().any(|case| case.verdict.is_failure() && case.ran());
    if !has_failure || cases().any(|case| is_sample(&case.name)) {
        return None;
    }
    let name = &problem.name;
    Some(format!(
        "{name}: feedback explains no failure, since students are shown only the cases in cases/{name}/sample/"
    ))
}
