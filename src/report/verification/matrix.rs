//! A problem's table, with a row for each submission and a column for each folder of cases.

use super::short_name;
use crate::model::Verdict;
use crate::model::units::{show_millis, show_score};
use crate::report::style::{BAD, FAINT, GOOD, of_verdict, paint, points};
use crate::report::table::align;
use crate::report::{CaseReport, GroupReport, ProblemReport, SubmissionReport};

/// With more cases than this, a folder gets a count, not a letter for each case.
const MOST_LETTERS: usize = 60;

pub fn render(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> String {
    let mut rows = vec![header(problem, submissions)];
    for submission in submissions {
        rows.push(row(problem, submission));
    }
    align(&rows, "  ")
}

/// Neighbouring cases that lie in one folder.
struct Folder<'a> {
    name: &'a str,
    cases: &'a [CaseReport],
}

fn folders(submission: &SubmissionReport) -> impl Iterator<Item = Folder<'_>> {
    let runs = submission
        .cases
        .chunk_by(|a, b| folder_of(a) == folder_of(b));
    runs.map(|cases| Folder {
        name: folder_of(&cases[0]),
        cases,
    })
}

fn folder_of(case: &CaseReport) -> &str {
    case.name
        .rsplit_once('/')
        .map_or("cases", |(folder, _)| folder)
}

fn header(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> Vec<String> {
    let mut titles = vec!["as expected", "submission", "verdict", "slowest"];
    if problem.scored {
        titles.push("score");
    }
    if let Some(first) = submissions.first() {
        titles.extend(folders(first).map(|folder| folder.name.trim_start_matches("secret/")));
    }
    titles.iter().map(|title| paint(FAINT, title)).collect()
}

fn row(problem: &ProblemReport, submission: &SubmissionReport) -> Vec<String> {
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
    for folder in folders(submission) {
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

/// The folder's verdict, with how many cases passed or, if all did, what its group earned.
fn count_cell(folder: &Folder<'_>, groups: &[GroupReport]) -> String {
    let verdicts = || folder.cases.iter().map(|case| case.verdict);
    let all = folder.cases.len();
    let passed = verdicts().filter(|&one| one == Verdict::Accepted).count();
    if passed == all {
        return accepted_cell(folder, groups);
    }
    let failure = verdicts().find(|verdict| verdict.is_failure());
    if failure.is_none() && passed == 0 {
        return paint(FAINT, "-");
    }
    let verdict = failure.unwrap_or(Verdict::Skipped);
    paint(of_verdict(verdict), format!("{verdict} {passed}/{all}"))
}

fn accepted_cell(folder: &Folder<'_>, groups: &[GroupReport]) -> String {
    let mut cell = Verdict::Accepted.to_string();
    let earns = |group: &&GroupReport| group.name == folder.name && group.score != 0.0;
    if let Some(group) = groups.iter().find(earns) {
        cell += &format!(" +{}", show_score(group.score));
    }
    paint(of_verdict(Verdict::Accepted), cell)
}
