use std::path::PathBuf;

use super::Session;
use super::failures::Failures;
use super::flags::{Judging, Selection};
use super::publish::Reports;
use crate::formats::standalone;
use crate::model::Result;
use crate::report::Command;
use crate::text;

/// Grade one source file or executable on a folder of cases
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner test sol.cpp tests/ --float-tolerance 1e-6")]
pub struct Args {
    /// A source file, an executable, or the folder of a crate
    solution: PathBuf,
    /// The folder of cases [default: tests/, test/ or cases/ nearby, or the solution's own folder]
    cases: Option<PathBuf>,
    /// Judge only the cases with this name or glob
    #[arg(long = "case", value_name = "NAME", allow_hyphen_values = true)]
    patterns: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    args.reports.check()?;
    let repository = session.repository()?;
    let absolute = |path: &PathBuf| session.folder.join(path).components().collect::<PathBuf>();
    let solution = absolute(&args.solution);
    let folder = args.cases.as_ref().map_or_else(
        || standalone::usual_cases(&repository, &solution, &session.folder),
        absolute,
    );
    let (mut problem, mut notes) = standalone::load(
        &repository,
        &solution,
        &folder,
        &args.patterns,
        &args.judging.settings(session),
    )?;
    let command = format!(
        "test {} {}",
        text::shell_word(&text::path(&solution)),
        text::shell_word(&text::path(&folder))
    );
    problem.rerun = args
        .judging
        .rerun(session, &command, " --case", String::new());

    let mut problems = vec![problem];
    let mut engine = args.judging.engine(session, &repository)?;
    args.judging
        .prepare(&mut engine, &repository, &mut problems, &[], &mut notes)?;
    let failures = Failures::recall(&engine.builder.cache, &[&solution, &folder]);
    if args.selection.failed {
        failures.narrow(&mut problems)?;
    }
    let report = engine.run(&problems, notes, args.selection.options(Command::Test));
    failures.update(&report);
    Ok(args.reports.publish(report, session.console))
}
