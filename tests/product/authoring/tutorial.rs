//! Follows the tutorials in `docs/tutorials/`.
//!
//! A `console` block holds commands, each with lines that it must print in that order; `…` stands for
//! any text. `exit=N` after the fence is their status. Any other block is the file named last before it.

use std::path::Path;

use super::background::Background;
use crate::harness::{PROJECT, RUNNER, Repo, has, has_sandbox, usual_path};

#[test]
fn the_contestants_tutorial_works() {
    follow_tutorial("contestant.md");
}

#[test]
fn the_setters_tutorial_works() {
    follow_tutorial("setter.md");
}

#[test]
fn the_teachers_tutorial_works() {
    if has_sandbox() {
        follow_tutorial("teacher.md");
    }
}

fn follow_tutorial(name: &str) {
    if !has("python3") {
        return;
    }
    let path = format!(
        "{}:{}",
        Path::new(RUNNER).parent().unwrap().display(),
        usual_path()
    );
    let repo = Repo::new().env("PATH", path);
    let page = Path::new(PROJECT).join("docs/tutorials").join(name);
    let tutorial = std::fs::read_to_string(page).unwrap();
    let parts: Vec<&str> = tutorial.split("```").collect();
    let mut commands = 0;
    for [prose, block] in parts.as_chunks().0 {
        let (kind, body) = block.split_once('\n').unwrap();
        let Some(options) = kind.strip_prefix("console") else {
            repo.write(prose.rsplit('`').nth(1).unwrap(), body);
            continue;
        };
        let status = options
            .strip_prefix(" exit=")
            .map_or(0, |status| status.parse().unwrap());
        for step in format!("\n{body}").split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            follow(&repo, command, expected, status);
            commands += 1;
        }
    }
    assert_eq!(commands, tutorial.matches("\n$ ").count());
}

fn follow(repo: &Repo, command: &str, expected: &str, status: i32) {
    let is_endless = status == 130;
    let mut shell = repo.program("sh");
    shell.args([
        "-c",
        &format!("{}{command}", if is_endless { "exec " } else { "" }),
    ]);
    let mut running = Background::start(shell);
    let ended = if is_endless {
        running.until(expected.lines().last().unwrap());
        running.interrupt()
    } else {
        running.status()
    };
    assert_eq!(ended, Some(status), "{command}");
    let said = running.text();
    let mut rest = said.as_str();
    for piece in expected.split(['…', '\n']) {
        rest = rest
            .split_once(piece)
            .unwrap_or_else(|| panic!("`{command}` did not say {piece:?}"))
            .1;
    }
}
