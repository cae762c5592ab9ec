//! Turns a checker's or interactor's reply into a judgement.
//!
//! Each protocol has its own way to reply: testlib by the exit status and standard error, CMS by a
//! printed score, and Kattis by the exit status and files in a feedback folder. One function for
//! each reads that into an [`Answer`], and the problem's rule for partial credit is then applied.
//! A program that crashes or breaks its protocol is a judge error, and never a wrong answer.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Judgement, describe};
use crate::compare::number;
use crate::exec::{Exit, Run, Stderr};
use crate::model::units::{MIB, show_score};
use crate::model::{Award, PartialCredit, Problem, Protocol, Verdict};
use crate::text;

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
        (Some(code), Protocol::Testlib) => testlib(code, &stderr),
        (Some(code), Protocol::Cms) => cms(code, stdout),
        (Some(code), Protocol::Kattis) => kattis(code, feedback),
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
        Protocol::Kattis => code == KATTIS_ACCEPTS,
        Protocol::Testlib | Protocol::Cms => {
            matches!(testlib(code, &stderr.text()), Ok(Answer::Accepts(_)))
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

const KATTIS_ACCEPTS: i32 = 42;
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

fn testlib(code: i32, stderr: &str) -> Reading {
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

fn cms(code: i32, stdout: &[u8]) -> Reading {
    if code != 0 {
        return Err(format!("ended with exit status {code}"));
    }
    let share = first_number(stdout).ok_or("printed no score")?;
    Ok(Answer::Accepts(Some(Award::Fraction(share))))
}

fn kattis(code: i32, feedback: &Path) -> Reading {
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

fn feedback_file(feedback: &Path, name: &str) -> Option<String> {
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

#[cfg(test)]
mod tests {
    use super::*;

    const ACCEPTS: Reading = Ok(Answer::Accepts(None));
    const REJECTS: Reading = Ok(Answer::Rejects(None));

    fn share(share: f64) -> Reading {
        Ok(Answer::Accepts(Some(Award::Fraction(share))))
    }

    fn points(points: f64) -> Reading {
        Ok(Answer::Accepts(Some(Award::Points(points))))
    }

    #[track_caller]
    fn assert_fault(reading: Reading, phrase: &str) {
        let fault = reading.unwrap_err();
        assert!(fault.contains(phrase), "{fault}");
    }

    #[test]
    fn testlib_answers_by_its_exit_status() {
        assert_eq!(testlib(0, "ok"), ACCEPTS);
        for code in [1, 2, 4, 8] {
            assert_eq!(testlib(code, "wrong answer"), REJECTS);
        }
        assert_eq!(testlib(7, "points 2.5 nearly"), points(2.5));
        assert_fault(testlib(7, "points nan"), "no `points");
        assert_fault(testlib(3, "FAIL"), "its own failure");
        assert_fault(testlib(42, ""), "kattis");
        assert_fault(testlib(5, ""), "exit status 5");
    }

    #[test]
    fn testlib_partial_credit_must_agree_with_the_status() {
        assert_eq!(testlib(25, "partially correct (25) x"), share(0.25));
        assert_eq!(testlib(75, "partially correct (25) x"), share(0.25));
        assert_eq!(testlib(0, "partially correct (0) x"), share(0.0));
        assert_eq!(testlib(1, "partially correct (25) x"), REJECTS);
        assert_eq!(testlib(0, "k=3 partially correct (0) x"), share(0.0));
        assert_eq!(testlib(0, "partially correct (256) x"), share(2.56));
        assert_eq!(testlib(7, "k=3 points 2"), points(2.0));
        assert_eq!(testlib(1, "wrong answer partially correct (1)"), REJECTS);
    }

    #[test]
    fn a_crash_is_no_rejection() {
        assert_fault(testlib(1, "Traceback (most recent call last):"), "crashed");
        assert_fault(testlib(2, "/a/check: 3: Syntax error: x"), "crashed");
        assert_eq!(testlib(1, "wrong answer: got SyntaxError:"), REJECTS);
    }

    #[test]
    fn cms_answers_with_a_printed_score() {
        assert_eq!(cms(0, b" 0.5\n"), share(0.5));
        assert_fault(cms(0, b"ok"), "no score");
        assert_fault(cms(1, b"1.0"), "exit status 1");
    }

    #[test]
    fn kattis_answers_by_its_status_and_its_files() {
        let folder = tempfile::tempdir().unwrap();
        let feedback = folder.path();
        let write = |name: &str, text: &str| std::fs::write(feedback.join(name), text).unwrap();
        assert_eq!(kattis(42, feedback), ACCEPTS);
        assert_eq!(kattis(43, feedback), REJECTS);
        assert_fault(kattis(0, feedback), "not 42 or 43");
        write("score.txt", "12\n");
        assert_eq!(kattis(42, feedback), points(12.0));
        assert_fault(kattis(43, feedback), "gave it a score");
        write("score_multiplier.txt", "0.5");
        assert_fault(kattis(42, feedback), "wrote both");
        write("score.txt", "");
        assert_fault(kattis(42, feedback), "no number in score.txt");
    }

    #[test]
    fn the_rules_decide_what_partial_credit_means() {
        let weighed = |problem: &Problem, reading: Reading| weigh(problem, reading.unwrap());
        let mut problem = Problem::default();
        problem.check.full_points = 10.0;
        let half = Ok(Answer::Rejects(Some(Award::Fraction(0.5))));
        assert_eq!(weighed(&problem, points(10.0)), ACCEPTS);
        assert_eq!(weighed(&problem, points(5.0)), half);
        assert_eq!(weighed(&problem, share(0.0)), REJECTS);
        assert_fault(weighed(&problem, points(11.0)), "checker_points");
        problem.rules.partial_credit = PartialCredit::AsAwarded;
        assert_eq!(weighed(&problem, points(11.0)), points(11.0));
        assert_fault(weighed(&problem, share(1.5)), "not from 0 to 1");
    }

    #[test]
    fn a_long_explanation_keeps_both_ends() {
        assert_eq!(gist("a\n\n b\nc\nd\ne\n"), "a | b | … | d | e");
    }
}
