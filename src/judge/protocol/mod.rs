//! Turns a checker's or interactor's answer into a judgement.

mod readers;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::{Judgement, describe};
use crate::exec::{Exit, Run, Stderr};
use crate::model::units::show_score;
use crate::model::{Award, PartialCredit, Problem, Protocol, Verdict};
use crate::text;
use readers::feedback_file;

#[derive(Clone, Copy)]
pub enum Role {
    Checker,
    Interactor,
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Self::Checker => "checker",
            Self::Interactor => "interactor",
        }
    }
}

/// What the program says of the output, with the score that it gave.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Answer {
    Accepts(Option<Award>),
    Rejects(Option<Award>),
}

/// An answer, or how the program broke the protocol, as a phrase that follows its name.
type Reading = Result<Answer, String>;

/// `feedback` is the folder that the program was given, under the Kattis protocol.
pub fn judgement(
    problem: &Problem,
    role: Role,
    run: &Run,
    stdout: &[u8],
    feedback: &Path,
) -> Judgement {
    let protocol = problem.check.protocol;
    let stderr = run.stderr.text();
    let reading = match (run.exit.code(), protocol) {
        (None, _) => Err(describe(&run.exit, &problem.check.limits)),
        (Some(code), Protocol::Testlib) => readers::testlib(code, &stderr),
        (Some(code), Protocol::Cms) => readers::cms(code, stdout),
        (Some(code), Protocol::Kattis) => readers::kattis(code, feedback),
    };
    let reading = reading.and_then(|answer| weigh(problem, answer));
    let said = gist(&explanation(protocol, stdout, stderr, feedback));
    let mut judgement = conclude(reading, role, said);
    if protocol == Protocol::Kattis {
        judgement.remarks = feedback_file(feedback, "judgemessage.txt").unwrap_or_default();
    }
    judgement
}

/// Whether an interactor gave the solution some score, so that the solution's own ending matters.
pub fn approves(protocol: Protocol, exit: &Exit, stderr: &Stderr) -> bool {
    let Some(code) = exit.code() else {
        return false;
    };
    match protocol {
        Protocol::Kattis => code == readers::KATTIS_ACCEPTS,
        Protocol::Testlib | Protocol::Cms => {
            matches!(
                readers::testlib(code, &stderr.text()),
                Ok(Answer::Accepts(_))
            )
        }
    }
}

/// The program's own words, from where its protocol puts them.
fn explanation(protocol: Protocol, stdout: &[u8], stderr: String, feedback: &Path) -> String {
    match protocol {
        Protocol::Kattis => feedback_file(feedback, "judgemessage.txt")
            .or_else(|| feedback_file(feedback, "teammessage.txt"))
            .filter(|written| !written.trim().is_empty())
            .unwrap_or(stderr),
        Protocol::Testlib if stderr.trim().is_empty() => {
            text::read_to_string(stdout).unwrap_or_default()
        }
        Protocol::Testlib | Protocol::Cms => stderr,
    }
}

/// An explanation as one line. A trace starts or ends with its cause, so both ends are kept.
fn gist(explanation: &str) -> String {
    let mut lines: Vec<&str> = explanation.lines().map(str::trim).collect();
    lines.retain(|line| !line.is_empty());
    if lines.len() > 4 {
        lines.splice(2..lines.len() - 2, ["…"]);
    }
    text::clipped(lines.join(" | ").as_bytes(), 500)
}

fn conclude(reading: Reading, role: Role, said: String) -> Judgement {
    let role = role.name();
    match reading {
        Err(fault) if said.is_empty() => {
            Judgement::new(Verdict::JudgeError, format!("the {role} {fault}"))
        }
        Err(fault) => Judgement::new(Verdict::JudgeError, format!("the {role} {fault}: {said}")),
        Ok(Answer::Accepts(award)) => Judgement {
            award,
            ..Judgement::new(Verdict::Accepted, said)
        },
        Ok(Answer::Rejects(award)) => {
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
    }
}

/// Applies the problem's rule for partial credit.
fn weigh(problem: &Problem, answer: Answer) -> Reading {
    let Answer::Accepts(Some(award)) = answer else {
        return Ok(answer);
    };
    if let Award::Fraction(share) = award
        && !(0.0..=1.0).contains(&share)
    {
        return Err(format!("gave the score {share}, which is not from 0 to 1"));
    }
    if problem.rules.partial_credit == PartialCredit::AsAwarded {
        return Ok(answer);
    }
    let full = problem.check.full_points;
    let share = match award {
        Award::Fraction(share) => share,
        Award::Points(points) if (0.0..=full).contains(&points) => points / full,
        Award::Points(points) => {
            return Err(format!(
                "gave {points} points out of {full}; set `checker_points` to its full marks"
            ));
        }
    };
    if share == 1.0 {
        return Ok(Answer::Accepts(None));
    }
    let credit = (share > 0.0).then_some(Award::Fraction(share));
    Ok(Answer::Rejects(credit))
}
