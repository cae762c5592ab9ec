//! Accepts exactly one line `n k`, with 1 ≤ n ≤ 10 and k ≥ 0.

use std::io::{self, Read};
use std::process::ExitCode;

const MAX_N: u64 = 10;

fn main() -> ExitCode {
    match validate() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("{cause}");
            ExitCode::FAILURE
        }
    }
}

fn validate() -> Result<(), String> {
    let mut text = String::new();
    io::stdin()
        .read_to_string(&mut text)
        .map_err(|error| format!("cannot read the input: {error}"))?;
    if text.is_empty() {
        return Err("the input is empty".into());
    }
    let (line, rest) = text
        .split_once('\n')
        .ok_or("the line must end with a line feed")?;
    if !rest.is_empty() {
        return Err("the input must be a single line".into());
    }
    let (n, k) = line.split_once(' ').ok_or("expected n, one space and k")?;
    check_digits("n", n)?;
    // k has no upper limit, so it is never parsed.
    check_digits("k", k)?;
    match n.parse() {
        Ok(1..=MAX_N) => Ok(()),
        _ => Err(format!("n must be from 1 to {MAX_N}")),
    }
}

fn check_digits(name: &str, token: &str) -> Result<(), String> {
    if let Some(stray) = token.chars().find(|c| !c.is_ascii_digit()) {
        Err(format!("{name} must be digits only, found {stray:?}"))
    } else if token.is_empty() {
        Err(format!("{name} is missing"))
    } else if token.len() > 1 && token.starts_with('0') {
        Err(format!("{name} has a leading zero"))
    } else {
        Ok(())
    }
}
