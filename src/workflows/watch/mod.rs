//! `watch`: grades again on every save.

mod round;
mod watcher;

use std::time::{Duration, Instant};

use super::setup::Setup;
use crate::exec::Interrupt;
use crate::formats::{Filters, Repository};
use crate::model::{Error, Result};
use crate::report::{CaseReport, Report};
use round::Round;
use watcher::{Scope, Watcher};

/// One save is several events, so a round waits for this much quiet, though not for ever.
const QUIET: Duration = Duration::from_millis(40);
const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub struct Watch<'a> {
    pub setup: &'a Setup,
    pub filters: &'a [String],
    pub fail_fast: bool,
    pub observer: &'a (dyn Fn(Event<'_>) + Sync),
}

pub enum Event<'a> {
    /// A round begins with these problems.
    Grading(&'a [String]),
    /// A case that failed last time was tried first, and fails again.
    StillFailing {
        problem: &'a str,
        case: &'a CaseReport,
    },
    /// This many cases failed last time, and all of them pass now.
    NowPassing(usize),
    Graded(Box<Report>),
    Failed(Error),
    Waiting,
}

impl Watch<'_> {
    /// Goes on until a signal comes, and returns that.
    pub fn run(&self) -> Result<u8> {
        let root = Repository::root_around(&self.setup.folder);
        // No save can mend a misspelt filter.
        if let Ok(repository) = Repository::at(root) {
            Filters::new(self.filters, &repository.problem_names()?)?;
        }
        let interrupt = Interrupt::on_signals()?;
        let mut watcher = Watcher::new(root)?;
        let mut due = Scope::everything();
        loop {
            collect_saves(&mut watcher, &mut due);
            if let Some(signal) = interrupt.signal() {
                return Ok(signal);
            }
            if watcher.needs_survey || !due.is_empty() {
                watcher.survey()?;
            }
            if due.is_empty() {
                continue;
            }
            let outcome = match Round::plan(self, root, std::mem::take(&mut due)) {
                Ok(None) => continue,
                Ok(Some(round)) => round.supervise(&mut watcher, &interrupt, &mut due),
                Err(error) => Err(error),
            };
            if !interrupt.is_set() {
                if let Err(error) = outcome {
                    (self.observer)(Event::Failed(error));
                }
                (self.observer)(Event::Waiting);
            }
            interrupt.set_cancelled(false);
        }
    }
}

fn collect_saves(watcher: &mut Watcher, due: &mut Scope) {
    let started = Instant::now();
    while let Some(scope) = watcher.next(QUIET) {
        due.add(scope);
        if started.elapsed() > LONGEST_WAIT {
            return;
        }
    }
}
