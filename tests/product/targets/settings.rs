//! Which `runner.toml` applies to a solution, and which of its tables.

use super::{ZERO_C, each};
use crate::harness::{Repo, SUM_C};

const SHELL: &str = "[languages.shell]\nextensions = ['sh']\nrun = 'sh {source}'\n";
const TOLERANT: &str = "float_tolerance = 1e-3\n";

/// `round/b` passes only with the language of the top folder, and with a tolerance.
fn round() -> Repo {
    let repo = Repo::new();
    repo.write("runner.toml", SHELL)
        .write("round/b/main.sh", "echo 0.33333\n")
        .case("round/b/test/1", "", "0.3333\n")
        .write("other/runner.toml", "compare = 'exact'\ninput_file = 'x'\n");
    repo
}

#[track_caller]
fn gets_from_any_folder(repo: &Repo, verdict: &str) {
    for arguments in [
        "",
        "-C round",
        "-C round/b",
        "round/b/main.sh",
        "-C other ../round/b",
        "test round/b/main.sh",
        "-C round/b test main.sh",
        "-C other test ../round/b/main.sh",
    ] {
        repo.judge(arguments).has_verdicts(verdict);
    }
}

#[test]
fn every_file_above_a_solution_applies_and_the_nearest_wins() {
    let repo = round();
    gets_from_any_folder(&repo, "WA");
    repo.write("round/runner.toml", TOLERANT)
        .write("round/b/runner.toml", "time_limit = 3\n");
    gets_from_any_folder(&repo, "AC");
    repo.write("round/b/runner.toml", "float_tolerance = 1e-9\n");
    gets_from_any_folder(&repo, "WA");
    let changed = "[languages.shell]\nrun = 'sh {root}/exact {source}'\n";
    repo.write("round/runner.toml", changed)
        .write("round/exact", "echo 0.3333\n");
    gets_from_any_folder(&repo, "AC");
}

#[test]
fn the_current_folder_lends_no_settings_to_a_target() {
    let repo = Repo::new();
    repo.write("here/runner.toml", TOLERANT)
        .write("there/main.c", SUM_C)
        .case("there/test/1", "1 2\n", "3.0001\n");
    for arguments in ["../there", "test ../there/main.c ../there/test"] {
        repo.judge(&format!("-C here {arguments}"))
            .has_verdicts("WA");
    }
}

#[test]
fn a_package_has_the_languages_of_the_folders_above_it() {
    let repo = Repo::new();
    repo.write("set/runner.toml", SHELL.replace("'sh'", "'shell'"))
        .write("set/p/problem.yaml", "")
        .write("set/p/data/secret/1.in", "a\n")
        .write("set/p/data/secret/1.ans", "a\n")
        .write("set/p/submissions/accepted/a.shell", "cat\n");
    for arguments in ["verify", "verify set/p", "-C set/p verify"] {
        repo.judge(arguments).exits(0).has_verdicts("AC");
    }
}

#[test]
fn a_table_applies_to_the_solutions_at_and_below_its_path() {
    let repo = round();
    for key in ["round/b", "round", "./round/b/"] {
        let table = format!("{SHELL}[problems.'{key}']\n{TOLERANT}");
        gets_from_any_folder(repo.write("runner.toml", table), "AC");
    }
    repo.write("round/a/main.c", SUM_C)
        .case("round/a/test/1", "1 2\n", "3\n")
        .write("round/runner.toml", "[problems.b]\nskip = true\n");
    let outcome = repo.judge("").has_verdicts("AC");
    outcome.says("round/b has `skip = true`");
}

#[test]
fn a_table_beats_the_limits_that_a_tool_saved() {
    let repo = Repo::new();
    let saved = r#"{"timeLimit": 3000, "tests": [{"input": "1 2", "output": "3"}]}"#;
    repo.write("a.c", SUM_C).write(".cph/.a.c_0.prob", saved);
    for (settings, limit) in [
        ("time_limit = 5", 3000.0),
        ("problems.a.time_limit = 5", 5000.0),
    ] {
        let outcome = repo.write("runner.toml", settings).judge("").exits(0);
        assert_eq!(outcome.report["problems"][0]["time_limit_ms"], limit);
    }
}

#[test]
fn a_table_that_would_have_no_effect_is_an_error() {
    let repo = round();
    for (table, message) in [
        ("[problems.'round/c']", "no problem `round/c`"),
        ("[problems.b]", "no problem `b`"),
        ("[problems.'round/b/test']", "no problem `round/b/test`"),
        ("[problems.round.groups.a]\npoints = 1", "only a problem in"),
    ] {
        repo.write("runner.toml", format!("{SHELL}{table}"));
        for arguments in ["", "-C round/b", "test round/b/main.sh"] {
            let outcome = repo.run(arguments).exits(2);
            outcome.says("runner.toml").says(message);
        }
    }
}

#[test]
fn a_repository_grades_other_solutions_only_if_it_lists_them() {
    let repo = Repo::with_sum();
    repo.write("round/a/main.c", ZERO_C)
        .case("round/a/test/1", "1 2\n", "3\n")
        .write("docs/notes.md", "");
    for folder in ["round", "round/a", "round/a/test"] {
        repo.judge(&format!("-C {folder}")).has_verdicts("WA");
    }
    for folder in [".", "docs"] {
        let outcome = repo.judge(&format!("-C {folder}")).has_verdicts("AC AC");
        outcome.says("round/a/main.c; name one to grade it");
    }
    repo.write("runner.toml", "[problems.round]\n");
    let outcome = repo.judge("").exits(1).never_says("name one");
    assert_eq!(each(&outcome, "problem"), "sum round/a");
}

#[test]
fn a_file_among_a_repositorys_problems_is_not_passed_over() {
    for folder in ["problems", "problems/sum", "cases/sum"] {
        let file = format!("{folder}/runner.toml");
        let repo = Repo::with_sum();
        let outcome = repo.write(&file, TOLERANT).run("").exits(2);
        outcome.says(&format!("{file} is not read"));
    }
}
