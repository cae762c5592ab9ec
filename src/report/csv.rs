//! The gradebook: a row for each student, a column for each problem.

use super::Report;
use super::class::{self, Student};
use crate::model::units::show_score;
use crate::model::{Context, Result};
use crate::text;

/// Without this at the start of a file, Excel reads it in the local code page.
pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// How every table starts when it is written to a file.
pub const OPENING: &[u8] = b"\xef\xbb\xbfstudent,";

const ACTION: &str = "write the gradebook";

pub fn render(report: &Report) -> Result<Vec<u8>> {
    write(&records(report))
}

/// The table `earlier` with the report's rows in place of its own. There is none unless the two
/// have the same columns.
pub fn update(report: &Report, earlier: &str) -> Result<Option<Vec<u8>>> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(earlier.as_bytes());
    let mut table: Vec<Vec<String>> = Vec::new();
    for record in reader.records() {
        let Ok(record) = record else {
            return Ok(None);
        };
        table.push(record.iter().map(str::to_owned).collect());
    }
    let fresh = records(report);
    if table.first() != fresh.first() {
        return Ok(None);
    }
    // The id comes after the student, the problems and the total. Two students may share a name.
    let id_column = report.problems.len() + 2;
    for row in fresh.into_iter().skip(1) {
        let has_id = row.get(id_column).is_some_and(|id| !id.is_empty());
        let key = if has_id { id_column } else { 0 };
        match table.iter_mut().skip(1).find(|old| old[key] == row[key]) {
            Some(old) => *old = row,
            None => table.push(row),
        }
    }
    write(&table).map(Some)
}

fn write(records: &[Vec<String>]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in records {
        writer.write_record(record).cannot(ACTION)?;
    }
    writer.into_inner().cannot(ACTION)
}

/// A download's further columns come last, so that a score's column is the same in any layout.
fn records(report: &Report) -> Vec<Vec<String>> {
    let students = class::students(report);
    let is_download = students.iter().any(Student::is_from_lms);
    let mut titles = class::column_titles(report);
    if is_download {
        titles.extend(["id", "notes"]);
    }
    let mut records = vec![titles.into_iter().map(inert).collect()];
    for student in &students {
        let mut record = row(student);
        if is_download {
            record.push(inert(student.id().unwrap_or_default()));
            record.push(inert(&notes(student)));
        }
        records.push(record);
    }
    records
}

fn notes(student: &Student<'_>) -> String {
    let mut notes = Vec::from_iter(student.is_late().then(|| "late".to_owned()));
    for work in student.work() {
        if let Some(label) = class::state(work).label() {
            notes.push(format!("{} {label}", work.problem));
        }
    }
    notes.join(" / ")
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
