use std::path::PathBuf;

use super::Session;
use super::new::{show_next, typed};
use crate::exec::Interrupt;
use crate::formats::Size;
use crate::model::Result;
use crate::text;
use crate::workflows::authoring::import::{self, Options};
use crate::workflows::authoring::names;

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
    let (repository, problem) = (session.repository()?, args.problem.trim_end_matches('/'));
    names::check_problem(problem)?;
    let has_solution = !matches!(repository.solution(problem), Ok(None));
    let options = Options {
        overwrite: args.overwrite,
        max_bytes: args.max_size.0,
        interrupt: Interrupt::on_signals()?,
    };
    let imported = import::import(
        &repository,
        problem,
        &session.folder.join(&args.path),
        &options,
    );
    if let (Err(_), Some(signal)) = (&imported, options.interrupt.signal()) {
        return Ok(128 + signal);
    }
    let imported = imported?;

    let others = [
        (imported.replaced, "replaced"),
        (imported.unchanged, "there already"),
    ];
    let others: String = others
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!(", {count} {what}"))
        .collect();
    let (added, folder) = (
        text::count(imported.added, "case"),
        text::path(&repository.cases_folder(problem)),
    );
    session
        .console
        .print(&format!("{folder}: {added} added{others}\n"));
    if !has_solution {
        show_next(
            session,
            &format!(
                "{problem} has no solution; `{}` starts one",
                typed(session, "new", problem)
            ),
        );
    }
    if imported.unanswered > 0 {
        let missing = text::count(imported.unanswered, "missing expected output");
        show_next(
            session,
            &format!(
                "`{}` writes the {missing}",
                typed(session, "bless", problem)
            ),
        );
    }
    Ok(0)
}
