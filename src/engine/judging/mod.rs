//! The step that judges every submission of some problems.

mod memory;

use std::sync::Arc;

use super::assess::{assess, assess_unrun};
use super::evidence::{EvidenceCollector, Failure};
use super::executor::{PoolExecutor, judge_trial, observe_trial};
use super::grader::OwnGrader;
use super::groups::GroupTree;
use super::outcome::{CaseOutcome, JudgedCase, ProblemOutcome, SubmissionOutcome};
use super::programs::{BuildRequest, Programs};
use super::queue::{Attempt, Task};
use super::score::Grade;
use super::submission_run::SubmissionRun;
use super::{Engine, Event, RunOptions, schedule, timing};
use crate::build::{Built, Program};
use crate::cache::Cache;
use crate::exec::Worker;
use crate::judge::{Judge, Trial};
use crate::model::{Case, Error, MissingToolchain, Notes, Problem, Result, Submission};
use crate::text;

/// A problem, with what all its submissions share.
struct PreparedProblem<'a> {
    problem: &'a Problem,
    groups: GroupTree<'a>,
    judge: Result<Judge<'a>>,
}

/// A submission that has been built, and can be judged.
struct ReadySubmission<'a> {
    prepared: &'a PreparedProblem<'a>,
    submission: &'a Submission,
    judge: &'a Judge<'a>,
    program: Arc<Program>,
}

impl Engine {
    /// `programs` must hold the problems' submissions, and what judging them needs.
    pub fn judge<'a>(
        &self,
        problems: &'a [Problem],
        programs: &Programs<'a>,
        options: &RunOptions,
        notes: &mut Notes,
    ) -> Vec<ProblemOutcome<'a>> {
        let remembers = self.reuse.choice.is_some() || options.reuses_by_default;
        let prepared: Vec<PreparedProblem<'a>> = problems
            .iter()
            .map(|problem| PreparedProblem::new(problem, programs))
            .collect();

        let mut ready = Vec::new();
        let mut refusals: Vec<Option<SubmissionOutcome>> = Vec::new();
        for problem in &prepared {
            for submission in &problem.problem.submissions {
                match self.admit(problem, submission, programs) {
                    Ok(submission) => {
                        ready.push(submission);
                        refusals.push(None);
                    }
                    Err(outcome) => refusals.push(Some(outcome)),
                }
            }
        }

        let mut runs: Vec<SubmissionRun<'_>> = ready.iter().map(|one| one.start(options)).collect();
        let is_compile_error =
            |outcome: &SubmissionOutcome| matches!(outcome, SubmissionOutcome::CompileError(_));
        if !(options.fail_fast && refusals.iter().flatten().any(is_compile_error)) {
            let memories = self.recall_results(&ready, &mut runs, remembers);
            self.run_cases(&ready, &mut runs, options, remembers, notes);
            self.store_results(memories, &mut runs, notes);
        }
        self.notify(Event::End);

        let mut runs = runs.into_iter();
        let mut refusals = refusals.into_iter();
        let mut outcomes = Vec::new();
        for PreparedProblem {
            problem, groups, ..
        } in &prepared
        {
            let mut outcome = ProblemOutcome {
                problem,
                time_limit: problem.limits.time,
                submissions: Vec::new(),
            };
            let own_grader = OwnGrader::new(self, problem, programs, remembers);
            let mut grader =
                |arguments: &[String], grades: &[Grade]| own_grader.grade(arguments, grades);
            for (submission, refusal) in problem.submissions.iter().zip(&mut refusals) {
                if let Some(refusal) = refusal {
                    let result = assess_unrun(submission, groups, refusal);
                    outcome.submissions.push(result);
                } else if let Some(run) = runs.next() {
                    outcome.time_limit = run.limits.time;
                    let result = assess(submission, groups, run.into_outcomes(), &mut grader);
                    outcome.submissions.push(result);
                }
            }
            own_grader.finish(notes);
            outcomes.push(outcome);
        }
        outcomes
    }

    /// The submission ready to be judged, or the outcome that it has without running.
    fn admit<'p, 'a: 'p>(
        &self,
        prepared: &'p PreparedProblem<'a>,
        submission: &'a Submission,
        programs: &Programs<'a>,
    ) -> std::result::Result<ReadySubmission<'p>, SubmissionOutcome> {
        let trouble = |error: Error| {
            if self.pool.interrupt.is_set() {
                return SubmissionOutcome::Unfinished;
            }
            SubmissionOutcome::Error(error)
        };
        let problem = prepared.problem;
        let source = match &submission.source {
            Ok(source) => source,
            Err(reason) => return Err(SubmissionOutcome::Missing(reason.clone())),
        };
        let built = programs.get(BuildRequest::solution(problem, source));
        let program = match (built.map_err(trouble)?, problem.rules.missing_toolchain) {
            (Built::Ready(program), _) => program,
            (Built::Failed(message), _) => return Err(SubmissionOutcome::CompileError(message)),
            (Built::Unsupported(message), MissingToolchain::Skip) => {
                return Err(SubmissionOutcome::Unsupported(message));
            }
            (Built::Unsupported(message), MissingToolchain::Error) => {
                return Err(SubmissionOutcome::Error(Error::Invalid(message)));
            }
        };
        let judge = prepared.judge.as_ref();
        Ok(ReadySubmission {
            prepared,
            submission,
            judge: judge.map_err(|error| trouble(error.clone()))?,
            program,
        })
    }

    fn run_cases(
        &self,
        ready: &[ReadySubmission<'_>],
        runs: &mut [SubmissionRun<'_>],
        options: &RunOptions,
        remembers: bool,
        notes: &mut Notes,
    ) {
        let store = remembers.then_some(self.cache());
        let evidence = EvidenceCollector::new(self.cache(), self.shows_everything);
        let executor = PoolExecutor {
            engine: self,
            attempt: &|task, worker| ready[task.run].attempt(task, &evidence, store, worker),
        };
        let judge_wanted = |runs: &mut [SubmissionRun<'_>], fail_fast: bool| {
            let total = runs.iter().map(SubmissionRun::runs_left).sum();
            self.notify(Event::Begin("judging", total));
            schedule::judge(&executor, runs, fail_fast);
        };

        if runs.iter().any(|run| run.problem.timing.infer) {
            timing::want_lower_bounds(runs);
            judge_wanted(runs, false);
            let unknown = timing::infer_limits(runs);
            if !self.pool.interrupt.is_set() {
                notes.errors.extend(unknown);
            }
        }
        judge_wanted(runs, options.fail_fast);
        if let Some(error) = evidence.trouble.get() {
            notes.errors.push(error.to_string());
        }
    }
}

impl<'a> PreparedProblem<'a> {
    fn new(problem: &'a Problem, programs: &Programs<'a>) -> Self {
        let names = problem.cases.iter().map(|case| case.name.as_str());
        Self {
            problem,
            groups: GroupTree::new(&problem.scoring, names.collect()),
            judge: programs.judge(problem),
        }
    }
}

impl<'a> ReadySubmission<'a> {
    /// A case that lacks its expected output is an error from the start.
    fn start(&self, options: &RunOptions) -> SubmissionRun<'a> {
        let problem = self.prepared.problem;
        let expectation = &self.submission.expectation;
        let mut run = SubmissionRun::new(problem, &self.prepared.groups, expectation, options);
        for (index, case) in problem.cases.iter().enumerate() {
            if case.answer.is_none() && problem.check.needs_answer() {
                run.record(index, CaseOutcome::Error(no_answer(case)));
            }
        }
        run.failures = 0;
        run
    }

    /// The run is observed only if there is a `store` for its result.
    fn attempt(
        &self,
        task: &Task,
        evidence: &EvidenceCollector<'_>,
        store: Option<&Cache>,
        worker: &mut Worker,
    ) -> Result<Attempt> {
        let case = &self.prepared.problem.cases[task.case];
        let trial = Trial {
            limits: task.limits,
            allowance: task.allowance,
            ..Trial::new(self.judge, &self.program, case)
        };
        let (judged, reads) = match store {
            Some(cache) => {
                let (judged, trace) = observe_trial(judge_trial, &trial, worker)?;
                (judged, cache.store_reads(&trace).ok())
            }
            None => (judge_trial(&trial, worker)?, None),
        };
        let mut result = JudgedCase::new(&trial, &judged);
        result.reads = reads;

        let rules = self.submission.expectation.rules.iter();
        for wanted in rules.flat_map(|rule| &rule.message) {
            if judged.judgement.remarks.contains(wanted) {
                result.remarks_held.push(wanted.clone());
            }
        }
        if result.verdict.is_failure() {
            let failure = Failure {
                submission: self.submission,
                trial: &trial,
                judged: &judged,
                earlier: task.failures,
            };
            result.evidence = evidence.collect(&failure, worker).map(Box::new);
        } else {
            result.evidence = evidence.of_pass(&trial, &judged).map(Box::new);
        }
        Ok(Attempt::new(&trial, &judged, result))
    }
}

fn no_answer(case: &Case) -> Error {
    let mend = match case.input.extension() {
        // Its input lies in the cache, where a file of the user's would not be looked for.
        _ if case.recipe.is_some() => format!("one to the case {}", case.name),
        Some(extension) if extension == "in" => text::path(&case.input.with_extension("out")),
        _ => format!("one for {}", text::path(&case.input)),
    };
    Error::Invalid(format!("no expected output: add {mend}"))
}
