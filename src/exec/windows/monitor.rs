//! Follows one program to its end, holds it to its limits, and clears up after it.
//!
//! As on Unix, limits are enforced by sampling. The job counts the CPU time of all its processes,
//! and memory is the sum of their working sets.

use std::collections::BTreeMap;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::GetExitCodeProcess;

use super::job::Job;
use super::pipes::has_ended;
use super::spawn::Process;
use super::{checked, status};
use crate::exec::{Exit, Spec, Status, Stop};
use crate::model::units::MIB;
use crate::model::{Context, Error, Result, fail};

const TICK: Duration = Duration::from_millis(10);
/// The system's own DLLs take some of any process, so a lower limit could not be judged.
const LEAST_MEMORY_LIMIT: u64 = 16 * MIB;
/// Windows does not say what a program waits for, so this long at rest means input.
const IDLE_MEANS_STARVED: Duration = Duration::from_millis(250);
const LONGEST_DEATH: Duration = Duration::from_secs(10);
const ACTION: &str = "measure a program";

/// What the worker asks of the monitor's thread.
#[derive(Default)]
pub struct Requests {
    pub kill: AtomicBool,
    pub kill_when_starved: AtomicBool,
}

pub struct Monitor {
    job: Job,
    main: Process,
    /// The program's other processes. An open handle keeps a process's figures after its end.
    others: BTreeMap<u32, OwnedHandle>,
    cpu_limit: Duration,
    wall_limit: Duration,
    memory_limit: u64,
    started: Instant,
    /// When the CPU time last grew.
    last_active: Instant,
    exit: Exit,
}

impl Monitor {
    pub fn new(spec: &Spec, job: Job, main: Process) -> Self {
        let started = Instant::now();
        Self {
            job,
            main,
            others: BTreeMap::new(),
            cpu_limit: spec.cpu,
            wall_limit: spec.wall,
            memory_limit: spec.memory.max(LEAST_MEMORY_LIMIT),
            started,
            last_active: started,
            exit: Exit {
                status: status::KILLED,
                stop: None,
                cpu: Duration::ZERO,
                wall: Duration::ZERO,
                memory: 0,
                stack: 0,
                awaiting_input: false,
            },
        }
    }

    pub fn watch(mut self, requests: &Requests) -> Result<Exit> {
        while self.exit.stop.is_none() && !has_ended(self.main.handle.as_handle(), TICK) {
            self.sample()?;
            self.exit.stop = self.broken_limit().or_else(|| self.other_cause(requests));
        }
        self.exit.wall = self.started.elapsed();
        if self.exit.stop.is_none() {
            self.exit.status = self.status()?;
        }
        // A limit can be crossed between the last sample and the end.
        self.sample()?;
        self.exit.stop = self.exit.stop.or(self.broken_limit());
        self.sweep()?;
        Ok(self.exit)
    }

    fn status(&self) -> Result<Status> {
        let mut code = 0;
        // SAFETY: the handle is open, and the pointer is to a live variable.
        checked(unsafe { GetExitCodeProcess(self.main.handle.as_raw_handle(), &mut code) })
            .cannot(ACTION)?;
        // Ctrl-Break, unlike Ctrl-C, reaches the program too. That is no fault of its own.
        if code == status::CONSOLE_INTERRUPT {
            return Err(Error::Interrupted);
        }
        Ok(status::from_exit_code(code))
    }

    fn sample(&mut self) -> Result<()> {
        let cpu = self.job.usage().cannot(ACTION)?.cpu;
        if cpu > self.exit.cpu {
            self.exit.cpu = cpu;
            self.last_active = Instant::now();
        }
        for id in self.job.process_ids() {
            if id != self.main.id
                && !self.others.contains_key(&id)
                && let Some(handle) = self.job.open(id)
            {
                self.others.insert(id, handle);
            }
        }
        let mut together = 0;
        for process in self.others.values().chain([&self.main.handle]) {
            let counters = memory_counters(process);
            self.exit.memory = self.exit.memory.max(counters.PeakWorkingSetSize as u64);
            together += counters.WorkingSetSize as u64;
        }
        self.exit.memory = self.exit.memory.max(together);
        self.others
            .retain(|_, process| !has_ended(process.as_handle(), Duration::ZERO));
        Ok(())
    }

    fn broken_limit(&self) -> Option<Stop> {
        if self.exit.memory > self.memory_limit {
            return Some(Stop::Memory);
        }
        (self.exit.cpu > self.cpu_limit).then_some(Stop::Cpu)
    }

    /// A reason to stop a program that is within its CPU time and its memory.
    fn other_cause(&mut self, requests: &Requests) -> Option<Stop> {
        if requests.kill.load(Relaxed) {
            return Some(Stop::Dismissed);
        }
        if self.started.elapsed() > self.wall_limit {
            return Some(Stop::Wall);
        }
        if !requests.kill_when_starved.load(Relaxed) {
            // Time at rest counts only from the request on.
            self.last_active = Instant::now();
        }
        self.exit.awaiting_input = self.last_active.elapsed() > IDLE_MEANS_STARVED;
        self.exit.awaiting_input.then_some(Stop::Dismissed)
    }

    /// Ends everything that is left. A process holds its files until it is quite gone.
    fn sweep(&self) -> Result<()> {
        self.job.terminate(status::KILLED_CODE);
        let deadline = Instant::now() + LONGEST_DEATH;
        for process in self.others.values().chain([&self.main.handle]) {
            has_ended(process.as_handle(), deadline - Instant::now());
        }
        while self.job.usage().cannot(ACTION)?.live_processes > 0 {
            if Instant::now() > deadline {
                fail!("a process that the program started cannot be killed");
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}

/// The counters are zero if they cannot be read.
fn memory_counters(process: &OwnedHandle) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the handle is open, and the pointer and the size are those of `counters`.
    unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size) };
    counters
}
