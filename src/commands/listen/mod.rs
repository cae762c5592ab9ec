//! Takes problems from the Competitive Companion browser extension.
//!
//! [`server`] accepts connections and [`http`] vets each request. [`companion`] reads the payload,
//! and [`store`] and [`settings`] put the problem into the repository.

mod companion;
mod http;
mod server;
mod settings;
mod store;

use std::path::Path;
use std::time::Duration;

use crate::authoring::document::Document;
use crate::authoring::templates::{MissingTool, Template};
use crate::cli::Globals;
use crate::exec::Interrupt;
use crate::formats::Repository;
use crate::model::{Error, Result};
use crate::report::style::{STRONG, paint};
use crate::text;
use companion::{Batches, Task};
use server::{Arrival, Reply};
pub use store::Saved;

/// How long a signal may go unnoticed.
const POLL: Duration = Duration::from_millis(50);

pub struct Options<'a> {
    /// With none, it is the first free one of the extension's. Zero is any free port.
    pub port: Option<u16>,
    /// Whether to end after one problem, or one whole contest.
    pub once: bool,
    pub language: Option<&'a str>,
    pub prefix: Prefix<'a>,
}

/// What goes before the name of each problem, to keep contests apart.
#[derive(Clone, Copy)]
pub enum Prefix<'a> {
    None,
    /// The contest that the extension names.
    Contest,
    Typed(&'a str),
}

pub enum Event {
    /// New solutions will be written, but this machine cannot build them.
    MissingTool(MissingTool),
    Listening {
        port: u16,
    },
    Refused {
        reason: String,
    },
    Saved {
        title: String,
        saved: Saved,
    },
    NotSaved {
        title: String,
        error: Error,
    },
}

pub enum Ending {
    AllSaved,
    SomeNotSaved,
    Signal(u8),
}

/// Saves each problem that arrives into the repository around `folder`.
fn listen(folder: &Path, options: &Options<'_>, report: impl Fn(Event)) -> Result<Ending> {
    check_repository(folder, options, &report)?;
    let interrupt = Interrupt::on_signals()?;
    let server = server::start(options.port)?;
    report(Event::Listening { port: server.port });

    let mut batches = Batches::default();
    let mut ending = Ending::AllSaved;
    loop {
        if let Some(signal) = interrupt.signal() {
            return Ok(Ending::Signal(signal));
        }
        let Ok(arrival) = server.arrivals.recv_timeout(POLL) else {
            continue;
        };
        let Some((task, reply)) = admit(arrival, &report) else {
            continue;
        };
        let title = task.title();
        match save(&task, folder, options) {
            Ok(saved) => {
                report(Event::Saved { title, saved });
                reply.send(200, "saved");
            }
            Err(error) => {
                report(Event::NotSaved { title, error });
                reply.send(500, "not saved; the runner's terminal says why");
                ending = Ending::SomeNotSaved;
            }
        }
        if options.once && batches.is_completed_by(task) {
            return Ok(ending);
        }
    }
}

/// Finds what would stop every problem from being saved, before the first is sent.
fn check_repository(folder: &Path, options: &Options<'_>, report: &impl Fn(Event)) -> Result<()> {
    let repository = Repository::find(folder)?;
    Document::open(&repository.config.path)?;
    let template = Template::blank(&repository, options.language)?;
    if let Some(missing) = template.missing_tool {
        report(Event::MissingTool(missing));
    }
    Ok(())
}

/// The problem that a request holds. Any other request is reported as refused.
fn admit(arrival: Arrival, report: &impl Fn(Event)) -> Option<(Task, Reply)> {
    match arrival {
        Arrival::Refused(reason) => report(Event::Refused { reason }),
        Arrival::Post(body, reply) => match Task::parse(&body) {
            Ok(task) => return Some((task, reply)),
            Err(refusal) => {
                let reason = refusal.reason.clone();
                report(Event::Refused { reason });
                reply.send(refusal.status, &refusal.reason);
            }
        },
    }
    None
}

fn save(task: &Task, folder: &Path, options: &Options<'_>) -> Result<Saved> {
    // The user edits the settings while this listens, so they are read anew.
    let repository = Repository::find(folder)?;
    store::save(task, &repository, options)
}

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

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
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
    let ending = listen(&globals.folder, &options, |event| show(globals, event))?;
    Ok(match ending {
        Ending::AllSaved => 0,
        Ending::SomeNotSaved => 2,
        Ending::Signal(signal) => 128 + signal,
    })
}

fn show(globals: &Globals, event: Event) {
    let console = &globals.console;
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
        Event::Saved { title, saved } => show_saved(globals, &title, &saved),
        Event::NotSaved { title, error } => console.error(&format!("{title}: {error}")),
    }
}

fn show_saved(globals: &Globals, title: &str, saved: &Saved) {
    let console = &globals.console;
    let problem = &saved.problem;
    let samples = text::count(saved.new_samples, "new sample");
    console.print(&format!("{}: {title}, {samples}\n", paint(STRONG, problem)));
    globals.show_written(&saved.written);
    for warning in &saved.warnings {
        console.warning(&format!("{problem}: {warning}"));
    }
}
