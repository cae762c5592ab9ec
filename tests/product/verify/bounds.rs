//! With no spec, `verify` warns of the bounds that the validators themselves report as missed.

use serde_json::{Value, json};

use crate::harness::*;

/// Reads `n` from 1 to 200000, or to 100 in the group `small`, and reports as testlib does.
const TESTLIB_H: &str = r#"#include <stdio.h>
#include <string.h>
static int validate(int argc, char **argv) {
    int n, most = 200000;
    FILE *log = NULL;
    for (int i = 1; i + 1 < argc; i++) {
        if (!strcmp(argv[i], "--group") && !strcmp(argv[i + 1], "small")) most = 100;
        if (!strcmp(argv[i], "--testOverviewLogFileName")) log = fopen(argv[i + 1], "w");
    }
    if (scanf("%d", &n) != 1 || n < 1 || n > most) return 3;
    if (!log) return 0;
    fprintf(log, "\"n\":%s%s\n", n == 1 ? " min-value-hit" : "", n == most ? " max-value-hit" : "");
    fprintf(log, "feature \"odd\":\n");
#ifndef OLD
    fprintf(log, "constant-bounds \"n\": 1 %d\nvariable \"n\"\n", most);
#endif
    return 0;
}
"#;

/// Reads `n` up to 10^18 and `k` up to `n`, and reports as BAPCtools' header does.
const BAPCTOOLS_SH: &str = r#"read n k; most=1000000000000000000
[ "$k" -le "$n" ] || exit 1
[ "$1" = --constraints_file ] || exit 0
echo "v:1 n $((n == 1)) $((n == most)) $n $n 1 $most" > "$2"
echo "v:2 k $((k == 1)) $((k == n)) $k $k 1 $n" >> "$2""#;

/// The problem `p`, whose answers are its inputs.
fn problem(validator: &str, cases: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    repo.write("runner.toml", format!("validator = '{validator}'\n"))
        .write("problems/p.c", CAT_C);
    for (name, line) in cases {
        add_case(&repo, name, line);
    }
    repo
}

fn add_case(repo: &Repo, name: &str, line: &str) {
    let input = format!("{line}\n");
    repo.case(&format!("cases/p/{name}"), &input, &input);
}

fn with_testlib(cases: &[(&str, &str)], prelude: &str, body: &str) -> Repo {
    let repo = problem("v.c", cases);
    let main = format!("int main(int argc, char **argv) {{ {body} }}");
    repo.write("testlib.h", TESTLIB_H)
        .write("v.c", format!("{prelude}\n#include \"testlib.h\"\n{main}"));
    repo
}

const VALIDATE: &str = "return validate(argc, argv);";

fn coverage(outcome: &Outcome) -> &Value {
    &outcome.report["problems"][0]["coverage"]
}

#[test]
fn a_bound_that_testlib_reports_as_missed_is_a_warning() {
    let repo = with_testlib(&[("1", "1"), ("2", "5")], "", VALIDATE);
    let outcome = repo.judge("verify").exits(0);
    let wanted = json!([{"group": null, "variables": [], "missed": ["n = 2*10^5"]}]);
    assert_eq!(coverage(&outcome), &wanted);
    outcome.says("p: no case has n = 2*10^5; add such cases");
    repo.run("verify --strict").exits(1);
    add_case(&repo, "3", "200000");
    repo.run("verify --strict").exits(0);
}

#[test]
fn an_old_testlib_names_no_number() {
    with_testlib(&[("1", "5")], "#define OLD", VALIDATE)
        .run("verify")
        .says("no case has n at its lower bound, or n at its upper bound;");
}

#[test]
fn each_subtask_answers_only_for_a_limit_of_its_own() {
    let cases = [
        ("sample/1", "2"),
        ("small/1", "1"),
        ("small/2", "100"),
        ("large/1", "7"),
        ("last/1", "8"),
    ];
    let repo = with_testlib(&cases, "", VALIDATE);
    let groups = "groups = { small.points = 1, large.points = 1, last.points = 1 }";
    repo.write(
        "runner.toml",
        format!("[problems.p]\nvalidator = 'v.c'\n{groups}"),
    );
    repo.run("verify")
        .exits(0)
        .says("no case of large has n = 2*10^5;")
        .never_says("of small")
        .never_says("n = 1");
    add_case(&repo, "last/2", "200000");
    repo.run("verify --strict").exits(0);
}

#[test]
fn the_flag_never_changes_a_verdict() {
    let refuses = format!("if (argc > 1) return 1; {VALIDATE}");
    with_testlib(&[("1", "5")], "", &refuses)
        .run("verify --strict")
        .exits(0);
    let excuses = format!("if (argc > 1) return 0; {VALIDATE}");
    with_testlib(&[("1", "0")], "", &excuses)
        .run("verify")
        .exits(1)
        .says("1.in: invalid input");
}

#[test]
fn bapctools_reports_give_the_ranges_exactly() {
    let cases = [("1", "999999999999999999 1"), ("2", "999999999999999998 7")];
    let repo = problem("v", &cases);
    let outcome = repo.script("v", BAPCTOOLS_SH).judge("verify").exits(0);
    let n = json!({
        "name": "n",
        "allowed": ["1", "1000000000000000000"],
        "reached": ["999999999999999998", "999999999999999999"],
    });
    assert_eq!(coverage(&outcome)[0]["variables"][1], n);
    outcome
        .says("no case has k at its upper bound, or n = 1, or n = 10^18;")
        .says("1 to 10^18");
}

#[test]
fn nothing_is_claimed_without_a_report_on_every_case() {
    let repo = problem("v", &[("a/1", "5 2"), ("b/1", "6 3")]);
    repo.script("v", BAPCTOOLS_SH);
    repo.run("verify").says("no case has");
    repo.run("verify p/a --strict").exits(0);
    add_case(&repo, "b/1", "6 7");
    repo.run("verify").exits(1).never_says("no case has");
    add_case(&repo, "b/1", "6 3");
    let skips_one = BAPCTOOLS_SH.replacen('\n', "\n[ $n = 6 ] && exit 0\n", 1);
    repo.script("v", &skips_one).run("verify --strict").exits(0);
}

#[test]
fn a_spec_takes_the_place_of_the_reports() {
    let repo = problem("v", &[("1", "5 2")]);
    repo.script("v", BAPCTOOLS_SH)
        .write("problems/p.spec", "n k\nn = 5\nk = 2\n");
    repo.run("verify --strict").exits(0);
}

#[test]
fn only_a_validator_that_has_the_flag_is_asked_and_only_once() {
    let cases = [("1", "5"), ("2", "6"), ("3", "7")];
    let repo = with_testlib(&cases, "", VALIDATE);
    let count = format!(
        "fputc('x', fopen(\"{}\", \"a\"));",
        repo.path("runs").display()
    );
    let verify_twice = |header: &str, body: &str| {
        let main = format!("int main(int argc, char **argv) {{ {count} {body} }}");
        repo.write("v.c", format!("#include {header}\n{main}"));
        [(); 2].map(|()| {
            let outcome = repo.write("runs", "").run("verify").exits(0);
            let warns = outcome.text().contains("no case has n = 1, or n = 2*10^5");
            (repo.read("runs").len(), warns)
        })
    };
    let testlib = "\"testlib.h\"";
    assert_eq!(verify_twice(testlib, VALIDATE), [(6, true), (0, true)]);
    let ignores_flag = "return validate(0, argv);";
    assert_eq!(
        verify_twice(testlib, ignores_flag),
        [(4, false), (0, false)]
    );
    assert_eq!(verify_twice("<stdio.h>", ""), [(3, false), (0, false)]);
}

#[test]
fn the_header_of_bapctools_itself_is_understood() {
    if !has("bt") || !has("g++") {
        return;
    }
    let repo = Repo::new();
    // The header lies in the Python environment that `bt` is installed in.
    let copy = "mkdir -p input_validators/v; bin=$(dirname \"$(realpath \"$(command -v bt)\")\")
        cp \"$bin\"/../lib/*/*/bapctools/resources/headers/validation.h input_validators/v";
    let copied = repo.program("sh").args(["-c", copy]).status().unwrap();
    if !available(copied.success(), "BAPCtools' validation.h") {
        return;
    }
    let validator = r#"#include "validation.h"
        int main(int argc, char **argv) {
            InputValidator v(argc, argv);
            v.read_integer("n", 1, 1000);
            v.newline();
        }"#;
    repo.write("problem.yaml", "name: P\n")
        .write("input_validators/v/v.cpp", validator)
        .write("submissions/accepted/cat.c", CAT_C);
    for (name, input) in [("sample/1", "1\n"), ("secret/1", "999\n")] {
        repo.write(&format!("data/{name}.in"), input)
            .write(&format!("data/{name}.ans"), input);
    }
    let wanted = json!([{
        "group": null,
        "variables": [{"name": "n", "allowed": ["1", "1000"], "reached": ["1", "999"]}],
        "missed": ["n = 1000"],
    }]);
    assert_eq!(coverage(&repo.judge("verify .").exits(0)), &wanted);
}
