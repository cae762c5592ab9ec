use std::path::PathBuf;

use super::Session;
use super::flags::Judging;
use super::publish::Reports;
use crate::model::Result;
use crate::workflows::grade::grade;
use crate::workflows::shard::Shard;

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
    let setup = args.judging.setup(session);
    let folder = setup.path(&args.folder);
    let report = grade(&setup, &folder, &args.filters, args.shard)?;
    Ok(args
        .reports
        .publish_grades(&folder, report, session.console))
}
