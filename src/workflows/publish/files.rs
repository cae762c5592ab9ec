//! The reports that are one file each.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use super::Destinations;
use super::existing::check_replaceable;
use super::paths::{is_descriptor, is_stdout, is_stream, resolved};
use crate::fs::save;
use crate::model::{Context, Result, fail};
use crate::report::lms::gradescope;
use crate::report::{Report, csv, html, json, junit};
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    Junit,
    Html,
    Csv,
    Gradescope,
}

impl Format {
    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::Json => "--json",
            Self::Junit => "--junit",
            Self::Html => "--html",
            Self::Csv => "--csv",
            Self::Gradescope => "--gradescope",
        }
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

    fn render(&self, report: &Report, destinations: &Destinations) -> Result<Vec<u8>> {
        match self.format {
            Format::Json => json::render(report),
            Format::Junit => junit::render(report),
            Format::Html => html::render(report),
            Format::Gradescope => gradescope::render(report),
            // A pipe leads to a script, for which the mark would be a part of the first title.
            Format::Csv if is_stdout(&self.path) => csv::render(report),
            Format::Csv => {
                let table = match self.earlier_text().filter(|_| destinations.is_regrade) {
                    Some(earlier) => csv::update(report, &earlier)?,
                    None => csv::render(report)?,
                };
                Ok([csv::BYTE_ORDER_MARK, &table].concat())
            }
        }
    }

    fn earlier_text(&self) -> Option<String> {
        if is_stream(&self.path) {
            return None;
        }
        text::read_to_string(std::fs::File::open(&self.path).ok()?).ok()
    }

    fn check_replaceable(&self, destinations: &Destinations) -> Result<()> {
        if let Some(gradebook) = &destinations.gradebook
            && self.format == Format::Csv
            && gradebook.earlier_copy(&self.path).is_some()
        {
            return Ok(());
        }
        check_replaceable(&self.path, self.format)
    }

    fn write(&self, report: &Report, destinations: &Destinations) -> Result<()> {
        self.write_bytes(&self.render(report, destinations)?, destinations)
    }

    pub fn write_bytes(&self, bytes: &[u8], destinations: &Destinations) -> Result<()> {
        if is_stdout(&self.path) {
            write_to_stdout(bytes)
        } else if is_descriptor(&self.path) {
            save::append(&self.path, bytes)
        } else {
            self.check_replaceable(destinations)?;
            save::replace(&self.path, bytes)
        }
    }
}

fn write_to_stdout(bytes: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.cannot("write the report to standard output"),
    }
}

/// Each report needs a place of its own, where there is no folder and no file of the user's.
pub fn check(destinations: &Destinations) -> Result<()> {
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
        file.check_replaceable(destinations)?;
        taken.push(place);
    }
    Ok(())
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
