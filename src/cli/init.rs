//! `runner init`.

use super::Session;
use super::new::{show_next, show_written};
use crate::model::Result;
use crate::workflows::authoring::init;

/// Start a repository in this folder, with an example problem
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner init --lang python")]
pub struct Args {
    /// The example's language [default: the first installed of rust, cpp, python, c, go, java, javascript]
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<String>,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let written = init::run(&session.folder, args.lang.as_deref())?;
    if written.is_empty() {
        let message = "this is a repository already, so nothing was written\n";
        session.console.print(message);
    }
    show_written(session, &written);
    let runner = &session.invocation;
    let advice = format!("`{runner}` grades every problem; `{runner} new NAME` adds one");
    show_next(session, &advice);
    Ok(0)
}
