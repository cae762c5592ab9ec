//! What each protocol's statuses and scores mean.

use super::readers::{cms, kattis, testlib};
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
