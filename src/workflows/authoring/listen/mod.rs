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

use super::document::Document;
use super::templates::{MissingTool, Template};
use crate::exec::Interrupt;
use crate::formats::Repository;
use crate::model::{Error, Result};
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
pub fn run(folder: &Path, options: &Options<'_>, report: impl Fn(Event)) -> Result<Ending> {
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
