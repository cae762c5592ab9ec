//! Turns Ctrl-C into a flag.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Once};

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};

use super::checked;
use crate::exec::interrupt::CONTROL_C;
use crate::exec::lock;

static FLAGS: Mutex<Vec<Arc<AtomicUsize>>> = Mutex::new(Vec::new());

/// From here on, Ctrl-C and Ctrl-Break set `flag` instead of ending the process.
pub fn catch_interrupts(flag: &Arc<AtomicUsize>) -> io::Result<()> {
    static REGISTERED: Once = Once::new();
    let mut flags = lock(&FLAGS);
    flags.push(Arc::clone(flag));
    let mut result = Ok(());
    REGISTERED.call_once(|| {
        // SAFETY: the handler has the signature that Windows expects, and lives for ever.
        result = checked(unsafe { SetConsoleCtrlHandler(Some(handle), 1) });
    });
    result
}

/// Windows calls this on a new thread, so it may take a lock. When the console closes, the process
/// ends whatever a handler does, and the job objects end the programs.
extern "system" fn handle(event: u32) -> i32 {
    if event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT {
        return 0;
    }
    for flag in lock(&FLAGS).iter() {
        flag.store(CONTROL_C, Relaxed);
    }
    1
}
