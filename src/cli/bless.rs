use std::path::PathBuf;

use super::Session;
use super::flags::Judging;
use super::new::typed;
use crate::formats::Repository;
use crate::model::{Case, Context, Notes, Result, Source, Verdict, fail};
use crate::report::style::{BAD, CAUTION, GOOD, badge, paint};
use crate::report::terminal::{self, Verbosity};
use crate::text;
use crate::workflows::authoring::case_folder::CaseFolder;
use crate::workflows::bless::{self, Edits, Outcome};

/// Write missing expected outputs, from a reference or from the solution
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner bless two-sum --reference brute.py --time-limit 1min")]
pub struct Args {
    problem: String,
    /// The program to trust [default: the problem's solution]
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// Also replace the expected outputs that differ, and show how
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let (repository, console) = (session.repository()?, session.console);
    let name = repository.existing_problem(&args.problem)?;
    let (mut problem, found) = repository.problem(&name, &args.judging.settings(session))?;
    if problem.check.interactor.is_some() {
        fail!("{name} is interactive: its interactor judges it, so there is no output to bless");
    }
    if let Some(warning) = found.warning() {
        console.note("warning", &warning);
    }
    if let Some((_, fault)) = found.faults.first() {
        fail!("{fault}");
    }
    if problem.cases.is_empty() {
        fail!(
            "{name} has no cases; `{}` adds one",
            typed(session, "add", &name)
        );
    }
    let (role, source) = program(args, session, &repository, &name)?;
    let (mut engine, mut notes) = (args.judging.engine(session, &repository)?, Notes::default());
    args.judging.prepare(
        &mut engine,
        &repository,
        std::slice::from_mut(&mut problem),
        &[],
        &mut notes,
    )?;
    console.print_aside(&terminal::notes(&notes, console.verbosity));
    problem
        .cases
        .retain(|case| args.overwrite || case.answer.is_none());
    if problem.cases.is_empty() {
        console.print(&format!(
            "every case of {name} has an expected output; --overwrite writes them anew\n"
        ));
        return Ok(0);
    }

    let outcomes = bless::bless(
        &engine,
        &problem,
        &CaseFolder::read(repository.cases_folder(&name))?,
        role,
        &source,
    );
    if let (Err(_), Some(signal)) = (&outcomes, engine.pool.interrupt.signal()) {
        console.note("note", "interrupted, so nothing was written");
        return Ok(128 + signal);
    }
    Ok(show(session, &problem.cases, &outcomes?))
}

fn program(
    args: &Args,
    session: &Session,
    repository: &Repository,
    name: &str,
) -> Result<(&'static str, Source)> {
    if let Some(path) = args
        .reference
        .as_ref()
        .map(|path| session.folder.join(path))
    {
        path.metadata().cannot_at("read the reference", &path)?;
        return Ok(("reference", Source::at(path)));
    }
    match repository.solution(name)?.map(|solution| solution.source) {
        Some(Ok(source)) => Ok(("solution", source)),
        _ => fail!(
            "{}, or name a program with --reference",
            Repository::no_solution(name)
        ),
    }
}

/// Returns the exit status.
fn show(session: &Session, cases: &[Case], outcomes: &[Outcome]) -> u8 {
    let (console, mut counts) = (session.console, [0; 4]);
    for (case, outcome) in cases.iter().zip(outcomes) {
        let (kind, lines) = match outcome {
            Outcome::Created { .. } if console.verbosity == Verbosity::Quiet => (0, String::new()),
            Outcome::Created { path, is_empty } => {
                let remark = if *is_empty {
                    paint(CAUTION, " (empty)")
                } else {
                    String::new()
                };
                (
                    0,
                    format!("{} {}{remark}\n", paint(GOOD, "created"), text::path(path)),
                )
            }
            Outcome::Replaced { path, edits } => (
                1,
                format!(
                    "{} {}\n{}",
                    paint(CAUTION, "changed"),
                    text::path(path),
                    show_edits(edits)
                ),
            ),
            Outcome::Unchanged => (2, String::new()),
            Outcome::Failed { verdict, message } => {
                (3, format!("{} {}: {message}\n", badge(*verdict), case.name))
            }
        };
        counts[kind] += 1;
        console.print(&lines);
    }
    let parts = counts
        .iter()
        .zip(["created", "changed", "unchanged", "not blessed"])
        .filter(|(count, _)| **count > 0);
    let parts: Vec<String> = parts
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    let has_failed = counts[3] > 0;
    let outcome = if has_failed {
        paint(BAD.bold(), "FAILED")
    } else {
        paint(GOOD.bold(), "OK")
    };
    console.print(&format!("{outcome}: {}\n", parts.join(", ")));
    if outcomes.iter().any(|outcome| {
        matches!(
            outcome,
            Outcome::Failed {
                verdict: Verdict::TimeLimit,
                ..
            }
        )
    }) {
        console.note("note", "--time-limit gives a slow program longer");
    }
    u8::from(has_failed)
}

fn show_edits(edits: &Edits) -> String {
    let lines = edits.lines.iter().map(|edit| {
        let (style, sign) = if edit.is_new { (GOOD, '+') } else { (BAD, '-') };
        format!(
            "  {:>4} {}\n",
            edit.number,
            paint(style, format!("{sign} {}", edit.text))
        )
    });
    let rest = (edits.not_shown > 0).then(|| {
        format!(
            "       … and {}\n",
            text::count(edits.not_shown, "more line")
        )
    });
    lines.chain(rest).collect()
}
