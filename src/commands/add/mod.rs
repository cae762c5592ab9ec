//! Adds one case, from files, from a pipe, or pasted in the terminal.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use crate::authoring::changes::Written;
use crate::authoring::store;
use crate::cli::Globals;
use crate::cli::flags::Judging;
use crate::model::units::{GIB, show_size};
use crate::model::{Context, Result, fail};
use crate::session::load;
use crate::session::setup::Setup;
use crate::text;

const MAX_BYTES: u64 = GIB;
/// A terminal silently drops whatever is pasted into a line past this length.
const TERMINAL_LINE: usize = if cfg!(target_os = "linux") {
    4095
} else {
    1023
};

pub struct Request<'a> {
    pub target: &'a str,
    /// The case's name, or only its group. Without a name the case gets the next number.
    pub name: Option<&'a str>,
    pub input: Source<'a>,
    /// With none, a user who pastes the input is asked for the expected output too.
    pub answer: Option<Source<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source<'a> {
    File(&'a Path),
    Stdin,
}

/// What a user at a terminal needs to be shown.
pub enum Event {
    AwaitingInput,
    AwaitingAnswer,
    /// The paste had no last line end, so the cursor is in the middle of a line.
    LineLeftOpen,
}

pub struct Added {
    /// What to type for the problem.
    pub problem: String,
    pub written: Vec<Written>,
    pub has_answer: bool,
}

struct Contents {
    input: Vec<u8>,
    answer: Option<Vec<u8>>,
}

fn add_case(setup: &Setup, request: &Request<'_>, report: impl Fn(Event)) -> Result<Added> {
    let (problem, place) = load::place_for_cases(setup, request.target)?;
    // Nobody should paste a case only to hear that its name is taken.
    store::check_name(&place, request.name)?;
    let contents = read_contents(request, &report)?;
    let has_answer = contents.answer.is_some();
    let saved = store::save_case(&place, request.name, contents.input, contents.answer)?;
    Ok(Added {
        problem,
        written: saved.written,
        has_answer,
    })
}

fn read_contents(request: &Request<'_>, report: &impl Fn(Event)) -> Result<Contents> {
    let is_terminal = io::stdin().is_terminal();
    let input_is_stdin = request.input == Source::Stdin;
    if input_is_stdin && request.answer == Some(Source::Stdin) && !is_terminal {
        fail!(
            "a pipe cannot hold both the input and the expected output; name a file for one of them"
        );
    }
    // The file comes first, so that a wrong path does not waste a paste.
    let answer_in_file = match request.answer {
        Some(Source::File(path)) => Some(read_file(path)?),
        _ => None,
    };
    let input = read_input(request.input, report)?;
    let answer = match request.answer {
        Some(Source::File(_)) => answer_in_file,
        Some(Source::Stdin) => Some(read_stdin(Event::AwaitingAnswer, report)?),
        None if input_is_stdin && is_terminal => {
            let pasted = read_stdin(Event::AwaitingAnswer, report)?;
            (!pasted.is_empty()).then_some(pasted)
        }
        None => None,
    };
    Ok(Contents { input, answer })
}

fn read_input(source: Source<'_>, report: &impl Fn(Event)) -> Result<Vec<u8>> {
    if let Source::File(path) = source {
        return read_file(path);
    }
    let input = read_stdin(Event::AwaitingInput, report)?;
    if input.is_empty() {
        fail!("no input was given, so no case was added; for an empty one, use --input /dev/null");
    }
    Ok(input)
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).cannot_at("read", path)?;
    read_within_limit(file, &text::path(path))
}

fn read_stdin(prompt: Event, report: &impl Fn(Event)) -> Result<Vec<u8>> {
    if !io::stdin().is_terminal() {
        return read_within_limit(io::stdin(), "standard input");
    }
    report(prompt);
    let mut pasted = read_within_limit(io::stdin(), "the terminal")?;
    if !pasted.is_empty() && !pasted.ends_with(b"\n") {
        report(Event::LineLeftOpen);
        pasted.push(b'\n');
    }
    let mut lines = pasted.split(|&byte| byte == b'\n');
    if lines.any(|line| line.len() >= TERMINAL_LINE) {
        fail!(
            "the terminal cuts lines at {TERMINAL_LINE} bytes, so no case was added; use --input and --output"
        );
    }
    Ok(pasted)
}

fn read_within_limit(source: impl Read, shown: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)
        .cannot(&format!("read {shown}"))?;
    if bytes.len() as u64 > MAX_BYTES {
        fail!(
            "{shown} is over the limit of {}; copy it into cases/ yourself",
            show_size(MAX_BYTES)
        );
    }
    Ok(bytes)
}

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

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let request = Request {
        target: &args.target,
        name: args.name.as_deref(),
        input: args.input.as_deref().map_or(Source::Stdin, source),
        answer: args.output.as_deref().map(source),
    };
    let setup = Judging::default().setup(globals);
    let added = add_case(&setup, &request, |event| show(globals, event))?;
    globals.show_written(&added.written);
    if !added.has_answer {
        let bless = globals.command_line("bless", &added.problem);
        globals.show_next(&format!("`{bless}` writes its expected output"));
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

fn show(globals: &Globals, event: Event) {
    globals.console.print_aside(match event {
        Event::AwaitingInput => "Paste the input, then press Ctrl-D on an empty line:\n",
        Event::AwaitingAnswer => {
            "Paste the expected output, then press Ctrl-D (at once, if you have none):\n"
        }
        Event::LineLeftOpen => "\n",
    });
}
