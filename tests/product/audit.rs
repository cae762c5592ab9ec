//! `audit`: what it proves, and above all what it must not claim.

mod bounds;
mod cases;
mod targets;

use serde_json::Value;

use crate::harness::{Outcome, Repo, has, has_sandbox};

/// Accepts one integer from 0 to a billion.
const VALIDATOR: &str = r#"#include <stdio.h>
int main(void) {
    long long n;
    if (scanf("%lld", &n) != 1 || n < 0 || n > 1000000000) return 1;
    return getchar() != '\n' || getchar() != EOF;
}
"#;

/// Prints 1 for a number from 10 on, and otherwise 0. Its only mutant is wrong at 10 alone.
const AT_LEAST_TEN: &str = r#"#include <stdio.h>
int main(void) {
    int n;
    scanf("%d", &n);
    printf("%d\n", n >= 10);
}
"#;

/// The problem `p`, with a validator, and cases that `AT_LEAST_TEN` and its mutant pass.
fn problem(file: &str, solution: &str) -> Repo {
    let repo = Repo::new();
    repo.write(
        "runner.toml",
        "time_limit = \"20s\"\n[problems.p]\nvalidator = \"validate.c\"\n",
    )
    .write("validate.c", VALIDATOR)
    .write(&format!("problems/{file}"), solution)
    .case("cases/p/sample/1", "9\n", "0\n")
    .case("cases/p/sample/2", "11\n", "1\n");
    repo
}

/// A source that is not in the cache, which all tests share.
fn unbuilt(repo: &Repo) -> String {
    repo.path("").display().to_string()
}

fn audit(repo: &Repo, arguments: &str) -> Outcome {
    repo.judge(&format!("audit --time 20m {arguments}"))
}

fn mutants<'a>(outcome: &'a Outcome, fate: &str) -> Vec<&'a Value> {
    let all = outcome.report["problems"][0]["mutants"].as_array().unwrap();
    all.iter().filter(|one| one["fate"] == fate).collect()
}

/// The first line of the input of each gap.
fn gap_inputs(outcome: &Outcome) -> Vec<&str> {
    let gaps = mutants(outcome, "gap").into_iter();
    gaps.map(|one| one["gap"]["input"]["lines"][0].as_str().unwrap())
        .collect()
}

#[test]
fn a_gap_is_proved_and_saving_it_closes_it() {
    let repo = problem("p.c", AT_LEAST_TEN);
    let outcome = audit(&repo, "")
        .exits(1)
        .says("n > 10")
        .says("1 gap proved");
    assert_eq!(gap_inputs(&outcome), ["10"]);
    let gap = &mutants(&outcome, "gap")[0]["gap"];
    assert_eq!(gap["answer"]["lines"][0], "1");
    assert_eq!(gap["output"]["lines"][0], "0");
    assert!(!repo.path("cases/p/audit").exists());

    audit(&repo, "--save")
        .exits(1)
        .says("saved as cases/p/audit/1.in");
    assert_eq!(repo.read("cases/p/audit/1.in"), "10\n");
    assert_eq!(repo.read("cases/p/audit/1.out"), "1\n");
    assert_eq!(repo.read("problems/p.c"), AT_LEAST_TEN);
    let outcome = audit(&repo, "--save").exits(0).says("no gap proved");
    assert_eq!(mutants(&outcome, "caught")[0]["only_caught_by"], "audit/1");
}

#[test]
fn an_overflow_is_found_and_shrunk_to_where_it_starts() {
    let square = "#include <stdio.h>\nint main(void) {\nint n; scanf(\"%d\", &n);\nprintf(\"%.0f\\n\", 1.0 * (1LL * n * n));\n}\n";
    let repo = problem("p.c", square);
    repo.case("cases/p/sample/1", "9\n", "81\n")
        .case("cases/p/sample/2", "11\n", "121\n");
    let outcome = audit(&repo, "").exits(1).says("too narrow");
    // The square root of 2^31 is 46340.95.
    assert_eq!(gap_inputs(&outcome), ["46341"]);
}

#[test]
fn a_mutant_that_differs_only_on_invalid_inputs_is_no_gap() {
    let guarded = AT_LEAST_TEN.replace("    printf", "    if (n == -1) return 3;\n    printf");
    let repo = problem("p.c", &guarded);
    repo.case("cases/p/edge", "10\n", "1\n");
    let outcome = audit(&repo, "").exits(0).says("1 unproved survivor");
    assert_eq!(mutants(&outcome, "unproved")[0]["line"], 5);
}

#[test]
fn with_no_validator_to_trust_only_what_a_generator_prints_is_valid() {
    let repo = problem("p/main.c", AT_LEAST_TEN);
    repo.write("validate.c", "int main(void) { return 0; }\n");
    audit(&repo, "").exits(0).says("accepts junk");
    repo.write("runner.toml", "");
    audit(&repo, "").exits(0).says("no gap can be proved");
    audit(&repo, "--strict").exits(1);

    let generator = "#include <stdio.h>\n#include <stdlib.h>\nint main(int c, char **v) { printf(\"%d\\n\", atoll(v[1]) / 1000 == 7 ? atoi(v[1]) % 7 + 8 : 3); }\n";
    let settings =
        "[problems.p]\nreference = \"right.c\"\n[problems.p.generate]\nmade = \"gen.c {seed}\"\n";
    repo.write("gen.c", generator)
        .write("right.c", AT_LEAST_TEN)
        .write("runner.toml", settings);
    let outcome = audit(&repo, "").exits(1).says("from gen.c 7");
    assert_eq!(gap_inputs(&outcome), ["10"]);
}

#[test]
fn nothing_is_proved_where_the_solution_is_not_to_be_trusted() {
    // This one is wrong at 10, where its mutant is right.
    let repo = problem("p/main.c", &AT_LEAST_TEN.replace(">=", ">"));
    repo.write("problems/p/submissions/accepted/right.c", AT_LEAST_TEN);
    let outcome = audit(&repo, "").exits(1).says("disagree on");
    assert!(mutants(&outcome, "gap").is_empty());

    // This one has another answer at 10 in each run.
    let unsteady = AT_LEAST_TEN.replace("n >= 10", "(n >= 10) + (n == 10) * getpid()");
    let repo = problem("p.c", &format!("#include <unistd.h>\n{unsteady}"));
    let outcome = audit(&repo, "").exits(0);
    assert_eq!(mutants(&outcome, "unproved").len(), 1);

    repo.case("cases/p/wrong", "3\n", "7\n");
    audit(&repo, "").exits(2).says("gets WA on wrong");
}

#[test]
fn a_reference_that_disagrees_is_a_gap_even_where_no_mutant_differs() {
    let repo = problem(
        "p.c",
        &AT_LEAST_TEN.replace("n >= 10", "n / 10 != 0 & n != 777"),
    );
    repo.write(
        "runner.toml",
        repo.read("runner.toml") + "reference = \"right.c\"\n",
    )
    .write("right.c", AT_LEAST_TEN);
    let outcome = audit(&repo, "").exits(1).says("1 gap proved");
    let input = &outcome.report["problems"][0]["disagreements"][0]["input"];
    assert_eq!(repo.read(input.as_str().unwrap()), "777\n");
}

#[test]
fn a_wrong_submission_that_passes_gets_a_case() {
    let repo = problem("p/main.c", AT_LEAST_TEN);
    let wrong = AT_LEAST_TEN.replace("n >= 10", "n >= 10 && n % 7");
    repo.write("problems/p/submissions/wrong_answer/sevens.c", wrong)
        .case("cases/p/ten", "10\n", "1\n");
    repo.run("verify").exits(1);
    audit(&repo, "--save").exits(1).says("is meant to fail");
    let n: u32 = repo.read("cases/p/audit/1.in").trim().parse().unwrap();
    assert!(n >= 10 && n.is_multiple_of(7), "{n}");
    repo.run("verify").exits(0);
}

#[test]
fn the_ends_of_a_binary_search_are_put_to_the_test() {
    let search = "#include <stdio.h>\nint main(void) {\nint n; scanf(\"%d\", &n);\nint lo = 0, hi = 99;\nwhile (lo != hi) n * 2 - lo - hi > 0 ? lo++ : hi--;\nprintf(\"%d\\n\", lo);\n}\n";
    let repo = problem("p/main.c", search);
    repo.write("problems/p/input.spec", "n\n0 <= n <= 99\n")
        .case("cases/p/sample/1", "9\n", "9\n")
        .case("cases/p/sample/2", "11\n", "11\n");
    assert_eq!(gap_inputs(&audit(&repo, "").exits(1)), ["0", "99"]);
}

#[test]
fn a_mutant_that_is_slow_but_passes_is_not_caught() {
    let shortcut = "if (n) return printf(\"%d\\n\", n / 10), 0;";
    let wait = "while (clock() / (CLOCKS_PER_SEC / 2) == 0) {}";
    let code = AT_LEAST_TEN
        .replace("printf", &format!("{shortcut}\n{wait}\nprintf"))
        .replace("n >= 10", "n / 10");
    let repo = problem("p.c", &format!("#include <time.h>\n{code}"));
    repo.write("runner.toml", "time_limit = \"20s\"\n");
    let outcome = audit(&repo, "").exits(0);
    assert_eq!(mutants(&outcome, "unproved")[0]["line"], 6);
}

#[test]
fn a_build_that_outlasts_the_time_is_kept_for_the_next_audit() {
    let repo = problem("p/main.slow", "");
    let language = "[languages.slow]\nextensions = ['slow']\ncompile = 'sleep 3'\nrun = 'echo 0'\n";
    repo.write("runner.toml", language)
        .write("problems/p/main.slow", unbuilt(&repo))
        .write("problems/p/input.spec", "n\n9 <= n <= 11\n")
        .case("cases/p/sample/2", "11\n", "0\n");
    assert_eq!(repo.judge("audit --time 2s").report["complete"], false);
    assert_eq!(repo.judge("audit --time 2s").report["complete"], true);
}

#[test]
fn an_output_that_the_checker_accepts_is_no_gap() {
    let repo = problem("p.c", AT_LEAST_TEN);
    let checker = r#"read n < "$1"; [ "$n" = 10 ] || cmp -s "$2" "$3""#;
    repo.script("check", checker);
    let outcome = audit(&repo, "--checker check").exits(0);
    assert_eq!(mutants(&outcome, "unproved").len(), 1);
}

#[test]
fn an_endless_loop_is_proved_under_the_whole_limit() {
    let looping = "#include <stdio.h>\nint main(void) {\nvolatile int n; scanf(\"%d\", (int *)&n);\nif (n == 10) n = 11;\nfor (unsigned i = 4000000000; n == 10 && i; i--) n = n * n % 30;\nprintf(\"%d\\n\", n / 11 != 0);\n}\n";
    let repo = problem("p.c", looping);
    let slow = "[languages.slow]\nextensions = ['slow']\ncompile = 'sleep 5'\nrun = 'true'\n";
    repo.write("runner.toml", repo.read("runner.toml") + slow);
    let outcome = audit(&repo, "--time-limit 0.5s").exits(1);
    assert_eq!(mutants(&outcome, "gap")[0]["gap"]["verdict"], "TLE");
    assert_eq!(gap_inputs(&outcome), ["10"]);

    // The gap is still known when a new submission, which is slow to build, takes all the time.
    repo.write(
        "problems/p/submissions/wrong_answer/new.slow",
        unbuilt(&repo),
    );
    let resumed = repo.judge("audit --time 4s --time-limit 0.5s").exits(1);
    assert_eq!(resumed.report["complete"], false);
    assert_eq!(gap_inputs(&resumed), ["10"]);
}

#[test]
fn it_goes_on_from_where_it_stopped_and_ends_alike_for_any_jobs() {
    let solution = AT_LEAST_TEN.replace("n >= 10", "n >= 10 && n < 2000000000 && n <= 1000000000");
    let repo = problem("p.c", &solution);
    let log = repo.path("log");
    let logging = format!("long long n; fputc('.', fopen({log:?}, \"a\"));");
    repo.write("validate.c", VALIDATOR.replace("long long n;", &logging));
    let stopped = repo.judge("audit --time 1ms").says("unfinished");
    assert_eq!(stopped.report["complete"], false);
    repo.judge("audit --time 500ms");

    let resumed = audit(&repo, "-j 3").exits(1);
    assert_eq!(resumed.report["complete"], true);
    let asked = repo.read("log").len();
    let again = audit(&repo, "").exits(1);
    assert_eq!(repo.read("log").len(), asked);
    assert_eq!(again.report["problems"], resumed.report["problems"]);

    let fresh = audit(&repo, "--fresh -j 1").exits(1);
    assert!(repo.read("log").len() > asked);
    assert_eq!(fresh.report["problems"], resumed.report["problems"]);
}

#[test]
fn an_audit_with_a_checker_is_remembered_until_a_file_that_was_read_changes() {
    let repo = problem("p.c", AT_LEAST_TEN);
    let (log, lenient) = (repo.path("log"), repo.path("lenient"));
    let logging = format!("long long n; fputc('.', fopen({log:?}, \"a\"));");
    let checker = format!(r#"read n < "$1"; [ -e {lenient:?} -a "$n" = 10 ] || cmp -s "$2" "$3""#);
    repo.write("validate.c", VALIDATOR.replace("long long n;", &logging))
        .script("check", &checker);
    let first = audit(&repo, "--checker check").exits(1);
    let asked = repo.read("log").len();
    let again = audit(&repo, "--checker check").exits(1);
    assert_eq!(repo.read("log").len(), asked);
    assert_eq!(again.report["problems"], first.report["problems"]);

    repo.write("lenient", "");
    let outcome = audit(&repo, "--checker check").exits(0);
    assert_eq!(mutants(&outcome, "unproved").len(), 1);
}

#[test]
fn mutants_are_confined() {
    if !has_sandbox() {
        return;
    }
    let repo = problem("p.c", "");
    let mark = repo.path("mark");
    let code = format!(
        "#include <stdio.h>\nint main(void) {{\nint n; scanf(\"%d\", &n);\nif (n) return printf(\"%d\\n\", n / 10 != 0), 0;\nfopen({mark:?}, \"w\");\n}}\n"
    );
    repo.write("problems/p.c", code);
    audit(&repo, "").exits(0);
    assert!(!mark.exists());
    audit(&repo, "--no-sandbox").exits(0);
    assert!(mark.exists());
}

#[test]
fn the_page_keeps_the_source_as_text_and_no_report_replaces_it() {
    let repo = problem("p.c", &format!("// <script>\x1b[0m\n{AT_LEAST_TEN}"));
    for _ in 0..2 {
        repo.run("audit --time 20m --html a.html --json a.json")
            .exits(1);
    }
    let page = repo.read("a.html");
    assert!(page.contains(r"// \u003cscript>\\x1b[0m") && !page.contains("// <script>"));
    repo.run("audit --html problems/p.c")
        .exits(2)
        .says("is left as it is");
}

#[test]
fn a_solution_that_cannot_be_mutated_is_refused() {
    if has("node") {
        let repo = problem("p.js", "console.log(0)\n");
        audit(&repo, "")
            .exits(2)
            .says("C, C++, Rust, Python or Java");
    }
}

#[test]
fn a_long_source_is_reported_by_its_changed_lines() {
    let unused = "if (a < b) x = y;\n".repeat(5000);
    let repo = problem("p.c", &format!("#if 0\n{unused}#endif\n{AT_LEAST_TEN}"));
    let outcome = repo.judge("audit --time 1s");
    let all = outcome.report["problems"][0]["mutants"].as_array().unwrap();
    assert_eq!(all.len(), 10_001);
    let first = all.iter().find(|one| one["line"] == 2).unwrap();
    let change = serde_json::json!({
        "line": 2, "before": "if (a < b) x = y;", "after": "if (0) x = y;",
    });
    assert_eq!(first["changes"], Value::Array(vec![change]));
}

#[test]
fn a_very_long_line_is_reported_by_the_part_that_is_changed() {
    let padding = format!("/* {} */", "long ".repeat(200));
    let code = AT_LEAST_TEN.replace("n >= 10", &format!("{padding} n >= 10 {padding}"));
    let outcome = audit(&problem("p.c", &code), "").exits(1);
    let change = &mutants(&outcome, "gap")[0]["changes"][0];
    let [before, after] = ["before", "after"].map(|side| change[side].as_str().unwrap());
    assert!(
        before.contains("*/ n >= 10 /*") && before.len() < 100,
        "{before}"
    );
    assert_eq!(after, before.replace(">=", ">"));
}
