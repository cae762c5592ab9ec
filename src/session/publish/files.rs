//! The reports that are one file each.
//!
//! A report that goes to a file ends with a seal, except for CSV, which [`CsvFile`] looks after.
//! One that goes to a stream replaces nothing, and gets none.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Destinations;
use super::csv_file::CsvFile;
use super::paths::{is_empty_file, is_placeholder, is_stdout, is_stream, resolved};
use crate::fs::{Seal, Standing, save};
use crate::model::{Context, Result, fail};
use crate::report::graded::Graded;
use crate::report::lms::gradescope;
use crate::report::{Report, csv, html, json, junit};
use crate::text;

/// A seal in JSON is the last field, and so takes the place of this.
const END_OF_OBJECT: &[u8] = b"\n}\n";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    Junit,
    Html,
    Csv,
    Gradescope,
}

impl Format {
    fn flag(self) -> &'static str {
        match self {
            Self::Json => "--json",
            Self::Junit => "--junit",
            Self::Html => "--html",
            Self::Csv => "--csv",
            Self::Gradescope => "--gradescope",
        }
    }

    fn seal(self) -> Option<Seal> {
        let (before, after) = match self {
            Self::Json => (",\n  \"runner_checksum\": \"", "\"\n}\n"),
            Self::Gradescope => (",\n  \"extra_data\": {\"runner_checksum\": \"", "\"}\n}\n"),
            Self::Junit => ("<!-- results written by runner, checksum ", " -->\n"),
            Self::Html => ("<!-- page written by runner, checksum ", " -->\n"),
            Self::Csv => return None,
        };
        Some(Seal { before, after })
    }

    pub(super) fn way_on(self) -> String {
        let flag = self.flag();
        format!("move it, give {flag} another name, or add --overwrite")
    }

    pub(super) fn require_no_lost_marks(
        self,
        path: &Path,
        earlier: &Graded,
        later: &Graded,
    ) -> Result<()> {
        let Some(lacking) = earlier.lacking_from(later) else {
            return Ok(());
        };
        fail!(
            "{} has marks that this run does not give ({lacking}), and is left as it is; {}",
            text::path(path),
            self.way_on()
        );
    }
}

pub struct ReportFile {
    /// `-` is standard output.
    pub path: PathBuf,
    pub format: Format,
}

#[derive(PartialEq)]
enum Place {
    Stdout,
    File(PathBuf),
}

impl ReportFile {
    fn place(&self) -> Place {
        if is_stdout(&self.path) {
            Place::Stdout
        } else {
            Place::File(resolved(&self.path))
        }
    }

    fn render(&self, report: &Report) -> Result<Vec<u8>> {
        match self.format {
            Format::Json => json::render(report),
            Format::Junit => junit::render(report),
            Format::Html => html::render(report),
            Format::Gradescope => gradescope::render(report),
            // A pipe leads to a script, for which the mark would be a part of the first title.
            Format::Csv if is_stdout(&self.path) => csv::render(report),
            Format::Csv => Ok([csv::BYTE_ORDER_MARK, &csv::render(report)?].concat()),
        }
    }

    fn check_replaceable(&self, destinations: &Destinations) -> Result<()> {
        if destinations.overwrites || is_stream(&self.path) || is_placeholder(&self.path) {
            return Ok(());
        }
        let standing = match self.format.seal() {
            Some(_) if is_empty_file(&self.path) => Standing::Foreign,
            Some(seal) => seal.standing(&self.path)?,
            None => return CsvFile::open(self, false)?.check(&destinations.csv_opening()?),
        };
        standing.require_replaceable(&self.path, &self.format.way_on())
    }

    fn write(&self, report: &Report, destinations: &Destinations) -> Result<()> {
        let bytes = self.render(report)?;
        if self.format == Format::Csv && !is_stream(&self.path) {
            return self.write_table(&bytes, report, destinations);
        }
        self.write_bytes(bytes, destinations)
    }

    /// A regrade changes one row of the earlier table.
    fn write_table(
        &self,
        table: &[u8],
        report: &Report,
        destinations: &Destinations,
    ) -> Result<()> {
        let file = CsvFile::open(self, destinations.overwrites)?;
        if destinations.is_regrade
            && !file.is_vacant()
            && let Some(updated) = csv::update(report, &file.text()?)?
        {
            let table = [csv::BYTE_ORDER_MARK, &updated].concat();
            return file.update(&table, report.graded.clone());
        }
        file.write(table, report.graded.clone(), file.receipt.marks.clone())
    }

    /// Writes to a stream in any format, and to a file in those that have a seal.
    pub fn write_bytes(&self, mut bytes: Vec<u8>, destinations: &Destinations) -> Result<()> {
        if is_stdout(&self.path) {
            return write_to_stdout(&bytes);
        }
        if is_stream(&self.path) {
            return save::append(&self.path, &bytes);
        }
        self.check_replaceable(destinations)?;
        if !destinations.overwrites && self.path.exists() {
            let earlier = std::fs::read(&self.path).cannot_at("read", &self.path)?;
            let (earlier, later) = (Graded::stated_in(&earlier), Graded::stated_in(&bytes));
            self.format
                .require_no_lost_marks(&self.path, &earlier, &later)?;
        }
        if bytes.ends_with(END_OF_OBJECT) {
            bytes.truncate(bytes.len() - END_OF_OBJECT.len());
        }
        if let Some(seal) = self.format.seal() {
            bytes.extend(seal.text_for(&bytes).bytes());
        }
        save::replace(&self.path, &bytes)
    }
}

fn write_to_stdout(bytes: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.cannot("write the report to standard output"),
    }
}

/// Each report needs a place of its own, where there is no folder.
pub fn check_places(destinations: &Destinations) -> Result<()> {
    let mut taken = Vec::new();
    for file in &destinations.files {
        let name = text::path(&file.path);
        let place = file.place();
        if taken.contains(&place) {
            fail!("two reports cannot both go to {name}; give each its own file");
        }
        if place != Place::Stdout && file.path.is_dir() {
            fail!("{name} is a folder; name a file for the report");
        }
        taken.push(place);
    }
    Ok(())
}

pub fn check_replaceable(destinations: &Destinations) -> Result<()> {
    let mut files = destinations.files.iter();
    files.try_for_each(|file| file.check_replaceable(destinations))
}

/// If the run never gets as far as its results, CI must find an error, not the last run's passes.
pub fn reserve_junit(destinations: &Destinations) -> Result<()> {
    let mut report = Report::default();
    let error = "the runner stopped before it had results; see its log";
    report.notes.errors.push(error.to_owned());
    for file in &destinations.files {
        if file.format == Format::Junit && !is_stream(&file.path) {
            file.write(&report, destinations)?;
        }
    }
    Ok(())
}

/// A report that cannot be written makes the exit status 2. The others must say so too, and
/// those that are already written are therefore written again.
pub fn write_all(destinations: &Destinations, report: &mut Report) {
    let mut files: Vec<&ReportFile> = destinations.files.iter().collect();
    // The filled-in gradebook takes the place of our own table.
    files.retain(|file| file.format != Format::Csv || destinations.gradebook.is_none());
    // What goes to a stream cannot be taken back, so it goes last.
    files.sort_by_key(|file| is_stream(&file.path));
    report.ok = report.exit_status() == 0;

    let mut rewritable: Vec<&ReportFile> = Vec::new();
    for file in files {
        if let Err(error) = file.write(report, destinations) {
            report.notes.errors.push(error.to_string());
            report.ok = false;
            rewritable.retain(|earlier| earlier.write(report, destinations).is_ok());
        } else if !is_stream(&file.path) {
            rewritable.push(file);
        }
    }
}
