//! The audit of one problem: its stages in order, what they share, and what they find.
//!
//! Each stage does its work in steps, and asks the [`Memo`] for a step's result before it runs
//! anything. Nothing else outlives a run. So an audit that was cut short is resumed by running it
//! again: it passes quickly through the steps that are done, and then carries on.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use serde::{Deserialize, Serialize};

use super::bounds::{self, MissedBound};
use super::catching::{CaseResults, Catcher, Wrong};
use super::inputs::{NewInputs, QUICK_ROUNDS, ROUNDS};
use super::passes::Share;
use super::programs::AuditPrograms;
use super::proof::{Gap, OnHang, Prover};
use super::report::{Disagreement, Fate, GAPS_IN_FULL, SubtaskFit};
use super::rules::{InputRules, LikeCase};
use super::solution::{Solution, SourceFile};
use super::steps::Step;
use super::subtasks;
use crate::build::{Built, Program};
use crate::cache::Key;
use crate::engine::{Engine, Event, Jury, Memo, write_case};
use crate::exec::{Worker, lock};
use crate::model::{Case, CaseOptions, Error, Notes, Problem, Result, fail};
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
    pub share: &'a Share<'a>,
    /// The indices of the cases, without those that repeat another.
    pub cases: Vec<usize>,
    original: OnceLock<Result<Built>>,
    mutants: Vec<OnceLock<Result<Built>>>,
}

/// All that an audit has found so far. It is updated step by step, so an accurate report can be
/// made from it wherever the audit stops.
#[derive(Default)]
pub struct Findings {
    /// Whether the spec and the validators can be trusted.
    pub is_validated: bool,
    /// What kept the audit from proving more.
    pub notes: Notes,
    pub bounds: Vec<MissedBound>,
    pub mutants: Vec<Suspect>,
    /// The problem's own wrong solutions. It is `None` until they have been built.
    pub submissions: Option<Vec<Suspect>>,
    pub subtask_fits: Vec<SubtaskFit>,
}

/// A mutant or a wrong submission, with what is known about it.
pub struct Suspect {
    pub wrong: Wrong,
    pub build: MutantBuild,
    pub results: CaseResults,
    /// How many rounds of new inputs it has passed.
    pub rounds_passed: usize,
    pub gap: Option<Gap>,
}

#[derive(Serialize, Deserialize)]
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
        share: &'a Share<'a>,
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
            share,
            cases,
            original: OnceLock::new(),
            mutants: solution.mutants.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// Runs the stages until they are done or interrupted.
    pub fn run(&self, findings: &mut Findings) -> Result<()> {
        let catcher = Catcher::judge_original(self)?;
        let count = findings.mutants.len();
        // Asking a validator for its bounds takes a while, and a short audit must show something.
        if self.jury.spec().is_none() {
            self.begin("judging the first mutants", count.min(BATCH));
            catcher.judge_mutants(&mut findings.mutants[..count.min(BATCH)])?;
        }
        let rules = InputRules::find(self)?;
        findings.is_validated = rules.doubt.is_none();
        if let Some(shortcoming) = rules.shortcoming() {
            findings.warn(self.problem, &shortcoming);
        }
        let mut inputs = NewInputs::new(&catcher, &rules)?;
        let prover = Prover {
            auditor: self,
            catcher: &catcher,
            rules: &rules,
            disagreements: Mutex::new(self.disagreements()),
        };
        bounds::find_missed(&prover, &mut findings.bounds)?;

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

        for round in 0..QUICK_ROUNDS {
            prover.compare_accepted(&mut inputs, round)?;
        }
        if findings.is_validated {
            subtasks::find_fits(self, &rules, findings)?;
        }
        // A new submission gives this stage new work. If the time runs out on that, the next stage
        // must still recall the gaps that earlier runs have proved.
        let weighed = catcher.weigh_cases(findings);
        if weighed.is_err() && !self.engine.interrupt().is_set() {
            return weighed;
        }

        self.begin("trying new inputs", ROUNDS);
        let submissions = findings.submissions.as_deref_mut().unwrap_or_default();
        for round in 0..ROUNDS {
            if weighed.is_ok() {
                prover.search(submissions, &mut inputs, round, OnHang::Wait)?;
                prover.shrink_gaps(submissions, usize::MAX)?;
            }
            prover.search(&mut findings.mutants, &mut inputs, round, OnHang::Wait)?;
            prover.shrink_gaps(&mut findings.mutants, GAPS_IN_FULL)?;
            self.step();
        }
        prover.shrink_gaps(&mut findings.mutants, count)?;
        weighed
    }

    /// The unchanged solution, copied, built and confined just as its mutants are.
    pub fn original(&self, worker: &mut Worker) -> Result<&Program> {
        if !self.solution.is_mutable {
            return Ok(&self.programs.accepted.1);
        }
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

    /// Returns the program of one that is known to compile, perhaps from an earlier audit.
    pub fn program_of<'s>(&'s self, wrong: &'s Wrong, worker: &mut Worker) -> Result<&'s Program> {
        let built = match wrong {
            Wrong::Mutant(index) => self.mutant(*index, worker)?,
            Wrong::Submission(submission) => Some(&*submission.program),
        };
        let message = "a mutant no longer compiles, so a file has changed meanwhile; run again";
        built.ok_or_else(|| Error::Invalid(message.to_owned()))
    }

    fn build_copy(&self, changed: Option<&SourceFile>, worker: &mut Worker) -> Result<Built> {
        let toolchain = &self.problem.rules.toolchain;
        let builder = self.engine.builder();
        let solution = self.solution;
        let build = || solution.build_copy(changed, builder, toolchain, worker);
        self.share.let_finish(build)
    }

    /// What to add to a message about a failure of the solution that the sandbox may have caused.
    pub fn sandbox_remark(&self) -> &'static str {
        match self.engine.builder().options().secrets {
            Some(_) => " in the sandbox (--no-sandbox leaves that out)",
            None => "",
        }
    }

    pub fn disagreements(&self) -> Vec<Disagreement> {
        let known = self.memo.get(&Step::Disagreements.key());
        known.unwrap_or_default()
    }

    pub fn smallest_case(&self) -> usize {
        let cases = self.cases.iter().copied();
        cases.min_by_key(|&case| self.size_of(case)).unwrap_or(0)
    }

    pub fn size_of(&self, case: usize) -> u64 {
        let metadata = fs::metadata(&self.problem.cases[case].input);
        metadata.map_or(u64::MAX, |metadata| metadata.len())
    }

    pub fn options_of(&self, like: LikeCase) -> Option<Arc<CaseOptions>> {
        self.problem.cases[like?].options.clone()
    }

    /// Writes a new input at `stem`. It takes the name of `like`, which puts it in the same groups.
    pub fn write_case(&self, stem: &Path, input: &[u8], like: LikeCase) -> Result<Case> {
        let mut case = write_case(stem, input, None, self.options_of(like))?;
        if let Some(like) = like {
            case.name.clone_from(&self.problem.cases[like].name);
        }
        Ok(case)
    }

    /// Whether the spec and the validators accept `input` in the groups of `like`.
    pub fn is_valid(&self, input: &[u8], like: LikeCase, worker: &mut Worker) -> Result<bool> {
        if let (Some(spec), Some(like)) = (self.jury.spec(), like) {
            let format = spec.format_of(&self.problem.cases[like])?;
            if format.validate_bytes(input).is_err() {
                return Ok(false);
            }
        }
        self.jury.is_valid(input, self.options_of(like), worker)
    }

    /// Whether the case `other` would be valid in the groups of the case `like`.
    pub fn admits(&self, like: usize, other: usize, worker: &mut Worker) -> Result<bool> {
        let limits = self.options_of(Some(like)).unwrap_or_default();
        let own = self.options_of(Some(other)).unwrap_or_default();
        let moved = Case {
            name: self.problem.cases[like].name.clone(),
            options: Some(Arc::new(CaseOptions {
                validator_args: limits.validator_args.clone(),
                group: limits.group.clone(),
                ..CaseOptions::clone(&own)
            })),
            ..self.problem.cases[other].clone()
        };
        let ask = || self.jury.accepts(&moved, worker);
        self.memo
            .get_or_run(&Step::Admission(like, other).key(), ask)
    }

    /// Two cases have the same key if they are validated under the same limits.
    pub fn limits_of(&self, case: usize) -> Key {
        #[derive(Hash)]
        struct LimitsKey<'a> {
            validator_args: &'a BTreeMap<String, Vec<String>>,
            subtask: &'a Option<String>,
            spec_groups: Option<Vec<usize>>,
        }
        let options = self.options_of(Some(case)).unwrap_or_default();
        let case = &self.problem.cases[case];
        Key::of(&LimitsKey {
            validator_args: &options.validator_args,
            subtask: &options.group,
            spec_groups: self.jury.spec().map(|it| it.spec.groups_of(case)),
        })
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
        let untried = |index| Suspect::new(auditor, Wrong::Mutant(index), MutantBuild::Untried);
        Self {
            mutants: (0..auditor.solution.mutants.len()).map(untried).collect(),
            ..Self::default()
        }
    }

    pub fn warn(&mut self, problem: &Problem, warning: &str) {
        let warning = format!("{}: {warning}", problem.name);
        self.notes.warnings.push(warning);
    }

    pub fn suspects(&self) -> impl Iterator<Item = &Suspect> {
        self.mutants.iter().chain(self.submissions.iter().flatten())
    }
}

impl Suspect {
    pub fn new(auditor: &Auditor<'_>, wrong: Wrong, build: MutantBuild) -> Self {
        Self {
            wrong,
            build,
            results: CaseResults::new(auditor.cases.len()),
            rounds_passed: 0,
            gap: None,
        }
    }

    /// Its gap, unless a case has caught it after all.
    pub fn proved_gap(&self) -> Option<&Gap> {
        self.gap.as_ref().filter(|_| self.fate() == Fate::Gap)
    }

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
