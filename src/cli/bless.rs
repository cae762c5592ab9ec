use std::path::PathBuf;

use super::Session;
use super::console::Console;
use super::flags::Judging;
use crate::model::{Notes, Result, Verdict};
use crate::report::style::{BAD, CAUTION, GOOD, badge, paint};
use crate::report::terminal::{self, Verbosity};
use crate::text;
use crate::workflows::bless::{self, Blessing, Edits, Outcome, Request};

/// The word that the summary counts an outcome under, in the order of the summary.
const KINDS: [&str; 4] = ["created", "changed", "unchanged", "not blessed"];

/// Write missing expected outputs, from a reference or from the solution
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner bless two-sum --reference brute.py --time-limit 1min")]
pub struct Args {
    /// A problem, or a solution's file or folder
    #[arg(default_value = ".")]
    target: String,
    /// The program to trust [default: the problem's solution]
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// Also replace the expected outputs that differ, and show how
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let console = session.console;
    let request = Request {
        target: &args.target,
        reference: args.reference.as_deref(),
        overwrite: args.overwrite,
    };
    let mut notes = Notes::default();
    let blessing = bless::bless(&args.judging.setup(session), &request, &mut notes);
    console.print_aside(&terminal::notes(&notes, console.verbosity));
    match blessing? {
        Blessing::Needless(_) if !notes.warnings.is_empty() || args.overwrite => {
            console.print("there is no expected output to write\n");
            Ok(0)
        }
        Blessing::Needless(name) => {
            console.print(&format!(
                "every case of {name} has an expected output; --overwrite writes them anew\n"
            ));
            Ok(0)
        }
        Blessing::Interrupted(signal) => {
            console.info("interrupted, so nothing was written");
            Ok(128 + signal)
        }
        Blessing::Done(outcomes) => Ok(show(console, &outcomes)),
    }
}

/// Returns the exit status.
fn show(console: Console, outcomes: &[(String, Outcome)]) -> u8 {
    let mut counts = [0; KINDS.len()];
    let mut failures = Vec::new();
    for (name, outcome) in outcomes {
        counts[kind(outcome)] += 1;
        console.print(&describe(name, outcome, console.verbosity));
        if let Outcome::Failed { verdict, .. } = outcome {
            failures.push(*verdict);
        }
    }
    let mut parts = Vec::new();
    for (count, kind) in counts.into_iter().zip(KINDS) {
        if count > 0 {
            parts.push(format!("{count} {kind}"));
        }
    }
    let result = if failures.is_empty() {
        paint(GOOD.bold(), "OK")
    } else {
        paint(BAD.bold(), "FAILED")
    };
    console.print(&format!("{result}: {}\n", parts.join(", ")));
    if failures.contains(&Verdict::TimeLimit) {
        console.info("--time-limit gives a slow program longer");
    }
    u8::from(!failures.is_empty())
}

/// An index into [`KINDS`].
fn kind(outcome: &Outcome) -> usize {
    match outcome {
        Outcome::Created { .. } => 0,
        Outcome::Replaced { .. } => 1,
        Outcome::Unchanged => 2,
        Outcome::Failed { .. } => 3,
    }
}

fn describe(name: &str, outcome: &Outcome, verbosity: Verbosity) -> String {
    match outcome {
        Outcome::Unchanged => String::new(),
        Outcome::Created { .. } if verbosity == Verbosity::Quiet => String::new(),
        Outcome::Created { path, is_empty } => {
            let mut line = format!("{} {}", paint(GOOD, "created"), text::path(path));
            if *is_empty {
                line += &paint(CAUTION, " (empty)");
            }
            line + "\n"
        }
        Outcome::Replaced { path, edits } => {
            let heading = format!("{} {}\n", paint(CAUTION, "changed"), text::path(path));
            heading + &show_edits(edits)
        }
        Outcome::Failed { verdict, message } => format!("{} {name}: {message}\n", badge(*verdict)),
    }
}

fn show_edits(edits: &Edits) -> String {
    let mut shown = String::new();
    for edit in &edits.lines {
        let line = if edit.is_new {
            paint(GOOD, format!("+ {}", edit.text))
        } else {
            paint(BAD, format!("- {}", edit.text))
        };
        shown += &format!("  {:>4} {line}\n", edit.number);
    }
    if edits.not_shown > 0 {
        shown += &format!(
            "       … and {}\n",
            text::count(edits.not_shown, "more line")
        );
    }
    shown
}
