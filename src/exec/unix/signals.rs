//! The signals that the runner and its launchers catch or block.

use std::ffi::c_int;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

/// From here on, a request to end the process stores its signal's number in `flag` instead.
pub fn catch_interrupts(flag: &Arc<AtomicUsize>) -> io::Result<()> {
    let mut signals = vec![libc::SIGINT, libc::SIGTERM];
    // `nohup` has the first of these ignored, and a shell has the second ignored in the background.
    for signal in [libc::SIGHUP, libc::SIGQUIT] {
        if !is_ignored(signal) {
            signals.push(signal);
        }
    }
    for signal in signals {
        signal_hook::flag::register_usize(signal, Arc::clone(flag), signal as usize)?;
    }
    Ok(())
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`. With a null action, the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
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
