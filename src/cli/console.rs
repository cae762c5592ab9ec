//! Where text for people goes. A closed pipe is not an error: the exit status still counts.

use std::io::{IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};

use super::flags::General;
use crate::report::style::plain;
use crate::report::terminal::{self, Verbosity};

#[derive(Clone, Copy)]
pub struct Console {
    pub verbosity: Verbosity,
    color: ColorChoice,
    /// Standard output is taken by a report, so everything goes to standard error.
    pub stdout_is_taken: bool,
}

impl Console {
    pub fn new(flags: &General) -> Self {
        let verbosity = match (flags.quiet, flags.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, true) => Verbosity::Verbose,
            _ => Verbosity::Normal,
        };
        let color = match flags.color {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        };
        Self {
            verbosity,
            color,
            stdout_is_taken: false,
        }
    }

    pub fn shows_progress(&self) -> bool {
        self.verbosity > Verbosity::Quiet && std::io::stderr().is_terminal()
    }

    /// Results. `text` ends its own lines.
    pub fn print(&self, text: &str) {
        if self.stdout_is_taken {
            return self.print_aside(text);
        }
        let mut stream = AutoStream::new(std::io::stdout().lock(), self.color);
        let _ = stream
            .write_all(defused(text).as_bytes())
            .and_then(|()| stream.flush());
    }

    /// Notes and prompts, on standard error.
    pub fn print_aside(&self, text: &str) {
        let _ = AutoStream::new(std::io::stderr().lock(), self.color)
            .write_all(defused(text).as_bytes());
    }

    pub fn error(&self, message: &str) {
        self.note("error", message);
    }

    pub fn warning(&self, message: &str) {
        self.note("warning", message);
    }

    /// Prints `message` behind `note:`.
    pub fn info(&self, message: &str) {
        self.note("note", message);
    }

    /// Suggests what the user might do next.
    pub fn next(&self, message: &str) {
        self.note("next", message);
    }

    /// `label` is `error`, `warning` or `note`.
    pub fn note(&self, label: &str, message: &str) {
        self.print_aside(&terminal::note(label, message));
    }
}

/// GitHub Actions obeys a line that starts with `::`, however indented, and a name could.
fn defused(text: &str) -> String {
    let is_command = |line: &str| line.contains("::") && plain(line).trim_start().starts_with("::");
    text.split_inclusive('\n')
        .flat_map(|line| [if is_command(line) { "\\" } else { "" }, line])
        .collect()
}
