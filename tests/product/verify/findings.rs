//! `verify` claims only what it checked, and advises only from the runs that bear on the limit.

use crate::harness::*;

/// Prints its input, after it has used as many milliseconds of CPU time as that says.
const SLOW_C: &str = "#include <stdio.h>\n#include <time.h>
int main(void) { long n; scanf(\"%ld\", &n); while (clock() < n * (CLOCKS_PER_SEC / 1000)); printf(\"%ld\\n\", n); }";
/// Accepts a file that starts with a number.
const VALIDATOR_C: &str =
    "#include <stdio.h>\nint main(void) { int n; return scanf(\"%d\", &n) == 1 ? 42 : 43; }";

/// A package whose answers are its inputs.
fn package(limits: &str, secrets: [u32; 2]) -> Repo {
    let repo = Repo::new();
    let settings = format!(
        "problem_format_version: 2025-09\nname: P\nuuid: 11111111-1111-1111-1111-111111111111\nlimits: {{{limits}}}\n"
    );
    repo.write("problem.yaml", settings)
        .write("statement/problem.en.md", "Print the number.")
        .write("input_validators/v.c", VALIDATOR_C)
        .write("submissions/accepted/cat.c", CAT_C);
    for (name, number) in [
        ("sample/1", 0),
        ("secret/1", secrets[0]),
        ("secret/2", secrets[1]),
    ] {
        repo.write(&format!("data/{name}.in"), format!("{number}\n"))
            .write(&format!("data/{name}.ans"), format!("{number}\n"));
    }
    repo
}

#[test]
fn strict_fails_a_warning_or_a_skip_and_says_so() {
    let repo = Repo::with_sum();
    repo.run("verify").exits(0).never_says("--strict");
    let reason = "--strict allows no warnings and nothing skipped";
    repo.judge("verify --strict").exits(1).says(reason);
    repo.write("runner.toml", "validator = 'validate'")
        .script("validate", "exit 0");
    repo.judge("verify --strict").exits(0);
    repo.case("cases/sum/again", "1 2\n", "3\n");
    repo.judge("verify --strict").exits(1).says(reason);
    repo.write("cases/sum/again.out", "4\n");
    repo.judge("verify --strict").exits(1).never_says(reason);
}

#[test]
fn answers_that_no_accepted_submission_met_are_an_error() {
    let repo = package("time_limit: 1", [1, 2]);
    let language = "[languages.absent]\nextensions = ['abs']\nrun = 'no-such-tool {source}'";
    std::fs::remove_file(repo.path("submissions/accepted/cat.c")).unwrap();
    repo.write("runner.toml", language)
        .write("submissions/accepted/a.abs", "")
        .write("submissions/wrong_answer/w.c", "int main(void) {}");
    repo.run("verify .")
        .exits(2)
        .says("no accepted submission ran");
}

#[test]
fn a_validator_that_times_out_shows_no_input_valid() {
    let repo = package("", [1, 2]);
    // Only the legacy format lets a package shorten the time of its input validators.
    repo.write("problem.yaml", "limits: {validation_time: 1}");
    let sleeper = "#include <stdio.h>\n#include <unistd.h>\nint main(void) { if (getchar() == '2') sleep(20); return 42; }";
    repo.write("input_validators/v.c", sleeper)
        .run("verify")
        .exits(2)
        .never_says("all inputs valid");
}

#[test]
fn validators_that_accept_junk_get_a_warning() {
    let repo = package("time_limit: 1", [1, 2]);
    repo.write("output_validator/v.c", VALIDATOR_C);
    repo.run("verify").exits(0).never_says("junk");
    let lenient = "int main(void) { return 42; }";
    repo.write("input_validators/v.c", lenient)
        .write("output_validator/v.c", lenient);
    for _ in 0..2 {
        repo.run("verify")
            .exits(0)
            .says("the input validators accept an empty file, binary junk and random text")
            .says("the output validator accepts an empty file, binary junk and random text");
    }
}

#[test]
fn an_answer_validator_gets_the_input_and_reads_the_answer() {
    let repo = package("time_limit: 1", [1, 2]);
    let validator = "#include <stdio.h>\nint main(int argc, char **argv) { int c = getchar(); return c == fgetc(fopen(argv[1], \"r\")) && c != '2' ? 42 : 43; }";
    repo.write("answer_validators/v.c", validator)
        .run("verify")
        .exits(1)
        .says("secret/2.ans: invalid answer")
        .says("1 invalid file");
}

#[test]
fn an_accepted_submission_that_times_out_is_the_slowest() {
    let repo = package("time_limit: 0.2, time_resolution: 0.1", [1, 900]);
    let outcome = repo
        .write("submissions/accepted/slow.c", SLOW_C)
        .judge("verify")
        .exits(1);
    outcome
        .says("over 200 ms × 2 = over 400 ms")
        .says("try 400 ms or more");
}

#[test]
fn a_submission_that_never_met_its_slow_case_gives_no_advice() {
    let repo = Repo::with_sum();
    let path = "problems/sum/submissions/time_limit_exceeded/wrong.c";
    let outcome = repo.write(path, "int main(void) {}").judge("verify");
    assert!(outcome.report["problems"][0]["timing"]["fastest_timeout"].is_null());
    outcome.exits(1).never_says("add a harder case");
}

#[test]
fn each_required_time_out_bounds_the_limit() {
    let repo = package("time_limit: 0.3, time_resolution: 0.1", [5000, 340]);
    let rules = "time_limit_exceeded/slow.c:\n  secret/1: {required: [TLE]}\n  secret/2: {required: [TLE]}\n";
    let outcome = repo
        .write("submissions/time_limit_exceeded/slow.c", SLOW_C)
        .write("submissions/submissions.yaml", rules)
        .judge("verify -j 1");
    let fastest = &outcome.report["problems"][0]["timing"]["fastest_timeout"];
    assert_eq!(fastest["case"], "secret/2");
    outcome.says("less than 1.5 times the time limit");
}

#[test]
fn a_subtask_with_folders_in_it_has_one_column_with_its_points() {
    let repo = Repo::new();
    let groups =
        "[problems.sum.groups.small]\npoints = 30\n[problems.sum.groups.large]\npoints = 70";
    repo.write("runner.toml", groups)
        .write("problems/sum.c", SUM_C)
        .case("cases/sum/small/even/1", "2 2\n", "4\n")
        .case("cases/sum/small/odd/1", "1 2\n", "3\n")
        .case("cases/sum/large/odd/1", "100 1\n", "101\n");
    repo.run("verify")
        .exits(0)
        .says("AC +30")
        .says("AC +70")
        .never_says("small/even  ");
}
