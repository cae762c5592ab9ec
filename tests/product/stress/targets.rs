//! `runner stress` in each layout, and with the programs that it finds for itself.

use super::{GENERATOR, SPEC, failing_seed, repo, saved, summing};
use crate::harness::Repo;

const FAULT: &str = "sum += large >= 2;";
const SMALLEST: &str = "2\n998 998\n";

/// A folder with a wrong solution, a generator and a slow solution.
fn beside(solution: &str, folder: &str) -> Repo {
    let repo = Repo::new();
    let _ = std::fs::remove_file(repo.path("runner.toml"));
    repo.write(&format!("{folder}/{solution}"), summing(FAULT))
        .write(&format!("{folder}/gen.c"), GENERATOR)
        .write(&format!("{folder}/input.spec"), SPEC)
        .write(&format!("{folder}/brute.c"), summing(""));
    repo
}

fn files_in(repo: &Repo, folder: &str) -> Vec<String> {
    let entries = repo.path(folder).read_dir().unwrap();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn the_seed_goes_last_unless_the_arguments_place_it() {
    let repo = repo("sum++;");
    repo.script("two words.sh", "echo 1; echo $1");
    repo.script("sizes.sh", "echo 2; echo $1 $2");
    for (generator, seed, input) in [
        ("two words.sh", 3, "1\n3\n"),
        ("sizes.sh 70", 4, "2\n70 4\n"),
        ("sizes.sh 1{seed} 70", 5, "2\n15 70\n"),
    ] {
        let flags = format!("--reference ref.c --shrink-time 0 --seed {seed}");
        repo.run(&format!("stress sum --generator '{generator}' {flags}"))
            .exits(1);
        assert_eq!(
            repo.read(&format!("cases/sum/stress/seed-{seed}.in")),
            input
        );
    }
    std::fs::remove_file(repo.path("problems/sum.spec")).unwrap();
    repo.run("stress sum")
        .exits(2)
        .says("name one with --generator");
}

#[test]
fn a_lone_source_gets_a_folder_of_cases_and_nothing_else() {
    let repo = beside("main.c", "a");
    repo.run("stress a/main.c")
        .exits(1)
        .says("the generator is `a/gen.c {seed}`")
        .says("the reference is a/brute.c");
    let case = format!("a/test/stress-seed-{}", failing_seed());
    assert_eq!(repo.read(&format!("{case}.in")), SMALLEST);
    assert_eq!(repo.read(&format!("{case}.out")), "1996\n");
    assert_eq!(
        files_in(&repo, "a"),
        ["brute.c", "gen.c", "input.spec", "main.c", "test"]
    );
    repo.judge("run a").exits(1).has_verdicts("WA WA");
}

#[test]
fn a_failure_is_saved_in_a_folder_that_is_a_link() {
    let repo = beside("main.c", "a");
    repo.case("real/1", "1\n5\n", "5\n")
        .link("a/test", "../real");
    repo.run("stress a/main.c").exits(1);
    let saved = format!("real/stress-seed-{}.in", failing_seed());
    assert_eq!(repo.read(&saved), SMALLEST);
}

#[test]
fn cph_gets_the_case_in_its_own_file_once() {
    let repo = beside("a.c", "round");
    let file = "round/.cph/.a.c_0.prob";
    repo.write(
        file,
        r#"{"name":"A","tests":[{"id":1,"input":"1\n5\n","output":"5\n"}]}"#,
    );
    for _ in 0..2 {
        repo.run("stress round/a.c").exits(1);
    }
    let document: serde_json::Value = serde_json::from_str(&repo.read(file)).unwrap();
    assert_eq!(document["tests"][1]["input"], SMALLEST);
    repo.judge("run round/a.c").exits(1).has_verdicts("AC WA");
}

#[test]
fn without_a_reference_only_crashes_count() {
    let repo = repo("sum++; if (large >= 2) abort();");
    for _ in 0..2 {
        repo.run("stress sum --generator gen.c")
            .exits(1)
            .says(&format!("seed {} fails with RE", failing_seed()))
            .says("no expected output yet");
    }
    assert_eq!(saved(&repo, ".in"), SMALLEST);
    assert_eq!(files_in(&repo, "cases/sum/stress").len(), 2);
    repo.write("problems/sum.c", summing(""));
    repo.run("bless sum").exits(0);
    assert_eq!(saved(&repo, ".out"), "1996\n");
}

#[test]
fn a_case_that_was_saved_without_a_reference_gets_its_answer_later() {
    let repo = repo("if (large >= 2) abort();");
    repo.run("stress sum --generator gen.c").exits(1);
    repo.run(super::STRESS).exits(1);
    assert_eq!(saved(&repo, ".out"), "1996\n");
    assert_eq!(files_in(&repo, "cases/sum/stress").len(), 4);
}

#[test]
fn a_problem_lends_its_own_generator_and_reference() {
    let repo = repo(FAULT);
    let settings =
        "[problems.sum]\nreference = 'ref.c'\n[problems.sum.generate]\nrandom = 'gen.c {seed}'\n";
    repo.write("runner.toml", settings);
    repo.run("stress sum").exits(1);
    assert_eq!(saved(&repo, ".in"), SMALLEST);
}

#[test]
fn a_package_is_judged_by_its_own_rules() {
    let repo = Repo::new();
    let wrong = summing("sum += large >= 2 ? 9 : 1;");
    repo.write(
        "p/problem.yaml",
        "name: Sum\nvalidator_flags: float_absolute_tolerance 1.5\n",
    )
    .write("p/input.spec", SPEC)
    .write("p/data/secret/1.in", "1\n5\n")
    .write("p/data/secret/1.ans", "5\n")
    .write("p/submissions/accepted/right.c", summing(""))
    .write("p/submissions/wrong_answer/wrong.c", wrong)
    .write("gen.c", GENERATOR);
    let stress = "stress p/submissions/wrong_answer/wrong.c --generator gen.c";
    repo.run(stress)
        .exits(1)
        .says("the reference is p/submissions/accepted/right.c");
    let case = format!("p/data/secret/stress-seed-{}", failing_seed());
    assert_eq!(repo.read(&format!("{case}.in")), SMALLEST);
    assert_eq!(repo.read(&format!("{case}.ans")), "1996\n");

    // A validator that this machine cannot run does not stop the search.
    let missing =
        "[languages.rare]\nextensions = ['rare']\ntool = 'no-such-tool'\nrun = '{tool} {source}'";
    repo.write("runner.toml", missing)
        .write("p/input_validators/v.rare", "");
    repo.run(stress).exits(1).says("fails with WA");
}

#[test]
fn a_package_of_generated_cases_is_left_as_it_is() {
    let repo = Repo::new();
    let list = "solution: /submissions/accepted/right.c\ndata:\n  secret:\n    data:\n      - random: gen.c {seed}\n";
    repo.write("p/problem.yaml", "name: Sum\n")
        .write("p/generators/generators.yaml", list)
        .write("p/generators/gen.c", GENERATOR)
        .write("p/submissions/accepted/right.c", summing(""))
        .write("p/submissions/wrong_answer/wrong.c", summing(FAULT));
    repo.run("stress p/submissions/wrong_answer/wrong.c")
        .exits(1)
        .says("998 998")
        .says("this one is in the cache");
    assert_eq!(
        files_in(&repo, "p"),
        ["generators", "problem.yaml", "submissions"]
    );
}

#[test]
fn an_exact_answer_with_crlf_passes_the_program_that_wrote_it() {
    let repo = repo("");
    let with_crlf = |fault| summing(fault).replace("%d\\n", "%d\\r\\n");
    repo.write("runner.toml", "compare = 'exact'\n")
        .write("ref.c", with_crlf(""))
        .write("problems/sum.c", with_crlf(FAULT));
    repo.run(super::STRESS)
        .exits(1)
        .says(&format!("seed {} fails", failing_seed()));
    assert_eq!(saved(&repo, ".out"), "1996\r\n");
    repo.write("problems/sum.c", with_crlf(""));
    repo.judge("run").exits(0);
}

#[test]
fn an_input_that_keeps_its_size_is_said_to_be_simplified() {
    let repo = Repo::new();
    let crashing =
        "#include <stdio.h>\nint main(void) { int n = 0; scanf(\"%d\", &n); return n >= 3; }";
    repo.write("main.c", crashing)
        .script("gen", "echo $((9 - $1 % 8))");
    repo.run("stress main.c --generator gen")
        .exits(1)
        .says("simplified the input of 2 B in ")
        .never_says("shrunk from");
}
