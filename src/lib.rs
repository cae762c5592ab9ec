//! An online-judge style submission runner.
//!
//! The interface is the command line; `docs/architecture.md` explains the modules.

#![deny(unsafe_code)]

mod authoring;
mod build;
mod cache;
mod cli;
mod commands;
mod compare;
mod engine;
#[allow(unsafe_code)]
mod exec;
mod formats;
mod fs;
mod inputs;
mod judge;
mod model;
mod report;
mod session;
mod syntax;
mod text;

/// Runs the command line of this process and returns its exit status.
///
/// Call it first thing in `main`: the runner starts its own executable again as a launcher.
pub fn main() -> std::process::ExitCode {
    if exec::is_launcher() {
        exec::serve()
    } else {
        cli::dispatch::main()
    }
}

/// Property tests try the same inputs on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: samples(2000),
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// How many inputs a property test tries: all of `thorough` under CI, and otherwise the first fifth.
#[cfg(test)]
fn samples(thorough: u32) -> u32 {
    match std::env::var_os("CI") {
        Some(_) => thorough,
        None => thorough.div_ceil(5),
    }
}
