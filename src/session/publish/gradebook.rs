//! The gradebook that the teacher downloaded, and its filled-in copy.

use std::path::{Path, PathBuf};

use super::Destinations;
use super::csv_file::CsvFile;
use super::files::ReportFile;
use super::paths::{is_stream, resolved};
use crate::fs::file;
use crate::model::units::MIB;
use crate::model::{Result, fail};
use crate::report::Report;
use crate::report::lms::{FillOptions, Gradebook};
use crate::text;

const MAX_BYTES: u64 = 32 * MIB;

pub struct Download {
    pub path: PathBuf,
    /// The column to fill in, if the user named one.
    pub column: Option<String>,
}

impl Download {
    pub(super) fn check(&self, copy: Option<&Path>) -> Result<()> {
        let name = text::path(&self.path);
        let Some(copy) = copy else {
            fail!("--gradebook needs --csv, to name the filled-in copy of {name}");
        };
        if resolved(copy) == resolved(&self.path) {
            fail!(
                "{name} is left as it was downloaded; give --csv another name for the filled-in copy"
            );
        }
        self.read().map(drop)
    }

    /// The copy is always made from the download, which has the teacher's latest marks.
    pub(super) fn fill(
        &self,
        copy: &ReportFile,
        report: &mut Report,
        destinations: &Destinations,
    ) -> Result<()> {
        // A problem that could not be loaded would be lacking from every total.
        if !report.notes.errors.is_empty() {
            fail!(
                "{} is not filled in until the other errors are mended",
                text::path(&self.path)
            );
        }
        let mut file = None;
        if !is_stream(&copy.path) {
            file = Some(CsvFile::open(copy, destinations.overwrites)?);
        }
        let updated = file.as_ref().filter(|file| {
            let has_same_problems = file.receipt.graded.problems == report.graded.problems;
            destinations.is_regrade && !file.is_vacant() && has_same_problems
        });
        let options = FillOptions {
            column: self.column.as_deref(),
            is_regrade: destinations.is_regrade,
            repeats_marks: updated.is_some(),
            overwrites: destinations.overwrites,
        };
        let marks = file.as_ref().map(|file| file.receipt.marks.clone());
        let mut filled = self
            .read()?
            .fill(report, &options, marks.unwrap_or_default())?;

        for submission in &mut report.submissions {
            if let (Some(work), Some(student)) = (&mut submission.work, &submission.student) {
                work.late |= filled.late.contains(student);
            }
        }
        let warnings = &mut report.notes.warnings;
        filled.warnings.retain(|new| !warnings.contains(new));
        warnings.extend(filled.warnings);

        let mut graded = report.graded.clone();
        if let Some(file) = updated.filter(|_| filled.has_earlier_marks) {
            graded.carry_over(&file.receipt.graded);
        }
        match file {
            Some(file) => file.write(&filled.bytes, graded, filled.marks),
            None => copy.write_bytes(filled.bytes, destinations),
        }
    }

    pub(super) fn read(&self) -> Result<Gradebook> {
        let bytes = file::read(&self.path, MAX_BYTES)?;
        Gradebook::parse(&bytes, &text::path(&self.path))
    }
}
