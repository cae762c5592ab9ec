//! An online-judge style submission runner.
//!
//! The interface is the command line; `docs/architecture.md` explains the modules.

#![deny(unsafe_code)]

mod build;
mod cache;
mod cli;
mod compare;
mod engine;
#[allow(unsafe_code)]
mod exec;
mod formats;
mod fs;
mod judge;
mod model;
mod mutate;
mod report;
mod shrink;
mod syntax;
mod text;
mod workflows;

/// Runs the command line of this process and returns its exit status.
///
/// Call it first thing in `main`: the runner starts its own executable again as a launcher.
pub fn main() -> std::process::ExitCode {
    if exec::is_launcher() {
        exec::serve()
    } else {
        cli::main()
    }
}

/// Property tests try the same inputs on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 2000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
