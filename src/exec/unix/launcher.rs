//! The launcher process: runs one program after another until its socket closes.
//!
//! For each request it prepares the program, unless that is the last one again, starts it, hands it
//! to a [`Monitor`], and answers with how it ended. It has left the runner's session and blocks the
//! signals that would end it, so that it always lives to kill what it started.

use std::ffi::c_int;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use rustix::process::{Resource, Rlimit, setrlimit};

use super::monitor::{FIRST_SAMPLE, Monitor};
use super::observer::Observer;
use super::sandbox::{ChildSandbox, LauncherSandbox};
use super::signals;
use super::spawn::{Prepared, Spawner};
use super::wire::{Request, Response, Wire};
use crate::exec::sandbox::Sandbox;
use crate::exec::{Exit, Feature, Spec, Trace, scratch};
use crate::model::units::MIB;
use crate::model::{Error, Result, fail};
use crate::text;

const ENDING_SIGNALS: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];
const TIGHT_MEMORY_LIMIT: u64 = 32 * MIB;

pub const ARGUMENT: &str = "--internal-launcher";
/// This follows the scratch folder among the arguments of a launcher that is to observe.
pub const OBSERVE: &str = "--observe";

/// Whether this process was started as a launcher, and must call [`serve`] and nothing else.
pub fn is_launcher() -> bool {
    std::env::args_os()
        .nth(1)
        .is_some_and(|argument| argument == ARGUMENT)
}

pub fn serve() -> ExitCode {
    let Ok(mut launcher) = Launcher::new() else {
        return ExitCode::FAILURE;
    };
    while launcher.step().is_ok() {}
    // A runner that ends in order kills its launchers. Only a dead one closes the socket,
    // and it cannot remove its own scratch folder.
    if let Some(folder) = std::env::args_os().nth(2)
        && scratch::is_ours(Path::new(&folder))
    {
        let _ = scratch::remove_all(Path::new(&folder));
    }
    ExitCode::FAILURE
}

/// Keeps the launcher apart from the runner's terminal, signals and open files.
fn isolate() {
    for entry in std::fs::read_dir("/dev/fd").into_iter().flatten().flatten() {
        if let Some(name) = entry.file_name().to_str()
            && let Ok(descriptor @ 3..) = name.parse::<c_int>()
        {
            // SAFETY: setting a flag neither closes the descriptor nor touches memory.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    let _ = rustix::process::setsid();
    let nothing = Rlimit {
        current: Some(0),
        maximum: Some(0),
    };
    let _ = setrlimit(Resource::Core, nothing);
    // The launcher ends when its socket does, so that it always gets to kill its case.
    signals::block(&ENDING_SIGNALS);
}

fn start_observer() -> Option<Observer> {
    let mut arguments = std::env::args_os().skip(2);
    let scratch = arguments.next()?;
    if arguments.next()? != OBSERVE {
        return None;
    }
    let observer = Observer::start(scratch.into())?;
    // The observer's thread takes this signal from now on. Here it could interrupt one of the
    // launcher's own calls, and a call that goes missing casts doubt on the program's run.
    signals::block(&[&ENDING_SIGNALS[..], &[libc::SIGCHLD]].concat());
    Some(observer)
}

struct Launcher {
    wire: Wire,
    /// Readable once a child has ended.
    child_ended: UnixStream,
    spawner: Spawner,
    observer: Option<Observer>,
    sandbox: Option<LauncherSandbox>,
    program: Result<(Spec, Prepared)>,
    /// Whether little of its code has run since its memory was last shrunk.
    is_small: bool,
}

impl Launcher {
    fn new() -> io::Result<Self> {
        let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        // This fails unless standard input is a socket, as when a user types the argument.
        socket.local_addr()?;
        isolate();
        // Asking for this feature turns it on.
        Feature::Subreaper.present();
        let (child_ended, notifier) = UnixStream::pair()?;
        child_ended.set_nonblocking(true)?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        let program = Err(Error::Invalid(
            "the launcher was given no program".to_owned(),
        ));
        Ok(Self {
            wire: Wire::new(socket),
            child_ended,
            spawner: Spawner::new(),
            observer: start_observer(),
            sandbox: None,
            program,
            is_small: false,
        })
    }

    fn step(&mut self) -> io::Result<()> {
        // Any other request was meant for a program that has ended since.
        let Request::Start(new_spec) = self.wire.receive()? else {
            return Ok(());
        };
        if let Some(spec) = new_spec {
            self.program = self.prepare(&spec).map(|prepared| (*spec, prepared));
        }
        let spec = self.program.as_ref().map(|(spec, _)| spec);
        let reports_memory = spec.is_ok_and(|spec| spec.reports_memory);
        // The code that has run here counts towards the program's peak. Under a tight limit, even
        // the code that read this request could cause a false MLE.
        let is_tight = spec.is_ok_and(|spec| spec.memory < TIGHT_MEMORY_LIMIT);
        if is_tight || (reports_memory && !self.is_small) {
            shrink_resident_memory();
        }
        let response: Response = self.run().map_err(|error| error.to_string());
        self.wire.send(&response, &[])?;
        // Sampling brings in much code. The next program is likely to be of the same kind, and the
        // worker is busy with this one's result, so this is the time to shrink.
        let was_sampled = response.is_ok_and(|(exit, _)| exit.wall >= FIRST_SAMPLE);
        if reports_memory && was_sampled {
            shrink_resident_memory();
        }
        self.is_small = reports_memory;
        Ok(())
    }

    fn prepare(&mut self, spec: &Spec) -> Result<Prepared> {
        let confinement = match &spec.sandbox {
            Some(sandbox) => Some(self.confine(sandbox)?),
            None => None,
        };
        Prepared::new(spec, confinement).map_err(|cause| cannot_start(spec, &cause))
    }

    fn confine(&mut self, sandbox: &Sandbox) -> Result<ChildSandbox> {
        let entered = match self.sandbox.take() {
            Some(entered) => entered,
            None => LauncherSandbox::enter(sandbox)?,
        };
        self.sandbox.insert(entered).for_child(sandbox)
    }

    fn run(&mut self) -> Result<(Exit, Option<Trace>)> {
        let descriptors = std::mem::take(&mut self.wire.descriptors);
        let Ok(streams) = <[OwnedFd; 3]>::try_from(descriptors) else {
            fail!("the launcher ran out of file descriptors; raise `ulimit -n`");
        };
        let (spec, prepared) = self.program.as_mut().map_err(|error| error.clone())?;
        let _acting = match (&self.sandbox, &spec.sandbox) {
            (Some(entered), Some(sandbox)) => entered.for_run(sandbox, &streams)?,
            _ => None,
        };
        if let Some(observer) = &self.observer {
            observer.begin(spec);
        }
        let started = Instant::now();
        let pid = self
            .spawner
            .spawn(prepared, &streams)
            .map_err(|cause| cannot_start(spec, &cause))?;
        // Holding the output open too would keep its reader from ever seeing the end of it.
        let [stdin, stdout, _] = streams;
        drop(stdout);
        let monitor = Monitor::new(spec, pid, started, stdin.as_fd());
        let exit = monitor.watch(&mut self.wire, &self.child_ended)?;
        let observer = self.observer.as_ref();
        Ok((exit, observer.map(|observer| observer.end(spec, &exit))))
    }
}

pub(super) fn cannot_start(spec: &Spec, cause: &io::Error) -> Error {
    let program = spec.argv.first().map_or(Path::new(""), Path::new);
    let fix = match cause.raw_os_error() {
        Some(libc::ENOEXEC) => {
            "; it is not a program for this machine, and a script needs a `#!` line"
        }
        Some(libc::ENOENT) if program.exists() => {
            "; its interpreter is missing, or its `#!` line ends in CRLF"
        }
        Some(libc::EACCES) => "; it must be executable, on a file system that allows that",
        _ => "",
    };
    Error::Failed {
        action: format!("start {}", text::path(program)),
        cause: format!("{cause}{fix}"),
    }
}

/// Only on Linux can a process give up its pages and reset its peak.
fn shrink_resident_memory() {
    #[cfg(target_os = "linux")]
    super::footprint::shrink();
}
