//! Every report as one self-contained web page.
//!
//! There is one frame, one style sheet and one script, and a policy that lets the page load nothing.
//! A [`Page`] puts its results into the frame as JSON, and the script draws only what is on view, so
//! that a class of hundreds opens quickly.
//!
//! The files of `script/` do all that reports share: the address, the keyboard, tables, plots, the
//! panel and printing. What a report adds is its data and a view, a short script that lays that data
//! out. `View` in `script/page.js` says what a view must offer. `results.rs` has the view of runs,
//! `verify` and classes, and `audit` and `bench` keep theirs in their own folders.

mod details;
mod results;

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::style::plain;
use super::terminal;
use crate::model::Notes;
pub use details::{Details, Part, case_parts};
pub use results::render;

const SHARED_SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("script/elements.js"),
    include_str!("script/address.js"),
    include_str!("script/selection.js"),
    include_str!("script/tables.js"),
    include_str!("script/plot.js"),
    include_str!("script/panel.js"),
    include_str!("script/page.js"),
);

pub struct Page<'a> {
    pub command: Value,
    pub exit_status: u8,
    /// Whether more time would find nothing more.
    pub is_complete: bool,
    /// The last line on the terminal.
    pub summary: &'a str,
    pub notes: &'a Notes,
    /// The script that lays out `results`. It ends by calling `start`.
    pub view: &'static str,
    pub results: Value,
    pub details: Details,
}

/// A class of the style sheet that gives a colour.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Good,
    Bad,
    Caution,
    Advice,
}

impl Page<'_> {
    pub fn render(self) -> String {
        let (outcome, tone) = match self.exit_status {
            0 if !self.is_complete => ("UNFINISHED".to_owned(), Tone::Caution),
            0 => (plain(&terminal::outcome(0)), Tone::Good),
            status => (plain(&terminal::outcome(status)), Tone::Bad),
        };
        // The outcome has a badge of its own.
        let summary = plain(self.summary);
        let summary = summary.trim_start_matches(&format!("{outcome}: "));
        let data = json!({
            "command": self.command,
            "outcome": outcome,
            "tone": tone,
            "summary": summary.trim_end(),
            "notes": self.notes,
            "results": self.results,
        });
        format!(
            include_str!("frame.html"),
            style = include_str!("page.css"),
            data = inert(&data.to_string()),
            details = inert(&self.details.into_lines()),
            script = [SHARED_SCRIPT, self.view].concat(),
        )
    }
}

/// The same JSON, unable to end its `<script>` element or to hold a workflow command.
fn inert(json: &str) -> String {
    json.replace('<', "\\u003c").replace("##[", "##\\u005b")
}

/// The rows of one of the terminal's tables, without their colours.
pub fn plain_rows(rows: &[Vec<String>]) -> Vec<Vec<String>> {
    let plain_row = |row: &Vec<String>| row.iter().map(|cell| plain(cell)).collect();
    rows.iter().map(plain_row).collect()
}

/// Keeps each distinct string once, numbered in the order in which they were first seen.
#[derive(Default)]
struct Interner {
    items: Vec<String>,
    indices: HashMap<String, usize>,
}

impl Interner {
    fn index_of(&mut self, item: &str) -> usize {
        if let Some(&index) = self.indices.get(item) {
            return index;
        }
        self.indices.insert(item.to_owned(), self.items.len());
        self.items.push(item.to_owned());
        self.items.len() - 1
    }
}
