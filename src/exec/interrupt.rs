//! The request to stop early: a signal, or `watch` finding its run stale.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::model::{Context, Result, fail};

#[derive(Clone, Default)]
pub struct Interrupt {
    signal: Arc<AtomicUsize>,
    cancelled: Arc<AtomicBool>,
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

    pub fn is_set(&self) -> bool {
        self.signal().is_some() || self.cancelled.load(Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_set() {
            fail!("interrupted");
        }
        Ok(())
    }
}
