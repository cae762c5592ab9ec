//! Runs a program on the runner's own console.

use std::fs::File;
use std::io;
use std::os::windows::io::AsHandle;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use super::job::Job;
use super::monitor::{Monitor, Requests};
use super::spawn::{Console, spawn};
use crate::exec::worker::HEARTBEAT;
use crate::exec::{Exit, Spec};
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
    let monitor = Monitor::new(&unlimited, job, process, Duration::ZERO);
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
