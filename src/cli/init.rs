use super::Session;
use super::new::{show_next, show_written};
use crate::formats::Repository;
use crate::model::Result;
use crate::workflows::authoring::scaffold;

/// Start a repository in this folder, with an example problem
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner init --lang python")]
pub struct Args {
    /// The example's language [default: the first installed of rust, cpp, python, c, go, java, javascript]
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<String>,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let written = scaffold::init(&Repository::at(&session.folder)?, args.lang.as_deref())?;
    if written.is_empty() {
        session
            .console
            .print("this is a repository already, so nothing was written\n");
    }
    show_written(session, &written);
    show_next(
        session,
        &format!(
            "`{0}` grades every problem; `{0} new NAME` adds one",
            session.invocation
        ),
    );
    Ok(0)
}
