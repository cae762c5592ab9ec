//! What each case is for.

use serde_json::json;

use super::{AT_LEAST_TEN, audit, mutants, problem};

#[test]
fn it_shows_which_cases_are_needed() {
    let repo = problem("p/main.c", AT_LEAST_TEN);
    let wrong = "problems/p/submissions/wrong_answer";
    repo.case("cases/p/ten", "10\n", "1\n")
        .write(&format!("{wrong}/nine.c"), AT_LEAST_TEN.replace("10", "9"))
        .write(
            &format!("{wrong}/never.c"),
            AT_LEAST_TEN.replace("10", "99"),
        );
    let outcome = audit(&repo, "")
        .exits(0)
        .says("nothing that others miss\n    sample/2\n");
    let cases = &outcome.report["problems"][0]["cases"];
    let [nine] = &cases[0]["alone_catches"].as_array().unwrap()[..] else {
        panic!("{cases}");
    };
    assert!(nine.as_str().unwrap().ends_with("nine.c"));
    assert_eq!(cases[1], json!({"name": "sample/2", "alone_catches": []}));
    assert_eq!(
        cases[2],
        json!({"name": "ten", "alone_catches": ["main.c:5"]})
    );
}

#[test]
fn mutants_that_do_not_compile_or_change_nothing_are_dropped() {
    let more = "_Static_assert(sizeof(long long) == 8, \"\");\n_Static_assert(1 < 2, \"\");\n";
    let repo = problem("p.c", &format!("{more}{AT_LEAST_TEN}"));
    let outcome = audit(&repo, "").exits(1);
    assert_eq!(mutants(&outcome, "not_compiled")[0]["line"], 1);
    assert_eq!(mutants(&outcome, "same_binary")[0]["line"], 2);
}

#[test]
fn a_case_that_fits_an_easier_subtask_is_named() {
    let repo = problem("p.c", AT_LEAST_TEN);
    let settings = r#"[problems.p]
validator = "validate"
[problems.p.groups.small]
points = 30
validator_args = ["20"]
[problems.p.groups.large]
points = 70
validator_args = ["1000"]
"#;
    repo.write("runner.toml", settings)
        .script(
            "validate",
            r#"read n; [ "$n" -ge 0 ] && [ "$n" -le "${1:-1000}" ]"#,
        )
        .case("cases/p/small/1", "10\n", "1\n")
        .case("cases/p/large/1", "15\n", "1\n");
    let fits = json!([{"case": "large/1", "subtask": "large", "fits": "small"}]);
    let outcome = audit(&repo, "").exits(0).says("large/1 fits small");
    assert_eq!(outcome.report["problems"][0]["subtask_fits"], fits);

    repo.case("cases/p/large/2", "900\n", "1\n");
    let outcome = audit(&repo, "").exits(0);
    assert_eq!(outcome.report["problems"][0]["subtask_fits"], fits);

    repo.script("validate", r#"read n; [ "$n" -ge 0 ] && [ "$n" -le 1000 ]"#);
    audit(&repo, "")
        .says("does not tell the subtasks apart")
        .never_says("fits small");
}

#[test]
fn cases_that_catch_nothing_are_not_listed_if_most_are_like_that() {
    let outcome = audit(&problem("p.c", AT_LEAST_TEN), "").never_says("others miss");
    let cases = outcome.report["problems"][0]["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 2);
}

#[test]
fn a_gap_whose_mutant_has_left_the_cache_is_proved_again() {
    let repo = problem("p.c", AT_LEAST_TEN);
    let mutant_file = || {
        let outcome = audit(&repo, "").exits(1);
        let gap = &mutants(&outcome, "gap")[0]["gap"];
        gap["mutant_file"].as_str().unwrap().to_owned()
    };
    std::fs::remove_file(repo.path(&mutant_file())).unwrap();
    assert!(repo.read(&mutant_file()).contains("n > 10"));
}
