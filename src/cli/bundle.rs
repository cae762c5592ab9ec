use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::Session;
use super::console::Console;
use super::flags::Judging;
use crate::model::{Context, Result};
use crate::report::terminal::{self, Verbosity};
use crate::text;
use crate::workflows::bundle::{self, Outcome, Request, Trial};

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

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let request = Request {
        target: &args.target,
        output: args.output.as_deref().filter(|path| *path != "-"),
        keep: &args.keep,
        only_builds: args.build_only,
    };
    let outcome = bundle::bundle(&args.judging.setup(session), &request)?;
    let console = session.console;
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
