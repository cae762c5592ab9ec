use std::path::PathBuf;

use super::Session;
use super::flags::Judging;
use super::publish::Reports;
use crate::engine::{Options, Shard};
use crate::formats::{Purpose, class};
use crate::model::{Result, fail};
use crate::report::Command;
use crate::text;

/// Grade a class's work on this repository's cases, in the sandbox
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner grade homework/ --csv grades.csv")]
pub struct Args {
    /// The folder that holds <student>/<problem>.<ext>
    folder: PathBuf,
    /// Grade only these problems or cases
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Grade the K-th of N even parts; `merge` joins their JSON reports
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    args.reports.check()?;
    let repository = session.repository()?;
    let folder: PathBuf = session.folder.join(&args.folder).components().collect();
    if !folder.is_dir() {
        fail!(
            "{} is not a folder; name the one that holds <student>/<problem>.<ext>",
            text::path(&folder)
        );
    }
    let (mut problems, mut notes) = repository.load(
        &args.filters,
        &args.judging.settings(session),
        Purpose::Grade,
    )?;
    let mut students = class::enrol(
        &folder,
        &mut problems,
        &repository.problem_names()?,
        &repository.config.languages,
        &mut notes,
    )?;
    students.push(folder.clone());
    let mut engine = args.judging.engine(session, &repository)?;
    args.judging.prepare(
        &mut engine,
        &repository,
        &mut problems,
        &students,
        &mut notes,
    )?;
    let report = engine.run(
        &problems,
        notes,
        Options {
            command: Command::Grade,
            fail_fast: false,
            shard: args.shard,
        },
    );
    Ok(args
        .reports
        .publish_grades(&folder, report, session.console))
}
