//! The file that `--csv` names: the runner's own table, or a filled-in copy of an LMS's gradebook.
//!
//! The table has a row for each student and a column for each problem, and is made here.
//!
//! With `--gradebook`, the teacher's download from Moodle or Canvas is copied with one column
//! changed, so that the copy can be uploaded again. [`sheet`] edits single cells of a CSV file,
//! [`lms`] finds the columns, [`matching`] finds each student's row, and [`fill`] decides what goes
//! into each cell.
//!
//! Either kind is saved with a [`receipt`], which tells a later run what it may replace.

mod fill;
mod lms;
mod matching;
mod receipt;
mod sheet;

use std::collections::HashMap;
use std::path::Path;

use crate::model::units::show_score;
use crate::model::{Context, Result, fail};
use crate::report::Report;
use crate::report::class::{self, Student};
use crate::session::publish::{is_placeholder, is_stdout, is_stream, resolved, write_to_stream};
use crate::text;
use fill::FillOptions;
use lms::Gradebook;
use receipt::CsvFile;

/// These follow the student, the problems and the total.
const LAST_TITLES: [&str; 2] = ["id", "notes"];

pub struct GradebookOutput<'a> {
    /// What `--csv` names.
    pub path: &'a Path,
    /// The gradebook to fill in. Without one, the runner's own table is written.
    pub download: Option<&'a Path>,
    /// The column to fill in, if the user named one.
    pub column: Option<&'a str>,
    /// Whether one student was graded, so that the others' marks are to be kept.
    pub is_regrade: bool,
    pub overwrites: bool,
}

impl GradebookOutput<'_> {
    /// Refuses what could not be written, before judging starts.
    pub fn check(&self) -> Result<()> {
        let opening = match self.download {
            Some(download) if resolved(download) == resolved(self.path) => fail!(
                "{} is left as it was downloaded; give --csv another name for the filled-in copy",
                text::path(download)
            ),
            Some(download) => Gradebook::read(download)?.opening(),
            None => [text::UTF8_MARK, b"student,"].concat(),
        };
        if self.overwrites || is_stream(self.path) || is_placeholder(self.path) {
            return Ok(());
        }
        CsvFile::open(self.path, false)?.check(&opening)
    }

    /// The names of the students in the download, by their ids.
    pub fn names(&self) -> Result<HashMap<String, String>> {
        let gradebook = self.download.map(Gradebook::read).transpose()?;
        let members = gradebook.iter().flat_map(Gradebook::members);
        Ok(members.map(|member| (member.id, member.name)).collect())
    }

    /// Marks the work that the download calls late, and returns whether it tells of that at all. If it
    /// cannot be read, [`Self::write`] says why.
    pub fn note_lateness(&self, report: &mut Report) -> bool {
        let Some(Ok(gradebook)) = self.download.map(Gradebook::read) else {
            return false;
        };
        let late = fill::late_students(&gradebook, report, self.column).unwrap_or_default();
        for submission in &mut report.submissions {
            if let (Some(details), Some(student)) = (&mut submission.work, &submission.student) {
                details.late |= late.contains(student);
            }
        }
        gradebook.tells_lateness()
    }

    pub fn write(&self, report: &mut Report) -> Result<()> {
        match self.download {
            Some(download) => self.write_filled_copy(download, report),
            None => self.write_table(report),
        }
    }

    /// A regrade changes one row of the earlier table.
    fn write_table(&self, report: &Report) -> Result<()> {
        let records = records(report);
        // Spreadsheets need a byte-order mark to recognise UTF-8. Standard output goes to a script,
        // which would take it for a part of the first title.
        let bom = if is_stdout(self.path) {
            b""
        } else {
            text::UTF8_MARK
        };
        let table = encode(bom, &records)?;
        if is_stream(self.path) {
            return write_to_stream(self.path, &table);
        }
        let file = CsvFile::open(self.path, self.overwrites)?;
        if self.is_regrade
            && !file.is_missing()
            && let Some(updated) = replace_rows(&file.text()?, records, report.problems.len())
        {
            return file.update(&encode(bom, &updated)?, report.graded.clone());
        }
        file.write(&table, report.graded.clone(), file.receipt.marks.clone())
    }

    /// The copy is always made from the download, which has the teacher's latest marks.
    fn write_filled_copy(&self, download: &Path, report: &mut Report) -> Result<()> {
        // A problem that could not be loaded would be lacking from every total.
        if !report.notes.errors.is_empty() {
            fail!(
                "{} is not filled in until the other errors are fixed",
                text::path(download)
            );
        }
        let mut file = None;
        if !is_stream(self.path) {
            file = Some(CsvFile::open(self.path, self.overwrites)?);
        }
        let updated = file.as_ref().filter(|file| {
            let has_same_problems = file.receipt.graded.problems == report.graded.problems;
            self.is_regrade && !file.is_missing() && has_same_problems
        });
        let options = FillOptions {
            column: self.column,
            is_regrade: self.is_regrade,
            repeats_marks: updated.is_some(),
            overwrites: self.overwrites,
        };
        let marks = file.as_ref().map(|file| file.receipt.marks.clone());
        let gradebook = Gradebook::read(download)?;
        let filled = fill::fill(&gradebook, report, &options, marks.unwrap_or_default())?;

        report.add_warnings(filled.warnings);

        let mut graded = report.graded.clone();
        if let Some(file) = updated.filter(|_| filled.has_earlier_marks) {
            graded.carry_over(&file.receipt.graded);
        }
        match file {
            Some(file) => file.write(&filled.bytes, graded, filled.marks),
            None => write_to_stream(self.path, &filled.bytes),
        }
    }
}

/// The table `earlier` with the `fresh` rows in place of its own. There is none unless the two
/// have the same columns.
fn replace_rows(
    earlier: &str,
    mut fresh: Vec<Vec<String>>,
    problems: usize,
) -> Option<Vec<Vec<String>>> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(earlier.as_bytes());
    let mut table: Vec<Vec<String>> = Vec::new();
    for record in reader.records() {
        table.push(record.ok()?.iter().map(str::to_owned).collect());
    }
    // Only one of the two may have notes so far.
    let id_column = problems + 2;
    if table.first()?.len().max(fresh.first()?.len()) > id_column {
        for rows in [&mut table, &mut fresh] {
            if rows[0].len() == id_column {
                rows[0].extend(LAST_TITLES.map(str::to_owned));
                rows.iter_mut()
                    .for_each(|row| row.resize(id_column + 2, String::new()));
            }
        }
    }
    if table.first() != fresh.first() {
        return None;
    }
    // Two students may share a name.
    for row in fresh.into_iter().skip(1) {
        let has_id = row.get(id_column).is_some_and(|id| !id.is_empty());
        let key = if has_id { id_column } else { 0 };
        match table.iter_mut().skip(1).find(|old| old[key] == row[key]) {
            Some(old) => *old = row,
            None => table.push(row),
        }
    }
    Some(table)
}

fn encode(bom: &[u8], records: &[Vec<String>]) -> Result<Vec<u8>> {
    const ACTION: &str = "write the gradebook";
    let mut writer = csv::Writer::from_writer(bom.to_vec());
    for record in records {
        writer.write_record(record).cannot(ACTION)?;
    }
    writer.into_inner().cannot(ACTION)
}

/// Makes the runner's table, titles first. The `id` and `notes` come last, so that the scores are in
/// the same columns with or without them. Plain folders get them only if a mark was set by hand.
fn records(report: &Report) -> Vec<Vec<String>> {
    let students = class::students(report);
    let has_notes = students
        .iter()
        .any(|one| one.is_from_lms() || one.is_marked_by_hand());
    let mut titles = class::column_titles(report);
    if has_notes {
        titles.extend(LAST_TITLES);
    }
    let mut records = vec![titles.into_iter().map(escape_formulas).collect()];
    for student in &students {
        let mut record = row(student);
        if has_notes {
            record.push(escape_formulas(student.id().unwrap_or_default()));
            record.push(escape_formulas(&notes(student)));
        }
        records.push(record);
    }
    records
}

fn notes(student: &Student<'_>) -> String {
    let mut notes = Vec::from_iter(student.is_late().then(|| "late".to_owned()));
    for submission in student.work() {
        if let Some(label) = class::state(submission).label() {
            notes.push(format!("{} {label}", submission.problem));
        }
        for remark in class::adjustments(submission) {
            notes.push(format!("{} {remark}", submission.problem));
        }
    }
    notes.join(" / ")
}

/// A score that is not known is left empty, so that it cannot pass for a zero.
fn row(student: &Student<'_>) -> Vec<String> {
    let cell = |score: Option<f64>| score.map(show_score).unwrap_or_default();
    let mut row = vec![escape_formulas(student.name)];
    for submission in student.work_by_problem() {
        row.push(cell(submission.and_then(class::score)));
    }
    row.push(cell(student.total()));
    row
}

/// The name, in a form that no spreadsheet takes for a formula.
fn escape_formulas(name: &str) -> String {
    // Where the comma is the decimal sign, spreadsheets start a new cell at a semicolon.
    let parts: Vec<String> = text::name(name).split(';').map(escape_cell).collect();
    parts.join(";")
}

/// An apostrophe makes a spreadsheet take a cell as text, and keeps `::` from starting a log line.
fn escape_cell(cell: &str) -> String {
    let start = cell.trim_start_matches([' ', '"']);
    if start.starts_with(|c| "=+-@＝＋－＠:'".contains(c)) {
        format!("'{cell}")
    } else {
        cell.to_owned()
    }
}
