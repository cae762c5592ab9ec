//! What the ways in which a program ends mean on Unix.

use crate::exec::Status;

pub const CPU_LIMIT: Option<Status> = Some(Status::Signal(libc::SIGXCPU));
pub const ARITHMETIC_FAULTS: &[Status] = &[Status::Signal(libc::SIGFPE)];
pub const MEMORY_ACCESS_FAULTS: &[Status] = &[Status::Signal(libc::SIGSEGV)];

/// The phrase for a [`Status::Signal`], such as `signal SIGSEGV`.
pub fn describe_signal(signal: i32) -> String {
    match signal_hook::low_level::signal_name(signal) {
        Some(name) => format!("signal {name}"),
        None => format!("signal {signal}"),
    }
}
