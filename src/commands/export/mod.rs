//! `export`: writes a problem as a package for Kattis or DOMjudge, or as a kit for students.
//!
//! The package must give the same verdicts and scores on the judge as the problem gives here. What
//! would change one is refused. What only the setter would miss, such as a test of the checker, is
//! a *loss*, and is left out only with `--allow-loss`.
//!
//! An export has four steps:
//!
//! 1. The problem is loaded whole, and its missing cases are generated.
//! 2. [`code`] collects every file of each program, since a judge has nothing but the package.
//! 3. [`package`] lays the package out in memory. [`groups`], [`cases`], [`testdata`], [`samples`],
//!    [`validators`], [`submissions`], [`statement`] and [`metadata`] each make one part of it.
//!    [`spec`] turns the input spec into one of the validators, and [`results`] finds the verdict
//!    that the judge will give each flawed submission. [`trials`] tries the checker.
//! 4. [`destination`] writes it as a folder or a zip, and moves that into place.
//!
//! For students, [`kit`] takes the place of steps 2 and 3, and only the samples are generated.

mod cases;
mod code;
mod destination;
mod expected;
mod groups;
mod kit;
mod latex;
mod metadata;
mod names;
mod package;
mod results;
mod samples;
mod spec;
mod statement;
mod submissions;
mod testdata;
mod trials;
mod validators;
mod yaml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::Globals;
use crate::cli::flags::Judging;
use crate::engine::Engine;
use crate::formats::{Solutions, packages};
use crate::model::units::show_score;
use crate::model::{Claim, NewCases, Notes, Origin, Problem, Recipe, Result, fail};
use crate::report::style::{BAD, GOOD, paint};
use crate::report::terminal;
use crate::session::load::{self, One};
use crate::session::setup::{EngineNeeds, Setup};
use crate::text;
use destination::Destination;
use kit::Kit;
use package::{Package, Request};
use samples::WrittenDialogues;

/// Write a problem for Kattis or DOMjudge, or as a kit for students
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  runner export pairs --format kattis -o out/pairs\n  runner export polygon.zip --format domjudge -o A.zip --pass-fail\n  runner export sum --format student -o sum-kit.zip"
)]
pub struct Args {
    /// A problem, or a package from Polygon
    target: String,
    /// The kind of package
    #[arg(long)]
    format: Kind,
    /// The version of the Kattis format [default: 2023-07-draft]
    #[arg(long, value_name = "V")]
    format_version: Option<Version>,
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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// The problem package format of Kattis and the ICPC
    Kattis,
    /// What DOMjudge imports
    Domjudge,
    /// The samples, settings and drivers, with nothing hidden in it
    Student,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Version {
    /// What Kattis and its problemtools read
    #[value(name = "2023-07-draft", alias = "2023-07")]
    Draft,
    /// What BAPCtools reads
    #[value(name = "2025-09")]
    Final,
}

/// The kinds that are for a judge.
#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// The draft as problemtools reads it: its own `problem.yaml`, but the legacy format's scoring
    /// and folders of submissions. Legacy itself has no way to state a time limit.
    Kattis2023,
    Kattis2025,
    Domjudge,
}

impl Format {
    fn name(self) -> &'static str {
        match self {
            Self::Kattis2023 => "Kattis",
            Self::Kattis2025 => "the format 2025-09",
            Self::Domjudge => "DOMjudge",
        }
    }

    fn is_kattis(self) -> bool {
        self != Self::Domjudge
    }
}

enum Outcome {
    /// The package was written, and this says what it holds.
    Written(String),
    /// The notes hold the errors, and nothing was written.
    Refused,
    /// This signal stopped the work, and nothing was written.
    Interrupted(u8),
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let console = globals.console;
    let mut notes = Notes::default();
    let outcome = export(args, &args.judging.setup(globals), &mut notes);
    console.print_aside(&terminal::notes(&notes, console.verbosity));
    match outcome? {
        Outcome::Written(summary) => {
            let path = text::name(&args.output);
            let result = paint(GOOD.bold(), "OK");
            console.print(&format!("{result}: wrote {path}: {summary}\n"));
            if args.format != Kind::Student {
                console.next(&text::command_line(&globals.invocation, "verify", &path));
            }
            Ok(0)
        }
        Outcome::Refused => {
            let result = paint(BAD.bold(), "FAILED");
            console.print(&format!("{result}: nothing was written\n"));
            Ok(2)
        }
        Outcome::Interrupted(signal) => {
            console.info("interrupted, so nothing was written");
            Ok(128 + signal)
        }
    }
}

fn export(args: &Args, setup: &Setup, notes: &mut Notes) -> Result<Outcome> {
    if setup.debug || !setup.defines.is_empty() {
        fail!("a judge builds submissions in its own way; leave out --debug and -D");
    }
    let destination = Destination::new(setup, &args.output, args.format)?;
    let format = match (args.format, args.format_version) {
        (Kind::Kattis, None | Some(Version::Draft)) => Format::Kattis2023,
        (Kind::Kattis, Some(Version::Final)) => Format::Kattis2025,
        (_, Some(_)) => fail!("--format-version is for --format kattis; leave it out"),
        (Kind::Domjudge, None) => Format::Domjudge,
        (Kind::Student, None) => return export_kit(args, setup, &destination, notes),
    };
    let mut one = load_whole(setup, &args.target, Solutions::All)?;
    *notes = one.notes;
    if !notes.errors.is_empty() {
        return Ok(Outcome::Refused);
    }
    let problem = &mut one.problem;
    if problem.cases.is_empty() {
        fail!("{} has no cases; add some", problem.name);
    }
    package::check(problem, format)?;
    notes.warnings.extend(destination.warning());

    let dialogues = samples::written_dialogues(problem);
    plan_missing_answers(problem);
    // A reference that fails is an error here, and no verdict.
    let submissions = std::mem::take(&mut problem.submissions);
    let engine = generate(setup, &one.root, problem, notes)?;
    problem.submissions = submissions;
    if !notes.errors.is_empty() {
        return unless_interrupted(Ok(Outcome::Refused), &engine);
    }
    let written = lay_out(args, format, &engine, problem, dialogues, notes).and_then(|package| {
        destination.write(&package, engine.interrupt())?;
        Ok(Outcome::Written(summary(problem, &package)))
    });
    unless_interrupted(written, &engine)
}

fn export_kit(
    args: &Args,
    setup: &Setup,
    destination: &Destination,
    notes: &mut Notes,
) -> Result<Outcome> {
    let mut one = load_whole(setup, &args.target, Solutions::None)?;
    *notes = one.notes;
    if !notes.errors.is_empty() {
        return Ok(Outcome::Refused);
    }
    let problem = &mut one.problem;
    let kit = Kit::plan(&one.root, problem, &setup.settings)?;
    let engine = generate(setup, &one.root, problem, notes)?;
    if !notes.errors.is_empty() {
        return unless_interrupted(Ok(Outcome::Refused), &engine);
    }
    let written = kit
        .lay_out(&engine, problem)
        .and_then(|(mut package, summary)| {
            notes.warnings.append(&mut package.warnings);
            destination.write(&package, engine.interrupt())?;
            Ok(Outcome::Written(summary))
        });
    unless_interrupted(written, &engine)
}

/// Starts an engine, and makes the problem's generated cases with it.
fn generate(
    setup: &Setup,
    root: &Path,
    problem: &mut Problem,
    notes: &mut Notes,
) -> Result<Engine> {
    let needs = EngineNeeds {
        builds_once: true,
        ..EngineNeeds::default()
    };
    let engine = setup.prepare_run(root, std::slice::from_mut(problem), needs, notes)?;
    engine.generate_cases(std::slice::from_mut(problem), notes);
    Ok(engine)
}

/// After a signal, a failure is only its effect.
fn unless_interrupted(written: Result<Outcome>, engine: &Engine) -> Result<Outcome> {
    match (written, engine.interrupt().signal()) {
        (Ok(Outcome::Refused) | Err(_), Some(signal)) => Ok(Outcome::Interrupted(signal)),
        (written, _) => written,
    }
}

fn lay_out(
    args: &Args,
    format: Format,
    engine: &Engine,
    problem: &mut Problem,
    dialogues: WrittenDialogues,
    notes: &mut Notes,
) -> Result<Package> {
    engine.interrupt().check()?;
    let mut losses = drop_invalid_checker_tests(engine, problem)?;
    for (name, factor) in problem.rules.toolchain.languages.time_factors() {
        notes.warnings.push(format!(
            "a package has one time limit for all languages, so the time_factor of {factor} for {name} is left out; set it on the judge"
        ));
    }
    let codes = code::gather(engine, problem)?;
    let request = Request {
        engine,
        problem,
        format,
        pass_fail: args.pass_fail,
        codes: &codes,
        dialogues,
    };
    let mut package = Package::of(request)?;
    notes.warnings.append(&mut package.warnings);
    losses.append(&mut package.losses);
    // What the runner passed over when it read the problem is not in the package either.
    losses.append(&mut notes.skipped);
    if !losses.is_empty() && !args.allow_loss {
        fail!(
            "the package cannot hold all of {}:\n  {}\nNone of that changes a verdict; add --allow-loss to export without it",
            problem.name,
            losses.join("\n  ")
        );
    }
    notes.warnings.append(&mut losses);
    Ok(package)
}

fn summary(problem: &Problem, package: &Package) -> String {
    let cases = text::count(problem.cases.len(), "case");
    let submissions = text::count(package.submissions, "submission");
    match package.points {
        Some(points) => format!("{cases}, {submissions}, {} points", show_score(points)),
        None => format!("{cases}, {submissions}, pass or fail"),
    }
}

/// A target may name one case or one solution, and a package must have them all.
fn load_whole(setup: &Setup, target: &str, solutions: Solutions) -> Result<One> {
    if packages::is_zip(&setup.path(Path::new(target))) {
        return load::load_one(setup, target, solutions);
    }
    let named = load::load_one(setup, target, Solutions::None)?;
    let (whole, _) = load::place_for_cases(setup, target)?;
    let mut setup = setup.clone();
    let in_repository = named.root.join("cases").join(&whole);
    if matches!(named.problem.new_cases, NewCases::Folder(folder) if folder == in_repository) {
        setup.folder = named.root;
    }
    load::load_one(&setup, &whole, solutions)
}

/// A checker may need no answer, but a judge shows a sample's, and its tools test every one.
fn plan_missing_answers(problem: &mut Problem) {
    let solution = problem
        .reference
        .as_ref()
        .or(problem.correct_source())
        .cloned();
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

/// In a package, a test of the checker must have a valid input. Returns a loss for each that goes.
fn drop_invalid_checker_tests(engine: &Engine, problem: &mut Problem) -> Result<Vec<String>> {
    let is_for_checker =
        |claim: &Claim| matches!(claim, Claim::ValidOutput(_) | Claim::InvalidOutput(_));
    let examples = &problem.counterexamples;
    if !examples.iter().any(|one| is_for_checker(&one.claim)) {
        return Ok(Vec::new());
    }
    let jury = engine.build_validators(problem, Vec::new())?;
    let objections = engine.pool().map(examples, &|example, worker| {
        if !is_for_checker(&example.claim) {
            return Ok(None);
        }
        jury.objection(&example.case, worker)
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
