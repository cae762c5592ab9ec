//! Interactive problems.

use crate::harness::*;

/// `count` cases, in each of which the interactor follows one script and the solution another.
/// No load on the machine brings them near the time limit.
fn conversing(protocol: &str, interactor: &str, solution: &str, count: usize) -> Outcome {
    conversing_within("20s", protocol, interactor, solution, count)
}

/// The wall deadline is twice `limit` and half a second.
fn conversing_within(
    limit: &str,
    protocol: &str,
    interactor: &str,
    solution: &str,
    count: usize,
) -> Outcome {
    let repo = Repo::new();
    let (accept, reject) = if protocol == "kattis" {
        (42, 43)
    } else {
        (0, 1)
    };
    repo.built_fixture("judge", "converse.c")
        .built_fixture("sol", "converse.c")
        .write("script", solution);
    let arguments = format!("'{}'", repo.path("script").display());
    let script = interactor
        .replace("accept", &format!("exit {accept}"))
        .replace("reject", &format!("exit {reject}"));
    for n in 0..count {
        repo.write(&format!("tests/{n}.in"), format!("eof {reject} {script}"))
            .write(&format!("tests/{n}.args"), &arguments);
    }
    repo.judge(&format!(
        "test sol --interactor judge --protocol {protocol} --time-limit {limit} -j 4"
    ))
}

#[test]
fn the_verdict_is_the_same_whichever_side_ends_first() {
    let races = [
        ("say 1 hear 1 accept", "hear 1 say 1 exit 0", "AC"),
        ("say 1 hear 1 say 1 accept", "hear 1 say 1 exit 0", "AC"),
        // The interactor rejects, and the solution would crash on the end of its input.
        ("say 1 hear 1 reject", "eof 139 hear 1 say 1 hear 1", "WA"),
        ("say 1 hear 1 reject", "hear 1 say 1 crash 0", "WA"),
        ("hear 1 reject", "say 1000000", "WA"),
        // The solution crashes, and the interactor would reject the end of its input.
        ("say 1 hear 1 accept", "crash 0", "RE"),
        ("say 1 hear 1 accept", "hear 1 say 1 exit 3", "RE"),
        ("say 1 hear 1 accept", "exit 0", "WA"),
        ("crash 0", "eof 1 hear 1", "JE"),
    ];
    let count = samples(200);
    for protocol in ["testlib", "kattis"] {
        for (interactor, solution, verdict) in races {
            conversing(protocol, interactor, solution, count)
                .has_verdicts(&vec![verdict; count].join(" "));
        }
    }
}

#[test]
fn a_slow_rejection_still_beats_the_crash_that_follows_the_mistake() {
    conversing("testlib", "hear 1 sleep 100 reject", "say 1 crash 0", 1).has_verdicts("WA");
}

#[test]
fn a_deadlock_is_explained_with_the_conversation() {
    let outcome = conversing(
        "testlib",
        "say 1 hear 1 say 1 hear 1 accept",
        "hear 1 say 1 hear 2",
        1,
    )
    .exits(1)
    .has_verdicts("TLE");
    outcome
        .says("both sides are waiting")
        .says("flush")
        .says("| < line 1\n              | > line 1\n              | < line 2\n");
    // A pause that spans several checks for a deadlock is none.
    conversing("kattis", "sleep 400 say 1 hear 1 accept", "hear 1 say 1", 1).has_verdicts("AC");
    conversing_within("200ms", "kattis", "hear 1 accept", "sleep 20000", 1)
        .has_verdicts("TLE")
        .never_says("both sides");
}

#[test]
fn a_testlib_checker_reads_what_the_interactor_wrote() {
    let repo = Repo::new();
    repo.script("sol", "read n; echo $((n * 2))")
        .script("talk", "cat \"$1\"; read reply; echo $reply > \"$2\"")
        .script("check", "cmp -s \"$2\" \"$3\"");
    repo.case("tests/1", "2\n", "4\n")
        .case("tests/2", "2\n", "5\n");
    repo.judge("test sol --interactor talk --checker check")
        .has_verdicts("AC WA");
    repo.env("RUNNER_DISABLE", "all")
        .script("sol", "exit 1")
        .judge("test sol --interactor talk")
        .has_verdicts("RE RE");
}

#[test]
fn a_score_from_the_interactor_does_not_excuse_the_solution() {
    let repo = Repo::new();
    repo.script(
        "talk",
        "read reply; echo 'partially correct (100)' >&2; exit 100",
    )
    .write("tests/1.in", "")
    .script("check", "exit 1");
    repo.script("sol", "echo 1")
        .judge("test sol --interactor talk")
        .has_verdicts("AC");
    repo.judge("test sol --interactor talk --checker check")
        .has_verdicts("WA");
    repo.script("sol", "echo 1; sleep 0.2; exit 3")
        .judge("test sol --interactor talk")
        .has_verdicts("RE");
}

#[test]
fn an_interactor_may_close_its_output_but_not_dawdle() {
    let repo = Repo::new();
    repo.script("sol", "wc -l").write("tests/1.in", "");
    repo.script("talk", "echo a; exec >&-; read count; [ $count = 1 ]")
        .judge("test sol --interactor talk")
        .has_verdicts("AC");
    conversing_within(
        "100ms",
        "testlib",
        "sleep 3000 say 1 hear 1 accept",
        "hear 1 say 1",
        1,
    )
    .has_verdicts("JE")
    .says("too slow");
}
