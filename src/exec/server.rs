//! The launcher process: runs one program after another until its socket closes.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use super::monitor::{Monitor, TICK};
use super::sandbox::Jail;
use super::spawn::{self, Prepared, Spawner};
use super::wire::{Request, Response, Wire};
use super::{Feature, Spec, footprint, scratch};
use crate::text;

pub const ARGUMENT: &str = "--internal-launcher";

pub fn is_launcher() -> bool {
    std::env::args_os()
        .nth(1)
        .is_some_and(|argument| argument == ARGUMENT)
}

pub fn serve() -> ExitCode {
    // A runner that ends in order kills its launchers. Only a dead one closes the socket,
    // and it cannot remove its own scratch folder.
    if let Ok(mut server) = Server::new() {
        while server.step().is_ok() {}
        if let Some(folder) = std::env::args_os()
            .nth(2)
            .filter(|folder| scratch::is_ours(Path::new(folder)))
        {
            let _ = scratch::remove_all(Path::new(&folder));
        }
    }
    ExitCode::FAILURE
}

struct Server {
    wire: Wire,
    /// Readable once a child has ended.
    child_ended: UnixStream,
    spawner: Spawner,
    jail: Option<Jail>,
    program: Result<(Spec, Prepared), String>,
}

impl Server {
    fn new() -> io::Result<Self> {
        let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        socket.local_addr()?;
        spawn::isolate_launcher();
        Feature::Subreaper.present();
        let (child_ended, notifier) = UnixStream::pair()?;
        child_ended.set_nonblocking(true)?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        let program = Err("the launcher was given no program".to_owned());
        Ok(Self {
            wire: Wire::new(socket),
            child_ended,
            spawner: Spawner::new(),
            jail: None,
            program,
        })
    }

    fn step(&mut self) -> io::Result<()> {
        // Any other request was meant for a program that has ended since.
        if let Request::Start(spec) = self.wire.receive()? {
            if let Some(spec) = spec {
                let is_first = self.program.is_err();
                self.program = self.prepare(&spec).map(|prepared| (*spec, prepared));
                if is_first {
                    footprint::shed();
                }
            }
            let response = self.run();
            self.wire.send(&response, &[])?;
            // Sampling brings in more code, and after so long a run this costs nothing to speak of.
            if response.is_ok_and(|exit| exit.wall >= TICK) {
                footprint::shed();
            }
        }
        Ok(())
    }

    fn prepare(&mut self, spec: &Spec) -> Result<Prepared, String> {
        let mut confine = |sandbox| {
            let jail = match self.jail.take() {
                Some(jail) => jail,
                None => Jail::enter(sandbox)?,
            };
            self.jail.insert(jail).cell(sandbox)
        };
        let cell = spec.sandbox.as_ref().map(&mut confine).transpose();
        let cell = cell.map_err(|cause| format!("cannot set up the sandbox: {cause}"))?;
        Prepared::new(spec, cell).map_err(|cause| cannot_start(spec, &cause))
    }

    fn run(&mut self) -> Response {
        let streams: [OwnedFd; 3] = (std::mem::take(&mut self.wire.descriptors).try_into())
            .map_err(|_| "the launcher ran out of file descriptors; raise `ulimit -n`")?;
        let (spec, prepared) = self.program.as_mut().map_err(|cause| cause.clone())?;
        let started = Instant::now();
        let pid = self
            .spawner
            .spawn(prepared, &streams)
            .map_err(|cause| cannot_start(spec, &cause))?;
        // Holding the output open too would keep its reader from ever seeing the end of it.
        let [stdin, stdout, _] = streams;
        drop(stdout);
        Monitor::new(spec, pid, started, stdin.as_fd()).watch(&mut self.wire, &self.child_ended)
    }
}

fn cannot_start(spec: &Spec, cause: &io::Error) -> String {
    let program = Path::new(
        spec.argv
            .first()
            .map_or("".as_ref(), |program| program.as_os_str()),
    );
    let mend = match cause.raw_os_error() {
        Some(libc::ENOEXEC) => {
            "; it is not a program for this machine, and a script needs a `#!` line"
        }
        Some(libc::ENOENT) if program.exists() => {
            "; its interpreter is missing, or its `#!` line ends in CRLF"
        }
        Some(libc::EACCES) => "; it must be executable, on a file system that allows that",
        _ => "",
    };
    format!("cannot start {}: {cause}{mend}", text::path(program))
}
