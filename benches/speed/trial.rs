//! What the trials of `runner bench` share: the load on the machine, the call, and the printing.

use std::hint::black_box;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::Result;
use crate::work_folder::WorkFolder;

#[derive(Clone, Copy, PartialEq)]
pub enum Machine {
    Quiet,
    Loaded,
}

/// Runs `trials` on a quiet machine, and again while a thread keeps one core busy.
pub fn quiet_and_loaded(trials: &dyn Fn(Machine) -> Result<()>) -> Result<()> {
    trials(Machine::Quiet)?;
    thread::scope(|scope| {
        // The thread ends when the sender is dropped, so an error or a panic stops it too.
        let (_sender, receiver) = mpsc::channel();
        scope.spawn(move || churn(&receiver));
        trials(Machine::Loaded)
    })
}

/// Writes all over 64 MiB, to compete for the shared cache and the memory bus as well as a core.
fn churn(stop: &Receiver<()>) {
    let mut memory = vec![0_u64; 8 << 20];
    let mut state = 1_u64;
    while stop.try_recv() == Err(TryRecvError::Empty) {
        for _ in 0..1_000_000 {
            state = state * 48_271 % 2_147_483_647;
            let index = state as usize % memory.len();
            memory[index] ^= state;
        }
        black_box(&mut memory);
    }
}

/// One row of calls to `runner bench`, and the lines that are printed about it.
pub struct Trial<'a> {
    work: &'a WorkFolder,
    longest_call: Duration,
}

impl<'a> Trial<'a> {
    pub fn start(work: &'a WorkFolder, title: &str, machine: Machine) -> Self {
        match machine {
            Machine::Quiet => println!("\n{title}, on a quiet machine"),
            Machine::Loaded => println!("\n{title}, with the other core loaded"),
        }
        Self {
            work,
            longest_call: Duration::ZERO,
        }
    }

    /// Runs `runner -C ROOT bench ARGUMENTS`, and returns the first problem of its report.
    pub fn bench(&mut self, root: &str, arguments: &[&str]) -> Result<Value> {
        let mut command = self.work.command(Path::new("runner"));
        command.args(["-C", root, "bench"]);
        command.args(arguments).args(["--json", "-"]);
        let start = Instant::now();
        let output = command.output()?;
        self.longest_call = self.longest_call.max(start.elapsed());

        let call = format!("runner -C {root} bench {}", arguments.join(" "));
        // Status 1 is a finding: a slowdown, or a broken limit.
        if !matches!(output.status.code(), Some(0 | 1)) {
            let message = String::from_utf8_lossy(&output.stderr);
            return Err(format!("failed: {call}: {}", message.trim()).into());
        }
        let report: Value = serde_json::from_slice(&output.stdout)?;
        let problem = report.pointer("/problems/0").cloned();
        problem.ok_or_else(|| format!("no problem in the report of: {call}").into())
    }

    /// Prints each count beside what it must reach, and then the time of the longest call.
    pub fn finish(self, counts: &[(&str, usize, &str)]) {
        for (label, count, target) in counts {
            println!("  {label:<46} {count:>9}    {target}");
        }
        let label = "longest call";
        let seconds = self.longest_call.as_secs_f64();
        println!("  {label:<46} {seconds:>9.1} s  at most 10 s");
    }
}
