//! Writes a report to the files and services that are to have it.

mod existing;
mod feedback;
mod files;
mod github;
mod paths;

use std::path::{Path, PathBuf};

pub use feedback::Feedback;
pub use files::{Format, ReportFile};

use crate::model::Result;
use crate::report::Report;

/// Where the results of a run go, apart from the terminal.
pub struct Destinations {
    pub files: Vec<ReportFile>,
    /// The folder that gets a text file for each student.
    pub feedback: Option<PathBuf>,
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
        files::check(&self.files)?;
        if let Some(folder) = &self.feedback {
            feedback::check_folder(folder)?;
        }
        files::reserve_junit(&self.files)
    }

    pub fn takes_stdout(&self) -> bool {
        self.files.iter().any(|file| paths::is_stdout(&file.path))
    }

    /// Gives the students of `class` feedback even if no folder was named. A shard gives none,
    /// since it holds only a part of each student's results.
    pub fn add_default_feedback(&mut self, class: &Path, report: &mut Report) {
        if self.feedback.is_some() || report.shard.is_some() {
            return;
        }
        match feedback::default_folder(class, report) {
            Ok(folder) => self.feedback = Some(folder),
            Err(error) => report.notes.warnings.push(error.to_string()),
        }
    }

    /// Writes everything. Whatever cannot be written is added to the report's notes.
    pub fn publish(&self, report: &mut Report) -> Published {
        let feedback = match &self.feedback {
            Some(folder) => feedback::write(folder, report),
            None => Feedback::NotWritten,
        };
        files::write_all(&self.files, report);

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
