//! Lists the ways to place n peaceful queens. The statement is in README.md.

mod input;
mod queens;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            // `eprintln!` would panic if standard error were closed.
            let _ = writeln!(io::stderr(), "n-queens: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    let [n] = input::read([("n", 1..=13)])?;
    print(&queens::boards(n as usize)).map_err(|error| format!("cannot write the output: {error}"))
}

fn print(boards: &[queens::Board]) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    writeln!(out, "{}", boards.len())?;
    let mut row = Vec::new();
    for board in boards {
        out.write_all(b"\n")?;
        for &column in board {
            row.clear();
            row.resize(board.len(), b'.');
            row[usize::from(column)] = b'Q';
            row.push(b'\n');
            out.write_all(&row)?;
        }
    }
    out.flush()
}
