//! The section that counts how often `runner bench --against` is right about a change.

use crate::trial::{self, Machine, Trial};
use crate::work_folder::WorkFolder;
use crate::{Result, timing};

const SOLUTION: &str = include_str!("programs/collisions.c");
const SOLUTION_PATH: &str = "gate/problems/collisions/main.c";
const CASE_SECONDS: f64 = 0.1;

pub fn trials(work: &WorkFolder) -> Result<()> {
    write_repository(work)?;
    trial::quiet_and_loaded(&|machine| {
        same_code(work, machine)?;
        slowdown(work, machine)
    })
}

fn same_code(work: &WorkFolder, machine: Machine) -> Result<()> {
    work.write(SOLUTION_PATH, &format!("// A new comment.\n{SOLUTION}"))?;
    let mut trial = Trial::start(work, "The same code against itself, 50 times", machine);
    let changes = compare(&mut trial, 50, "within")?;
    trial.finish(&[
        ("false alarms", changes.slower, "at most 1"),
        ("unclear", changes.unclear, "no target"),
    ]);
    Ok(())
}

fn slowdown(work: &WorkFolder, machine: Machine) -> Result<()> {
    let slower = SOLUTION.replace("passes = 4", "passes = 5");
    work.write(SOLUTION_PATH, &slower)?;
    let mut trial = Trial::start(work, "A slowdown of 25%, 20 times", machine);
    let changes = compare(&mut trial, 20, "slower")?;
    let target = match machine {
        Machine::Quiet => "at least 19",
        Machine::Loaded => "no target",
    };
    trial.finish(&[
        ("found", changes.slower, target),
        ("unclear", changes.unclear, "no target"),
    ]);
    Ok(())
}

#[derive(Default)]
struct Changes {
    slower: usize,
    unclear: usize,
}

/// Compares the working copy with the commit again and again, and prints each miss.
fn compare(trial: &mut Trial, rounds: usize, expected: &str) -> Result<Changes> {
    let mut changes = Changes::default();
    for round in 1..=rounds {
        let problem = trial.bench("gate", &["collisions", "--against", "HEAD"])?;
        let change = &problem["change"];
        match change.as_str() {
            Some("slower") => changes.slower += 1,
            Some("unclear") => changes.unclear += 1,
            Some("within") => {}
            _ => return Err(format!("the report has an unknown change: {change}").into()),
        }
        if change != expected {
            println!("  miss: round {round} was called {change}");
        }
    }
    Ok(changes)
}

fn write_repository(work: &WorkFolder) -> Result<()> {
    let length = calibrate(work)?;
    let answer = equal_pairs(length);
    work.write(SOLUTION_PATH, SOLUTION)?;
    work.write("gate/cases/collisions/1.in", &format!("{length}\n"))?;
    work.write("gate/cases/collisions/1.out", &format!("{answer}\n"))?;
    let author = "-c user.name=Benchmark -c user.email=benchmark@example.invalid";
    let commit = format!("git {author} commit -q --no-gpg-sign -m 'Add a solution'");
    work.shell(&format!("cd gate && git init -q && git add . && {commit}"))?;
    work.shell("runner -C gate -q >/dev/null")
}

/// Finds the input on which the solution takes `CASE_SECONDS` on this machine.
fn calibrate(work: &WorkFolder) -> Result<usize> {
    let mut length = 1_000_000;
    // The time is not quite proportional to the length, so one step would fall short.
    for _ in 0..3 {
        work.write("probe.in", &format!("{length}\n"))?;
        let probe = timing::median_time(work, "sh -c 'exec ./collisions < probe.in'", 7)?;
        length = (length as f64 * CASE_SECONDS / probe.seconds) as usize;
    }
    Ok(length)
}

/// The answer to the case, found by sorting where the solution uses a table.
fn equal_pairs(length: usize) -> usize {
    let mut state = 1_u64;
    let mut values = Vec::new();
    for _ in 0..length {
        state = state * 48_271 % 2_147_483_647;
        values.push(state % (1 << 20));
    }
    values.sort_unstable();
    let runs = values.chunk_by(|a, b| a == b);
    runs.map(|run| run.len() * (run.len() - 1) / 2).sum()
}
