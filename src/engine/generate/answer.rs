//! Makes a case's answer.

use std::path::Path;
use std::time::Duration;

use super::store::{self, Blob, GeneratorRun, PRINTED};
use super::{Job, Maker, input};
use crate::cache::Key;
use crate::engine::{judge_trial, observe_trial, run_trial};
use crate::exec::Worker;
use crate::judge::{Judge, Trial};
use crate::model::{
    CaseOptions, Error, Limits, Origin, Problem, Protocol, Result, Source, Verdict,
};

/// A reference may be a slow solution that is plainly right.
const REFERENCE_TIME: Duration = Duration::from_secs(60);
/// The answer of a case on which the solution that is being judged has failed as the reference.
const NO_ANSWER: &[u8] = b"(the solution is its own reference, and it failed on this case)\n";

#[derive(Hash)]
struct AnswerKey<'a> {
    reference: &'a Key,
    input: &'a str,
    normalize: bool,
    input_file: &'a Option<String>,
    output_file: &'a Option<String>,
    arguments: &'a [String],
    status: i32,
    data: Option<String>,
    interactor: Option<(&'a Key, Protocol, CaseOptions)>,
}

/// The solution that has to be run for the job's answer, if any.
///
/// What a solution says to an interactor is no answer. Only a checker that comes after a testlib
/// interactor has a use for one, which is the interactor's log of the reference.
pub fn reference_of<'a>(job: &Job<'a>) -> Option<&'a Source> {
    let Origin::Solution(source) = &job.recipe.answer else {
        return None;
    };
    let check = &job.problem.check;
    let reads_log = check.protocol == Protocol::Testlib && !check.checkers.is_empty();
    (check.interactor.is_none() || reads_log).then_some(source)
}

pub fn make<'a>(
    maker: &Maker<'a>,
    job: &Job<'a>,
    input: &Blob,
    worker: &mut Worker,
) -> Result<Option<Blob>> {
    if let Some(reference) = reference_of(job) {
        return match solve(maker, job, reference, input, worker) {
            Err(Error::Invalid(_)) if is_judged_alone(job, reference) => {
                input::literal(&maker.store, NO_ANSWER).map(Some)
            }
            result => result.map(Some),
        };
    }
    match &job.recipe.answer {
        Origin::Absent => Ok(None),
        Origin::Solution(_) => input::literal(&maker.store, b"").map(Some),
        origin => Ok(Some(input::from_origin(maker, job, origin, worker)?.input)),
    }
}

/// Whether the reference is the only program that will be judged, and by comparison alone. Its
/// failure is then best shown as its verdict, and it cannot pass.
fn is_judged_alone(job: &Job<'_>, reference: &Source) -> bool {
    let [only] = &job.problem.submissions[..] else {
        return false;
    };
    let is_compared = job.claim.is_none() && job.problem.check.needs_answer();
    is_compared && job.recipe.answer_sha256.is_none() && only.source.as_ref() == Ok(reference)
}

fn solve<'a>(
    maker: &Maker<'a>,
    job: &Job<'a>,
    reference: &'a Source,
    input: &Blob,
    worker: &mut Worker,
) -> Result<Blob> {
    let problem = job.problem;
    let tool = maker.tools.get(problem, reference)?;
    let program = tool.program(worker)?;
    let mut judge = Judge {
        problem,
        checkers: Vec::new(),
        interactor: None,
    };
    if let Some(source) = &problem.check.interactor {
        let interactor = maker.tools.get(problem, source)?;
        judge.interactor = Some(interactor.program(worker)?.clone());
    }

    let case = job.case_with(input.path.clone());
    let mut trial = Trial::new(&judge, program, &case);
    trial.limits = reference_limits(problem);
    let is_judged_alone = is_judged_alone(job, reference);
    if is_judged_alone {
        // The user is waiting for a verdict that no longer run could change.
        trial.limits.time = problem.limits.time * 2 + Duration::from_secs(1);
    }
    trial.allowance = trial.limits.time;
    let run = |folder: &Path| {
        if !is_judged_alone {
            tool.check_not_timed_out()?;
        }
        let (judged, trace) = match judge.interactor {
            Some(_) => observe_trial(judge_trial, &trial, worker)?,
            None => observe_trial(run_trial, &trial, worker)?,
        };
        let judgement = &judged.judgement;
        if judgement.verdict != Verdict::Accepted {
            let how = format!("gets {}: {}", judgement.verdict, judgement.message);
            return Err(tool.failure(&how, &judged.run));
        }
        store::copy(judged.output.open()?, &folder.join(PRINTED))?;
        Ok((GeneratorRun::default(), trace))
    };
    let key = key_of(maker, &trial, input);
    maker.store.find_or_make(key, run)?.printed()
}

fn reference_limits(problem: &Problem) -> Limits {
    let mut limits = input::generous_limits(problem);
    limits.time = limits.time.max(REFERENCE_TIME);
    limits.time = limits.time.max(problem.limits.time * 10);
    limits
}

fn key_of(maker: &Maker<'_>, trial: &Trial<'_>, input: &Blob) -> Key {
    let problem = trial.judge.problem;
    let options = trial.case.options.clone().unwrap_or_default();
    let protocol = problem.check.protocol;
    let interactor = trial.judge.interactor.as_ref();
    Key::of(&AnswerKey {
        reference: trial.program.identity(),
        input: &input.sha256,
        normalize: problem.normalize,
        input_file: &problem.input_file,
        output_file: &problem.output_file,
        arguments: &options.args,
        status: options.status,
        data: maker.engine.file_reader().data_digest(trial.case),
        interactor: interactor.map(|it| (it.identity(), protocol, options.for_judging())),
    })
}
