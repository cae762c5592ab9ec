//! Builds programs, runs them on cases, and scores the results.
//!
//! The engine knows no command and no format. What a format decides is data on the
//! [`Problem`](crate::model::Problem), and what a command decides is in [`RunOptions`] and in which
//! of the engine's steps its workflow calls:
//!
//! - [`Engine::build`] builds the programs.
//! - [`Engine::check_inputs`] runs the validators.
//! - [`Engine::judge`] judges every submission, and [`advise`] weighs the time limit.
//! - [`Engine::produce`] collects one program's outputs.
//! - [`Engine::search`] looks for the first of many attempts that finds something.

mod assess;
mod checks;
mod cutoff;
mod duplicates;
mod evidence;
mod executor;
mod expectation;
mod grader;
mod groups;
mod inputs;
mod judging;
mod junk;
mod outcome;
mod pool;
mod produce;
mod programs;
mod queue;
mod reuse;
mod schedule;
mod score;
mod search;
mod submission_run;
#[cfg(test)]
mod tests;
mod timing;
mod trust;

use std::sync::Arc;
use std::time::Instant;

use crate::build::Builder;

pub use assess::assess;
pub use checks::{Checks, Usable};
pub use cutoff::{Cutoffs, StopPolicy};
pub use executor::{judge_trial, observe_trial, run_trial};
pub use expectation::Miss;
pub use groups::GroupTree;
pub use inputs::{InputFindings, is_unmade};
pub use outcome::*;
pub use pool::Pool;
pub use programs::{BuildRequest, Programs};
pub use reuse::{ProblemKey, Reuse, Snapshot, judge_identity};
pub use score::ScoreFault;
pub use search::Search;
pub use timing::{TimeAdvice, TimedRun, advise};

pub struct Engine {
    pub pool: Pool,
    pub builder: Builder,
    pub observer: Observer,
    pub reuse: Reuse,
    /// Whether passing cases keep their evidence too, and none of it is cut short.
    pub shows_everything: bool,
    /// Reports count their time from here, so that it includes the making of cases.
    pub started: Instant,
}

/// What a command decides about a run.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    pub stop: StopPolicy,
    /// Whether no more cases start once a correct solution has failed.
    pub fail_fast: bool,
    /// Whether a submission that may time out runs past the limit, to show by how much.
    pub measure_timeouts: bool,
    /// Whether results are stored and reused when the user has not said.
    pub reuses_by_default: bool,
}

/// Progress, for whoever shows it. Workers never print.
pub enum Event {
    /// A stage begins, with this many steps.
    Begin(&'static str, usize),
    Step {
        failed: bool,
    },
    /// Nothing is under way, and the terminal is free.
    End,
}

pub type Observer = Arc<dyn Fn(Event) + Send + Sync>;

impl Engine {
    pub fn notify(&self, event: Event) {
        (self.observer)(event);
    }
}
