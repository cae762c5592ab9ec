//! `runner completions`.

use std::io::{ErrorKind, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::model::{Context, Result};

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(runner completions bash)     in ~/.bashrc
  source <(runner completions zsh)      in ~/.zshrc, after compinit
  runner completions fish > ~/.config/fish/completions/runner.fish")]
pub struct Args {
    shell: Shell,
}

pub fn run(args: &Args) -> Result<u8> {
    // The generator panics when a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "runner", &mut script);
    match std::io::stdout().write_all(&script) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
        written => written.cannot("write the script to standard output")?,
    }
    Ok(0)
}
