//! Makes a case's input, and has it validated.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::store::{Blob, Key, PRINTED, Record, Store};
use super::tools::{Tool, is_time_out};
use super::{Job, Maker, provenance};
use crate::cache::Digest;
use crate::exec::{Input, Run, Worker, system};
use crate::judge;
use crate::model::units::GIB;
use crate::model::{Context, GeneratorCall, Limits, MissingToolchain, Origin, Problem};
use crate::model::{Result, fail};
use crate::text;

const GENERATOR_TIME: Duration = Duration::from_secs(30);

pub struct MadeInput {
    pub input: Blob,
    /// The answer, if the generator wrote that too.
    pub answer: Option<Blob>,
    /// The generator's run, if there was one.
    pub record: Option<Record>,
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
        record: None,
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
    let key = Key {
        digest: Digest::of_key("literal case file", &bytes),
        is_complete: true,
    };
    let copy = |record: &mut Record| record.keep_copy(PRINTED, bytes);
    printed(&store.find_or_make(&key, copy)?)
}

fn with_plain_line_ends(store: &Store<'_>, path: &Path) -> Result<Blob> {
    let key = Key {
        digest: Digest::of_key("plain line ends", &store.identify(path)?.sha256),
        is_complete: true,
    };
    let convert = |record: &mut Record| {
        let mut reader = BufReader::new(File::open(path).cannot_at("read", path)?);
        let mut file = record.new_file()?;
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
                return record.keep(PRINTED, file);
            }
        }
    };
    printed(&store.find_or_make(&key, convert)?)
}

pub fn printed(record: &Record) -> Result<Blob> {
    match record.get(PRINTED) {
        Some(blob) => Ok(blob),
        None => fail!("{} is damaged; remove it", text::path(record.folder())),
    }
}

fn generate<'a>(
    maker: &Maker<'a>,
    job: &Job<'a>,
    call: &'a GeneratorCall,
    worker: &mut Worker,
) -> Result<MadeInput> {
    let tool = maker.tools.get(job.problem, &call.source)?;
    let mut key = tool.key("generated input", worker)?;
    key.digest.add_value(&call.arguments);
    key.digest.add_value(&call.retries);
    key.digest.add_value(&writes_files(call));
    let run = |record: &mut Record| run_with_retries(tool, job.problem, call, record, worker);
    let record = maker.store.find_or_make(&key, run)?;

    let written = call.input_files.iter().find_map(|name| record.get(name));
    let may_be_empty = job.recipe.input_sha256.is_some() || job.claim.is_some();
    if written.is_none() && !record.has_bytes(PRINTED) && !may_be_empty {
        let how = with_arguments("wrote no input", &record.arguments);
        fail!("{} {how}", tool.title());
    }
    Ok(MadeInput {
        input: written.map_or_else(|| printed(&record), Ok)?,
        answer: call.answer_file.as_ref().and_then(|name| record.get(name)),
        record: Some(record),
    })
}

fn writes_files(call: &GeneratorCall) -> bool {
    !call.input_files.is_empty() || call.answer_file.is_some()
}

fn run_with_retries(
    tool: &Tool<'_>,
    problem: &Problem,
    call: &GeneratorCall,
    record: &mut Record,
    worker: &mut Worker,
) -> Result<()> {
    tool.check_not_timed_out()?;
    let mut arguments = &call.arguments;
    let mut retries = call.retries.iter();
    loop {
        let mut output = record.new_file()?;
        let (run, folder) = run_generator(tool, problem, arguments, &mut output, worker)?;
        if run.exit.succeeded() {
            record.arguments = arguments.clone();
            record.cpu = run.exit.cpu;
            record.ended = Some(SystemTime::now());
            if writes_files(call) {
                keep_written_files(&folder, record)?;
            }
            return record.keep(PRINTED, output);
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
fn keep_written_files(folder: &Path, record: &mut Record) -> Result<()> {
    for entry in fs::read_dir(folder).cannot_at("read", folder)? {
        let entry = entry.cannot_at("read", folder)?;
        if let Some(name) = entry.file_name().to_str()
            && let Some(file) = system::open_regular_file(&entry.path())
        {
            record.keep_copy(name, file)?;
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
    let cache = maker.store.cache;
    let case = job.case_with(input.path.clone());
    for validator in &problem.validators {
        let tool = maker.tools.get(problem, &validator.source)?;
        let program = tool.program(worker);
        if tool.is_unsupported() && problem.rules.missing_toolchain == MissingToolchain::Skip {
            continue;
        }
        let program = program?;
        let mut key = tool.key("valid input", worker)?;
        key.digest.add(&input.sha256).add_value(&problem.normalize);
        key.digest.add(format!("{validator:?} {:?}", case.options));
        if key.is_complete && cache.recall(&key.digest).is_some() {
            continue;
        }
        if let Some(objection) = judge::validate(problem, (validator, program), &case, worker)? {
            let origin = provenance(&job.recipe.input);
            fail!("the input{origin} is invalid: {objection}");
        }
        if key.is_complete {
            // A note that cannot be written only costs the next run time.
            let _ = cache.remember(&key.digest, b"valid");
        }
    }
    Ok(())
}
