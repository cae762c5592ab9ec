//! The request to stop early: a signal, `watch` finding its run stale, or one worker's case
//! becoming needless.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::os;
use crate::model::{Context, Error, Result};

/// The number of SIGINT, which stands for Ctrl-C on every system.
pub(super) const CONTROL_C: usize = 2;

#[derive(Clone, Default)]
pub struct Interrupt {
    signal: Arc<AtomicUsize>,
    cancelled: Arc<AtomicBool>,
    dismissed: Arc<AtomicBool>,
}

impl Interrupt {
    /// From here on, Ctrl-C, a closed terminal and a request to terminate set this rather than
    /// end the process.
    pub fn on_signals() -> Result<Self> {
        let interrupt = Self::default();
        os::catch_interrupts(&interrupt.signal).cannot("handle signals")?;
        Ok(interrupt)
    }

    pub fn signal(&self) -> Option<u8> {
        let signal = self.signal.load(Relaxed) as u8;
        (signal != 0).then_some(signal)
    }

    /// Takes back a Ctrl-C that was meant for another program.
    pub(super) fn forget_control_c(&self) {
        let _ = self.signal.compare_exchange(CONTROL_C, 0, Relaxed, Relaxed);
    }

    pub fn set_cancelled(&self, cancelled: bool) {
        self.cancelled.store(cancelled, Relaxed);
    }

    /// One that follows this, and can also be dismissed by itself.
    pub fn branch(&self) -> Self {
        Self {
            dismissed: Arc::default(),
            ..self.clone()
        }
    }

    /// Returns whether it was dismissed until now.
    pub fn set_dismissed(&self, dismissed: bool) -> bool {
        self.dismissed.swap(dismissed, Relaxed)
    }

    pub fn is_set(&self) -> bool {
        self.signal().is_some() || self.cancelled.load(Relaxed) || self.dismissed.load(Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_set() {
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    /// Ctrl-C also reaches a helper process that has only just started, so a failure that comes
    /// with an interrupt is put down to the interrupt.
    pub(super) fn explain<T>(&self, result: Result<T>) -> Result<T> {
        if result.is_err() {
            self.check()?;
        }
        result
    }
}
