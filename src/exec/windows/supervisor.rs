//! Runs one program after another, each followed by a thread of its own.
//!
//! Windows needs no launcher process. A job object gathers all that a program starts, and the
//! system ends the job if the runner dies. So this offers the methods of the Unix supervisor over a
//! thread.

use std::io::PipeWriter;
use std::os::windows::io::AsHandle;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};

use super::job::Job;
use super::monitor::{Monitor, Requests};
use super::pipes::Event;
use super::spawn::{Console, spawn};
use crate::exec::streams::{Stdin, Streams};
use crate::exec::{Exit, Spec, Trace, sandbox};
use crate::model::{Context, Result, fail};

/// It holds each program to the limits of its [`Spec`], apart from the output limit, whatever the
/// worker is doing. Dropping it ends the program and its descendants.
pub struct Supervisor {
    running: Option<Running>,
}

struct Running {
    requests: Arc<Requests>,
    monitor: JoinHandle<Result<Exit>>,
}

impl Supervisor {
    pub fn new(_scratch: &Path, _observes: bool) -> Result<Self> {
        Ok(Self { running: None })
    }

    pub fn start(&mut self, spec: &Spec, streams: Streams<'_>) -> Result<()> {
        if spec.sandbox.is_some() {
            sandbox::support().cannot("set up the sandbox")?;
        }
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

        let monitor = Monitor::new(spec, job, process);
        let requests = Arc::new(Requests::default());
        let shared = Arc::clone(&requests);
        let thread = thread::Builder::new().spawn(move || monitor.watch(&shared));
        self.running = Some(Running {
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
