//! What the commands have in common on the command line: their shared flags and the console.
//!
//! A command flattens the groups of [`flags`] that it needs into its own arguments, and prints
//! through the [`Console`] in its [`Globals`]. [`dispatch`] lies above the commands: it is the only
//! module that knows them all, and nothing imports it but the crate's root.

pub mod console;
pub mod dispatch;
pub mod flags;
pub mod reports;

use std::path::PathBuf;

use crate::authoring::Written;
use crate::formats::Repository;
use crate::model::Result;
use crate::report::style::{GOOD, Verbosity, paint};
use crate::text;
use console::Console;

/// What every command is given, from the flags that all of them take.
pub struct Globals {
    pub console: Console,
    /// The current folder, after `-C`.
    pub folder: PathBuf,
    /// How to start the runner again from the user's shell, `-C` included.
    pub invocation: String,
}

impl Globals {
    pub fn repository(&self) -> Result<Repository> {
        Repository::find(&self.folder)
    }

    /// A command on one problem, as the user would type it.
    pub fn command_line(&self, command: &str, problem: &str) -> String {
        text::command_line(&self.invocation, command, problem)
    }

    /// Lists the files that a command created or updated, unless it is to be quiet.
    pub fn show_written(&self, written: &[Written]) {
        if self.console.verbosity == Verbosity::Quiet {
            return;
        }
        for file in written {
            let verb = paint(GOOD, if file.is_new { "created" } else { "updated" });
            let path = text::path(&file.path);
            self.console.print(&format!("{verb} {path}\n"));
        }
    }

    /// Suggests the next step, unless the command is to be quiet.
    pub fn show_next(&self, advice: &str) {
        if self.console.verbosity > Verbosity::Quiet {
            self.console.next(advice);
        }
    }
}
