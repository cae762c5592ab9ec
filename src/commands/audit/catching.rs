//! Finds out which wrong solutions the cases catch, and which hang on a single case.

use std::cmp::Reverse;
use std::fs;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::auditor::{Auditor, WrongSubmission};
use super::copy::{binary_digest, with_readable};
use super::progress::{Baseline, Build, Results};
use super::report::Fate;
use crate::build::{Built, Program};
use crate::engine::{BuildRequest, Event};
use crate::exec::Worker;
use crate::model::{Intent, Result, Source, Verdict, fail};
use crate::text;

/// About what it costs to start a program, however little that does.
const STARTING_COST: Duration = Duration::from_millis(2);

/// A wrong solution, and where its results are kept.
#[derive(Clone, Copy)]
enum Wrong<'a> {
    Mutant(usize),
    /// One of the problem's own.
    Submission(&'a Program),
}

impl Auditor<'_> {
    /// Nothing can be learnt from the mutants of a solution that fails.
    pub fn judge_original(&self) -> Result<()> {
        let mut cases = self.cases.clone();
        cases.retain(|case| !self.progress().baselines.contains_key(case));
        if cases.is_empty() {
            return Ok(());
        }
        self.engine
            .notify(Event::Begin("judging the solution", cases.len()));
        self.for_each(&cases, |&index, worker| {
            let program = self.original(worker)?;
            if index == cases[0] {
                let binary = binary_digest(program, worker)?;
                self.progress().binary = binary;
            }
            let baseline = self.baseline(program, index, worker)?;
            self.progress().baselines.insert(index, baseline);
            self.step();
            Ok(())
        })?;
        Ok(())
    }

    fn baseline(&self, program: &Program, index: usize, worker: &mut Worker) -> Result<Baseline> {
        let case = &self.problem.cases[index];
        let judged = self.judge(program, case, self.problem.limits.time, worker)?;
        let verdict = judged.judgement.verdict;
        if verdict != Verdict::Accepted {
            let is_crash = verdict == Verdict::RuntimeError;
            fail!(
                "{} gets {verdict} on {}{}, and only an accepted solution can be mutated: {}",
                text::path(self.solution.source.path()),
                case.name,
                if is_crash { self.sandbox_remark() } else { "" },
                judged.judgement.message
            );
        }
        let answer = case.answer.as_ref().filter(|_| self.has_plain_checker());
        let answer = answer.and_then(|file| fs::read(file).ok());
        Ok(Baseline {
            cpu: judged.run.exit.cpu,
            is_exact: answer.is_some() && answer == judged.output.bytes().ok(),
        })
    }

    /// Builds each mutant, and runs it until a case catches it.
    pub fn judge_mutants(&self, batch: Range<usize>) -> Result<()> {
        self.for_each(&Vec::from_iter(batch), |&index, worker| {
            if self.update(index, |mutant| mutant.build.is_none()) {
                let build = match self.mutant(index, worker)? {
                    Some(program) => Build::Ready(binary_digest(program, worker)?),
                    None => Build::Failed,
                };
                self.update(index, |mutant| mutant.build = Some(build));
            }
            if self.fate(index) == Fate::Untried {
                self.run_until_caught(Wrong::Mutant(index), 1, worker)?;
            }
            self.step();
            Ok(())
        })?;
        Ok(())
    }

    /// Looks for a second case that catches each wrong solution. Where there is none, the first
    /// one is needed; and a case that is never needed catches nothing that the others miss.
    pub fn weigh_cases(&self) -> Result<()> {
        let submissions = self.wrong_submissions()?;
        let caught = self.mutants_with(Fate::Caught, 0..self.solution.mutants.len());
        let mut all: Vec<Wrong<'_>> = caught.into_iter().map(Wrong::Mutant).collect();
        all.extend(
            submissions
                .iter()
                .map(|one| Wrong::Submission(&one.program)),
        );

        self.engine
            .notify(Event::Begin("weighing the cases", all.len()));
        self.for_each(&all, |&wrong, worker| {
            self.run_until_caught(wrong, 2, worker)?;
            let results = self.results(wrong, |results| results.clone());
            if let (1, Some(&case)) = (results.failed.len(), results.cut_short.first()) {
                self.run_case(wrong, case, self.time_limit(), worker)?;
            }
            self.step();
            Ok(())
        })?;
        Ok(())
    }

    /// The problem's own wrong solutions that can be built here.
    fn wrong_submissions(&self) -> Result<&[WrongSubmission]> {
        let mut flawed: Vec<(&String, &Source)> = Vec::new();
        for submission in &self.problem.submissions {
            if let (Intent::Flawed, Ok(source)) =
                (submission.expectation.intent, &submission.source)
            {
                flawed.push((&submission.name, source));
            }
        }
        let cache = self.engine.cache();
        let toolchain = with_readable(&self.problem.rules.toolchain, self.solution, cache, None);
        let request = |source| BuildRequest {
            toolchain: &toolchain,
            ..BuildRequest::solution(self.problem, source)
        };
        let programs = self
            .engine
            .build(flawed.iter().map(|(_, source)| request(source)));
        self.engine.interrupt().check()?;
        let mut built = Vec::new();
        for (name, source) in flawed {
            let Built::Ready(program) = programs.get(request(source))? else {
                continue;
            };
            let name = name.clone();
            built.push(WrongSubmission { name, program });
        }
        Ok(self.submissions.get_or_init(|| built))
    }

    /// Runs the cases that it has not met, until `wanted` cases have caught it.
    fn run_until_caught(&self, wrong: Wrong<'_>, wanted: usize, worker: &mut Worker) -> Result<()> {
        let known = self.results(wrong, |results| results.clone());
        for case in self.cases_by_yield() {
            if self.results(wrong, |results| {
                results.is_settled(wanted, self.cases.len())
            }) {
                break;
            }
            if known.passed.contains(&case) || known.failed.contains(&case) {
                continue;
            }
            let baseline = self.progress().baselines[&case];
            let time = match wrong {
                Wrong::Mutant(_) => self.short_time(baseline),
                Wrong::Submission(..) => self.time_limit(),
            };
            self.run_case(wrong, case, time, worker)?;
        }
        Ok(())
    }

    /// Runs a survivor on every case once more. One that only passed by luck is caught after all.
    pub fn survives_again(&self, mutant: usize, worker: &mut Worker) -> Result<bool> {
        for &case in &self.cases {
            if !self.run_case(Wrong::Mutant(mutant), case, self.time_limit(), worker)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Records the result, and returns whether it passed.
    fn run_case(
        &self,
        wrong: Wrong<'_>,
        case: usize,
        time: Duration,
        worker: &mut Worker,
    ) -> Result<bool> {
        let program = match wrong {
            Wrong::Mutant(index) => self.built_mutant(index, worker)?,
            Wrong::Submission(program) => program,
        };
        let baseline = self.progress().baselines[&case];
        let verdict = self.verdict(program, (&self.problem.cases[case], baseline), time, worker)?;
        let has_passed = verdict == Verdict::Accepted;
        let is_cut_short = verdict == Verdict::TimeLimit && time < self.time_limit();
        self.catches[case].fetch_add(usize::from(!has_passed), Relaxed);
        self.results(wrong, |results| {
            results.record(case, has_passed, is_cut_short)
        });
        Ok(has_passed)
    }

    /// The cases, with those first that have caught most for their cost.
    fn cases_by_yield(&self) -> Vec<usize> {
        let progress = self.progress();
        let mut cases = self.cases.clone();
        cases.sort_by_cached_key(|case| {
            let cost = progress.baselines[case].cpu + STARTING_COST;
            let catches = self.catches[*case].load(Relaxed) as u128 + 1;
            Reverse(catches * Duration::from_hours(1).as_micros() / cost.as_micros())
        });
        cases
    }

    fn results<T>(&self, wrong: Wrong<'_>, work: impl FnOnce(&mut Results) -> T) -> T {
        let mut progress = self.progress();
        work(match wrong {
            Wrong::Mutant(index) => &mut progress.mutants[index].results,
            Wrong::Submission(program) => {
                let key = program.identity().clone();
                progress.submissions.entry(key).or_default()
            }
        })
    }
}
