//! `runner add`.

use std::path::{Path, PathBuf};

use super::Session;
use super::flags::Judging;
use super::new::{show_next, show_written, typed};
use crate::model::Result;
use crate::workflows::authoring::add::{self, Event, Request, Source};

/// Add a case: from files, from a pipe, or pasted in the terminal
#[derive(clap::Args)]
#[command(after_help = "Examples:
  runner add two-sum                    paste the input, Ctrl-D, the expected output, Ctrl-D
  runner add two-sum edge/zero --input in.txt --output out.txt
  python3 gen.py | runner add two-sum large/")]
pub struct Args {
    /// A problem, or a solution's file or folder
    #[arg(default_value = ".")]
    target: String,
    /// Such as 3 or edge/zero; edge/ is the next number in that group [default: the next number]
    name: Option<String>,
    /// The input [default: standard input]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The expected output; - is standard input [default: none, for `bless` to write]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let request = Request {
        target: &args.target,
        name: args.name.as_deref(),
        input: args.input.as_deref().map_or(Source::Stdin, source),
        answer: args.output.as_deref().map(source),
    };
    let setup = Judging::default().setup(session);
    let added = add::run(&setup, &request, |event| show(session, event))?;
    show_written(session, &added.written);
    if !added.has_answer {
        let bless = typed(session, "bless", &added.problem);
        show_next(session, &format!("`{bless}` writes its expected output"));
    }
    Ok(0)
}

fn source(path: &Path) -> Source<'_> {
    if path == "-" {
        Source::Stdin
    } else {
        Source::File(path)
    }
}

fn show(session: &Session, event: Event) {
    session.console.print_aside(match event {
        Event::AwaitingInput => "Paste the input, then press Ctrl-D on an empty line:\n",
        Event::AwaitingAnswer => {
            "Paste the expected output, then press Ctrl-D (at once, if you have none):\n"
        }
        Event::LineLeftOpen => "\n",
    });
}
