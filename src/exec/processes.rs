//! Finds, measures, kills and reaps the processes below this one, through `/proc` or `ps`.

use std::fs;
use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitOptions, getpid, getsid, kill_process, waitpid};

use super::{Feature, Status};
use crate::model::units::KIB;

#[derive(Clone, Copy, Debug)]
pub struct Process {
    pub pid: i32,
    parent: i32,
    /// Its own, and that of the children it has waited for.
    pub cpu: Duration,
    pub resident: u64,
    pub threads: u64,
}

/// Every process below `own` or below `seen`, parents first.
pub fn descendants(own: i32, seen: &[i32]) -> Vec<Process> {
    let table = if Feature::Children.present() {
        None
    } else {
        Some(all())
    };
    let children = |parent: i32| -> Vec<Process> {
        match &table {
            Some(table) => table
                .iter()
                .filter(|process| process.parent == parent)
                .copied()
                .collect(),
            None => listed_children(parent)
                .into_iter()
                .filter_map(stat)
                .collect(),
        }
    };
    let mut found = children(own);
    // With no subreaper, an orphan is only known from having been seen before.
    let is_orphan = |process: &&Process| process.parent != own && !seen.contains(&process.parent);
    found.extend(
        table
            .iter()
            .flatten()
            .filter(|process| seen.contains(&process.pid))
            .filter(is_orphan),
    );
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        found.extend(children(parent.pid));
        next += 1;
    }
    found
}

pub fn own_children() -> Vec<i32> {
    let own = getpid().as_raw_pid();
    if Feature::Children.present() {
        return listed_children(own);
    }
    all()
        .iter()
        .filter(|process| process.parent == own)
        .map(|process| process.pid)
        .collect()
}

fn numbered_entries(folder: &str) -> impl Iterator<Item = i32> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

/// The contents of one `/proc` file for each thread of `pid`.
fn of_each_thread(pid: i32, file: &str) -> impl Iterator<Item = String> {
    let threads = Feature::Proc
        .present()
        .then(|| numbered_entries(&format!("/proc/{pid}/task")));
    threads.into_iter().flatten().filter_map(move |thread| {
        fs::read_to_string(format!("/proc/{pid}/task/{thread}/{file}")).ok()
    })
}

fn listed_children(pid: i32) -> Vec<i32> {
    let lists: String = of_each_thread(pid, "children").collect();
    lists
        .split_whitespace()
        .filter_map(|child| child.parse().ok())
        .collect()
}

fn all() -> Vec<Process> {
    if Feature::Proc.present() {
        numbered_entries("/proc").filter_map(stat).collect()
    } else {
        ps().unwrap_or_default()
    }
}

fn stat(pid: i32) -> Option<Process> {
    let bytes = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The name before this bracket may hold any bytes, brackets and spaces among them.
    let rest = std::str::from_utf8(&bytes[memchr::memrchr(b')', &bytes)? + 1..]).ok()?;
    let fields: Vec<&str> = rest.split_whitespace().collect();
    // Numbered as in proc_pid_stat(5).
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let ticks = field(14)? + field(15)? + field(16)? + field(17)?;
    let mut resident = field(24)? * rustix::param::page_size() as u64;
    if resident == 0 && field(20)? > 1 {
        // A main thread that has exited reports no memory; the others still do.
        resident = of_each_thread(pid, "status")
            .find_map(|status| number_after(&status, "VmRSS:"))
            .unwrap_or(0)
            * KIB;
    }
    Some(Process {
        pid,
        parent: i32::try_from(field(4)?).ok()?,
        cpu: Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second().max(1)),
        resident,
        threads: field(20)?,
    })
}

fn ps() -> Option<Vec<Process>> {
    let mut command = std::process::Command::new("ps");
    command
        .args([
            "-A", "-o", "pid=", "-o", "ppid=", "-o", "rss=", "-o", "time=",
        ])
        .env("PATH", "/bin:/usr/bin");
    let child = command.stdout(std::process::Stdio::piped()).spawn().ok()?;
    let itself = child.id().cast_signed();
    let table = String::from_utf8(child.wait_with_output().ok()?.stdout).ok()?;
    let row = |line: &str| {
        let [pid, parent, resident, time] = line
            .split_whitespace()
            .collect::<Vec<_>>()
            .try_into()
            .ok()?;
        // `[hours:]minutes:seconds[.fraction]`; a process with days on its clock is not ours.
        let seconds = time.split(':').try_fold(0.0, |sum, part| {
            Some(sum * 60.0 + part.parse::<f64>().ok()?)
        })?;
        Some(Process {
            pid: pid.parse().ok().filter(|&pid| pid != itself)?,
            parent: parent.parse().ok()?,
            cpu: Duration::try_from_secs_f64(seconds).ok()?,
            resident: resident.parse::<u64>().ok()? * KIB,
            threads: 1,
        })
    };
    Some(table.lines().filter_map(row).collect())
}

fn number_after(text: &str, label: &str) -> Option<u64> {
    text.lines()
        .find_map(|line| line.strip_prefix(label))?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}

/// The number after `label` in one of the process's `/proc` files.
pub fn figure(pid: i32, file: &str, label: &str) -> Option<u64> {
    let bytes = Feature::Proc
        .present()
        .then(|| fs::read(format!("/proc/{pid}/{file}")))?
        .ok()?;
    number_after(&String::from_utf8_lossy(&bytes), label)
}

/// The process's own CPU time, finer than the clock ticks of `/proc` and `ps`.
pub fn cpu_clock(pid: i32) -> Option<Duration> {
    #[cfg(target_os = "linux")]
    {
        let (mut clock, mut time) = (
            0,
            libc::timespec {
                tv_sec: 0,
                tv_nsec: 0,
            },
        );
        // SAFETY: each call writes only to the local that it is given.
        let read = unsafe {
            libc::clock_getcpuclockid(pid, &mut clock) == 0
                && libc::clock_gettime(clock, &mut time) == 0
        };
        read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = pid;
        None
    }
}

/// The longest that any thread of the process has queued for a core.
pub fn queueing_time(pid: i32) -> Duration {
    let waits = of_each_thread(pid, "schedstat")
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
    // Event loops sleep in epoll too, so that counts only if it watches standard input.
    let watches_input = |process: &Process| {
        let describe = |descriptor: i32| {
            fs::read_to_string(format!("/proc/{}/fdinfo/{descriptor}", process.pid)).ok()
        };
        let is_input = |line: &str| line.split_whitespace().take(2).eq(["tfd:", "0"]);
        numbered_entries(&format!("/proc/{}/fdinfo", process.pid))
            .filter_map(describe)
            .any(|info| info.lines().any(is_input))
    };
    let reads = |place: &String| match place.contains("ep_poll") || place.contains("epoll") {
        true => processes.iter().any(watches_input),
        false => ["pipe", "poll", "select"]
            .iter()
            .any(|word| place.contains(word)),
    };
    Some(places.iter().any(reads))
}

/// Whether the processes below `launcher` have let go of `pipe`, and live on to wait for input.
pub fn has_closed(launcher: i32, pipe: BorrowedFd<'_>) -> bool {
    let Some(name) = rustix::fs::fstat(pipe)
        .ok()
        .filter(|_| Feature::Proc.present())
        .map(|pipe| format!("pipe:[{}]", pipe.st_ino))
    else {
        return false;
    };
    let below = descendants(launcher, &[]);
    let holds = |process: &Process| {
        let descriptors = fs::read_dir(format!("/proc/{}/fd", process.pid));
        descriptors.map_or(true, |all| {
            all.flatten()
                .any(|link| fs::read_link(link.path()).is_ok_and(|target| target == *name))
        })
    };
    // In this order, because a process that is dying holds nothing either.
    !below.iter().any(holds) && blocked_on_pipe(&below) == Some(true)
}

/// If every thread below `launcher` is asleep in a read of a pipe, how often they have slept so far.
/// The same count a while later proves that none has woken.
pub fn sleeps_if_all_reading(launcher: i32) -> Option<u64> {
    let below = Feature::Proc
        .present()
        .then(|| descendants(launcher, &[]))
        .filter(|below| !below.is_empty())?;
    let sleeps = |process: &Process| {
        let is_reading = process.threads == 1
            && of_each_thread(process.pid, "wchan").any(|place| place.ends_with("pipe_read"));
        figure(process.pid, "status", "voluntary_ctxt_switches:").filter(|_| is_reading)
    };
    below.iter().map(sleeps).sum()
}

pub fn kill(pid: i32) {
    if let Some(pid) = Pid::from_raw(pid) {
        let _ = kill_process(pid, Signal::KILL);
    }
}

/// Kills the children, other than `known` ones, that the runner inherited from a dead launcher.
pub fn kill_strays(known: &[i32]) {
    let deadline = Instant::now() + Duration::from_secs(2);
    // Launchers start their own sessions, so nothing in the runner's session is a case.
    let is_stray =
        |pid: &Pid| !known.contains(&pid.as_raw_pid()) && getsid(Some(*pid)) != getsid(None);
    while Instant::now() < deadline {
        let strays: Vec<Pid> = own_children()
            .into_iter()
            .filter_map(Pid::from_raw)
            .filter(is_stray)
            .collect();
        if strays.is_empty() {
            return;
        }
        for pid in strays {
            if kill_process(pid, Signal::KILL).is_ok() {
                let _ = waitpid(Some(pid), WaitOptions::empty());
            }
        }
    }
}

pub enum Reaped {
    Child {
        pid: i32,
        status: Status,
        cpu: Duration,
        memory: u64,
    },
    NoneEnded,
    NoChildren,
}

/// Collects one child that has ended, without waiting.
pub fn reap() -> Reaped {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid; `wait4` writes only to the two locals.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (
            libc::wait4(-1, &mut status, libc::WNOHANG, &mut usage),
            usage,
        )
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    match pid {
        ..0 => Reaped::NoChildren,
        0 => Reaped::NoneEnded,
        _ => Reaped::Child {
            pid,
            status: match libc::WIFSIGNALED(status) {
                true => Status::Signal(libc::WTERMSIG(status)),
                false => Status::Code(libc::WEXITSTATUS(status)),
            },
            cpu: time(usage.ru_utime) + time(usage.ru_stime),
            memory: usage.ru_maxrss as u64
                * if cfg!(target_vendor = "apple") {
                    1
                } else {
                    KIB
                },
        },
    }
}
