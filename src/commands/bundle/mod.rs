//! `bundle`: make one file to submit, and judge it as a judge would.
//!
//! [`c`] and [`rust`] each turn a solution into a [`Draft`]. It is built in a folder of its own in
//! the cache, with the toolchain of [`alone`], and only a draft that passes is handed back.

mod destination;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::build::Built;
use crate::build::one_file::{Draft, Kept, Original, alone};
use crate::cli::Globals;
use crate::cli::console::Console;
use crate::cli::flags::Judging;
use crate::engine::{BuildRequest, Engine, RunOptions};
use crate::formats::Solutions;
use crate::model::{Context, Notes, Problem, Result, Source, Submission, fail};
use crate::report::terminal::{self, Verbosity};
use crate::report::{Command, Report};
use crate::session::load;
use crate::session::reporting::ReportBuilder;
use crate::session::setup::{EngineNeeds, Setup};
use crate::text;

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
    let engine = setup.engine(&one.root, problems, needs, &mut notes)?;
    engine.generate_cases(problems, &mut notes);
    let engine = engine.with_build_options(|options| options.defines.push(alone::MACRO.to_owned()));

    let original = Original::of(&source, &problem.rules.toolchain.languages)?;
    let kept = Kept::new(request.keep);
    let mut draft = Draft::of(
        &original,
        &kept,
        engine.builder(),
        &mut engine.pool().alone(),
    )?;
    notes.warnings.extend(kept.warnings());
    destination::sign(&mut draft.code, original.language_name);

    let staged = draft.stage(&original, engine.cache())?;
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

/// Make one file to submit, from a solution and the libraries that it uses
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner bundle main.cpp -o bundle.cpp --keep atcoder")]
pub struct Args {
    /// A problem, or a solution's file or folder
    #[arg(value_name = "TARGET", default_value = ".")]
    target: String,
    /// Write it here, in place of any earlier bundle [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out a header, a folder of headers or a crate that the judge provides
    #[arg(long, value_name = "NAME")]
    keep: Vec<String>,
    /// Only build it, for a problem whose outputs cannot be judged here
    #[arg(long)]
    build_only: bool,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let request = Request {
        target: &args.target,
        output: args.output.as_deref().filter(|path| *path != "-"),
        keep: &args.keep,
        only_builds: args.build_only,
    };
    let outcome = bundle(&args.judging.setup(globals), &request)?;
    let console = globals.console;
    if let Some(code) = outcome.code.as_ref().filter(|_| request.output.is_none()) {
        print_code(code)?;
    }
    print_trial(&outcome.trial, console);
    let status = outcome.trial.exit_status();
    match &outcome.code {
        Some(_) if console.verbosity == Verbosity::Quiet => {}
        Some(code) => print_success(&outcome, code.len(), request.output, console),
        None => {
            if status == 1 {
                outcome.hints.iter().for_each(|hint| console.info(hint));
            }
            console.info("no bundle was written");
        }
    }
    Ok(status)
}

fn print_code(code: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = if stdout.is_terminal() {
        stdout.write_all(for_terminal(code).as_bytes())
    } else {
        stdout.write_all(code)
    };
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.cannot("print the bundle"),
    }
}

/// People copy the code from the screen, so only what a terminal would obey is escaped.
fn for_terminal(code: &[u8]) -> String {
    let mut shown = String::new();
    for character in String::from_utf8_lossy(code).chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown += &text::visible(character.to_string().as_bytes());
        } else {
            shown.push(character);
        }
    }
    shown
}

fn print_trial(trial: &Trial, console: Console) {
    match trial {
        Trial::Judged(report) => {
            if !report.ok || console.verbosity == Verbosity::Verbose {
                console.print_aside(&terminal::results(report, console.verbosity));
            }
            console.print_aside(&terminal::notes(&report.notes, console.verbosity));
            console.print_aside(&terminal::summary(report));
        }
        Trial::Built { failure, notes } => {
            console.print_aside(&terminal::notes(notes, console.verbosity));
            if let Some(message) = failure {
                console.error(&format!("the bundle does not compile:\n{message}"));
            }
        }
    }
}

fn print_success(outcome: &Outcome, bytes: usize, output: Option<&Path>, console: Console) {
    let parts = text::count(outcome.parts, "file");
    let mut message = format!("bundled {parts} into {}", text::count(bytes, "byte"));
    if let Some(output) = output {
        message += &format!(", in {}", text::path(output));
    }
    console.info(&message);
    if !outcome.provided.is_empty() {
        let names = text::name(outcome.provided.join(", "));
        console.info(&format!("the judge must provide {names}"));
    }
}
