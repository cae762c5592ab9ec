use super::Session;
use crate::model::Result;
use crate::report::style::{GOOD, paint};
use crate::report::terminal::Verbosity;
use crate::text;
use crate::workflows::authoring::templates::Template;
use crate::workflows::authoring::{Written, scaffold};

/// Add a problem, with a solution from a template
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner new two-sum --lang cpp")]
pub struct Args {
    /// The problem's name, which becomes its folder's
    name: String,
    /// A language or its extension [default: that of most problems here, else rust]
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<String>,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let repository = session.repository()?;
    let template = Template::blank(&repository, args.lang.as_deref())?;
    show_written(
        session,
        &scaffold::new_problem(&repository, &args.name, &template)?,
    );
    template
        .lack
        .iter()
        .for_each(|lack| session.console.note("warning", lack));
    show_next(
        session,
        &format!("`{}` adds a case", typed(session, "add", &args.name)),
    );
    Ok(0)
}

pub(super) fn show_written(session: &Session, written: &[Written]) {
    for file in written
        .iter()
        .filter(|_| session.console.verbosity > Verbosity::Quiet)
    {
        let verb = paint(GOOD, if file.is_new { "created" } else { "updated" });
        session
            .console
            .print(&format!("{verb} {}\n", text::path(&file.path)));
    }
}

pub(super) fn show_next(session: &Session, advice: &str) {
    if session.console.verbosity > Verbosity::Quiet {
        session.console.note("next", advice);
    }
}

/// A command on one problem, as the user would type it.
pub(super) fn typed(session: &Session, command: &str, problem: &str) -> String {
    let end_of_flags = if problem.starts_with('-') { "-- " } else { "" };
    format!(
        "{} {command} {end_of_flags}{}",
        session.invocation,
        text::shell_word(problem)
    )
}
