//! Finds out what processes are waiting for: a core, or input.
//!
//! Time spent queueing for a core is left out of the wall limit, so that a busy machine causes no
//! time-out. Knowing who waits for input tells a deadlock from a slow program. Both come from
//! `/proc`. Where it does not say, the answer is that nothing is known to wait.

use std::fs;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use super::processes::{Process, descendants, figure, numbered_entries, of_each_thread};
use crate::exec::Feature;

/// The longest that any thread of the process has queued for a core.
pub fn queueing_time(pid: i32) -> Duration {
    let lines = of_each_thread(pid, "schedstat");
    let waits = lines
        .iter()
        .filter_map(|line| line.split_whitespace().nth(1)?.parse().ok());
    Duration::from_nanos(waits.max().unwrap_or(0))
}

/// Whether the processes are all asleep, one of them on a pipe. `None` if the kernel does not say.
pub fn blocked_on_pipe(processes: &[Process]) -> Option<bool> {
    let places: Vec<String> = processes
        .iter()
        .flat_map(|process| of_each_thread(process.pid, "wchan"))
        .collect();
    // A running thread shows "0", as do all threads on a kernel with no symbols.
    if places.is_empty() || places.iter().any(|place| place == "0") {
        return None;
    }
    let is_reading = |place: &String| {
        // Event loops sleep in epoll too, so that counts only if it watches standard input.
        if place.contains("ep_poll") || place.contains("epoll") {
            return processes.iter().any(has_epoll_on_input);
        }
        ["pipe", "poll", "select"]
            .iter()
            .any(|word| place.contains(word))
    };
    Some(places.iter().any(is_reading))
}

fn has_epoll_on_input(process: &Process) -> bool {
    let mut descriptors = numbered_entries(&format!("/proc/{}/fdinfo", process.pid));
    descriptors.any(|descriptor| epoll_watches_input(process.pid, descriptor))
}

/// Whether the process's `descriptor` is an epoll instance that watches standard input.
pub fn epoll_watches_input(pid: i32, descriptor: i32) -> bool {
    let info = fs::read_to_string(format!("/proc/{pid}/fdinfo/{descriptor}"));
    let is_input = |line: &str| line.split_whitespace().take(2).eq(["tfd:", "0"]);
    info.is_ok_and(|info| info.lines().any(is_input))
}

/// Whether the processes below `launcher` have let go of `pipe`, and live on to wait for input.
pub fn has_closed(launcher: i32, pipe: BorrowedFd<'_>) -> bool {
    if !Feature::Proc.present() {
        return false;
    }
    let Ok(pipe) = rustix::fs::fstat(pipe) else {
        return false;
    };
    let name = format!("pipe:[{}]", pipe.st_ino);
    let below = descendants(launcher, &[]);
    // The order matters, because a process that is dying holds nothing either.
    !below.iter().any(|process| may_hold(process, &name)) && blocked_on_pipe(&below) == Some(true)
}

/// Whether the process has the file `name` open, or hides what it has.
fn may_hold(process: &Process, name: &str) -> bool {
    let Ok(links) = fs::read_dir(format!("/proc/{}/fd", process.pid)) else {
        return true;
    };
    links
        .flatten()
        .any(|link| fs::read_link(link.path()).is_ok_and(|target| target == *name))
}

/// If every thread below `launcher` is asleep in a read of a pipe, how often they have slept so
/// far. The same count a while later proves that none has woken.
pub fn sleeps_if_all_reading(launcher: i32) -> Option<u64> {
    if !Feature::Proc.present() {
        return None;
    }
    let below = descendants(launcher, &[]);
    if below.is_empty() {
        return None;
    }
    let mut sleeps = 0;
    for process in below {
        let places = of_each_thread(process.pid, "wchan");
        if process.threads != 1 || !places.iter().any(|place| place.ends_with("pipe_read")) {
            return None;
        }
        sleeps += figure(process.pid, "status", "voluntary_ctxt_switches:")?;
    }
    Some(sleeps)
}
