//! `bench`: how long solutions take, how that grows with the input, and whether it has got worse.
//!
//! This file takes the problems one after another, and tells the user. [`job`] builds what one
//! problem needs, and [`stages`] lists what is then done. Under `--against`, [`gate`] takes its place.
//!
//! | Module | Its part |
//! |---|---|
//! | [`lineup`], [`revision`] | Choose the solutions, and find their earlier versions in git |
//! | [`stopwatch`], [`keeping`] | Run one solution on one input, and keep an input that fails |
//! | [`turns`], [`statistics`] | Repeat the slowest inputs, and compare the times |
//! | [`growth`], [`inputs`] | Run on growing inputs from the spec |
//! | [`curve`], [`power_law`] | Choose the next size, and name the growth |
//! | [`report`] | Shows the results |
//!
//! No time is ever stored or reused. Only runs that took turns on this machine are compared.

mod curve;
mod gate;
mod growth;
mod inputs;
mod job;
mod keeping;
mod lineup;
mod power_law;
mod report;
mod revision;
mod stages;
mod statistics;
mod stopwatch;
mod turns;

use std::time::Instant;

use crate::cache::Cache;
use crate::cli::Globals;
use crate::cli::console::Console;
use crate::cli::flags::Judging;
use crate::cli::reports::ReportFlags;
use crate::engine::{Event, Pool};
use crate::exec::Interrupt;
use crate::formats::Time;
use crate::model::units::millis;
use crate::model::{Error, Result};
use crate::report::terminal::notes;
use crate::report::unless_one;
use crate::session::publish::send_to_github;
use crate::session::setup::Setup;
use job::{Baseline, Job};
use report::{Against, BenchReport, terminal};
use revision::Revision;

/// Time solutions, find their worst input and how they grow, or compare them with a git revision
#[derive(clap::Args)]
#[command(after_help = "Examples:
  runner bench knights
  runner bench fast.cpp simple.cpp --html bench.html
  runner bench --against main

The exit status is 1 if a solution fails a valid input, or is slower than at --against.")]
pub struct Args {
    /// A problem, a package, a folder of them, or a solution [default: all that is here]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// The most time to spend on each problem
    #[arg(long, value_name = "TIME", default_value = "10s")]
    time: Time,
    /// Compare each solution with its version at this branch, tag or commit
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// How much slower than at --against a solution may be
    #[arg(long, value_name = "PERCENT", default_value = "10%", requires = "against", value_parser = percentage)]
    tolerance: f64,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reports: ReportFlags,
}

/// A bare `0.1` is refused, since it could mean a tenth or a thousandth.
fn percentage(typed: &str) -> std::result::Result<f64, &'static str> {
    let digits = typed.trim().strip_suffix('%');
    match digits.unwrap_or(typed).trim().parse::<f64>() {
        Ok(number) if digits.is_none() && 0.0 < number && number < 1.0 => {
            Err("write it with its sign, such as 10% or 0.5%")
        }
        Ok(number @ 0.0..=10_000.0) => Ok(number / 100.0),
        _ => Err("give a percentage from 0% to 10000%, such as 10%"),
    }
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let destinations = args.reports.destinations();
    destinations.prepare()?;
    let mut console = globals.console;
    console.stdout_is_taken = destinations.takes_stdout();

    let mut setup = args.judging.setup(globals);
    setup.makes_inputs = true;
    let mut report = bench_all(args, &setup, console)?;
    report.strict = args.reports.strict;
    destinations.write_files(&mut report);
    console.print_workflow_commands(&send_to_github(&mut report));
    console.print_aside(&notes(&report.notes, console.verbosity));
    console.print(&terminal::summary(&report));
    Ok(report.exit_status())
}

/// Each problem is shown as soon as it is done.
fn bench_all(args: &Args, setup: &Setup, console: Console) -> Result<BenchReport> {
    let started = Instant::now();
    let time_factor = setup.time_factor()?;
    let loaded = match args.against {
        Some(_) => lineup::one_by_one(setup, &args.targets)?,
        None => lineup::side_by_side(setup, &args.targets)?,
    };
    let interrupt = Interrupt::on_signals()?;
    let mut baseline = None;
    if let (Some(name), Some(first)) = (&args.against, loaded.problems.first()) {
        let pool = Pool::new(1, &interrupt)?;
        let folder = &first.home.folder;
        baseline = Some(Baseline {
            revision: Revision::check_out(name, folder, &Cache::open()?, &mut pool.alone())?,
            tolerance: args.tolerance,
        });
    }

    let mut report = BenchReport::new(loaded.notes);
    report.time_factor = unless_one(time_factor.0);
    report.against = baseline.as_ref().map(|it| Against {
        revision: it.revision.name.clone(),
        commit: it.revision.commit.clone(),
        tolerance: it.tolerance,
    });
    let mut job = Job {
        setup,
        root: &loaded.root,
        interrupt: &interrupt,
        baseline: baseline.as_ref(),
        budget: args.time.0,
        started,
    };
    for problem in loaded.problems {
        let name = problem.name.clone();
        let outcome = job.run(problem, &mut report.notes);
        (setup.observer)(Event::End);
        match outcome {
            Ok(Some(problem)) => {
                let against = report.against.as_ref();
                console.print(&terminal::problem(&problem, against, console.verbosity));
                report.problems.push(problem);
            }
            Ok(None) | Err(Error::Interrupted) => {}
            Err(error) => report.notes.errors.push(format!("{name}: {error}")),
        }
        if interrupt.is_set() {
            break;
        }
        job.started = Instant::now();
    }
    report.interrupted = interrupt.signal();
    report.elapsed_ms = millis(started.elapsed());
    report.conclude();
    Ok(report)
}
