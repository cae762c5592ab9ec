//! Runs a solution and an interactor, each reading what the other writes.
//!
//! Which of the two is reaped first is a race, so the outcome must not depend on it. The worker
//! holds every pipe end, and thus decides who sees an end of input, and when:
//!
//! - An interactor that rejects has the solution killed before it can trip over the closed pipe.
//! - When the solution fails, the interactor is not told. It works through what was written,
//!   and either rejects that or is dismissed once it waits for more.
//! - A side that closes its output and goes on to wait for input has that passed on.
//!
//! So an interactor always rejects something that the solution said, or its clean exit.

mod relay;
mod sides;

use std::io::PipeWriter;
use std::time::{Duration, Instant};

use super::os::{self, Reader};
use super::worker::HEARTBEAT;
use super::{Exit, Run, Spec, Stderr, Stop, Worker};
use crate::model::{Context, Result};
pub use relay::Speaker;
use sides::{ACTION, BOTH, INTERACTOR, SOLUTION, Side, other};

/// How often to look whether a side has closed its output, or both are stuck.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// This many reads empty both pipes of standard error.
const LAST_READS: u32 = 9;

pub struct Dialogue {
    pub solution: Run,
    pub interactor: Run,
}

impl Worker {
    /// The two are piped directly. `settles` says whether an interactor's exit leaves no need to
    /// hear the solution out. A solution has ended well if it exits with `good_status`.
    pub fn converse(
        &mut self,
        specs: [&Spec; 2],
        good_status: i32,
        settles: impl Fn(&Exit, &Stderr) -> bool,
    ) -> Result<Dialogue> {
        let dialogue = self.try_converse(specs, good_status, &settles);
        self.interrupt.explain(dialogue)
    }

    fn try_converse(
        &mut self,
        specs: [&Spec; 2],
        good_status: i32,
        settles: &Settles<'_>,
    ) -> Result<Dialogue> {
        let mut conversation = Conversation::start(self, specs, good_status)?;
        loop {
            let [solution, interactor] = &conversation.sides;
            if let Some(solution) = solution.exit
                && let Some(interactor) = interactor.exit
            {
                return conversation.finish(self, specs, [solution, interactor]);
            }
            conversation.check_if_due();
            conversation.step(self, settles)?;
        }
    }
}

type Settles<'a> = dyn Fn(&Exit, &Stderr) -> bool + 'a;

/// The pipe that one side writes to.
struct Channel {
    reader: Reader,
    /// Dropping this lets the other side see the end of its input.
    writer: Option<PipeWriter>,
    /// The bytes that the other side ended without reading.
    unheard: u64,
}

impl Channel {
    fn new(reader: Reader, writer: PipeWriter) -> Self {
        Self {
            reader,
            writer: Some(writer),
            unheard: 0,
        }
    }
}

struct Conversation {
    sides: [Side; 2],
    outputs: [Channel; 2],
    good_status: i32,
    last_step: Instant,
    /// The longest that the worker has been away, as when the runner was suspended.
    longest_pause: Duration,
    next_check: Instant,
    /// How often each side had slept at the last check, if both were reading.
    sleeps: Option<(u64, u64)>,
    is_deadlocked: bool,
}

impl Conversation {
    fn start(worker: &mut Worker, specs: [&Spec; 2], good_status: i32) -> Result<Self> {
        let (from_solution, solution_out) = os::pipe().cannot(ACTION)?;
        let (from_interactor, interactor_out) = os::pipe().cannot(ACTION)?;
        let from_solution = Reader::new(from_solution);
        let from_interactor = Reader::new(from_interactor);
        let inputs = [&from_interactor, &from_solution];
        Ok(Self {
            sides: worker.start_sides(specs, inputs, [&solution_out, &interactor_out])?,
            outputs: [
                Channel::new(from_solution, solution_out),
                Channel::new(from_interactor, interactor_out),
            ],
            good_status,
            last_step: Instant::now(),
            longest_pause: Duration::ZERO,
            next_check: Instant::now() + CHECK_INTERVAL,
            sleeps: None,
            is_deadlocked: false,
        })
    }

    /// Passes on a closed output. Failing that, it spares the wait for the wall deadline when it
    /// is certain that neither side will speak again.
    fn check_if_due(&mut self) {
        if self.is_deadlocked || Instant::now() < self.next_check {
            return;
        }
        for (side, output) in self.sides.iter().zip(&mut self.outputs) {
            if let Some(writer) = &output.writer
                && side.supervisor.has_closed(writer)
            {
                output.writer = None;
                return;
            }
        }
        let solution = self.sides[SOLUTION].supervisor.sleeps_if_reading();
        let interactor = self.sides[INTERACTOR].supervisor.sleeps_if_reading();
        let sleeps = solution.zip(interactor);
        self.is_deadlocked = sleeps.is_some() && sleeps == self.sleeps;
        self.sleeps = sleeps;
        self.next_check = Instant::now() + CHECK_INTERVAL;
        if self.is_deadlocked {
            self.sides[SOLUTION].supervisor.kill();
        }
    }

    fn step(&mut self, worker: &mut Worker, settles: &Settles<'_>) -> Result<()> {
        // What is said to a side that has ended is dropped, so that the speaker never blocks.
        let unheard = BOTH.map(|side| {
            let listener_has_ended = self.sides[other(side)].exit.is_some();
            listener_has_ended.then(|| self.outputs[side].reader.has_bytes())
        });
        let activity = worker.wait_for_sides(&mut self.sides, unheard, HEARTBEAT)?;
        self.longest_pause = self.longest_pause.max(self.last_step.elapsed());
        self.last_step = Instant::now();
        for side in BOTH {
            let output = &mut self.outputs[side];
            if activity.spoke[side]
                && let Ok(bytes) = output.reader.read(&mut worker.buffer)
            {
                output.unheard += bytes.len() as u64;
            }
            if let Some(exit) = activity.ended[side] {
                self.pass_on_end(side, &exit, settles);
            }
        }
        Ok(())
    }

    fn pass_on_end(&mut self, side: usize, exit: &Exit, settles: &Settles<'_>) {
        if side == SOLUTION && exit.code() != Some(self.good_status) {
            self.sides[INTERACTOR].supervisor.kill_when_starved();
        } else if side == INTERACTOR && settles(exit, &self.sides[INTERACTOR].stderr) {
            self.sides[SOLUTION].supervisor.kill();
        } else {
            self.outputs[side].writer = None;
        }
    }

    fn finish(
        mut self,
        worker: &mut Worker,
        specs: [&Spec; 2],
        mut exits: [Exit; 2],
    ) -> Result<Dialogue> {
        if self.is_deadlocked && exits[SOLUTION].stop == Some(Stop::Dismissed) {
            exits[SOLUTION].stop = Some(Stop::Wall);
            exits[SOLUTION].awaiting_input = true;
        }
        for _ in 0..LAST_READS {
            worker.wait_for_sides(&mut self.sides, [None, None], Duration::ZERO)?;
        }
        let [solution, interactor] = self.sides;
        // In this order each gets the same supervisor next time, with its spec already prepared.
        worker.keep(specs[INTERACTOR], interactor.supervisor);
        worker.keep(specs[SOLUTION], solution.supervisor);
        let run = |side: usize, stderr: Stderr| Run {
            exit: exits[side],
            stderr,
            written: self.outputs[side].unheard,
            stalled: self.longest_pause > specs[SOLUTION].wall / 2,
        };
        Ok(Dialogue {
            solution: run(SOLUTION, solution.stderr),
            interactor: run(INTERACTOR, interactor.stderr),
        })
    }
}
