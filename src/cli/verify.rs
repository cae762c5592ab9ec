use super::Session;
use super::flags::Judging;
use super::publish::Reports;
use crate::model::{Result, fail};
use crate::workflows::verify::verify;

/// Check a problem as its setter: valid inputs, every submission as expected, the time limit
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  runner verify\n  runner verify contest/ --html report.html")]
pub struct Args {
    /// A problem, a package, a folder of them, or one submission [default: all that is here]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Start no more cases after an accepted submission fails one
    #[arg(long)]
    fail_fast: bool,
    /// Refused: see the error.
    #[arg(long, hide = true)]
    shard: Option<String>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    if args.shard.is_some() {
        fail!(
            "`verify` cannot be sharded: its time limits and early stops need all of a problem's results. Give each machine some of the problems instead"
        );
    }
    args.reports.check()?;
    let report = verify(&args.judging.setup(session), &args.targets, args.fail_fast)?;
    Ok(args.reports.publish(report, session.console))
}
