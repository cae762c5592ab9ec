//! The signals that the runner and its launchers catch or block.

use std::ffi::c_int;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

/// From here on, a request to end the process stores its signal's number in `flag` instead.
pub fn catch_interrupts(flag: &Arc<AtomicUsize>) -> io::Result<()> {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        signal_hook::flag::register_usize(signal, Arc::clone(flag), signal as usize)?;
    }
    Ok(())
}

/// Blocks exactly `signals`.
pub fn block(signals: &[c_int]) {
    // SAFETY: the set is initialised by `sigemptyset` before use, and all three calls are
    // async-signal-safe.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &set, std::ptr::null_mut());
    }
}
