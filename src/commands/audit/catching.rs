//! Runs the wrong solutions on the problem's cases, to see which cases catch which of them.
//!
//! Most mutants fail at once, so each runs only until a case catches it, starting with the cases
//! that have caught the most for their running time. Later the cases are *weighed*: each wrong
//! solution runs on until a second case catches it. If no second case does, the problem needs the
//! first one.
//!
//! The order of the cases depends on how the workers are scheduled. The report does not, since it
//! says only whether no case, exactly one or several catch a solution.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::auditor::{Auditor, Findings, MutantBuild, MutantFindings};
use super::report::Fate;
use super::solution::binary_digest;
use crate::build::{Built, Program};
use crate::cache::Key;
use crate::engine::{BuildRequest, has_plain_checker};
use crate::exec::{Worker, lock};
use crate::model::{Case, Intent, Limits, Result, Source, Verdict, fail};
use crate::text;

/// About what it costs to start a program, however little that does.
const STARTING_COST: Duration = Duration::from_millis(2);
/// Many mutants loop for ever, so a quick run stops at this many times the solution's time, plus
/// [`QUICK_TIME_SLACK`].
const QUICK_TIME_FACTOR: u32 = 5;
const QUICK_TIME_SLACK: Duration = Duration::from_millis(250);

/// Judges wrong solutions on the problem's cases, and learns which cases to try first.
pub struct Catcher<'a> {
    pub auditor: &'a Auditor<'a>,
    /// The problem's time limit, or one that suits the solution if the problem leaves it open.
    pub time_limit: Duration,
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

/// One of the problem's own wrong solutions.
pub struct WrongSubmission {
    pub name: String,
    pub results: CaseResults,
    program: Arc<Program>,
}

/// The cases that a wrong solution has passed and failed so far, by their indices.
pub struct CaseResults {
    case_count: usize,
    passed: BTreeSet<usize>,
    failed: BTreeSet<usize>,
    /// Those of `failed` on which it was stopped for being slow, before the time limit.
    stopped_early: BTreeSet<usize>,
}

#[derive(Clone, Copy)]
enum WrongSolution<'a> {
    Mutant(usize),
    Submission(&'a Program),
}

/// The purpose of a run, which sets its time limit. The memo keeps a separate verdict for each
/// kind.
#[derive(Clone, Copy, Hash, PartialEq)]
enum RunKind {
    /// A run with a short limit, after which the program is most likely in an endless loop.
    Quick,
    /// A run with the problem's full time limit.
    WholeLimit,
    /// A second run of a case that was passed, in case the pass was luck.
    Recheck,
}

/// The memo's key for the accepted solution's result on one case.
#[derive(Hash)]
struct BaselineKey {
    case: usize,
}

/// The memo's key for the result of one build.
#[derive(Hash)]
struct BuildKey {
    /// The index of the mutant, or `None` for the unchanged solution.
    mutant: Option<usize>,
}

/// The memo's key for the verdict of one wrong solution on one case.
#[derive(Hash)]
enum VerdictKey<'a> {
    Mutant {
        mutant: usize,
        case: usize,
        kind: RunKind,
    },
    Submission {
        program: &'a Key,
        case: usize,
        kind: RunKind,
    },
}

impl<'a> Catcher<'a> {
    /// Judges the unchanged solution on every case, to get the baselines and the time limit. It is
    /// an error if the solution fails, since its mutants would then show nothing.
    pub fn judge_original(auditor: &'a Auditor<'a>) -> Result<Self> {
        let (memo, problem) = (auditor.memo, auditor.problem);
        auditor.begin("judging the solution", auditor.cases.len());
        let baselines = auditor.map(&auditor.cases, &|&case, worker| {
            let run = || baseline(auditor, &problem.cases[case], worker);
            let baseline = memo.get_or_run(&Key::of(&BaselineKey { case }), run)?;
            auditor.step();
            Ok((case, baseline))
        })?;
        let executable: Option<String> =
            memo.get_or_run(&Key::of(&BuildKey { mutant: None }), || {
                let worker = &mut auditor.engine.pool().alone();
                binary_digest(auditor.original(worker)?, worker)
            })?;

        let mut time_limit = problem.limits.time;
        if problem.timing.infer {
            let slowest = baselines.iter().map(|(_, baseline)| baseline.cpu).max();
            let factor = problem.timing.accepted_factor.min(100.0);
            let derived = slowest.unwrap_or_default().mul_f64(factor);
            time_limit = derived.max(Limits::default().time);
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

    /// Builds each mutant, and runs it until a case catches it.
    pub fn judge_mutants(&self, mutants: &mut [MutantFindings]) -> Result<()> {
        let all = mutants.iter_mut().collect();
        let outcome = self.auditor.update_each(all, &|mutant, worker| {
            mutant.build = self.build(mutant.index, worker)?;
            self.mark_if_repeat(mutant);
            if mutant.fate() == Fate::Untried {
                let wrong = WrongSolution::Mutant(mutant.index);
                self.run_until_caught(wrong, &mut mutant.results, 1, worker)?;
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
        let key = Key::of(&BuildKey {
            mutant: Some(index),
        });
        let (compiles, digest) = self.auditor.memo.get_or_run(&key, || {
            Ok(match self.auditor.mutant(index, worker)? {
                Some(program) => (true, binary_digest(program, worker)?),
                None => (false, None),
            })
        })?;
        if !compiles {
            return Ok(MutantBuild::Failed);
        }
        Ok(MutantBuild::Ready(digest))
    }

    fn mark_if_repeat(&self, mutant: &mut MutantFindings) {
        let MutantBuild::Ready(Some(digest)) = &mutant.build else {
            return;
        };
        let own = Some(mutant.index);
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
        let mut all = Vec::new();
        for mutant in &mut findings.mutants {
            if mutant.fate() == Fate::Caught {
                all.push((WrongSolution::Mutant(mutant.index), &mut mutant.results));
            }
        }
        for submission in findings.submissions.insert(self.wrong_submissions()?) {
            let wrong = WrongSolution::Submission(&submission.program);
            all.push((wrong, &mut submission.results));
        }

        self.auditor.begin("weighing the cases", all.len());
        self.auditor.update_each(all, &|(wrong, results), worker| {
            self.run_until_caught(*wrong, results, 2, worker)?;
            // A case must not be called needed for a solution that only seemed too slow on it.
            if let (1, Some(&case)) = (results.failed.len(), results.stopped_early.first()) {
                let verdict = self.run_case(*wrong, case, RunKind::WholeLimit, worker)?;
                self.record(results, case, RunKind::WholeLimit, verdict);
            }
            self.auditor.step();
            Ok(())
        })
    }

    /// The problem's own wrong solutions that can be built here.
    fn wrong_submissions(&self) -> Result<Vec<WrongSubmission>> {
        let Auditor {
            engine,
            problem,
            solution,
            ..
        } = self.auditor;
        let mut flawed: Vec<(&String, &Source)> = Vec::new();
        for submission in &problem.submissions {
            if submission.expectation.intent == Intent::Flawed
                && let Ok(source) = &submission.source
            {
                flawed.push((&submission.name, source));
            }
        }
        let toolchain = solution.with_readable(&problem.rules.toolchain, engine.cache(), None);
        let request = |source| BuildRequest {
            toolchain: &toolchain,
            ..BuildRequest::solution(problem, source)
        };
        let requests: Vec<_> = flawed.iter().map(|(_, source)| request(source)).collect();
        let programs = engine.build(&requests);
        engine.interrupt().check()?;
        let mut built = Vec::new();
        for (name, source) in flawed {
            if let Built::Ready(program) = programs.get(request(source))? {
                built.push(WrongSubmission {
                    name: name.clone(),
                    results: CaseResults::new(self.auditor.cases.len()),
                    program,
                });
            }
        }
        Ok(built)
    }

    /// Runs a survivor on every case once more, and returns one that catches it after all.
    pub fn recheck(&self, mutant: usize, worker: &mut Worker) -> Result<Option<usize>> {
        let wrong = WrongSolution::Mutant(mutant);
        for &case in &self.auditor.cases {
            if self.run_case(wrong, case, RunKind::Recheck, worker)? != Verdict::Accepted {
                return Ok(Some(case));
            }
        }
        Ok(None)
    }

    /// The verdict of a mutant that is stopped once it is most likely in an endless loop.
    pub fn quick_verdict(
        &self,
        mutant: usize,
        case: &Case,
        baseline: Baseline,
        worker: &mut Worker,
    ) -> Result<Verdict> {
        let program = self.auditor.built_mutant(mutant, worker)?;
        self.verdict(program, case, baseline, RunKind::Quick, worker)
    }

    /// Runs `wrong` on the cases that it has no result for, until `wanted` cases have caught it.
    fn run_until_caught(
        &self,
        wrong: WrongSolution<'_>,
        results: &mut CaseResults,
        wanted: usize,
        worker: &mut Worker,
    ) -> Result<()> {
        let kind = match wrong {
            WrongSolution::Mutant(_) => RunKind::Quick,
            WrongSolution::Submission(_) => RunKind::WholeLimit,
        };
        let mut cases = self.cases_by_yield();
        cases.retain(|case| !results.passed.contains(case) && !results.failed.contains(case));
        // An earlier audit may have taken the cases in another order, so its verdicts come first.
        let mut unknown = Vec::new();
        for case in cases {
            match self.auditor.memo.get(&wrong.key(case, kind)) {
                Some(verdict) => self.record(results, case, kind, verdict),
                None => unknown.push(case),
            }
        }
        for case in unknown {
            if results.failed.len() >= wanted {
                break;
            }
            let verdict = self.run_case(wrong, case, kind, worker)?;
            self.record(results, case, kind, verdict);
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
        wrong: WrongSolution<'_>,
        index: usize,
        kind: RunKind,
        worker: &mut Worker,
    ) -> Result<Verdict> {
        self.auditor.memo.get_or_run(&wrong.key(index, kind), || {
            let program = match wrong {
                WrongSolution::Mutant(mutant) => self.auditor.built_mutant(mutant, worker)?,
                WrongSolution::Submission(program) => program,
            };
            let case = &self.auditor.problem.cases[index];
            self.verdict(program, case, self.baselines[&index], kind, worker)
        })
    }

    fn verdict(
        &self,
        program: &Program,
        case: &Case,
        baseline: Baseline,
        kind: RunKind,
        worker: &mut Worker,
    ) -> Result<Verdict> {
        let jury = &self.auditor.jury;
        let time = self.time_for(baseline, kind);
        if baseline.is_exact {
            return jury.judge_unless_identical(program, case, time, worker);
        }
        Ok(jury.judge(program, case, time, worker)?.judgement.verdict)
    }

    fn time_for(&self, baseline: Baseline, kind: RunKind) -> Duration {
        match kind {
            RunKind::Quick => self
                .time_limit
                .min(baseline.cpu * QUICK_TIME_FACTOR + QUICK_TIME_SLACK),
            RunKind::WholeLimit | RunKind::Recheck => self.time_limit,
        }
    }

    fn record(&self, results: &mut CaseResults, case: usize, kind: RunKind, verdict: Verdict) {
        if verdict == Verdict::Accepted {
            results.failed.remove(&case);
            results.stopped_early.remove(&case);
            results.passed.insert(case);
            return;
        }
        self.catches[case].fetch_add(1, Relaxed);
        results.record_failure(case);
        let had_shorter_limit = self.time_for(self.baselines[&case], kind) < self.time_limit;
        if verdict == Verdict::TimeLimit && had_shorter_limit {
            results.stopped_early.insert(case);
        }
    }
}

fn baseline(auditor: &Auditor<'_>, case: &Case, worker: &mut Worker) -> Result<Baseline> {
    let problem = auditor.problem;
    let program = auditor.original(worker)?;
    let judged = auditor
        .jury
        .judge(program, case, problem.limits.time, worker)?;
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

impl WrongSolution<'_> {
    fn key(self, case: usize, kind: RunKind) -> Key {
        Key::of(&match self {
            Self::Mutant(mutant) => VerdictKey::Mutant { mutant, case, kind },
            Self::Submission(program) => VerdictKey::Submission {
                program: program.identity(),
                case,
                kind,
            },
        })
    }
}

impl CaseResults {
    pub fn new(case_count: usize) -> Self {
        Self {
            case_count,
            passed: BTreeSet::new(),
            failed: BTreeSet::new(),
            stopped_early: BTreeSet::new(),
        }
    }

    /// Replaces any earlier result on the case with a failure under the whole limit.
    pub fn record_failure(&mut self, case: usize) {
        self.passed.remove(&case);
        self.stopped_early.remove(&case);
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
        self.failed.len() >= 2 || (self.has_run_all() && self.stopped_early.is_empty())
    }
}
