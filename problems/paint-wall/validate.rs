//! Accepts exactly one line `n`, with 1 ≤ n ≤ 10^18.

use std::io::{self, Read};
use std::process::ExitCode;

const MAX_N: u64 = 1_000_000_000_000_000_000;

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
    let (n, rest) = text
        .split_once('\n')
        .ok_or("the line must end with a line feed")?;
    if !rest.is_empty() {
        return Err("the input must be a single line".into());
    }
    check_digits("n", n)?;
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
