use super::Session;
use super::console::Console;
use super::flags::Judging;
use crate::model::Result;
use crate::report::style::{BAD, CAUTION, GOOD, paint};
use crate::report::terminal::{self, Verbosity};
use crate::text;
use crate::workflows::generate::{Generated, Standing, generate};

/// Write the generated cases as files
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  runner generate\n  runner generate contest/pairs -v")]
pub struct Args {
    /// A problem, a package, or a folder of them [default: all that are here]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Exit with 1 after a warning, or if anything was skipped
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let console = session.console;
    let generated = generate(&args.judging.setup(session), &args.targets)?;
    let notes = &generated.notes;
    console.print_aside(&terminal::notes(notes, console.verbosity));
    if let Some(signal) = generated.interrupted {
        console.info("interrupted, so some files may be missing");
        return Ok(128 + signal);
    }
    let has_remarks = !notes.warnings.is_empty() || !notes.skipped.is_empty();
    let mut status = u8::from(args.strict && has_remarks);
    if !notes.errors.is_empty() {
        status = 2;
    }
    if console.verbosity == Verbosity::Verbose {
        list_files(console, &generated);
    }
    let result = match status {
        0 => paint(GOOD.bold(), "OK"),
        _ => paint(BAD.bold(), "FAILED"),
    };
    console.print(&format!("{result}: {}\n", summary(&generated)));
    Ok(status)
}

fn list_files(console: Console, generated: &Generated) {
    for (path, before) in &generated.files {
        let word = match before {
            Standing::Absent => paint(GOOD, "created"),
            Standing::Outdated => paint(CAUTION, "changed"),
            Standing::Current | Standing::Foreign => continue,
        };
        console.print(&format!("{word} {}\n", text::path(path)));
    }
}

fn summary(generated: &Generated) -> String {
    let kinds = [
        (Standing::Absent, "created"),
        (Standing::Outdated, "changed"),
        (Standing::Current, "unchanged"),
    ];
    let mut parts = Vec::new();
    for (kind, word) in kinds {
        let files = generated.files.iter();
        let count = files.filter(|(_, before)| *before == kind).count();
        if count > 0 {
            parts.push(format!("{} {word}", text::count(count, "file")));
        }
    }
    if parts.is_empty() {
        return "no generated case was written".to_owned();
    }
    parts.join(", ")
}
