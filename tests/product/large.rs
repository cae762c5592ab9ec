//! Large inputs reach a solution as files that it can read in any way, and cannot change.

use std::fs;

use crate::harness::*;

/// Inputs that grow and shrink, so that memory which is used again would show what it held.
fn large_cases() -> Repo {
    let repo = Repo::new();
    repo.write("reader.c", fixture("reader.c"));
    for (letter, lines) in [('a', 700_000), ('b', 600_000), ('c', 800_000), ('d', 3)] {
        let input = format!("{letter}\n").repeat(lines);
        let answer = format!("{} {letter}\n", 2 * lines);
        repo.case(&format!("t/{letter}"), input, answer);
    }
    // The only CRLF is at the very end, and must still be cleaned.
    repo.case("t/e", "e\n".repeat(600_000) + "e\r\n", "1200002 e\n");
    repo
}

#[test]
fn a_large_input_is_a_file_that_cannot_be_changed() {
    for disabled in ["", "mounts", "all"] {
        let repo = large_cases().env("RUNNER_DISABLE", disabled);
        let before = fs::metadata(repo.path("t/a.in")).unwrap();
        repo.judge("test reader.c t -j 1")
            .has_verdicts("AC AC AC AC AC");
        let after = fs::metadata(repo.path("t/a.in")).unwrap();
        assert_eq!(after.permissions(), before.permissions());
        assert!(repo.read("t/a.in") == "a\n".repeat(700_000));
    }
}

#[test]
fn the_sandbox_lets_a_large_input_be_reopened() {
    if has_sandbox() {
        large_cases()
            .judge("test reader.c t -j 1 --sandbox")
            .has_verdicts("AC AC AC AC AC");
    }
}

#[test]
fn standard_input_does_not_say_where_the_answer_is() {
    let repo = large_cases();
    repo.script("peek", "readlink /proc/self/fd/0")
        .judge("test peek t --case a")
        .has_verdicts("WA")
        .never_says("第1题/t/a.in");
}
