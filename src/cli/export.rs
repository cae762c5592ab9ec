use std::path::PathBuf;

use super::Session;
use super::flags::Judging;
use crate::model::units::show_score;
use crate::model::{Notes, Result};
use crate::report::style::{BAD, GOOD, paint};
use crate::report::terminal;
use crate::text;
use crate::workflows::export::{Exported, Format, Options, Request, Summary, export};

/// Write a problem as a package for Kattis or DOMjudge
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  runner export pairs --format kattis -o out/pairs\n  runner export polygon.zip --format domjudge -o A.zip --pass-fail"
)]
pub struct Args {
    /// A problem, or a package from Polygon
    target: String,
    /// The kind of package
    #[arg(long)]
    format: FormatName,
    /// The folder to write, or the zip if PATH ends in .zip
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Leave out the points, so that every case must pass
    #[arg(long)]
    pass_fail: bool,
    /// Export even if something that changes no verdict must be left out
    #[arg(long)]
    allow_loss: bool,
    #[command(flatten)]
    judging: Judging,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatName {
    /// The problem package format, version 2025-09
    Kattis,
    /// What DOMjudge imports
    Domjudge,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let console = session.console;
    let format = match args.format {
        FormatName::Kattis => Format::Kattis,
        FormatName::Domjudge => Format::Domjudge,
    };
    let request = Request {
        target: &args.target,
        output: &args.output,
        options: Options {
            format,
            pass_fail: args.pass_fail,
        },
        allows_loss: args.allow_loss,
    };
    let mut notes = Notes::default();
    let exported = export(&args.judging.setup(session), &request, &mut notes);
    console.print_aside(&terminal::notes(&notes, console.verbosity));
    match exported? {
        Exported::Written(summary) => {
            let path = text::name(&args.output);
            let result = paint(GOOD.bold(), "OK");
            console.print(&format!("{result}: wrote {path}: {}\n", describe(&summary)));
            console.next(&text::command_line(&session.invocation, "verify", &path));
            Ok(0)
        }
        Exported::Refused => {
            let result = paint(BAD.bold(), "FAILED");
            console.print(&format!("{result}: nothing was written\n"));
            Ok(2)
        }
        Exported::Interrupted(signal) => {
            console.info("interrupted, so nothing was written");
            Ok(128 + signal)
        }
    }
}

fn describe(summary: &Summary) -> String {
    let cases = text::count(summary.cases, "case");
    let submissions = text::count(summary.submissions, "submission");
    match summary.points {
        Some(points) => format!("{cases}, {submissions}, {} points", show_score(points)),
        None => format!("{cases}, {submissions}, pass or fail"),
    }
}
