//! Checkers, named files and groups.

use serde_json::json;

use crate::harness::*;

/// The solution echoes its input, which the checker then runs as a script.
fn checked(protocol: &str, scripts: &[&str]) -> Repo {
    let repo = Repo::new();
    repo.write("problems/cat.c", CAT_C)
        .script("check", ". \"$1\"");
    repo.write(
        "runner.toml",
        format!("[problems.cat]\nchecker = 'check'\nprotocol = '{protocol}'\nchecker_time_limit = '300ms'\n"),
    );
    scripts
        .iter()
        .enumerate()
        .for_each(|(n, script)| _ = repo.write(&format!("cases/cat/{n}.in"), script));
    repo
}

#[test]
fn testlib_checkers() {
    let scripts = [
        "exit 0",
        "echo 'wrong answer too long' >&2; exit 1",
        "exit 2",
        "echo 'points 0.5 half' >&2; exit 7",
        "echo 'points 1' >&2; exit 7",
    ];
    let outcome = checked("testlib", &scripts)
        .judge("")
        .exits(1)
        .has_verdicts("AC WA WA WA AC")
        .says("wrong answer too long");
    assert_eq!(outcome.submission("cat.c")["score"], 50.0);
    checked("testlib", &["echo 'partially correct (0)' >&2; exit 0"])
        .judge("")
        .has_verdicts("WA");
    checked(
        "testlib",
        &["echo 'partially correct (100)' >&2; exit 1", "if then"],
    )
    .judge("")
    .has_verdicts("WA JE");
    checked("testlib", &["echo 'points 40' >&2; exit 7"])
        .judge("")
        .has_verdicts("JE")
        .says("checker_points");
}

#[test]
fn kattis_and_cms_checkers() {
    let scripts = [
        "exit 42",
        "echo 'too long' > \"$3\"judgemessage.txt; exit 43",
        "echo 0.25 > \"$3\"score_multiplier.txt; exit 42",
        "exit 0",
    ];
    let outcome = checked("kattis", &scripts)
        .judge("")
        .exits(2)
        .has_verdicts("AC WA WA JE")
        .says("too long");
    assert_eq!(outcome.submission("cat.c")["score"], 31.25);
    let outcome = checked(
        "cms",
        &["echo 1.0", "echo 0", "echo 0.4", "echo 1.5", "true"],
    )
    .judge("")
    .has_verdicts("AC WA WA JE JE");
    assert_eq!(outcome.submission("cat.c")["score"], 28.0);
}

#[test]
fn checkers_get_clean_files_in_their_conventions_order() {
    let conventions = [
        ("testlib", "cat \"$@\"", "1 2\n3\nx\n"),
        ("cms", "cat \"$@\"", "1 2\nx\n3\n"),
        ("kattis", "cat \"$1\" \"$2\" -", "1 2\nx\n3\n"),
    ];
    for (protocol, show, wanted) in conventions {
        let repo = Repo::new();
        repo.write("sum.c", SUM_C)
            .case("t/1", "\u{feff}1 2\r\n", "x\r\n")
            .script(
                "check",
                &format!("{show} > '{}'", repo.path("seen").display()),
            );
        repo.run(&format!(
            "test sum.c t --checker check --protocol {protocol}"
        ));
        assert_eq!(repo.read("seen"), wanted);
    }
}

#[test]
fn checker_trouble_is_never_the_solutions_fault() {
    let scripts = [
        "echo 'FAIL bad answer file' >&2; exit 3",
        "kill -SEGV $$",
        "sleep 20",
        "exit 99",
    ];
    checked("testlib", &scripts)
        .judge("")
        .exits(2)
        .has_verdicts("JE JE JE JE")
        .says("bad answer file")
        .says("SIGSEGV")
        .says("still running");
    let repo = Repo::with_sum();
    repo.judge("--checker absent.c")
        .exits(2)
        .has_verdicts("JE JE")
        .says("absent.c");
    repo.write("broken.c", "int main( {")
        .judge("--checker broken.c")
        .exits(2)
        .has_verdicts("JE JE")
        .says("does not compile");
    if has("python3") {
        repo.write("crash.py", "1 // 0")
            .judge("--checker crash.py")
            .exits(2)
            .has_verdicts("JE JE")
            .says("ZeroDivisionError");
    }
}

#[test]
fn named_files_replace_the_standard_streams() {
    let repo = Repo::new();
    repo.write(
        "runner.toml",
        "input_file = 'milk.in'\noutput_file = 'milk.out'\noutput_limit = '1KiB'",
    )
    .script("sol", ". ./milk.in");
    let link = format!("ln -s '{}' milk.out", repo.path("tests/4.out").display());
    let scripts = [
        "echo noise; echo 1 > milk.out",
        "echo 1",
        "echo 2 > milk.out",
        "head -c 5000 /dev/zero > milk.out",
        &link,
        "mkfifo milk.out",
    ];
    scripts
        .iter()
        .enumerate()
        .for_each(|(n, script)| _ = repo.case(&format!("tests/{n}"), script, "1\n"));
    repo.judge("test sol -j 1")
        .has_verdicts("AC WA WA OLE WA WA")
        .says("no file named milk.out");
}

#[test]
fn groups_score_and_wait_for_those_they_need() {
    let repo = Repo::new();
    let groups = "small = { points = 10 }\neach = { points = 30, scoring = 'each' }\nlarge = { points = 20, needs = ['small'] }\nhuge = { points = 40, needs = ['large'] }";
    repo.write("problems/cat.c", CAT_C)
        .write("runner.toml", format!("[problems.cat.groups]\n{groups}"));
    for name in [
        "each/1", "each/2", "each/3", "huge/1", "large/1", "sample/1", "small/1", "small/2",
    ] {
        repo.case(&format!("cases/cat/{name}"), "a", "a");
    }
    let score = |outcome: Outcome| outcome.submission("cat.c")["score"].clone();
    assert_eq!(score(repo.judge("").exits(0).says("score 100/100")), 100.0);
    assert_eq!(
        score(
            repo.write("cases/cat/each/2.out", "b")
                .judge("")
                .exits(1)
                .says("20/30 points")
        ),
        90.0
    );
    let outcome = repo
        .write("cases/cat/small/2.out", "b")
        .judge("-j 8")
        .has_verdicts("AC WA AC SKIP SKIP AC AC WA");
    assert_eq!(
        outcome.submission("cat.c")["groups"][1],
        json!({"name": "huge", "verdict": "SKIP", "score": 0.0, "max_score": 40.0})
    );
    assert_eq!(score(outcome), 20.0);
}

#[test]
fn the_examples_do_as_expected() {
    if has("g++") && has("python3") {
        Repo::new()
            .run(&format!("-C '{PROJECT}/examples' verify"))
            .exits(0)
            .never_says("skipped");
    }
}
