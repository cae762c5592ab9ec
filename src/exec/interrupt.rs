//! The request to stop early: a signal, `watch` finding its run stale, or one worker's case
//! becoming needless.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::model::{Context, Error, Result};

#[derive(Clone, Default)]
pub struct Interrupt {
    signal: Arc<AtomicUsize>,
    cancelled: Arc<AtomicBool>,
    dismissed: Arc<AtomicBool>,
}

impl Interrupt {
    /// From here on, SIGINT and SIGTERM set this rather than end the process.
    pub fn on_signals() -> Result<Self> {
        let interrupt = Self::default();
        for signal in [libc::SIGINT, libc::SIGTERM] {
            signal_hook::flag::register_usize(signal, interrupt.signal.clone(), signal as usize)
                .cannot("handle signals")?;
        }
        Ok(interrupt)
    }

    pub fn signal(&self) -> Option<u8> {
        Some(self.signal.load(Relaxed) as u8).filter(|&signal| signal != 0)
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
}
