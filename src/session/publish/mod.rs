//! Writes a report to the files and services that are to have it.
//!
//! Whatever is in a report's place is replaced by the rule in [`crate::fs`]. A file that must be
//! kept stops the run before it starts, if that can be known then. One that is found only at the
//! end is an error in the report, and the other destinations are still written.

mod csv_file;
mod feedback;
mod feedback_zip;
mod files;
mod github;
mod gradebook;
mod paths;

use std::path::PathBuf;

use crate::model::Result;
use crate::report::graded::Graded;
use crate::report::{Report, class_review, csv};
pub use feedback::Feedback;
pub use files::{Format, ReportFile};
pub use gradebook::Download;

/// Where the results of a run go, apart from the terminal.
#[derive(Default)]
pub struct Destinations {
    pub files: Vec<ReportFile>,
    /// The folder or zip that gets a text file for each student.
    pub feedback: Option<PathBuf>,
    /// What the CSV report is a filled-in copy of, if it is not our own table.
    pub gradebook: Option<Download>,
    /// Whether one student was graded, so that the others' grades and feedback are to be kept.
    pub is_regrade: bool,
    /// Whether to replace the files and the marks that would otherwise be kept.
    pub overwrites: bool,
}

/// What is left for the caller to print.
pub struct Published {
    pub feedback: Feedback,
    /// Workflow commands for GitHub Actions. Anywhere else there are none.
    pub annotations: String,
}

impl Destinations {
    /// Refuses what could not be written, before the work is done, and clears stale test results.
    pub fn prepare(&self) -> Result<()> {
        if let Some(gradebook) = &self.gradebook {
            gradebook.check(self.csv().map(|file| file.path.as_path()))?;
        }
        files::check_places(self)?;
        files::reserve_junit(self)?;
        files::check_replaceable(self)?;
        match &self.feedback {
            Some(place) => feedback::check_place(place, self.overwrites),
            None => Ok(()),
        }
    }

    fn csv(&self) -> Option<&ReportFile> {
        self.files.iter().find(|file| file.format == Format::Csv)
    }

    fn fill_gradebook(&self, report: &mut Report) -> Result<()> {
        let (Some(gradebook), Some(copy)) = (&self.gradebook, self.csv()) else {
            return Ok(());
        };
        gradebook.fill(copy, report, self)
    }

    /// How the CSV report will start, whatever the results are.
    fn csv_opening(&self) -> Result<Vec<u8>> {
        match &self.gradebook {
            Some(gradebook) => Ok(gradebook.read()?.opening()),
            None => Ok(csv::OPENING.to_vec()),
        }
    }

    pub fn takes_stdout(&self) -> bool {
        self.files.iter().any(|file| paths::is_stdout(&file.path))
    }

    /// Gives the students feedback even if no folder was named. A shard gives none,
    /// since it holds only a part of each student's results.
    pub fn add_default_feedback(&mut self, report: &mut Report) {
        if self.feedback.is_some() || report.shard.is_some() {
            return;
        }
        match feedback::default_folder(report) {
            Ok(folder) => self.feedback = Some(folder),
            Err(error) => report.notes.warnings.push(error.to_string()),
        }
    }

    /// Writes everything. Whatever cannot be written is added to the report's notes.
    pub fn publish(&self, report: &mut Report) -> Published {
        class_review::add_warnings(report);
        report.graded = Graded::of(report);
        if let Err(error) = self.fill_gradebook(report) {
            report.notes.errors.push(error.to_string());
        }
        let feedback = match &self.feedback {
            Some(place) => feedback::write(place, report, self),
            None => Feedback::NotWritten,
        };
        files::write_all(self, report);

        let mut annotations = String::new();
        if github::is_running_actions() {
            annotations = github::annotations(report);
            // The summary is a courtesy that nobody asked for, so it cannot fail the run.
            if let Err(error) = github::append_step_summary(report) {
                report.notes.warnings.push(error.to_string());
            }
        }
        Published {
            feedback,
            annotations,
        }
    }
}
