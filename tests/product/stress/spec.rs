//! `runner stress` with an input spec in place of a generator, and what it saves without one.

use super::{GENERATOR, SPEC, failing_seed, summing};
use crate::harness::Repo;

fn beside(solution: &str, reference: &str) -> Repo {
    let repo = Repo::new();
    repo.write("a/main.c", summing(solution))
        .write("a/brute.c", summing(reference))
        .write("a/input.spec", SPEC);
    repo
}

/// The inputs that were saved.
fn saved(repo: &Repo) -> Vec<String> {
    let files = repo
        .path("a/test")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let inputs = files.filter(|path| path.extension().unwrap() == "in");
    inputs
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect()
}

#[test]
fn a_failure_is_found_with_no_generator_and_is_the_same_at_any_number_of_jobs() {
    let first_lines = [1, 4].map(|jobs| {
        let repo = beside("sum += large >= 2;", "");
        let outcome = repo
            .run(&format!("stress a/main.c -j {jobs}"))
            .exits(1)
            .says("the inputs come from a/input.spec");
        assert_eq!(saved(&repo), ["2\n998 998\n"]);
        repo.judge("run a").exits(1).has_verdicts("WA");
        outcome.stdout.split(':').next().unwrap().to_owned()
    });
    assert_eq!(first_lines[0], first_lines[1]);
}

#[test]
fn further_constraints_and_a_validator_both_narrow_the_inputs() {
    let repo = beside("sum += large >= 2;", "");
    repo.run("stress a/main.c --runs 200 --with 'a < 998'")
        .exits(0)
        .says("200 runs");
    repo.run("stress a/main.c --with 'n > 200'")
        .exits(2)
        .says("no input satisfies");
    repo.script("odd.sh", "read n; [ $((n % 2)) = 1 ]")
        .write("runner.toml", "validator = 'odd.sh'");
    repo.run("stress a/main.c --runs 30")
        .exits(0)
        .says("seeds gave no valid input");
    repo.run("stress a/main.c").exits(1);
    assert!(saved(&repo)[0].starts_with("3\n"));
}

#[test]
fn a_reference_that_cannot_cope_is_spared_and_a_crash_at_full_size_is_still_found() {
    let slow = "for (volatile long i = 0; n > 12 && i < 9000000000; i++);";
    let repo = beside("if (n == 200) abort();", slow);
    let stress = "stress a/main.c --time-limit 200ms --seed 975";
    repo.run(&format!("{stress} --runs 10"))
        .exits(0)
        .says("warning: the reference could not answer");
    repo.run(&format!("{stress} --runs 26"))
        .exits(1)
        .says("fails with RE")
        .says("no expected output yet");
    assert_eq!(saved(&repo), [format!("200\n{}1\n", "1 ".repeat(199))]);
}

#[test]
fn a_reference_that_fails_on_a_small_input_is_an_error() {
    let repo = beside("", "if (n == 4) abort();");
    repo.run("stress a/main.c")
        .exits(2)
        .says("the reference a/brute.c failed")
        .says("the input, from the spec");
}

#[test]
fn a_generator_s_inputs_must_fit_the_spec() {
    let repo = beside("", "");
    repo.write("a/gen.c", GENERATOR)
        .write("a/input.spec", SPEC.replace("200", "100"));
    repo.run("stress a/main.c")
        .exits(2)
        .says("the generator's input is invalid (line 1, column 1: n = 200 breaks");
}

#[test]
fn with_nothing_to_check_it_by_the_shrunk_input_is_only_shown() {
    let repo = beside("sum += large >= 2;", "");
    std::fs::remove_file(repo.path("a/input.spec")).unwrap();
    repo.write("a/gen.c", GENERATOR);
    repo.run("stress a/main.c")
        .exits(1)
        .says("2 | 998 998")
        .says(&format!(
            "the generator's own input, a/test/stress-seed-{}.in",
            failing_seed()
        ));
    let [input] = &saved(&repo)[..] else {
        panic!("one input is saved");
    };
    assert_eq!(input.split_whitespace().count(), 201);
    repo.judge("run a").exits(1).has_verdicts("WA");
}

/// The generator states the sum of its list, which no proposal says.
#[test]
fn a_case_that_is_saved_unchecked_keeps_a_rule_that_nothing_states() {
    let repo = Repo::new();
    repo.script("a/gen.sh", "echo 3 $((6 + $1)); echo 1 5 $1")
        .script("a/brute.sh", "read n total; echo $total")
        .write(
            "a/main.c",
            "int puts(const char *); int main(void) { puts(\"0\"); }",
        );
    repo.run("stress a/main.c").exits(1);
    assert_eq!(saved(&repo), ["3 7\n1 5 1\n"]);
}
