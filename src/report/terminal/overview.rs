//! What `run` and `test` show: a line for each problem, and one for each of its groups.

use crate::model::Verdict;
use crate::model::units::show_millis;
use crate::report::style::{CAUTION, STRONG, Verbosity, badge, memory, paint, points};
use crate::report::table::{align, cases};
use crate::report::{CaseReport, GroupReport, Report, SubmissionReport};

pub fn render(report: &Report, verbosity: Verbosity) -> String {
    let mut text = String::new();
    let mut rows = Vec::new();
    for submission in &report.submissions {
        if verbosity == Verbosity::Verbose {
            text += &cases::table(submission);
            text.push('\n');
        }
        let name = if report.has_several_solutions() {
            &submission.name
        } else {
            &submission.problem
        };
        rows.push(problem_row(name, submission));
        rows.extend(submission.groups.iter().map(group_row));
    }
    text + &align(&rows, "")
}

fn problem_row(name: &str, submission: &SubmissionReport) -> Vec<String> {
    let name = paint(STRONG, name);
    let passed = submission.count(Verdict::Accepted);
    let mut row = vec![
        format!("{} {name}", badge(submission.verdict)),
        format!("{passed}/{} passed", submission.cases.len()),
    ];
    if submission.cases.iter().any(CaseReport::ran) {
        row.push(format!("slowest {}", show_millis(submission.slowest_ms())));
        row.push(format!("peak {}", memory(submission.peak_kib())));
    }
    let has_awards = submission.cases.iter().any(|case| case.award.is_some());
    if has_awards || !submission.groups.is_empty() {
        let score = points(submission.score, submission.max_score);
        row.push(format!("score {score}"));
    }
    if let Some(warning) = near_limit_warning(submission) {
        row.push(paint(CAUTION, warning));
    }
    row
}

fn near_limit_warning(submission: &SubmissionReport) -> Option<String> {
    let mut near = submission.cases.iter().filter(|case| case.near_limit);
    let mut warning = format!("near the limit: {}", near.next()?.name);
    let others = near.count();
    if others > 0 {
        warning += &format!(" and {others} more");
    }
    Some(warning)
}

fn group_row(group: &GroupReport) -> Vec<String> {
    vec![
        format!("     {} {}", badge(group.verdict), group.name),
        format!("{} points", points(group.score, group.max_score)),
    ]
}
