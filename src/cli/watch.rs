use std::io::{self, IsTerminal, Write};

use super::Session;
use super::console::Console;
use super::flags::{Explaining, Judging};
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
    /// A problem, some of its cases, a solution, a package or a folder: knights, knights/sample/*, a.cpp
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Begin with the problem whose solution was saved last, not with all
    #[arg(long)]
    latest: bool,
    /// Keep the earlier rounds on the screen
    #[arg(long)]
    no_clear: bool,
    /// Start no more cases after the first failure
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    explaining: Explaining,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    let clears = !args.no_clear && !is_dumb && io::stdout().is_terminal();
    let watch = Watch {
        setup: &args.judging.setup(session),
        targets: &args.targets,
        starts_with_latest: args.latest,
        fail_fast: args.fail_fast,
        observer: &|event| {
            if clears && matches!(event, Event::Grading(_)) {
                clear_screen();
            }
            show(event, &args.explaining, session.console);
        },
    };
    Ok(128 + watch.run()?)
}

/// The console would strip this when colours are off. The scrollback is kept.
fn clear_screen() {
    let mut stdout = io::stdout();
    let _ = stdout
        .write_all(b"\x1b[H\x1b[2J")
        .and_then(|()| stdout.flush());
}

fn show(event: Event<'_>, explaining: &Explaining, console: Console) {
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
        Event::Graded(outcome) => {
            explaining.publish(*outcome, &Reports::default(), console);
        }
        Event::Failed(error) => console.error(&error.to_string()),
        Event::Waiting => {
            let line = paint(FAINT, "waiting for a change; Ctrl-C ends this");
            console.print_aside(&format!("{line}\n\n"));
        }
    }
}
