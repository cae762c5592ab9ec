//! A limit on the time that a step of a command may take.
//!
//! The work stays on the calling thread, and is never killed. A second thread waits, and calls back
//! if the time runs out first. The callback sets an interrupt, which the work then sees.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, Scope};
use std::time::Duration;

use crate::model::{Context, Result};

/// Runs `work`, and calls `on_timeout` if that takes longer than `time`. The call is over by the
/// time that this returns.
pub fn with_timeout<T>(
    time: Duration,
    on_timeout: &(dyn Fn() + Sync),
    work: impl FnOnce() -> T,
) -> Result<T> {
    thread::scope(|threads| {
        let _timer = start_timer(threads, time, on_timeout)?;
        Ok(work())
    })
}

/// Dropping the sender stops the timer.
fn start_timer<'s>(
    threads: &'s Scope<'s, '_>,
    time: Duration,
    on_timeout: &'s (dyn Fn() + Sync),
) -> Result<Sender<()>> {
    let (sender, stopped) = mpsc::channel();
    let wait = move || {
        if stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout) {
            on_timeout();
        }
    };
    thread::Builder::new()
        .spawn_scoped(threads, wait)
        .cannot("start a thread")?;
    Ok(sender)
}
