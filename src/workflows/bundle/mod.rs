//! `bundle`: make one file to submit, and judge it as a judge would.
//!
//! [`c`] and [`rust`] each turn a solution into a [`Draft`]. It is built in a folder of its own in
//! the cache, with the toolchain of [`alone`], and only a draft that passes is handed back.

mod alone;
mod c;
mod destination;
mod draft;
mod rust;

use std::path::Path;
use std::sync::Arc;

use super::load;
use super::reporting::ReportBuilder;
use super::setup::{EngineNeeds, Setup};
use crate::build::Built;
use crate::engine::{BuildRequest, Engine, RunOptions};
use crate::formats::Solutions;
use crate::model::{Notes, Problem, Result, Source, Submission, fail};
use crate::report::{Command, Report};
use crate::text;
use draft::{Draft, Kept, Original};

pub struct Request<'a> {
    pub target: &'a str,
    /// The file to write, if any.
    pub output: Option<&'a Path>,
    /// The libraries that the judge provides.
    pub keep: &'a [String],
    /// Whether it is enough that the bundle builds.
    pub only_builds: bool,
}

pub struct Outcome {
    pub trial: Trial,
    /// The bundle, if it passed. It has then been written to the file that was asked for.
    pub code: Option<Vec<u8>>,
    /// How many of the user's files went into it.
    pub parts: usize,
    /// The libraries that it leaves to the judge.
    pub provided: Vec<String>,
    /// What may explain a failure.
    pub hints: Vec<String>,
}

/// What came of trying a bundle.
pub enum Trial {
    Judged(Box<Report>),
    /// It was only built. `failure` is the compiler's message.
    Built {
        failure: Option<String>,
        notes: Notes,
    },
}

impl Trial {
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Judged(report) => report.exit_status(),
            Self::Built { notes, .. } if !notes.errors.is_empty() => 2,
            Self::Built { failure, .. } => u8::from(failure.is_some()),
        }
    }
}

pub fn bundle(setup: &Setup, request: &Request<'_>) -> Result<Outcome> {
    let output = request.output.map(|typed| setup.path(typed));
    if let Some(output) = &output {
        destination::check(output)?;
    }
    let one = load::load_one(setup, request.target, Solutions::Main)?;
    let source = one.solution()?.clone();
    let mut notes = one.notes;
    let mut problem = one.problem;
    if request.only_builds {
        problem.cases.clear();
    } else if problem.cases.is_empty() {
        let warning = format!("{} has no cases, so its bundle is only built", problem.name);
        notes.warnings.push(warning);
    }
    let needs = EngineNeeds {
        builds_once: true,
        ..EngineNeeds::default()
    };
    let problems = std::slice::from_mut(&mut problem);
    let mut engine = setup.engine(&one.root, problems, needs, &mut notes)?;
    engine.builder.defines.push(alone::MACRO.to_owned());

    let original = Original::of(&source, &problem.rules.toolchain.languages)?;
    let kept = Kept::new(request.keep);
    let mut draft = make_draft(&original, &kept, &engine)?;
    notes.warnings.extend(kept.warnings());
    destination::sign(&mut draft.code, original.language_name);

    let staged = draft.stage(&original, &engine.builder.cache)?;
    let toolchain = alone::toolchain(&problem.rules.toolchain, &original, &staged, &draft);
    problem.rules.solution_toolchain = Some(Arc::new(toolchain));
    let trial = try_out(&engine, problem, staged.source, notes)?;

    let code = (trial.exit_status() == 0).then_some(draft.code);
    if let (Some(output), Some(code)) = (&output, &code) {
        destination::write(output, code)?;
    }
    Ok(Outcome {
        trial,
        code,
        parts: draft.parts.len(),
        provided: draft.provided.into_iter().collect(),
        hints: draft.hints.into_iter().collect(),
    })
}

/// `source` as one file that is not tried out, and the name of its language.
pub fn one_file(engine: &Engine, problem: &Problem, source: &Source) -> Result<(String, Vec<u8>)> {
    let original = Original::of(source, &problem.rules.toolchain.languages)?;
    let draft = make_draft(&original, &Kept::new(&[]), engine)?;
    Ok((original.language_name.to_owned(), draft.code))
}

fn make_draft(original: &Original<'_>, kept: &Kept<'_>, engine: &Engine) -> Result<Draft> {
    let mut draft = match (original.source, original.language_name) {
        (Source::Cargo(path), _) => rust::of_package(path, kept, &mut engine.pool.alone())?,
        (_, "rust") => rust::of_file(&original.main)?,
        (_, "c" | "cpp") => c::bundle(original, kept, &engine.builder.defines)?,
        _ => Draft::of_single_file(original)?,
    };
    if let Source::Bundle(files) = original.source
        && !files.constants.is_empty()
    {
        let code = String::from_utf8_lossy(&draft.code);
        draft.code = text::with_constants(&code, &files.constants).into_bytes();
    }
    Ok(draft)
}

fn try_out(engine: &Engine, mut problem: Problem, source: Source, notes: Notes) -> Result<Trial> {
    if problem.cases.is_empty() {
        let request = BuildRequest::solution(&problem, &source);
        let failure = match engine.build([request]).get(request)? {
            Built::Ready(_) => None,
            Built::Failed(message) => Some(message),
            Built::Unsupported(message) => fail!("{message}"),
        };
        return Ok(Trial::Built { failure, notes });
    }
    problem.submissions = vec![Submission::solution(text::path(source.path()), source)];
    // The usual command would run the solution as it lies, which may well pass.
    problem.rerun = None;
    let builder = ReportBuilder::start(Command::Run, notes);
    let report = builder.judge(engine, vec![problem], &RunOptions::default(), None);
    Ok(Trial::Judged(Box::new(report)))
}
