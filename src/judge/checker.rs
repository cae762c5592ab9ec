//! Runs a problem's checkers on an output.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Judgement, Output, Trial, files, protocol};
use crate::build::Program;
use crate::exec::{Input, Spec, Worker};
use crate::model::{Context, Limits, Protocol, Result, Verdict};

pub const FEEDBACK: &str = "feedback";

pub fn uses_feedback(trial: &Trial<'_>) -> bool {
    let check = &trial.problem().check;
    check.protocol == Protocol::Kattis && !check.needs_answer()
}

/// How to run one of the problem's own programs, in a folder apart from the solution's.
pub fn spec(program: &Program, limits: &Limits, worker: &Worker) -> Result<Spec> {
    let spec = program.set_up(limits, &worker.scratch, "judge")?;
    Ok(Spec {
        wall: limits.time + Duration::from_millis(500),
        ..spec
    })
}

/// The arguments of a checker or interactor. `output` is the file it reads or writes, if any.
pub fn arguments(
    trial: &Trial<'_>,
    input: &Path,
    output: PathBuf,
    worker: &Worker,
) -> Result<Vec<OsString>> {
    let (problem, scratch) = (trial.problem(), worker.scratch.path());
    let input = files::clean_path(Some(input), problem.normalize, scratch.join("input"))?;
    let answer = files::clean_path(
        trial.case.answer.as_deref(),
        problem.normalize,
        scratch.join("answer"),
    )?;
    let paths = match problem.check.protocol {
        Protocol::Testlib => [input, output, answer],
        Protocol::Cms => [input, answer, output],
        // The empty last part gives the folder its required slash.
        Protocol::Kattis => [input, answer, scratch.join(FEEDBACK).join("")],
    };
    let flags = trial
        .case
        .options
        .iter()
        .flat_map(|options| &options.checker_args);
    Ok(paths
        .into_iter()
        .map(OsString::from)
        .chain(flags.map(OsString::from))
        .collect())
}

pub fn check(
    trial: &Trial<'_>,
    input: &Path,
    output: &Output,
    worker: &mut Worker,
) -> Result<Judgement> {
    let (problem, mut judgement) = (trial.problem(), Judgement::accepted());
    let on_stdin = problem.check.protocol == Protocol::Kattis;
    let file = if on_stdin {
        PathBuf::new()
    } else {
        output.path(worker.scratch.path().join("output"))?
    };
    let arguments = arguments(trial, input, file, worker)?;
    for checker in &trial.judge.checkers {
        let stdin = if on_stdin {
            Input::copy_of(output.open()?)
        } else {
            Input::empty()
        }
        .cannot("pass the output to the checker")?;
        let (spec, mut stdout) = (
            spec(checker, &problem.check.limits, worker)?.arguments(&arguments),
            Vec::new(),
        );
        let run = worker.run(&spec, &stdin, &mut |bytes| {
            stdout.extend(bytes.iter().take(4096usize.saturating_sub(stdout.len())));
            Ok(())
        })?;
        judgement = protocol::judgement(
            problem,
            "checker",
            &run,
            &stdout,
            &worker.scratch.path().join(FEEDBACK),
        );
        if judgement.verdict != Verdict::Accepted {
            break;
        }
    }
    Ok(judgement)
}

/// The input of another pass, if the checker has asked for one after `passes` of them.
pub fn next_pass(
    trial: &Trial<'_>,
    judgement: &mut Judgement,
    passes: u32,
    worker: &Worker,
) -> Result<Option<PathBuf>> {
    if !uses_feedback(trial) {
        return Ok(None);
    }
    let request = worker.scratch.path().join(FEEDBACK).join("nextpass.in");
    let allowed = trial.problem().check.passes;
    let fault = match judgement.verdict {
        _ if !request.exists() => return Ok(None),
        Verdict::Accepted if passes < allowed => {
            let input = worker.scratch.path().join("nextpass.in");
            return fs::rename(&request, &input)
                .map(|()| Some(input))
                .cannot_at("move", &request);
        }
        Verdict::Accepted => format!(
            "the checker asked for pass {}, and the problem allows {allowed}",
            passes + 1
        ),
        Verdict::WrongAnswer => {
            "the checker rejected the output, yet asked for another pass".to_owned()
        }
        _ => return Ok(None),
    };
    *judgement = Judgement::new(Verdict::JudgeError, fault);
    Ok(None)
}
