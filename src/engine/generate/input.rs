//! Makes a case's input, and has it validated.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::store::{self, Blob, GeneratorRun, Made, PRINTED, Store, WRITTEN};
use super::tools::{Tool, is_time_out};
use super::{Job, Maker, provenance};
use crate::cache::Key;
use crate::engine::Usable;
use crate::exec::{Input, Run, Trace, Worker, system};
use crate::model::units::GIB;
use crate::model::{
    Context, GeneratorCall, Limits, MissingToolchain, Origin, Problem, Result, fail,
};
use crate::{judge, text};

const GENERATOR_TIME: Duration = Duration::from_secs(30);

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

/// The limits of a generator. They only stop one that has run away.
pub fn generous_limits(problem: &Problem) -> Limits {
    Limits {
        time: problem.check.limits.time.max(GENERATOR_TIME),
        memory: problem.limits.memory.max(4 * GIB),
        output: problem.limits.output.max(2 * GIB),
    }
}

pub fn make<'a>(maker: &Maker<'a>, job: &Job<'a>, worker: &mut Worker) -> Result<MadeInput> {
    from_origin(maker, job, &job.recipe.input, worker)
}

/// Makes a file that does not depend on the case's input.
pub fn from_origin<'a>(
    maker: &Maker<'a>,
    job: &Job<'a>,
    origin: &'a Origin,
    worker: &mut Worker,
) -> Result<MadeInput> {
    if let Origin::Generator(call) = origin {
        return generate(maker, job, call, worker);
    }
    Ok(MadeInput {
        input: without_running(&maker.store, origin)?,
        answer: None,
        made: None,
    })
}

/// Makes a file that needs no program.
pub fn without_running(store: &Store<'_>, origin: &Origin) -> Result<Blob> {
    match origin {
        Origin::Stored(path) => store.identify(path),
        Origin::StoredText(path) => with_plain_line_ends(store, path),
        Origin::Text(bytes) => literal(store, bytes),
        Origin::Generator(_) | Origin::Solution(_) | Origin::Absent => {
            fail!("nothing says what the file holds")
        }
    }
}

pub fn literal(store: &Store<'_>, bytes: &[u8]) -> Result<Blob> {
    let copy = |folder: &Path| {
        store::copy(bytes, &folder.join(PRINTED))?;
        Ok(Default::default())
    };
    store
        .find_or_make(Key::of(&LiteralKey(bytes)), copy)?
        .printed()
}

fn with_plain_line_ends(store: &Store<'_>, path: &Path) -> Result<Blob> {
    let sha256 = store.identify(path)?.sha256;
    let convert = |folder: &Path| {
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

fn generate<'a>(
    maker: &Maker<'a>,
    job: &Job<'a>,
    call: &'a GeneratorCall,
    worker: &mut Worker,
) -> Result<MadeInput> {
    let tool = maker.tools.get(job.problem, &call.source)?;
    let key = Key::of(&InputKey {
        generator: tool.program(worker)?.identity(),
        arguments: &call.arguments,
        retries: &call.retries,
        writes_files: writes_files(call),
    });
    let run = |folder: &Path| run_with_retries(tool, job.problem, call, folder, worker);
    let made = maker.store.find_or_make(key, run)?;

    let written = call.input_files.iter().find_map(|name| made.written(name));
    let printed = made.printed()?;
    let is_silent = fs::metadata(&printed.path).is_ok_and(|file| file.len() == 0);
    let may_be_empty = job.recipe.input_sha256.is_some() || job.claim.is_some();
    if written.is_none() && is_silent && !may_be_empty {
        let how = with_arguments("wrote no input", &made.entry.value.arguments);
        fail!("{} {how}", tool.title());
    }
    Ok(MadeInput {
        input: written.unwrap_or(printed),
        answer: call
            .answer_file
            .as_ref()
            .and_then(|name| made.written(name)),
        made: Some(made),
    })
}

fn writes_files(call: &GeneratorCall) -> bool {
    !call.input_files.is_empty() || call.answer_file.is_some()
}

fn run_with_retries(
    tool: &Tool<'_>,
    problem: &Problem,
    call: &GeneratorCall,
    target: &Path,
    worker: &mut Worker,
) -> Result<(GeneratorRun, Trace)> {
    tool.check_not_timed_out()?;
    let mut arguments = &call.arguments;
    let mut retries = call.retries.iter();
    // A try that failed might succeed with other files, so its reads count too.
    let mut all_tries = Trace::default();
    loop {
        let try_once = |worker: &mut Worker| {
            let mut output = store::create(&target.join(PRINTED))?;
            run_generator(tool, problem, arguments, &mut output, worker)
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
                let how = judge::describe(&run.exit, &generous_limits(problem));
                return Err(tool.failure(&with_arguments(&how, arguments), &run));
            }
        }
    }
}

/// Runs a generator once. The folder that it ran in is good until the worker's next run.
pub fn run_generator(
    tool: &Tool<'_>,
    problem: &Problem,
    arguments: &[String],
    output: &mut dyn Write,
    worker: &mut Worker,
) -> Result<(Run, PathBuf)> {
    let program = tool.program(worker)?;
    let spec = program.set_up(&generous_limits(problem), &worker.scratch, "judge")?;
    let spec = spec.arguments(arguments);
    let nothing = Input::empty().cannot("store a program's input")?;
    let mut sink = |bytes: &[u8]| output.write_all(bytes).cannot("store a generated input");
    let run = worker.run(&spec, &nothing, &mut sink)?;
    Ok((run, spec.folder.into()))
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
    job: &Job<'a>,
    input: &Blob,
    worker: &mut Worker,
) -> Result<()> {
    let problem = job.problem;
    if problem.validators.is_empty() {
        return Ok(());
    }
    let checks = maker.checks(problem);
    let case = job.case_with(input.path.clone());
    let files = checks.reader.case(&case);
    for validator in &problem.validators {
        let tool = maker.tools.get(problem, &validator.source)?;
        let program = tool.program(worker);
        if tool.is_unsupported() && problem.rules.missing_toolchain == MissingToolchain::Skip {
            continue;
        }
        let program = program?.clone();
        let usable = Usable { validator, program };
        if let Some(objection) = checks.input(&usable, &case, &files, worker)? {
            let origin = provenance(&job.recipe.input);
            fail!("the input{origin} is invalid: {objection}");
        }
    }
    Ok(())
}
