//! Starts the two programs of a dialogue, and waits for both at once.
//!
//! A judged dialogue and a relayed one connect the programs differently, but start and await them
//! alike. Standard error is drained during every wait, so that a talkative side never blocks on it.

use std::io::PipeWriter;
use std::time::Duration;

use crate::exec::os::{self, Event, Reader, Supervisor};
use crate::exec::streams::{Pipe, Stdin, Streams};
use crate::exec::{Exit, Spec, Stderr, Worker, scan};
use crate::model::{Context, Result};

pub const ACTION: &str = "connect the solution and the interactor";

/// The solution's index in every pair.
pub const SOLUTION: usize = 0;
pub const INTERACTOR: usize = 1;
pub const BOTH: [usize; 2] = [SOLUTION, INTERACTOR];

pub fn other(side: usize) -> usize {
    1 - side
}

pub struct Side {
    pub supervisor: Supervisor,
    errors: Pipe,
    pub stderr: Stderr,
    pub exit: Option<Exit>,
}

/// What each side did during one wait.
pub struct Activity {
    pub spoke: [bool; 2],
    pub ended: [Option<Exit>; 2],
}

impl Worker {
    /// Each side is given its standard input and its standard output.
    pub(super) fn start_sides(
        &mut self,
        specs: [&Spec; 2],
        inputs: [&Reader; 2],
        outputs: [&PipeWriter; 2],
    ) -> Result<[Side; 2]> {
        let grace = scan::grace(&specs);
        let mut start =
            |side: usize| self.start_side(specs[side], inputs[side], outputs[side], grace);
        Ok([start(SOLUTION)?, start(INTERACTOR)?])
    }

    fn start_side(
        &mut self,
        spec: &Spec,
        stdin: &Reader,
        stdout: &PipeWriter,
        grace: Duration,
    ) -> Result<Side> {
        let errors = Pipe::new().cannot(ACTION)?;
        let streams = Streams {
            stdin: Stdin::Pipe(stdin),
            stdout,
            stderr: &errors.writer,
        };
        Ok(Side {
            supervisor: self.start(spec, streams, grace)?,
            errors,
            stderr: Stderr::default(),
            exit: None,
        })
    }

    /// Waits for one of `outputs` or for a side's end, and collects standard error meanwhile.
    pub(super) fn wait_for_sides(
        &mut self,
        sides: &mut [Side; 2],
        outputs: [Option<Event<'_>>; 2],
        timeout: Duration,
    ) -> Result<Activity> {
        self.interrupt.check()?;
        let events = [
            outputs[SOLUTION],
            outputs[INTERACTOR],
            sides[SOLUTION].supervisor.has_ended(),
            sides[INTERACTOR].supervisor.has_ended(),
            Some(sides[SOLUTION].errors.reader.has_bytes()),
            Some(sides[INTERACTOR].errors.reader.has_bytes()),
        ];
        let ready = os::wait(events, timeout).cannot(ACTION)?;
        let spoke = [ready[0], ready[1]];
        let has_ended = [ready[2], ready[3]];
        let has_errors = [ready[4], ready[5]];
        let mut ended = [None; 2];
        for (index, side) in sides.iter_mut().enumerate() {
            if has_errors[index] {
                let bytes = side.errors.reader.read(&mut self.buffer).cannot(ACTION)?;
                side.stderr.push(bytes);
            }
            if has_ended[index] {
                side.exit = Some(side.supervisor.finish()?);
                ended[index] = side.exit;
            }
            side.supervisor.check_alive()?;
        }
        Ok(Activity { spoke, ended })
    }
}
