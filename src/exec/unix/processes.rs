//! Finds, measures, kills and reaps the processes below this one, through `/proc` or `ps`.
//!
//! The readers of `/proc` are here too. Where it is absent or turned off, its files read as missing.

use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};
use std::{fs, io};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

use crate::exec::{Feature, Status};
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
    for process in table.iter().flatten() {
        let is_orphan = process.parent != own && !seen.contains(&process.parent);
        if is_orphan && seen.contains(&process.pid) {
            found.push(*process);
        }
    }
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

fn listed_children(pid: i32) -> Vec<i32> {
    let lists = of_each_thread(pid, "children").concat();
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
    // The fields are numbered as in proc_pid_stat(5).
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let ticks = field(14)? + field(15)? + field(16)? + field(17)?;
    let mut resident = field(24)? * rustix::param::page_size() as u64;
    if resident == 0 && field(20)? > 1 {
        // A main thread that has exited reports no memory; the others still do.
        resident = of_each_thread(pid, "status")
            .iter()
            .find_map(|status| number_after(status, "VmRSS:"))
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
    let rows = table.lines().filter_map(parse_ps_row);
    Some(rows.filter(|process| process.pid != itself).collect())
}

fn parse_ps_row(line: &str) -> Option<Process> {
    let columns: Vec<&str> = line.split_whitespace().collect();
    let [pid, parent, resident, time] = columns.try_into().ok()?;
    // The time is `[hours:]minutes:seconds[.fraction]`. A process with days on it is not ours.
    let mut seconds = 0.0;
    for part in time.split(':') {
        seconds = seconds * 60.0 + part.parse::<f64>().ok()?;
    }
    Some(Process {
        pid: pid.parse().ok()?,
        parent: parent.parse().ok()?,
        cpu: Duration::try_from_secs_f64(seconds).ok()?,
        resident: resident.parse::<u64>().ok()? * KIB,
        threads: 1,
    })
}

/// The process's own CPU time, finer than the clock ticks of `/proc` and `ps`.
#[cfg(target_os = "linux")]
pub fn cpu_clock(pid: i32) -> Option<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: each call writes only to the local that it is given.
    let was_read = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    was_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(target_os = "linux"))]
pub fn cpu_clock(_: i32) -> Option<Duration> {
    None
}

pub fn kill(pid: i32) {
    if let Some(pid) = Pid::from_raw(pid) {
        let _ = kill_process(pid, Signal::KILL);
    }
}

/// The process's session. It is 0 in a container whose session began outside, which the
/// wrapper in `rustix` cannot return.
fn session(pid: Pid) -> i32 {
    // SAFETY: the call takes a number and touches no memory.
    unsafe { libc::getsid(pid.as_raw_pid()) }
}

/// Kills the children, other than `known` ones, that the runner inherited from a dead launcher.
pub fn kill_strays(known: &[i32]) {
    let deadline = Instant::now() + Duration::from_secs(2);
    // Launchers start their own sessions, so nothing in the runner's session is a case.
    let own_session = session(getpid());
    let is_stray = |pid: &Pid| !known.contains(&pid.as_raw_pid()) && session(*pid) != own_session;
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
    const ANY_CHILD: i32 = -1;
    reap_one(ANY_CHILD)
}

/// Collects this child if it has ended, without waiting.
pub fn reap_one(child: i32) -> Reaped {
    // The unit of `ru_maxrss` differs between systems.
    const MEMORY_UNIT: u64 = if cfg!(target_vendor = "apple") {
        1
    } else {
        KIB
    };
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: the call writes only to the two locals.
    let pid = unsafe { libc::wait4(child, &mut status, libc::WNOHANG, &mut usage) };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    match pid {
        ..0 => Reaped::NoChildren,
        0 => Reaped::NoneEnded,
        _ => Reaped::Child {
            pid,
            status: decode_status(status),
            cpu: time(usage.ru_utime) + time(usage.ru_stime),
            memory: usage.ru_maxrss as u64 * MEMORY_UNIT,
        },
    }
}

fn decode_status(status: libc::c_int) -> Status {
    if libc::WIFSIGNALED(status) {
        Status::Signal(libc::WTERMSIG(status))
    } else {
        Status::Code(libc::WEXITSTATUS(status))
    }
}

/// The entries of `folder` whose names are numbers: processes, threads or descriptors.
pub fn numbered_entries(folder: &str) -> impl Iterator<Item = i32> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

/// The contents of one file for each thread of `pid`.
pub fn of_each_thread(pid: i32, file: &str) -> Vec<String> {
    if !Feature::Proc.present() {
        return Vec::new();
    }
    numbered_entries(&format!("/proc/{pid}/task"))
        .filter_map(|thread| fs::read_to_string(format!("/proc/{pid}/task/{thread}/{file}")).ok())
        .collect()
}

/// The number after `label` in one of the process's files.
pub fn figure(pid: i32, file: &str, label: &str) -> Option<u64> {
    if !Feature::Proc.present() {
        return None;
    }
    let bytes = fs::read(format!("/proc/{pid}/{file}")).ok()?;
    number_after(&String::from_utf8_lossy(&bytes), label)
}

/// The number on the first line that starts with `label`.
pub fn number_after(text: &str, label: &str) -> Option<u64> {
    let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
    rest.split_whitespace().next()?.parse().ok()
}

/// Opens for reading the file that `descriptor` refers to, whether or not it has a name.
pub fn reopen(descriptor: &impl AsRawFd) -> io::Result<fs::File> {
    fs::File::open(format!("/proc/self/fd/{}", descriptor.as_raw_fd()))
}
