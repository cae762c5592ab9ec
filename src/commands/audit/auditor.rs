//! The audit of one problem: its stages in order, what they share, and what they find.
//!
//! Each stage does its work in steps, and asks the [`Memo`] for a step's result before it runs
//! anything. Nothing else outlives a run. So an audit that was cut short is resumed by running it
//! again: it passes quickly through the steps that are done, and then carries on.

use std::fs;
use std::sync::{Arc, Mutex, OnceLock};

use super::catching::{CaseResults, Catcher, WrongSubmission};
use super::inputs::{NewInputs, QUICK_ROUNDS, ROUNDS, Trust, validator_trust};
use super::programs::AuditPrograms;
use super::proof::{Disagreement, Gap, OnHang, Prover};
use super::report::{Fate, GAPS_IN_FULL, SubtaskFit};
use super::solution::{Solution, SourceFile};
use super::subtasks;
use crate::build::{Built, Program};
use crate::engine::{Engine, Event, Jury, Memo};
use crate::exec::{Worker, lock};
use crate::model::{CaseOptions, Problem, Result, fail};
use crate::text;

/// The survivors among this many mutants get a quick search before any more are built, so that an
/// audit that runs out of time has still proved something.
const BATCH: usize = 24;

/// What all the stages work with. It holds none of their results.
pub struct Auditor<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    pub programs: &'a AuditPrograms<'a>,
    /// Every program runs through this, so the memo learns of all that is read.
    pub jury: Jury<'a>,
    pub memo: &'a Memo<'a>,
    pub solution: &'a Solution,
    /// The indices of the cases, without those that repeat another.
    pub cases: Vec<usize>,
    original: OnceLock<Result<Built>>,
    mutants: Vec<OnceLock<Result<Built>>>,
}

/// All that an audit has found so far. It is updated step by step, so an accurate report can be
/// made from it wherever the audit stops.
pub struct Findings {
    /// Whether the validators can be trusted. It is `None` until they have been tested.
    pub trust: Option<Trust>,
    pub mutants: Vec<MutantFindings>,
    /// The problem's own wrong solutions. It is `None` until they have been built.
    pub submissions: Option<Vec<WrongSubmission>>,
    pub subtask_fits: Vec<SubtaskFit>,
}

pub struct MutantFindings {
    /// Its index among the solution's mutants.
    pub index: usize,
    pub build: MutantBuild,
    pub results: CaseResults,
    /// How many rounds of new inputs it has passed.
    pub rounds_passed: usize,
    pub gap: Option<Gap>,
    /// The inputs on which it fails, but on which another accepted solution does too.
    pub disagreements: Vec<Disagreement>,
}

#[derive(PartialEq)]
pub enum MutantBuild {
    Untried,
    Failed,
    /// Its executable is that of the solution, or of an earlier mutant.
    Repeat,
    /// It compiled. This holds the digest of its executable, if the program is a single executable.
    Ready(Option<String>),
}

impl<'a> Auditor<'a> {
    pub fn new(
        engine: &'a Engine,
        programs: &'a AuditPrograms<'a>,
        solution: &'a Solution,
        memo: &'a Memo<'a>,
    ) -> Self {
        let problem = programs.jury.problem();
        let mut cases: Vec<usize> = (0..problem.cases.len()).collect();
        cases.retain(|&case| problem.cases[case].same_as.is_none());
        Self {
            engine,
            problem,
            programs,
            jury: programs.jury.with_memo(memo),
            memo,
            solution,
            cases,
            original: OnceLock::new(),
            mutants: solution.mutants.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// Runs the stages until they are done or interrupted.
    pub fn run(&self, findings: &mut Findings) -> Result<()> {
        let catcher = Catcher::judge_original(self)?;
        findings.trust = Some(validator_trust(self)?);
        let trusts_validators = findings.trusts_validators();
        let mut inputs = NewInputs::new(&catcher, trusts_validators)?;
        let prover = Prover {
            auditor: self,
            catcher: &catcher,
            trusts_validators,
        };

        let count = findings.mutants.len();
        self.begin("judging mutants", count);
        for start in (0..count).step_by(BATCH) {
            let so_far = &mut findings.mutants[..count.min(start + BATCH)];
            let batch = &mut so_far[start..];
            catcher.judge_mutants(batch)?;
            for round in 0..QUICK_ROUNDS {
                prover.search(batch, &mut inputs, round, OnHang::PutOff)?;
            }
            prover.shrink_gaps(so_far, GAPS_IN_FULL)?;
        }

        if trusts_validators {
            findings.subtask_fits = subtasks::find_fits(self)?;
        }
        // A new submission gives this stage new work. If the time runs out on that, the next stage
        // must still recall the gaps that earlier runs have proved.
        let weighed = catcher.weigh_cases(findings);
        if weighed.is_err() && !self.engine.interrupt().is_set() {
            return weighed;
        }

        self.begin("trying new inputs", ROUNDS);
        for round in 0..ROUNDS {
            prover.search(&mut findings.mutants, &mut inputs, round, OnHang::Wait)?;
            prover.shrink_gaps(&mut findings.mutants, GAPS_IN_FULL)?;
            self.step();
        }
        prover.shrink_gaps(&mut findings.mutants, count)?;
        weighed
    }

    /// The unchanged solution, copied, built and confined just as its mutants are.
    pub fn original(&self, worker: &mut Worker) -> Result<&Program> {
        match self.original.get_or_init(|| self.build_copy(None, worker)) {
            Ok(Built::Ready(program)) => Ok(program),
            Ok(Built::Failed(message) | Built::Unsupported(message)) => fail!(
                "a copy of {} does not compile{}:\n{message}",
                text::path(self.solution.source.path()),
                self.sandbox_remark()
            ),
            Err(error) => Err(error.clone()),
        }
    }

    /// Builds a mutant on first use. Returns `None` if it does not compile.
    pub fn mutant(&self, index: usize, worker: &mut Worker) -> Result<Option<&Program>> {
        let build = || {
            // The original is built first, since that makes the precompiled header that the mutants
            // use.
            self.original(worker)?;
            self.build_copy(Some(&self.solution.mutated(index)), worker)
        };
        match self.mutants[index].get_or_init(build) {
            Ok(Built::Ready(program)) => Ok(Some(program)),
            Ok(Built::Failed(_) | Built::Unsupported(_)) => Ok(None),
            Err(error) => Err(error.clone()),
        }
    }

    /// Returns the program of a mutant that is known to compile, perhaps from an earlier audit.
    pub fn built_mutant(&self, index: usize, worker: &mut Worker) -> Result<&Program> {
        match self.mutant(index, worker)? {
            Some(program) => Ok(program),
            None => {
                fail!("a mutant no longer compiles, so a file has changed meanwhile; run again")
            }
        }
    }

    fn build_copy(&self, changed: Option<&SourceFile>, worker: &mut Worker) -> Result<Built> {
        let toolchain = &self.problem.rules.toolchain;
        let builder = self.engine.builder();
        self.solution
            .build_copy(changed, builder, toolchain, worker)
    }

    /// What to add to a message about a failure of the solution that the sandbox may have caused.
    pub fn sandbox_remark(&self) -> &'static str {
        match self.engine.builder().options().secrets {
            Some(_) => " in the sandbox (--no-sandbox leaves that out)",
            None => "",
        }
    }

    pub fn smallest_case(&self) -> usize {
        let cases = self.cases.iter().copied();
        cases.min_by_key(|&case| self.size_of(case)).unwrap_or(0)
    }

    pub fn size_of(&self, case: usize) -> u64 {
        let metadata = fs::metadata(&self.problem.cases[case].input);
        metadata.map_or(u64::MAX, |metadata| metadata.len())
    }

    pub fn options_of(&self, case: Option<usize>) -> Option<Arc<CaseOptions>> {
        self.problem.cases[case?].options.clone()
    }

    /// Does `work` for each item, on all workers.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: &(dyn Fn(&I, &mut Worker) -> Result<T> + Sync),
    ) -> Result<Vec<T>> {
        let results = self.engine.pool().map(items, &|item, worker| {
            worker.interrupt.check()?;
            work(item, worker)
        });
        results.into_iter().collect()
    }

    /// As [`Self::map`], for work that changes its item. The changes stay if the work is cut short.
    pub fn update_each<I: Send>(
        &self,
        items: Vec<I>,
        work: &(dyn Fn(&mut I, &mut Worker) -> Result<()> + Sync),
    ) -> Result<()> {
        let items: Vec<Mutex<I>> = items.into_iter().map(Mutex::new).collect();
        self.map(&items, &|item, worker| work(&mut lock(item), worker))?;
        Ok(())
    }

    pub fn begin(&self, stage: &'static str, steps: usize) {
        self.engine.notify(Event::Begin(stage, steps));
    }

    pub fn step(&self) {
        self.engine.notify(Event::Step { failed: false });
    }
}

impl Findings {
    pub fn new(auditor: &Auditor<'_>) -> Self {
        let untried = |index| MutantFindings {
            index,
            build: MutantBuild::Untried,
            results: CaseResults::new(auditor.cases.len()),
            rounds_passed: 0,
            gap: None,
            disagreements: Vec::new(),
        };
        Self {
            trust: None,
            mutants: (0..auditor.solution.mutants.len()).map(untried).collect(),
            submissions: None,
            subtask_fits: Vec::new(),
        }
    }

    pub fn trusts_validators(&self) -> bool {
        matches!(self.trust, Some(Trust::Trusted))
    }
}

impl MutantFindings {
    pub fn fate(&self) -> Fate {
        match self.build {
            MutantBuild::Untried => Fate::Untried,
            MutantBuild::Failed => Fate::NotCompiled,
            MutantBuild::Repeat => Fate::SameBinary,
            _ if self.results.is_caught() => Fate::Caught,
            _ if !self.results.has_run_all() => Fate::Untried,
            _ if self.gap.is_some() => Fate::Gap,
            _ => Fate::Unproved,
        }
    }
}
