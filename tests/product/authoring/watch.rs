use std::fs;

use super::background::Background;
use crate::harness::{CAT_C, Repo, SUM_C, eventually};

const IDLE: &str = "waiting for a change";

fn watch(repo: &Repo, arguments: &str) -> Background {
    let mut runner = Background::start(repo.command(&format!("watch {arguments}")));
    runner.until(IDLE);
    runner
}

fn two_problems() -> Repo {
    let repo = Repo::with_sum();
    repo.write("problems/cat/main.c", CAT_C)
        .case("cases/cat/1", "a\n", "a\n")
        .write("runner.toml", "");
    repo
}

/// As editors do it, and in one step, so that no round sees half a file.
fn save(repo: &Repo, path: &str, contents: &str) {
    repo.write(&format!("{path}.tmp"), contents);
    fs::rename(repo.path(&format!("{path}.tmp")), repo.path(path)).unwrap();
}

/// Waits for the next round to end, and checks what it graded and said.
#[track_caller]
fn round(runner: &mut Background, problems: &str, wanted: &str) {
    let said = runner.until(IDLE);
    let mut headings = said
        .lines()
        .filter_map(|line| line.strip_prefix("grading "));
    assert!(
        headings.all(|heading| heading == problems) && said.contains(wanted),
        "{said}"
    );
}

#[test]
fn only_the_problem_that_changed_is_graded() {
    let repo = two_problems();
    let mut runner = watch(&repo, "");
    for temporary in [
        "problems/cat/.main.c.swp",
        "problems/cat/main.c~",
        "problems/cat/4913",
        "target/a.rs",
        "notes.md",
    ] {
        repo.write(temporary, "");
    }
    repo.read("problems/cat/main.c");
    save(
        &repo,
        "problems/sum.c",
        &SUM_C.replace("a + b", "a > 9 ? 0 : a + b"),
    );
    round(&mut runner, "sum", "expected 412, got 0");
    save(
        &repo,
        "problems/sum.c",
        &SUM_C.replace("a + b", "a > 9 ? 1 : a + b"),
    );
    round(&mut runner, "sum", "still failing: WA   sum/sample/2");
    save(&repo, "problems/sum.c", SUM_C);
    round(&mut runner, "sum", "now passing: the 1 case");
    assert_eq!(runner.interrupt(), Some(130));
}

#[test]
fn a_skipped_problem_that_was_named_is_graded_on_a_save() {
    let repo = two_problems();
    let mut runner = watch(
        repo.write("runner.toml", "[problems.cat]\nskip = true"),
        ". cat",
    );
    save(&repo, "problems/cat/main.c", "int main(void) {}");
    round(&mut runner, "cat", "WA");
    assert_eq!(runner.interrupt(), Some(130));
}

#[test]
fn it_outlives_broken_settings_and_code() {
    let repo = two_problems();
    let mut runner = watch(repo.write("runner.toml", "time_limit ="), "");
    save(&repo, "runner.toml", "time_limit = 3");
    round(&mut runner, "cat, sum", "3 of 3 cases passed");
    save(&repo, "problems/cat/main.c", "int main( {");
    round(&mut runner, "cat", "CE");
    save(&repo, "runner.toml", "time_limt = 3");
    round(&mut runner, "", "did you mean `time_limit`");
    assert_eq!(runner.interrupt(), Some(130));
}

#[test]
fn headers_and_checkers_are_noticed() {
    let repo = two_problems();
    repo.write(
        "problems/cat/main.c",
        "#include \"own.h\"\n#include \"../../lib/all.h\"\nint main(void) { return A + B; }",
    );
    repo.write("problems/cat/own.h", "#define A 0\n")
        .write("lib/all.h", "#define B 0\n");
    repo.write("runner.toml", "[problems.cat]\nchecker = \"lib/check.c\"\n")
        .write("lib/check.c", "int main() {}");
    let mut runner = watch(&repo, "");
    save(&repo, "lib/check.c", "int main() { return 1; }");
    round(&mut runner, "cat", "1 WA");
    save(&repo, "problems/cat/own.h", "#define A 3\n");
    round(&mut runner, "cat", "1 RE");
    save(&repo, "lib/all.h", "#define B -3\n");
    round(&mut runner, "cat, sum", "1 WA");
}

#[test]
fn shared_code_may_lie_among_the_problems() {
    let repo = two_problems();
    repo.write(
        "problems/cat/main.c",
        "#include \"../common/main.h\"\nint main(void) { return STATUS; }",
    );
    let mut runner = watch(
        repo.write("problems/common/main.h", "#define STATUS 0\n"),
        "",
    );
    save(&repo, "problems/common/main.h", "#define STATUS 3\n");
    round(&mut runner, "cat, sum", "1 RE");
    repo.write(".new/main.h", "#define STATUS 4\n");
    fs::rename(repo.path("problems/common"), repo.path(".old")).unwrap();
    fs::rename(repo.path(".new"), repo.path("problems/common")).unwrap();
    runner.until("exit status 4");
}

#[test]
fn new_cases_and_problems_are_noticed() {
    let repo = two_problems();
    let mut runner = watch(&repo, "");
    repo.case("cases/sum/new/deep/1", "1 1\n", "2\n");
    runner.until("OK: 3 of 3 cases");
    fs::remove_dir_all(repo.path("cases/sum/new")).unwrap();
    repo.case("cases/sum/new/deep/1", "1 1\n", "5\n");
    runner.until("expected 5, got 2");
    repo.write("cases/sum/new/deep/1.out", "6\n");
    runner.until("expected 6, got 2");
    repo.write("problems/echo/main.c", CAT_C)
        .case("cases/echo/1", "7\n", "8\n");
    runner.until("expected 8, got 7");
}

#[test]
fn filters_hold_in_every_round() {
    let repo = two_problems();
    repo.run("watch summ").exits(2).says("did you mean");
    let mut runner = watch(&repo, "sum/sample/1");
    save(&repo, "problems/cat/main.c", "");
    save(&repo, "problems/sum.c", SUM_C);
    round(&mut runner, "sum", "1 of 1 case passed");
}

#[test]
fn a_stale_run_is_cancelled() {
    let repo = Repo::with_sum();
    let mut runner = watch(&repo, "--time-limit 100s");
    let marker = repo.path("started");
    // It outlasts the test's patience, so only a cancelled run lets the next be seen.
    let sleeper = format!(
        "#include <stdio.h>\n#include <unistd.h>\nint main() {{ fopen({marker:?}, \"w\"); sleep(70); }}"
    );
    save(&repo, "problems/sum.c", &sleeper);
    eventually("the slow solution runs", || marker.exists());
    save(&repo, "problems/sum.c", SUM_C);
    round(&mut runner, "sum", "2 of 2 cases passed");

    fs::remove_file(&marker).unwrap();
    save(&repo, "problems/sum.c", &sleeper);
    eventually("the slow solution runs", || marker.exists());
    assert_eq!(runner.interrupt(), Some(130));
}

#[test]
fn a_contestants_folder_is_watched_from_the_latest_solution() {
    let repo = Repo::new();
    repo.write("a/main.c", SUM_C)
        .case("a/test/1", "1 2\n", "3\n")
        .write("b/main.c", CAT_C)
        .case("b/test/1", "x\n", "x\n");
    let older = fs::File::options().write(true).open(repo.path("b/main.c"));
    older.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let mut runner = Background::start(repo.command("watch --latest"));
    round(&mut runner, "a", "1/1 passed");
    save(&repo, "b/test/1.out", "y\n");
    round(&mut runner, "b", "0/1 passed");
    save(&repo, "a/main.c", CAT_C);
    round(&mut runner, "a", "0/1 passed");
}
