//! What `verify` shows of each problem: its invalid files, the range that the cases reach of each
//! variable, a matrix of submissions against cases or subtasks, and the time limits that would
//! separate the accepted submissions from those that must time out.

use std::collections::{HashMap, HashSet};

use super::tables;
use crate::model::units::{show_millis, show_score};
use crate::model::{Verdict, is_sample};
use crate::report::style::{
    BAD, FAINT, GOOD, STRONG, Verbosity, of_verdict, paint, points, problem_facts, short_number,
};
use crate::report::table::align;
use crate::report::{
    CaseReport, GroupReport, ProblemReport, Report, SubmissionReport, TimeAdvice, TimedRun,
    VariableReport,
};
use crate::text;

const MOST_INVALID_FILES: usize = 10;
const MOST_RANGES: usize = 16;
/// With more cases than this, a folder gets a count, not a letter for each case.
const MOST_LETTERS: usize = 60;

pub fn render(report: &Report, verbosity: Verbosity) -> String {
    let mut text = String::new();
    for (problem, submissions) in report.by_problem() {
        text += &heading(problem, &submissions);
        text += &invalid_files(problem, verbosity);
        text += &coverage(problem, verbosity);
        text += &matrix(problem, &submissions);
        text += &align(&time_advice(report, problem), "  ");
        if verbosity == Verbosity::Verbose {
            for submission in submissions {
                text += &format!("\n{}\n", paint(STRONG, &submission.name));
                text += &tables::cases(submission);
            }
        }
        text.push('\n');
    }
    text
}

fn heading(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> String {
    let cases = submissions.first().map_or(0, |first| first.cases.len());
    let facts = problem_facts(problem, cases);
    format!("{}  {}\n", paint(STRONG, &problem.name), facts.join(", "))
}

fn invalid_files(problem: &ProblemReport, verbosity: Verbosity) -> String {
    let shown = verbosity.limit(MOST_INVALID_FILES);
    let mut text = String::new();
    for invalid in problem.faults.iter().take(shown) {
        let file = paint(BAD, format!("{}:", invalid.file));
        text += &format!("  {file} {}\n", invalid.message);
    }
    if problem.faults.len() > shown {
        let more = problem.faults.len() - shown;
        text += &format!("  … and {more} more; -v shows them all\n");
    }
    text
}

/// A row for each variable, and then one for each that a group narrows. `-v` adds all the others.
fn coverage(problem: &ProblemReport, verbosity: Verbosity) -> String {
    let Some(all) = problem.coverage.first() else {
        return String::new();
    };
    let mut rows = Vec::new();
    for group in &problem.coverage {
        let mut name = group.group.as_deref().unwrap_or("all cases");
        for variable in &group.variables {
            let is_same =
                |it: &VariableReport| it.name == variable.name && it.allowed == variable.allowed;
            let is_repeat = group.group.is_some() && all.variables.iter().any(is_same);
            if !is_repeat || verbosity == Verbosity::Verbose {
                rows.push(range_row(std::mem::take(&mut name), variable));
            }
        }
    }
    if rows.is_empty() {
        return String::new();
    }
    let others = rows.split_off(rows.len().min(verbosity.limit(MOST_RANGES)));
    let has_groups = rows.len() > all.variables.len();
    let titles = ["group", "variable", "allowed", "reached"];
    rows.insert(0, titles.map(|title| paint(FAINT, title)).to_vec());
    if !has_groups {
        for row in &mut rows {
            row.remove(0);
        }
    }
    let mut text = align(&rows, "  ");
    if !others.is_empty() {
        text += &format!("  … and {} more; -v shows them all\n", others.len());
    }
    text
}

fn range_row(group: &str, variable: &VariableReport) -> Vec<String> {
    let allowed = match &variable.allowed {
        [Some(low), Some(high)] => range(low, high),
        [Some(low), None] => format!("{} or more", short_number(low)),
        [None, Some(high)] => format!("up to {}", short_number(high)),
        [None, None] => "any".to_owned(),
    };
    let reached = match &variable.reached {
        Some([low, high]) => range(low, high),
        None => "-".to_owned(),
    };
    vec![group.to_owned(), variable.name.clone(), allowed, reached]
}

fn range(low: &str, high: &str) -> String {
    if low == high {
        return short_number(low);
    }
    format!("{} to {}", short_number(low), short_number(high))
}

/// A submission's path without the part that all of the problem's submissions share.
pub fn short_name(submission: &str) -> &str {
    submission
        .rsplit_once("submissions/")
        .map_or(submission, |(_, rest)| rest)
}

/// A row for each submission, and a column for each folder of cases.
fn matrix(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> String {
    let subtasks = subtasks(problem, submissions);
    let mut rows = vec![header(problem, submissions, &subtasks)];
    for submission in submissions {
        rows.push(row(problem, submission, &subtasks));
    }
    align(&rows, "  ")
}

/// The cases that lie in one folder.
struct Folder<'a> {
    /// The ungrouped cases have none.
    name: Option<&'a str>,
    cases: Vec<&'a CaseReport>,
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

/// The folders in the order of their first cases. Others may come between the cases of one, as
/// `sample/1` does between `1` and `z`.
fn folders<'a>(submission: &'a SubmissionReport, subtasks: &HashSet<&str>) -> Vec<Folder<'a>> {
    let mut folders = Vec::new();
    let mut columns = HashMap::new();
    for case in &submission.cases {
        let name = folder_of(case, subtasks);
        let column = *columns.entry(name).or_insert(folders.len());
        if column == folders.len() {
            folders.push(Folder {
                name,
                cases: Vec::new(),
            });
        }
        folders[column].cases.push(case);
    }
    folders
}

/// The outermost subtask that holds the case, or else its own folder.
fn folder_of<'a>(case: &'a CaseReport, subtasks: &HashSet<&str>) -> Option<&'a str> {
    for (end, _) in case.name.match_indices('/') {
        if subtasks.contains(&case.name[..end]) {
            return Some(&case.name[..end]);
        }
    }
    case.name.rsplit_once('/').map(|(folder, _)| folder)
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
            let name = folder.name.unwrap_or("cases");
            titles.push(name.trim_start_matches("secret/"));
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
            folder.cases.into_iter().map(letter).collect()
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
    let earns = |group: &&GroupReport| folder.name == Some(&group.name) && group.score != 0.0;
    match groups.iter().find(earns) {
        Some(group) => format!(" +{}", show_score(group.score)),
        None => String::new(),
    }
}

/// The rows of a table. All of its times are without their time factors, as a limit would be
/// written down.
pub fn time_advice(report: &Report, problem: &ProblemReport) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    let Some(timing) = &problem.timing else {
        return rows;
    };
    if let Some(run) = &timing.slowest_accepted {
        rows.push(accepted_row(run, timing.accepted_factor));
    }
    if let Some(run) = &timing.fastest_timeout {
        rows.push(timeout_row(run, timing.timeout_factor));
    }
    if let Some(accepted) = &timing.slowest_accepted
        && let Some(timeout) = &timing.fastest_timeout
        && !accepted.stopped
    {
        rows.push(margin_row(accepted, timeout));
    }
    let stated_ms = problem.time_limit_ms / report.time_factor.unwrap_or(1.0);
    rows.push(limit_row(timing, stated_ms));
    rows
}

fn accepted_row(run: &TimedRun, factor: f64) -> Vec<String> {
    let over = over(run);
    let time = show_millis(run.cpu_ms);
    let lowest_limit = show_millis(run.cpu_ms * factor);
    vec![
        "slowest accepted".to_owned(),
        format!("{over}{time} × {factor} = {over}{lowest_limit}"),
        run_name(run),
    ]
}

fn timeout_row(run: &TimedRun, factor: f64) -> Vec<String> {
    let over = over(run);
    let time = show_millis(run.cpu_ms);
    let highest_limit = show_millis(run.cpu_ms / factor);
    vec![
        "fastest to time out".to_owned(),
        format!("{over}{time} ÷ {factor} = {over}{highest_limit}"),
        run_name(run),
    ]
}

fn margin_row(accepted: &TimedRun, timeout: &TimedRun) -> Vec<String> {
    let ratio = timeout.cpu_ms / accepted.cpu_ms.max(0.001);
    vec![
        "margin between them".to_owned(),
        format!("{}{ratio:.1} times", over(timeout)),
    ]
}

fn limit_row(timing: &TimeAdvice, time_limit_ms: f64) -> Vec<String> {
    let limit = show_millis(time_limit_ms);
    let source = if timing.inferred {
        "inferred"
    } else {
        "as set"
    };
    vec![
        "time limit".to_owned(),
        format!("{limit}, {source}; {}", good_limits(timing)),
    ]
}

fn good_limits(timing: &TimeAdvice) -> String {
    let least = show_millis(timing.least_limit_ms);
    if timing
        .slowest_accepted
        .as_ref()
        .is_some_and(|run| run.stopped)
    {
        return format!("too low for an accepted submission; try {least} or more");
    }
    let Some(timeout) = &timing.fastest_timeout else {
        return format!("{least} or more would do; no submission bounds it from above");
    };
    let most_ms = timeout.cpu_ms / timing.timeout_factor;
    if most_ms < timing.least_limit_ms {
        // A run that was stopped may be slow enough after all.
        if timeout.stopped {
            return format!("try {least}");
        }
        return "no limit keeps both margins; add a harder case".to_owned();
    }
    let most = show_millis(most_ms);
    if most == least {
        format!("{least} keeps both margins")
    } else {
        format!("{least} to {most} keeps both margins")
    }
}

/// A run that was stopped needs more time than it was seen to use.
fn over(run: &TimedRun) -> &'static str {
    if run.stopped { "over " } else { "" }
}

fn run_name(run: &TimedRun) -> String {
    let submission = short_name(&run.submission);
    let mut name = format!("{submission} on {}", run.case);
    if let Some(factor) = run.time_factor {
        name += &format!(
            ", {} with its time factor",
            show_millis(run.cpu_ms * factor)
        );
    }
    paint(FAINT, name)
}
