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
        })
    }

    fn step(&mut self) -> io::Result<()> {
        // Any other request was meant for a program that has ended since.
        let Request::Start(new_spec) = self.wire.receive()? else {
            return Ok(());
        };
        let is_first = self.program.is_err();
        if let Some(spec) = new_spec {
            self.program = self.prepare(&spec).map(|prepared| (*spec, prepared));
        }
        // The code that has run here counts towards the program's peak. Under a tight limit, even
        // the code that read this request could cause a false MLE.
        let limit = self.program.as_ref().map(|(spec, _)| spec.memory);
        if is_first || limit.is_ok_and(|limit| limit < TIGHT_MEMORY_LIMIT) {
            shrink_resident_memory();
        }
        let response: Response = self.run().map_err(|error| error.to_string());
        self.wire.send(&response, &[])?;
        // Sampling brings in much code.
        if response.is_ok_and(|(exit, _)| exit.wall >= FIRST_SAMPLE) {
            shrink_resident_memory();
        }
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

/// Keeps the launcher's resident memory small, since no program's peak can read less than that. It
/// forgets the pages of code that are not needed for every case, and the peak that they made.
#[cfg(target_os = "linux")]
pub fn shrink_resident_memory() {
    // SAFETY: the callback has the required signature, and ignores its data pointer.
    unsafe { libc::dl_iterate_phdr(Some(unmap_read_only), std::ptr::null_mut()) };
    // 5 resets the peak to the present size: see proc_pid_clear_refs(5).
    let _ = std::fs::write("/proc/self/clear_refs", "5");
}

/// The loader calls this for the executable and for each library.
#[cfg(target_os = "linux")]
extern "C" fn unmap_read_only(
    object: *mut libc::dl_phdr_info,
    _: usize,
    _: *mut libc::c_void,
) -> libc::c_int {
    const STRIPE: usize = 64 * 1024;
    // SAFETY: the loader passes a valid description.
    let base = unsafe { (*object).dlpi_addr } as usize;
    // SAFETY: that description's headers number `dlpi_phnum`.
    let headers =
        unsafe { std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into()) };
    let page = rustix::param::page_size();
    for header in headers {
        if header.p_type != libc::PT_LOAD || header.p_flags & libc::PF_W != 0 {
            continue;
        }
        let start = base.wrapping_add(header.p_vaddr as usize);
        let first = start.next_multiple_of(page);
        let end = (start + header.p_filesz as usize) / page * page;
        let advise = |from: usize, to: usize, advice: libc::c_int| {
            // SAFETY: these whole pages map a file and were never written, so whatever the
            // advice does with them, they come back unchanged when they are next used.
            unsafe { libc::madvise(from as *mut libc::c_void, to.saturating_sub(from), advice) };
        };
        // One fault can map megabytes of the page cache, but never crosses into another
        // mapping. Different advice on every other stripe makes each a mapping of its own.
        for stripe in (first..end).step_by(2 * STRIPE) {
            advise(stripe, end.min(stripe + STRIPE), libc::MADV_RANDOM);
        }
        advise(first, end, libc::MADV_DONTNEED);
    }
    0
}

#[cfg(not(target_os = "linux"))]
pub fn shrink_resident_memory() {}
