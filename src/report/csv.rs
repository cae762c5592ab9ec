//! The gradebook: a row for each student, a column for each problem.

use super::Report;
use super::class::{self, Student};
use crate::model::units::show_score;
use crate::model::{Context, Result};
use crate::text;

/// Without this at the start of a file, Excel reads it in the local code page.
pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub fn render(report: &Report) -> Result<Vec<u8>> {
    const ACTION: &str = "write the gradebook";
    let mut writer = csv::Writer::from_writer(Vec::new());
    let titles = class::column_titles(report).into_iter().map(inert);
    writer.write_record(titles).cannot(ACTION)?;
    for student in class::students(report) {
        writer.write_record(row(&student)).cannot(ACTION)?;
    }
    writer.into_inner().cannot(ACTION)
}

/// A score that is not known is left empty, so that it cannot pass for a zero.
fn row(student: &Student<'_>) -> Vec<String> {
    let cell = |score: Option<f64>| score.map(show_score).unwrap_or_default();
    let mut row = vec![inert(student.name)];
    for work in student.work_by_problem() {
        row.push(cell(work.and_then(class::score)));
    }
    row.push(cell(student.total()));
    row
}

/// The name, in a form that no spreadsheet takes for a formula.
fn inert(name: &str) -> String {
    // Where the comma is the decimal sign, spreadsheets start a new cell at a semicolon.
    let parts: Vec<String> = text::name(name).split(';').map(inert_cell).collect();
    parts.join(";")
}

/// An apostrophe makes a spreadsheet take a cell as text, and keeps `::` from starting a log line.
fn inert_cell(cell: &str) -> String {
    let start = cell.trim_start_matches([' ', '"']);
    if start.starts_with(|c| "=+-@＝＋－＠:'".contains(c)) {
        format!("'{cell}")
    } else {
        cell.to_owned()
    }
}
