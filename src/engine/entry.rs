//! One built submission, and the results that it has so far.

use std::sync::Arc;
use std::time::Duration;

use super::cutoff::{self, Cutoffs, Patience};
use crate::build::Program;
use crate::judge::{Judge, Trial};
use crate::model::units::millis;
use crate::model::{Bound, Limits, Submission, Verdict};
use crate::report::CaseReport;
use crate::text;

/// The most that parallel load is taken to inflate CPU time by.
pub const INFLATION: f64 = 1.4;

pub struct Entry<'a> {
    pub judge: &'a Judge<'a>,
    pub cutoffs: &'a Cutoffs<'a>,
    pub submission: &'a Submission,
    pub program: Arc<Program>,
    pub limits: Limits,
    /// Whether it is judged as `verify` does: only until settled, but past the time limit.
    pub verifying: bool,
    /// The cases to judge: this shard's, or those that a time limit is inferred from.
    pub owned: Vec<bool>,
}

/// Results are stored under the first of the cases that share them.
pub struct Tally {
    pub results: Vec<Option<CaseReport>>,
    /// Time-outs that parallel load may have caused.
    pub doubtful: Vec<usize>,
    pub failures: usize,
    /// Whether some run has gone on for the whole of the longest allowance.
    pub overran: bool,
}

impl<'a> Entry<'a> {
    pub fn new_tally(&self) -> Tally {
        let problem = self.judge.problem;
        let unjudgeable = |case: &crate::model::Case| {
            (case.answer.is_none() && problem.check.needs_answer()).then(|| {
                let message = match case
                    .input
                    .extension()
                    .is_some_and(|extension| extension == "in")
                {
                    true => format!(
                        "no expected output: add {}",
                        text::path(&case.input.with_extension("out"))
                    ),
                    false => format!(
                        "no expected output: add one for {}",
                        text::path(&case.input)
                    ),
                };
                CaseReport::not_run(&case.name, Verdict::JudgeError, message)
            })
        };
        Tally {
            results: problem.cases.iter().map(unjudgeable).collect(),
            doubtful: Vec::new(),
            failures: 0,
            overran: false,
        }
    }

    pub fn slot(&self, case: usize) -> usize {
        self.judge.problem.cases[case].same_as.unwrap_or(case)
    }

    pub fn patience(&self) -> Patience<'a> {
        if self.verifying {
            Patience::UntilSettled(&self.submission.expectation)
        } else {
            Patience::Full
        }
    }

    /// How long a submission that must time out is followed, to show that it does so by a margin.
    pub fn longest_allowance(&self) -> Duration {
        self.limits
            .time
            .mul_f64(self.judge.problem.timing.timeout_factor.max(INFLATION))
    }

    pub fn trial(&self, case: usize, overran: bool) -> Trial<'_> {
        let case = &self.judge.problem.cases[case];
        let expectation = &self.submission.expectation;
        let allowance = match self.verifying {
            true if !overran && expectation.bounds(Bound::Upper, &case.name) => {
                self.longest_allowance()
            }
            // Running a little longer is quicker than running again alone.
            true if expectation.foresees(Verdict::TimeLimit) => self.limits.time.mul_f64(INFLATION),
            _ => self.limits.time,
        };
        Trial {
            judge: self.judge,
            program: &self.program,
            case,
            limits: self.limits,
            allowance,
        }
    }

    /// Whether this result makes other cases needless. A narrow time-out of a submission that
    /// must time out does not: the advice on the limit needs its slowest case.
    pub fn counts(&self, name: &str, result: &CaseReport) -> bool {
        let is_narrow = result.verdict == Verdict::TimeLimit && !self.overran(result);
        let is_measured = self.verifying && self.submission.expectation.bounds(Bound::Upper, name);
        result.verdict.is_failure()
            && !(is_narrow && is_measured && self.judge.problem.is_package())
    }

    /// What its results so far rule out, whatever order they came in.
    pub fn needless(&self, tally: &Tally) -> Vec<bool> {
        self.cutoffs.needless(self.patience(), |case| {
            let name = self.judge.problem.cases[case].name.as_str();
            Some((
                name,
                tally.results[self.slot(case)]
                    .as_ref()
                    .filter(|result| self.counts(name, result))?
                    .verdict,
            ))
        })
    }

    /// For each slot, whether any case that shares it still needs its result.
    pub fn needed_slots(&self, needless: &[bool]) -> Vec<bool> {
        let mut needed = vec![false; needless.len()];
        (0..needless.len())
            .filter(|&case| self.owned[case] && !needless[case])
            .for_each(|case| needed[self.slot(case)] = true);
        needed
    }

    pub fn overran(&self, result: &CaseReport) -> bool {
        let slept = result.cpu_ms <= millis(self.limits.time);
        result.verdict == Verdict::TimeLimit
            && (slept || result.cpu_ms >= millis(self.longest_allowance()))
    }

    /// One result for each case, as a judge that takes them in order would have it. `None` is a
    /// case that should have been judged and was not.
    pub fn results(&self, mut tally: Tally, names: &[&str]) -> Vec<Option<CaseReport>> {
        for (case, name) in names
            .iter()
            .enumerate()
            .filter(|(case, _)| self.slot(*case) != *case)
        {
            tally.results[case] = tally.results[self.slot(case)]
                .clone()
                .map(|shared| CaseReport {
                    name: (*name).to_owned(),
                    ..shared
                });
        }
        let needless = self.needless(&tally);
        cutoff::blank(&mut tally.results, names, &needless);
        tally.results
    }
}
