//! Makes a case's answer.

use std::path::Path;
use std::time::Duration;

use walkdir::WalkDir;

use super::store::{Blob, Key, PRINTED, Record};
use super::{Job, Maker, input};
use crate::engine::{judge_trial, run_trial};
use crate::exec::Worker;
use crate::judge::{Judge, Trial};
use crate::model::{Context, Error, Limits, Origin, Problem, Protocol, Result, Source, Verdict};

/// A reference may be a slow solution that is plainly right.
const REFERENCE_TIME: Duration = Duration::from_secs(60);
/// The answer of a case on which the solution that is being judged has failed as the reference.
const NO_ANSWER: &[u8] = b"(the solution is its own reference, and it failed on this case)\n";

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
    let mut key = tool.key("generated answer", worker)?;
    add_what_it_is_given(&mut key, maker, job, input)?;
    let mut judge = Judge {
        problem,
        checkers: Vec::new(),
        interactor: None,
    };
    if let Some(source) = &problem.check.interactor {
        let interactor = maker.tools.get(problem, source)?;
        judge.interactor = Some(interactor.program(worker)?.clone());
        let own_key = interactor.key("interactor", worker)?;
        key.digest.add(own_key.digest.hex());
        key.is_complete &= own_key.is_complete;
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
    let run = |record: &mut Record| {
        if !is_judged_alone {
            tool.check_not_timed_out()?;
        }
        let judged = match judge.interactor {
            Some(_) => judge_trial(&trial, worker)?,
            None => run_trial(&trial, worker)?,
        };
        let judgement = &judged.judgement;
        if judgement.verdict != Verdict::Accepted {
            let how = format!("gets {}: {}", judgement.verdict, judgement.message);
            return Err(tool.failure(&how, &judged.run));
        }
        record.keep_copy(PRINTED, judged.output.open()?)
    };
    input::printed(&maker.store.find_or_make(&key, run)?)
}

fn reference_limits(problem: &Problem) -> Limits {
    let mut limits = input::generous_limits(problem);
    limits.time = limits.time.max(REFERENCE_TIME);
    limits.time = limits.time.max(problem.limits.time * 10);
    limits
}

fn add_what_it_is_given(
    key: &mut Key,
    maker: &Maker<'_>,
    job: &Job<'_>,
    input: &Blob,
) -> Result<()> {
    let problem = job.problem;
    let options = job.case.options.clone().unwrap_or_default();
    let digest = &mut key.digest;
    digest.add(&input.sha256).add_value(&problem.normalize);
    digest.add_value(&problem.input_file);
    digest.add_value(&problem.output_file);
    digest.add_value(&options.args).add_value(&options.status);
    if problem.check.interactor.is_some() {
        digest.add(format!("{options:?}"));
    }
    if let Some(folder) = &options.files {
        add_folder(key, maker, folder)?;
    }
    Ok(())
}

fn add_folder(key: &mut Key, maker: &Maker<'_>, folder: &Path) -> Result<()> {
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry.cannot_at("read", folder)?;
        key.digest.add_path(entry.relative_path());
        if entry.file_type().is_file() {
            key.digest.add(maker.store.identify(entry.path())?.sha256);
        }
    }
    Ok(())
}
