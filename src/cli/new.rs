//! `runner new`, and the output that the authoring commands share.

use super::Session;
use crate::model::Result;
use crate::report::style::{GOOD, paint};
use crate::report::terminal::Verbosity;
use crate::text;
use crate::workflows::authoring::{Written, new};

/// Add a problem, with a solution from a template
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner new two-sum --lang cpp")]
pub struct Args {
    /// Each problem's name, which becomes its folder's
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    /// A language or its extension [default: that of most problems here, else rust]
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<String>,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let repository = session.repository()?;
    let show = |written: &[Written]| show_written(session, written);
    if let Some(missing) = new::run(&repository, &args.names, args.lang.as_deref(), show)? {
        session.console.warning(&missing.to_string());
    }
    let add = typed(session, "add", &args.names[0]);
    show_next(session, &format!("`{add}` adds a case"));
    Ok(0)
}

pub(super) fn show_written(session: &Session, written: &[Written]) {
    if session.console.verbosity == Verbosity::Quiet {
        return;
    }
    for file in written {
        let verb = paint(GOOD, if file.is_new { "created" } else { "updated" });
        let path = text::path(&file.path);
        session.console.print(&format!("{verb} {path}\n"));
    }
}

pub(super) fn show_next(session: &Session, advice: &str) {
    if session.console.verbosity > Verbosity::Quiet {
        session.console.next(advice);
    }
}

/// A command on one problem, as the user would type it.
pub(super) fn typed(session: &Session, command: &str, problem: &str) -> String {
    text::command_line(&session.invocation, command, problem)
}
