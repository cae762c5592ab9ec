//! Reads a checker's or interactor's answer, under each convention.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Judgement, describe};
use crate::compare::number;
use crate::exec::{Exit, Run, Stderr};
use crate::model::units::{MIB, show_score};
use crate::model::{Award, PartialCredit, Problem, Protocol, Verdict};
use crate::text;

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

/// Whether it accepts and with what score, or how it broke the protocol.
type Answer = Result<(bool, Option<Award>), String>;

/// `role` is `checker` or `interactor`. `feedback` is the Kattis feedback folder.
pub fn judgement(
    problem: &Problem,
    role: &str,
    run: &Run,
    stdout: &[u8],
    feedback: &Path,
) -> Judgement {
    let mut remarks = run.stderr.text();
    let answer = match (run.exit.code(), problem.check.protocol) {
        (None, _) => Err(describe(&run.exit, &problem.check.limits)),
        (Some(code), Protocol::Testlib) => testlib(code, &remarks),
        (Some(code), Protocol::Cms) => cms(code, stdout),
        (Some(code), Protocol::Kattis) => kattis(code, feedback),
    };
    if problem.check.protocol == Protocol::Kattis {
        let written = ["judgemessage.txt", "teammessage.txt"]
            .iter()
            .find_map(|name| feedback_file(feedback, name));
        remarks = written
            .filter(|written| !written.trim().is_empty())
            .unwrap_or(remarks);
    } else if problem.check.protocol == Protocol::Testlib && remarks.trim().is_empty() {
        remarks = String::from_utf8_lossy(stdout).into_owned();
    }
    let lines: Vec<&str> = remarks
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    // A trace ends with its cause, or starts with it; both ends are shown.
    let gist = if lines.len() > 4 {
        [&lines[..2], &["…"], &lines[lines.len() - 2..]].concat()
    } else {
        lines
    };
    let said = text::clipped(gist.join(" | ").as_bytes(), 500);
    let judgement = match answer.and_then(|answer| weigh(problem, answer)) {
        Err(fault) if said.is_empty() => {
            Judgement::new(Verdict::JudgeError, format!("the {role} {fault}"))
        }
        Err(fault) => Judgement::new(Verdict::JudgeError, format!("the {role} {fault}: {said}")),
        Ok((true, award)) => Judgement {
            award,
            ..Judgement::new(Verdict::Accepted, said)
        },
        Ok((false, award)) => {
            let message = match award {
                Some(Award::Fraction(share)) => {
                    format!("partly right ({}%) {said}", show_score(share * 100.0))
                }
                _ if said.is_empty() => format!("the {role} rejected the output"),
                _ => said,
            };
            Judgement {
                award,
                ..Judgement::new(Verdict::WrongAnswer, message.trim_end().to_owned())
            }
        }
    };
    let remarks = if problem.check.protocol == Protocol::Kattis {
        feedback_file(feedback, "judgemessage.txt")
    } else {
        None
    };
    Judgement {
        remarks: remarks.unwrap_or_default(),
        ..judgement
    }
}

/// Whether an interactor's ending gives the solution some score, and so leaves its own ending to matter.
pub fn approves(protocol: Protocol, exit: &Exit, stderr: &Stderr) -> bool {
    exit.code().is_some_and(|code| match protocol {
        Protocol::Kattis => code == 42,
        _ => matches!(testlib(code, &stderr.text()), Ok((true, _))),
    })
}

/// Outside packages, only full marks are a pass.
fn weigh(problem: &Problem, (accepts, award): (bool, Option<Award>)) -> Answer {
    let full = problem.check.full_points;
    let share = match award {
        Some(Award::Fraction(share)) if !(0.0..=1.0).contains(&share) => {
            return Err(format!("gave the score {share}, which is not from 0 to 1"));
        }
        _ if problem.rules.partial_credit == PartialCredit::AsAwarded => {
            return Ok((accepts, award));
        }
        None => return Ok((accepts, None)),
        Some(Award::Fraction(share)) => share,
        Some(Award::Points(points)) if (0.0..=full).contains(&points) => points / full,
        Some(Award::Points(points)) => {
            return Err(format!(
                "gave {points} points out of {full}; set `checker_points` to its full marks"
            ));
        }
    };
    Ok((
        share == 1.0,
        (share > 0.0 && share < 1.0).then_some(Award::Fraction(share)),
    ))
}

fn first_number(text: &[u8]) -> Option<f64> {
    number::parse(
        text.trim_ascii_start()
            .split(u8::is_ascii_whitespace)
            .next()?,
    )
}

fn testlib(code: i32, stderr: &str) -> Answer {
    let after = |prefix: &str| stderr.lines().find_map(|line| line.strip_prefix(prefix));
    // An uncaught exception or a script's syntax error exits with 1 or 2, which would pass for a rejection.
    let crashed = CRASHES.iter().any(|sign| after(sign).is_some())
        || (code == 2
            && after("/").is_some_and(|line| line.to_lowercase().contains(": syntax error")));
    // `_pc(n)` exits with n, or with 50 + n, whatever else that status means.
    let percent =
        after("partially correct (").and_then(|rest| rest.split(')').next()?.parse::<u8>().ok());
    let percent = percent
        .filter(|&percent| [0, 50].contains(&(code - i32::from(percent))))
        .map(f64::from);
    match (code, percent) {
        (_, Some(percent)) => Ok((true, Some(Award::Fraction(percent / 100.0)))),
        (0, _) => Ok((true, None)),
        _ if crashed => Err("crashed".to_owned()),
        (1 | 2 | 4 | 8, _) => Ok((false, None)),
        (3, _) => Err("reported its own failure".to_owned()),
        (7, _) => match after("points ").and_then(|rest| first_number(rest.as_bytes())) {
            Some(points) => Ok((true, Some(Award::Points(points)))),
            None => Err("ended with exit status 7 but no `points <number>`".to_owned()),
        },
        (42 | 43, _) => Err(format!(
            "ended with exit status {code}; does it need `protocol = \"kattis\"`?"
        )),
        _ => Err(format!("ended with exit status {code}")),
    }
}

fn cms(code: i32, stdout: &[u8]) -> Answer {
    match (code, first_number(stdout)) {
        (0, Some(share)) => Ok((true, Some(Award::Fraction(share)))),
        (0, None) => Err("printed no score".to_owned()),
        _ => Err(format!("ended with exit status {code}")),
    }
}

fn kattis(code: i32, feedback: &Path) -> Answer {
    let score = |name: &str| {
        let contents = feedback_file(feedback, name);
        contents
            .map(|text| first_number(text.as_bytes()).ok_or(format!("wrote no number in {name}")))
            .transpose()
    };
    match (code, score("score.txt")?, score("score_multiplier.txt")?) {
        (42, Some(_), Some(_)) => Err("wrote both score.txt and score_multiplier.txt".to_owned()),
        (42, points, share) => Ok((
            true,
            points.map(Award::Points).or(share.map(Award::Fraction)),
        )),
        (43, None, None) => Ok((false, None)),
        (43, ..) => Err("rejected the output, yet gave it a score".to_owned()),
        _ => Err(format!("ended with exit status {code}, not 42 or 43")),
    }
}

fn feedback_file(feedback: &Path, name: &str) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(feedback.join(name))
        .ok()?
        .take(8 * MIB)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
