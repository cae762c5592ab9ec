use std::fs::File;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use super::Session;
use super::new::{show_next, show_written, typed};
use crate::model::units::{GIB, show_size};
use crate::model::{Context, Result, fail};
use crate::text;
use crate::workflows::authoring::Changes;
use crate::workflows::authoring::case_folder::CaseFolder;

const MAX_BYTES: u64 = GIB;
/// A terminal drops, without a word, whatever is pasted into a line past this length.
const TERMINAL_LINE: usize = if cfg!(target_os = "linux") {
    4095
} else {
    1023
};

/// Add a case: from files, from a pipe, or pasted in the terminal
#[derive(clap::Args)]
#[command(after_help = "Examples:
  runner add two-sum                    paste the input, Ctrl-D, the expected output, Ctrl-D
  runner add two-sum edge/zero --input in.txt --output out.txt
  python3 gen.py | runner add two-sum large/")]
pub struct Args {
    problem: String,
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
    let repository = session.repository()?;
    let problem = repository.existing_problem(&args.problem)?;
    let folder = repository.cases_folder(&problem);
    // Nobody should paste a case only to hear that its name is taken.
    CaseFolder::read(folder.clone())?.free_name(args.name.as_deref())?;
    let (input, answer) = contents(args, session)?;

    let (case_folder, mut changes, has_answer) = (
        CaseFolder::read(folder)?,
        Changes::default(),
        answer.is_some(),
    );
    case_folder.add(
        &case_folder.free_name(args.name.as_deref())?,
        input,
        answer,
        &mut changes,
    )?;
    show_written(session, &changes.apply()?);
    if !has_answer {
        show_next(
            session,
            &format!(
                "`{}` writes its expected output",
                typed(session, "bless", &problem)
            ),
        );
    }
    Ok(0)
}

fn contents(args: &Args, session: &Session) -> Result<(Vec<u8>, Option<Vec<u8>>)> {
    let is_terminal = std::io::stdin().is_terminal();
    let [input_file, answer_file] =
        [&args.input, &args.output].map(|path| path.as_deref().filter(|path| *path != "-"));
    let answer_is_stdin =
        answer_file.is_none() && (args.output.is_some() || (is_terminal && input_file.is_none()));
    if input_file.is_none() && answer_is_stdin && !is_terminal {
        fail!(
            "a pipe cannot hold both the input and the expected output; name a file for one of them"
        );
    }
    let mut answer = answer_file.map(read_file).transpose()?;
    let input = match input_file {
        Some(path) => read_file(path)?,
        None => read_stdin(
            session,
            "Paste the input, then press Ctrl-D on an empty line:",
        )?,
    };
    if input.is_empty() && input_file.is_none() {
        fail!("no input was given, so no case was added; for an empty one, use --input /dev/null");
    }
    if answer_is_stdin {
        let pasted = read_stdin(
            session,
            "Paste the expected output, then press Ctrl-D (at once, if you have none):",
        )?;
        answer = Some(pasted).filter(|pasted| !pasted.is_empty() || args.output.is_some());
    }
    Ok((input, answer))
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    read(File::open(path).cannot_at("read", path)?, &text::path(path))
}

fn read_stdin(session: &Session, prompt: &str) -> Result<Vec<u8>> {
    if !std::io::stdin().is_terminal() {
        return read(std::io::stdin(), "standard input");
    }
    session.console.print_aside(&format!("{prompt}\n"));
    let mut pasted = read(std::io::stdin(), "the terminal")?;
    if pasted.last().is_some_and(|&last| last != b'\n') {
        session.console.print_aside("\n");
        pasted.push(b'\n');
    }
    if pasted
        .split(|&byte| byte == b'\n')
        .any(|line| line.len() >= TERMINAL_LINE)
    {
        fail!(
            "the terminal cuts lines at {TERMINAL_LINE} bytes, so no case was added; use --input and --output"
        );
    }
    Ok(pasted)
}

fn read(source: impl Read, shown: &str) -> Result<Vec<u8>> {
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
