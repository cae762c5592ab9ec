//! Runs a problem's own programs: its checkers on an output, and its validators on an input.
//!
//! They run under their own limits and in a folder apart from the solution's. This module gives
//! them their arguments in the order that their protocol wants, which also serves interactors.
//! [`protocol`] reads what a checker replies.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::protocol::{self, Role};
use super::trial::WORK;
use super::{Judgement, Output, Trial, describe, files, testlib};
use crate::build::Program;
use crate::exec::{Input, Run, Spec, Worker, copy_folder};
use crate::model::{
    Case, CaseOptions, Context, Intent, Limits, Problem, Protocol, Result, Validator, Verdict, fail,
};
use crate::text;

/// The folder in which a checker leaves its messages and scores, under the Kattis protocol.
pub const FEEDBACK: &str = "feedback";
/// How many bytes are kept of what a checker or validator prints.
const KEPT_STDOUT: usize = 4096;
/// In every protocol, the first arguments are this many paths.
const FILE_ARGUMENTS: usize = 3;

/// Runs the checkers in turn, until one does not accept.
pub fn check(
    trial: &Trial<'_>,
    input: &Path,
    output: &Output,
    worker: &mut Worker,
) -> Result<Judgement> {
    let problem = trial.problem();
    let on_stdin = problem.check.protocol == Protocol::Kattis;
    let file = if on_stdin {
        PathBuf::new()
    } else {
        output.path(worker.scratch.path().join("output"))?
    };
    let arguments = arguments(trial, input, file, worker)?;
    let feedback = worker.scratch.path().join(FEEDBACK);
    let mut judgement = Judgement::accepted();
    for checker in &trial.judge.checkers {
        let stdin = if on_stdin {
            Input::copy_of(output.open()?)
        } else {
            Input::empty()
        };
        let stdin = stdin.cannot("pass the output to the checker")?;
        let mut spec = with_arguments(spec_for_output(trial, checker, worker)?, &arguments);
        if problem.check.protocol == Protocol::Testlib {
            spec = spec.arguments(testlib::checker_arguments(checker, trial.case));
        }
        let (run, stdout) = run(&spec, &stdin, worker)?;
        judgement = protocol::judgement(problem, Role::Checker, &run, &stdout, &feedback);
        if judgement.verdict != Verdict::Accepted {
            mention_missing_answer(trial, &mut judgement);
            break;
        }
    }
    Ok(judgement)
}

/// A checker gets an empty file for a missing answer, and only its author knows if it needs one.
///
/// So this is said if the checker broke down, or if there is a sign that the problem uses answers.
fn mention_missing_answer(trial: &Trial<'_>, judgement: &mut Judgement) {
    let (problem, case) = (trial.problem(), trial.case);
    let place = &problem.new_cases;
    let can_be_blessed = case.answer.is_none()
        && problem.check.interactor.is_none()
        && place.refusal().is_none()
        && place.takes_answer_of(case)
        && problem.cases.iter().any(|own| own.input == case.input);
    if !can_be_blessed {
        return;
    }
    let uses_answers =
        problem.reference.is_some() || problem.cases.iter().any(|it| it.answer.is_some());
    if uses_answers || judgement.verdict == Verdict::JudgeError {
        judgement.add_advice(&format!(
            "no expected output, so the checker got an empty one; if it needs one, add {}, or have `runner bless` write it",
            text::path(&place.answer_file(case))
        ));
    }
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
    if !request.exists() {
        return Ok(None);
    }
    let allowed = trial.problem().check.passes;
    let fault = match judgement.verdict {
        Verdict::Accepted if passes < allowed => {
            let input = worker.scratch.path().join("nextpass.in");
            fs::rename(&request, &input).cannot_at("move", &request)?;
            return Ok(Some(input));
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

/// Runs an input validator on a case, and returns its objection if it has one.
pub fn validate(
    problem: &Problem,
    validator: (&Validator, &Program),
    case: &Case,
    worker: &mut Worker,
) -> Result<Option<String>> {
    validate_with(problem, validator, case, &[], worker)
}

/// As [`validate`], with `further` arguments after the case's own.
pub fn validate_with(
    problem: &Problem,
    (validator, program): (&Validator, &Program),
    case: &Case,
    further: &[OsString],
    worker: &mut Worker,
) -> Result<Option<String>> {
    let own_limits = problem.rules.validator_limits.as_ref();
    let limits = own_limits.unwrap_or(&problem.check.limits);
    let [name, _] = validator.names();
    let mut spec = spec(program, limits, worker)?;
    if let Some(options) = &case.options {
        if let Some(files) = &options.files {
            copy_folder(files, spec.folder.as_ref())?;
        }
        let mut arguments = Vec::new();
        if validator.takes_arguments {
            arguments = [own_arguments(validator, options), &options.args].concat();
        }
        let group = testlib::validator_arguments(program, case, &arguments);
        spec = spec.arguments(arguments).arguments(group);
    }
    let contents = files::open(&case.input, problem.normalize)?;
    let input = files::stdin(&case.input, contents, problem.normalize, program)?;
    let (run, stdout) = run(&spec.arguments(further), &input, worker)?;
    if run.exit.stop.is_some() {
        fail!(
            "the validator {} {} on {}",
            text::path(validator.source.path()),
            describe(&run.exit, limits),
            text::path(&case.input)
        );
    }
    if let Some(code) = run.exit.code()
        && validator.valid_statuses.contains(&code)
    {
        return Ok(None);
    }
    let said = text::lines(&[stdout, run.stderr.bytes()].concat(), 200);
    let ending = describe(&run.exit, limits);
    let objection = match said.last() {
        // A crash still rejects the input, since many validators are a list of assertions.
        Some(reason) if run.exit.code().is_none() => format!("{name} {ending}: {}", reason.trim()),
        Some(reason) => format!("{name}: {}", reason.trim()),
        None => format!("{name} {ending}"),
    };
    if problem.normalize
        && let Some(advice) = files::non_utf8_advice(&case.input)
    {
        return Ok(Some(format!("{objection}; {advice}")));
    }
    Ok(Some(objection))
}

/// The arguments that are given for this validator by name, or else those for all validators.
fn own_arguments<'a>(validator: &Validator, options: &'a CaseOptions) -> &'a [String] {
    let [name, stem] = validator.names();
    for key in [name.as_str(), stem.as_str(), ""] {
        if let Some(arguments) = options.validator_args.get(key) {
            return arguments;
        }
    }
    &[]
}

pub fn uses_feedback(trial: &Trial<'_>) -> bool {
    let check = &trial.problem().check;
    check.protocol == Protocol::Kattis && !check.needs_answer()
}

/// How to run one of the problem's own programs, in a folder apart from the solution's.
fn spec(program: &Program, limits: &Limits, worker: &Worker) -> Result<Spec> {
    let spec = program.set_up(limits, &worker.scratch, "judge")?;
    Ok(Spec {
        wall: limits.time + Duration::from_millis(500),
        ..spec
    })
}

/// How to run a checker or an interactor.
pub fn spec_for_output(trial: &Trial<'_>, program: &Program, worker: &Worker) -> Result<Spec> {
    let problem = trial.problem();
    let mut spec = spec(program, &problem.check.limits, worker)?;
    if problem.rules.checker_sees_submission {
        let folder = worker.scratch.path().join(WORK);
        if trial.program.sources.is_empty()
            && let Some(source) = source_for_stored_outputs(problem)
        {
            add_source(source, &folder)?;
        }
        for (_, source) in &trial.program.sources {
            add_source(source, &folder)?;
        }
        spec.folder = folder.into();
    }
    Ok(spec)
}

/// No solution printed a stored output, so a checker that reads the source gets a correct one.
pub fn source_for_stored_outputs(problem: &Problem) -> Option<&Path> {
    if !problem.rules.checker_sees_submission {
        return None;
    }
    let submissions = problem.submissions.iter();
    let correct = submissions.filter(|each| each.expectation.intent == Intent::Correct);
    let source = correct.flat_map(|each| &each.source).next()?;
    Some(source.path())
}

/// Puts a source in the solution's working folder, unless it is there already.
fn add_source(source: &Path, folder: &Path) -> Result<()> {
    let copy = folder.join(source.file_name().unwrap_or_default());
    if source.is_file() && copy.symlink_metadata().is_err() {
        fs::copy(source, copy).cannot_at("copy", source)?;
    }
    Ok(())
}

/// Runs one of the problem's own programs, and returns the start of what it printed too.
fn run(spec: &Spec, stdin: &Input, worker: &mut Worker) -> Result<(Run, Vec<u8>)> {
    let mut stdout = Vec::new();
    let run = worker.run(spec, stdin, &mut |bytes| {
        let room = KEPT_STDOUT - stdout.len();
        stdout.extend_from_slice(&bytes[..bytes.len().min(room)]);
        Ok(())
    })?;
    Ok((run, stdout))
}

/// Gives a checker or an interactor its arguments. The files among them are the case's or the
/// runner's, so a trace need not list them.
pub fn with_arguments(mut spec: Spec, arguments: &[OsString]) -> Spec {
    spec.accounted
        .extend_from_slice(&arguments[..FILE_ARGUMENTS]);
    spec.arguments(arguments)
}

/// The arguments of a checker or interactor. `output` is the file it reads or writes, if any.
pub fn arguments(
    trial: &Trial<'_>,
    input: &Path,
    output: PathBuf,
    worker: &Worker,
) -> Result<Vec<OsString>> {
    let problem = trial.problem();
    let scratch = worker.scratch.path();
    let input = files::clean_path(Some(input), problem.normalize, scratch.join("input"))?;
    let answer = files::clean_path(
        trial.case.answer.as_deref(),
        problem.normalize,
        scratch.join("answer"),
    )?;
    let paths: [PathBuf; FILE_ARGUMENTS] = match problem.check.protocol {
        Protocol::Testlib => [input, output, answer],
        Protocol::Cms => [input, answer, output],
        // The empty last part gives the folder its required slash.
        Protocol::Kattis => [input, answer, scratch.join(FEEDBACK).join("")],
    };
    let mut arguments = Vec::from(paths.map(OsString::from));
    if let Some(options) = &trial.case.options {
        arguments.extend(options.checker_args.iter().map(OsString::from));
    }
    Ok(arguments)
}
