use clap::CommandFactory;

use super::failures::Failures;
use super::flags::{Judging, Selection};
use super::publish::Reports;
use super::{Cli, Session};
use crate::formats::{Purpose, Repository};
use crate::model::{Error, Notes, Problem, Result};
use crate::report::Command;
use crate::text;

/// Grade each problem's solution on its cases
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner run knights 'paint-wall/sample/*' --time-limit 500ms")]
pub struct Args {
    /// A problem, or some of its cases: knights, knights/sample/*
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    args.reports.check()?;
    let repository = session.repository()?;
    let (mut problems, mut notes) = load(&repository, &args.filters, &args.judging, session)
        .map_err(|error| or_command(error, &args.filters))?;
    let mut engine = args.judging.engine(session, &repository)?;
    args.judging
        .prepare(&mut engine, &repository, &mut problems, &[], &mut notes)?;
    let failures = Failures::recall(&engine.builder.cache, &[&repository.root]);
    if args.selection.failed {
        failures.narrow(&mut problems)?;
    }
    let report = engine.run(&problems, notes, args.selection.options(Command::Run));
    failures.update(&report);
    Ok(args.reports.publish(report, session.console))
}

pub fn load(
    repository: &Repository,
    filters: &[String],
    judging: &Judging,
    session: &Session,
) -> Result<(Vec<Problem>, Notes)> {
    let (mut problems, notes) =
        repository.load(filters, &judging.settings(session), Purpose::Run)?;
    for problem in &mut problems {
        let end_of_flags = if problem.name.starts_with('-') {
            " --"
        } else {
            ""
        };
        problem.rerun = judging.rerun(session, "run", end_of_flags, format!("{}/", problem.name));
    }
    Ok((problems, notes))
}

/// A misspelt command arrives here as a filter.
fn or_command(error: Error, filters: &[String]) -> Error {
    let cli = Cli::command();
    let is_open = |_: &&String| {
        !error.to_string().contains("did you mean") && error.to_string().contains("no problem")
    };
    match filters
        .first()
        .filter(is_open)
        .and_then(|typed| text::nearest(typed, cli.get_subcommands().map(clap::Command::get_name)))
    {
        Some(command) => Error::Invalid(format!(
            "{error}\nor did you mean the command `runner {command}`?"
        )),
        None => error,
    }
}
