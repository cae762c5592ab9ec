use clap::CommandFactory;

use super::flags::{Explaining, Judging, Selection};
use super::publish::Reports;
use super::{Cli, Session};
use crate::model::{Error, Result};
use crate::text;
use crate::workflows::run;

/// Grade each problem's solution on its cases
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner run knights 'paint-wall/sample/*' --time-limit 500ms")]
pub struct Args {
    /// A problem, some of its cases, a solution, a package or a folder: knights, knights/sample/*, a.cpp
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    explaining: Explaining,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    args.reports.check()?;
    let setup = args.judging.setup(session);
    let outcome = run::run(&setup, &args.targets, args.selection.parsed()).map_err(or_command)?;
    Ok(args
        .explaining
        .publish(outcome, &args.reports, session.console))
}

/// A misspelt command arrives here as a filter.
fn or_command(error: Error) -> Error {
    let Error::UnknownProblem { typed, .. } = &error else {
        return error;
    };
    let cli = Cli::command();
    let commands = cli.get_subcommands().map(clap::Command::get_name);
    match text::nearest(typed, commands) {
        Some(command) => error
            .reword(|error| format!("{error}\nor did you mean the command `runner {command}`?")),
        None => error,
    }
}
