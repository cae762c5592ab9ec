//! The audit of one problem: what its stages share, and the order in which they run.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::copy;
use super::inputs::{NewInputs, QUICK_ROUNDS, ROUNDS};
use super::programs::AuditPrograms;
use super::progress::{MutantProgress, Progress};
use super::report::{Fate, GAPS_IN_FULL};
use super::solution::Solution;
use crate::build::{Built, Program};
use crate::cache::Key;
use crate::engine::{Engine, Event};
use crate::exec::{Trace, Worker, lock};
use crate::model::{Problem, Result, fail};
use crate::text;

/// The survivors among this many mutants get a quick search before any more are built, so that an
/// audit that runs out of time has still proved something.
const BATCH: usize = 24;

pub struct Auditor<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    pub programs: &'a AuditPrograms<'a>,
    pub solution: &'a Solution,
    /// The indices of the cases, without those that repeat another.
    pub cases: Vec<usize>,
    /// How many wrong solutions each case has caught in this run.
    pub catches: Vec<AtomicUsize>,
    /// This is set once they have been built.
    pub submissions: OnceLock<Vec<WrongSubmission>>,
    progress: Mutex<Progress>,
    /// What all the programs of this run have read.
    trace: Mutex<Trace>,
    original: OnceLock<Result<Arc<Program>>>,
    mutants: Vec<OnceLock<Result<Built>>>,
}

/// One of the problem's own wrong solutions.
pub struct WrongSubmission {
    pub name: String,
    pub program: Arc<Program>,
}

impl<'a> Auditor<'a> {
    pub fn new(
        engine: &'a Engine,
        programs: &'a AuditPrograms<'a>,
        solution: &'a Solution,
        progress: Progress,
    ) -> Self {
        let problem = programs.judge.problem;
        let mut cases: Vec<usize> = (0..problem.cases.len()).collect();
        cases.retain(|&case| problem.cases[case].same_as.is_none());
        Self {
            engine,
            problem,
            programs,
            solution,
            cases,
            catches: problem.cases.iter().map(|_| AtomicUsize::new(0)).collect(),
            submissions: OnceLock::new(),
            progress: Mutex::new(progress),
            trace: Mutex::default(),
            original: OnceLock::new(),
            mutants: solution.mutants.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// Each stage passes over the work that is done, so an audit can stop anywhere and go on.
    pub fn run(&self) -> Result<()> {
        self.judge_original()?;
        self.try_validators()?;
        let mut inputs = NewInputs::new(self)?;
        let count = self.mutants.len();
        self.engine.notify(Event::Begin("judging mutants", count));
        for start in (0..count).step_by(BATCH) {
            let end = count.min(start + BATCH);
            self.judge_mutants(start..end)?;
            for round in 0..QUICK_ROUNDS {
                self.search(&mut inputs, round, 0..end, false)?;
            }
            self.shrink_gaps(GAPS_IN_FULL)?;
        }
        self.find_subtask_fits()?;
        self.weigh_cases()?;
        self.engine
            .notify(Event::Begin("trying new inputs", ROUNDS));
        for round in 0..ROUNDS {
            self.search(&mut inputs, round, 0..count, true)?;
            self.shrink_gaps(GAPS_IN_FULL)?;
            self.step();
        }
        self.shrink_gaps(count)
    }

    /// Keeps the progress for the next audit. Returns whether that could be done.
    pub fn remember(&self, key: &Key) -> bool {
        let cache = self.engine.cache();
        let Ok(reads) = cache.store_reads(&lock(&self.trace)) else {
            return false;
        };
        let mut progress = self.progress();
        progress.reads.merge(&reads);
        cache.put(key, &*progress);
        true
    }

    /// Every run that the progress rests on must be observed, and pass through here.
    pub fn noting_reads<T>(&self, observed: Result<(T, Trace)>) -> Result<T> {
        let (outcome, trace) = observed?;
        lock(&self.trace).merge(trace);
        Ok(outcome)
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        lock(&self.progress)
    }

    pub fn update<T>(&self, mutant: usize, change: impl FnOnce(&mut MutantProgress) -> T) -> T {
        change(&mut self.progress().mutants[mutant])
    }

    pub fn fate(&self, mutant: usize) -> Fate {
        self.progress().fate(mutant, self.cases.len())
    }

    pub fn mutants_with(&self, fate: Fate, among: Range<usize>) -> Vec<usize> {
        among.filter(|&mutant| self.fate(mutant) == fate).collect()
    }

    pub fn step(&self) {
        self.engine.notify(Event::Step { failed: false });
    }

    /// Does `work` for each item, on all workers.
    pub fn for_each<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I, &mut Worker) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let results = self.engine.pool().map(items, |item, worker| {
            worker.interrupt.check()?;
            work(item, worker)
        });
        results.into_iter().collect()
    }

    /// The unchanged solution, copied, built and confined just as its mutants are.
    pub fn original(&self, worker: &mut Worker) -> Result<&Program> {
        let build = || {
            let toolchain = &self.problem.rules.toolchain;
            match copy::build(
                self.solution,
                None,
                self.engine.builder(),
                toolchain,
                worker,
            )? {
                Built::Ready(program) => Ok(program),
                Built::Failed(message) | Built::Unsupported(message) => fail!(
                    "a copy of {} does not compile{}:\n{message}",
                    text::path(self.solution.source.path()),
                    self.sandbox_remark()
                ),
            }
        };
        self.original
            .get_or_init(build)
            .as_deref()
            .map_err(Clone::clone)
    }

    /// There is no program if it does not compile.
    pub fn mutant(&self, index: usize, worker: &mut Worker) -> Result<Option<&Program>> {
        let build = || {
            // That build makes the precompiled header, which is worth waiting for.
            self.original(worker)?;
            let changed = self.solution.mutated(&self.solution.mutants[index]);
            let toolchain = &self.problem.rules.toolchain;
            let builder = self.engine.builder();
            copy::build(self.solution, Some(&changed), builder, toolchain, worker)
        };
        match self.mutants[index].get_or_init(build) {
            Ok(Built::Ready(program)) => Ok(Some(program)),
            Ok(Built::Failed(_) | Built::Unsupported(_)) => Ok(None),
            Err(error) => Err(error.clone()),
        }
    }

    /// A mutant that has compiled before.
    pub fn built_mutant(&self, index: usize, worker: &mut Worker) -> Result<&Program> {
        match self.mutant(index, worker)? {
            Some(program) => Ok(program),
            None => {
                fail!("a mutant no longer compiles, so a file has changed meanwhile; run again")
            }
        }
    }

    /// What to add to a message about a failure of the solution that the sandbox may have caused.
    pub fn sandbox_remark(&self) -> &'static str {
        match self.engine.builder().options().secrets {
            Some(_) => " in the sandbox (--no-sandbox leaves that out)",
            None => "",
        }
    }
}
