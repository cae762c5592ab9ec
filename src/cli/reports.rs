//! The flags that ask for reports, and the [`Publisher`] that writes and prints a run's results.
//!
//! A command makes its publisher before the work, so that a destination that cannot be written is
//! refused at once. Afterwards it hands over the report, and gets the exit status back. The files
//! are written by `session::publish`; this module adds the flags and the terminal.

use std::path::PathBuf;

use super::console::Console;
use crate::report::Report;
use crate::report::terminal::{self, Verbosity};
use crate::session::publish::{self, Destinations, Format, FurtherOutputs, ReportFile};

/// The flags that suit a report of any kind.
#[derive(clap::Args)]
#[command(next_help_heading = "Reports (- is standard output)", about = None, long_about = None)]
pub struct ReportFlags {
    /// Write every result as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Replace what the runner would otherwise keep, such as a file that was edited
    #[arg(long, display_order = 800)]
    overwrite: bool,
    /// Let warnings and anything skipped make the exit status 1
    #[arg(long, display_order = 801)]
    pub strict: bool,
}

impl ReportFlags {
    pub fn destinations(&self) -> Destinations {
        let mut files = Vec::new();
        for (path, format) in [(&self.json, Format::Json), (&self.html, Format::Html)] {
            files.extend(path.clone().map(|path| ReportFile { path, format }));
        }
        Destinations {
            files,
            overwrites: self.overwrite,
            further: None,
        }
    }
}

/// The flags for a report of submissions and their cases.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Reports {
    #[command(flatten)]
    flags: ReportFlags,
    /// Write JUnit XML, for GitLab, Jenkins and the like
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Reports {
    /// The caller prepares its destinations before the work, and publishes after it.
    pub fn publisher(&self, further: Box<dyn FurtherOutputs>, console: Console) -> Publisher {
        let mut destinations = self.flags.destinations();
        if let Some(path) = self.junit.clone() {
            let format = Format::Junit;
            destinations.files.push(ReportFile { path, format });
        }
        destinations.further = Some(further);
        Publisher {
            destinations,
            strict: self.flags.strict,
            console,
        }
    }
}

/// Sends a report to its destinations and to the terminal.
pub struct Publisher {
    pub destinations: Destinations,
    strict: bool,
    console: Console,
}

impl Publisher {
    /// A publisher that writes no files.
    pub fn to_terminal(console: Console) -> Self {
        Self {
            destinations: Destinations::default(),
            strict: false,
            console,
        }
    }

    /// The console, which keeps off standard output if a report goes there.
    pub fn console(&self) -> Console {
        let mut console = self.console;
        console.stdout_is_taken = self.destinations.takes_stdout();
        console
    }

    /// Returns the exit status. The terminal comes last, so that it tells of whatever could not be
    /// written.
    pub fn publish(&self, mut report: Report) -> u8 {
        report.strict |= self.strict;
        let remarks = self.destinations.write_further(&mut report);
        self.destinations.write_files(&mut report);
        let annotations = publish::send_to_github(&mut report);

        let console = self.console();
        console.print(&terminal::results(&report, console.verbosity));
        console.print_workflow_commands(&annotations);
        console.print_aside(&terminal::notes(&report.notes, console.verbosity));
        if console.verbosity > Verbosity::Quiet {
            remarks.iter().for_each(|remark| console.info(remark));
        }
        console.print(&terminal::summary(&report));
        report.exit_status()
    }
}
