//! The programs of a stress test, and how they meet one input.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::generator::Generator;
use super::sources::Sources;
use crate::build::{Built, Program};
use crate::engine::{BuildRequest, Engine, judge_trial, run_trial};
use crate::exec::{Run, Worker};
use crate::judge::{self, Judge, JudgedRun, Judgement, Output, Trial};
use crate::model::{
    Case, CaseOptions, Context, Error, Limits, Problem, Result, Validator, Verdict, fail,
};
use crate::text;

pub struct StressPrograms<'a> {
    pub judge: Judge<'a>,
    pub generator: Generator<'a>,
    /// Why some validators are left out.
    pub skipped_validators: Vec<String>,
    /// The judge without its checkers, which need the answer that the reference has yet to give.
    unchecked: Judge<'a>,
    solution: Arc<Program>,
    reference: Option<Reference>,
    validators: Vec<(&'a Validator, Arc<Program>)>,
    options: Option<Arc<CaseOptions>>,
}

struct Reference {
    name: String,
    program: Arc<Program>,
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
    /// There is none without a reference.
    pub answer: Option<Vec<u8>>,
    pub output: Vec<u8>,
    pub judgement: Judgement,
    pub run: Run,
    pub reference_time: Duration,
}

impl<'a> StressPrograms<'a> {
    pub fn build(engine: &Engine, problem: &'a Problem, sources: &'a Sources) -> Result<Self> {
        let jury = |source| BuildRequest::jury(problem, source);
        let as_reference = |source| BuildRequest::reference(problem, source);
        let solution = BuildRequest::solution(problem, &sources.solution);
        let mut requests: Vec<_> = Generator::requests(problem, &sources.generators).collect();
        requests.extend(sources.reference.as_ref().map(as_reference));
        requests.push(solution);
        requests.extend(problem.validators.iter().map(|one| jury(&one.source)));
        requests.extend(BuildRequest::for_judging(problem));
        let programs = engine.build(requests);

        let generator = Generator::new(problem, &sources.generators, &programs)?;
        let mut reference = None;
        if let Some(source) = &sources.reference {
            reference = Some(Reference {
                name: text::path(source.path()),
                program: programs.require("reference", as_reference(source))?,
            });
        }
        let solution = programs.require("solution", solution)?;
        let mut validators = Vec::new();
        let mut skipped_validators = Vec::new();
        for validator in &problem.validators {
            let request = jury(&validator.source);
            match programs.get(request) {
                Ok(Built::Unsupported(reason)) if sources.may_skip_validators => {
                    skipped_validators.push(reason);
                }
                _ => validators.push((validator, programs.require("validator", request)?)),
            }
        }
        Ok(Self {
            generator,
            reference,
            solution,
            validators,
            skipped_validators,
            judge: programs.judge(problem)?,
            unchecked: Judge {
                checkers: Vec::new(),
                ..programs.judge(problem)?
            },
            options: sources.options.clone(),
        })
    }

    /// Whether every validator that the problem has can be asked, and there is one.
    pub fn is_validated(&self) -> bool {
        !self.validators.is_empty() && self.skipped_validators.is_empty()
    }

    /// A reference is often a brute force, so it gets a checker's limits if those are higher.
    pub fn time_limits(&self) -> TimeLimits {
        let problem = self.judge.problem;
        TimeLimits {
            reference: problem.limits.time.max(problem.check.limits.time),
            solution: problem.limits.time,
        }
    }

    /// A case whose files lie in the worker's scratch folder, until the next is made.
    pub fn case(&self, input: &[u8], answer: Option<&[u8]>, worker: &Worker) -> Result<Case> {
        let answer = answer.map(|answer| put("stress.out", answer, worker));
        Ok(Case {
            input: put("stress.in", input, worker)?,
            answer: answer.transpose()?,
            options: self.options.clone(),
            ..Case::default()
        })
    }

    /// The solution on `case`, under the problem's limits.
    pub fn trial<'t>(&'t self, case: &'t Case) -> Trial<'t> {
        let judge = match case.answer {
            Some(_) => &self.judge,
            None => &self.unchecked,
        };
        Trial::new(judge, &self.solution, case)
    }

    /// With neither an answer nor an interactor, a program passes if it ends well.
    pub fn judge_or_run(&self, trial: &Trial<'_>, worker: &mut Worker) -> Result<JudgedRun> {
        if trial.case.answer.is_some() || self.judge.interactor.is_some() {
            return judge_trial(trial, worker);
        }
        run_trial(trial, worker)
    }

    /// What a validator has against `input`.
    pub fn objection(&self, input: &[u8], worker: &mut Worker) -> Result<Option<String>> {
        for (validator, program) in &self.validators {
            let case = self.case(input, None, worker)?;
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
        let mut case = self.case(input, None, worker)?;
        let mut answer = None;
        let mut reference_time = Duration::ZERO;
        if let Some(reference) = &self.reference {
            let (bytes, time) = self.answer(reference, &case, time_limits.reference, worker)?;
            case.answer = Some(put("stress.out", &bytes, worker)?);
            answer = Some(bytes);
            reference_time = time;
        }
        let limits = Limits {
            time: time_limits.solution,
            ..self.judge.problem.limits
        };
        let trial = Trial {
            limits,
            allowance: limits.time,
            ..self.trial(&case)
        };
        let JudgedRun {
            judgement,
            run,
            output,
        } = self.judge_or_run(&trial, worker)?;
        match judgement.verdict {
            Verdict::Accepted => return Ok(None),
            Verdict::JudgeError => fail!("{}", judgement.message),
            _ => {}
        }
        let output = output.bytes()?;
        // A checker that refuses the reference too says nothing about the solution.
        if !self.judge.checkers.is_empty()
            && self.judge.interactor.is_none()
            && let Some(reference) = &self.reference
            && let Some(answer_file) = case.answer.clone()
        {
            let own = trial.check_file(answer_file, worker)?;
            if own.verdict != Verdict::Accepted {
                fail!(
                    "the checker does not accept the output of the reference {}: {}",
                    reference.name,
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
        reference: &Reference,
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
            ..Trial::new(&self.unchecked, &reference.program, case)
        };
        let judged = self.judge_or_run(&trial, worker)?;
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
                reference.name,
                judgement.message,
                last_words(&run)
            ),
        }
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

/// The end of what a program wrote to standard error, to follow a message.
pub fn last_words(run: &Run) -> String {
    let lines = text::lines(&run.stderr.bytes(), 200);
    lines[lines.len().saturating_sub(6)..]
        .iter()
        .map(|line| format!("\n  | {line}"))
        .collect()
}
