//! The gradebook: a row for each student, a column for each problem.

use super::Report;
use super::class::{self, has_score};
use crate::model::units::show_score;
use crate::model::{Context, Result};
use crate::text;

/// Without this at the start of a file, Excel reads it in the local code page.
pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub fn render(report: &Report) -> Result<Vec<u8>> {
    const ACTION: &str = "write the gradebook";
    let mut writer = csv::Writer::from_writer(Vec::new());
    let problems = report.problems.iter().map(|problem| problem.name.as_str());
    writer
        .write_record(
            ["student"]
                .into_iter()
                .chain(problems)
                .chain(["total"])
                .map(inert),
        )
        .cannot(ACTION)?;
    for student in class::students(report) {
        let scores = student
            .work
            .iter()
            .map(|work| work.filter(|work| has_score(work)).map(|work| work.score));
        let cells = scores
            .chain([student.total()])
            .map(|score| score.map(show_score).unwrap_or_default());
        writer
            .write_record([inert(student.name)].into_iter().chain(cells))
            .cannot(ACTION)?;
    }
    writer.into_inner().cannot(ACTION)
}

/// An apostrophe makes a spreadsheet take a cell as text, and keeps `::` from starting a log line.
fn inert(name: &str) -> String {
    let guard = |part: &str| {
        let is_live = part
            .trim_start_matches([' ', '"'])
            .starts_with(|c| "=+-@＝＋－＠:'".contains(c));
        format!("{}{part}", if is_live { "'" } else { "" })
    };
    // Where the comma is the decimal sign, spreadsheets start a new cell at a semicolon.
    text::name(name)
        .split(';')
        .map(guard)
        .collect::<Vec<_>>()
        .join(";")
}
