//! The report of an audit: what became of each mutant, and what each case is good for.
//!
//! These types are its JSON, and all text in them is already escaped. The [`Envelope`] and the
//! web page are those of every other report.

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
    /// Whether a spec or a validator has accepted the new inputs, and not only a generator made them.
    pub validated: bool,
    pub mutants: Vec<MutantReport>,
    /// The problem's own wrong solutions.
    pub submissions: Vec<SubmissionRole>,
    /// This is empty until the cases have been weighed.
    pub cases: Vec<CaseRole>,
    pub subtask_fits: Vec<SubtaskFit>,
    /// The bounds that no case reaches.
    pub bounds: Vec<BoundReport>,
    pub disagreements: Vec<Disagreement>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<GapReport>,
}

#[derive(Serialize, Deserialize)]
pub struct BoundReport {
    /// The spec's group whose cases miss it. With none, all the cases do.
    pub group: Option<String>,
    /// The equality that no case meets, such as `n = 2*10^5`.
    pub bound: String,
    /// The least and the greatest value in the cases, if the bound is on a single variable or sum.
    pub reached: Option<[String; 2]>,
    /// The file of a valid input that reaches it.
    pub input: Option<String>,
    /// Why no case could be made for it.
    pub obstacle: Option<String>,
    /// Whether the obstacle is that an accepted solution fails on `input`.
    pub is_gap: bool,
    pub saved_as: Option<String>,
}

/// Another accepted solution, and the file of a valid input that it answers differently.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Disagreement {
    pub solution: String,
    pub input_bytes: usize,
    pub input: String,
}

#[derive(Serialize)]
pub struct CaseRole {
    pub name: String,
    /// The wrong solutions that no other case catches: submissions by name, mutants by place.
    pub alone_catches: Vec<String>,
}

/// A case that lies in a hard subtask, and is within the limits of an easier one.
#[derive(Serialize)]
pub struct SubtaskFit {
    pub case: String,
    pub subtask: String,
    pub fits: String,
}

#[derive(Serialize)]
pub struct SourceListing {
    pub file: String,
    pub lines: Vec<String>,
}

impl AuditReport {
    /// `results` has each problem's audit, unless that failed, and its notes.
    pub fn new(results: Vec<(Option<ProblemAudit>, Notes)>, notes: Notes) -> Self {
        let mut envelope = Envelope::new(notes);
        let mut problems: Vec<ProblemAudit> = Vec::new();
        for (audit, notes) in results {
            problems.extend(audit);
            envelope.add_notes(notes);
        }
        Self {
            complete: envelope.notes.errors.is_empty() && problems.iter().all(|it| it.complete),
            envelope,
            problems,
        }
    }

    pub fn count(&self, fate: Fate) -> usize {
        self.problems.iter().map(|it| it.count(fate)).sum()
    }

    pub fn gap_count(&self) -> usize {
        self.problems.iter().map(ProblemAudit::gap_count).sum()
    }

    pub fn exit_status(&self) -> u8 {
        let conclusion = if self.gap_count() > 0 {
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

    /// Besides wrong solutions that pass, this counts the inputs that an accepted one fails on.
    pub fn gap_count(&self) -> usize {
        let at_bounds = self.bounds.iter().filter(|bound| bound.is_gap);
        let of_submissions = self.submissions.iter().flat_map(|one| &one.gap);
        let others = of_submissions.count() + at_bounds.count() + self.disagreements.len();
        self.count(Fate::Gap) + others
    }

    /// For each input that `--save` can add, whether it has.
    pub fn saved_states(&self) -> impl Iterator<Item = bool> {
        let bounds = self.bounds.iter().filter(|it| it.obstacle.is_none());
        let files = bounds.map(|bound| &bound.saved_as);
        let gaps = self.mutants.iter().flat_map(|mutant| &mutant.gap);
        let gaps = gaps.chain(self.submissions.iter().flat_map(|one| &one.gap));
        let files = files.chain(gaps.map(|gap| &gap.saved_as));
        files.map(Option::is_some)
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
    /// How many lines of the file come after it.
    fn lines_left(&self) -> usize {
        let end = self.first_line - 1 + self.lines.len();
        self.line_count.saturating_sub(end)
    }

    /// Its lines, with a line for what is left out at either end.
    fn shown(&self) -> Vec<String> {
        let mut shown = Vec::new();
        if self.first_line > 1 {
            shown.push(format!("… from line {}", self.first_line));
        }
        shown.extend_from_slice(&self.lines);
        let left = self.lines_left();
        if left > 0 {
            shown.push(format!("… {left} more"));
        }
        if shown.is_empty() {
            shown.push("(nothing)".to_owned());
        }
        shown
    }
}
