//! `add`: adds one case, from files, from a pipe, or pasted in the terminal.
//!
//! A paste is tedious to repeat, so whatever can be refused is checked before one is asked for.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use crate::authoring::store::{CaseWriter, save_case};
use crate::cli::Globals;
use crate::cli::console::Console;
use crate::cli::flags::Judging;
use crate::model::units::{GIB, show_size};
use crate::model::{Context, Result, fail};
use crate::session::load;
use crate::text;

const MAX_BYTES: u64 = GIB;
/// A terminal silently drops whatever is pasted into a line past this length.
const TERMINAL_LINE: usize = if cfg!(target_os = "linux") {
    4095
} else {
    1023
};
const INPUT_PROMPT: &str = "Paste the input, then press Ctrl-D on an empty line:\n";
const ANSWER_PROMPT: &str =
    "Paste the expected output, then press Ctrl-D (at once, if you have none):\n";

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
    let setup = Judging::default().setup(globals);
    let (problem, place) = load::place_for_cases(&setup, &args.target)?;
    let name = args.name.as_deref();
    // This trial writes nothing, but refuses a name that is taken.
    CaseWriter::open(&place)?.add(name, Vec::new(), None)?;

    let (input, answer) = read_case(args, globals.console)?;
    let has_answer = answer.is_some();
    globals.show_written(&save_case(&place, name, input, answer)?.written);
    if !has_answer {
        let bless = globals.command_line("bless", &problem);
        globals.show_next(&format!("`{bless}` writes its expected output"));
    }
    Ok(0)
}

/// The input, and the expected output if there is one.
fn read_case(args: &Args, console: Console) -> Result<(Vec<u8>, Option<Vec<u8>>)> {
    let is_terminal = io::stdin().is_terminal();
    let input_file = args.input.as_deref().filter(|path| *path != "-");
    let answer_file = args.output.as_deref().filter(|path| *path != "-");
    let answer_is_stdin = args.output.is_some() && answer_file.is_none();
    if input_file.is_none() && answer_is_stdin && !is_terminal {
        fail!(
            "a pipe cannot hold both the input and the expected output; name a file for one of them"
        );
    }
    // The file comes first, so that a wrong path does not waste a paste.
    let mut answer = answer_file.map(read_file).transpose()?;
    let input = match input_file {
        Some(path) => read_file(path)?,
        None => read_stdin(INPUT_PROMPT, console)?,
    };
    if input_file.is_none() && input.is_empty() {
        fail!("no input was given, so no case was added; for an empty one, use --input /dev/null");
    }
    if answer_is_stdin {
        answer = Some(read_stdin(ANSWER_PROMPT, console)?);
    } else if answer.is_none() && input_file.is_none() && is_terminal {
        // A user who pastes the input is asked for the expected output too.
        answer = Some(read_stdin(ANSWER_PROMPT, console)?).filter(|pasted| !pasted.is_empty());
    }
    Ok((input, answer))
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).cannot_at("read", path)?;
    read_within_limit(file, &text::path(path))
}

fn read_stdin(prompt: &str, console: Console) -> Result<Vec<u8>> {
    if !io::stdin().is_terminal() {
        return read_within_limit(io::stdin(), "standard input");
    }
    console.print_aside(prompt);
    let mut pasted = read_within_limit(io::stdin(), "the terminal")?;
    if !pasted.is_empty() && !pasted.ends_with(b"\n") {
        // The cursor is in the middle of a line.
        console.print_aside("\n");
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
