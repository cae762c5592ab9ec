//! Runs a program as the runner's own child. A launcher's children have no terminal.
//!
//! This is for `runner exec`, where the user types to the program or to its debugger. No limit on
//! time or memory applies, and the figures come from the kernel when the program is reaped.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;
use std::{io, thread};

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Resource, WaitId, WaitIdOptions, getrlimit, setrlimit, waitid};

use super::launcher::cannot_start;
use super::processes::{self, Reaped};
use crate::exec::worker::HEARTBEAT;
use crate::exec::{Exit, Spec};
use crate::model::{Context, Result, fail};

/// Waits for the program, and kills it and its descendants once `must_end` says so.
pub fn run_attached(
    spec: &Spec,
    stdin: Option<&File>,
    must_end: &dyn Fn() -> bool,
) -> Result<Exit> {
    let started = Instant::now();
    let pid = spawn(spec, stdin).map_err(|cause| cannot_start(spec, &cause))?;

    // The thread leaves the program to be reaped here, so that its id cannot pass to a stranger.
    let (alive, ending) = mpsc::channel::<()>();
    let waiter = thread::Builder::new().spawn(move || {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let _ = retry_on_intr(|| waitid(WaitId::Pid(pid), options));
        drop(alive);
    });
    let pid = pid.as_raw_pid();
    waiter
        .inspect_err(|_| processes::kill(pid))
        .cannot("start a thread")?;
    while ending.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
        if must_end() {
            let below = processes::descendants(pid, &[]);
            processes::kill(pid);
            for process in below {
                processes::kill(process.pid);
            }
        }
    }

    let Reaped::Child {
        status,
        cpu,
        memory,
        ..
    } = processes::reap_one(pid)
    else {
        fail!("the system did not say how the program ended");
    };
    Ok(Exit {
        status,
        stop: None,
        cpu,
        wall: started.elapsed(),
        memory,
        stack: 0,
        awaiting_input: false,
    })
}

fn spawn(spec: &Spec, stdin: Option<&File>) -> io::Result<Pid> {
    let Some((program, arguments)) = spec.argv.split_first() else {
        return Err(io::Error::other("the command is empty"));
    };
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&spec.folder);
    command.env_clear().envs(spec.env.iter().cloned());
    if let Some(file) = stdin {
        command.stdin(file.try_clone()?);
    }
    let mut stack = getrlimit(Resource::Stack);
    if let Some(bytes) = spec.stack {
        stack.current = Some(bytes.min(stack.maximum.unwrap_or(bytes)));
    }
    let prepare = move || {
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
        Ok(setrlimit(Resource::Stack, stack)?)
    };
    // SAFETY: `prepare` makes system calls and nothing else, so it may run in a forked child.
    unsafe { command.pre_exec(prepare) };
    Ok(Pid::from_child(&command.spawn()?))
}
