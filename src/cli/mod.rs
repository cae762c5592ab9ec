//! The command line: one file for each command. Each parses, calls one workflow, and prints.

mod add;
mod audit;
mod bless;
mod bundle;
mod completions;
mod console;
mod doctor;
mod exec;
mod export;
mod flags;
mod generate;
mod grade;
mod help;
mod import;
mod init;
mod listen;
mod merge;
mod new;
mod parse;
mod publish;
mod run;
mod stress;
mod test;
mod verify;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::formats::Repository;
use crate::model::{Context, Result};
use console::Console;

/// Builds solutions, runs their cases under limits, and explains what fails
#[derive(Parser)]
#[command(name = "runner", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Args,
    #[command(flatten)]
    general: flags::General,
    /// A command's name that was taken as the name of a problem.
    #[arg(skip)]
    shadowed_command: Option<&'static str>,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Test(test::Args),
    Verify(verify::Args),
    Generate(generate::Args),
    Audit(audit::Args),
    Export(export::Args),
    Exec(exec::Args),
    Bundle(bundle::Args),
    Grade(grade::Args),
    Stress(stress::Args),
    Init(init::Args),
    New(new::Args),
    Add(add::Args),
    Bless(bless::Args),
    Import(import::Args),
    Listen(listen::Args),
    Watch(watch::Args),
    Merge(merge::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
}

/// What every command is given.
pub struct Session {
    pub console: Console,
    /// The current folder, after `-C`.
    pub folder: PathBuf,
    /// How to start the runner again from the user's shell, `-C` included.
    pub invocation: String,
}

impl Session {
    pub fn repository(&self) -> Result<Repository> {
        Repository::find(&self.folder)
    }
}

pub fn main() -> ExitCode {
    let cli = match parse::parse(std::env::args_os().collect()) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    let console = Console::new(&cli.general);
    if let Some(name) = cli.shadowed_command {
        console.info(&format!(
            "`{name}` is a problem here; for the command, type `runner :{name}`"
        ));
    }
    match dispatch(cli, console) {
        Ok(status) => ExitCode::from(status),
        Err(error) => {
            console.error(&error.to_string());
            ExitCode::from(2)
        }
    }
}

fn dispatch(cli: Cli, console: Console) -> Result<u8> {
    if let Some(folder) = &cli.general.directory {
        std::env::set_current_dir(folder).cannot_at("change to", folder)?;
    }
    let folder = std::env::current_dir().cannot("find the current folder")?;
    let session = Session {
        console,
        folder,
        invocation: cli.general.invocation(),
    };
    match cli.command.unwrap_or(Command::Run(cli.run)) {
        Command::Run(args) => run::run(&args, &session),
        Command::Test(args) => test::run(&args, &session),
        Command::Verify(args) => verify::run(&args, &session),
        Command::Generate(args) => generate::run(&args, &session),
        Command::Audit(args) => audit::run(&args, &session),
        Command::Export(args) => export::run(&args, &session),
        Command::Exec(args) => exec::run(&args, &session),
        Command::Bundle(args) => bundle::run(&args, &session),
        Command::Grade(args) => grade::run(&args, &session),
        Command::Stress(args) => stress::run(&args, &session),
        Command::Init(args) => init::run(&args, &session),
        Command::New(args) => new::run(&args, &session),
        Command::Add(args) => add::run(&args, &session),
        Command::Bless(args) => bless::run(&args, &session),
        Command::Import(args) => import::run(&args, &session),
        Command::Listen(args) => listen::run(&args, &session),
        Command::Watch(args) => watch::run(&args, &session),
        Command::Completions(args) => completions::run(&args, &session),
        Command::Merge(args) => merge::run(&args, &session),
        Command::Doctor(args) => doctor::run(&args, &session),
    }
}
