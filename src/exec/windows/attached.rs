//! Runs a program on the runner's own console, and turns that console's Ctrl-C into a flag.

use std::fs::File;
use std::os::windows::io::AsHandle;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;
use std::{io, thread};

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};

use super::checked;
use super::job::Job;
use super::monitor::{Monitor, Requests};
use super::spawn::{Console, spawn};
use crate::exec::interrupt::CONTROL_C;
use crate::exec::worker::HEARTBEAT;
use crate::exec::{Exit, Spec, lock};
use crate::model::{Result, fail};

/// Waits for the program, and kills it and its descendants once `must_end` says so.
pub fn run_attached(
    spec: &Spec,
    stdin: Option<&File>,
    must_end: &dyn Fn() -> bool,
) -> Result<Exit> {
    let (own_input, output, errors) = (io::stdin(), io::stdout(), io::stderr());
    let input = stdin.map_or(own_input.as_handle(), File::as_handle);
    let streams = [input, output.as_handle(), errors.as_handle()];
    let job = Job::new()?;
    let process = spawn(spec, streams, &job, Console::Shared)?;

    let unlimited = Spec {
        cpu: Duration::MAX,
        wall: Duration::MAX,
        memory: u64::MAX,
        ..spec.clone()
    };
    let monitor = Monitor::new(&unlimited, job, process);
    let requests = Requests::default();
    thread::scope(|scope| {
        let watcher = scope.spawn(|| monitor.watch(&requests));
        while !watcher.is_finished() {
            requests.kill.store(must_end(), Relaxed);
            thread::sleep(HEARTBEAT);
        }
        let Ok(exit) = watcher.join() else {
            fail!("the thread that followed the program ended abruptly");
        };
        exit
    })
}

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
