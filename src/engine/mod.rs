//! The one engine behind every command: build, judge on the pool, score, report.

mod cutoff;
mod entry;
mod expect;
mod inputs;
mod merge;
mod pool;
mod programs;
mod queue;
mod recorder;
mod score;
mod shard;
mod summary;
mod timing;
mod validated;

use std::time::Instant;

use crate::build::{Builder, Built, ProgramKind};
use crate::judge::Judge;
use crate::model::units::{KIB, millis};
use crate::model::{Error, Notes, Problem, Result, Scoring, Submission, Verdict};
use crate::report::{Command, ProblemReport, Report};
use cutoff::Cutoffs;
use entry::{Entry, Tally};
pub use merge::merge;
pub use pool::{Pool, lock};
pub use programs::Programs;
use recorder::Recorder;
pub use recorder::case_report;
pub use shard::Shard;

/// Progress, for whoever shows it. Workers never print.
pub enum Event {
    /// A stage and its number of steps.
    Begin(&'static str, usize),
    Step {
        failed: bool,
    },
    /// Nothing is under way, and the terminal is free.
    End,
}

pub struct Engine {
    pub pool: Pool,
    pub builder: Builder,
    pub toolchain: crate::model::Toolchain,
    pub observer: Box<dyn Fn(Event) + Send + Sync>,
}

#[derive(Clone, Copy)]
pub struct Options {
    pub command: Command,
    pub fail_fast: bool,
    pub shard: Option<Shard>,
}

/// A problem with what all its submissions share.
struct Sitting<'a> {
    problem: &'a Problem,
    names: Vec<&'a str>,
    cutoffs: Cutoffs<'a>,
    judge: Result<Judge<'a>>,
}

/// A submission's place in the run.
struct Seat<'a> {
    problem: usize,
    submission: &'a Submission,
    /// The cases that are this shard's.
    owned: Vec<bool>,
}

impl Engine {
    pub fn run(&self, problems: &[Problem], notes: Notes, options: Options) -> Report {
        let started = Instant::now();
        let verifying = options.command == Command::Verify;
        let mut report = Report {
            schema: Report::SCHEMA,
            command: options.command,
            notes,
            ..Report::default()
        };
        report.problems = problems.iter().map(describe).collect();
        report.shard = options
            .shard
            .map(|shard| shard.describe(problems, &self.builder, &self.toolchain));
        let seats = shard::seats(problems, options);
        let programs = self.build(problems, &seats, verifying);
        let sittings: Vec<Sitting<'_>> = problems
            .iter()
            .map(|problem| Sitting::new(problem, &programs))
            .collect();
        if verifying {
            inputs::verify(self, &sittings, &programs, &mut report);
        }

        let mut entries = Vec::new();
        let admit = |seat| {
            self.admit(seat, &sittings[seat.problem], &programs, verifying)
                .map(|entry| entries.push(entry))
                .err()
        };
        let mut refusals: Vec<Option<(Verdict, String)>> = seats.iter().map(admit).collect();
        let mut tallies: Vec<Tally> = entries.iter().map(Entry::new_tally).collect();
        let recorder = Recorder::new(&self.builder.cache);
        if problems.iter().any(|problem| problem.timing.infer) {
            timing::infer(self, &mut entries, &mut tallies, &recorder, &mut report);
        }
        let is_compile_error = |(verdict, _): &(Verdict, String)| *verdict == Verdict::CompileError;
        if !(options.fail_fast && refusals.iter().flatten().any(is_compile_error)) {
            queue::judge(self, &entries, &mut tallies, &recorder, options.fail_fast);
        }

        let mut judged = entries.iter().zip(tallies);
        for (seat, refusal) in seats.iter().zip(&mut refusals) {
            let sitting = &sittings[seat.problem];
            let submission = match refusal.take() {
                Some(refusal) => Some(summary::of_refused(
                    sitting,
                    seat,
                    refusal,
                    &mut report.notes,
                )),
                None => judged.next().map(|(entry, tally)| {
                    summary::of_judged(self, &programs, sitting, seat, entry, tally)
                }),
            };
            report.submissions.extend(submission);
        }
        if verifying {
            timing::advise(&entries, &mut report);
        }
        report
            .notes
            .errors
            .extend(recorder.trouble.get().map(|error| error.to_string()));
        if let Some(shard) = &mut report.shard {
            shard.builds = shard::builds(&entries);
        }
        (self.observer)(Event::End);
        report.interrupted = self.pool.interrupt.signal();
        report.elapsed_ms = millis(started.elapsed());
        summary::conclude(&mut report);
        report
    }

    fn build<'a>(
        &self,
        problems: &'a [Problem],
        seats: &[Seat<'a>],
        verifying: bool,
    ) -> Programs<'a> {
        let grader = |problem: &'a Problem| match &problem.scoring {
            Scoring::Legacy(legacy) => legacy.grader.as_ref(),
            _ => None,
        };
        let validators = problems
            .iter()
            .filter(|_| verifying)
            .flat_map(|problem| &problem.validators);
        let others = validators
            .map(|validator| &validator.source)
            .chain(problems.iter().filter_map(grader));
        let solutions = seats.iter().filter_map(|seat| {
            Some((seat.submission.source.as_ref().ok()?, ProgramKind::Solution))
        });
        let judges = problems
            .iter()
            .flat_map(Programs::of_judge)
            .chain(others.map(|source| (source, ProgramKind::Jury)));
        Programs::build(self, judges.chain(solutions))
    }

    /// The submission ready to be judged, or the verdict that it gets without running, and why.
    fn admit<'a>(
        &self,
        seat: &Seat<'a>,
        sitting: &'a Sitting<'a>,
        programs: &Programs<'a>,
        verifying: bool,
    ) -> std::result::Result<Entry<'a>, (Verdict, String)> {
        let trouble = |error: &Error| match self.pool.interrupt.is_set() {
            true => (Verdict::Skipped, String::new()),
            false => (Verdict::JudgeError, error.to_string()),
        };
        let source = seat
            .submission
            .source
            .as_ref()
            .map_err(|reason| (Verdict::Skipped, reason.clone()))?;
        let program = match programs
            .get(source, ProgramKind::Solution)
            .map_err(|error| trouble(&error))?
        {
            Built::Ready(program) => program,
            Built::Failed(message) => return Err((Verdict::CompileError, message)),
            // Contest packages ship solutions in more languages than any one machine has.
            Built::Unsupported(message) if sitting.problem.is_package() => {
                return Err((Verdict::Skipped, message));
            }
            Built::Unsupported(message) => return Err((Verdict::JudgeError, message)),
        };
        Ok(Entry {
            judge: sitting.judge.as_ref().map_err(trouble)?,
            cutoffs: &sitting.cutoffs,
            submission: seat.submission,
            program,
            limits: sitting.problem.limits,
            verifying,
            owned: seat.owned.clone(),
        })
    }
}

impl<'a> Sitting<'a> {
    fn new(problem: &'a Problem, programs: &Programs<'a>) -> Self {
        let names: Vec<&str> = problem
            .cases
            .iter()
            .map(|case| case.name.as_str())
            .collect();
        Self {
            problem,
            cutoffs: Cutoffs::new(&names, &problem.scoring),
            names,
            judge: programs.judge(problem),
        }
    }
}

fn describe(problem: &Problem) -> ProblemReport {
    let (scored, groups) = match &problem.scoring {
        Scoring::Points(groups) => (!groups.is_empty(), groups.clone()),
        Scoring::Legacy(legacy) => (legacy.scored, Vec::new()),
        Scoring::Package { secret } => (secret.is_some(), Vec::new()),
    };
    ProblemReport {
        name: problem.name.clone(),
        time_limit_ms: millis(problem.limits.time),
        memory_limit_kib: problem.limits.memory / KIB,
        scored,
        groups,
        ..ProblemReport::default()
    }
}
