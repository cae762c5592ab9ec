//! Starts a program from the launcher, with everything prepared beforehand.
//!
//! `std::process::Command` must `fork` to set limits, which costs over twice a `vfork`.

use std::ffi::{CString, c_char};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::sandbox::ChildSandbox;
use super::signals;
use crate::exec::Spec;

/// A [`Spec`] in the form that system calls take, so that the child need not allocate.
pub struct Prepared {
    argv: Strings,
    env: Strings,
    folder: CString,
    limits: Vec<(Resource, Rlimit)>,
    confinement: Option<ChildSandbox>,
}

/// C strings and the null-terminated array of pointers to them.
struct Strings {
    _owned: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl Strings {
    fn new(strings: impl Iterator<Item = Vec<u8>>) -> io::Result<Self> {
        let owned = strings.map(CString::new).collect::<Result<Vec<_>, _>>()?;
        let pointers = owned
            .iter()
            .map(|string| string.as_ptr())
            .chain([std::ptr::null()])
            .collect();
        Ok(Self {
            _owned: owned,
            pointers,
        })
    }
}

/// The limits that the kernel itself enforces, each within the launcher's hard limit.
fn resource_limits(spec: &Spec) -> Vec<(Resource, Rlimit)> {
    let wanted = [
        // This is only a backstop, and well behind the sampling, since it can fire early.
        (Resource::Cpu, Some(spec.cpu.as_secs() + 2)),
        (Resource::Stack, spec.stack),
        (Resource::Fsize, spec.file_size),
        (Resource::Nofile, spec.sandbox.is_some().then_some(256)),
    ];
    let mut limits = Vec::new();
    for (resource, value) in wanted {
        let Some(value) = value else { continue };
        let mut limit = getrlimit(resource);
        limit.current = Some(value.min(limit.maximum.unwrap_or(u64::MAX)));
        // Contest programs often raise their own stack limit, and check that they could.
        if resource != Resource::Stack {
            limit.maximum = limit.current;
        }
        limits.push((resource, limit));
    }
    limits
}

impl Prepared {
    pub fn new(spec: &Spec, confinement: Option<ChildSandbox>) -> io::Result<Self> {
        let argv = spec.argv.iter().map(|word| word.as_bytes().to_vec());
        let env = spec
            .env
            .iter()
            .map(|(name, value)| [name.as_bytes(), value.as_bytes()].join(&b'='));
        Ok(Self {
            argv: Strings::new(argv)?,
            env: Strings::new(env)?,
            folder: CString::new(spec.folder.as_bytes())?,
            limits: resource_limits(spec),
            confinement,
        })
    }

    /// Runs in the child, and returns only on failure. The child may share the launcher's
    /// memory, so this makes system calls and nothing else.
    fn exec(&mut self, streams: &[OwnedFd; 3]) -> io::Result<std::convert::Infallible> {
        for (stream, target) in streams.iter().zip(0..) {
            // SAFETY: this replaces the child's own standard streams. The sources are above 2,
            // because the launcher's are open, so none is overwritten before it is used.
            if unsafe { libc::dup2(stream.as_raw_fd(), target) } < 0 {
                return Err(io::Error::last_os_error());
            }
        }
        rustix::process::setpgid(None, None)?;
        #[cfg(target_os = "linux")]
        let _ =
            rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
        rustix::process::chdir(self.folder.as_c_str())?;
        for &(resource, limit) in &self.limits {
            setrlimit(resource, limit)?;
        }
        if let Some(confinement) = &mut self.confinement {
            confinement.enter()?;
        }
        signals::block(&[]);
        // SAFETY: the child has its own table of handlers. Both arrays end in null, and point
        // into strings that `self` owns.
        unsafe {
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::execve(
                self.argv.pointers[0],
                self.argv.pointers.as_ptr(),
                self.env.pointers.as_ptr(),
            );
        }
        Err(io::Error::last_os_error())
    }
}

pub struct Spawner {
    /// The child's stack until it calls `exec`; `u128` gives the alignment.
    #[cfg(target_os = "linux")]
    stack: Vec<u128>,
}

impl Spawner {
    pub fn new() -> Self {
        Self {
            #[cfg(target_os = "linux")]
            stack: vec![0; 4096],
        }
    }

    /// Returns the child's process id once it runs the program.
    pub fn spawn(&mut self, prepared: &mut Prepared, streams: &[OwnedFd; 3]) -> io::Result<i32> {
        #[cfg(target_os = "linux")]
        if crate::exec::Feature::Clone.present() || prepared.confinement.is_some() {
            return self.clone_and_exec(prepared, streams);
        }
        fork_and_exec(prepared, streams)
    }

    #[cfg(target_os = "linux")]
    fn clone_and_exec(
        &mut self,
        prepared: &mut Prepared,
        streams: &[OwnedFd; 3],
    ) -> io::Result<i32> {
        struct Job<'a> {
            prepared: &'a mut Prepared,
            streams: &'a [OwnedFd; 3],
            failure: Option<io::Error>,
        }
        extern "C" fn child(job: *mut libc::c_void) -> libc::c_int {
            // SAFETY: this is the `Job` below, and its owner is suspended until the child ends
            // or calls `exec`.
            let job = unsafe { &mut *job.cast::<Job<'_>>() };
            job.failure = job.prepared.exec(job.streams).err();
            127
        }
        let key = prepared
            .confinement
            .as_ref()
            .map_or(0, ChildSandbox::clone_key);
        let mut job = Job {
            prepared,
            streams,
            failure: None,
        };
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        let top = self.stack.as_mut_ptr_range().end;
        // SAFETY: CLONE_VFORK suspends this thread, and no other knows of the job or the stack.
        // The child has 64 KiB of stack and only makes system calls, so it takes no lock. The
        // kernel ignores the last argument without CLONE_PARENT_SETTID; seccomp reads it.
        let pid = unsafe { libc::clone(child, top.cast(), flags, (&raw mut job).cast(), key) };
        if pid < 0 {
            return Err(io::Error::last_os_error());
        }
        if let Some(error) = job.failure {
            reap_failed_child();
            return Err(error);
        }
        Ok(pid)
    }
}

fn reap_failed_child() {
    let _ = rustix::process::wait(rustix::process::WaitOptions::empty());
}

fn fork_and_exec(prepared: &mut Prepared, streams: &[OwnedFd; 3]) -> io::Result<i32> {
    // A successful `exec` closes this pipe; a failed one writes its error there.
    let (mut reader, writer) = io::pipe()?;
    // SAFETY: the child only makes system calls, so it needs no lock that another thread held.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        0 => {
            let Err(error) = prepared.exec(streams);
            let code = error.raw_os_error().unwrap_or(libc::EINVAL);
            let _ = rustix::io::write(&writer, &code.to_ne_bytes());
            signal_hook::low_level::exit(127)
        }
        pid => {
            drop(writer);
            let mut code = [0; 4];
            if reader.read_exact(&mut code).is_err() {
                return Ok(pid);
            }
            reap_failed_child();
            Err(io::Error::from_raw_os_error(i32::from_ne_bytes(code)))
        }
    }
}
