//! One thread's means of running programs: a scratch folder and its launchers.

use std::collections::HashMap;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use super::capture::{Pipe, Stderr};
use super::launcher::Launcher;
use super::sandbox::Role;
use super::wire::{Request, readable};
use super::{Exit, Input, Interrupt, Scratch, Spec, Stop};
use crate::model::{Context, Result};

/// How often a waiting worker looks for an interrupt.
pub const HEARTBEAT: Duration = Duration::from_millis(25);

pub struct Worker {
    /// A launcher that has entered the sandbox cannot leave it, so each role has its own.
    idle: HashMap<Option<Role>, Vec<Launcher>>,
    pub scratch: Scratch,
    pub interrupt: Interrupt,
    pub(super) buffer: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub exit: Exit,
    pub stderr: Stderr,
    /// The bytes of standard output that the worker read.
    pub written: u64,
    /// Whether the runner was suspended meanwhile, and may have left it blocked on its output.
    pub stalled: bool,
}

fn role(spec: &Spec) -> Option<Role> {
    spec.sandbox.as_ref().map(|sandbox| sandbox.role)
}

impl Worker {
    pub fn new(interrupt: Interrupt) -> Result<Self> {
        Ok(Self {
            idle: HashMap::new(),
            scratch: Scratch::new()?,
            interrupt,
            buffer: vec![0; 128 * 1024],
        })
    }

    /// A launcher that is not handed back, after an error, is dropped and so ends its program.
    pub(super) fn take_launcher(&mut self, spec: &Spec) -> Result<Launcher> {
        self.interrupt.check()?;
        match self.idle.entry(role(spec)).or_default().pop() {
            Some(launcher) => Ok(launcher),
            None => Launcher::spawn(self.scratch.path()),
        }
    }

    pub(super) fn return_launcher(&mut self, spec: &Spec, launcher: Launcher) {
        self.idle.entry(role(spec)).or_default().push(launcher);
    }

    /// Runs a program to its end, passing its output to `sink` as it comes.
    pub fn run(
        &mut self,
        spec: &Spec,
        input: &Input,
        sink: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<Run> {
        let action = "read a program's output";
        let (mut stdout, mut errors) = (Pipe::new().cannot(action)?, Pipe::new().cannot(action)?);
        let mut launcher = self.take_launcher(spec)?;
        launcher.start(
            spec,
            [input.as_fd(), stdout.writer.as_fd(), errors.writer.as_fd()],
        )?;
        let (mut stderr, mut written, mut exit) = (Stderr::default(), 0, None);
        // What the pipes can still hold once the program has ended. A survivor that the portable
        // path missed must not keep the worker reading.
        let mut last_reads = 64;
        let (mut last_beat, mut stalled) = (Instant::now(), false);
        let mut exit = loop {
            let running = exit.is_none().then(|| launcher.as_fd());
            let within_limit = (written <= spec.output).then(|| stdout.as_fd());
            let pause = if exit.is_none() {
                HEARTBEAT
            } else {
                Duration::ZERO
            };
            let [ended, has_output, has_errors] =
                readable([running, within_limit, Some(errors.as_fd())], pause).cannot(action)?;
            stalled |= std::mem::replace(&mut last_beat, Instant::now()).elapsed() > spec.wall / 2;
            if has_output {
                let bytes = stdout.read(&mut self.buffer).cannot(action)?;
                let room = usize::try_from(spec.output - written).unwrap_or(usize::MAX);
                written += bytes.len() as u64;
                if written > spec.output {
                    launcher.ask(&Request::Kill);
                }
                sink(&bytes[..bytes.len().min(room)])?;
            }
            if has_errors {
                stderr.push(errors.read(&mut self.buffer).cannot(action)?);
            }
            match exit {
                Some(exit) if last_reads == 0 || !(has_output || has_errors) => break exit,
                Some(_) => last_reads -= 1,
                None if ended => exit = Some(launcher.finish()?),
                None => launcher.check_alive().and(self.interrupt.check())?,
            }
        };
        self.return_launcher(spec, launcher);
        if written > spec.output {
            exit.stop = Some(Stop::Output);
        }
        Ok(Run {
            exit,
            stderr,
            written,
            stalled,
        })
    }

    /// Runs a program on `input` and collects its output in memory.
    pub fn output(&mut self, spec: &Spec, input: &[u8]) -> Result<(Run, Vec<u8>)> {
        let input = Input::copy_of(input).cannot("store a program's input")?;
        let mut output = Vec::new();
        let run = self.run(spec, &input, &mut |bytes| {
            output.extend_from_slice(bytes);
            Ok(())
        })?;
        Ok((run, output))
    }
}
