//! What to run, and how it ended. Neither knows about verdicts.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::os;
use super::sandbox::Sandbox;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    /// The first is the executable's absolute path.
    pub argv: Vec<OsString>,
    /// The whole environment.
    pub env: Vec<(OsString, OsString)>,
    pub folder: OsString,
    /// For all threads and descendants together.
    pub cpu: Duration,
    /// Time spent queueing for a core does not count.
    pub wall: Duration,
    /// Resident bytes.
    pub memory: u64,
    /// Whether anyone will see its peak memory. Otherwise the peak may read some MiB too high.
    pub reports_memory: bool,
    /// Bytes of standard output.
    pub output: u64,
    /// `None` keeps the runner's own limit.
    pub stack: Option<u64>,
    pub file_size: Option<u64>,
    pub sandbox: Option<Sandbox>,
    /// Files and folders that a [`Trace`](super::Trace) leaves out, as it does the scratch folder,
    /// because the caller knows what they hold.
    pub accounted: Vec<OsString>,
    /// Whether a trace leaves out what the program itself reads, as a build tool keeps track of that.
    pub traces_only_children: bool,
}

impl Spec {
    pub fn arguments<T: Into<OsString>>(mut self, arguments: impl IntoIterator<Item = T>) -> Self {
        self.argv.extend(arguments.into_iter().map(Into::into));
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exit {
    pub status: Status,
    /// The limit it broke, or why else it was killed.
    pub stop: Option<Stop>,
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak resident bytes.
    pub memory: u64,
    /// The size of the main stack when it was last sampled.
    pub stack: u64,
    /// Whether, when it was stopped, it was blocked on an empty standard input.
    pub awaiting_input: bool,
}

impl Exit {
    pub fn succeeded(&self) -> bool {
        self.code() == Some(0)
    }

    /// The exit status of a program that ended by itself, within its limits.
    pub fn code(&self) -> Option<i32> {
        match (self.status, self.stop) {
            (Status::Code(code), None) => Some(code),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Code(i32),
    /// The system ended it, with this signal or its like.
    Signal(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Wall,
    Memory,
    Output,
    /// It wrote too much to files.
    Disk,
    /// It had too many processes and threads.
    Tasks,
    /// The worker had no more use for it.
    Dismissed,
}

impl std::fmt::Display for Status {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Code(code) => write!(formatter, "exit status {code}"),
            Self::Signal(signal) => formatter.write_str(&os::status::describe_signal(signal)),
        }
    }
}

impl Status {
    /// Whether the system itself ended the program for its use of CPU time.
    pub fn is_cpu_limit(self) -> bool {
        os::status::CPU_LIMIT == Some(self)
    }

    /// Whether the program died of an arithmetic fault, such as an integer division by zero.
    pub fn is_arithmetic_fault(self) -> bool {
        os::status::ARITHMETIC_FAULTS.contains(&self)
    }

    /// Whether the program died of touching memory that is not its own.
    pub fn is_memory_access_fault(self) -> bool {
        os::status::MEMORY_ACCESS_FAULTS.contains(&self)
    }
}
