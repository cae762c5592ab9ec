//! Results that are reused, those that are not, and files that change under a run.

mod changes;
mod flaky;
mod model;
mod observing;
mod reads;

use std::fs;

use crate::harness::*;

/// A repository with the problem `sum` and a cache of its own, which lies in `cache`.
fn with_own_cache() -> Repo {
    let repo = Repo::with_sum();
    let cache = repo.path("cache");
    repo.env("RUNNER_CACHE_DIR", cache)
}

/// One letter for each case: `c` if it was reused, `r` if it was run, and `-` if neither.
fn reuse_of(outcome: &Outcome) -> String {
    let letter = |case: &serde_json::Value| {
        if case["cached"] == true {
            'c'
        } else if case["wall_ms"] != 0.0 {
            'r'
        } else {
            '-'
        }
    };
    outcome.cases().map(letter).collect()
}

/// Writes a file again, and gives it back its date.
fn rewrite_unseen(repo: &Repo, file: &str, contents: &str) {
    let date = fs::metadata(repo.path(file)).unwrap().modified().unwrap();
    repo.write(file, contents);
    let file = fs::File::options().write(true).open(repo.path(file));
    file.unwrap().set_modified(date).unwrap();
}

/// A program that adds a letter to the file `runs` whenever it is run, and then does `rest`.
fn counted(repo: &Repo, rest: &str) -> String {
    let runs = repo.path("runs");
    format!(
        "#include <stdio.h>\nint main(int argc, char **argv) {{ FILE *f = fopen(\"{}\", \"a\"); fputc('x', f); fclose(f); {rest} }}",
        runs.display()
    )
}

/// Adds two numbers, after it has used as many milliseconds of CPU time as the first one says.
const SLOW_SUM_C: &str = "#include <stdio.h>\n#include <time.h>
int main(void) { long a, b; scanf(\"%ld %ld\", &a, &b); while (clock() < a * (CLOCKS_PER_SEC / 1000)); printf(\"%ld\\n\", a + b); }";

#[test]
fn run_reuses_only_when_asked_and_verify_unless_told_not_to() {
    let repo = with_own_cache();
    let reuse = |arguments| reuse_of(&repo.judge(arguments).exits(0));
    assert_eq!([reuse("run"), reuse("run")], ["rr", "rr"]);
    assert_eq!([reuse("run --cached"), reuse("run --cached")], ["rr", "cc"]);
    assert_eq!([reuse("run"), reuse("verify")], ["rr", "cc"]);
    assert_eq!(reuse("verify --fresh"), "rr");
    repo.run("verify").says("2 of 2 results reused");
    repo.run("verify --fresh").never_says("reused");
}

#[test]
fn a_second_verify_starts_no_program() {
    let repo = with_own_cache();
    repo.write("runner.toml", "validator = 'v.c'\nchecker = 'c.c'")
        .write("v.c", counted(&repo, "return 0;"))
        .write(
            "c.c",
            counted(&repo, "return fgetc(fopen(argv[2], \"r\")) == 'n';"),
        )
        .write(
            "problems/sum/submissions/wrong_answer/no.c",
            counted(&repo, "puts(\"no\");"),
        );
    let first = repo.judge("verify -j 2").has_verdicts("AC AC WA SKIP");
    let second = repo.write("runs", "").judge("verify -j 2").exits(0);
    assert_eq!(repo.read("runs"), "");
    assert_eq!(reuse_of(&second), "ccc-");
    assert!(first.case(2)["evidence"].is_object());
    assert_eq!(first.case(2)["evidence"], second.case(2)["evidence"]);
    second.says("all inputs valid");

    repo.run("verify --fresh -j 1").exits(0);
    assert_eq!(repo.read("runs").len(), 2 + 3 + 1);
}

#[test]
fn an_edit_that_keeps_the_size_and_the_date_is_seen() {
    let repo = with_own_cache();
    repo.run("verify").exits(0);
    repo.run("verify").exits(0);
    rewrite_unseen(&repo, "cases/sum/sample/2.out", "413\n");
    let outcome = repo.judge("verify").has_verdicts("AC WA");
    assert_eq!(reuse_of(&outcome), "cr");
}

#[test]
fn a_renamed_pass_is_reused_and_a_renamed_failure_names_its_new_files() {
    let repo = with_own_cache();
    repo.write("cases/sum/sample/2.out", "0\n");
    repo.run("run --cached").exits(1);
    fs::rename(repo.path("cases/sum/sample"), repo.path("cases/sum/moved")).unwrap();
    let outcome = repo.judge("run --cached").never_says("sample");
    assert_eq!(reuse_of(&outcome), "cr");
}

#[test]
fn a_changed_time_limit_reruns_only_what_it_must() {
    let repo = with_own_cache();
    repo.write("problems/sum.c", SLOW_SUM_C);
    let judge = |limit: &str, verdicts| {
        let outcome = repo.judge(&format!("run --cached -j 1 --time-limit {limit}"));
        outcome.has_verdicts(verdicts)
    };
    assert_eq!(reuse_of(&judge("200ms", "AC TLE")), "rr");
    let lowered = judge("100ms", "AC TLE").says("more than 100 ms");
    assert_eq!(reuse_of(&lowered), "cc");
    assert_eq!(reuse_of(&judge("5s", "AC AC")), "cr");
    assert_eq!(reuse_of(&judge("4s", "AC AC")), "cc");
    // The case takes 400 ms, which is near this limit.
    for _ in 0..2 {
        let near = repo.judge("run --cached -j 1 --time-limit 500ms");
        assert_eq!(reuse_of(&near), "cr");
    }
    assert_eq!(reuse_of(&judge("200ms", "AC TLE")), "cr");
}

#[test]
fn a_judge_error_is_never_reused() {
    let repo = with_own_cache();
    repo.write("runner.toml", "checker = 'c.c'")
        .write("c.c", "int main(void) { return 3; }");
    for _ in 0..2 {
        let outcome = repo.judge("run --cached").has_verdicts("JE JE");
        assert_eq!(reuse_of(&outcome), "rr");
    }
}

#[test]
fn a_damaged_store_costs_only_time() {
    let repo = with_own_cache();
    repo.write("cases/sum/sample/2.out", "0\n");
    repo.run("run --cached").exits(1);
    let mut damaged = 0;
    for note in fs::read_dir(repo.path("cache/notes")).unwrap() {
        let path = note.unwrap().path();
        let text = fs::read_to_string(&path).unwrap_or_default();
        if text.contains("\"WA\"") {
            fs::write(&path, text.replace("\"WA\"", "\"AC\"")).unwrap();
            damaged += 1;
        }
    }
    assert_eq!(damaged, 1);
    let outcome = repo.judge("run --cached").has_verdicts("AC WA");
    assert_eq!(reuse_of(&outcome), "rr");
    fs::remove_dir_all(repo.path("cache")).unwrap();
    repo.judge("run --cached").has_verdicts("AC WA");
}

#[test]
fn grade_runs_only_the_resubmission() {
    if !has_sandbox() {
        return;
    }
    let repo = with_own_cache();
    let wrong = SUM_C.replace("a + b", "a - b");
    repo.write("class/one/sum.c", SUM_C)
        .write("class/three/sum.c", &wrong)
        .write("class/two/sum.c", &wrong);
    assert_eq!(reuse_of(&repo.judge("grade class")), "rrrrrr");
    repo.write("class/two/sum.c", SUM_C);
    let outcome = repo.judge("grade class").has_verdicts("AC AC WA WA AC AC");
    assert_eq!(reuse_of(&outcome), "ccccrr");
    assert_eq!(reuse_of(&repo.judge("grade class --no-sandbox")), "rrrrrr");
}
