//! Runs one solution on one input, for as little time as will show whether it fails.

use std::time::Duration;

use super::auditor::Auditor;
use super::progress::Baseline;
use crate::build::Program;
use crate::engine::{judge_trial, observe_trial, run_trial};
use crate::exec::Worker;
use crate::judge::{JudgedRun, Output, Trial};
use crate::model::{Case, Limits, Result, Verdict};

/// Many mutants loop for ever. One is stopped at this many times the solution's time, plus `SLACK`.
const PATIENCE: u32 = 5;
const SLACK: Duration = Duration::from_millis(250);
/// A time-out proves a gap only if the mutant needs this many times the limit.
const TIME_MARGIN: f64 = 1.5;
/// A limit that is to be derived may come from a much slower solution than the mutated one.
const DERIVED_MARGIN: f64 = 5.0;

impl Auditor<'_> {
    /// The problem's time limit, or one that suits the solution if the problem leaves it open.
    pub fn time_limit(&self) -> Duration {
        let timing = &self.problem.timing;
        if !timing.infer {
            return self.problem.limits.time;
        }
        let slowest = self.progress().baselines.values().map(|run| run.cpu).max();
        let derived = slowest
            .unwrap_or_default()
            .mul_f64(timing.accepted_factor.min(100.0));
        derived.max(Limits::default().time)
    }

    /// The time after which a mutant is surely too slow.
    pub fn proving_time(&self) -> Duration {
        if self.problem.timing.infer {
            return self.time_limit().mul_f64(DERIVED_MARGIN);
        }
        self.time_limit().mul_f64(TIME_MARGIN)
    }

    /// The time after which a mutant is most likely in an endless loop.
    pub fn short_time(&self, baseline: Baseline) -> Duration {
        self.time_limit().min(baseline.cpu * PATIENCE + SLACK)
    }

    /// Judges by the problem's own check.
    pub fn judge(
        &self,
        program: &Program,
        case: &Case,
        time: Duration,
        worker: &mut Worker,
    ) -> Result<JudgedRun> {
        let trial = Trial::new(&self.programs.judge, program, case);
        self.noting_reads(observe_trial(judge_trial, &within(time, trial), worker))
    }

    /// As [`Self::judge`], but an output that is known to be right is not shown to the checker.
    pub fn verdict(
        &self,
        program: &Program,
        (case, baseline): (&Case, Baseline),
        time: Duration,
        worker: &mut Worker,
    ) -> Result<Verdict> {
        if baseline.is_exact && self.has_plain_checker() {
            let trial = Trial::new(&self.programs.unchecked, program, case);
            let judged =
                self.noting_reads(observe_trial(judge_trial, &within(time, trial), worker))?;
            let verdict = judged.judgement.verdict;
            let has_ended_well = matches!(verdict, Verdict::Accepted | Verdict::WrongAnswer);
            if !has_ended_well || matches!(judged.output, Output::Answer { .. }) {
                return Ok(verdict);
            }
        }
        Ok(self.judge(program, case, time, worker)?.judgement.verdict)
    }

    /// Runs the unchanged solution for its answer. In an interactive problem, that is what the
    /// interactor wrote.
    pub fn answer(&self, case: &Case, time: Duration, worker: &mut Worker) -> Result<JudgedRun> {
        let trial = Trial::new(&self.programs.unchecked, self.original(worker)?, case);
        let run = match self.programs.judge.interactor {
            Some(_) => judge_trial,
            None => run_trial,
        };
        self.noting_reads(observe_trial(run, &within(time, trial), worker))
    }

    /// Whether there is a checker, and the output of a single run is all that it looks at.
    pub fn has_plain_checker(&self) -> bool {
        let judge = &self.programs.judge;
        !judge.checkers.is_empty() && judge.interactor.is_none() && self.problem.check.passes == 1
    }
}

fn within(time: Duration, mut trial: Trial<'_>) -> Trial<'_> {
    trial.limits.time = time;
    trial.allowance = time;
    trial
}
