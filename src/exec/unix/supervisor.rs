//! The worker's handle on one launcher process.
//!
//! It sends requests over the launcher's socket, and reads back how each program ended. A launcher
//! that dies or stops answering is the runner's error, and never the solution's.

use std::io::PipeWriter;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::pipes::{Event, wait};
use super::wire::{Request, Response, Wire};
use super::{launcher, monitor, processes, waiting};
use crate::exec::streams::{Stdin, Streams};
use crate::exec::{Exit, Feature, Spec, Trace, lock};
use crate::model::{Context, Error, Result, fail};

/// Runs one program after another. It holds each to the limits of its [`Spec`], apart from the
/// output limit, whatever the worker is doing. Dropping it ends the program and its descendants.
pub struct Supervisor {
    process: Child,
    wire: Wire,
    /// The last spec that the launcher was sent.
    spec: Option<Spec>,
    /// While a program runs: the time by which a working launcher must have answered.
    due: Option<Instant>,
    trace: Option<Trace>,
}

/// The runner's children that are not strays: its launchers, and any that it was started with.
fn known_children() -> MutexGuard<'static, Vec<i32>> {
    static KNOWN: LazyLock<Mutex<Vec<i32>>> = LazyLock::new(|| {
        Mutex::new(if Feature::Subreaper.present() {
            processes::own_children()
        } else {
            Vec::new()
        })
    });
    lock(&KNOWN)
}

impl Supervisor {
    /// `scratch` is the folder to remove if the runner dies.
    pub fn new(scratch: &Path, observes: bool) -> Result<Self> {
        let action = "start a launcher";
        // This path stays good when a rebuild replaces the runner's file.
        let executable = if Feature::Proc.present() {
            PathBuf::from("/proc/self/exe")
        } else {
            std::env::current_exe().cannot(action)?
        };
        let (ours, theirs) = UnixStream::pair().cannot(action)?;
        let mut command = Command::new(executable);
        command.arg0("runner").arg(launcher::ARGUMENT).arg(scratch);
        command.args(observes.then_some(launcher::OBSERVE));
        command
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut known = known_children();
        let process = command.spawn().cannot(action)?;
        known.push(process.id().cast_signed());
        Ok(Self {
            process,
            wire: Wire::new(ours),
            spec: None,
            due: None,
            trace: None,
        })
    }

    /// Starts a program. A failure to start it may show only in [`Self::finish`].
    pub fn start(&mut self, spec: &Spec, streams: Streams<'_>) -> Result<()> {
        let mut new_spec = None;
        if self.spec.as_ref() != Some(spec) {
            self.spec = Some(spec.clone());
            new_spec = Some(Box::new(spec.clone()));
        }
        let longest = spec.wall * monitor::QUEUEING_FACTOR + Duration::from_secs(10);
        self.due = Some(Instant::now() + longest);
        let stdin = match streams.stdin {
            Stdin::File(file) => file.as_fd(),
            Stdin::Pipe(reader) => reader.pipe.as_fd(),
        };
        let descriptors = [stdin, streams.stdout.as_fd(), streams.stderr.as_fd()];
        self.wire
            .send(&Request::Start(new_spec), &descriptors)
            .map_err(|_| died())
    }

    /// Ready when [`Self::finish`] will not block. There is none once that has been called.
    pub fn has_ended(&self) -> Option<Event<'_>> {
        self.due.is_some().then(|| Event::readable(&self.wire))
    }

    /// Has the program stopped as dismissed, unless it has ended already.
    pub fn kill(&mut self) {
        self.ask(&Request::Kill);
    }

    /// Has the program dismissed once it has used up its input and waits for more.
    pub fn kill_when_starved(&mut self) {
        self.ask(&Request::KillWhenStarved);
    }

    /// Whether the program has closed `output` and waits for input. When in doubt, it has not.
    pub fn has_closed(&self, output: &PipeWriter) -> bool {
        waiting::has_closed(self.pid(), output.as_fd())
    }

    /// If the program is certainly blocked on a pipe, a number that changes whenever it wakes.
    pub fn sleeps_if_reading(&self) -> Option<u64> {
        waiting::sleeps_if_all_reading(self.pid())
    }

    /// Fails if the program's end is so long overdue that it will never be reported.
    pub fn check_alive(&self) -> Result<()> {
        if self.due.is_some_and(|due| Instant::now() > due) {
            fail!("the launcher stopped answering; was it stopped by a signal?");
        }
        Ok(())
    }

    /// Waits for the program's end.
    pub fn finish(&mut self) -> Result<Exit> {
        let response: Response = self.wire.receive().map_err(|_| died())?;
        self.due = None;
        let (exit, trace) = response.map_err(Error::Invalid)?;
        self.trace = trace;
        Ok(exit)
    }

    /// The trace of the program that has just finished.
    pub fn take_trace(&mut self) -> Trace {
        self.trace.take().unwrap_or_else(Trace::unknown)
    }

    pub(super) fn pid(&self) -> i32 {
        self.process.id().cast_signed()
    }

    /// A launcher that cannot be asked is found out by [`Self::finish`].
    fn ask(&mut self, request: &Request) {
        let _ = self.wire.send(request, &[]);
    }
}

fn died() -> Error {
    Error::Invalid(
        "the launcher died before the program's result was known; was it killed?".to_owned(),
    )
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        if self.due.is_some() {
            self.kill();
            if let Ok([true]) = wait([self.has_ended()], Duration::from_secs(3)) {
                let _ = self.finish();
            }
        }
        let _ = self.process.kill();
        let mut known = known_children();
        let _ = self.process.wait();
        known.retain(|&pid| pid != self.pid());
        // A launcher that died at work left its case to the next subreaper up: the runner.
        if self.due.is_some() && Feature::Subreaper.present() {
            processes::kill_strays(&known);
        }
    }
}
