//! `runner test`: grades one file on a folder of cases, with no repository needed.
//!
//! It differs from `run` only in how the problem is named. The work is in `session::judging`.

use std::path::PathBuf;

use crate::cli::Globals;
use crate::cli::flags::{Explaining, Judging, Selection};
use crate::cli::reports::Reports;
use crate::model::Result;
use crate::session::judging::{self, Standalone};
use crate::session::publish::FurtherOutputs;

/// Grade one source file or executable on a folder of cases
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner test sol.cpp tests/ --float-tolerance 1e-6")]
pub struct Args {
    /// A source file, an executable, or the folder of a crate
    solution: PathBuf,
    /// A folder of cases, or a package [default: the cases beside the solution, or in a folder such as tests/]
    cases: Option<PathBuf>,
    /// Judge only the cases with this name or glob
    #[arg(long = "case", value_name = "NAME", allow_hyphen_values = true)]
    patterns: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    explaining: Explaining,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, further: Box<dyn FurtherOutputs>, globals: &Globals) -> Result<u8> {
    let publisher = args.reports.publisher(further, globals.console);
    publisher.destinations.prepare()?;
    let named = Standalone {
        solution: &args.solution,
        cases: args.cases.as_deref(),
        patterns: &args.patterns,
    };
    let setup = args.judging.setup(globals);
    let screen = publisher.console().screen();
    let outcome = judging::test(&setup, &named, args.selection.parsed(), screen)?;
    Ok(args.explaining.publish(outcome, &publisher))
}
