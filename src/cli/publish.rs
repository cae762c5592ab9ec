//! Shows a report, and writes it in each format that was asked for.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::console::Console;
use crate::model::{Context, Report, Result, fail, text};
use crate::report::{json, terminal};
use crate::save;

type Render = fn(&Report) -> Result<Vec<u8>>;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reports (- is standard output)", about = None, long_about = None)]
pub struct Reports {
    /// Write every result as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

impl Reports {
    fn wanted(&self) -> impl Iterator<Item = (&Path, Render)> {
        let formats: [(&Option<PathBuf>, Render); 1] = [(&self.json, json::render)];
        formats.into_iter().filter_map(|(path, render)| Some((path.as_deref()?, render)))
    }

    /// Finds what would stop a report from being written, before the work is done.
    pub fn check(&self) -> Result<()> {
        let paths: Vec<&Path> = self.wanted().map(|(path, _)| path).collect();
        for (index, path) in paths.iter().enumerate() {
            if paths[..index].contains(path) {
                fail!("two reports cannot both go to {}; give each its own file", text::path(path));
            }
            if path.is_dir() {
                fail!("{} is a folder; name a file for the report", text::path(path));
            }
        }
        Ok(())
    }

    /// Returns the exit status.
    pub fn publish(&self, mut report: Report, mut console: Console) -> u8 {
        console.stdout_is_taken = self.wanted().any(|(path, _)| path == "-");
        let failures: Vec<String> = self
            .wanted()
            .filter_map(|(path, render)| render(&report).and_then(|bytes| write(path, &bytes)).err())
            .map(|error| error.0)
            .collect();
        report.notes.errors.extend(failures);
        console.print(&terminal::results(&report, console.verbosity));
        console.print_aside(&terminal::notes(&report.notes, console.verbosity));
        console.print(&terminal::summary(&report));
        report.exit_status()
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path != "-" {
        return save::replace(path, bytes);
    }
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.cannot("write the report to standard output"),
    }
}
