//! `runner import`.

use std::path::PathBuf;

use super::Session;
use super::new::{show_next, typed};
use crate::exec::Interrupt;
use crate::formats::Size;
use crate::model::Result;
use crate::text;
use crate::workflows::authoring::import::{self, Imported, Options};

/// Copy cases from a folder or a zip, in any of the usual layouts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner import two-sum ~/Downloads/tests.zip")]
pub struct Args {
    /// The problem that gets them; it may be a new one
    problem: String,
    /// A folder or a zip
    path: PathBuf,
    /// Replace cases of the same name that differ
    #[arg(long)]
    overwrite: bool,
    /// The most that a zip may unpack to
    #[arg(long, value_name = "SIZE", default_value = "1GiB")]
    max_size: Size,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let repository = session.repository()?;
    let source = session.folder.join(&args.path);
    let options = Options {
        overwrite: args.overwrite,
        max_bytes: args.max_size.0,
        interrupt: Interrupt::on_signals()?,
    };
    match import::run(&repository, &args.problem, &source, &options) {
        Ok(imported) => {
            show_counts(session, &imported);
            show_advice(session, &imported);
            Ok(0)
        }
        Err(error) => match options.interrupt.signal() {
            Some(signal) => Ok(128 + signal),
            None => Err(error),
        },
    }
}

fn show_counts(session: &Session, imported: &Imported) {
    let counts = &imported.counts;
    let mut parts = vec![format!("{} added", text::count(counts.added, "case"))];
    if counts.replaced > 0 {
        parts.push(format!("{} replaced", counts.replaced));
    }
    if counts.unchanged > 0 {
        parts.push(format!("{} there already", counts.unchanged));
    }
    let folder = text::path(&imported.folder);
    let summary = parts.join(", ");
    session.console.print(&format!("{folder}: {summary}\n"));
}

fn show_advice(session: &Session, imported: &Imported) {
    let problem = &imported.problem;
    if !imported.has_solution {
        let new = typed(session, "new", problem);
        show_next(
            session,
            &format!("{problem} has no solution; `{new}` starts one"),
        );
    }
    if imported.counts.unanswered > 0 {
        let bless = typed(session, "bless", problem);
        let missing = text::count(imported.counts.unanswered, "missing expected output");
        show_next(session, &format!("`{bless}` writes the {missing}"));
    }
}
