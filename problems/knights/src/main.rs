//! Counts the ways to place k peaceful knights. The statement is in README.md.

mod input;
mod knights;

use std::io::{self, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            // `eprintln!` would panic if standard error were closed.
            let _ = writeln!(io::stderr(), "knights: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    let [n, k] = input::read([("n", 1..=10), ("k", 0..=u64::MAX)])?;
    let ways = knights::placements(n as usize);
    let answer = usize::try_from(k)
        .ok()
        .and_then(|k| ways.get(k))
        .unwrap_or(&0);
    writeln!(io::stdout(), "{answer}").map_err(|error| format!("cannot write the output: {error}"))
}
