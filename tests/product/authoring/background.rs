//! A runner that keeps going while a test acts on it.

use std::fs;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use crate::harness::eventually;

pub struct Background {
    child: Child,
    log: NamedTempFile,
    seen: usize,
}

impl Background {
    pub fn start(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let stream = || log.as_file().try_clone().unwrap();
        Self {
            child: command.stdout(stream()).stderr(stream()).spawn().unwrap(),
            log,
            seen: 0,
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path()).unwrap()).into_owned()
    }

    /// What it has said since the last call, up to and including `wanted`.
    #[track_caller]
    pub fn until(&mut self, wanted: &str) -> String {
        eventually(&format!("it says {wanted:?}"), || {
            self.text()[self.seen..].contains(wanted)
        });
        let said = self.text()[self.seen..]
            .split_inclusive(wanted)
            .next()
            .unwrap()
            .to_owned();
        self.seen += said.len();
        said
    }

    #[track_caller]
    pub fn status(&mut self) -> Option<i32> {
        eventually("it ends", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }

    #[track_caller]
    pub fn interrupt(&mut self) -> Option<i32> {
        kill_process(Pid::from_child(&self.child), Signal::INT).unwrap();
        self.status()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        if std::thread::panicking() {
            eprintln!("it said:\n{}", self.text());
        }
    }
}
