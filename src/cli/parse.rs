//! Reads the command line, in which a word may be a command or a problem.

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches};

use super::{Cli, help};
use crate::exec::system::RealPath;
use crate::formats::Repository;

/// Version 0.1.0 took these words as problems, so a problem with such a name still comes first.
/// Each command has a second spelling for that case.
const NEWER_COMMANDS: [(&str, &str); 5] = [
    ("audit", ":audit"),
    ("bundle", ":bundle"),
    ("exec", ":exec"),
    ("export", ":export"),
    ("generate", ":generate"),
];

pub fn parse(arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    let mut command = Cli::command();
    for (name, alias) in NEWER_COMMANDS {
        command = command.mut_subcommand(name, |newer| newer.alias(alias));
    }
    let arguments = command_first(&command, arguments);
    if let Some(cli) = as_run_of_problem(&arguments) {
        return Ok(cli);
    }
    let matches = help::arranged(command).try_get_matches_from(arguments)?;
    Cli::from_arg_matches(&matches)
}

/// The arguments as those of `run`, if they start with a newer command that is also a problem.
fn as_run_of_problem(arguments: &[OsString]) -> Option<Cli> {
    let word = arguments.get(1)?;
    let (name, _) = NEWER_COMMANDS.into_iter().find(|(name, _)| word == name)?;
    let mut with_run = arguments.to_vec();
    with_run.insert(1, "run".into());
    let matches = Cli::command().try_get_matches_from(with_run).ok()?;
    let mut cli = Cli::from_arg_matches(&matches).ok()?;

    let mut folder = std::env::current_dir().ok()?;
    folder.extend(&cli.general.directory);
    let repository = Repository::find(&folder.real_path().ok()?).ok()?;
    repository.existing_problem(name).ok()?;
    cli.shadowed_command = Some(name);
    Some(cli)
}

/// Moves a command ahead of any flags before it, so that `runner -j 2 test a` is not read as
/// `run` with the filters `test` and `a`.
fn command_first(cli: &clap::Command, mut arguments: Vec<OsString>) -> Vec<OsString> {
    let takes_value = |word: &str| {
        let mut valued = cli
            .get_arguments()
            .filter(|flag| flag.get_action().takes_values());
        valued.any(|flag| match word.strip_prefix("--") {
            Some(long) => flag.get_long() == Some(long),
            None => flag
                .get_short()
                .is_some_and(|short| word.find(short) == Some(word.len() - 1)),
        })
    };
    let mut index = 1;
    while let Some(word) = arguments
        .get(index)
        .and_then(|word| word.to_str())
        .filter(|word| *word != "--")
    {
        if !word.starts_with('-') {
            if cli.find_subcommand(word).is_some() {
                arguments[1..=index].rotate_right(1);
            }
            break;
        }
        index += if takes_value(word) { 2 } else { 1 };
    }
    arguments
}
