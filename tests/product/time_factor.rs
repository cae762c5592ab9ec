//! `--time-factor` for a slow machine, and `time_factor` for a slow language.

use serde_json::Value;

use crate::harness::*;

const SLOW_C: &str = "[languages.c]\ntime_factor = 10\n";

/// Prints whether a number is 10 or more, after using `millis` of CPU time on any machine.
fn burner(millis: u32) -> String {
    format!(
        r#"#include <stdio.h>
#include <time.h>
#define BURN while (clock() < {millis} * (CLOCKS_PER_SEC / 1000))
int main(void) {{
    int n;
    scanf("%d", &n);
    BURN;
    printf("%d\n", n >= 10);
}}
"#
    )
}

/// The problem `p`, whose solution needs 300 ms of its 100 ms.
fn problem(settings: &str) -> Repo {
    let repo = Repo::new();
    repo.write("problems/p/main.c", burner(300))
        .case("cases/p/sample/1", "9\n", "0\n");
    set(&repo, settings);
    repo
}

fn set(repo: &Repo, settings: &str) {
    repo.write("runner.toml", format!("time_limit = '100ms'\n{settings}"));
}

#[test]
fn the_flag_beats_the_variable_and_an_empty_variable_is_unset() {
    let repo = problem("").env("RUNNER_TIME_FACTOR", "10");
    let passed = repo.judge("p").exits(0).says("; time factor 10\n");
    assert_eq!(passed.report["time_factor"], 10.0);
    assert_eq!(passed.report["problems"][0]["time_limit_ms"], 1000.0);
    repo.judge("p --time-factor 1.5")
        .has_verdicts("TLE")
        .says("more than 150 ms")
        .says("runner run --time-factor 1.5 p/sample/1");

    let plain = repo.env("RUNNER_TIME_FACTOR", "").judge("p");
    let plain = plain.has_verdicts("TLE").never_says("time factor");
    assert!(!plain.report.to_string().contains("time_factor"));
}

#[test]
fn a_bad_factor_is_refused_with_its_source() {
    let expected = "expected a factor from 0.01 to 100";
    for value in ["0", "-1", "101", "nan", "inf", "'fast'"] {
        let repo = problem("");
        let flagged = repo.run(&format!("--time-factor={value}")).exits(2);
        flagged.says("--time-factor").says(expected);
        let variable = repo.env("RUNNER_TIME_FACTOR", value).run("").exits(2);
        variable.says(&format!("RUNNER_TIME_FACTOR: {expected}"));
        let settings = format!("[languages.c]\ntime_factor = {value}");
        problem(&settings).run("").exits(2).says("runner.toml");
    }
}

#[test]
fn the_extreme_factors_can_be_used() {
    let repo = Repo::with_sum();
    repo.write("runner.toml", "[languages.c]\ntime_factor = 100");
    repo.run("verify --debug --time-limit 24h --time-factor 100")
        .exits(0);
    repo.write("runner.toml", "[languages.c]\ntime_factor = 0.01");
    repo.judge("--time-limit 1ms --time-factor 0.5")
        .has_verdicts("TLE TLE");
}

#[test]
fn the_two_factors_multiply_and_every_report_says_so() {
    let repo = problem(SLOW_C);
    repo.judge("--time-limit 10ms")
        .has_verdicts("TLE")
        .says("more than 100 ms");
    let summary = repo.path("summary.md");
    let repo = repo
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", summary);
    let said = "; time factor 20; language time factor 10";
    repo.run("--time-limit 10ms --time-factor 20 --json r.json --junit r.xml --html r.html")
        .exits(0)
        .says(said);
    repo.run("merge r.json").exits(0).says(said);
    assert!(repo.read("summary.md").contains(said));
    assert!(repo.read("r.html").contains(said));
    assert!(repo.read("r.xml").contains(
        r#"<properties><property name="time_factor" value="20"/><property name="language_time_factor" value="10"/></properties>"#
    ));
    let report: Value = serde_json::from_str(&repo.read("r.json")).unwrap();
    assert_eq!(report["submissions"][0]["time_factor"], 10.0);
}

#[test]
fn a_language_factor_holds_in_every_command_and_for_no_other_language() {
    let repo = problem(SLOW_C);
    repo.script("one", "echo 1").script("zero", "echo 0");
    let commands = [
        "test problems/p/main.c cases/p",
        "verify p",
        "bundle p",
        "bless p",
        "stress p --generator one --reference zero --runs 1",
    ];
    for command in commands {
        repo.run(command).exits(0).never_says("TLE");
    }
    repo.run("exec p sample/1").exits(0).never_says("is over");

    set(&repo, "[languages.cpp]\ntime_factor = 10");
    repo.judge("p")
        .has_verdicts("TLE")
        .never_says("time factor");
    repo.run("exec p sample/1")
        .says("over the time limit of 100 ms");
}

#[test]
fn a_crate_is_rust_and_a_driven_solution_keeps_its_language() {
    let repo = Repo::new();
    let settings = "[problems.driven]\ndriver = 'driver.c'\n[languages.rust]\ntime_factor = 3\n";
    let manifest = "[package]\nname = 'p'\nversion = '0.1.0'\nedition = '2021'\n";
    repo.write("runner.toml", format!("{settings}{SLOW_C}"))
        .write("problems/p/Cargo.toml", manifest)
        .write("problems/p/src/main.rs", "fn main() {}")
        .case("cases/p/1", "", "")
        .write("driver.c", "int f(void);\nint main(void) { return f(); }")
        .write("problems/driven.c", "int f(void) { return 0; }")
        .case("cases/driven/1", "", "");
    let outcome = repo.judge("").exits(0).says("language time factor 10 or 3");
    assert_eq!(outcome.submission("problems/p")["time_factor"], 3.0);
}

#[test]
fn no_verdict_is_reused_under_a_factor_that_changes_it() {
    let repo = problem("");
    for (settings, flag, verdict) in [
        ("", "", "TLE"),
        (SLOW_C, "", "AC"),
        ("", "", "TLE"),
        ("", "--time-factor 10", "AC"),
        ("", "", "TLE"),
    ] {
        set(&repo, settings);
        repo.judge(&format!("--cached {flag}"))
            .has_verdicts(verdict);
    }
}

#[test]
fn builds_and_checkers_get_the_machines_factor() {
    let repo = Repo::with_sum();
    let settings = "compile_time_limit = '200ms'\n[languages.c]\ntool = './cc'";
    repo.script("cc", "[ $1 = --version ] || sleep 1\nexec gcc \"$@\"")
        .write("runner.toml", settings);
    repo.run("").exits(2).says("was stopped after");
    repo.run("--time-factor 100").exits(0);
    repo.run("").exits(2).says("was stopped after");

    let settings = "[problems.sum]\nchecker = 'check'\nchecker_time_limit = '50ms'";
    repo.script("check", "sleep 1")
        .write("runner.toml", settings);
    repo.judge("sum/sample/1").has_verdicts("JE");
    repo.judge("sum/sample/1 --time-factor 100")
        .has_verdicts("AC");
}

#[test]
fn a_students_letter_names_the_limit_of_their_language() {
    let repo = problem("[languages.c]\ntime_factor = 1.5");
    repo.write("work/ada/p.c", burner(5000))
        .case("cases/p/hidden", "11\n", "1\n");
    repo.judge("grade work --no-sandbox --time-factor 2 --feedback letters")
        .has_verdicts("TLE TLE");
    let letter = repo.read("letters/ada.txt");
    assert!(letter.contains("time limit of 300 ms"), "{letter}");
}

#[test]
fn an_inferred_limit_and_the_advice_are_for_an_unscaled_machine() {
    // 300 ms divided by 2 and by 3 is 50 ms. Twice that, rounded up to the resolution, is 250 ms.
    let repo = Repo::new();
    let yaml = "problem_format_version: 2025-09\nname: p\nlimits:\n  time_resolution: 0.25\n";
    repo.write("runner.toml", "[languages.c]\ntime_factor = 3")
        .write("p/problem.yaml", yaml)
        .write("p/data/secret/1.in", "9\n")
        .write("p/data/secret/1.ans", "0\n")
        .write("p/submissions/accepted/a.c", burner(300))
        .write("p/submissions/time_limit_exceeded/b.cpp", burner(1200));
    let outcome = repo.judge("verify p --time-factor 2").exits(0);
    let outcome = outcome
        .has_verdicts("AC TLE")
        .says("250 ms, inferred; 250 ms keeps both margins")
        .never_says("the time limit of");
    let problem = &outcome.report["problems"][0];
    assert_eq!(problem["time_limit_ms"], 500.0);
    assert_eq!(problem["timing"]["slowest_accepted"]["time_factor"], 6.0);

    repo.run("verify p --time-factor 2 --time-limit 90ms")
        .says("more than 1/2 of the time limit of 540 ms");
}

#[test]
fn the_audit_holds_each_program_to_its_own_limit_and_forgets_when_that_changes() {
    let repo = problem("[languages.c]\ntime_factor = 5\n[languages.cpp]\ntime_factor = 5");
    repo.write("problems/p/main.c", burner(100)).write(
        "problems/p/submissions/time_limit_exceeded/a.cpp",
        burner(300),
    );
    let audit = || repo.judge("audit --time 20m --time-factor 2");
    let is_caught =
        |outcome: &Outcome| outcome.report["problems"][0]["submissions"][0]["caught"] == true;
    let outcome = audit().says("; time factor 2");
    assert_eq!(outcome.report["time_factor"], 2.0);
    assert!(!is_caught(&outcome));

    set(&repo, "[languages.c]\ntime_factor = 5");
    assert!(is_caught(&audit()));
    set(&repo, "[languages.c]\ntime_factor = 0.1");
    audit().exits(2).says("gets TLE on sample/1");
}

#[test]
fn shards_may_differ_in_the_machines_factor_but_not_in_a_languages() {
    let repo = Repo::with_sum();
    repo.run("--shard 1/2 --json 1.json --time-factor 1.1");
    repo.run("--shard 2/2 --json 2.json --time-factor 3");
    let merged = repo.judge("merge 1.json 2.json").exits(0);
    let merged = merged.says("; time factor 1.1 to 3");
    assert_eq!(merged.report["problems"][0]["time_limit_ms"], 2200.0);

    repo.write("runner.toml", SLOW_C);
    repo.run("--shard 2/2 --json 2.json --time-factor 3");
    repo.run("merge 1.json 2.json")
        .exits(2)
        .says("from different runs");
}

#[test]
fn export_writes_the_stated_limit() {
    let repo = problem(SLOW_C).env("RUNNER_TIME_FACTOR", "0.7");
    repo.case("cases/p/secret/1", "11\n", "1\n");
    repo.run("export p --format kattis -o out/p")
        .exits(0)
        .says("the time_factor of 10 for c is left out");
    assert!(
        repo.read("out/p/problem.yaml")
            .contains("time_limit: 0.1\n")
    );
}
