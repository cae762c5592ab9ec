//! A damaged cache or a failing machine is never blamed on a solution.

use std::fs;

use walkdir::WalkDir;

use super::{PRINT_V, backdate, expecting_one};
use crate::harness::Repo;

fn with_solution() -> Repo {
    let repo = expecting_one();
    repo.write("problems/p/main.c", format!("#define V 1\n{PRINT_V}"));
    repo
}

/// A compiler that runs `first_time` ahead of its first build.
fn with_compiler(first_time: &str) -> Repo {
    let repo = with_solution();
    let once =
        format!("[ $1 = --version ] || [ -e ../../done ] || {{ : > ../../done; {first_time}; }}");
    repo.script("cc", &format!("{once}\nexec gcc \"$@\""))
        .write("runner.toml", "[languages.c]\ntool = './cc'");
    repo
}

#[test]
fn a_damaged_binary_is_built_again() {
    let repo = with_solution();
    repo.run("").exits(0);
    let mut entries = WalkDir::new(repo.path("../cache")).into_iter().flatten();
    let binary = entries.find(|entry| entry.file_name() == "program.bin");
    fs::write(binary.unwrap().path(), "\x7fELF").unwrap();
    repo.run("").exits(0);
}

#[test]
fn a_cache_that_is_deleted_during_a_build_costs_only_time() {
    with_compiler("rm -r ../../../cache").run("").exits(0);
}

#[test]
fn a_compiler_that_runs_out_of_memory_is_not_remembered() {
    let repo = with_compiler("echo 'virtual memory exhausted: Cannot allocate memory' >&2; exit 1");
    repo.run("").exits(2).never_says("CE");
    repo.run("").exits(0);
}

#[test]
fn eviction_leaves_the_users_files() {
    let files = [
        "outputs/run_1.txt",
        "outputs/runs.json",
        "notes/0123456789abcdef0123456789abcdef",
        "builds/0123456789abcdef0123456789abcdef/mine",
    ];
    let repo = with_solution();
    for file in files {
        repo.write(file, "mine");
        backdate(&repo, file);
    }
    let repo = repo
        .env("RUNNER_CACHE_DIR", ".")
        .env("RUNNER_CACHE_LIMIT", "1KiB");
    repo.run("").exits(0);
    for file in files {
        assert_eq!(repo.read(file), "mine");
    }
}
