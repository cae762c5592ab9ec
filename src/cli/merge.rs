use std::path::PathBuf;

use super::Session;
use super::publish::Reports;
use crate::model::Result;
use crate::workflows::merge::merge;

/// Join the JSON reports of shards into the report of a single run
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner merge shard-*.json --junit all.xml")]
pub struct Args {
    /// The report of each shard; or one whole report, to show it again or convert it
    #[arg(value_name = "REPORT", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    args.reports.check()?;
    Ok(args.reports.publish(merge(&args.files)?, session.console))
}
