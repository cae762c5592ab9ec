use std::io::{self, Write};
use std::path::PathBuf;

use super::Session;
use super::console::Console;
use super::flags::Judging;
use crate::model::units::{show_size, show_time};
use crate::model::{Result, Verdict};
use crate::report::failure::quoted;
use crate::report::style::{BAD, FAINT, badge, paint};
use crate::report::terminal::Verbosity;
use crate::text;
use crate::workflows::exec::{Ending, Event, Exec, Outcome, Tool};
use crate::workflows::explain::suspicious_warnings;

const END_OF_INPUT: &str = if cfg!(windows) {
    "Ctrl-Z and Enter"
} else {
    "Ctrl-D"
};

/// Build a solution and just run it, on a case, a file or the keyboard
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runner exec knights sample/1
  runner exec a.cpp big.txt > answer.txt
  runner exec knights sample/2 --under gdb")]
pub struct Args {
    /// A problem, or a solution's file or folder
    #[arg(default_value = ".")]
    target: String,
    /// A case's name or a file [default: standard input]
    input: Option<PathBuf>,
    /// Run it under a debugger or another tool: gdb, lldb, 'valgrind -q'
    #[arg(long, value_name = "COMMAND")]
    under: Option<String>,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let console = session.console;
    let tool = args.under.as_deref().map(Tool::find).transpose()?;
    let exec = Exec {
        target: &args.target,
        input: args.input.as_deref(),
        under: tool.as_ref(),
        observer: &|event| show(&event, console),
    };
    match exec.run(&args.judging.setup(session))? {
        Outcome::Interrupted(signal) => Ok(signal.saturating_add(128)),
        Outcome::CompileError { source, message } => {
            let badge = badge(Verdict::CompileError);
            console.print_aside(&format!("{badge} {source}  does not compile\n"));
            print_quoted(&message, console);
            Ok(1)
        }
        Outcome::Ended(ending) => {
            // The figures would be those of the debugger.
            if !tool.as_ref().is_some_and(Tool::is_debugger) {
                show_ending(&ending, console);
            }
            Ok(u8::from(ending.fault.is_some()))
        }
    }
}

fn show(event: &Event<'_>, console: Console) {
    // A closed pipe is not an error, as elsewhere.
    match *event {
        Event::Output(bytes) => {
            let mut stdout = io::stdout();
            let _ = stdout.write_all(bytes).and_then(|()| stdout.flush());
        }
        Event::Errors(bytes) => {
            let _ = io::stderr().write_all(bytes);
        }
        _ if console.verbosity == Verbosity::Quiet => {}
        Event::Reply(bytes) => {
            for line in text::lines(bytes, usize::MAX) {
                console.print_aside(&format!("{}\n", paint(FAINT, format!("< {line}"))));
            }
        }
        Event::Warning(warning) => console.warning(warning),
        Event::CompilerWarnings(all) if console.verbosity == Verbosity::Verbose => {
            print_quoted(all, console);
        }
        Event::CompilerWarnings(all) => print_quoted(&suspicious_warnings(all).join("\n"), console),
        Event::Keyboard => console.info(&format!("type the input, and end it with {END_OF_INPUT}")),
        Event::Playing => console.info("you are the interactor: type its lines; Ctrl-C gives up"),
        Event::Debugging => console.info("`run` starts the solution on its input"),
    }
}

fn print_quoted(message: &str, console: Console) {
    let lines: String = message.lines().map(|line| quoted("", line)).collect();
    console.print_aside(&lines);
}

fn show_ending(ending: &Ending, console: Console) {
    let exit = &ending.exit;
    let figures = format!(
        "{} CPU, {} wall, {}",
        show_time(exit.cpu),
        show_time(exit.wall),
        show_size(exit.memory)
    );
    if let Some(fault) = &ending.fault {
        let line = format!("{} ({figures})\n", paint(BAD, &fault.message));
        console.print_aside(&format!("{} {line}", badge(fault.verdict)));
        if let Some(hint) = &fault.hint {
            console.info(hint);
        }
    } else if console.verbosity > Verbosity::Quiet {
        console.print_aside(&format!(
            "{}\n",
            paint(FAINT, format!("ended well: {figures}"))
        ));
    }
    let Some(limits) = ending.limits else {
        return;
    };
    if exit.cpu > limits.time {
        let limit = show_time(limits.time);
        console.warning(&format!("that is over the time limit of {limit}"));
    }
    if exit.memory > limits.memory {
        let limit = show_size(limits.memory);
        console.warning(&format!("that is over the memory limit of {limit}"));
    }
}
