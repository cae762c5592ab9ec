//! Runs the wrong solutions on the problem's cases, to see which cases catch which of them.
//!
//! Most mutants fail at once, so each runs only until a case catches it, starting with the cases
//! that have caught the most for their running time. Later the cases are *weighed*: each wrong
//! solution runs on until a second case catches it. If no second case does, the problem needs the
//! first one.
//!
//! Many mutants loop for ever, so a run is stopped once it is far slower than the solution's. But a
//! mutant may also be slow and still pass, so only the whole time limit can show that it is caught.
//! That wait is put off until the cases are weighed.
//!
//! The order of the cases depends on how the workers are scheduled. The report does not, since it
//! says only whether no case, exactly one or several catch a solution.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::auditor::{Auditor, Findings, MutantBuild, Suspect};
use super::inputs::NewCase;
use super::proof::OnHang;
use super::report::Fate;
use super::solution::binary_digest;
use super::steps::Step;
use crate::build::{Built, Program};
use crate::engine::{BuildRequest, has_plain_checker, limit_for_new_inputs};
use crate::exec::{Worker, lock};
use crate::model::{Case, Expectation, Intent, Notes, Result, Source, Submission, Verdict, fail};
use crate::text;

/// About what it costs to start a program, however little that does.
const STARTING_COST: Duration = Duration::from_millis(2);
/// A quick run stops at this many times the solution's time, plus [`QUICK_TIME_SLACK`].
const QUICK_TIME_FACTOR: u32 = 5;
const QUICK_TIME_SLACK: Duration = Duration::from_millis(250);

/// Judges wrong solutions on the problem's cases, and learns which cases to try first.
pub struct Catcher<'a> {
    pub auditor: &'a Auditor<'a>,
    /// The problem's time limit, or one that suits the solution if the problem leaves it open.
    /// It includes no language's factor.
    time_limit: Duration,
    /// How the accepted solution did, by the index of the case.
    baselines: HashMap<usize, Baseline>,
    /// How many wrong solutions each case has caught.
    catches: Vec<AtomicUsize>,
    /// The first mutant that is known to have each executable, or `None` for the solution's own.
    executables: Mutex<HashMap<String, Option<usize>>>,
}

/// How the accepted solution did on one input.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Baseline {
    pub cpu: Duration,
    /// Whether it printed the very bytes of the answer, so that no checker need look at those.
    pub is_exact: bool,
}

/// A solution that the cases should catch.
#[derive(Hash)]
pub enum Wrong {
    /// Its index among the solution's mutants.
    Mutant(usize),
    Submission(Box<WrongSubmission>),
}

pub struct WrongSubmission {
    pub name: String,
    pub path: PathBuf,
    pub program: Arc<Program>,
    expectation: Expectation,
}

/// The cases that a wrong solution has passed and failed so far, by their indices.
pub struct CaseResults {
    case_count: usize,
    passed: BTreeSet<usize>,
    failed: BTreeSet<usize>,
}

impl<'a> Catcher<'a> {
    /// Judges the unchanged solution on every case, to get the baselines and the time limit. It is
    /// an error if the solution fails, since its mutants would then show nothing.
    pub fn judge_original(auditor: &'a Auditor<'a>) -> Result<Self> {
        let (memo, problem) = (auditor.memo, auditor.problem);
        auditor.begin("judging the solution", auditor.cases.len());
        let baselines = auditor.map(&auditor.cases, &|&case, worker| {
            let run = || baseline(auditor, &problem.cases[case], worker);
            let baseline = memo.get_or_run(&Step::Baseline(case).key(), run)?;
            auditor.step();
            Ok((case, baseline))
        })?;
        let executable: Option<String> = memo.get_or_run(&Step::Build(None).key(), || {
            let worker = &mut auditor.engine.pool().alone();
            binary_digest(auditor.original(worker)?, worker)
        })?;

        let mut time_limit = problem.limits.time;
        if problem.timing.infer {
            let slowest = baselines.iter().map(|(_, baseline)| baseline.cpu).max();
            let (_, solution) = &auditor.programs.accepted;
            let slowest = slowest.unwrap_or_default().div_f64(solution.time_factor());
            time_limit = limit_for_new_inputs(problem, slowest);
        }
        let executables = executable.into_iter().map(|digest| (digest, None));
        Ok(Self {
            auditor,
            time_limit,
            baselines: baselines.into_iter().collect(),
            catches: problem.cases.iter().map(|_| AtomicUsize::new(0)).collect(),
            executables: Mutex::new(executables.collect()),
        })
    }

    pub fn time_limit(&self, program: &Program) -> Duration {
        self.time_limit.mul_f64(program.time_factor())
    }

    /// Builds each mutant, and runs it until a case catches it.
    pub fn judge_mutants(&self, mutants: &mut [Suspect]) -> Result<()> {
        let all = mutants.iter_mut().collect();
        let outcome = self.auditor.update_each(all, &|mutant, worker| {
            if let Wrong::Mutant(index) = mutant.wrong {
                mutant.build = self.build(index, worker)?;
            }
            self.mark_if_repeat(mutant);
            if mutant.fate() == Fate::Untried {
                self.run_until_caught(mutant, OnHang::PutOff, worker)?;
            }
            self.auditor.step();
            Ok(())
        });
        // Of two mutants with one executable, the later may have been built first.
        for mutant in mutants {
            self.mark_if_repeat(mutant);
        }
        outcome
    }

    fn build(&self, index: usize, worker: &mut Worker) -> Result<MutantBuild> {
        let key = Step::Build(Some(index)).key();
        self.auditor.memo.get_or_run(&key, || {
            Ok(match self.auditor.mutant(index, worker)? {
                Some(program) => MutantBuild::Ready(binary_digest(program, worker)?),
                None => MutantBuild::Failed,
            })
        })
    }

    fn mark_if_repeat(&self, mutant: &mut Suspect) {
        let (Wrong::Mutant(index), MutantBuild::Ready(Some(digest))) =
            (&mutant.wrong, &mutant.build)
        else {
            return;
        };
        let own = Some(*index);
        let mut executables = lock(&self.executables);
        let first = executables.entry(digest.clone()).or_insert(own);
        // The solution itself is `None`, which comes before every mutant.
        *first = own.min(*first);
        if *first != own {
            mutant.build = MutantBuild::Repeat;
        }
    }

    /// Looks for a second case that catches each wrong solution, the problem's own included.
    pub fn weigh_cases(&self, findings: &mut Findings) -> Result<()> {
        let submissions = self.wrong_submissions(&mut findings.notes)?;
        let submissions = findings.submissions.insert(submissions);
        let mut all: Vec<&mut Suspect> = submissions.iter_mut().collect();
        all.extend(&mut findings.mutants);
        all.retain(|one| matches!(one.fate(), Fate::Caught | Fate::Untried));
        self.auditor.begin("weighing the cases", all.len());
        self.auditor.update_each(all, &|suspect, worker| {
            self.run_until_caught(suspect, OnHang::Wait, worker)?;
            self.auditor.step();
            Ok(())
        })
    }

    /// The problem's own wrong solutions that can be built here.
    fn wrong_submissions(&self, notes: &mut Notes) -> Result<Vec<Suspect>> {
        let auditor = self.auditor;
        let (engine, problem, solution) = (auditor.engine, auditor.problem, auditor.solution);
        let mut flawed: Vec<(&Submission, &Source)> = Vec::new();
        for submission in &problem.submissions {
            if submission.expectation.intent == Intent::Flawed
                && let Ok(source) = &submission.source
            {
                flawed.push((submission, source));
            }
        }
        let toolchain = solution.with_readable(&problem.rules.toolchain, engine.cache(), None);
        let request = |source| BuildRequest {
            toolchain: &toolchain,
            ..BuildRequest::solution(problem, source)
        };
        let requests: Vec<_> = flawed.iter().map(|(_, source)| request(source)).collect();
        let programs = auditor.share.let_finish(|| engine.build(&requests));
        engine.interrupt().check()?;
        let mut built = Vec::new();
        for (submission, source) in flawed {
            if let Built::Ready(program) = programs.get(request(source))? {
                let wrong = Wrong::Submission(Box::new(WrongSubmission {
                    name: submission.name.clone(),
                    path: source.path().to_owned(),
                    program,
                    expectation: submission.expectation.clone(),
                }));
                built.push(Suspect::new(auditor, wrong, MutantBuild::Ready(None)));
            } else {
                let remark = auditor.sandbox_remark();
                let reason = format!("{} cannot be built{remark}", submission.name);
                notes.skipped.push(reason);
            }
        }
        Ok(built)
    }

    /// Runs a survivor on every case once more, and returns one that catches it after all.
    pub fn recheck(&self, wrong: &Wrong, worker: &mut Worker) -> Result<Option<usize>> {
        for &case in &self.auditor.cases {
            let run = || {
                let program = self.auditor.program_of(wrong, worker)?;
                self.run_case(program, case, self.time_limit(program), worker)
            };
            let key = Step::Recheck(wrong, case).key();
            if self.auditor.memo.get_or_run(&key, run)? != Verdict::Accepted {
                return Ok(Some(case));
            }
        }
        Ok(None)
    }

    /// The verdict of a program that is stopped once it is most likely in an endless loop.
    pub fn quick_run(&self, code: &Program, new: &NewCase, worker: &mut Worker) -> Result<Verdict> {
        let time = self.quick_time(code, new.baseline);
        self.verdict(code, &new.case, new.baseline, time, worker)
    }

    /// Runs a suspect on the cases that it has no result for. If hangs are put off, that ends once
    /// one case has caught it, and otherwise once two have.
    fn run_until_caught(
        &self,
        suspect: &mut Suspect,
        on_hang: OnHang,
        worker: &mut Worker,
    ) -> Result<()> {
        let Suspect { wrong, results, .. } = suspect;
        let memo = self.auditor.memo;
        let mut cases = self.cases_by_yield();
        cases.retain(|case| !results.passed.contains(case) && !results.failed.contains(case));
        // An earlier audit may have taken the cases in another order, so its verdicts come first.
        let mut unknown = Vec::new();
        for case in cases {
            match memo.get(&Step::Verdict(wrong, case).key()) {
                Some(verdict) => self.record(results, case, verdict),
                None => unknown.push(case),
            }
        }
        let put_off = Step::PutOff(wrong).key();
        let waits = on_hang == OnHang::Wait;
        for case in unknown {
            let is_done = results.is_caught() || memo.get::<()>(&put_off).is_some();
            if results.is_weighed() || (is_done && !waits) {
                break;
            }
            let program = self.auditor.program_of(wrong, worker)?;
            let limit = self.time_limit(program);
            let mut time = limit;
            if matches!(wrong, Wrong::Mutant(_)) && (results.is_caught() || !waits) {
                time = self.quick_time(program, self.baselines[&case]);
            }
            let verdict = self.run_case(program, case, time, worker)?;
            if verdict == Verdict::TimeLimit && time < limit && !results.is_caught() {
                memo.put(&put_off, &());
                break;
            }
            memo.put(&Step::Verdict(wrong, case).key(), &verdict);
            self.record(results, case, verdict);
        }
        Ok(())
    }

    /// Sorts the cases by their catches per unit of running time, with the best first.
    fn cases_by_yield(&self) -> Vec<usize> {
        let mut cases = self.auditor.cases.clone();
        cases.sort_by_cached_key(|case| {
            let cost = self.baselines[case].cpu + STARTING_COST;
            let catches = self.catches[*case].load(Relaxed) as u128 + 1;
            Reverse(catches * Duration::from_hours(1).as_micros() / cost.as_micros())
        });
        cases
    }

    fn run_case(
        &self,
        program: &Program,
        index: usize,
        time: Duration,
        worker: &mut Worker,
    ) -> Result<Verdict> {
        let case = &self.auditor.problem.cases[index];
        self.verdict(program, case, self.baselines[&index], time, worker)
    }

    fn verdict(
        &self,
        program: &Program,
        case: &Case,
        baseline: Baseline,
        time: Duration,
        worker: &mut Worker,
    ) -> Result<Verdict> {
        let jury = &self.auditor.jury;
        if baseline.is_exact {
            return jury.judge_unless_identical(program, case, time, worker);
        }
        Ok(jury.judge(program, case, time, worker)?.judgement.verdict)
    }

    fn quick_time(&self, program: &Program, baseline: Baseline) -> Duration {
        let time = baseline.cpu * QUICK_TIME_FACTOR + QUICK_TIME_SLACK;
        time.min(self.time_limit(program))
    }

    fn record(&self, results: &mut CaseResults, case: usize, verdict: Verdict) {
        if verdict == Verdict::Accepted {
            results.passed.insert(case);
        } else {
            self.catches[case].fetch_add(1, Relaxed);
            results.record_failure(case);
        }
    }
}

fn baseline(auditor: &Auditor<'_>, case: &Case, worker: &mut Worker) -> Result<Baseline> {
    let problem = auditor.problem;
    let program = auditor.original(worker)?;
    let time = program.limits(problem).time;
    let judged = auditor.jury.judge(program, case, time, worker)?;
    let verdict = judged.judgement.verdict;
    if verdict != Verdict::Accepted {
        let is_crash = verdict == Verdict::RuntimeError;
        fail!(
            "{} gets {verdict} on {}{}, and only an accepted solution can be mutated: {}",
            text::path(auditor.solution.source.path()),
            case.name,
            if is_crash {
                auditor.sandbox_remark()
            } else {
                ""
            },
            judged.judgement.message
        );
    }
    let answer = case.answer.as_ref().filter(|_| has_plain_checker(problem));
    let answer = answer.and_then(|file| fs::read(file).ok());
    Ok(Baseline {
        cpu: judged.run.exit.cpu,
        is_exact: answer.is_some() && answer == judged.output.bytes().ok(),
    })
}

impl Wrong {
    /// Whether it is a fault in the cases if it passes them all. Some submissions may do either.
    pub fn must_fail(&self) -> bool {
        let Self::Submission(submission) = self else {
            return true;
        };
        submission.expectation.rules.iter().any(|rule| {
            let mut sets = rule.verdict.iter().chain(&rule.required);
            rule.partial_score || sets.any(|set| !set.contains(&Verdict::Accepted))
        })
    }

    /// Whether a new case is to be made of a failure. A submission must fail as it is meant to.
    pub fn may_fail_with(&self, verdict: Verdict) -> bool {
        match self {
            Self::Mutant(_) => true,
            Self::Submission(submission) => submission.expectation.foresees(verdict),
        }
    }
}

impl Hash for WrongSubmission {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.expectation.label, self.program.identity()).hash(state);
    }
}

impl CaseResults {
    pub fn new(case_count: usize) -> Self {
        Self {
            case_count,
            passed: BTreeSet::new(),
            failed: BTreeSet::new(),
        }
    }

    /// Replaces any earlier result on the case with a failure.
    pub fn record_failure(&mut self, case: usize) {
        self.passed.remove(&case);
        self.failed.insert(case);
    }

    pub fn is_caught(&self) -> bool {
        !self.failed.is_empty()
    }

    pub fn has_run_all(&self) -> bool {
        self.passed.len() + self.failed.len() == self.case_count
    }

    /// The one case that catches it, once all the others are known not to.
    pub fn only_catcher(&self) -> Option<usize> {
        let is_only = self.failed.len() == 1 && self.is_weighed();
        self.failed.first().copied().filter(|_| is_only)
    }

    /// Whether enough cases have run to tell how many catch it: none, one or several.
    pub fn is_weighed(&self) -> bool {
        self.failed.len() >= 2 || self.has_run_all()
    }
}
