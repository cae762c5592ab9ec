//! Times commands side by side, and prints their figures as ratios.

use std::hash::{BuildHasher, RandomState};

use crate::Result;
use crate::work_folder::WorkFolder;

#[derive(Clone, Copy)]
pub struct Timing {
    pub seconds: f64,
    peak_mib: f64,
    /// This time over that of the other build, which ran just before or just after it.
    to_other_build: Option<f64>,
}

impl Timing {
    /// The share of one of `count` like pieces of work.
    pub fn each_of(self, count: usize) -> Self {
        Self {
            seconds: self.seconds / count as f64,
            ..self
        }
    }
}

/// Times a command, and then or before that the same one in the baseline folder, if there is one.
pub fn time(work: &WorkFolder, command: &str) -> Result<Timing> {
    let Some(baseline) = &work.baseline else {
        return time_alone(work, command);
    };
    // The order is left to chance, so that neither build always finds the machine warmed up.
    let is_twin_first = RandomState::new().hash_one(command).is_multiple_of(2);
    let (own, other);
    if is_twin_first {
        other = time_alone(baseline, command)?;
        own = time_alone(work, command)?;
    } else {
        own = time_alone(work, command)?;
        other = time_alone(baseline, command)?;
    }
    Ok(Timing {
        to_other_build: Some(own.seconds / other.seconds),
        ..own
    })
}

/// Runs a command once under `programs/stopwatch.c`. Its words are split at spaces unless quoted.
fn time_alone(work: &WorkFolder, command: &str) -> Result<Timing> {
    let words = shlex::split(command).ok_or("a quote is not closed")?;
    let output = work.command(&work.path("stopwatch")).args(words).output()?;
    if !output.status.success() {
        return Err(format!("failed: {command}").into());
    }
    let figures = String::from_utf8(output.stdout)?;
    let Some((seconds, peak_kib)) = figures.trim().split_once(' ') else {
        return Err(format!("the stopwatch gave no figures for: {command}").into());
    };
    Ok(Timing {
        seconds: seconds.parse()?,
        peak_mib: peak_kib.parse::<f64>()? / 1024.0,
        to_other_build: None,
    })
}

pub fn median_time(work: &WorkFolder, command: &str, rounds: usize) -> Result<Timing> {
    let mut timings = Vec::new();
    for _ in 0..rounds {
        timings.push(time(work, command)?);
    }
    Ok(median(&mut timings))
}

/// Commands that are timed against each other. The first is the baseline.
pub struct Comparison {
    title: String,
    commands: Vec<TimedCommand>,
}

struct TimedCommand {
    label: String,
    command: String,
    timings: Vec<Timing>,
}

impl Comparison {
    pub fn new(title: &str) -> Self {
        Self {
            title: title.to_owned(),
            commands: Vec::new(),
        }
    }

    pub fn command(mut self, label: &str, command: &str) -> Self {
        self.commands.push(TimedCommand {
            label: label.to_owned(),
            command: command.to_owned(),
            timings: Vec::new(),
        });
        self
    }

    /// Prints each command's median. The commands take turns, so that a change in the machine's
    /// pace touches all of them alike.
    pub fn run(mut self, work: &WorkFolder, rounds: usize) -> Result<()> {
        // Otherwise the kernel would write the new cases to disk during the first rounds.
        work.shell("sync")?;
        // This round warms the caches, and is not counted.
        for timed in &self.commands {
            time(work, &timed.command)?;
        }
        for _ in 0..rounds {
            for timed in &mut self.commands {
                timed.timings.push(time(work, &timed.command)?);
            }
        }
        let mut rows = Vec::new();
        for timed in &mut self.commands {
            rows.push((timed.label.as_str(), median(&mut timed.timings)));
        }
        print_table(&self.title, &rows);
        Ok(())
    }
}

fn median(timings: &mut [Timing]) -> Timing {
    timings.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let mut ratios: Vec<f64> = timings
        .iter()
        .filter_map(|one| one.to_other_build)
        .collect();
    ratios.sort_by(f64::total_cmp);
    Timing {
        to_other_build: ratios.get(ratios.len() / 2).copied(),
        ..timings[timings.len() / 2]
    }
}

/// Prints each row's time, its ratio to the first row's time, and its peak memory.
pub fn print_table(title: &str, rows: &[(&str, Timing)]) {
    let (_, baseline) = rows[0];
    println!("\n{title}");
    for (label, timing) in rows {
        let milliseconds = timing.seconds * 1000.0;
        let ratio = timing.seconds / baseline.seconds;
        let peak_mib = timing.peak_mib;
        print!("  {label:<46} {milliseconds:>9.1} ms {ratio:>8.3} x {peak_mib:>7.1} MiB");
        match timing.to_other_build {
            Some(ratio) => println!(" {ratio:>6.2} of the other build's"),
            None => println!(),
        }
    }
}
