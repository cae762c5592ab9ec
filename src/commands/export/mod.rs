//! `export`: writes a problem as a package that a judge takes.

mod code;
mod destination;
pub mod package;
mod writing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::Globals;
use crate::cli::flags::Judging;
use crate::engine::{BuildRequest, Engine};
use crate::formats::Solutions;
use crate::model::units::show_score;
use crate::model::{Claim, Intent, Notes, Origin, Problem, Recipe, Result, fail};
use crate::report::style::{BAD, GOOD, paint};
use crate::report::terminal;
use crate::session::load::{self, One};
use crate::session::setup::{EngineNeeds, Setup};
use crate::{judge, text};
use destination::Destination;
pub use package::{Format, Options};

pub struct Request<'a> {
    pub target: &'a str,
    pub output: &'a Path,
    pub options: Options,
    /// Whether to write a package that lacks something which bears on no verdict.
    pub allows_loss: bool,
}

pub enum Exported {
    Written(Summary),
    /// The notes hold the errors, and nothing was written.
    Refused,
    /// This signal stopped the work, and nothing was written.
    Interrupted(u8),
}

pub struct Summary {
    pub cases: usize,
    pub submissions: usize,
    /// What the problem is worth, if the package is scored.
    pub points: Option<f64>,
}

pub fn export(setup: &Setup, request: &Request<'_>, notes: &mut Notes) -> Result<Exported> {
    if setup.debug || !setup.defines.is_empty() {
        fail!("a judge builds submissions in its own way; leave out --debug and -D");
    }
    let format = request.options.format;
    let destination = Destination::new(setup, request.output, format)?;
    let mut one = load_whole(setup, request.target)?;
    *notes = one.notes;
    if !notes.errors.is_empty() {
        return Ok(Exported::Refused);
    }
    let problem = &mut one.problem;
    if problem.cases.is_empty() {
        fail!("{} has no cases; add some", problem.name);
    }
    package::check(problem, format)?;
    notes.warnings.extend(destination.warning());

    plan_missing_answers(problem);
    // Nothing is judged, so a reference that fails is an error and no verdict.
    let submissions = std::mem::take(&mut problem.submissions);
    let needs = EngineNeeds {
        builds_once: true,
        ..EngineNeeds::default()
    };
    let engine = setup.engine(&one.root, std::slice::from_mut(problem), needs, notes)?;
    engine.generate_cases(std::slice::from_mut(problem), notes);
    problem.submissions = submissions;
    let written = write(&engine, problem, request, &destination, notes);
    match (written, engine.interrupt().signal()) {
        (Ok(Exported::Refused) | Err(_), Some(signal)) => Ok(Exported::Interrupted(signal)),
        (written, _) => written,
    }
}

fn write(
    engine: &Engine,
    problem: &mut Problem,
    request: &Request<'_>,
    destination: &Destination,
    notes: &mut Notes,
) -> Result<Exported> {
    engine.interrupt().check()?;
    if !notes.errors.is_empty() {
        return Ok(Exported::Refused);
    }
    let mut losses = drop_invalid_checker_tests(engine, problem)?;
    let codes = code::gather(engine, problem)?;
    let mut package = package::package(problem, request.options, &codes)?;
    notes.warnings.append(&mut package.warnings);
    losses.append(&mut package.losses);
    // What the runner passed over when it read the problem is not in the package either.
    losses.append(&mut notes.skipped);
    if !losses.is_empty() && !request.allows_loss {
        fail!(
            "the package cannot hold all of {}:\n  {}\nNone of that changes a verdict; add --allow-loss to export without it",
            problem.name,
            losses.join("\n  ")
        );
    }
    notes.warnings.append(&mut losses);
    destination.write(&package, engine.interrupt())?;
    Ok(Exported::Written(Summary {
        cases: problem.cases.len(),
        submissions: package.submissions,
        points: package.points,
    }))
}

/// A target may name one case or one solution, and a package must have them all.
fn load_whole(setup: &Setup, target: &str) -> Result<One> {
    let named = load::load_one(setup, target, Solutions::None)?;
    let (whole, _) = load::place_for_cases(setup, target)?;
    let mut setup = setup.clone();
    if named.problem.home.cases == Some(named.root.join("cases").join(&whole)) {
        setup.folder = named.root;
    }
    load::load_one(&setup, &whole, Solutions::All)
}

/// A checker may need no answer, but a judge shows a sample's, and its tools test every one.
fn plan_missing_answers(problem: &mut Problem) {
    let mut submissions = problem.submissions.iter();
    let correct = submissions.find(|one| one.expectation.intent == Intent::Correct);
    let correct = correct.and_then(|one| one.source.as_ref().ok());
    let solution = problem.reference.as_ref().or(correct);
    let Some(solution) = solution.filter(|_| problem.check.interactor.is_none()) else {
        return;
    };
    for case in &mut problem.cases {
        if case.answer.is_none() && case.recipe.is_none() {
            case.recipe = Some(Arc::new(Recipe {
                input: Origin::Stored(case.input.clone()),
                answer: Origin::Solution(solution.clone()),
                input_sha256: None,
                answer_sha256: None,
            }));
        }
    }
}

/// In a package, a test of the checker must have a valid input. Returns a note on each that goes.
fn drop_invalid_checker_tests(engine: &Engine, problem: &mut Problem) -> Result<Vec<String>> {
    let is_for_checker =
        |claim: &Claim| matches!(claim, Claim::ValidOutput(_) | Claim::InvalidOutput(_));
    let examples = &problem.counterexamples;
    if !examples.iter().any(|one| is_for_checker(&one.claim)) {
        return Ok(Vec::new());
    }
    let programs = engine.build(BuildRequest::for_validating(problem));
    let objections = engine.pool().map(examples, |example, worker| {
        if !is_for_checker(&example.claim) {
            return Ok(None);
        }
        for validator in &problem.validators {
            let request = BuildRequest::jury(problem, &validator.source);
            let program = programs.require("validator", request)?;
            let objection = judge::validate(problem, (validator, &program), &example.case, worker)?;
            if objection.is_some() {
                return Ok(objection);
            }
        }
        Ok(None)
    });
    let objections = objections.into_iter().collect::<Result<Vec<_>>>()?;
    let mut losses = Vec::new();
    let examples = std::mem::take(&mut problem.counterexamples);
    for (example, objection) in examples.into_iter().zip(objections) {
        match objection {
            None => problem.counterexamples.push(example),
            Some(objection) => losses.push(format!(
                "{} tests the checker on an invalid input ({objection})",
                example.case.name
            )),
        }
    }
    Ok(losses)
}

/// Write a problem as a package for Kattis or DOMjudge
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  runner export pairs --format kattis -o out/pairs\n  runner export polygon.zip --format domjudge -o A.zip --pass-fail"
)]
pub struct Args {
    /// A problem, or a package from Polygon
    target: String,
    /// The kind of package
    #[arg(long)]
    format: FormatName,
    /// The folder to write, or the zip if PATH ends in .zip
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Leave out the points, so that every case must pass
    #[arg(long)]
    pass_fail: bool,
    /// Export even if something that changes no verdict must be left out
    #[arg(long)]
    allow_loss: bool,
    #[command(flatten)]
    judging: Judging,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatName {
    /// The problem package format, version 2025-09
    Kattis,
    /// What DOMjudge imports
    Domjudge,
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let console = globals.console;
    let format = match args.format {
        FormatName::Kattis => Format::Kattis,
        FormatName::Domjudge => Format::Domjudge,
    };
    let request = Request {
        target: &args.target,
        output: &args.output,
        options: Options {
            format,
            pass_fail: args.pass_fail,
        },
        allows_loss: args.allow_loss,
    };
    let mut notes = Notes::default();
    let exported = export(&args.judging.setup(globals), &request, &mut notes);
    console.print_aside(&terminal::notes(&notes, console.verbosity));
    match exported? {
        Exported::Written(summary) => {
            let path = text::name(&args.output);
            let result = paint(GOOD.bold(), "OK");
            console.print(&format!("{result}: wrote {path}: {}\n", describe(&summary)));
            console.next(&text::command_line(&globals.invocation, "verify", &path));
            Ok(0)
        }
        Exported::Refused => {
            let result = paint(BAD.bold(), "FAILED");
            console.print(&format!("{result}: nothing was written\n"));
            Ok(2)
        }
        Exported::Interrupted(signal) => {
            console.info("interrupted, so nothing was written");
            Ok(128 + signal)
        }
    }
}

fn describe(summary: &Summary) -> String {
    let cases = text::count(summary.cases, "case");
    let submissions = text::count(summary.submissions, "submission");
    match summary.points {
        Some(points) => format!("{cases}, {submissions}, {} points", show_score(points)),
        None => format!("{cases}, {submissions}, pass or fail"),
    }
}
