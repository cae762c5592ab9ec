//! A damaged cache or a failing machine is never blamed on a solution.

use std::fs;
use std::os::unix::fs::MetadataExt;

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
fn a_build_that_is_kept_waiting_past_its_limit_is_no_compile_error() {
    let repo = with_compiler("sleep 20");
    let settings = repo.read("runner.toml");
    repo.write(
        "runner.toml",
        format!("compile_time_limit = '1s'\n{settings}"),
    );
    repo.run("")
        .exits(2)
        .never_says("CE")
        .says("it ran for only");
    repo.write("runner.toml", settings).run("").exits(0);
}

#[test]
fn fresh_builds_and_generates_again_and_later_runs_keep_what_it_made() {
    let repo = with_solution();
    let count = |word: &str| format!("printf {word} >> '{}'", repo.path("log").display());
    let settings = "[languages.c]\ntool = './cc'\n[problems.p.generate]\nmade = 'generate'";
    repo.script(
        "cc",
        &format!("[ $1 = --version ] || {}\nexec gcc \"$@\"", count("b")),
    )
    .script("generate", &format!("{}; echo", count("g")))
    .write("runner.toml", settings);
    let work = |flag: &str| {
        repo.write("log", "").run(&format!("-j 1 {flag}")).exits(0);
        repo.read("log")
    };
    let from_empty = work("");
    assert!(from_empty.contains('b') && from_empty.contains('g'));
    assert_eq!([work(""), work("--fresh"), work("")], ["", &from_empty, ""]);
}

#[test]
fn the_limit_counts_space_on_disk() {
    let repo = with_solution().env("RUNNER_CACHE_LIMIT", "400KiB");
    let settings = "[problems.p.generate]\nmade = { run = 'generate {seed}', count = 60 }";
    repo.script("generate", "echo $1")
        .write("runner.toml", settings);
    repo.run("").exits(0);
    let entries = WalkDir::new(repo.path("../cache")).into_iter().flatten();
    let blocks = entries.map(|entry| fs::symlink_metadata(entry.path()).unwrap().blocks());
    // The cache's own few folders are not evicted.
    assert!(blocks.sum::<u64>() * 512 < 450 * 1024);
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
