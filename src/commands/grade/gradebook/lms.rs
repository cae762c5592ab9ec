//! Reads Moodle's grading worksheet and Canvas's gradebook: the students' rows, and the column that
//! the marks go in.
//!
//! The teacher may have saved the file from a spreadsheet, with another delimiter or decimal sign,
//! and Moodle translates its titles. Where the right column is in doubt, `--column` is asked for.

use std::path::Path;

use super::sheet::{Edit, Row, Sheet};
use crate::commands::grade::class::letters_and_digits;
use crate::fs;
use crate::model::units::MIB;
use crate::model::{Result, fail};
use crate::report::class::{Lms, listed};
use crate::text;

const MAX_BYTES: u64 = 32 * MIB;

pub struct Gradebook {
    /// Its name in messages.
    pub file: String,
    pub sheet: Sheet,
    pub lms: Lms,
    /// Whether the file began with a byte-order mark, so that the copy needs one too.
    has_bom: bool,
    header: usize,
    pub id_column: usize,
}

/// A student as the gradebook lists them, with their row.
pub struct Member<'a> {
    pub index: usize,
    pub row: &'a Row,
    pub id: String,
    pub name: String,
}

impl Member<'_> {
    pub fn label(&self) -> String {
        format!("{} ({})", self.name, self.id)
            .trim_start()
            .to_owned()
    }
}

/// Where the grades go, and what they are out of.
pub struct Target<'a> {
    pub column: usize,
    /// Moodle repeats the maximum in each row, and Canvas has one row for it.
    pub maximum: Maximum<'a>,
    /// Whether a name or an earlier run shows it to be the right column. Otherwise it is merely the only one.
    pub is_named: bool,
}

pub enum Maximum<'a> {
    InColumn(usize),
    ForAll(&'a str),
    NotGiven,
}

impl Gradebook {
    pub fn read(path: &Path) -> Result<Self> {
        let file = text::path(path);
        let raw = fs::file::read(path, MAX_BYTES)?;
        let bytes = text::decoded(&raw);
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            fail!(
                "{file} is a workbook or a zip; give --gradebook the CSV file, or save it as one"
            );
        }
        for delimiter in *b",;\t" {
            let sheet = Sheet::parse(&bytes, delimiter);
            if let Some((lms, header, id_column)) = find_header(&sheet.rows) {
                return Ok(Self {
                    file,
                    sheet,
                    lms,
                    has_bom: text::ByteOrderMark::of(&raw).is_some(),
                    header,
                    id_column,
                });
            }
        }
        fail!(
            "{file} is neither Moodle's grading worksheet, which has `Identifier` and `Grade` columns, \
             nor Canvas's gradebook, which has `Student` and `ID`; download it again"
        );
    }

    /// The first line of any filled-in copy.
    pub fn opening(&self) -> Vec<u8> {
        let mut copy = self.edited(Vec::new());
        copy.truncate(memchr::memchr2(b'\r', b'\n', &copy).unwrap_or(0));
        copy
    }

    pub fn edited(&self, edits: Vec<Edit>) -> Vec<u8> {
        let bom = if self.has_bom { text::UTF8_MARK } else { b"" };
        [bom, &self.sheet.edited(edits)].concat()
    }

    fn is_translated(&self) -> bool {
        self.lms == Lms::Moodle && self.titles().find("Identifier").is_none()
    }

    /// A translated worksheet has the names right after the ids.
    fn name_column(&self) -> Option<usize> {
        let mut titles = ["Full name", "Student", "LastName"].iter();
        let named = titles.find_map(|title| self.titles().find(title));
        named.or(self.is_translated().then_some(self.id_column + 1))
    }

    /// Whether it names no student and no team, so that nothing could confirm an id.
    pub fn has_only_ids(&self) -> bool {
        self.name_column().is_none() && self.titles().find("Group").is_none()
    }

    /// The columns that may hold the teams' names. Moodle puts those before the grades.
    pub fn team_columns(&self, target: &Target<'_>) -> Vec<usize> {
        if let Some(column) = self.titles().find("Group") {
            return vec![column];
        }
        let last_known = self.name_column().unwrap_or(self.id_column);
        (last_known + 1..target.column).collect()
    }

    /// Only an English worksheet is understood.
    pub fn tells_lateness(&self) -> bool {
        self.lms == Lms::Moodle && !self.is_translated() && self.titles().find("Status").is_some()
    }

    /// Whether Moodle says that the hand-in was late.
    pub fn is_late(&self, member: &Member<'_>) -> bool {
        let column = self.titles().find("Status");
        let status = column.map_or("", |column| member.row.cell(column));
        status.split(' ').any(|word| word == "late")
    }

    pub fn titles(&self) -> &Row {
        &self.sheet.rows[self.header]
    }

    pub fn members(&self) -> Vec<Member<'_>> {
        let mut name_columns = Vec::from_iter(self.name_column());
        name_columns.extend(self.titles().find("FirstName"));
        let mut members = Vec::new();
        for (index, row) in self.sheet.rows.iter().enumerate().skip(self.header + 1) {
            let cell = row.cell(self.id_column);
            let id = match self.lms {
                Lms::Moodle => participant(cell),
                _ => whole_number(cell),
            };
            if let Some(id) = id {
                let parts: Vec<&str> = name_columns.iter().map(|at| row.cell(*at)).collect();
                let name = text::name(parts.join(", "));
                members.push(Member {
                    index,
                    row,
                    id,
                    name,
                });
            }
        }
        members
    }

    /// `wanted` is the column that the user named, and `problems` those that were graded.
    pub fn target(&self, wanted: Option<&str>, problems: &[&str]) -> Result<Target<'_>> {
        match self.lms {
            Lms::Moodle => self.moodle_target(wanted),
            _ => self.canvas_target(wanted, problems),
        }
    }

    fn moodle_target(&self, wanted: Option<&str>) -> Result<Target<'_>> {
        let titles = self.titles();
        // Titles are translated, but the maximum is the last number that every row has alike,
        // and the grade comes just before it.
        let members = self.members();
        let is_maximum = |column: &usize| {
            let first = members
                .first()
                .map_or("", |member| member.row.cell(*column));
            number(first).is_some()
                && members
                    .iter()
                    .all(|member| member.row.cell(*column) == first)
        };
        let inferred = (1..titles.cells().len())
            .rfind(is_maximum)
            .filter(|_| self.is_translated());
        let Some(maximum) = titles.find("Maximum Grade").or(inferred) else {
            fail!(
                "{} has no `Maximum Grade` column; the assignment must be graded in points, not on a scale",
                self.file
            );
        };
        let column = match wanted {
            Some(title) => titles.find(title),
            None => titles
                .find("Grade")
                .or(inferred.map(|_| maximum.saturating_sub(1))),
        };
        let Some(column) = column else {
            let title = text::name(wanted.unwrap_or("Grade"));
            fail!("{} has no `{title}` column; download it again", self.file);
        };
        Ok(Target {
            column,
            maximum: Maximum::InColumn(maximum),
            is_named: true,
        })
    }

    fn canvas_target(&self, wanted: Option<&str>, problems: &[&str]) -> Result<Target<'_>> {
        let titles = self.titles();
        let all = self.assignments();
        let named = match (wanted, problems) {
            (Some(name), _) | (None, &[name]) => self.assignments_named(name),
            (None, _) => Vec::new(),
        };
        let is_named = wanted.is_some() || !named.is_empty();
        let chosen = if is_named { &named } else { &all };
        let [column] = chosen[..] else {
            let names: Vec<String> = all
                .iter()
                .map(|column| text::name(titles.cell(*column)))
                .collect();
            if names.is_empty() {
                fail!(
                    "{} has no assignment's column; export the gradebook again",
                    self.file
                );
            }
            fail!(
                "it is not clear which column of {} is to be filled in; name one with --column: {}",
                self.file,
                listed(&names)
            );
        };
        let mut rows = self.sheet.rows.iter();
        let maximum = match rows.find(|row| row.find("Points Possible").is_some()) {
            Some(row) => Maximum::ForAll(row.cell(column)),
            None => Maximum::NotGiven,
        };
        Ok(Target {
            column,
            maximum,
            is_named,
        })
    }

    /// Letter case and punctuation count only where they tell two assignments apart.
    fn assignments_named(&self, name: &str) -> Vec<usize> {
        let mut exact = Vec::new();
        let mut alike = Vec::new();
        for column in self.assignments() {
            let heading = self.titles().cell(column);
            let (title, id) = title_and_id(heading).unwrap_or((heading, heading));
            if [heading, title, id].contains(&name) {
                exact.push(column);
            } else if letters_and_digits(title) == letters_and_digits(name) {
                alike.push(column);
            }
        }
        if exact.is_empty() { alike } else { exact }
    }

    /// An export gives each assignment its id. A file made by hand has them after `Section`.
    fn assignments(&self) -> Vec<usize> {
        let titles = self.titles();
        let mut columns: Vec<usize> = (0..titles.cells().len()).collect();
        columns.retain(|column| !titles.cell(*column).is_empty());
        let has_id = |column: &usize| title_and_id(titles.cell(*column)).is_some();
        if columns.iter().any(has_id) {
            columns.retain(has_id);
        } else {
            let section = titles.find("Section");
            columns.retain(|column| section.is_some_and(|section| *column > section));
        }
        columns
    }
}

/// The system, the row of the titles, and the column of the ids. A title may stand above them.
fn find_header(rows: &[Row]) -> Option<(Lms, usize, usize)> {
    for (index, row) in rows
        .iter()
        .enumerate()
        .filter(|(_, row)| row.cells().len() > 2)
    {
        if let Some(column) = row.find("Identifier") {
            // GitHub Classroom's roster has that column too.
            row.find("Grade").or(row.find("Maximum Grade"))?;
            return Some((Lms::Moodle, index, column));
        }
        if let Some(column) = row.find("ID")
            && row.find("Student").or(row.find("LastName")).is_some()
        {
            return Some((Lms::Canvas, index, column));
        }
    }
    // In another language, Moodle's titles are known by the first participant below them.
    let is_full = |row: &Row| row.cells().iter().filter(|cell| !cell.is_empty()).count() > 2;
    let first = rows
        .iter()
        .position(|row| is_full(row) && participant(row.cell(0)).is_some())?;
    let header = rows[..first].iter().rposition(is_full)?;
    Some((Lms::Moodle, header, 0))
}

/// The number in `Participant 101`, in any language.
fn participant(cell: &str) -> Option<String> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    let id = &cell[word.len()..];
    (!word.is_empty() && !id.is_empty()).then(|| id.to_owned())
}

/// An id, which a spreadsheet may have shown as `1,002` or `1002.00`.
fn whole_number(cell: &str) -> Option<String> {
    let ends = [".0", ".00", ",0", ",00"];
    let whole = ends
        .iter()
        .find_map(|end| cell.strip_suffix(end))
        .unwrap_or(cell);
    let id = letters_and_digits(whole);
    (!id.is_empty()).then_some(id)
}

/// `Sum (123)` is the assignment `Sum` with the id 123.
fn title_and_id(heading: &str) -> Option<(&str, &str)> {
    let (title, id) = heading.strip_suffix(')')?.rsplit_once('(')?;
    id.parse::<u64>().ok().map(|_| (title.trim_end(), id))
}

/// A number with a decimal point or comma. `1,000` could be either of two, and so is none.
pub fn number(cell: &str) -> Option<f64> {
    if !cell.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mut parts = cell.rsplitn(2, ['.', ',']);
    let last = parts.next()?;
    let (whole, decimals) = parts.next().map_or((last, "0"), |whole| (whole, last));
    let is_grouped = whole.contains(['.', ',']);
    if decimals.len() == 3 && !is_grouped && whole.len() <= 3 {
        return None;
    }
    let digits = whole.replace(['.', ',', ' ', '\u{a0}', '\u{202f}'], "");
    let value: f64 = format!("{digits}.{decimals}").parse().ok()?;
    (value >= 0.0 && value.is_finite()).then_some(value)
}
