//! The worker's handle on one launcher process.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::wire::{Request, Response, Wire, readable};
use super::{Exit, Feature, Spec, monitor, processes, server};
use crate::model::{Context, Error, Result, fail};

pub struct Launcher {
    process: Child,
    wire: Wire,
    spec: Option<Spec>,
    /// While a program runs: the time by which a working launcher must have answered.
    due: Option<Instant>,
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
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Launcher {
    /// `scratch` is the folder it removes if the runner dies.
    pub fn spawn(scratch: &Path) -> Result<Self> {
        let action = "start a launcher";
        // This path stays good when a rebuild replaces the runner's file.
        let executable = match Feature::Proc.present() {
            true => PathBuf::from("/proc/self/exe"),
            false => std::env::current_exe().cannot(action)?,
        };
        let (ours, theirs) = UnixStream::pair().cannot(action)?;
        let mut command = Command::new(executable);
        command.arg0("runner").arg(server::ARGUMENT).arg(scratch);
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
        })
    }

    pub fn pid(&self) -> i32 {
        self.process.id().cast_signed()
    }

    pub fn start(&mut self, spec: &Spec, streams: [BorrowedFd<'_>; 3]) -> Result<()> {
        let changed = (self.spec.as_ref() != Some(spec))
            .then(|| Box::new(self.spec.insert(spec.clone()).clone()));
        self.due =
            Some(Instant::now() + spec.wall * monitor::QUEUEING_FACTOR + Duration::from_secs(10));
        self.wire
            .send(&Request::Start(changed), &streams)
            .map_err(|_| died())
    }

    /// A launcher that cannot be asked is found out by [`Self::finish`].
    pub fn ask(&mut self, request: &Request) {
        let _ = self.wire.send(request, &[]);
    }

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
        response.map_err(Error::Invalid)
    }
}

fn died() -> Error {
    Error::Invalid(
        "the launcher died before the program's result was known; was it killed?".to_owned(),
    )
}

impl AsFd for Launcher {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.wire.as_fd()
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        if self.due.is_some() {
            self.ask(&Request::Kill);
            if matches!(
                readable([Some(self.as_fd())], Duration::from_secs(3)),
                Ok([true])
            ) {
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
