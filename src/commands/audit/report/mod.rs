//! The report of an audit: what became of each mutant, and what each case is good for.
//!
//! These types are its JSON, and all text in them is already escaped. The [`Envelope`] and the
//! frame of the web page are those of every other report.

pub mod html;
pub mod terminal;

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

use crate::model::{Notes, Problem, Result, Verdict};
use crate::report::{Conclusion, Envelope, json};
use crate::session::publish::{Document, Format};

/// How many of a problem's gaps the terminal shows with their inputs.
pub const GAPS_IN_FULL: usize = 3;

pub struct AuditReport {
    envelope: Envelope,
    /// Whether more time would find nothing more.
    pub complete: bool,
    pub problems: Vec<ProblemAudit>,
}

/// An audit's JSON differs from a run's in two fields of the envelope: it always has
/// `interrupted`, and never `strict`.
#[derive(Serialize)]
struct AuditJson<'a> {
    #[serde(flatten)]
    envelope: Envelope,
    command: &'static str,
    interrupted: Option<u8>,
    complete: bool,
    problems: &'a [ProblemAudit],
}

#[derive(Default, Serialize)]
pub struct ProblemAudit {
    pub name: String,
    /// The solution that was mutated. It is empty if the time ran out before one was chosen.
    pub solution: String,
    pub complete: bool,
    pub case_count: usize,
    /// Whether a validator has accepted the new inputs, and not only a generator made them.
    pub validated: bool,
    pub mutants: Vec<MutantReport>,
    /// The problem's own wrong solutions.
    pub submissions: Vec<SubmissionRole>,
    /// This is empty until the cases have been weighed.
    pub cases: Vec<CaseRole>,
    pub subtask_fits: Vec<SubtaskFit>,
    #[serde(skip)]
    pub sources: Vec<SourceListing>,
}

#[derive(Serialize)]
pub struct MutantReport {
    pub file: String,
    pub line: usize,
    pub mistake: &'static str,
    pub changes: Vec<Change>,
    pub fate: Fate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_caught_by: Option<String>,
    /// Whether it is unproved, and has yet to meet some of the new inputs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub search_unfinished: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<GapReport>,
}

/// What became of a mutant, with the most notable first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// It passes every case, and fails on a valid input.
    Gap,
    /// It passes every case, and may be correct.
    Unproved,
    Caught,
    Untried,
    /// Its executable is that of the solution, or of an earlier mutant.
    SameBinary,
    NotCompiled,
}

#[derive(Serialize)]
pub struct Change {
    pub line: usize,
    pub before: String,
    pub after: String,
}

#[derive(Serialize)]
pub struct GapReport {
    pub verdict: Verdict,
    pub message: String,
    /// Where the input came from, before it was shrunk.
    pub origin: String,
    pub input: Passage,
    /// What the accepted solution prints.
    pub answer: Passage,
    /// What the mutant prints.
    pub output: Passage,
    /// The changed source file, whole.
    pub mutant_file: String,
    pub saved_as: Option<String>,
}

/// A few lines of a file.
#[derive(Serialize)]
pub struct Passage {
    pub file: String,
    pub first_line: usize,
    pub lines: Vec<String>,
    /// How many lines the whole file has.
    pub line_count: usize,
}

#[derive(Serialize)]
pub struct SubmissionRole {
    pub name: String,
    pub caught: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_caught_by: Option<String>,
}

#[derive(Serialize)]
pub struct CaseRole {
    pub name: String,
    /// The wrong solutions that no other case catches: submissions by name, mutants by place.
    pub alone_catches: Vec<String>,
}

/// A case that lies in a hard subtask, and is within the limits of an easier one.
#[derive(Clone, Serialize, Deserialize)]
pub struct SubtaskFit {
    pub case: String,
    pub subtask: String,
    pub fits: String,
}

pub struct SourceListing {
    pub file: String,
    pub lines: Vec<String>,
}

impl AuditReport {
    pub fn new(
        problems: Vec<ProblemAudit>,
        notes: Notes,
        interrupted: Option<u8>,
        elapsed_ms: f64,
    ) -> Self {
        Self {
            complete: notes.errors.is_empty() && problems.iter().all(|problem| problem.complete),
            envelope: Envelope {
                interrupted,
                elapsed_ms,
                ..Envelope::new(notes)
            },
            problems,
        }
    }

    pub fn count(&self, fate: Fate) -> usize {
        self.problems
            .iter()
            .map(|problem| problem.count(fate))
            .sum()
    }

    pub fn exit_status(&self) -> u8 {
        let conclusion = if self.count(Fate::Gap) > 0 {
            Conclusion::Failed
        } else if self.complete {
            Conclusion::Passed
        } else {
            Conclusion::Unfinished
        };
        self.status_for(conclusion)
    }

    pub fn to_json(&self) -> Result<Vec<u8>> {
        json::render(&AuditJson {
            envelope: Envelope {
                interrupted: None,
                strict: false,
                ..self.envelope.clone()
            },
            command: "audit",
            interrupted: self.interrupted,
            complete: self.complete,
            problems: &self.problems,
        })
    }
}

impl Deref for AuditReport {
    type Target = Envelope;

    fn deref(&self) -> &Envelope {
        &self.envelope
    }
}

impl DerefMut for AuditReport {
    fn deref_mut(&mut self) -> &mut Envelope {
        &mut self.envelope
    }
}

impl Document for AuditReport {
    fn update_ok(&mut self) {
        self.ok = self.exit_status() == 0;
    }

    /// `audit` has flags for these two formats only.
    fn render(&self, format: Format) -> Result<Vec<u8>> {
        match format {
            Format::Html => Ok(html::render(self).into_bytes()),
            _ => self.to_json(),
        }
    }
}

impl ProblemAudit {
    pub fn unstarted(problem: &Problem) -> Self {
        Self {
            name: problem.name.clone(),
            case_count: problem.cases.len(),
            ..Self::default()
        }
    }

    pub fn with_fate(&self, fate: Fate) -> impl Iterator<Item = &MutantReport> {
        self.mutants
            .iter()
            .filter(move |mutant| mutant.fate == fate)
    }

    pub fn count(&self, fate: Fate) -> usize {
        self.with_fate(fate).count()
    }

    pub fn has_saved_cases(&self) -> bool {
        let mut gaps = self.mutants.iter().flat_map(|mutant| &mutant.gap);
        gaps.any(|gap| gap.saved_as.is_some())
    }
}

impl MutantReport {
    /// Such as `main.cpp:12`.
    pub fn place(&self) -> String {
        let name = self.file.rsplit(std::path::is_separator).next();
        format!("{}:{}", name.unwrap_or_default(), self.line)
    }
}

impl CaseRole {
    pub fn new(name: &str, mutants: &[MutantReport], submissions: &[SubmissionRole]) -> Self {
        let mut alone_catches = Vec::new();
        for submission in submissions {
            if submission.only_caught_by.as_deref() == Some(name) {
                alone_catches.push(submission.name.clone());
            }
        }
        for mutant in mutants {
            if mutant.only_caught_by.as_deref() == Some(name) {
                alone_catches.push(mutant.place());
            }
        }
        Self {
            name: name.to_owned(),
            alone_catches,
        }
    }
}

impl Passage {
    /// Its lines, with a line for what is left out at either end.
    fn shown(&self) -> Vec<String> {
        let mut shown = Vec::new();
        if self.first_line > 1 {
            shown.push(format!("… from line {}", self.first_line));
        }
        shown.extend_from_slice(&self.lines);
        let left = self
            .line_count
            .saturating_sub(self.first_line - 1 + self.lines.len());
        if left > 0 {
            shown.push(format!("… {left} more"));
        }
        if shown.is_empty() {
            shown.push("(nothing)".to_owned());
        }
        shown
    }
}
