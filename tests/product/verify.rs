//! `verify` on a repository.

mod bounds;
mod findings;
mod spec;

use crate::harness::*;

fn with_submissions() -> Repo {
    let repo = Repo::with_sum();
    repo.write(
        "runner.toml",
        "time_limit = '200ms'\n[problems.sum]\nvalidator = 'validate'",
    )
    .case("cases/sum/sample/3", "5 5\n", "10\n");
    repo.script(
        "validate",
        "grep -qx '[0-9]* [0-9]*' || { echo 'not two numbers' >&2; exit 1; }",
    );
    repo.script("problems/sum/submissions/wrong_answer/three", "echo 3")
        .script("problems/sum/submissions/rejected/quits", "exit 1");
    repo.write(
        "problems/sum/submissions/time_limit_exceeded/spin.c",
        "#include <unistd.h>\nint main(void) { alarm(30); for (;;) {} }",
    );
    repo
}

#[test]
fn each_submission_stops_once_it_is_settled() {
    let outcome = with_submissions()
        .judge("verify")
        .exits(0)
        .has_verdicts("AC AC AC RE SKIP SKIP TLE SKIP SKIP AC WA SKIP");
    let timing = &outcome.report["problems"][0]["timing"];
    assert_eq!(
        (
            &timing["fastest_timeout"]["cpu_ms"],
            &timing["fastest_timeout"]["stopped"]
        ),
        (&300.0.into(), &true.into())
    );
    outcome
        .says("4 of 4 submissions did as expected")
        .says("all inputs valid")
        .says("slowest accepted")
        .says("over 300 ms ÷ 1.5");
}

#[test]
fn ungrouped_cases_share_a_column_on_both_sides_of_a_group() {
    let repo = Repo::new();
    for name in ["1", "sample/1", "y", "z"] {
        repo.case(&format!("cases/p/{name}"), name, name);
    }
    repo.script("problems/p/submissions/accepted/echo", "cat");
    repo.run("verify")
        .exits(0)
        .says("slowest  cases  sample\n")
        .says("  AAA    A\n");
}

#[test]
fn a_case_under_way_is_stopped_once_it_is_needless() {
    let repo = Repo::new();
    let (root, wait) = (repo.root.display(), await_file("started"));
    repo.case("cases/p/1", "1\n", "yes\n")
        .case("cases/p/2", "2\n", "yes\n")
        .script(
            "problems/p/submissions/wrong_answer/a",
            &format!(
                "cd '{root}'; read case
             if [ $case = 2 ]; then touch started; sleep 40; touch finished; fi
             {wait}; echo no"
            ),
        );
    repo.judge("verify -j 2 --time-limit 60")
        .exits(0)
        .has_verdicts("WA SKIP");
    assert!(repo.path("started").exists() && !repo.path("finished").exists());
}

#[test]
fn an_input_is_validated_again_only_if_something_changed() {
    let repo = Repo::with_sum();
    let validator = format!(
        "#include <stdio.h>\n#include \"most.h\"
         int main(void) {{ int a; fputc('x', fopen(\"{}\", \"a\")); return scanf(\"%d\", &a) != 1 || a > MOST; }}",
        repo.path("runs").display()
    );
    repo.write("runner.toml", "validator = 'v.c'")
        .write("v.c", validator)
        .write("most.h", "#define MOST 400");
    let runs = |code| {
        repo.write("runs", "").run("verify").exits(code);
        repo.read("runs").len()
    };
    assert_eq!([runs(0), runs(0)], [2, 0]);
    repo.case("cases/sum/sample/2", "401 11\n", "412\n");
    assert_eq!([runs(1), runs(1)], [1, 1], "a rejection is not remembered");
    repo.write("most.h", "#define MOST 0");
    assert_eq!(runs(1), 2);
}

#[test]
fn a_script_that_may_load_its_neighbours_always_validates() {
    let repo = Repo::with_sum();
    repo.write(
        "runner.toml",
        "validator = 'v.sh'\n[languages.shell]\nextensions = ['sh']\nrun = 'sh {source}'",
    );
    repo.write("v.sh", format!(". '{}'", repo.path("lib/status").display()));
    repo.write("lib/status", "exit 0").run("verify").exits(0);
    repo.write("lib/status", "exit 1").run("verify").exits(1);
    if has("python3") {
        let repo = Repo::with_sum();
        repo.write("runner.toml", "validator = 'v.py'")
            .write("bounds.py", "MOST = 400");
        repo.write(
            "v.py",
            "import bounds\nassert int(input().split()[0]) <= bounds.MOST",
        )
        .run("verify")
        .exits(0);
        repo.write("bounds.py", "MOST = 399")
            .run("verify")
            .exits(1)
            .says("2.in: invalid input");
    }
}

#[test]
fn an_unmet_expectation_or_an_invalid_input_exits_1() {
    let repo = with_submissions();
    let outcome = repo
        .write("problems/sum/submissions/wrong_answer/right.c", SUM_C)
        .judge("verify sum")
        .exits(1)
        .says("expected WA, got AC");
    assert_eq!(
        (
            &outcome.submission("right.c")["verdict"],
            &outcome.submission("right.c")["as_expected"]
        ),
        (&"AC".into(), &false.into())
    );
    with_submissions()
        .case("cases/sum/4", "1  2\n", "3\n")
        .run("verify")
        .exits(1)
        .says("cases/sum/4.in: invalid input: validate: not two numbers");
    with_submissions()
        .case("cases/sum/z", "1 2\r\n", "3\n")
        .run("verify")
        .exits(0)
        .says("z repeats sample/1");
}

#[test]
fn what_cannot_be_verified_exits_2() {
    Repo::with_sum()
        .write("problems/sum/submissions/wrong_anwser/a.c", SUM_C)
        .run("verify")
        .exits(2)
        .says("did you mean `wrong_answer`?");
    Repo::with_sum()
        .write("runner.toml", "validator = 'absent.c'")
        .run("verify")
        .exits(2)
        .says("absent.c");
    Repo::with_sum()
        .run("verify --shard 1/2")
        .exits(2)
        .says("cannot be sharded");
}

#[test]
fn a_checker_that_fails_without_an_answer_is_told_of_the_missing_file() {
    let repo = Repo::new();
    repo.write("problems/p.c", CAT_C)
        .write("cases/p/edge.in", "4\n")
        .write("runner.toml", "checker = 'check'");
    let advice = "add cases/p/edge.out, or have `runner bless` write it";
    let verify_with = |checker| repo.script("check", checker).run("verify");
    // Nothing shows that these two need an answer.
    verify_with("exit 0").exits(0).never_says("bless");
    verify_with("exit 1").exits(1).never_says("bless");

    verify_with("[ -s \"$3\" ] || exit 3").exits(2).says(advice);
    repo.case("cases/p/other", "5\n", "5\n");
    verify_with("cmp -s \"$2\" \"$3\"").exits(1).says(advice);
    repo.run("bless p").exits(0);
    repo.run("verify").exits(0);
}

#[test]
fn the_file_of_the_main_solution_names_that_solution_alone() {
    let repo = Repo::new();
    repo.write("problems/sum/main.c", SUM_C)
        .write("problems/sum/submissions/wrong_answer/copy.c", CAT_C)
        .case("cases/sum/1", "1 2\n", "3\n");
    let judged = |targets: &str| repo.judge(&format!("verify {targets}")).exits(0);
    judged("problems/sum/main.c").has_verdicts("AC");
    judged("problems/sum").has_verdicts("AC WA");
    judged("problems/sum/main.c sum").has_verdicts("AC WA");
}
