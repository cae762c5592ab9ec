//! Counts the orders in which to paint a 2 × n wall. The statement is in README.md.

mod input;
mod walks;

use std::io::{self, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            // `eprintln!` would panic if standard error were closed.
            let _ = writeln!(io::stderr(), "paint-wall: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    let [n] = input::read([("n", 1..=10u64.pow(18))])?;
    writeln!(io::stdout(), "{}", walks::count(n))
        .map_err(|error| format!("cannot write the output: {error}"))
}
