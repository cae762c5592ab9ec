use std::path::PathBuf;

use super::Session;
use super::flags::Judging;
use crate::formats::Time;
use crate::model::Result;
use crate::report::audit::{AuditReport, html, terminal};
use crate::report::terminal::notes;
use crate::workflows::audit::Audit;
use crate::workflows::publish::{Destinations, Format, ReportFile};

/// Find wrong solutions that the cases let through, by mutating an accepted one
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  runner audit knights\n  runner audit contest/ --time 10m --html audit.html\n\nThe exit status is 1 if a gap is proved."
)]
pub struct Args {
    /// A problem, a package, a folder of them, or an accepted solution [default: all that is here]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// The most time to spend; the next audit goes on from there
    #[arg(long, value_name = "TIME", default_value = "60s")]
    time: Time,
    /// Add the inputs that prove gaps as cases
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reports: Reports,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports (- is standard output)", about = None, long_about = None)]
struct Reports {
    /// Write every mutant and finding as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write one web page, with the source annotated
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Replace reports that would otherwise be kept
    #[arg(long)]
    overwrite: bool,
    /// Let warnings, anything skipped and an unfinished audit make the exit status 1
    #[arg(long, help_heading = "Judging")]
    strict: bool,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let destinations = args.reports.destinations();
    destinations.prepare()?;
    let audit = Audit {
        targets: &args.targets,
        time: args.time.0,
        save: args.save,
    };
    let mut report = audit.run(&args.judging.setup(session))?;
    report.strict = args.reports.strict;
    for file in &destinations.files {
        report.ok = report.exit_status() == 0;
        if let Err(error) = write(file, &report, &destinations) {
            report.notes.errors.push(error.to_string());
        }
    }

    let mut console = session.console;
    console.stdout_is_taken = destinations.takes_stdout();
    console.print(&terminal::results(&report, console.verbosity));
    console.print_aside(&notes(&report.notes, console.verbosity));
    console.print(&terminal::summary(&report));
    if let Some(advice) = terminal::next_step(&report, args.save, console.verbosity) {
        console.next(advice);
    }
    Ok(report.exit_status())
}

fn write(file: &ReportFile, report: &AuditReport, destinations: &Destinations) -> Result<()> {
    let bytes = match file.format {
        Format::Html => html::render(report).into_bytes(),
        _ => report.to_json()?,
    };
    file.write_bytes(bytes, destinations)
}

impl Reports {
    /// The JSON comes last, so that it can tell of a page that could not be written.
    fn destinations(&self) -> Destinations {
        let mut files = Vec::new();
        for (path, format) in [(&self.html, Format::Html), (&self.json, Format::Json)] {
            files.extend(path.clone().map(|path| ReportFile { path, format }));
        }
        Destinations {
            files,
            overwrites: self.overwrite,
            ..Destinations::default()
        }
    }
}
