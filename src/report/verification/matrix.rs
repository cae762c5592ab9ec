//! A problem's table, with a row for each submission and a column for each folder of cases.

use std::collections::HashSet;

use super::short_name;
use crate::model::units::{show_millis, show_score};
use crate::model::{Verdict, is_sample};
use crate::report::style::{BAD, FAINT, GOOD, of_verdict, paint, points};
use crate::report::table::align;
use crate::report::{CaseReport, GroupReport, ProblemReport, SubmissionReport};
use crate::text;

/// With more cases than this, a folder gets a count, not a letter for each case.
const MOST_LETTERS: usize = 60;

pub fn render(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> String {
    let subtasks = subtasks(problem, submissions);
    let mut rows = vec![header(problem, submissions, &subtasks)];
    for submission in submissions {
        rows.push(row(problem, submission, &subtasks));
    }
    align(&rows, "  ")
}

/// Neighbouring cases that lie in one folder.
struct Folder<'a> {
    name: &'a str,
    cases: &'a [CaseReport],
}

/// The scored groups that get a column each, whatever folders they hold.
fn subtasks<'a>(problem: &ProblemReport, submissions: &[&'a SubmissionReport]) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    let Some(first) = submissions.first().filter(|_| problem.scored) else {
        return names;
    };
    for group in submissions.iter().flat_map(|one| &one.groups) {
        names.insert(group.name.as_str());
    }
    // A group around all the cases that count only adds the subtasks up.
    let is_wrapper = |name: &str| {
        let mut cases = first.cases.iter();
        cases.all(|case| is_sample(&case.name) || text::is_under(&case.name, name))
    };
    names.retain(|name| !is_wrapper(name));
    names
}

fn folders<'a>(submission: &'a SubmissionReport, subtasks: &HashSet<&str>) -> Vec<Folder<'a>> {
    let runs = submission
        .cases
        .chunk_by(|a, b| folder_of(a, subtasks) == folder_of(b, subtasks));
    let folder = |cases: &'a [CaseReport]| Folder {
        name: folder_of(&cases[0], subtasks),
        cases,
    };
    runs.map(folder).collect()
}

/// The outermost subtask that holds the case, or else its own folder.
fn folder_of<'a>(case: &'a CaseReport, subtasks: &HashSet<&str>) -> &'a str {
    for (end, _) in case.name.match_indices('/') {
        if subtasks.contains(&case.name[..end]) {
            return &case.name[..end];
        }
    }
    case.name
        .rsplit_once('/')
        .map_or("cases", |(folder, _)| folder)
}

fn header(
    problem: &ProblemReport,
    submissions: &[&SubmissionReport],
    subtasks: &HashSet<&str>,
) -> Vec<String> {
    let mut titles = vec!["as expected", "submission", "verdict", "slowest"];
    if problem.scored {
        titles.push("score");
    }
    if let Some(first) = submissions.first() {
        for folder in folders(first, subtasks) {
            titles.push(folder.name.trim_start_matches("secret/"));
        }
    }
    titles.iter().map(|title| paint(FAINT, title)).collect()
}

fn row(
    problem: &ProblemReport,
    submission: &SubmissionReport,
    subtasks: &HashSet<&str>,
) -> Vec<String> {
    let mut row = vec![
        expectation_cell(submission),
        short_name(&submission.name).to_owned(),
        paint(of_verdict(submission.verdict), submission.verdict),
    ];
    if !submission.cases.iter().any(CaseReport::ran) {
        return row;
    }
    row.push(show_millis(submission.slowest_ms()));
    if problem.scored {
        row.push(points(submission.score, submission.max_score));
    }
    for folder in folders(submission, subtasks) {
        let cell = if problem.scored {
            count_cell(&folder, &submission.groups)
        } else if submission.cases.len() > MOST_LETTERS {
            count_cell(&folder, &[])
        } else {
            folder.cases.iter().map(letter).collect()
        };
        row.push(cell);
    }
    row
}

fn expectation_cell(submission: &SubmissionReport) -> String {
    if submission.as_expected {
        return paint(GOOD, "yes");
    }
    match submission.verdict {
        Verdict::Skipped => paint(FAINT, "skipped"),
        Verdict::JudgeError => paint(BAD, "unknown"),
        _ => paint(BAD.bold(), "NO"),
    }
}

fn letter(case: &CaseReport) -> String {
    let letter = match case.verdict {
        Verdict::Skipped => "-",
        verdict => &verdict.code()[..1],
    };
    paint(of_verdict(case.verdict), letter)
}

/// The folder's verdict, with how many cases passed unless all did, and what its group earned.
fn count_cell(folder: &Folder<'_>, groups: &[GroupReport]) -> String {
    let verdicts = || folder.cases.iter().map(|case| case.verdict);
    let all = folder.cases.len();
    let passed = verdicts().filter(|&one| one == Verdict::Accepted).count();
    if passed == all {
        let cell = format!("{}{}", Verdict::Accepted, earnings(folder, groups));
        return paint(of_verdict(Verdict::Accepted), cell);
    }
    let failure = verdicts().find(|verdict| verdict.is_failure());
    if failure.is_none() && passed == 0 {
        return paint(FAINT, "-");
    }
    let verdict = failure.unwrap_or(Verdict::Skipped);
    let cell = format!("{verdict} {passed}/{all}{}", earnings(folder, groups));
    paint(of_verdict(verdict), cell)
}

fn earnings(folder: &Folder<'_>, groups: &[GroupReport]) -> String {
    let earns = |group: &&GroupReport| group.name == folder.name && group.score != 0.0;
    match groups.iter().find(earns) {
        Some(group) => format!(" +{}", show_score(group.score)),
        None => String::new(),
    }
}
