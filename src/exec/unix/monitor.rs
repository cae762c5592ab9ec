//! In the launcher: follows one program to its end, holds it to its limits, and clears up after it.
//!
//! Limits are enforced by sampling the CPU time and the resident memory of the program and all its
//! descendants. The kernel's own limits count the wrong things: see `docs/architecture.md`. A program
//! that ends before the first sample is measured by what the kernel reports when it is reaped.

use std::io::Read;
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use super::pipes::{Event, wait};
use super::processes::{self, Process, Reaped};
use super::sandbox::quota;
use super::waiting;
use super::wire::{Request, Wire};
use crate::exec::{Exit, Feature, Spec, Status, Stop};
use crate::model::units::{KIB, MIB};
use crate::model::{Result, fail};

const TICK: Duration = Duration::from_millis(10);
/// A run that has been sampled costs the launcher some milliseconds, which a short one is spared.
pub const FIRST_SAMPLE: Duration = Duration::from_millis(30);
/// This is for samples through `ps`, each of which starts a process, and for loose limits.
const SLOW_TICK: Duration = Duration::from_millis(40);
/// A compiler's limits are this loose, so it does not matter if it is stopped a moment later.
const LOOSE_CPU_LIMIT: Duration = Duration::from_secs(240);
/// However long a program queues for a core, it ends at this many times its wall deadline.
pub const QUEUEING_FACTOR: u32 = 10;
/// A child's peak starts from the launcher's own, so a lower limit could not be judged.
const LEAST_MEMORY_LIMIT: u64 = 8 * MIB;
/// Where the kernel does not say what a program waits for, this long at rest means input.
const IDLE_MEANS_STARVED: Duration = Duration::from_millis(250);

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
        Self {
            spec,
            pid,
            started,
            stdin,
            exit: Exit {
                status: Status::Signal(libc::SIGKILL),
                stop: None,
                cpu: Duration::ZERO,
                wall: Duration::ZERO,
                memory: 0,
                stack: 0,
                awaiting_input: false,
            },
            ended: false,
            reaped_cpu: Duration::ZERO,
            live: Vec::new(),
            last_active: started,
            shared_memory: 0,
            kill_when_starved: false,
            was_starved: false,
        }
    }

    pub fn watch(mut self, wire: &mut Wire, child_ended: &UnixStream) -> Result<Exit> {
        let has_children = self.follow(wire, child_ended);
        self.exit.wall = self.started.elapsed();
        if has_children || !Feature::Subreaper.present() {
            self.sweep(child_ended)?;
        }
        self.exit.cpu = self.exit.cpu.max(self.reaped_cpu);
        // A limit can be crossed between the last sample and the end.
        self.exit.stop = self.exit.stop.or(self.broken_limit());
        if self.exit.stop.is_none() && self.exit.status == Status::Signal(libc::SIGXFSZ) {
            self.exit.stop = Some(Stop::Disk);
        }
        Ok(self.exit)
    }

    /// Returns once the program has ended or must be stopped, and says whether any child is left.
    fn follow(&mut self, wire: &mut Wire, mut child_ended: &UnixStream) -> bool {
        let tick = if Feature::Proc.present() && self.spec.cpu < LOOSE_CPU_LIMIT {
            TICK
        } else {
            SLOW_TICK
        };
        let mut next_sample = self.started + tick.max(FIRST_SAMPLE);
        let mut has_children = true;
        while !self.ended && self.exit.stop.is_none() {
            let pause = if wire.has_unread() {
                Duration::ZERO
            } else {
                next_sample - Instant::now()
            };
            // An error reads as a request, and then as the end of the socket.
            let events = [
                Some(Event::readable(wire)),
                Some(Event::readable(child_ended)),
            ];
            let [asked, _] = wait(events, pause).unwrap_or([true, false]);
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
        has_children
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
                        self.ended = true;
                        self.exit.status = status;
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
        let mut seen = Vec::new();
        if !Feature::Subreaper.present() {
            seen.extend(self.live.iter().map(|process| process.pid));
        }
        self.live = processes::descendants(std::process::id().cast_signed(), &seen);
    }

    fn sample(&mut self) -> Option<Stop> {
        self.refresh_live();
        self.sample_cpu();
        self.sample_memory();
        if let Some(stop) = self.broken_limit() {
            return Some(stop);
        }
        if let Some(sandbox) = &self.spec.sandbox
            && let Some(stop) = quota::breach(sandbox, &self.live)
        {
            return Some(stop);
        }
        if self.is_overdue() {
            self.exit.awaiting_input = self.is_starved();
            return Some(Stop::Wall);
        }
        // It must starve twice in a row, since one thread may just have handed work to another.
        let was_starved = self.was_starved;
        self.was_starved = self.kill_when_starved && self.is_starved();
        self.exit.awaiting_input = was_starved && self.was_starved;
        self.exit.awaiting_input.then_some(Stop::Dismissed)
    }

    fn sample_cpu(&mut self) {
        let mut cpu = self.reaped_cpu;
        for process in &self.live {
            let clock = processes::cpu_clock(process.pid).unwrap_or_default();
            cpu += process.cpu.max(clock);
        }
        if cpu > self.exit.cpu + Duration::from_millis(1) {
            self.last_active = Instant::now();
        }
        self.exit.cpu = self.exit.cpu.max(cpu);
    }

    fn sample_memory(&mut self) {
        let residents = || self.live.iter().map(|process| process.resident);
        let largest = residents().max().unwrap_or(0);
        // Proportional sizes take milliseconds to read, which would slow every compiler. So they
        // are read only if they could break the limit, or raise the peak by more than an eighth.
        let peak = self.exit.memory.max(largest);
        let worth_reading = self.spec.memory.min(peak + peak / 8);
        let mut together = 0;
        if self.live.len() > 1 && residents().sum::<u64>() > worth_reading.max(LEAST_MEMORY_LIMIT) {
            // Forked processes share pages, which their proportional sizes count only once.
            let share = |process: &Process| processes::figure(process.pid, "smaps_rollup", "Pss:");
            together = self.live.iter().filter_map(share).sum::<u64>() * KIB;
        }
        // A `vfork` child briefly shows all its parent's memory, so a sum must last two samples.
        let lasting = together.min(self.shared_memory);
        self.exit.memory = peak.max(lasting);
        self.shared_memory = together;
        if let Some(kib) = processes::figure(self.pid, "status", "VmStk:") {
            self.exit.stack = kib * KIB;
        }
    }

    fn is_overdue(&self) -> bool {
        let elapsed = self.started.elapsed();
        if elapsed <= self.spec.wall {
            return false;
        }
        let waits = self
            .live
            .iter()
            .map(|process| waiting::queueing_time(process.pid));
        let queued = waits.max().unwrap_or_default();
        elapsed > self.spec.wall * QUEUEING_FACTOR || elapsed > self.spec.wall + queued
    }

    fn is_starved(&self) -> bool {
        // The order matters: a program that sleeps after the pipe was seen empty has dealt with
        // all that it read.
        rustix::io::ioctl_fionread(self.stdin) == Ok(0)
            && waiting::blocked_on_pipe(&self.live)
                .unwrap_or_else(|| self.last_active.elapsed() > IDLE_MEANS_STARVED)
    }

    /// Kills and reaps everything that is left.
    fn sweep(&mut self, mut child_ended: &UnixStream) -> Result<()> {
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
            if !self.ended {
                processes::kill(self.pid);
            }
            for process in self.live.drain(..) {
                processes::kill(process.pid);
            }
            if !self.reap() {
                return Ok(());
            }
            if Instant::now() > deadline {
                fail!("a process that the program started cannot be killed");
            }
            let _ = wait([Some(Event::readable(child_ended))], TICK);
            let _ = child_ended.read(&mut [0; 64]);
        }
    }
}
