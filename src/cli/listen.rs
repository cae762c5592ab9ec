//! `runner listen`.

use super::Session;
use super::new::show_written;
use crate::model::Result;
use crate::report::style::{STRONG, paint};
use crate::text;
use crate::workflows::authoring::listen::{self, Ending, Event, Options, Prefix, Saved};

/// Take problems from the Competitive Companion browser extension
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  runner listen --once --lang cpp     then press the extension's button"
)]
pub struct Args {
    /// The port; 0 is any [default: the first free one of the extension's, from 10043]
    #[arg(long)]
    port: Option<u16>,
    /// End after one problem, or one whole contest
    #[arg(long)]
    once: bool,
    /// The language of new solutions [default: that of most problems here, else rust]
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<String>,
    /// Begin each problem's name with its contest's, or with NAME
    #[arg(long, value_name = "NAME")]
    contest: Option<Option<String>>,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let options = Options {
        port: args.port,
        once: args.once,
        language: args.lang.as_deref(),
        prefix: match &args.contest {
            None => Prefix::None,
            Some(None) => Prefix::Contest,
            Some(Some(name)) => Prefix::Typed(name),
        },
    };
    let ending = listen::run(&session.folder, &options, |event| show(session, event))?;
    Ok(match ending {
        Ending::AllSaved => 0,
        Ending::SomeNotSaved => 2,
        Ending::Signal(signal) => 128 + signal,
    })
}

fn show(session: &Session, event: Event) {
    let console = &session.console;
    match event {
        Event::MissingTool(missing) => console.warning(&missing.to_string()),
        Event::Listening { port } => {
            console.print(&format!("listening on localhost:{port}\n"));
            console.print_aside(
                "Press the Competitive Companion button on a problem or a contest. Ctrl-C ends this.\n",
            );
        }
        Event::Refused { reason } => {
            console.warning(&format!("refused a request: {reason}"));
        }
        Event::Saved { title, saved } => show_saved(session, &title, &saved),
        Event::NotSaved { title, error } => console.error(&format!("{title}: {error}")),
    }
}

fn show_saved(session: &Session, title: &str, saved: &Saved) {
    let console = &session.console;
    let problem = &saved.problem;
    let samples = text::count(saved.new_samples, "new sample");
    console.print(&format!("{}: {title}, {samples}\n", paint(STRONG, problem)));
    show_written(session, &saved.written);
    for warning in &saved.warnings {
        console.warning(&format!("{problem}: {warning}"));
    }
}
