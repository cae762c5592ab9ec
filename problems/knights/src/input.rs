//! Checked input. Each problem has its own copy, so that it builds alone.

use std::io::{self, Read};
use std::ops::RangeInclusive;

/// Reads all of standard input: one integer for each `(name, range)`, and nothing else.
pub fn read<const N: usize>(fields: [(&str, RangeInclusive<u64>); N]) -> Result<[u64; N], String> {
    let mut bytes = Vec::new();
    io::stdin()
        .read_to_end(&mut bytes)
        .map_err(|error| format!("cannot read the input: {error}"))?;
    let text = String::from_utf8(bytes).map_err(|_| "the input is not UTF-8")?;

    let mut tokens = text.split_ascii_whitespace();
    let mut values = [0; N];
    for (value, (name, range)) in values.iter_mut().zip(fields) {
        let token = tokens.next().ok_or_else(|| format!("{name} is missing"))?;
        *value = parse(token, range)
            .map_err(|rule| format!("{name} must be {rule}, got {}", quote(token)))?;
    }
    match tokens.next() {
        Some(token) => Err(format!("extra input: {}", quote(token))),
        None => Ok(values),
    }
}

/// The error is the rule that `token` breaks.
fn parse(token: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let digits = token.strip_prefix(['-', '+']).unwrap_or(token);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err("an integer".into());
    }
    // Only overflow can fail here. Saturating leaves that decision to the range.
    let value = digits.parse().unwrap_or(u64::MAX);
    if value < *range.start() || (token.starts_with('-') && value > 0) {
        Err(format!("at least {}", range.start()))
    } else if value > *range.end() {
        Err(format!("at most {}", range.end()))
    } else {
        Ok(value)
    }
}

/// Escapes and shortens a token, so that a message stays one readable line.
fn quote(token: &str) -> String {
    match token.char_indices().nth(32) {
        Some((cut, _)) => format!("{:?}...", &token[..cut]),
        None => format!("{token:?}"),
    }
}
