//! The flags that ask for reports, and the printing of a run's results.

use std::path::PathBuf;

use super::console::Console;
use crate::model::Result;
use crate::report::Report;
use crate::report::terminal::{self, Verbosity};
use crate::session::publish::{Destinations, Download, Feedback, Format, ReportFile};
use crate::text;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reports (- is standard output)", about = None, long_about = None)]
pub struct Reports {
    /// Write every result as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write JUnit XML, for GitLab, Jenkins and the like
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the scores as a gradebook
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Let --csv be this worksheet from Moodle or gradebook from Canvas, filled in
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The assignment to fill in, if the gradebook has several
    #[arg(long, value_name = "TITLE", requires = "gradebook")]
    column: Option<String>,
    /// Write a text file for each student here [default for `grade`: feedback]
    #[arg(long, value_name = "DIR|ZIP")]
    feedback: Option<PathBuf>,
    /// Replace reports, feedback and marks that would otherwise be kept
    #[arg(long)]
    overwrite: bool,
    /// Let warnings and anything skipped make the exit status 1
    #[arg(long, help_heading = "Judging")]
    strict: bool,
}

impl Reports {
    /// Finds what would stop a report from being written, before the work is done.
    pub fn check(&self) -> Result<()> {
        self.destinations().prepare()
    }

    /// Returns the exit status.
    pub fn publish(&self, report: Report, console: Console) -> u8 {
        self.publish_to(&self.destinations(), report, console)
    }

    /// As [`publish`](Self::publish), for a command that adds to the destinations.
    pub fn publish_to(
        &self,
        destinations: &Destinations,
        mut report: Report,
        console: Console,
    ) -> u8 {
        report.strict |= self.strict;
        publish_and_print(destinations, report, console)
    }

    pub fn destinations(&self) -> Destinations {
        let flags = [
            (&self.json, Format::Json),
            (&self.junit, Format::Junit),
            (&self.html, Format::Html),
            (&self.csv, Format::Csv),
        ];
        let mut files = Vec::new();
        for (path, format) in flags {
            if let Some(path) = path.clone() {
                files.push(ReportFile { path, format });
            }
        }
        Destinations {
            files,
            feedback: self.feedback.clone(),
            gradebook: self.gradebook.clone().map(|path| Download {
                path,
                column: self.column.clone(),
            }),
            is_regrade: false,
            overwrites: self.overwrite,
        }
    }
}

fn publish_and_print(destinations: &Destinations, mut report: Report, mut console: Console) -> u8 {
    console.stdout_is_taken = destinations.takes_stdout();
    let published = destinations.publish(&mut report);

    console.print(&terminal::results(&report, console.verbosity));
    console.print_workflow_commands(&published.annotations);
    console.print_aside(&terminal::notes(&report.notes, console.verbosity));
    if console.verbosity > Verbosity::Quiet {
        print_feedback_note(&published.feedback, console);
    }
    console.print(&terminal::summary(&report));
    report.exit_status()
}

fn print_feedback_note(feedback: &Feedback, console: Console) {
    match feedback {
        Feedback::NotWritten => {}
        Feedback::Interrupted => console.info("no feedback is written for an interrupted run"),
        Feedback::Written { place, students } => console.info(&format!(
            "feedback for {} is in {}",
            text::count(*students, "student"),
            text::path(place)
        )),
    }
}
