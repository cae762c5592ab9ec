//! The programs of a stress test, and how they meet one input.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::build::Program;
use crate::engine::{BuildRequest, Engine, judge_trial, run_trial};
use crate::exec::{Run, Worker};
use crate::judge::{self, Judge, JudgedRun, Judgement, Output, Trial};
use crate::model::{
    Case, Context, Error, Limits, Problem, Result, Source, Validator, Verdict, fail,
};
use crate::text;

pub struct Sources {
    pub generator: Source,
    pub reference: Source,
    pub solution: Source,
}

pub struct StressPrograms<'a> {
    pub judge: Judge<'a>,
    pub solution: Arc<Program>,
    /// The judge without its checkers, which need the answer that the reference has yet to give.
    unchecked: Judge<'a>,
    sources: &'a Sources,
    generator: Arc<Program>,
    reference: Arc<Program>,
    validators: Vec<(&'a Validator, Arc<Program>)>,
}

/// The CPU time that each side may use.
#[derive(Clone, Copy)]
pub struct TimeLimits {
    pub reference: Duration,
    pub solution: Duration,
}

/// An input that the reference handles and the solution does not.
#[derive(Clone)]
pub struct Failure {
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    pub output: Vec<u8>,
    pub judgement: Judgement,
    pub run: Run,
    pub reference_time: Duration,
}

impl<'a> StressPrograms<'a> {
    pub fn build(engine: &Engine, problem: &'a Problem, sources: &'a Sources) -> Result<Self> {
        let generator = BuildRequest::jury(problem, &sources.generator);
        let reference = BuildRequest::jury(problem, &sources.reference);
        let solution = BuildRequest::solution(problem, &sources.solution);
        let mut requests = vec![generator, reference, solution];
        requests.extend(BuildRequest::for_validating(problem));
        requests.extend(BuildRequest::for_judging(problem));
        let programs = engine.build(requests);

        let build_validator = |validator: &'a Validator| {
            let request = BuildRequest::jury(problem, &validator.source);
            Ok((validator, programs.require("validator", request)?))
        };
        let validators = problem.validators.iter().map(build_validator);
        Ok(Self {
            generator: programs.require("generator", generator)?,
            reference: programs.require("reference", reference)?,
            solution: programs.require("solution", solution)?,
            validators: validators.collect::<Result<_>>()?,
            judge: programs.judge(problem)?,
            unchecked: Judge {
                checkers: Vec::new(),
                ..programs.judge(problem)?
            },
            sources,
        })
    }

    pub fn has_validator(&self) -> bool {
        !self.validators.is_empty()
    }

    /// A reference is often a brute force, so it gets a checker's limits if those are higher.
    pub fn time_limits(&self) -> TimeLimits {
        let problem = self.judge.problem;
        TimeLimits {
            reference: problem.limits.time.max(problem.check.limits.time),
            solution: problem.limits.time,
        }
    }

    pub fn generate(&self, seed: u64, worker: &mut Worker) -> Result<Vec<u8>> {
        let limits = &self.judge.problem.check.limits;
        let spec = self
            .generator
            .set_up(limits, &worker.scratch, "judge")?
            .arguments([seed.to_string()]);
        let (run, input) = worker.output(&spec, b"")?;
        let name = || text::path(self.sources.generator.path());
        if !run.exit.succeeded() {
            fail!(
                "the generator {} {}{}",
                name(),
                judge::describe(&run.exit, limits),
                last_words(&run)
            );
        }
        if input.is_empty() {
            fail!(
                "the generator {} printed nothing; it must write one input to standard output",
                name()
            );
        }
        Ok(input)
    }

    /// What a validator has against `input`.
    pub fn objection(&self, input: &[u8], worker: &mut Worker) -> Result<Option<String>> {
        for (validator, program) in &self.validators {
            let case = Case {
                input: put("stress.in", input, worker)?,
                ..Case::default()
            };
            if let Some(objection) =
                judge::validate(self.judge.problem, (validator, program), &case, worker)?
            {
                return Ok(Some(objection));
            }
        }
        Ok(None)
    }

    /// `None` if the solution passes. It is an error if the reference or the checker fails.
    pub fn attempt(
        &self,
        input: &[u8],
        time_limits: TimeLimits,
        worker: &mut Worker,
    ) -> Result<Option<Failure>> {
        let mut case = Case {
            input: put("stress.in", input, worker)?,
            ..Case::default()
        };
        let (answer, reference_time) = self.answer(&case, time_limits.reference, worker)?;
        let answer_file = put("stress.out", &answer, worker)?;
        case.answer = Some(answer_file.clone());
        let limits = Limits {
            time: time_limits.solution,
            ..self.judge.problem.limits
        };
        let trial = Trial {
            limits,
            allowance: limits.time,
            ..Trial::new(&self.judge, &self.solution, &case)
        };
        let JudgedRun {
            judgement,
            run,
            output,
        } = judge_trial(&trial, worker)?;
        match judgement.verdict {
            Verdict::Accepted => return Ok(None),
            Verdict::JudgeError => fail!("{}", judgement.message),
            _ => {}
        }
        let output = output.bytes()?;
        // A checker that refuses the reference too says nothing about the solution.
        if !self.judge.checkers.is_empty() && self.judge.interactor.is_none() {
            let own = trial.check_file(answer_file, worker)?;
            if own.verdict != Verdict::Accepted {
                fail!(
                    "the checker does not accept the output of the reference {}: {}",
                    self.reference(),
                    own.message
                );
            }
        }
        Ok(Some(Failure {
            input: input.to_vec(),
            answer,
            output,
            judgement,
            run,
            reference_time,
        }))
    }

    /// The reference's output; in an interactive problem, what the interactor wrote about it.
    fn answer(
        &self,
        case: &Case,
        time: Duration,
        worker: &mut Worker,
    ) -> Result<(Vec<u8>, Duration)> {
        let own = self.judge.problem.limits;
        let generous = self.judge.problem.check.limits;
        let limits = Limits {
            time,
            memory: own.memory.max(generous.memory),
            output: own.output.max(generous.output),
        };
        let trial = Trial {
            limits,
            allowance: time,
            ..Trial::new(&self.unchecked, &self.reference, case)
        };
        let judged = if self.judge.interactor.is_some() {
            judge_trial(&trial, worker)?
        } else {
            run_trial(&trial, worker)?
        };
        let JudgedRun {
            judgement,
            run,
            output,
        } = judged;
        match (judgement.verdict, output) {
            (Verdict::Accepted, Output::Memory(bytes)) => Ok((bytes, run.exit.cpu)),
            (Verdict::Accepted, output) => Ok((output.bytes()?, run.exit.cpu)),
            (Verdict::JudgeError, _) => Err(Error::Invalid(judgement.message)),
            _ => fail!(
                "the reference {} failed: {}{}",
                self.reference(),
                judgement.message,
                last_words(&run)
            ),
        }
    }

    fn reference(&self) -> String {
        text::path(self.sources.reference.path())
    }
}

/// A new file in the scratch folder. Truncating the old one would make ext4 flush it on close.
fn put(name: &str, contents: &[u8], worker: &Worker) -> Result<PathBuf> {
    let path = worker.scratch.path().join(name);
    let _ = fs::remove_file(&path);
    fs::File::create_new(&path)
        .and_then(|mut file| file.write_all(contents))
        .cannot_at("write", &path)?;
    Ok(path)
}

fn last_words(run: &Run) -> String {
    let lines = text::lines(&run.stderr.bytes(), 200);
    lines[lines.len().saturating_sub(6)..]
        .iter()
        .map(|line| format!("\n  | {line}"))
        .collect()
}
