//! In the launcher: follows one program to its end, holds it to its limits, and clears up after it.

use std::io::Read;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use super::processes::{self, Process, Reaped};
use super::wire::{Request, Response, Wire, readable};
use super::{Exit, Feature, Spec, Status, Stop};
use crate::model::units::{KIB, MIB};

pub const TICK: Duration = Duration::from_millis(10);
/// Each sample through `ps` starts a process.
const SLOW_TICK: Duration = Duration::from_millis(40);
/// However long a program queues for a core, it ends at this many times its wall deadline.
pub const QUEUEING_FACTOR: u32 = 10;
/// A child's peak starts from the launcher's own, so a lower limit could not be judged.
const LEAST_MEMORY_LIMIT: u64 = 8 * MIB;
/// Where the kernel does not say what a program waits for, this long at rest means input.
const PATIENCE: Duration = Duration::from_millis(250);

pub struct Monitor<'a> {
    spec: &'a Spec,
    pid: i32,
    started: Instant,
    stdin: BorrowedFd<'a>,
    exit: Exit,
    ended: bool,
    /// The CPU time of the processes that the launcher has reaped.
    reaped_cpu: Duration,
    /// The processes of the last sample.
    live: Vec<Process>,
    /// When the CPU time last grew.
    last_active: Instant,
    /// What several processes held together in the last sample.
    shared_memory: u64,
    kill_when_starved: bool,
    was_starved: bool,
}

impl<'a> Monitor<'a> {
    pub fn new(spec: &'a Spec, pid: i32, started: Instant, stdin: BorrowedFd<'a>) -> Self {
        let (status, zero) = (Status::Signal(libc::SIGKILL), Duration::ZERO);
        Self {
            spec,
            pid,
            started,
            stdin,
            exit: Exit {
                status,
                stop: None,
                cpu: zero,
                wall: zero,
                memory: 0,
                stack: 0,
                awaiting_input: false,
            },
            ended: false,
            reaped_cpu: zero,
            live: Vec::new(),
            last_active: started,
            shared_memory: 0,
            kill_when_starved: false,
            was_starved: false,
        }
    }

    pub fn watch(mut self, wire: &mut Wire, mut child_ended: &UnixStream) -> Response {
        let tick = if Feature::Proc.present() {
            TICK
        } else {
            SLOW_TICK
        };
        let mut next_sample = self.started + tick;
        let mut has_children = true;
        while !self.ended && self.exit.stop.is_none() {
            let pause = if wire.has_unread() {
                Duration::ZERO
            } else {
                next_sample - Instant::now()
            };
            // An error reads as a request, and then as the end of the socket.
            let [asked, _] = readable([Some(wire.as_fd()), Some(child_ended.as_fd())], pause)
                .unwrap_or([true, false]);
            let _ = child_ended.read(&mut [0; 64]);
            has_children = self.reap();
            if self.ended {
                break;
            }
            if asked || wire.has_unread() {
                match wire.receive() {
                    Ok(Request::KillWhenStarved) => self.kill_when_starved = true,
                    _ => self.exit.stop = Some(Stop::Dismissed),
                }
            } else if Instant::now() >= next_sample {
                self.exit.stop = self.sample();
                next_sample = Instant::now() + tick;
            }
        }
        self.exit.wall = self.started.elapsed();
        if has_children || !Feature::Subreaper.present() {
            self.sweep(child_ended)?;
        }
        self.exit.cpu = self.exit.cpu.max(self.reaped_cpu);
        // A limit can be crossed between the last sample and the end.
        let file_too_large =
            (self.exit.status == Status::Signal(libc::SIGXFSZ)).then_some(Stop::Disk);
        self.exit.stop = self.exit.stop.or(self.broken_limit()).or(file_too_large);
        Ok(self.exit)
    }

    /// Collects the children that have ended, and says whether any are left.
    fn reap(&mut self) -> bool {
        loop {
            match processes::reap() {
                Reaped::NoneEnded => return true,
                Reaped::NoChildren => return false,
                Reaped::Child {
                    pid,
                    status,
                    cpu,
                    memory,
                } => {
                    self.reaped_cpu += cpu;
                    self.exit.memory = self.exit.memory.max(memory);
                    self.live.retain(|process| process.pid != pid);
                    if pid == self.pid {
                        (self.ended, self.exit.status) = (true, status);
                    }
                }
            }
        }
    }

    fn broken_limit(&self) -> Option<Stop> {
        if self.exit.memory > self.spec.memory.max(LEAST_MEMORY_LIMIT) {
            Some(Stop::Memory)
        } else {
            (self.exit.cpu > self.spec.cpu).then_some(Stop::Cpu)
        }
    }

    fn refresh_live(&mut self) {
        let seen: Vec<i32> = self.live.iter().map(|process| process.pid).collect();
        self.live = processes::descendants(
            std::process::id().cast_signed(),
            if Feature::Subreaper.present() {
                &[]
            } else {
                &seen
            },
        );
    }

    fn sample(&mut self) -> Option<Stop> {
        self.refresh_live();
        let fine = |process: &Process| {
            process
                .cpu
                .max(processes::cpu_clock(process.pid).unwrap_or_default())
        };
        let cpu = self.reaped_cpu + self.live.iter().map(fine).sum::<Duration>();
        if cpu > self.exit.cpu + Duration::from_millis(1) {
            self.last_active = Instant::now();
        }
        self.exit.cpu = self.exit.cpu.max(cpu);
        self.sample_memory();
        let breach = || self.spec.sandbox.as_ref()?.breach(&self.live);
        if let Some(stop) = self.broken_limit().or_else(breach) {
            return Some(stop);
        }
        if self.is_overdue() {
            self.exit.awaiting_input = self.is_starved();
            return Some(Stop::Wall);
        }
        // Twice in a row, since one thread may just have handed work to another.
        let was_starved = self.was_starved;
        self.was_starved = self.kill_when_starved && self.is_starved();
        self.exit.awaiting_input = was_starved && self.was_starved;
        self.exit.awaiting_input.then_some(Stop::Dismissed)
    }

    fn sample_memory(&mut self) {
        let residents = || self.live.iter().map(|process| process.resident);
        let largest = residents().max().unwrap_or(0);
        let mut together = 0;
        if self.live.len() > 1
            && residents().sum::<u64>() > self.exit.memory.max(LEAST_MEMORY_LIMIT)
        {
            // Forked processes share pages, which their proportional sizes count only once.
            let share = |process: &Process| processes::figure(process.pid, "smaps_rollup", "Pss:");
            together = self.live.iter().filter_map(share).sum::<u64>() * KIB;
        }
        // A `vfork` child briefly shows all its parent's memory, so a sum must last two samples.
        self.exit.memory = self
            .exit
            .memory
            .max(largest)
            .max(together.min(self.shared_memory));
        self.shared_memory = together;
        self.exit.stack = processes::figure(self.pid, "status", "VmStk:")
            .map_or(self.exit.stack, |kib| kib * KIB);
    }

    fn is_overdue(&self) -> bool {
        let elapsed = self.started.elapsed();
        let queued = || {
            self.live
                .iter()
                .map(|process| processes::queueing_time(process.pid))
                .max()
                .unwrap_or_default()
        };
        elapsed > self.spec.wall
            && (elapsed > self.spec.wall * QUEUEING_FACTOR || elapsed > self.spec.wall + queued())
    }

    fn is_starved(&self) -> bool {
        // In this order: asleep after the pipe was seen empty means it has dealt with all it read.
        rustix::io::ioctl_fionread(self.stdin) == Ok(0)
            && processes::blocked_on_pipe(&self.live)
                .unwrap_or_else(|| self.last_active.elapsed() > PATIENCE)
    }

    /// Kills and reaps everything that is left.
    fn sweep(&mut self, mut child_ended: &UnixStream) -> Result<(), String> {
        let deadline = Instant::now() + Duration::from_secs(10);
        let only_itself = self.live.iter().all(|process| process.pid == self.pid);
        // Without a subreaper, the trail to a descendant is lost when its parent dies.
        if !(Feature::Subreaper.present() || (self.ended && only_itself)) {
            self.refresh_live();
        }
        if let Some(group) = Pid::from_raw(self.pid) {
            let _ = kill_process_group(group, Signal::KILL);
        }
        loop {
            if Feature::Subreaper.present() {
                self.refresh_live();
            }
            let first = (!self.ended).then_some(self.pid);
            first
                .into_iter()
                .chain(self.live.drain(..).map(|process| process.pid))
                .for_each(processes::kill);
            if !self.reap() {
                return Ok(());
            }
            if Instant::now() > deadline {
                return Err("a process that the program started cannot be killed".to_owned());
            }
            let _ = readable([Some(child_ended.as_fd())], TICK);
            let _ = child_ended.read(&mut [0; 64]);
        }
    }
}
