use std::path::PathBuf;

use super::Session;
use super::flags::Judging;
use super::publish::Reports;
use crate::model::Result;
use crate::workflows::grade::{Request, Who, grade};
use crate::workflows::publish::{Format, ReportFile};
use crate::workflows::shard::Shard;

/// Grade a class's work on this repository's cases, in the sandbox
#[derive(clap::Args)]
#[command(after_help = "Examples:
  runner grade homework/ --csv grades.csv
  runner grade download.zip --gradebook worksheet.csv --csv filled.csv --feedback feedback.zip")]
pub struct Args {
    /// A download from Moodle or Canvas, or a folder with a folder for each student
    #[arg(value_name = "FOLDER|ZIP")]
    folder: PathBuf,
    /// Grade only these problems or cases
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Grade only the student with this name or id
    #[arg(long, value_name = "NAME")]
    student: Option<String>,
    /// Take the folder as one submission, and write Gradescope's results.json
    #[arg(long, value_name = "FILE", conflicts_with = "shard")]
    gradescope: Option<PathBuf>,
    /// Grade the K-th of N even parts; `merge` joins their JSON reports
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let mut destinations = args.reports.destinations();
    destinations.is_regrade = args.student.is_some();
    let mut who = Who::Everyone;
    if let Some(path) = args.gradescope.clone() {
        let format = Format::Gradescope;
        destinations.files.push(ReportFile { path, format });
        who = Who::Whole;
    }
    destinations.prepare()?;

    let setup = args.judging.setup(session);
    let request = Request {
        path: &setup.path(&args.folder),
        who: args.student.as_deref().map_or(who, Who::Named),
        filters: &args.filters,
        shard: args.shard,
    };
    let mut report = grade(&setup, &request)?;
    if args.gradescope.is_none() {
        destinations.add_default_feedback(&mut report);
    }
    Ok(args
        .reports
        .publish_to(&destinations, report, session.console))
}
