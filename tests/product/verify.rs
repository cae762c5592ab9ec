//! `verify` on a repository.

use crate::harness::*;

fn with_submissions() -> Repo {
    let repo = Repo::with_sum();
    repo.write("runner.toml", "time_limit = '200ms'\n[problems.sum]\nvalidator = 'validate'").case(
        "cases/sum/sample/3",
        "5 5\n",
        "10\n",
    );
    repo.script("validate", "grep -qx '[0-9]* [0-9]*' || { echo 'not two numbers' >&2; exit 1; }");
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
    let outcome =
        with_submissions().judge("verify").exits(0).has_verdicts("AC AC AC RE SKIP SKIP TLE SKIP SKIP AC WA SKIP");
    let timing = &outcome.report["problems"][0]["timing"];
    assert_eq!(
        (&timing["fastest_timeout"]["cpu_ms"], &timing["fastest_timeout"]["stopped"]),
        (&300.0.into(), &true.into())
    );
    outcome
        .says("4 of 4 submissions did as expected")
        .says("all inputs valid")
        .says("slowest accepted")
        .says("over 300 ms ÷ 1.5");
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
        (&outcome.submission("right.c")["verdict"], &outcome.submission("right.c")["as_expected"]),
        (&"AC".into(), &false.into())
    );
    with_submissions()
        .case("cases/sum/4", "1  2\n", "3\n")
        .run("verify")
        .exits(1)
        .says("cases/sum/4.in: invalid input: validate: not two numbers");
    with_submissions().case("cases/sum/z", "1 2\r\n", "3\n").run("verify").exits(0).says("z repeats sample/1");
}

#[test]
fn what_cannot_be_verified_exits_2() {
    Repo::with_sum()
        .write("problems/sum/submissions/wrong_anwser/a.c", SUM_C)
        .run("verify")
        .exits(2)
        .says("did you mean `wrong_answer`?");
    Repo::with_sum().write("runner.toml", "validator = 'absent.c'").run("verify").exits(2).says("absent.c");
    Repo::with_sum().run("verify --shard 1/2").exits(2).says("cannot be sharded");
}
