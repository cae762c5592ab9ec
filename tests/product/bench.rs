//! `runner bench`. The solutions here burn CPU time by the clock, so no result depends on the
//! machine's pace. How well it does on real programs is counted in the benchmark.

mod gate;

use serde_json::Value;

use crate::harness::*;

/// Enough that a busy machine cuts nothing short. A bench ends as soon as it is done.
const BENCH: &str = "bench --time 120s";
const LIST: &str = "n; a[n]; 1 <= n <= 1000; 1 <= a <= 10^6";

/// Prints the sum of a list, after `statement`, which may `burn` some milliseconds.
fn summer(statement: &str) -> String {
    format!(
        r#"#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static void burn(double millis) {{
    while (clock() < (millis < 20000 ? millis : 20000) * (CLOCKS_PER_SEC / 1000));
}}
int main(void) {{
    long n, last = 0, rises = 0, sum = 0;
    scanf("%ld", &n);
    for (long i = 0, a; i < n && scanf("%ld", &a) == 1; i++) {{
        rises += a > last;
        sum += last = a;
    }}
    {statement};
    printf("%ld\n", sum);
}}
"#
    )
}

/// The problem `p`, with one small case and no spec.
fn problem(statement: &str) -> Repo {
    let repo = Repo::new();
    repo.write("runner.toml", "time_limit = '200ms'\n")
        .write("problems/p/main.c", summer(statement))
        .case("cases/p/sample/1", "3\n5 1 2\n", "8\n");
    repo
}

fn with_spec(statement: &str) -> Repo {
    let repo = problem(statement);
    repo.write("problems/p/input.spec", LIST);
    repo
}

fn solution(outcome: &Outcome, index: usize) -> &Value {
    &outcome.report["problems"][0]["solutions"][index]
}

fn timed_solutions(outcome: &Outcome) -> Vec<&str> {
    let measurements = outcome.report["problems"][0]["measurements"].as_array();
    let timings = measurements
        .unwrap()
        .iter()
        .flat_map(|it| it["timings"].as_array().unwrap());
    let mut names = Vec::from_iter(timings.map(|it| it["solution"].as_str().unwrap()));
    names.sort_unstable();
    names.dedup();
    names
}

/// Runs the command that adds the failed input, as a user would.
fn add_failed_input(repo: &Repo, failure: &Value) {
    let command = failure["add_command"].as_str().unwrap();
    let script = format!("runner() {{ \"$0\" \"$@\"; }}; {command}");
    let output = repo.program("sh").args(["-c", &script, RUNNER]).output();
    Outcome::of(output.unwrap()).exits(0);
}

#[test]
fn the_slowest_case_is_repeated_and_solutions_are_compared() {
    let repo = problem("burn(n * 2)");
    repo.case("cases/p/big", format!("10\n{}\n", "1 ".repeat(10)), "10\n")
        .write(
            "problems/p/submissions/accepted/slow.c",
            summer("burn(n * 10)"),
        )
        .write("problems/p/submissions/wrong_answer/odd.c", summer("sum++"));
    let outcome = repo.judge(BENCH).exits(0).says("ratio (99%)");
    assert_eq!(outcome.report["command"], "bench");
    assert_eq!(outcome.report["complete"], true);
    assert_eq!(timed_solutions(&outcome).len(), 2);
    let slowest = &outcome.report["problems"][0]["measurements"][0];
    assert_eq!(slowest["input"], "big");
    let slow = &slowest["timings"][1];
    assert!(slow["runs"].as_u64().unwrap() >= 10);
    assert!(slow["cpu_ms"]["min"].as_f64().unwrap() >= 99.0);
    assert!(slow["cpu_ms"]["deviation"].is_number() && slow["memory_kib"]["max"].is_number());
    assert!(slow["ratio"]["low"].as_f64().unwrap() > 1.0);
    assert!(solution(&outcome, 0)["growth"].is_null());
}

#[test]
fn a_wrong_answer_is_never_timed() {
    let repo = problem("if (n == 1) sum++");
    repo.case("cases/p/one", "1\n4\n", "4\n");
    let outcome = repo.judge(BENCH).exits(1).says("WA   main.c on one");
    assert!(timed_solutions(&outcome).is_empty());

    // This one is wrong only on inputs larger than any case.
    let repo = with_spec("");
    let wrong = "problems/p/submissions/accepted/short.c";
    repo.write(wrong, summer("if (n > 50) sum = 0"));
    let outcome = repo.judge(BENCH).exits(1);
    let outcome = outcome.says("expected is what problems/p/main.c prints");
    assert_eq!(timed_solutions(&outcome), ["problems/p/main.c"]);
    assert_eq!(solution(&outcome, 1)["failures"][0]["verdict"], "WA");
    assert!(solution(&outcome, 1)["growth"].is_null());
    // Named alone, it is still checked against the main solution.
    repo.run(&format!("{BENCH} {wrong}")).exits(1).says("WA ");
}

#[test]
fn two_files_that_disagree_are_both_in_doubt() {
    let repo = Repo::new();
    repo.write("input.spec", LIST)
        .write("wrong.c", summer("if (n > 50) sum = 0"))
        .write("right.c", summer(""));
    let outcome = repo.judge(&format!("{BENCH} wrong.c right.c")).exits(1);
    let outcome = outcome
        .says("which may be the wrong one")
        .never_says("--output");
    assert!(timed_solutions(&outcome).is_empty());
}

#[test]
fn a_solution_that_fits_is_run_to_the_bounds_on_every_shape() {
    let outcome = with_spec("").judge(BENCH).exits(0);
    let outcome = outcome
        .says("all: n = 1000 in")
        .says("no reference checked");
    let growth = &solution(&outcome, 0)["growth"];
    assert_eq!(growth["reach"], "all");
    for shape in ["random", "min", "max", "equal", "sorted", "reversed"] {
        let mut points = growth["points"].as_array().unwrap().iter();
        assert!(
            points.any(|it| it["shape"] == shape && it["size"] == 1000.0),
            "{shape}"
        );
    }
}

#[test]
fn an_input_that_breaks_the_limit_is_kept_and_can_be_added() {
    // A random list rises about half of the time.
    let repo = with_spec("if (n > 20 && rises > n * 0.9) burn(n * n / 500.0)");
    repo.write("problems/p/brute.c", summer(""));
    let outcome = repo
        .judge(BENCH)
        .exits(1)
        .says("add it   runner add p --input");
    let growth = &solution(&outcome, 0)["growth"];
    assert_eq!(growth["shape"], "sorted");
    // At n = 317 it needs 201 ms.
    assert!(growth["largest_fit"]["size"].as_f64().unwrap() < 317.0);

    let failure = &solution(&outcome, 0)["failures"][0];
    assert_eq!(failure["verdict"], "TLE");
    repo.run("p").exits(0);
    add_failed_input(&repo, failure);
    repo.run("p").exits(1).says("TLE  p/1");
    repo.write("problems/p/main.c", summer(""));
    repo.run("verify p").exits(0).says("all inputs valid");
}

#[test]
fn a_crash_or_too_much_memory_on_a_large_input_is_a_failure() {
    let hog = "if (n > 500) for (volatile char *p = malloc(1 << 26), *e = p + (1 << 26); p < e; p += 4096) *p = 1";
    for (statement, verdict) in [("if (n > 500) abort()", "RE"), (hog, "MLE")] {
        let flags = "--memory-limit 48MiB --time-limit 5s";
        let outcome = with_spec(statement)
            .judge(&format!("{BENCH} {flags}"))
            .exits(1);
        let solution = solution(&outcome, 0);
        assert_eq!(solution["failures"][0]["verdict"], verdict);
        let fits = solution["growth"]["largest_fit"]["size"].as_f64().unwrap();
        assert!((400.0..=500.0).contains(&fits), "{fits}");
    }
}

#[test]
fn an_input_that_a_validator_rejects_fails_nobody() {
    let repo = with_spec("if (n > 500) abort()");
    repo.script("problems/p/small.sh", "read n; [ $n -le 500 ]")
        .write(
            "runner.toml",
            "[problems.p]\nvalidator = 'problems/p/small.sh'\n",
        );
    let outcome = repo.judge(BENCH).exits(0).says("correct the spec");
    assert_eq!(solution(&outcome, 0)["failures"], serde_json::json!([]));
}

#[test]
fn time_that_runs_out_is_no_failure_and_no_pass() {
    let repo = with_spec("if (n > 20) burn(20000)");
    let command = "bench --time 1s --time-limit 15s";
    let outcome = repo.judge(command).exits(0).says("UNFINISHED");
    let outcome = outcome.says("give it more --time");
    assert_eq!(outcome.report["complete"], false);
    repo.run(&format!("{command} --strict")).exits(1);
}

#[test]
fn time_factors_raise_the_limit_and_are_reported() {
    let repo = problem("burn(250)");
    repo.run("bench --time 20s")
        .exits(1)
        .says("TLE  main.c on sample/1");
    repo.write(
        "runner.toml",
        "time_limit = '200ms'\n[languages.c]\ntime_factor = 2\n",
    );
    let outcome = repo.judge("bench --time 2s --time-factor 1.5").exits(0);
    let outcome = outcome.says("time factor of 2").says("; time factor 1.5");
    assert_eq!(outcome.report["problems"][0]["time_limit_ms"], 300.0);
    assert_eq!(solution(&outcome, 0)["time_factor"], 2.0);
}

#[test]
fn a_package_needs_only_samples_and_a_spec() {
    let repo = Repo::new();
    let slow = "p/submissions/time_limit_exceeded/slow.c";
    repo.write("p/problem.yaml", "name: Sum\n")
        .write("p/.timelimit", "0.2\n")
        .write("p/input.spec", LIST)
        .write("p/data/sample/1.in", "1\n4\n")
        .write("p/data/sample/1.ans", "4\n")
        .write("p/submissions/accepted/main.c", summer(""))
        .write(slow, summer("burn(n)"));
    repo.run("verify p")
        .exits(2)
        .says("no cases in data/secret");
    let outcome = repo.judge(&format!("{BENCH} {slow}")).exits(1);
    add_failed_input(&repo, &solution(&outcome, 0)["failures"][0]);
    repo.run("verify p")
        .exits(0)
        .says("2 of 2 submissions did as expected");
}

#[test]
fn what_cannot_be_timed_says_why() {
    let repo = problem("this is not C");
    repo.run(BENCH).exits(1).says("CE   main.c");
    repo.write("problems/p/main.c", summer(""))
        .write("problems/p/input.spec", "n; n <");
    repo.run(BENCH).exits(2).says("input.spec");
    repo.write("alone.c", summer(""));
    repo.run("bench alone.c").exits(2).says("no cases");
    repo.run("bench --tolerance 5%").exits(2).says("--against");
}

#[test]
fn users_text_stays_text_in_the_page_and_the_jobs_summary() {
    let repo = with_spec("burn(n)").env("GITHUB_ACTIONS", "true");
    let summary = repo.path("summary.md");
    let repo = repo.env("GITHUB_STEP_SUMMARY", summary);
    repo.write("problems/p/submissions/accepted/<b>|&.c", summer(""));
    let outcome = repo.run(&format!("{BENCH} --html out.html")).exits(1);
    outcome.says("::error title=runner::TLE  problems/p/main.c on n = ");

    let page = repo.read("out.html");
    assert!(page.contains(r"\u003cb>|&.c") && !page.contains("<b>|"));
    let summary = repo.read("summary.md");
    assert!(summary.contains("### FAILED: 2 solutions, 1 failed"));
    assert!(summary.contains("| ` <b>¦&.c ` |") && summary.contains("add it"));
}
