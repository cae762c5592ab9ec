//! Builds programs, runs them on cases, and scores the results.
//!
//! The engine knows no command and no format. What a format decides is data on the
//! [`Problem`](crate::model::Problem), and what a command decides is in [`RunOptions`] and in which
//! of the engine's steps it calls:
//!
//! | Step | What it does | Module |
//! |---|---|---|
//! | [`Engine::build`] | Builds programs in parallel | `programs` |
//! | [`Engine::generate_cases`] | Makes the files of the cases that have a recipe | [`generate`] |
//! | [`Engine::check_inputs`] | Checks the cases by the input spec and the validators | `validation`, `spec`, `checks` |
//! | [`Engine::judge`] | Judges every submission on every case | `judging` |
//! | [`Engine::produce`] | Collects one program's outputs | `judging` |
//! | [`Engine::build_jury`] | Generates, validates, answers, tries and shrinks one input | `jury` |
//! | [`Engine::search`] | Finds the first of many attempts that fails | `pool` |
//!
//! Judging is the largest step. Each problem goes through it in one of the `lanes`. A
//! `submission_run` holds what one submission has so far. The `queue` hands its cases to the workers,
//! less those that a failure makes needless (`cutoff`) and those with a stored result (`reuse`), and
//! `schedule` reruns doubtful time-outs alone. Then `score` adds the results up by `groups`, and
//! `assess` compares them with what was expected. The `outcome` is that of judging one case at a
//! time, however many workers there are.

mod assess;
mod checks;
mod cutoff;
mod evidence;
pub mod generate;
mod grader;
mod groups;
mod judging;
mod jury;
mod lanes;
mod outcome;
mod pool;
mod programs;
mod queue;
mod reuse;
mod schedule;
mod score;
mod spec;
mod submission_run;
#[cfg(test)]
mod tests;
mod timing;
mod validation;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::build::{BuildOptions, Builder};
use crate::cache::Cache;
use crate::exec::Interrupt;
use crate::model::Result;
pub use assess::{Miss, assess};
pub use cutoff::{Cutoffs, StopPolicy};
pub use groups::GroupTree;
pub use jury::{Jury, Shrink, ShrinkEnding, Shrunk, has_plain_checker, last_words, write_case};
pub use outcome::*;
pub use pool::{Pool, Search};
pub use programs::{BuildRequest, Programs};
pub use reuse::{Memo, ProblemKey, Reuse, Snapshot};
pub use schedule::{judge_trial, run_trial};
pub use score::ScoreFault;
pub use spec::{GroupCoverage, InputSpec};
pub use timing::{TimeAdvice, TimedRun, advise, limit_for_new_inputs};
pub use validation::{InputFindings, JUNK, is_unmade};

/// The workers, the builder and the cache of one run. Nothing about it changes once it is made.
#[derive(Clone)]
pub struct Engine {
    pool: Arc<Pool>,
    interrupt: Interrupt,
    builder: Builder,
    observer: Observer,
    reuse: Reuse,
    shows_everything: bool,
    started: Instant,
}

/// What holds for all the steps that an engine takes.
pub struct EngineOptions {
    /// How many programs may run at once.
    pub jobs: usize,
    /// Once this is set, programs are killed and no more are started.
    pub interrupt: Interrupt,
    pub observer: Observer,
    pub reuse: Reuse,
    /// Whether passing cases keep their evidence too, and none of it is cut short.
    pub shows_everything: bool,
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
    /// Whether a case that lacks its expected output is run, to show what comes of it.
    pub runs_unanswered: bool,
    /// Whether the first problem leaves the making of precompiled headers to later ones.
    pub hurries_first: bool,
}

/// Progress, for whoever shows it. Workers never print.
pub enum Event<'a> {
    /// A stage begins, with this many steps.
    Begin(&'static str, usize),
    /// The stage goes on under this name.
    Rename(&'static str),
    /// This many of the stage's steps turn out not to be needed.
    Spare(usize),
    Step {
        failed: bool,
    },
    /// The observer must call this, with the terminal free while it does.
    Print(&'a dyn Fn()),
    /// Nothing is under way, and the terminal is free.
    End,
}

pub type Observer = Arc<dyn Fn(Event<'_>) + Send + Sync>;

impl Engine {
    pub fn new(builder: Builder, options: EngineOptions) -> Result<Self> {
        Ok(Self {
            pool: Arc::new(Pool::new(options.jobs, &options.interrupt)?),
            interrupt: options.interrupt,
            builder,
            observer: options.observer,
            reuse: options.reuse,
            shows_everything: options.shows_everything,
            started: Instant::now(),
        })
    }

    /// An engine on the same workers and cache, which builds solutions in another way.
    pub fn with_build_options(&self, change: impl FnOnce(&mut BuildOptions)) -> Self {
        Self {
            builder: self.builder.with_options(change),
            ..self.clone()
        }
    }

    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    pub fn builder(&self) -> &Builder {
        &self.builder
    }

    pub fn cache(&self) -> &Cache {
        self.builder.cache()
    }

    pub fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    pub fn shows_everything(&self) -> bool {
        self.shows_everything
    }

    /// The time since the engine was made, which includes the making of cases.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn notify(&self, event: Event<'_>) {
        (self.observer)(event);
    }
}
