//! `verify` validates the cases by an input spec, and shows what they reach of it.

use serde_json::json;

use crate::harness::*;

const SPEC: &str = "n\na[n]\n1 <= n <= 3\n-10^18 <= a <= 10^18\n";
/// Together these reach every bound of `SPEC`.
const EXTREMES: [(&str, &str); 2] = [
    ("low", "1\n-1000000000000000000\n"),
    ("high", "3\n5 1000000000000000000 7\n"),
];

/// The problem `p`, whose answers are its inputs.
fn problem(spec: &str, cases: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    repo.write("problems/p/main.c", CAT_C)
        .write("problems/p/input.spec", spec);
    for (name, input) in cases {
        repo.case(&format!("cases/p/{name}"), input, input);
    }
    repo
}

/// The same as a Kattis package.
fn package(spec: &str, cases: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    let settings = "problem_format_version: 2025-09\nname: P\nuuid: 11111111-1111-1111-1111-111111111111\nlimits: {time_limit: 5}\n";
    repo.write("problem.yaml", settings)
        .write("statement/problem.en.md", "Print the input.")
        .write("input.spec", spec)
        .write("submissions/accepted/cat.c", CAT_C);
    for (name, input) in cases {
        repo.write(&format!("data/{name}.in"), input)
            .write(&format!("data/{name}.ans"), input);
    }
    repo
}

#[test]
fn a_spec_alone_validates_and_shows_the_ranges() {
    let outcome = problem(SPEC, &EXTREMES).judge("verify --strict").exits(0);
    let ends = ["-1000000000000000000", "1000000000000000000"];
    let variables = json!([
        {"name": "n", "allowed": ["1", "3"], "reached": ["1", "3"]},
        {"name": "a", "allowed": ends, "reached": ends},
    ]);
    let problem = &outcome.report["problems"][0];
    let wanted = json!([{"group": null, "variables": variables, "missed": []}]);
    assert_eq!(problem["coverage"], wanted);
    assert_eq!(problem["inputs_validated"], 2);
    outcome
        .says("all inputs valid")
        .says("\n  variable  allowed          reached\n")
        .says("\n  a         -10^18 to 10^18  -10^18 to 10^18\n");
}

#[test]
fn an_objection_has_the_place_the_variable_and_the_constraint() {
    let outcome = problem(SPEC, &[("1", "2\n5 1000000000000000001\n")])
        .judge("verify")
        .exits(1)
        .says("cases/p/1.in: invalid input: line 2, column 3: a = 1000000000000000001")
        .says("breaks `-10^18 <= a <= 10^18` (problems/p/input.spec:4)")
        .never_says("no case has");
    assert!(outcome.report["problems"][0]["coverage"].is_null());
}

#[test]
fn a_heading_applies_to_its_folder_only() {
    let spec = format!("{SPEC}[small]\nn <= 2\n");
    let three = "3\n1 2 3\n";
    let cases = [("small/deep/1", three), ("smaller/1", three)];
    problem(&spec, &cases)
        .run("verify")
        .exits(1)
        .says("small/deep/1.in: invalid input: line 1, column 1: n = 3 breaks `n <= 2`")
        .never_says("smaller/1.in");
    let cases = [
        ("sample/1", three),
        ("secret/small/1", three),
        ("secret/large/1", three),
    ];
    package(&spec, &cases)
        .run("verify .")
        .exits(1)
        .says("secret/small/1.in: invalid input")
        .never_says("large/1.in")
        .never_says("sample/1.in");
}

#[test]
fn a_heading_applies_to_a_subtask_whatever_its_folder() {
    let description = r#"<problem short-name="p"><judging><testset name="tests">
        <time-limit>5000</time-limit><memory-limit>268435456</memory-limit>
        <input-path-pattern>tests/%02d</input-path-pattern>
        <answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests><test method="manual" sample="true" group="tiny"/><test method="manual" group="rest" points="1"/></tests>
        </testset></judging><assets><solutions>
        <solution tag="main"><source path="cat.c" type="c.gcc"/></solution>
        </solutions></assets></problem>"#;
    let repo = Repo::new();
    repo.write("problem.xml", description)
        .write("cat.c", CAT_C)
        .write("files/input.spec", format!("{SPEC}[tiny]\nn = 1\n"));
    for file in ["01", "01.a", "02", "02.a"] {
        repo.write(&format!("tests/{file}"), "2\n1 2\n");
    }
    repo.run("verify .")
        .exits(1)
        .says("tests/01: invalid input: line 1, column 1: n = 2 breaks `n = 1`")
        .never_says("tests/02:");
    // `audit` has no place to save a case in a Polygon package.
    repo.write("files/input.spec", SPEC)
        .run("verify .")
        .says("; add such cases\n");
}

#[test]
fn a_validator_applies_beside_the_spec() {
    let repo = problem(SPEC, &[("1", "2\n1 1\n"), ("2", "4\n1 2 3 4\n")]);
    repo.write("runner.toml", "validator = 'v'")
        .script("v", "! grep -x '1 1'");
    repo.run("verify")
        .exits(1)
        .says("1.in: invalid input: v: 1 1")
        .says("2.in: invalid input: line 1, column 1: n = 4");
}

#[test]
fn a_spec_must_reject_a_packages_invalid_inputs_and_they_cover_nothing() {
    let repo = package(SPEC, &[("sample/1", "1\n0\n"), ("secret/1", "2\n0 0\n")]);
    repo.write("data/invalid_input/long.in", "4\n1 2 3 4\n");
    repo.run("verify .").exits(0).says("no case has n = 3,");
    repo.write("data/invalid_input/fine.in", "3\n1 2 3\n");
    repo.run("verify .")
        .exits(1)
        .says("fine.in: no input validator rejects this invalid input");
}

#[test]
fn a_case_is_validated_as_a_solution_would_get_it() {
    let cases = [("crlf", "1\r\n5\r\n"), ("bom", "\u{feff}1\n6\n")];
    let repo = problem(SPEC, &cases);
    repo.run("verify").exits(0).says("all inputs valid");
    repo.write("runner.toml", "normalize = false")
        .run("verify")
        .exits(1)
        .says("crlf.in: invalid input: line 1")
        .says("bom.in: invalid input: line 1");
}

#[test]
fn a_broken_spec_stops_verify_but_not_run() {
    let repo = problem("n\n1 <= m <= 3\n", &EXTREMES);
    repo.run("verify")
        .exits(2)
        .says("input.spec:2")
        .never_says("all inputs valid");
    repo.run("run").exits(0);
}

#[test]
fn a_missed_bound_is_a_warning_unless_cases_were_left_out() {
    let repo = problem(SPEC, &[EXTREMES[0], ("a/1", "2\n1000000000000000000 0\n")]);
    let warning = "p: no case has n = 3; `runner audit p --save` adds such cases";
    let outcome = repo.judge("verify --html page.html").exits(0);
    assert_eq!(outcome.report["warnings"], json!([warning]));
    let coverage = &outcome.report["problems"][0]["coverage"];
    assert_eq!(coverage[0]["missed"], json!(["n = 3"]));
    assert!(repo.read("page.html").contains("no case has n = 3"));
    repo.run("verify --strict").exits(1).says(warning);
    repo.run("verify p/a --strict").exits(0);
}

#[test]
fn a_group_is_warned_of_its_own_bounds_and_of_having_no_cases() {
    let spec = format!("{SPEC}[small]\nn <= 2\n[positive]\n1 <= a\n[typo]\nn = 1\n");
    let cases = [
        ("small/1", EXTREMES[0].1),
        ("positive/1", "1\n1\n"),
        ("other", "2\n0 1000000000000000000\n"),
    ];
    let outcome = problem(&spec, &cases).judge("verify").exits(0);
    let positive = &outcome.report["problems"][0]["coverage"][2];
    assert_eq!(positive["group"], "positive");
    assert_eq!(positive["missed"], json!(["n = 3"]));
    outcome
        .says("p: no case has n = 3;")
        .says("p: no case of small has n = 2;")
        .never_says("no case of positive")
        .says("the spec's [typo] applies to no case");
}

#[test]
fn the_table_shows_what_each_group_narrows_and_stays_short() {
    let mut spec = "n x\n1 <= n <= 200000\n0 <= x <= 123000\n".to_owned();
    for group in 1..=20 {
        spec += &format!("[g{group}]\nn <= {group}\n");
    }
    let repo = problem(&spec, &[("g2/1", "2 7\n")]);
    let rows = |outcome: &Outcome| outcome.text().matches("0 to 123000").count();
    let outcome = repo.run("verify").exits(0);
    assert_eq!(rows(&outcome), 1);
    outcome
        .says("  all cases  n         1 to 2*10^5  2\n")
        .says("  g2         n         1 to 2       2\n")
        .says("… and 6 more; -v shows them all");
    assert_eq!(rows(&repo.run("verify -v")), 21);
}
