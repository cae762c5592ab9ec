//! Runs one program after another, each followed by a thread of its own.
//!
//! Windows needs no launcher process. A job object gathers all that a program starts, and the
//! system ends the job if the runner dies. So this offers the methods of the Unix supervisor over a
//! thread.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::PipeWriter;
use std::os::windows::io::AsHandle;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::job::Job;
use super::monitor::{Monitor, Requests};
use super::pipes::Event;
use super::spawn::{Console, spawn};
use crate::exec::streams::{Stdin, Streams};
use crate::exec::{Exit, Spec, Trace, lock, sandbox};
use crate::model::{Context, Result, fail};

/// A virus scanner may hold up a new program for seconds. That costs the program no CPU time, so
/// until it has been run once, it only needs more time on the clock.
const FIRST_LAUNCH_GRACE: Duration = Duration::from_secs(10);

/// It holds each program to the limits of its [`Spec`], apart from the output limit, whatever the
/// worker is doing. Dropping it ends the program and its descendants.
pub struct Supervisor {
    running: Option<Running>,
}

struct Running {
    executable: OsString,
    requests: Arc<Requests>,
    monitor: JoinHandle<Result<Exit>>,
}

/// The executables that have been run to their end.
fn launched() -> MutexGuard<'static, BTreeSet<OsString>> {
    static LAUNCHED: Mutex<BTreeSet<OsString>> = Mutex::new(BTreeSet::new());
    lock(&LAUNCHED)
}

impl Supervisor {
    pub fn new(_scratch: &Path, _observes: bool) -> Result<Self> {
        Ok(Self { running: None })
    }

    pub fn start(&mut self, spec: &Spec, streams: Streams<'_>) -> Result<()> {
        if spec.sandbox.is_some() {
            sandbox::support().cannot("set up the sandbox")?;
        }
        let executable = spec.argv.first().cloned().unwrap_or_default();
        let stdin = match streams.stdin {
            Stdin::File(file) => file.as_handle(),
            Stdin::Pipe(reader) => reader.pipe.as_handle(),
        };
        let handles = [
            stdin,
            streams.stdout.as_handle(),
            streams.stderr.as_handle(),
        ];
        let job = Job::new()?;
        let process = spawn(spec, handles, &job, Console::Shielded)?;

        let grace = if launched().contains(&executable) {
            Duration::ZERO
        } else {
            FIRST_LAUNCH_GRACE
        };
        let monitor = Monitor::new(spec, job, process, grace);
        let requests = Arc::new(Requests::default());
        let shared = Arc::clone(&requests);
        let thread = thread::Builder::new().spawn(move || monitor.watch(&shared));
        self.running = Some(Running {
            executable,
            requests,
            monitor: thread.cannot("start a thread")?,
        });
        Ok(())
    }

    /// Ready when [`Self::finish`] will not block. There is none once that has been called.
    pub fn has_ended(&self) -> Option<Event<'_>> {
        let running = self.running.as_ref()?;
        Some(Event::End(running.monitor.as_handle()))
    }

    /// Has the program stopped as dismissed, unless it has ended already.
    pub fn kill(&mut self) {
        if let Some(running) = &self.running {
            running.requests.kill.store(true, Relaxed);
        }
    }

    /// Has the program dismissed once it has come to rest.
    pub fn kill_when_starved(&mut self) {
        if let Some(running) = &self.running {
            running.requests.kill_when_starved.store(true, Relaxed);
        }
    }

    /// Windows does not say which handles another process holds, so this is always in doubt.
    pub fn has_closed(&self, _output: &PipeWriter) -> bool {
        false
    }

    /// Windows does not say what a process waits for, so a deadlock lasts until the wall deadline.
    pub fn sleeps_if_reading(&self) -> Option<u64> {
        None
    }

    /// The monitor is a thread of this process, and always reports.
    pub fn check_alive(&self) -> Result<()> {
        Ok(())
    }

    /// Waits for the program's end.
    pub fn finish(&mut self) -> Result<Exit> {
        let Some(running) = self.running.take() else {
            fail!("no program is running");
        };
        let Ok(exit) = running.monitor.join() else {
            fail!("the thread that followed the program ended abruptly");
        };
        launched().insert(running.executable);
        exit
    }

    /// Windows has no way to observe a program without privileges.
    pub fn take_trace(&mut self) -> Trace {
        Trace::unknown()
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.kill();
        let _ = self.finish();
    }
}
