//! What the panel shows of a selected result, as a list of parts that `script/panel.js` draws.

use serde::Serialize;
use serde_json::json;

use super::{Interner, Tone};
use crate::cache::without_cache_folders;
use crate::model::units::show_score;
use crate::model::{Award, Evidence, Excerpt, Verdict};
use crate::report::CaseReport;
use crate::report::diff::{self, Kind, Row};

#[derive(Serialize)]
#[serde(tag = "kind", content = "content", rename_all = "lowercase")]
pub enum Part {
    /// A message in its verdict's colour. An empty one stands for the verdict's meaning.
    Verdict(Verdict, String),
    Note(Tone, String),
    Heading(String),
    /// Small print.
    Remark(String),
    /// A title, and the numbered lines of a file or a diff.
    Lines(&'static str, Vec<Row>),
    /// A title, and text as a program wrote it or as a shell takes it.
    Code(&'static str, String),
    /// What each file is, and its path. They are folded away, since many lie in the cache.
    Files(Vec<(&'static str, String)>),
}

impl Part {
    /// `lines` are a file's from line `first` on, and `is_cut` says whether more follow.
    pub fn excerpt(title: &'static str, first: u64, lines: &[String], is_cut: bool) -> Self {
        let note = |text: &str| Row {
            kind: Kind::Note,
            number: None,
            text: text.to_owned(),
        };
        let mut rows = Vec::new();
        for (number, line) in (first..).zip(lines) {
            rows.push(Row {
                kind: Kind::Same,
                number: Some(number),
                text: line.clone(),
            });
        }
        if is_cut {
            rows.push(note("…"));
        } else if rows.is_empty() {
            rows.push(note("(empty)"));
        }
        Self::Lines(title, rows)
    }
}

/// The details of all the results on a page. Students fail alike, so each is stored once.
#[derive(Default)]
pub struct Details(Interner);

impl Details {
    /// Returns the number by which a view asks for these parts.
    pub fn add(&mut self, parts: &[Part]) -> usize {
        self.0.index_of(&json!(parts).to_string())
    }

    /// Each has a line of its own, so that the page parses only those that it shows.
    pub(super) fn into_lines(self) -> String {
        self.0.items.join("\n")
    }
}

/// The message of a case, and whatever evidence there is.
pub fn case_parts(case: &CaseReport) -> Vec<Part> {
    let mut parts = vec![Part::Verdict(case.verdict, case.message.clone())];
    if let Some(hint) = &case.hint {
        parts.push(Part::Note(Tone::Advice, format!("Hint: {hint}")));
    }
    let remarks = remarks(case);
    if !remarks.is_empty() {
        parts.push(Part::Remark(remarks.join(" · ")));
    }
    if let Some(evidence) = &case.evidence {
        parts.extend(evidence_parts(evidence));
    }
    parts
}

fn remarks(case: &CaseReport) -> Vec<String> {
    let mut remarks = Vec::new();
    for (applies, remark) in [
        (case.near_limit, "near a limit"),
        (case.rerun_alone, "rerun alone"),
        (case.cached, "reused from an earlier run"),
    ] {
        if applies {
            remarks.push(remark.to_owned());
        }
    }
    if let Some(award) = case.award {
        remarks.push(match award {
            Award::Fraction(share) => format!("{}% of the marks", show_score(share * 100.0)),
            Award::Points(points) => format!("{} points", show_score(points)),
        });
    }
    remarks
}

fn evidence_parts(evidence: &Evidence) -> Vec<Part> {
    let start = |title, excerpt: &Excerpt| Part::excerpt(title, 1, &excerpt.lines, excerpt.cut);
    let mut parts = Vec::new();
    for (title, text) in [
        ("At", &evidence.source_line),
        ("Arguments", &evidence.arguments),
        ("Data files", &evidence.data_files),
    ] {
        if let Some(text) = text {
            parts.push(Part::Code(title, without_cache_folders(text)));
        }
    }
    parts.push(start("Input", &evidence.input));
    if let Some(diff) = &evidence.diff {
        parts.push(Part::Lines("− Expected  + Output", diff::rows(diff)));
    }
    if !evidence.output.lines.is_empty() {
        parts.push(start("Output", &evidence.output));
    }
    let dialogue = "Dialogue: < to the solution, > from it";
    parts.extend(ending(dialogue, &evidence.conversation));
    parts.extend(ending("Standard error", &evidence.stderr));
    if let Some(command) = &evidence.rerun {
        parts.push(Part::Code("Run it again", command.clone()));
    }
    let mut files = vec![("Input", evidence.input_file.clone())];
    files.extend(evidence.answer_file.clone().map(|file| ("Answer", file)));
    files.extend(evidence.output_file.clone().map(|file| ("Output", file)));
    parts.push(Part::Files(files));
    parts
}

/// The last lines of a stream, if it has any.
fn ending(title: &'static str, excerpt: &Excerpt) -> Option<Part> {
    if excerpt.lines.is_empty() {
        return None;
    }
    let lead = if excerpt.cut { "…\n" } else { "" };
    let text = without_cache_folders(&excerpt.lines.join("\n"));
    Some(Part::Code(title, format!("{lead}{text}")))
}
