//! What the terminal shows, held against the files in `snapshots/`.
//!
//! `UPDATE_SNAPSHOTS=1 cargo test --test product snapshots` rewrites them. Read what changed.

mod transcript;

use self::transcript::Transcript;
use crate::harness::*;

const SUM: &str = "read a b; echo $((a + b))";
const THREE: &str = "echo 3";
const CRASH: &str = "echo 'out of ideas' >&2; exit 3";

/// Shell scripts are the solutions. The stub compiler's message is the same on every machine.
const LANGUAGES: &str = "\
[languages.shell]
extensions = ['sh']
run = 'sh {source}'

[languages.broken]
extensions = ['broken']
compile = '''sh -c 'echo \"line 1: error: expected a program\" >&2; exit 1' {source} {output}'''
run = '{output}'
";

/// The problem `sum`, with a sample and two other cases.
fn sum(settings: &str, solution: &str) -> Repo {
    let repo = Repo::new();
    repo.write("runner.toml", format!("{settings}\n{LANGUAGES}"))
        .write("problems/sum.sh", solution)
        .case("cases/sum/sample/1", "1 2\n", "3\n")
        .case("cases/sum/secret/1", "400 12\n", "412\n")
        .case("cases/sum/secret/2", "5 5\n", "10\n");
    repo
}

/// The package `p`, whose answers are its inputs.
fn package(yaml: &str, cases: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    repo.write("runner.toml", LANGUAGES)
        .write("p/problem.yaml", yaml)
        .write("p/submissions/accepted/echo.sh", "cat");
    for (name, text) in cases {
        repo.write(&format!("p/data/{name}.in"), text)
            .write(&format!("p/data/{name}.ans"), text);
    }
    repo
}

const GROUPED_CASES: [(&str, &str); 5] = [
    ("sample/1", "x\n"),
    ("secret/a/1", "x\n"),
    ("secret/b/1", "x\n"),
    ("secret/b/2", "y\n"),
    ("secret/c/1", "y\n"),
];

#[test]
fn a_passing_run() {
    Transcript::of(&sum("", SUM))
        .run("")
        .run("-q")
        .run("-v")
        .matches("passing");
}

#[test]
fn a_wrong_answer() {
    let repo = sum("", "echo first; echo yes; echo last");
    repo.case("cases/sum/sample/1", "1 2\n", "first\nYES\nlast\n")
        .case("cases/sum/secret/1", "400 12\n", "first\nyes\nlast\n")
        .case("cases/sum/secret/2", "5 5\n", "first\nyes\nlast\nmore\n");
    Transcript::of(&repo)
        .run("")
        .run("-q")
        .run("-v")
        .matches("wrong_answer");
}

#[test]
fn more_failures_than_are_shown() {
    let repo = sum("", THREE);
    for number in 3..=11 {
        repo.case(&format!("cases/sum/secret/{number}"), "2 2\n", "4\n");
    }
    Transcript::of(&repo).run("").matches("many_failures");
}

#[test]
fn a_runtime_error() {
    Transcript::of(&sum("", CRASH))
        .run("sum/sample")
        .matches("runtime_error");
}

#[test]
fn a_time_out() {
    let repo = Repo::new();
    let spin = "#include <unistd.h>\nint main(void) { alarm(30); for (;;) {} }";
    repo.write("problems/spin.c", spin)
        .case("cases/spin/1", "1\n", "1\n");
    Transcript::of(&repo)
        .run("-j 1 --time-limit 200ms")
        .matches("time_limit");
}

#[test]
fn a_compile_error() {
    let repo = sum("", SUM);
    repo.write("problems/other.broken", "")
        .case("cases/other/1", "1\n", "1\n");
    Transcript::of(&repo)
        .run("")
        .run("-q")
        .matches("compile_error");
}

#[test]
fn a_judge_error() {
    let repo = sum("", SUM);
    repo.write("cases/sum/secret/3.in", "1 1\n");
    Transcript::of(&repo).run("").matches("missing_answer");

    let repo = sum("[problems.sum]\nchecker = 'check.broken'", SUM);
    repo.write("check.broken", "");
    Transcript::of(&repo).run("").matches("broken_checker");
}

#[test]
fn groups() {
    let settings = "\
[problems.sum.groups]
small = { points = 10 }
secret = { points = 30, scoring = 'each' }
large = { points = 60, needs = ['secret'] }";
    let repo = sum(settings, THREE);
    repo.case("cases/sum/small/1", "2 1\n", "3\n")
        .case("cases/sum/secret/2", "0 3\n", "3\n")
        .case("cases/sum/large/1", "3 0\n", "3\n");
    Transcript::of(&repo).run("").run("-v").matches("groups");
}

#[test]
fn a_file_tested_on_a_folder() {
    let repo = sum("", SUM);
    repo.write("three.sh", THREE);
    Transcript::of(&repo)
        .run("test three.sh cases/sum")
        .matches("test");
}

#[test]
fn verify_on_a_repository() {
    let repo = sum("[problems.sum]\nvalidator = 'validate'", SUM);
    let validator = "grep -qx '[0-9]* [0-9]*' || { echo 'not two numbers' >&2; exit 1; }";
    repo.script("validate", validator)
        .write("problems/sum/submissions/wrong_answer/three.sh", THREE)
        .write("problems/sum/submissions/run_time_error/crash.sh", CRASH);
    let transcript = Transcript::of(&repo).run("verify");

    repo.write("problems/sum/submissions/accepted/three.sh", THREE)
        .write("problems/sum/submissions/wrong_answer/right.sh", SUM)
        .case("cases/sum/secret/3", "-1 1\n", "0\n");
    transcript.run("verify").run("verify -q").matches("verify");
}

#[test]
fn verify_on_a_legacy_scoring_package() {
    let repo = package("name: Echo\ntype: scoring\n", &GROUPED_CASES);
    repo.write("p/data/testdata.yaml", "on_reject: continue\n")
        .write("p/data/sample/testdata.yaml", "accept_score: 0\n")
        .write(
            "p/data/secret/testdata.yaml",
            "on_reject: continue\ngrader_flags: accept_if_any_accepted\nrange: 0 100\n",
        )
        .write("p/submissions/partially_accepted/x.sh", "echo x")
        .write("p/submissions/wrong_answer/z.sh", "echo z");
    for (group, score) in [("a", 20), ("b", 50), ("c", 30)] {
        repo.write(
            &format!("p/data/secret/{group}/testdata.yaml"),
            format!("on_reject: break\ngrader_flags: min\naccept_score: {score}\n"),
        );
    }
    Transcript::of(&repo)
        .run("verify p --time-limit 5")
        .matches("verify_legacy");
}

#[test]
fn verify_on_a_2025_09_scoring_package() {
    let yaml = "problem_format_version: 2025-09\nname: Echo\ntype: scoring\n";
    let repo = package(yaml, &GROUPED_CASES);
    let rules = "partial/x.sh:\n  score: 45\npartial/y.sh:\n  score: 55\n";
    repo.write("p/data/secret/a/test_group.yaml", "max_score: 20")
        .write(
            "p/data/secret/b/test_group.yaml",
            "max_score: 50\nscore_aggregation: sum",
        )
        .write(
            "p/data/secret/c/test_group.yaml",
            "max_score: 30\nrequire_pass: secret/a",
        )
        .write("p/submissions/partial/x.sh", "echo x")
        .write("p/submissions/partial/y.sh", "echo y")
        .write("p/submissions/submissions.yaml", rules);
    Transcript::of(&repo)
        .run("verify p --time-limit 5")
        .matches("verify_2025_09");
}

#[test]
fn a_class() {
    if !has_sandbox() {
        return;
    }
    let repo = sum("", SUM);
    repo.write("work/right/sum.sh", SUM)
        .write("work/wrong/sum.sh", "echo 10")
        .write("work/broken/sum.broken", "")
        .write("work/missing/notes.txt", "");
    Transcript::of(&repo)
        .run("grade work --csv grades.csv --json grades.json")
        .file("feedback/right.txt")
        .file("feedback/wrong.txt")
        .file("feedback/broken.txt")
        .file("feedback/missing.txt")
        .file("grades.csv")
        .run("merge grades.json")
        .matches("grade");
}

#[test]
fn shards_and_their_merge() {
    Transcript::of(&sum("", THREE))
        .run("-q --shard 1/2 --json 1.json")
        .run("-q --shard 2/2 --json 2.json")
        .run("merge 1.json 2.json")
        .run("merge 1.json")
        .matches("merge");
}

#[test]
fn bless() {
    let repo = sum("", "read a b; [ $a != x ] || exit 1; echo $((a + b))");
    repo.write("cases/sum/new.in", "5 6\n")
        .write("cases/sum/bad.in", "x\n")
        .write("cases/sum/secret/2.out", "11\n");
    Transcript::of(&repo)
        .run("bless sum")
        .run("bless sum --overwrite")
        .file("cases/sum/new.out")
        .matches("bless");
}

#[test]
fn stress() {
    let repo = sum("", "read a b; [ $a -lt 3 ] || b=0; echo $((a + b))");
    repo.write("generate.sh", "echo $1 1")
        .write("reference.sh", SUM);
    Transcript::of(&repo)
        .run("stress sum --generator generate.sh --reference reference.sh -j 1")
        .matches("stress");
}
