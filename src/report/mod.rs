//! The report of a run, and the formats that every command shares.
//!
//! A command judges, and then turns what the engine found into one [`Report`] (`convert`). Every
//! format is a function of that value alone: [`terminal`], [`json`], [`junit`], [`html`] and
//! [`github`]. So `merge` can read a saved JSON report back and show it in any of them. Nothing
//! here writes a file, which is the job of `session::publish`.
//!
//! All text in a report has had its control characters escaped on the way in, so a format only
//! escapes what is special to that format.
//!
//! `audit` reports on mutants and has a type of its own. What the two kinds share is the
//! [`Envelope`], which also decides the exit status, and the web page.

mod checks;
pub mod class;
mod convert;
pub mod diff;
pub mod failure;
pub mod finding;
pub mod github;
pub mod html;
pub mod json;
pub mod junit;
mod progress;
#[cfg(test)]
mod schema;
pub mod screen;
pub mod style;
pub mod table;
pub mod terminal;
mod types;

use serde::{Deserialize, Serialize};

use crate::model::Notes;
pub use progress::Progress;
pub use types::*;

/// What every report says about its run, whatever the results are.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Envelope {
    /// The version of this format.
    pub schema: u32,
    /// Whether the exit status is 0.
    pub ok: bool,
    #[serde(default, flatten)]
    pub notes: Notes,
    /// The signal that ended the run early.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interrupted: Option<u8>,
    /// Whether warnings and anything skipped make the exit status 1.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
    #[serde(default)]
    pub elapsed_ms: f64,
    /// The machine's factor, by which every time limit was multiplied, unless it is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_factor: Option<f64>,
}

/// A time factor as a report holds it.
pub fn unless_one(factor: f64) -> Option<f64> {
    (factor != 1.0).then_some(factor)
}

/// What the results of a report come to, apart from its envelope.
#[derive(Clone, Copy, PartialEq)]
pub enum Conclusion {
    Passed,
    /// Nothing has failed so far, and more time might change that.
    Unfinished,
    Failed,
    NotJudged,
}

impl Envelope {
    pub const SCHEMA: u32 = 1;

    pub fn new(notes: Notes) -> Self {
        Self {
            schema: Self::SCHEMA,
            notes,
            ..Self::default()
        }
    }

    /// The exit status of a run whose results come to `conclusion`.
    pub fn status_for(&self, conclusion: Conclusion) -> u8 {
        let has_remarks = !self.notes.warnings.is_empty() || !self.notes.skipped.is_empty();
        let is_in_doubt = has_remarks || conclusion == Conclusion::Unfinished;
        match self.lenient_status_for(conclusion) {
            0 if self.strict && is_in_doubt => 1,
            status => status,
        }
    }

    /// The exit status without `--strict`.
    fn lenient_status_for(&self, conclusion: Conclusion) -> u8 {
        if let Some(signal) = self.interrupted {
            return signal.saturating_add(128);
        }
        if !self.notes.errors.is_empty() {
            return 2;
        }
        match conclusion {
            Conclusion::Passed | Conclusion::Unfinished => 0,
            Conclusion::Failed => 1,
            Conclusion::NotJudged => 2,
        }
    }

    /// Adds the notes that are not there already, as they may be in a report that was read back.
    pub fn add_notes(&mut self, more: Notes) {
        add_new(&mut self.notes.errors, more.errors);
        add_new(&mut self.notes.warnings, more.warnings);
        add_new(&mut self.notes.skipped, more.skipped);
    }

    /// As [`Self::add_notes`], for warnings alone.
    pub fn add_warnings(&mut self, more: Vec<String>) {
        add_new(&mut self.notes.warnings, more);
    }
}

fn add_new(all: &mut Vec<String>, mut more: Vec<String>) {
    more.retain(|note| !all.contains(note));
    all.extend(more);
}
