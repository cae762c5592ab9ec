//! `bless`: writes expected outputs, from a program that is trusted to be right.

mod edits;
mod writing;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::cli::Globals;
use crate::cli::console::Console;
use crate::cli::flags::Judging;
use crate::engine::{BuildRequest, CaseOutcome, Engine};
use crate::formats::contest::NewCases;
use crate::formats::{Solutions, source_at};
use crate::judge::{self, Output};
use crate::model::{
    Case, Context, Error, Notes, Origin, Problem, Recipe, Result, Source, Verdict, fail,
};
use crate::report::style::{BAD, CAUTION, GOOD, badge, paint};
use crate::report::terminal::{self, Verbosity};
use crate::session::load::{self, One};
use crate::session::setup::{EngineNeeds, Setup};
use crate::text;
pub use edits::Edits;

pub struct Request<'a> {
    pub target: &'a str,
    /// The program to trust, if it is not the problem's solution.
    pub reference: Option<&'a Path>,
    pub overwrite: bool,
}

pub enum Blessing {
    /// Every case of this problem has its expected output already.
    Needless(String),
    /// This signal came first, and nothing was written.
    Interrupted(u8),
    /// Each case's name, and what became of it.
    Done(Vec<(String, Outcome)>),
}

pub enum Outcome {
    Created {
        path: PathBuf,
        is_empty: bool,
    },
    Replaced {
        path: PathBuf,
        edits: Edits,
    },
    Unchanged,
    /// The run failed, so nothing was written.
    Failed {
        verdict: Verdict,
        message: String,
    },
}

/// The program whose outputs are taken, and what errors call it.
struct Trusted {
    role: &'static str,
    source: Source,
}

pub fn bless(setup: &Setup, request: &Request<'_>, notes: &mut Notes) -> Result<Blessing> {
    let mut one = load(setup, request, notes)?;
    let trusted = trusted_program(setup, request, &one)?;
    let place = &one.new_cases;
    let problem = &mut one.problem;
    let unwritable = |case: &&Case| !writing::can_write(place, case);
    let left: Vec<&Case> = problem.cases.iter().filter(unwritable).collect();
    if let Some(case) = left.iter().find(|case| is_inline_without_answer(case)) {
        notes.warnings.push(format!(
            "{} is written out in {}, which is not edited; put its expected output there",
            case.name,
            text::path(&case.input)
        ));
    }
    if request.overwrite && !left.is_empty() {
        let count = text::count(left.len(), "case");
        notes.skipped.push(format!(
            "{count} that the problem generates or lists itself"
        ));
    }
    problem.retain_cases(|case| {
        writing::can_write(place, case) && (request.overwrite || case.answer.is_none())
    });
    if problem.cases.is_empty() {
        return Ok(Blessing::Needless(problem.name.clone()));
    }
    let problems = std::slice::from_mut(problem);
    let engine = setup.engine(&one.root, problems, EngineNeeds::default(), notes)?;
    engine.generate_cases(problems, notes);
    let written = write_answers(&engine, problem, &trusted, place);
    match (written, engine.interrupt().signal()) {
        (Err(_), Some(signal)) => Ok(Blessing::Interrupted(signal)),
        (written, _) => written.map(Blessing::Done),
    }
}

fn load(setup: &Setup, request: &Request<'_>, notes: &mut Notes) -> Result<One> {
    let solutions = match request.reference {
        Some(_) => Solutions::None,
        None => Solutions::Main,
    };
    let mut one = load::load_one(setup, request.target, solutions)?;
    let name = &one.problem.name;
    if one.problem.check.interactor.is_some() {
        fail!("{name} is interactive: its interactor judges it, so there is no output to bless");
    }
    notes.warnings.append(&mut one.notes.warnings);
    if let Some(fault) = one.notes.errors.first() {
        fail!("{fault}");
    }
    if let NewCases::Refused(reason) = &one.new_cases {
        fail!("{reason}");
    }
    if one.problem.cases.is_empty() {
        let command = text::command_line(&setup.invocation, "add", request.target);
        fail!("{name} has no cases; `{command}` adds one");
    }
    Ok(one)
}

fn is_inline_without_answer(case: &Case) -> bool {
    let is_inline = |recipe: &Recipe| {
        matches!(
            (&recipe.input, &recipe.answer),
            (Origin::Text(_), Origin::Absent)
        )
    };
    case.recipe.as_deref().is_some_and(is_inline)
}

fn trusted_program(setup: &Setup, request: &Request<'_>, one: &One) -> Result<Trusted> {
    if let Some(typed) = request.reference {
        let path = setup.folder.join(typed);
        path.metadata().cannot_at("read the reference", &path)?;
        return Ok(Trusted {
            role: "reference",
            source: source_at(path),
        });
    }
    match one.solution() {
        Ok(source) => Ok(Trusted {
            role: "solution",
            source: source.clone(),
        }),
        Err(cause) => fail!("{cause}, or name a program with --reference"),
    }
}

/// Runs the program on every case, and only then writes.
fn write_answers(
    engine: &Engine,
    problem: &Problem,
    trusted: &Trusted,
    place: &NewCases,
) -> Result<Vec<(String, Outcome)>> {
    let request = BuildRequest::solution(problem, &trusted.source);
    let program = engine.build([request]).require(trusted.role, request)?;
    let staging = tempfile::tempdir().cannot("make a temporary folder")?;
    let staged = |index: usize| staging.path().join(index.to_string());
    let results = engine.produce(problem, &program, &|index, output| {
        keep(output, &staged(index))
    });
    engine.interrupt().check()?;

    let mut answers = Vec::new();
    let mut outcomes = Vec::new();
    for (index, (case, result)) in problem.cases.iter().zip(results).enumerate() {
        let copy = staged(case.same_as.unwrap_or(index));
        let outcome = outcome(problem, place, case, result, &copy)?;
        if matches!(outcome, Outcome::Created { .. } | Outcome::Replaced { .. }) {
            answers.push((case, copy));
        }
        outcomes.push((case.name.clone(), outcome));
    }
    writing::write(place, &answers)?;
    Ok(outcomes)
}

fn keep(output: &Output, copy: &Path) -> Result<()> {
    let mut file = File::create(copy).cannot_at("write", copy)?;
    io::copy(&mut output.open()?, &mut file).cannot_at("write", copy)?;
    Ok(())
}

/// `copy` holds the program's output, if it ended well.
fn outcome(
    problem: &Problem,
    place: &NewCases,
    case: &Case,
    result: CaseOutcome,
    copy: &Path,
) -> Result<Outcome> {
    let judged = match result {
        CaseOutcome::Judged(judged) => judged,
        CaseOutcome::Error(error) => return Err(error),
        CaseOutcome::Skipped(_) => return Err(Error::Interrupted),
    };
    if judged.verdict != Verdict::Accepted {
        return Ok(Outcome::Failed {
            verdict: judged.verdict,
            message: judged.message,
        });
    }
    let path = writing::answer_file(place, case);
    let Some(answer) = &case.answer else {
        let length = copy.metadata().cannot_at("read", copy)?.len();
        return Ok(Outcome::Created {
            path,
            is_empty: length == 0,
        });
    };
    let old = judge::read(answer, problem.normalize)?;
    let new = judge::read(copy, problem.normalize)?;
    if old == new {
        return Ok(Outcome::Unchanged);
    }
    let edits = edits::edits(&old, &new);
    Ok(Outcome::Replaced { path, edits })
}

/// The word that the summary counts an outcome under, in the order of the summary.
const KINDS: [&str; 4] = ["created", "changed", "unchanged", "not blessed"];

/// Write missing expected outputs, from a reference or from the solution
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner bless two-sum --reference brute.py --time-limit 1min")]
pub struct Args {
    /// A problem, or a solution's file or folder
    #[arg(default_value = ".")]
    target: String,
    /// The program to trust [default: the problem's solution]
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// Also replace the expected outputs that differ, and show how
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let console = globals.console;
    let request = Request {
        target: &args.target,
        reference: args.reference.as_deref(),
        overwrite: args.overwrite,
    };
    let mut notes = Notes::default();
    let blessing = bless(&args.judging.setup(globals), &request, &mut notes);
    console.print_aside(&terminal::notes(&notes, console.verbosity));
    match blessing? {
        Blessing::Needless(_) if !notes.warnings.is_empty() || args.overwrite => {
            console.print("there is no expected output to write\n");
            Ok(0)
        }
        Blessing::Needless(name) => {
            console.print(&format!(
                "every case of {name} has an expected output; --overwrite writes them anew\n"
            ));
            Ok(0)
        }
        Blessing::Interrupted(signal) => {
            console.info("interrupted, so nothing was written");
            Ok(128 + signal)
        }
        Blessing::Done(outcomes) => Ok(show(console, &outcomes)),
    }
}

/// Returns the exit status.
fn show(console: Console, outcomes: &[(String, Outcome)]) -> u8 {
    let mut counts = [0; KINDS.len()];
    let mut failures = Vec::new();
    for (name, outcome) in outcomes {
        counts[kind(outcome)] += 1;
        console.print(&describe(name, outcome, console.verbosity));
        if let Outcome::Failed { verdict, .. } = outcome {
            failures.push(*verdict);
        }
    }
    let mut parts = Vec::new();
    for (count, kind) in counts.into_iter().zip(KINDS) {
        if count > 0 {
            parts.push(format!("{count} {kind}"));
        }
    }
    let result = if failures.is_empty() {
        paint(GOOD.bold(), "OK")
    } else {
        paint(BAD.bold(), "FAILED")
    };
    console.print(&format!("{result}: {}\n", parts.join(", ")));
    if failures.contains(&Verdict::TimeLimit) {
        console.info("--time-limit gives a slow program longer");
    }
    u8::from(!failures.is_empty())
}

/// An index into [`KINDS`].
fn kind(outcome: &Outcome) -> usize {
    match outcome {
        Outcome::Created { .. } => 0,
        Outcome::Replaced { .. } => 1,
        Outcome::Unchanged => 2,
        Outcome::Failed { .. } => 3,
    }
}

fn describe(name: &str, outcome: &Outcome, verbosity: Verbosity) -> String {
    match outcome {
        Outcome::Unchanged => String::new(),
        Outcome::Created { .. } if verbosity == Verbosity::Quiet => String::new(),
        Outcome::Created { path, is_empty } => {
            let mut line = format!("{} {}", paint(GOOD, "created"), text::path(path));
            if *is_empty {
                line += &paint(CAUTION, " (empty)");
            }
            line + "\n"
        }
        Outcome::Replaced { path, edits } => {
            let heading = format!("{} {}\n", paint(CAUTION, "changed"), text::path(path));
            heading + &show_edits(edits)
        }
        Outcome::Failed { verdict, message } => format!("{} {name}: {message}\n", badge(*verdict)),
    }
}

fn show_edits(edits: &Edits) -> String {
    let mut shown = String::new();
    for edit in &edits.lines {
        let line = if edit.is_new {
            paint(GOOD, format!("+ {}", edit.text))
        } else {
            paint(BAD, format!("- {}", edit.text))
        };
        shown += &format!("  {:>4} {line}\n", edit.number);
    }
    if edits.not_shown > 0 {
        shown += &format!(
            "       … and {}\n",
            text::count(edits.not_shown, "more line")
        );
    }
    shown
}
