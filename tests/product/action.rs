//! The scripts of the GitHub Action, with a folder in place of the releases.

use std::process::Command;

use crate::harness::{Outcome, PROJECT, RUNNER, Repo, has, usual_path};

const ARCHIVE: &str = "runner-x86_64-linux.tar.gz";

fn script(repo: &Repo, name: &str) -> Command {
    let mut command = repo.program("bash");
    command.arg(format!("{PROJECT}/.github/action/{name}"));
    command
}

/// Publishes a release whose program only prints its arguments.
fn release(repo: &Repo) {
    repo.script("releases/v1.2.3/runner/runner", "printf '<%s>' \"$@\"");
    let pack = format!("tar -czf {ARCHIVE} runner && sha256sum {ARCHIVE} > {ARCHIVE}.sha256");
    let mut shell = repo.program("sh");
    shell
        .args(["-c", &pack])
        .current_dir(repo.path("releases/v1.2.3"));
    assert!(shell.status().unwrap().success());
}

fn installer(repo: &Repo, version: &str) -> Command {
    let releases = format!("file://{}", repo.path("releases").display());
    let mut command = script(repo, "install.sh");
    command
        .env("RELEASES", releases.replace(' ', "%20"))
        .env("VERSION", version)
        .env("RUNNER_OS", "Linux")
        .env("RUNNER_ARCH", "X64")
        .env("RUNNER_TEMP", repo.path("temp"))
        .env("GITHUB_PATH", repo.path("path"));
    command
}

fn install(repo: &Repo) -> Outcome {
    Outcome::of(installer(repo, "v1.2.3").output().unwrap())
}

fn judge(repo: &Repo, folder: &str, arguments: &str) -> Outcome {
    let path = format!("{folder}:{}", usual_path());
    let mut command = script(repo, "judge.sh");
    Outcome::of(
        command
            .env("PATH", path)
            .env("ARGUMENTS", arguments)
            .output()
            .unwrap(),
    )
}

#[test]
fn a_release_is_installed_and_gets_its_arguments_unexpanded() {
    if !has("curl") || !has("sha256sum") {
        return;
    }
    let repo = Repo::new();
    release(&repo);
    install(&repo).exits(0);
    let folder = repo.read("path");
    let outcome = judge(&repo, folder.trim_end(), "verify 'a b' $HOME *").exits(0);
    assert_eq!(outcome.stdout, "<verify><a b><$HOME><*>");
}

#[test]
fn an_archive_that_does_not_match_its_checksum_is_not_installed() {
    if !has("curl") || !has("sha256sum") {
        return;
    }
    let repo = Repo::new();
    release(&repo);
    repo.write(&format!("releases/v1.2.3/{ARCHIVE}"), "something else");
    install(&repo).exits(1);
    assert!(!repo.path("path").exists());
}

#[test]
fn the_step_ends_with_the_runners_exit_status() {
    let repo = Repo::with_sum();
    let folder = std::path::Path::new(RUNNER)
        .parent()
        .unwrap()
        .to_str()
        .unwrap();
    judge(&repo, folder, "").exits(0);
    repo.case("cases/sum/sample/3", "1 1\n", "3\n");
    judge(&repo, folder, "").exits(1);
}

#[test]
fn a_branch_is_not_built_with_the_jobs_own_rust() {
    let repo = Repo::new();
    // It chooses as rustup does.
    let cargo = "echo \"built with ${RUSTUP_TOOLCHAIN:-$(cat rust-toolchain)}\"";
    repo.script("bin/cargo", cargo)
        .write("rust-toolchain", "1.70.0");
    let path = format!("{}:{}", repo.path("bin").display(), usual_path());
    let mut command = installer(&repo, "main");
    command
        .env("PATH", path)
        .env("GITHUB_ACTION_PATH", PROJECT)
        .env_remove("RUSTUP_TOOLCHAIN");
    Outcome::of(command.output().unwrap())
        .exits(0)
        .says("built with stable");
}
