use super::Session;
use super::console::Console;
use super::flags::Judging;
use super::publish::Reports;
use crate::model::Result;
use crate::report::style::{FAINT, STRONG, badge, paint};
use crate::text;
use crate::workflows::watch::{Event, Watch};

/// A round with more problems than this gives only their number.
const NAMED_PROBLEMS: usize = 3;

/// Grade again on every save
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner watch two-sum")]
pub struct Args {
    /// A problem, or some of its cases: knights, knights/sample/*
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Start no more cases after the first failure
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let watch = Watch {
        setup: &args.judging.setup(session),
        filters: &args.filters,
        fail_fast: args.fail_fast,
        observer: &|event| show(event, session.console),
    };
    Ok(128 + watch.run()?)
}

fn show(event: Event<'_>, console: Console) {
    match event {
        Event::Grading(names) => {
            let what = match names.len() {
                1..=NAMED_PROBLEMS => names.join(", "),
                count => text::count(count, "problem"),
            };
            console.print(&format!("{}\n", paint(STRONG, format!("grading {what}"))));
        }
        Event::StillFailing { problem, case } => console.print(&format!(
            "still failing: {} {problem}/{}: {}\n",
            badge(case.verdict),
            case.name,
            case.message
        )),
        Event::NowPassing(count) => {
            let cases = text::count(count, "case");
            console.print(&format!("now passing: the {cases} that failed last time\n"));
        }
        Event::Graded(report) => {
            Reports::default().publish(*report, console);
        }
        Event::Failed(error) => console.error(&error.to_string()),
        Event::Waiting => {
            let line = paint(FAINT, "waiting for a change; Ctrl-C ends this");
            console.print_aside(&format!("{line}\n\n"));
        }
    }
}
