//! Makes the input and the answer of one case, and has the input validated.
//!
//! Each file is looked up in the store first, under a key of the program that makes it and of all
//! that the program is given. A program that has to run is observed, so that the file is also made
//! again when something else that it read has changed.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::store::{self, Blob, GeneratorRun, Made, PRINTED, Store, WRITTEN};
use super::{Maker, PendingCase, provenance};
use crate::cache::Key;
use crate::engine::jury::{drops_crlf, generator_limits, has_passed, reference_limits};
use crate::engine::spec::SpecKey;
use crate::engine::{BuildRequest, InputSpec, last_words};
use crate::exec::{Run, Stop, Trace, Worker, lock, system};
use crate::inputs::Request;
use crate::model::{
    CaseOptions, Context, Error, GeneratorCall, Origin, Problem, Protocol, Result, Source,
    SpecCall, fail,
};
use crate::{judge, text};

/// The answer of a case on which the solution that is being judged has failed as the reference.
const NO_ANSWER: &[u8] = b"(the solution is its own reference, and it failed on this case)\n";

pub struct MadeInput {
    pub input: Blob,
    /// The answer, if the generator wrote that too.
    pub answer: Option<Blob>,
    /// The generator's run, if there was one.
    pub made: Option<Made>,
}

#[derive(Hash)]
struct LiteralKey<'a>(&'a [u8]);

#[derive(Hash)]
struct PlainLineEndsKey {
    sha256: String,
}

#[derive(Hash)]
struct InputKey<'a> {
    generator: &'a Key,
    arguments: &'a [String],
    retries: &'a [Vec<String>],
    writes_files: bool,
}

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

/// Makes a file that does not depend on the case's input.
pub fn from_origin<'a>(
    maker: &Maker<'a>,
    pending: &PendingCase<'a>,
    origin: &'a Origin,
    worker: &mut Worker,
) -> Result<MadeInput> {
    let input = match origin {
        Origin::Generator(call) => return generate(maker, pending, call, worker),
        Origin::Spec(call) => draw(maker, pending, call)?,
        _ => without_running(&maker.store, origin)?,
    };
    Ok(MadeInput {
        input,
        answer: None,
        made: None,
    })
}

/// Makes a file that needs no program.
pub fn without_running(store: &Store<'_>, origin: &Origin) -> Result<Blob> {
    match origin {
        Origin::Stored(path) => store.identify(path),
        Origin::StoredText(path) => with_plain_line_ends(store, store.identify(path)?),
        Origin::Text(bytes) => literal(store, bytes),
        Origin::Generator(_) | Origin::Spec(_) | Origin::Solution(_) | Origin::Absent => {
            fail!("nothing says what the file holds")
        }
    }
}

fn literal(store: &Store<'_>, bytes: &[u8]) -> Result<Blob> {
    let copy = |folder: &Path| {
        store::copy(bytes, &folder.join(PRINTED))?;
        Ok(Default::default())
    };
    store
        .find_or_make(Key::of(&LiteralKey(bytes)), copy)?
        .printed()
}

/// A file that a program has made, as the same program would have made it on Linux.
fn as_on_linux(maker: &Maker<'_>, problem: &Problem, file: Blob) -> Result<Blob> {
    if drops_crlf(problem) {
        return with_plain_line_ends(&maker.store, file);
    }
    Ok(file)
}

fn with_plain_line_ends(store: &Store<'_>, original: Blob) -> Result<Blob> {
    let Blob { path, sha256 } = original;
    let convert = |folder: &Path| {
        let path = path.as_path();
        let mut reader = BufReader::new(File::open(path).cannot_at("read", path)?);
        let mut file = store::create(&folder.join(PRINTED))?;
        let mut lines = Vec::new();
        loop {
            let length = reader
                .read_until(b'\n', &mut lines)
                .cannot_at("read", path)?;
            if length >= 2 && lines.ends_with(b"\r\n") {
                lines.remove(lines.len() - 2);
            }
            if length == 0 || lines.len() > 1 << 16 {
                file.write_all(&lines).cannot_at("copy", path)?;
                lines.clear();
            }
            if length == 0 {
                return Ok(Default::default());
            }
        }
    };
    let key = Key::of(&PlainLineEndsKey { sha256 });
    store.find_or_make(key, convert)?.printed()
}

/// Draws an input from the problem's spec, under the constraints of the case's groups.
fn draw(maker: &Maker<'_>, pending: &PendingCase<'_>, call: &SpecCall) -> Result<Blob> {
    #[derive(Hash)]
    struct DrawnKey<'a>(SpecKey<'a>, &'a SpecCall);

    let problem = pending.problem;
    let spec = maker.spec(problem)?;
    let spec = spec.ok_or_else(|| InputSpec::missing(problem))?;
    let generate = |folder: &Path| {
        maker.engine.interrupt().check()?;
        let format = spec.narrowed(pending.case, "`spec` in runner.toml", &call.constraints)?;
        let mut file = store::create(&folder.join(PRINTED))?;
        format.generate(&Request::new(call.seed, call.shape), &mut file)?;
        Ok(Default::default())
    };
    let key = Key::of(&DrawnKey(spec.key(pending.case), call));
    maker.store.find_or_make(key, generate)?.printed()
}

fn generate<'a>(
    maker: &Maker<'a>,
    pending: &PendingCase<'a>,
    call: &'a GeneratorCall,
    worker: &mut Worker,
) -> Result<MadeInput> {
    let request = BuildRequest::jury(pending.problem, &call.source);
    let generator = maker
        .jury(pending.problem)
        .program("generator", request, worker)?;
    let key = Key::of(&InputKey {
        generator: generator.identity(),
        arguments: &call.arguments,
        retries: &call.retries,
        writes_files: writes_files(call),
    });
    let run = |folder: &Path| run_with_retries(maker, pending.problem, call, folder, worker);
    let made = maker.store.find_or_make(key, run)?;

    let written = call.input_files.iter().find_map(|name| made.written(name));
    let printed = made.printed()?;
    let is_silent = fs::metadata(&printed.path).is_ok_and(|file| file.len() == 0);
    let may_be_empty = pending.recipe.input_sha256.is_some() || pending.claim.is_some();
    if written.is_none() && is_silent && !may_be_empty {
        let how = with_arguments("wrote no input", &made.entry.value.arguments);
        fail!("the generator {} {how}", text::path(call.source.path()));
    }
    let convert = |file| as_on_linux(maker, pending.problem, file);
    let answer_file = call.answer_file.as_ref();
    let answer = answer_file.and_then(|name| made.written(name));
    Ok(MadeInput {
        input: convert(written.unwrap_or(printed))?,
        answer: answer.map(convert).transpose()?,
        made: Some(made),
    })
}

fn writes_files(call: &GeneratorCall) -> bool {
    !call.input_files.is_empty() || call.answer_file.is_some()
}

fn run_with_retries<'a>(
    maker: &Maker<'a>,
    problem: &'a Problem,
    call: &GeneratorCall,
    target: &Path,
    worker: &mut Worker,
) -> Result<(GeneratorRun, Trace)> {
    check_not_timed_out(maker, "generator", &call.source)?;
    let jury = maker.jury(problem);
    let limits = generator_limits(problem);
    let mut arguments = &call.arguments;
    let mut retries = call.retries.iter();
    // A try that failed might succeed with other files, so its reads count too.
    let mut all_tries = Trace::default();
    loop {
        let try_once = |worker: &mut Worker| {
            let mut output = store::create(&target.join(PRINTED))?;
            jury.run_generator(&call.source, arguments, &limits, &mut output, worker)
        };
        let ((run, folder), trace) = worker.observe(try_once, |(run, _)| run.exit.succeeded())?;
        all_tries.merge(trace);
        if run.exit.succeeded() {
            if writes_files(call) {
                keep_written_files(&folder, &target.join(WRITTEN))?;
            }
            let run = GeneratorRun {
                arguments: arguments.clone(),
                cpu: run.exit.cpu,
                ended: Some(SystemTime::now()),
                is_confirmed: false,
            };
            return Ok((run, all_tries));
        }
        match retries.next() {
            Some(next) if !is_time_out(&run) => arguments = next,
            _ => {
                let how = with_arguments(&judge::describe(&run.exit, &limits), arguments);
                return Err(failure(maker, "generator", &call.source, &how, &run));
            }
        }
    }
}

/// All are kept, because one run may write the files of many cases.
fn keep_written_files(folder: &Path, target: &Path) -> Result<()> {
    for entry in fs::read_dir(folder).cannot_at("read", folder)? {
        let entry = entry.cannot_at("read", folder)?;
        if let Some(file) = system::open_regular_file(&entry.path()) {
            store::copy(file, &target.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Adds to a phrase the arguments that a generator was given.
pub fn with_arguments(phrase: &str, arguments: &[String]) -> String {
    if arguments.is_empty() {
        return phrase.to_owned();
    }
    let quote = |word: &String| text::shell_bytes(word.as_bytes());
    let words: Vec<String> = arguments.iter().map(quote).collect();
    format!("{phrase}, given `{}`", words.join(" "))
}

/// Acceptances are remembered, so an input is validated again only when something has changed.
pub fn validate<'a>(
    maker: &Maker<'a>,
    pending: &PendingCase<'a>,
    input: &Blob,
    worker: &mut Worker,
) -> Result<()> {
    let problem = pending.problem;
    let origin = &pending.recipe.input;
    // What is drawn from the spec is valid by it, and what the user has stored is left to `verify`.
    let mut spec = None;
    if let Origin::Generator(_) = origin {
        spec = maker.spec(problem)?;
    }
    if problem.validators.is_empty() && spec.is_none() {
        return Ok(());
    }
    let checks = maker.checks(problem);
    let case = pending.case_with(input.path.clone());
    let files = checks.reader.case(&case);
    let refuse = |objection: Option<String>| match objection {
        Some(objection) => fail!("the input{} is invalid: {objection}", provenance(origin)),
        None => Ok(()),
    };
    if let Some(spec) = spec {
        refuse(checks.by_spec(&spec, &case, &files, worker)?)?;
    }
    for validator in maker.jury(problem).validators(worker)? {
        refuse(checks.input(&validator, &case, &files, worker)?)?;
    }
    Ok(())
}

/// The solution that has to be run for the case's answer, if any.
///
/// What a solution says to an interactor is no answer. Only a checker that comes after a testlib
/// interactor has a use for one, which is the interactor's log of the reference.
pub fn reference_of<'a>(pending: &PendingCase<'a>) -> Option<&'a Source> {
    let Origin::Solution(source) = &pending.recipe.answer else {
        return None;
    };
    let check = &pending.problem.check;
    let reads_log = check.protocol == Protocol::Testlib && !check.checkers.is_empty();
    (check.interactor.is_none() || reads_log).then_some(source)
}

pub fn answer<'a>(
    maker: &Maker<'a>,
    pending: &PendingCase<'a>,
    input: &Blob,
    worker: &mut Worker,
) -> Result<Option<Blob>> {
    if let Some(reference) = reference_of(pending) {
        return match solve(maker, pending, reference, input, worker) {
            Err(Error::Invalid(_)) if is_judged_alone(pending, reference) => {
                literal(&maker.store, NO_ANSWER).map(Some)
            }
            result => result.map(Some),
        };
    }
    match &pending.recipe.answer {
        Origin::Absent => Ok(None),
        Origin::Solution(_) => literal(&maker.store, b"").map(Some),
        origin => Ok(Some(from_origin(maker, pending, origin, worker)?.input)),
    }
}

/// Whether the reference is the only program that will be judged, and by comparison alone. Its
/// failure is then best shown as its verdict, and it cannot pass.
fn is_judged_alone(pending: &PendingCase<'_>, reference: &Source) -> bool {
    let [only] = &pending.problem.submissions[..] else {
        return false;
    };
    let is_compared = pending.claim.is_none() && pending.problem.check.needs_answer();
    is_compared && pending.recipe.answer_sha256.is_none() && only.source.as_ref() == Ok(reference)
}

fn solve<'a>(
    maker: &Maker<'a>,
    pending: &PendingCase<'a>,
    reference: &'a Source,
    input: &Blob,
    worker: &mut Worker,
) -> Result<Blob> {
    let problem = pending.problem;
    let jury = maker.jury(problem);
    let request = BuildRequest::reference(problem, reference);
    let program = jury.program("reference", request, worker)?;
    let interactor = jury.judge_without_checkers(worker)?.interactor;
    let case = pending.case_with(input.path.clone());
    let options = case.options.clone().unwrap_or_default();
    let protocol = problem.check.protocol;
    let key = Key::of(&AnswerKey {
        reference: program.identity(),
        input: &input.sha256,
        normalize: problem.normalize,
        input_file: &problem.input_file,
        output_file: &problem.output_file,
        arguments: &options.args,
        status: options.status,
        data: maker.engine.file_reader().data_digest(&case),
        interactor: interactor
            .as_ref()
            .map(|it| (it.identity(), protocol, options.for_judging())),
    });

    let run = |folder: &Path| {
        let mut limits = reference_limits(problem);
        let as_solution = program.limits(problem).time;
        if is_judged_alone(pending, reference) {
            // The user is waiting for a verdict that no longer run could change.
            limits.time = as_solution * 2 + Duration::from_secs(1);
        } else {
            check_not_timed_out(maker, "reference", reference)?;
            limits.time = limits.time.max(as_solution * 10);
        }
        let run = |worker: &mut Worker| jury.run(&program, &case, limits, worker);
        let (judged, trace) = worker.observe(run, has_passed)?;
        if !has_passed(&judged) {
            let judgement = &judged.judgement;
            let how = format!("gets {}: {}", judgement.verdict, judgement.message);
            return Err(failure(maker, "reference", reference, &how, &judged.run));
        }
        store::copy(judged.output.open()?, &folder.join(PRINTED))?;
        Ok((GeneratorRun::default(), trace))
    };
    let printed = maker.store.find_or_make(key, run)?.printed()?;
    as_on_linux(maker, problem, printed)
}

fn check_not_timed_out(maker: &Maker<'_>, role: &str, source: &Source) -> Result<()> {
    let path = source.path();
    if lock(&maker.timed_out).contains(path) {
        fail!(
            "the {role} {} ran out of time on another case",
            text::path(path)
        );
    }
    Ok(())
}

/// The error for a run that failed. `how` is a phrase that follows the program's name.
fn failure(maker: &Maker<'_>, role: &str, source: &Source, how: &str, run: &Run) -> Error {
    if is_time_out(run) {
        lock(&maker.timed_out).insert(source.path().to_owned());
    }
    let name = text::path(source.path());
    Error::Invalid(format!("the {role} {name} {how}{}", last_words(run)))
}

fn is_time_out(run: &Run) -> bool {
    matches!(run.exit.stop, Some(Stop::Cpu | Stop::Wall))
}
