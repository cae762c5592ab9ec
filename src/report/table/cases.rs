//! The table that `-v` adds for a submission, with a line for each case.

use super::align;
use crate::model::units::show_millis;
use crate::report::style::{CAUTION, badge, memory, paint};
use crate::report::{CaseReport, SubmissionReport};

pub fn table(submission: &SubmissionReport) -> String {
    let rows: Vec<Vec<String>> = submission
        .cases
        .iter()
        .map(|case| row(&submission.problem, case))
        .collect();
    align(&rows, "")
}

fn row(problem: &str, case: &CaseReport) -> Vec<String> {
    let mut row = vec![format!("{} {problem}/{}", badge(case.verdict), case.name)];
    if !case.ran() {
        return row;
    }
    row.push(show_millis(case.cpu_ms));
    row.push(memory(case.memory_kib));
    if case.near_limit {
        row.push(paint(CAUTION, "near the limit"));
    }
    if case.rerun_alone {
        row.push(paint(CAUTION, "rerun alone"));
    }
    row
}
