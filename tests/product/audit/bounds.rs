//! The bounds that no case reaches, and the inputs that come from a spec.

use serde_json::Value;

use super::{AT_LEAST_TEN, audit, gap_inputs, problem};
use crate::harness::{Outcome, Repo, has};

const LIST_SPEC: &str = "n\na[n]\n1 <= n <= 2000\n1 <= a <= 10^6\n";

/// Prints the first of n numbers. It has no mutant.
const FIRST: &str = r#"#include <stdio.h>
int main(void) {
    int n, a;
    scanf("%d %d", &n, &a);
    printf("%d\n", a);
}
"#;

/// The problem `p`, with one small case and neither a spec nor a validator.
fn list_problem(file: &str, solution: &str) -> Repo {
    let repo = Repo::new();
    repo.write("runner.toml", "time_limit = \"20s\"\n")
        .write(&format!("problems/p/{file}"), solution)
        .case("cases/p/1", "3\n4 4 7\n", "4\n");
    repo
}

fn bounds(outcome: &Outcome) -> &[Value] {
    outcome.report["problems"][0]["bounds"].as_array().unwrap()
}

fn bound_names(outcome: &Outcome) -> Vec<&str> {
    let names = bounds(outcome).iter().map(|one| one["bound"].as_str());
    let mut names: Vec<&str> = names.flatten().collect();
    names.sort_unstable();
    names
}

#[test]
fn saving_adds_a_few_cases_that_reach_every_bound_of_the_spec() {
    let repo = list_problem("main.c", FIRST);
    repo.write("problems/p/input.spec", LIST_SPEC);
    repo.run("verify --strict").exits(1);
    audit(&repo, "--strict").exits(1);
    let outcome = audit(&repo, "")
        .exits(0)
        .says("no case has n = 2000 (only 3 to 3)");
    assert_eq!(
        bound_names(&outcome),
        ["a = 1", "a = 10^6", "n = 1", "n = 2000"]
    );
    assert!(!repo.path("cases/p/audit").exists());

    audit(&repo, "--save --strict").exits(0);
    for case in ["cases/p/audit/1", "cases/p/audit/2"] {
        let input = repo.read(&format!("{case}.in"));
        let first = input.split_whitespace().nth(1).unwrap();
        assert_eq!(repo.read(&format!("{case}.out")), format!("{first}\n"));
    }
    assert!(!repo.path("cases/p/audit/3.in").exists());
    repo.run("verify --strict").exits(0);
    assert!(bounds(&audit(&repo, "--strict").exits(0)).is_empty());
}

#[test]
fn a_solution_that_cannot_be_mutated_still_answers_each_group() {
    if !has("node") {
        return;
    }
    let code = "console.log(require('fs').readFileSync(0, 'utf8').split(/\\s/)[1])\n";
    let repo = list_problem("main.js", code);
    let spec = format!("{LIST_SPEC}[small]\nn <= 10\n");
    repo.write("problems/p/input.spec", spec)
        .case("cases/p/small/1", "2\n5 6\n", "5\n");
    audit(&repo, "--save").exits(0).says("it has no mutants");
    assert!(repo.read("cases/p/small/audit/1.in").starts_with("10\n"));
    repo.run("verify --strict").exits(0);
}

#[test]
fn a_bound_that_gets_no_case_is_explained() {
    let crashing = FIRST.replace("    printf", "    if (n / 1000) return 3;\n    printf");
    let repo = list_problem("main.c", &crashing);
    let settings = "[problems.p]\nvalidator = \"validate\"\n";
    repo.write("problems/p/input.spec", LIST_SPEC)
        .write("runner.toml", settings)
        .script("validate", r#"read n; [ "$n" != 1 ]"#);
    let outcome = audit(&repo, "--save").exits(1);
    for bound in bounds(&outcome) {
        let obstacle = bound["obstacle"].as_str().unwrap_or_default();
        match bound["bound"].as_str().unwrap() {
            "n = 1" => assert!(obstacle.contains("validator"), "{bound}"),
            "n = 2000" => assert!(obstacle.contains("gets RE"), "{bound}"),
            _ => assert!(bound["saved_as"].is_string(), "{bound}"),
        }
        assert_eq!(bound["is_gap"], bound["bound"] == "n = 2000");
    }
    assert_eq!(bounds(&outcome).len(), 4);
    repo.run("verify").exits(0);
}

#[test]
fn without_a_spec_only_the_bounds_that_the_validator_shows_count() {
    let validator = r#"#include <stdio.h>
int main(void) {
    long long n, a;
    if (scanf("%lld", &n) != 1 || n < 1 || n > 3000) return 1;
    while (n--) if (scanf("%lld", &a) != 1 || a < 2) return 1;
    return getchar() != '\n' || getchar() != EOF;
}
"#;
    let repo = list_problem("main.c", FIRST);
    repo.write("runner.toml", "[problems.p]\nvalidator = \"validate.c\"\n")
        .write("validate.c", validator)
        .case("cases/p/2", "5\n9 3 8 30 5\n", "9\n");
    // The validator sets no upper limit on the values.
    let outcome = audit(&repo, "--strict").exits(1);
    assert_eq!(bound_names(&outcome), ["a = 2", "n = 1", "n = 3000"]);
    audit(&repo, "--save").exits(0);
    audit(&repo, "--strict").exits(0);
}

#[test]
fn a_spec_is_trusted_and_a_gap_is_saved_in_a_group_that_it_obeys() {
    let repo = problem("p/main.c", AT_LEAST_TEN);
    let spec = "n\n0 <= n <= 11\n[small]\nn <= 9\n[large]\n10 <= n\n";
    std::fs::remove_dir_all(repo.path("cases/p/sample")).unwrap();
    repo.write("problems/p/input.spec", spec)
        .write("validate.c", "int main(void) { return 0; }\n")
        .case("cases/p/small/1", "9\n", "0\n")
        .case("cases/p/large/1", "11\n", "1\n");
    assert_eq!(gap_inputs(&audit(&repo, "--save").exits(1)), ["10"]);
    assert_eq!(repo.read("cases/p/large/audit/1.in"), "10\n");
    repo.run("verify --strict").exits(0);
}
