//! Errors, warnings and other remarks, each behind a word that says which it is.

use anstyle::Style;

use crate::model::Notes;
use crate::report::style::{BAD, CAUTION, STRONG, Verbosity, paint};
use crate::text;

const NOTES_OF_A_KIND: usize = 20;
/// A longer list of skipped things is mostly one reason over and over, so only a few are shown.
const SKIPPED_OF_MANY: usize = 3;
const LINE_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    Error,
    Warning,
    Skipped,
    Info,
    /// What the user might do next.
    Next,
}

impl NoteKind {
    fn label(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Skipped => "skipped",
            Self::Info => "note",
            Self::Next => "next",
        }
    }

    fn style(self) -> Style {
        match self {
            Self::Error => BAD.bold(),
            Self::Warning => CAUTION.bold(),
            Self::Skipped | Self::Info | Self::Next => STRONG,
        }
    }
}

/// One message, of any number of lines.
pub fn note(kind: NoteKind, message: &str) -> String {
    let label = paint(kind.style(), kind.label());
    let lines = text::lines(message.as_bytes(), LINE_BYTES);
    format!("{label}: {}\n", lines.join("\n"))
}

/// The notes of a run, with the gravest last, where the eye falls.
pub fn notes(notes: &Notes, verbosity: Verbosity) -> String {
    let mut text = String::new();
    if verbosity > Verbosity::Quiet {
        text += &list(NoteKind::Skipped, &notes.skipped, verbosity);
        text += &list(NoteKind::Warning, &notes.warnings, verbosity);
    }
    text + &list(NoteKind::Error, &notes.errors, verbosity)
}

fn list(kind: NoteKind, messages: &[String], verbosity: Verbosity) -> String {
    let mut shown = verbosity.limit(NOTES_OF_A_KIND);
    if kind == NoteKind::Skipped && messages.len() > shown {
        shown = SKIPPED_OF_MANY;
    }
    let mut text = String::new();
    for message in messages.iter().take(shown) {
        text += &note(kind, message);
    }
    if messages.len() > shown {
        let more = messages.len() - shown;
        text += &note(kind, &format!("and {more} more; -v shows them all"));
    }
    text
}
