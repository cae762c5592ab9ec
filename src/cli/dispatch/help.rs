//! Arranges `--help`: the commands by who needs them, and the common flags first.

use clap::{Arg, Command};

use crate::report::style::{STRONG, paint};

const GROUPS: [(&str, &[&str]); 5] = [
    ("Judge", &["run", "test", "watch", "add", "bless"]),
    (
        "In a contest",
        &["init", "new", "listen", "exec", "stress", "bundle"],
    ),
    (
        "Set problems",
        &["verify", "generate", "audit", "import", "export"],
    ),
    ("Teach", &["grade"]),
    ("Other", &["merge", "doctor", "completions"]),
];

/// The flags that most people need, in the order in which they are shown.
const COMMON_FLAGS: [&str; 7] = [
    "time_limit",
    "memory_limit",
    "jobs",
    "failed",
    "debug",
    "verbose",
    "quiet",
];

const USAGE: &str = "runner [OPTIONS] [TARGET]...    the same as `runner run`
       runner <COMMAND> ...";

const CLOSING: &str = "\
Examples:
  runner                      grade every problem here
  runner knights/sample       grade some cases
  runner test sol.cpp tests/  grade one file, in any folder

`runner run --help` lists the other flags, and every command has a --help of its own.
Exit status: 0 all as expected; 1 some solution was not; 2 could not judge; over 128 interrupted.";

pub fn arranged(command: Command) -> Command {
    let groups = groups(&command);
    let template =
        format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{{all-args}}{{after-help}}");
    command
        .help_template(template)
        .override_usage(USAGE)
        .after_help(CLOSING)
        .mut_args(hide_unless_common)
        .mut_args(promote_if_common)
        .mut_subcommands(|listed| listed.hide(true).mut_args(promote_if_common))
}

fn groups(command: &Command) -> String {
    let mut text = String::new();
    for (title, names) in GROUPS {
        text += &paint(STRONG.underline(), format!("{title}:"));
        text += "\n";
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            let name = paint(STRONG, format!("{name:<12}"));
            text += &format!("  {name} {}\n", about.cloned().unwrap_or_default());
        }
        text += "\n";
    }
    text
}

fn place_among_common(flag: &Arg) -> Option<usize> {
    COMMON_FLAGS.iter().position(|id| flag.get_id() == id)
}

/// A global flag stays, since hiding it here would hide it in every command.
fn hide_unless_common(flag: Arg) -> Arg {
    let is_shown =
        flag.is_positional() || flag.is_global_set() || place_among_common(&flag).is_some();
    flag.hide(!is_shown)
}

/// Flags with no heading are shown first, and a command's own flags lead them.
fn promote_if_common(flag: Arg) -> Arg {
    match place_among_common(&flag) {
        Some(place) => flag.help_heading(None).display_order(500 + place),
        None => flag,
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::dispatch::Cli;

    #[test]
    fn every_command_is_in_one_group() {
        let cli = Cli::command();
        let mut commands: Vec<&str> = cli.get_subcommands().map(Command::get_name).collect();
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        commands.sort();
        grouped.sort();
        assert_eq!(commands, grouped);
    }
}
