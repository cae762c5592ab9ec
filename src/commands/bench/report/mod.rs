//! The report of a bench: each problem's timings, and each solution's growth and failures.
//!
//! These types are its JSON, and all text in them is already escaped. [`terminal`] puts them into
//! words and tables, which [`html`] and [`github`] show too, so that all three say the same.

mod github;
mod html;
pub mod terminal;

use std::ops::{Deref, DerefMut};

use serde::Serialize;

use super::curve::{Ending, Fit, Point};
use super::statistics::{Ratio, Spread};
use crate::inputs::Size;
use crate::model::units::{KIB, millis};
use crate::model::{Notes, Problem, Result, Shape, Verdict};
use crate::report::style::short_number;
use crate::report::{CaseReport, Conclusion, Envelope, json};
use crate::session::publish::{Document, Format};

/// On a shorter run, most of the time goes to starting the process.
pub const TOO_SHORT_MS: f64 = 5.0;

#[derive(Serialize)]
pub struct BenchReport {
    #[serde(flatten)]
    envelope: Envelope,
    command: &'static str,
    /// Whether everything was tried, and every comparison is clear.
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Against>,
    pub problems: Vec<ProblemBench>,
}

#[derive(Serialize)]
pub struct Against {
    pub revision: String,
    pub commit: String,
    /// As a fraction.
    pub tolerance: f64,
}

#[derive(Serialize)]
pub struct ProblemBench {
    pub name: String,
    pub complete: bool,
    /// It includes the machine's time factor, and no language's.
    pub time_limit_ms: f64,
    pub memory_limit_kib: u64,
    pub case_count: usize,
    pub cases_run: usize,
    pub solutions: Vec<SolutionReport>,
    pub measurements: Vec<Measurement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

#[derive(Default, Serialize)]
pub struct SolutionReport {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_factor: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compile_error: Option<String>,
    pub failures: Vec<Failure>,
    pub growth: Option<GrowthReport>,
}

#[derive(Serialize)]
pub struct Failure {
    #[serde(flatten)]
    pub result: CaseReport,
    pub generated: bool,
    /// After a wrong answer on a generated input, the solution that gave the expected one.
    pub answered_by: Option<String>,
    /// Whether that solution may be the wrong one.
    pub disputed: bool,
    pub add_command: Option<String>,
}

/// How today's version compares with the earlier one, with the gravest last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Within,
    Unclear,
    Slower,
}

/// The solutions' turns on one input.
#[derive(Serialize)]
pub struct Measurement {
    pub input: String,
    pub generated: bool,
    pub timings: Vec<Timing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

#[derive(Serialize)]
pub struct Timing {
    pub solution: String,
    pub runs: usize,
    /// Whether its output was compared with an answer.
    pub checked: bool,
    /// Whether every run was stopped, so that it needs more than these times.
    pub stopped: bool,
    pub cpu_ms: Spread,
    pub memory_kib: Spread,
    /// Its time against that of the first timing.
    pub ratio: Option<Ratio>,
}

#[derive(Serialize)]
pub struct GrowthReport {
    /// The worst shape, which all but `points` is about.
    pub shape: &'static str,
    #[serde(flatten)]
    pub fit: Fit,
    pub largest_fit: Option<PointReport>,
    pub reach: Reach,
    pub points: Vec<PointReport>,
}

/// What is known beyond the largest input that has passed.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// It is the largest that can be generated, and every other shape has passed too.
    All,
    /// A larger one fails, and this is near it in size or near the limit in time.
    Near,
    AtLeast,
}

#[derive(Serialize)]
pub struct PointReport {
    pub shape: &'static str,
    /// Whether it lies on the curve that the growth is named from.
    pub worst: bool,
    /// Such as `n = 2*10^5, m = 500`, and the greatest of those numbers.
    pub sizes: String,
    pub size: f64,
    pub ending: Ending,
    pub cpu_ms: f64,
    pub memory_kib: u64,
    pub checked: bool,
}

impl BenchReport {
    pub fn new(notes: Notes) -> Self {
        Self {
            envelope: Envelope::new(notes),
            command: "bench",
            complete: false,
            against: None,
            problems: Vec::new(),
        }
    }

    /// Makes sure that no bench passes without having run anything.
    pub fn conclude(&mut self) {
        if self.problems.is_empty() && self.exit_status() == 0 {
            let verb = if self.against.is_some() {
                "compared"
            } else {
                "timed"
            };
            self.notes.errors.push(format!("nothing was {verb}"));
        }
        let is_whole = self.notes.errors.is_empty() && self.interrupted.is_none();
        self.complete = is_whole && self.problems.iter().all(|problem| problem.complete);
    }

    pub fn exit_status(&self) -> u8 {
        self.status_for(if self.problems.iter().any(ProblemBench::has_failed) {
            Conclusion::Failed
        } else if self.complete {
            Conclusion::Passed
        } else {
            Conclusion::Unfinished
        })
    }
}

impl Deref for BenchReport {
    type Target = Envelope;

    fn deref(&self) -> &Envelope {
        &self.envelope
    }
}

impl DerefMut for BenchReport {
    fn deref_mut(&mut self) -> &mut Envelope {
        &mut self.envelope
    }
}

impl Document for BenchReport {
    fn update_ok(&mut self) {
        self.ok = self.exit_status() == 0;
    }

    /// `bench` has flags for these two formats only.
    fn render(&self, format: Format) -> Result<Vec<u8>> {
        match format {
            Format::Html => Ok(html::render(self).into_bytes()),
            _ => json::render(self),
        }
    }
}

impl ProblemBench {
    pub fn new(problem: &Problem) -> Self {
        Self {
            name: problem.name.clone(),
            complete: true,
            time_limit_ms: millis(problem.limits.time),
            memory_limit_kib: problem.limits.memory / KIB,
            case_count: problem.cases.len(),
            cases_run: 0,
            solutions: Vec::new(),
            measurements: Vec::new(),
            change: None,
        }
    }

    /// Such as `3 of 40 cases`.
    pub fn cases_left(&self) -> String {
        format!(
            "{} of {} cases",
            self.case_count - self.cases_run,
            self.case_count
        )
    }

    pub fn has_failed(&self) -> bool {
        self.change == Some(Change::Slower) || self.solutions.iter().any(SolutionReport::has_failed)
    }
}

impl SolutionReport {
    pub fn has_failed(&self) -> bool {
        self.compile_error.is_some() || !self.failures.is_empty()
    }
}

impl Failure {
    /// Whether the solution is wrong, and not only too small for the input. A crash on a large
    /// generated input most often means that a stack or an array is full.
    pub fn is_wrong(&self) -> bool {
        match self.result.verdict {
            Verdict::WrongAnswer => true,
            Verdict::RuntimeError => !self.generated,
            _ => false,
        }
    }
}

impl PointReport {
    pub fn new(point: &Point, shape: Shape, worst: bool) -> Self {
        Self {
            shape: shape.name(),
            worst,
            sizes: describe_sizes(&point.sizes),
            size: point.size(),
            ending: point.ending,
            cpu_ms: point.ms,
            memory_kib: point.memory / KIB,
            checked: point.is_checked,
        }
    }
}

pub fn describe_sizes(sizes: &[Size]) -> String {
    if sizes.is_empty() {
        return "an input".to_owned();
    }
    let describe =
        |size: &Size| format!("{} = {}", size.name, short_number(&size.value.to_string()));
    Vec::from_iter(sizes.iter().map(describe)).join(", ")
}
