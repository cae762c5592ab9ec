//! Reads an answer from an exit status and what was written, under each protocol.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Answer, Reading};
use crate::compare::number;
use crate::model::Award;
use crate::model::units::MIB;
use crate::text;

pub const KATTIS_ACCEPTS: i32 = 42;
const KATTIS_REJECTS: i32 = 43;

/// How runtimes start a line when they give up.
const CRASHES: [&str; 8] = [
    "Traceback (most recent call last)",
    "SyntaxError:",
    "IndentationError:",
    "Exception in thread ",
    "Error: Main method",
    "Error: Could not find or load",
    "Node.js v",
    "goroutine ",
];

pub fn testlib(code: i32, stderr: &str) -> Reading {
    if let Some(share) = partial_share(code, stderr) {
        return Ok(Answer::Accepts(Some(Award::Fraction(share))));
    }
    if code != 0 && has_crashed(code, stderr) {
        return Err("crashed".to_owned());
    }
    match code {
        0 => Ok(Answer::Accepts(None)),
        1 | 2 | 4 | 8 => Ok(Answer::Rejects(None)),
        3 => Err("reported its own failure".to_owned()),
        7 => match score_after(stderr, "points ").and_then(|rest| first_number(rest.as_bytes())) {
            Some(points) => Ok(Answer::Accepts(Some(Award::Points(points)))),
            None => Err("ended with exit status 7 but no `points <number>`".to_owned()),
        },
        KATTIS_ACCEPTS | KATTIS_REJECTS => Err(format!(
            "ended with exit status {code}; does it need `protocol = \"kattis\"`?"
        )),
        _ => Err(format!("ended with exit status {code}")),
    }
}

/// The share that testlib's `_pc(n)` gives. It exits with n or 50 + n, whatever else that means.
fn partial_share(code: i32, stderr: &str) -> Option<f64> {
    let rest = score_after(stderr, "partially correct (")?;
    let percent: u16 = rest.split(')').next()?.parse().ok()?;
    let statuses = [i32::from(percent), 50 + i32::from(percent)];
    // An exit status is cut to one byte.
    let agrees = statuses.iter().any(|status| status % 256 == code);
    agrees.then(|| f64::from(percent) / 100.0)
}

/// An uncaught exception or a script's syntax error exits with 1 or 2, as a rejection does.
fn has_crashed(code: i32, stderr: &str) -> bool {
    if CRASHES
        .iter()
        .any(|sign| line_after(stderr, sign).is_some())
    {
        return true;
    }
    let is_syntax_error = |line: &str| line.to_lowercase().contains(": syntax error");
    code == 2 && line_after(stderr, "/").is_some_and(is_syntax_error)
}

pub fn cms(code: i32, stdout: &[u8]) -> Reading {
    if code != 0 {
        return Err(format!("ended with exit status {code}"));
    }
    let share = first_number(stdout).ok_or("printed no score")?;
    Ok(Answer::Accepts(Some(Award::Fraction(share))))
}

pub fn kattis(code: i32, feedback: &Path) -> Reading {
    let points = score_in(feedback, "score.txt")?.map(Award::Points);
    let share = score_in(feedback, "score_multiplier.txt")?.map(Award::Fraction);
    match (code, points, share) {
        (KATTIS_ACCEPTS, Some(_), Some(_)) => {
            Err("wrote both score.txt and score_multiplier.txt".to_owned())
        }
        (KATTIS_ACCEPTS, ..) => Ok(Answer::Accepts(points.or(share))),
        (KATTIS_REJECTS, None, None) => Ok(Answer::Rejects(None)),
        (KATTIS_REJECTS, ..) => Err("rejected the output, yet gave it a score".to_owned()),
        _ => Err(format!("ended with exit status {code}, not 42 or 43")),
    }
}

fn score_in(feedback: &Path, name: &str) -> Result<Option<f64>, String> {
    let Some(contents) = feedback_file(feedback, name) else {
        return Ok(None);
    };
    match first_number(contents.as_bytes()) {
        Some(score) => Ok(Some(score)),
        None => Err(format!("wrote no number in {name}")),
    }
}

pub fn feedback_file(feedback: &Path, name: &str) -> Option<String> {
    let file = File::open(feedback.join(name)).ok()?;
    text::read_to_string(file.take(8 * MIB)).ok()
}

/// What follows the words with which testlib gives a score. The checker's own notes may precede
/// them on the line, but after the words of another verdict they are only quoted.
fn score_after<'a>(stderr: &'a str, words: &str) -> Option<&'a str> {
    if let Some(rest) = line_after(stderr, words) {
        return Some(rest);
    }
    let (before, rest) = stderr.split_once(words)?;
    let verdicts = ["wrong answer", "wrong output format", "unexpected eof"];
    let is_quoted = verdicts.iter().any(|verdict| before.contains(verdict));
    (!is_quoted).then_some(rest)
}

/// The rest of the first line that starts with `prefix`.
fn line_after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(prefix))
}

fn first_number(text: &[u8]) -> Option<f64> {
    let mut words = text.trim_ascii_start().split(u8::is_ascii_whitespace);
    number::parse(words.next()?)
}
