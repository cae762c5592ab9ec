use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::Session;
use super::new::show_written;
use crate::exec::Interrupt;
use crate::model::Result;
use crate::report::style::{STRONG, paint};
use crate::text;
use crate::workflows::authoring::companion::{self, Task};
use crate::workflows::authoring::server::{self, Arrival};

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
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let console = session.console;
    let template = companion::check(&session.repository()?, args.lang.as_deref())?;
    template
        .lack
        .iter()
        .for_each(|lack| console.note("warning", lack));
    let interrupt = Interrupt::on_signals()?;
    let (port, arrivals) = server::start(args.port)?;
    console.print(&format!("listening on localhost:{port}\n"));
    console.print_aside(
        "Press the Competitive Companion button on a problem or a contest. Ctrl-C ends this.\n",
    );

    let (mut batches, mut status) = (HashMap::<String, HashSet<_>>::new(), 0);
    let refused = |reason: &str| console.note("warning", &format!("refused a request: {reason}"));
    loop {
        if let Some(signal) = interrupt.signal() {
            return Ok(128 + signal);
        }
        let (task, reply) = match arrivals.recv_timeout(Duration::from_millis(50)) {
            Ok(Arrival::Post(body, reply)) => (Task::parse(&body), reply),
            Ok(Arrival::Refused(reason)) => {
                refused(&reason);
                continue;
            }
            Err(_) => continue,
        };
        let task = match task {
            Ok(task) => task,
            Err(reason) => {
                refused(&reason);
                reply.send(400, &reason);
                continue;
            }
        };
        match save(&task, args, session) {
            Ok(()) => reply.send(200, "saved"),
            Err(error) => {
                console.note("error", &format!("{}: {error}", title(&task)));
                reply.send(500, "not saved; the runner's terminal says why");
                status = 2;
            }
        }
        let completes = |batch: companion::Batch| {
            let arrived = batches.entry(batch.id).or_default();
            arrived.insert((task.name, task.url));
            arrived.len() >= batch.size
        };
        if args.once && task.batch.is_none_or(completes) {
            return Ok(status);
        }
    }
}

fn title(task: &Task) -> String {
    text::clipped(task.name.as_bytes(), 100)
}

fn save(task: &Task, args: &Args, session: &Session) -> Result<()> {
    // The user edits the settings while this listens, so they are read anew.
    let saved = task.save(&session.repository()?, args.lang.as_deref())?;
    let (problem, samples) = (&saved.problem, text::count(saved.new_samples, "new sample"));
    session.console.print(&format!(
        "{}: {}, {samples}\n",
        paint(STRONG, problem),
        title(task)
    ));
    show_written(session, &saved.written);
    saved.warnings.iter().for_each(|warning| {
        session
            .console
            .note("warning", &format!("{problem}: {warning}"))
    });
    Ok(())
}
