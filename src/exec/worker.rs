//! One thread's means of running programs: a scratch folder and its supervisors.
//!
//! A [`Worker`] starts a program through a supervisor, and then reads its output itself, so no case
//! data passes through another process. The supervisor enforces every limit but that on output.
//! Supervisors are kept between runs, because starting one costs more than a small case does.

use std::borrow::Cow;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::os::{self, Supervisor};
use super::sandbox::Role;
use super::streams::{Pipe, Stdin, Streams};
use super::{Exit, Input, Interrupt, Scratch, Spec, Stderr, Stop, Trace, scan};
use crate::compare::ReadBuffer;
use crate::model::{Context, Result};

/// How often a waiting worker looks for an interrupt.
pub const HEARTBEAT: Duration = Duration::from_millis(25);
/// This many reads empty the pipes of a program that has ended. A descendant that escaped being
/// killed must not keep the worker reading for longer.
const LAST_READS: u32 = 64;
/// A run is brief if it ends within this time, and prints no more than any pipe can hold.
const BRIEF_TIME: Duration = Duration::from_millis(3);
const BRIEF_OUTPUT: u64 = 4096;
const ACTION: &str = "read a program's output";

pub struct Worker {
    /// A supervisor can neither leave the sandbox nor stop observing, so they are kept apart by
    /// their role and by whether they observe.
    idle: HashMap<(Option<Role>, bool), Vec<Supervisor>>,
    /// While runs are observed, this gathers their traces.
    pub(super) trace: Option<Trace>,
    pub scratch: Scratch,
    pub interrupt: Interrupt,
    pub(super) buffer: ReadBuffer,
    last_run_was_brief: bool,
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

/// Takes a program's standard output, piece by piece.
pub(super) type Sink<'a> = dyn FnMut(&[u8]) -> Result<()> + 'a;

impl Worker {
    pub fn new(interrupt: Interrupt) -> Result<Self> {
        Ok(Self {
            idle: HashMap::new(),
            trace: None,
            scratch: Scratch::new()?,
            interrupt,
            buffer: ReadBuffer::new(128 * 1024),
            last_run_was_brief: false,
        })
    }

    /// Runs a program to its end, passing its output to `sink` as it comes.
    pub fn run(&mut self, spec: &Spec, input: &Input, sink: &mut Sink<'_>) -> Result<Run> {
        let run = self.try_run(spec, input, sink);
        self.interrupt.explain(run)
    }

    /// Runs a program on `input` and collects its output in memory.
    pub fn output(&mut self, spec: &Spec, input: &[u8]) -> Result<(Run, Vec<u8>)> {
        let (run, output) = self.output_once(spec, input)?;
        // It was out of time only because the runner was suspended, as by Ctrl-Z.
        if run.stalled && run.exit.stop == Some(Stop::Wall) {
            return self.output_once(spec, input);
        }
        Ok((run, output))
    }

    fn output_once(&mut self, spec: &Spec, input: &[u8]) -> Result<(Run, Vec<u8>)> {
        let input = Input::copy_of(input).cannot("store a program's input")?;
        let mut output = Vec::new();
        let run = self.run(spec, &input, &mut |bytes| {
            output.extend_from_slice(bytes);
            Ok(())
        })?;
        Ok((run, output))
    }

    fn try_run(&mut self, spec: &Spec, input: &Input, sink: &mut Sink<'_>) -> Result<Run> {
        let mut capture = Capture::new(spec, Pipe::new().cannot(ACTION)?)?;
        let streams = capture.streams(input.as_stdin());
        let supervisor = self.start(spec, streams, scan::grace(&[spec]))?;
        capture.last_step = Instant::now();
        // The next run is likely to be brief too, and then one waking serves for its output and end.
        if self.last_run_was_brief {
            os::wait([supervisor.has_ended()], BRIEF_TIME).cannot(ACTION)?;
        }
        self.finish(spec, supervisor, capture, sink)
    }

    /// Reads the output of a program that has been started, up to its end.
    pub(super) fn finish(
        &mut self,
        spec: &Spec,
        mut supervisor: Supervisor,
        mut capture: Capture<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<Run> {
        while !capture
            .step(&mut supervisor, HEARTBEAT, &mut self.buffer, sink)?
            .has_ended
        {
            self.interrupt.check()?;
            supervisor.check_alive()?;
        }
        let exit = supervisor.finish()?;
        capture.drain(&mut supervisor, &mut self.buffer, sink)?;
        self.keep(spec, supervisor);
        self.last_run_was_brief = exit.wall < BRIEF_TIME && capture.written <= BRIEF_OUTPUT;
        Ok(capture.into_run(exit))
    }

    /// Starts a program, with `grace` added to its wall time. If the supervisor is dropped, as
    /// after an error, the program is ended.
    pub(super) fn start(
        &mut self,
        spec: &Spec,
        streams: Streams<'_>,
        grace: Duration,
    ) -> Result<Supervisor> {
        self.interrupt.check()?;
        let mut spec = Cow::Borrowed(spec);
        if !grace.is_zero() {
            spec.to_mut().wall += grace;
        }
        let mut supervisor = match self.idle_for(&spec).pop() {
            Some(supervisor) => supervisor,
            None => Supervisor::new(self.scratch.path(), self.trace.is_some())?,
        };
        supervisor.start(&spec, streams)?;
        Ok(supervisor)
    }

    /// Keeps a supervisor whose program has ended for the next program.
    pub(super) fn keep(&mut self, spec: &Spec, mut supervisor: Supervisor) {
        if let Some(trace) = &mut self.trace {
            trace.merge(supervisor.take_trace());
        }
        scan::note_finished(spec);
        self.idle_for(spec).push(supervisor);
    }

    fn idle_for(&mut self, spec: &Spec) -> &mut Vec<Supervisor> {
        let role = spec.sandbox.as_ref().map(|sandbox| sandbox.role);
        self.idle.entry((role, self.trace.is_some())).or_default()
    }
}

/// Reads what one program writes, up to its output limit.
pub(super) struct Capture<'a> {
    spec: &'a Spec,
    output: Pipe,
    errors: Pipe,
    stderr: Stderr,
    pub written: u64,
    last_step: Instant,
    stalled: bool,
}

pub(super) struct Step {
    pub has_ended: bool,
    has_read: bool,
}

impl<'a> Capture<'a> {
    pub fn new(spec: &'a Spec, output: Pipe) -> Result<Self> {
        Ok(Self {
            spec,
            output,
            errors: Pipe::new().cannot(ACTION)?,
            stderr: Stderr::default(),
            written: 0,
            last_step: Instant::now(),
            stalled: false,
        })
    }

    pub fn streams<'s>(&'s self, stdin: Stdin<'s>) -> Streams<'s> {
        Streams {
            stdin,
            stdout: &self.output.writer,
            stderr: &self.errors.writer,
        }
    }

    /// Reads all that a program wrote before it ended, or began to wait.
    pub fn drain(
        &mut self,
        supervisor: &mut Supervisor,
        buffer: &mut [u8],
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        for _ in 0..=LAST_READS {
            let step = self.step(supervisor, Duration::ZERO, buffer, sink)?;
            if !step.has_read {
                break;
            }
        }
        Ok(())
    }

    /// Waits up to `timeout` for the program to write or end, and reads each pipe at most once.
    pub fn step(
        &mut self,
        supervisor: &mut Supervisor,
        timeout: Duration,
        buffer: &mut [u8],
        sink: &mut Sink<'_>,
    ) -> Result<Step> {
        let events = [
            supervisor.has_ended(),
            (!self.is_over_limit()).then(|| self.output.reader.has_bytes()),
            Some(self.errors.reader.has_bytes()),
        ];
        let [has_ended, has_output, has_errors] = os::wait(events, timeout).cannot(ACTION)?;
        let now = Instant::now();
        self.stalled |= now - self.last_step > self.spec.wall / 2;
        self.last_step = now;
        if has_output {
            let bytes = self.output.reader.read(buffer).cannot(ACTION)?;
            let room = usize::try_from(self.spec.output - self.written).unwrap_or(usize::MAX);
            self.written += bytes.len() as u64;
            if self.is_over_limit() {
                supervisor.kill();
            }
            sink(&bytes[..bytes.len().min(room)])?;
        }
        if has_errors {
            let bytes = self.errors.reader.read(buffer).cannot(ACTION)?;
            self.stderr.push(bytes);
        }
        Ok(Step {
            has_ended,
            has_read: has_output || has_errors,
        })
    }

    fn is_over_limit(&self) -> bool {
        self.written > self.spec.output
    }

    fn into_run(self, mut exit: Exit) -> Run {
        if self.is_over_limit() {
            exit.stop = Some(Stop::Output);
        }
        Run {
            exit,
            stderr: self.stderr,
            written: self.written,
            stalled: self.stalled,
        }
    }
}
