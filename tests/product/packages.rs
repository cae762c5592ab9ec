//! `verify` on Kattis packages.

use serde_json::Value;

use crate::harness::*;

const ECHO: &str = "cat";

/// The package `p`, whose cases are `(name, input, answer)`. Submissions are shell scripts.
pub fn package(yaml: &str, cases: &[(&str, &str, &str)]) -> Repo {
    let repo = Repo::new();
    repo.write(
        "runner.toml",
        "[languages.shell]\nextensions = ['sh']\nrun = 'sh {source}'",
    )
    .write("p/problem.yaml", yaml);
    cases.iter().for_each(|(name, input, answer)| {
        _ = repo
            .write(&format!("p/data/{name}.in"), input)
            .write(&format!("p/data/{name}.ans"), answer)
    });
    repo.write("p/submissions/accepted/echo.sh", ECHO);
    repo
}

fn result(outcome: &Outcome, name: &str) -> (Value, Value, Value) {
    let submission = outcome.submission(name);
    (
        submission["verdict"].clone(),
        submission["score"].clone(),
        submission["as_expected"].clone(),
    )
}

fn is(verdict: &str, score: f64, as_expected: bool) -> (Value, Value, Value) {
    (verdict.into(), score.into(), as_expected.into())
}

fn listing(repo: &Repo) -> Vec<std::path::PathBuf> {
    walkdir::WalkDir::new(repo.path("p"))
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .collect()
}

#[test]
fn a_package_that_bends_the_format_is_judged_and_left_untouched() {
    let repo = package(
        "name: x\ncolour: red\n",
        &[
            ("sample/1", "a", "A"),
            ("secret/10", "b  c", "b\nc"),
            ("secret/2", "d", "d"),
        ],
    );
    repo.write("p/submissions/wrong_answer/a.sh", "echo a")
        .write("p/submissions/accepted/x.hs", "")
        .write("p/submissions/odd/y.sh", "")
        .write("p/misc/z", "");
    repo.write(
        "p/submissions/odd/z.sh",
        "# @EXPECTED_RESULTS@: RUN-ERROR, TIMELIMIT\nexit 1",
    );
    let before = listing(&repo);
    let outcome = repo
        .judge("verify p")
        .exits(0)
        .says("colour: unknown key")
        .says("no problem statement")
        .says("3 skipped")
        .says("1 s, inferred");
    assert_eq!(
        outcome
            .cases()
            .take(3)
            .map(|case| case["name"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["sample/1", "secret/10", "secret/2"]
    );
    assert_eq!(result(&outcome, "z.sh"), is("RE", 0.0, true));
    assert_eq!(listing(&repo), before);
    repo.run("verify .").exits(0);
    repo.run("-C p verify").exits(0);
}

#[test]
fn the_default_validator_obeys_its_flags() {
    let checks = [
        ("case_sensitive", "a", "A", 1),
        ("space_change_sensitive", "a \n", "A \n", 0),
        ("space_change_sensitive", "a", "a\n", 1),
        ("float_absolute_tolerance 0.5", "100.6", "100", 1),
        ("float_relative_tolerance 0.01", "101", "100", 0),
        ("float_relative_tolerance 0.01", "0.001", "0", 1),
        ("''", "1.0", "1", 1),
        ("''", "\u{feff}1", "1", 1),
        ("float_tolerence 1", "1", "1", 2),
    ];
    for (flags, output, answer, status) in checks {
        package(
            &format!("validator_flags: {flags}"),
            &[("secret/1", output, answer)],
        )
        .run("verify p")
        .exits(status);
    }
}

#[test]
fn what_would_change_verdicts_is_never_passed_over() {
    let one = [("secret/1", "a", "a")];
    for (yaml, cause) in [
        ("problem_format_version: 2099-01", "problem_format_version"),
        ("validation: custom", "there is none"),
        ("type: submit-answer", "submit-answer"),
        ("limits: {memory: lots}", "limits.memory"),
        ("limits: [", "problem.yaml"),
        (
            "a: &a [x,x,x,x,x,x,x,x]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c [*b,*b,*b,*b,*b,*b,*b,*b]\nd: &d [*c,*c,*c,*c,*c,*c,*c,*c]\ne: &e [*d,*d,*d,*d,*d,*d,*d,*d]\nf: [*e,*e,*e,*e,*e,*e,*e,*e]",
            "over the limit",
        ),
    ] {
        package(yaml, &one).run("verify p").exits(2).says(cause);
    }
    package("", &one)
        .write("p/data/secret/2.ans", "")
        .run("verify p")
        .exits(2)
        .says("2.ans has no input");
    package("", &one)
        .write("p/data/secret/2.in", "")
        .run("verify p")
        .exits(2)
        .says("2.in has no answer");
    package("", &one)
        .link("p/data/secret/again", "..")
        .run("verify p")
        .exits(2)
        .says("loop");
}

#[test]
fn limits_come_from_the_package_or_from_domjudge() {
    let limit = |repo: &Repo| {
        repo.judge("verify p").exits(0).report["problems"][0]["time_limit_ms"].clone()
    };
    let repo = package(
        "limits: {time_multiplier: 10}",
        &[("secret/1", "spin 120", "ok")],
    );
    repo.write("p/submissions/accepted/echo.sh", "echo ok")
        .write("p/submissions/accepted/spin.c", fixture("misbehave.c"));
    assert_eq!(limit(&repo), 2000.0);
    assert_eq!(limit(repo.write("p/.timelimit", "2.5\n")), 2500.0);
    repo.write("p/domjudge-problem.ini", "timelimit = '3'\n")
        .run("verify p")
        .exits(2)
        .says(".timelimit disagrees");
    assert_eq!(limit(repo.write("p/.timelimit", "3")), 3000.0);
}

#[test]
fn legacy_subtasks_share_linked_cases_and_score_partly() {
    let repo = package(
        "type: scoring",
        &[
            ("sample/1", "b", "b"),
            ("secret/g1/1", "a", "a"),
            ("secret/g2/2", "b", "b"),
        ],
    );
    repo.link("p/data/secret/g2/1.in", "../g1/1.in")
        .link("p/data/secret/g2/1.ans", "../g1/1.ans");
    repo.write(
        "p/data/testdata.yaml",
        "on_reject: continue\ngrader_flags: ignore_sample",
    );
    repo.write(
        "p/data/secret/testdata.yaml",
        "grader_flags: first_error accept_if_any_accepted",
    );
    for (group, score) in [("g1", 30), ("g2", 70)] {
        repo.write(
            &format!("p/data/secret/{group}/testdata.yaml"),
            format!("on_reject: break\ngrader_flags: min\naccept_score: {score}"),
        );
    }
    repo.write(
        "p/submissions/partially_accepted/a.sh",
        format!("echo >> '{}'; echo a", repo.path("runs").display()),
    );
    repo.write("p/submissions/accepted/a.sh", "echo a")
        .write("p/submissions/wrong_answer/b.sh", "echo b")
        .write("p/submissions/partially_accepted/all.sh", ECHO);
    let outcome = repo.judge("verify p").exits(1);
    assert_eq!(result(&outcome, "echo.sh"), is("AC", 100.0, true));
    assert_eq!(
        result(&outcome, "partially_accepted/a.sh"),
        is("AC", 30.0, true)
    );
    assert_eq!(result(&outcome, "/accepted/a.sh"), is("AC", 30.0, false));
    assert_eq!(result(&outcome, "all.sh"), is("AC", 100.0, false));
    assert_eq!(result(&outcome, "b.sh"), is("WA", 0.0, true));
    assert_eq!(repo.read("runs").len(), 3, "the linked case is run once");
}

#[test]
fn validators_and_graders_may_bring_scripts() {
    let repo = package(
        "type: scoring\nvalidation: custom score\nvalidator_flags: 7",
        &[("secret/1", "2", ""), ("secret/2", "3", "")],
    );
    repo.write("p/output_validators/v/build", "#!/bin/sh\ncp template run")
        .write(
            "p/output_validators/v/template",
            "#!/bin/sh\necho $(($(cat) * $4)) > \"$3\"score.txt; exit 42",
        );
    repo.write(
        "p/data/secret/testdata.yaml",
        "grading: custom\ninput_validator_flags: 3",
    );
    repo.write(
        "p/graders/product.sh",
        "read v a; read v b; echo AC $((a * b))",
    )
    .write("p/input_validators/most.sh", "[ $(cat) -le $1 ] && exit 42");
    assert_eq!(
        result(&repo.judge("verify p").exits(0), "echo.sh"),
        is("AC", 294.0, true)
    );
    repo.write("p/data/secret/2.in", "4")
        .run("verify p")
        .exits(1)
        .says("2.in: invalid input");
    repo.write("p/graders/product.sh", "echo fine")
        .run("verify p")
        .exits(2)
        .says("not a verdict and a score");
}

#[test]
fn checktestdata_runs_when_it_is_installed() {
    if has("pyctd") {
        let repo = package("", &[("secret/1", "3\n", "3\n")]);
        repo.write("p/input_validators/v.ctd", "INT(1, 5) NEWLINE")
            .run("verify p")
            .exits(0)
            .says("all inputs valid");
        repo.write("p/input_validators/v.ctd", "INT(1, 2) NEWLINE")
            .run("verify p")
            .exits(1);
    }
}

pub const NEW: &str = "problem_format_version: 2025-09\n";

#[test]
fn new_groups_score_and_submissions_yaml_adds_rules() {
    let cases = [
        ("secret/a/1", "x", "x"),
        ("secret/b/1", "x", "x"),
        ("secret/b/2", "y", "y"),
        ("secret/c/1", "y", "y"),
    ];
    let repo = package(&format!("{NEW}type: [scoring]"), &cases);
    repo.write("p/data/secret/a/test_group.yaml", "max_score: 20")
        .write(
            "p/data/secret/b/test_group.yaml",
            "max_score: 50\nscore_aggregation: sum",
        );
    repo.write(
        "p/data/secret/c/test_group.yaml",
        "max_score: 30\nrequire_pass: secret/a",
    );
    repo.write("p/submissions/partial/x.sh", "echo x")
        .write("p/submissions/partial/y.sh", "echo y");
    let rules = "partial/x.sh:\n  score: 45\n  secret/a: {permitted: [AC]}\npartial/{y,z}.sh:\n  score: [20, 30]\n  secret/b: {required: [WA], score: 25}\n";
    let outcome = repo
        .write("p/submissions/submissions.yaml", rules)
        .judge("verify p")
        .exits(0);
    assert_eq!(
        [result(&outcome, "x.sh"), result(&outcome, "y.sh")],
        [is("WA", 45.0, true), is("WA", 25.0, true)]
    );
    repo.write(
        "p/submissions/submissions.yaml",
        "partial:\n  secret/b/*: {permitted: [AC]}",
    )
    .run("verify p")
    .exits(1)
    .says("only AC is permitted");
    repo.write(
        "p/submissions/submissions.yaml",
        "partial:\n  permited: [AC]",
    )
    .run("verify p")
    .exits(2)
    .says("permited");
}

#[test]
fn new_folders_hold_every_case_to_their_rule() {
    let repo = package(NEW, &[("secret/1", "x", "x"), ("secret/2", "y", "y")]);
    repo.write("p/submissions/wrong_answer/mixed.sh", "[ $(cat) = x ]")
        .run("verify p")
        .exits(1)
        .says("got RE on secret/2");
    repo.write(
        "p/submissions/submissions.yaml",
        "wrong_answer:\n  permitted: [WA, RTE]",
    )
    .run("verify p")
    .exits(0);
}

#[test]
fn cases_bring_arguments_files_and_constants() {
    let repo = package(
        &format!("{NEW}constants: {{word: hello}}"),
        &[
            ("secret/1", "", "hello from a file"),
            ("invalid_output/1", "", "a"),
        ],
    );
    repo.write("p/data/secret/1.yaml", "args: [from]")
        .write("p/data/secret/1.files/extra", "a file")
        .write("p/data/invalid_output/1.out", "b");
    repo.write(
        "p/submissions/accepted/echo.sh",
        "echo {{word}} $1; cat extra",
    )
    .write("p/data/invalid_input/1.in", "bad");
    repo.write(
        "p/input_validators/empty.sh",
        "[ -z \"$(cat)\" ] && exit 42",
    )
    .run("verify p")
    .exits(0);
    repo.write("p/data/invalid_output/1.out", "A")
        .run("verify p")
        .exits(1)
        .says("gets AC, not WA");
}

#[test]
fn programs_may_span_files_and_take_included_ones() {
    let repo = package("", &[("secret/1", "", "42")]);
    repo.write("p/submissions/accepted/echo.sh", "echo 42")
        .write(
            "p/include/c/driver.c",
            "#include <stdio.h>\nint solve(void);\nint main(void) { printf(\"%d\", solve()); }",
        );
    repo.write(
        "p/submissions/accepted/two/a.c",
        "int half(void);\nint solve(void) { return 2 * half(); }",
    )
    .write(
        "p/submissions/accepted/two/b.c",
        "int half(void) { return 21; }",
    );
    repo.judge("verify p").exits(0).has_verdicts("AC AC");
}

#[test]
fn validators_may_talk_and_ask_for_more_passes() {
    // Each pass must double its number, until that reaches the answer.
    let validator = "read n < \"$1\"; $TALK; read m; [ \"$m\" = $((n * 2)) ] || { echo 'not doubled' > \"$3\"judgemessage.txt; exit 43; }\n[ $m -lt $(cat \"$2\") ] && echo $m > \"$3\"nextpass.in; exit 42";
    for (kind, talk) in [
        ("multi-pass", "true"),
        ("[multi-pass, interactive]", "echo $n"),
    ] {
        let repo = package(
            &format!("{NEW}type: {kind}\nlimits: {{validation_passes: 3}}"),
            &[("secret/1", "1\n", "8")],
        );
        repo.write("p/output_validator/v.sh", validator.replace("$TALK", talk))
            .write("p/submissions/accepted/echo.sh", "read n; echo $((n * 2))");
        repo.write("p/submissions/wrong_answer/two.sh", "echo 2")
            .write(
                "p/submissions/submissions.yaml",
                "wrong_answer/*: {message: not doubled}",
            );
        repo.judge("verify p").exits(0).has_verdicts("AC WA");
        repo.write("p/data/secret/1.ans", "16")
            .run("verify p")
            .exits(2)
            .says("asked for pass 4");
    }
}

#[test]
fn a_misnamed_file_or_key_is_not_taken_for_an_absent_one() {
    let faults = [
        ("p/data/secret/testdata.yml", "", "rename it"),
        ("p/submissions/submissions.yml", "", "rename it"),
        ("p/data/secret/2.IN", "", "rename it"),
        (
            "p/data/secret/1.yaml",
            "input_validator_args: {absent: [a]}",
            "no such validator",
        ),
        (
            "p/submissions/submissions.yaml",
            "accepted/*: {entrypoint: absent.sh}",
            "entrypoint",
        ),
    ];
    for (file, contents, cause) in faults {
        package(NEW, &[("secret/1", "a", "a")])
            .write(file, contents)
            .run("verify p")
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_rule_is_not_met_by_what_never_happened() {
    let repo = package(
        &format!("{NEW}type: scoring"),
        &[("secret/a/1", "x", "x"), ("secret/b/1", "y", "y")],
    );
    repo.write("p/data/secret/a/test_group.yaml", "max_score: 50")
        .write(
            "p/data/secret/b/test_group.yaml",
            "max_score: 50\nrequire_pass: secret/a",
        );
    repo.write("p/submissions/rejected/z.sh", "echo z").write(
        "p/submissions/submissions.yaml",
        "rejected/*:\n  secret/b: {permitted: [AC]}",
    );
    repo.run("verify p")
        .exits(1)
        .says("must be accepted on secret/b/1");
    let repo = package(NEW, &[("secret/1", "x", "x")]);
    repo.write("p/output_validator/v.sh", "echo fine >&2; exit 42")
        .write(
            "p/submissions/submissions.yaml",
            "accepted/*: {message: fine}",
        );
    repo.run("verify p").exits(1).says("no judge message");
}

#[test]
fn a_failure_that_turns_out_needless_cuts_nothing_off() {
    let cases = [
        ("secret/a/1", "a", "a"),
        ("secret/b/1", "b", "b"),
        ("secret/c/1", "c", "c"),
    ];
    let repo = package(
        &format!("{NEW}type: scoring\nlimits: {{time_limit: 30}}"),
        &cases,
    );
    repo.write("p/data/secret/a/test_group.yaml", "max_score: 30")
        .write(
            "p/data/secret/b/test_group.yaml",
            "max_score: 30\nrequire_pass: secret/a",
        )
        .write("p/data/secret/c/test_group.yaml", "max_score: 40");
    // The crash on `b` would break the expectation, and it comes before the failure that excuses it.
    let (root, wait) = (repo.root.display(), await_file("crashed"));
    repo.write(
        "p/submissions/wrong_answer/w.sh",
        format!(
            "cd '{root}'; case $(cat) in
             a) {wait}; sleep 0.3; echo no;;
             b) touch crashed; exit 1;;
             c) echo c;; esac"
        ),
    );
    assert_eq!(
        result(&repo.judge("verify p -j 2").exits(0), "w.sh"),
        is("WA", 40.0, true)
    );
}

#[test]
fn a_time_out_that_another_group_shares_is_still_rerun_alone() {
    let repo = package(
        "type: scoring",
        &[("secret/g1/1", "a", "a"), ("secret/g1/2", "b", "b")],
    );
    repo.link("p/data/secret/g2/2.in", "../g1/2.in")
        .link("p/data/secret/g2/2.ans", "../g1/2.ans");
    repo.write(
        "p/data/secret/testdata.yaml",
        "on_reject: continue\ngrader_flags: accept_if_any_accepted",
    );
    for group in ["g1", "g2"] {
        repo.write(
            &format!("p/data/secret/{group}/testdata.yaml"),
            "on_reject: break\ngrader_flags: min",
        );
    }
    // It stalls on `b` only the first time, while `a` fails.
    let (root, wait) = (repo.root.display(), await_file("stalled"));
    repo.write(
        "p/submissions/partially_accepted/w.sh",
        format!(
            "cd '{root}'; case $(cat) in
             a) {wait}; echo no;;
             b) [ -e stalled ] || {{ touch stalled; sleep 20; }}; echo b;; esac"
        ),
    );
    assert_eq!(
        result(
            &repo.judge("verify p -j 2 --time-limit 0.5").exits(0),
            "w.sh"
        ),
        is("AC", 1.0, true)
    );
}
