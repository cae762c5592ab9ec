//! Runs a dialogue with the worker in the middle, so that it can be written down.
//!
//! A judged dialogue goes straight from one program to the other, so the runner never sees it. To
//! show the conversation of a failed case, it is held a second time through two pairs of pipes.

use std::io::PipeWriter;
use std::time::{Duration, Instant};

use super::sides::{ACTION, BOTH, SOLUTION};
use crate::exec::os::{Event, Writer};
use crate::exec::streams::Pipe;
use crate::exec::{Exit, Spec, Worker};
use crate::model::{Context, Result};

/// Once one side has ended, the other gets this long for its last words.
const GRACE: Duration = Duration::from_millis(100);
/// No event says that a full pipe has room again, so the worker keeps trying.
const RETRY_INTERVAL: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Solution,
    Interactor,
}

type Listener<'a> = dyn FnMut(Speaker, &[u8]) + 'a;

impl Worker {
    /// Relays the dialogue past `listener`, which is too slow to judge by. Neither side is ever
    /// told that the other's output has ended. Returns the solution's exit, if it came in time.
    pub fn relay(
        &mut self,
        specs: [&Spec; 2],
        mut listener: impl FnMut(Speaker, &[u8]),
    ) -> Result<Option<Exit>> {
        let result = self.try_relay(specs, &mut listener);
        self.interrupt.explain(result)
    }

    fn try_relay(
        &mut self,
        specs: [&Spec; 2],
        listener: &mut Listener<'_>,
    ) -> Result<Option<Exit>> {
        let to_solution = Pipe::new().cannot(ACTION)?;
        let to_interactor = Pipe::new().cannot(ACTION)?;
        let mut relays = [
            Relay::new(Speaker::Solution, to_interactor.writer)?,
            Relay::new(Speaker::Interactor, to_solution.writer)?,
        ];
        let inputs = [&to_solution.reader, &to_interactor.reader];
        let outputs = relays.each_ref().map(|relay| &relay.source.writer);
        let mut sides = self.start_sides(specs, inputs, outputs)?;
        let mut first_end: Option<Instant> = None;
        while first_end.is_none_or(|end| end.elapsed() < GRACE) {
            let outputs = relays.each_ref().map(Relay::can_take_more);
            let activity = self.wait_for_sides(&mut sides, outputs, RETRY_INTERVAL)?;
            for side in BOTH {
                if activity.spoke[side] {
                    relays[side].take(&mut self.buffer, listener)?;
                }
                relays[side].flush();
            }
            let ended = sides.iter().filter(|side| side.exit.is_some()).count();
            if ended == sides.len() && !activity.spoke.contains(&true) {
                break;
            }
            if ended > 0 && first_end.is_none() {
                first_end = Some(Instant::now());
            }
        }
        Ok(sides[SOLUTION].exit)
    }
}

/// Passes one side's words on without ever blocking the worker.
struct Relay {
    speaker: Speaker,
    source: Pipe,
    target: Writer,
    pending: Vec<u8>,
}

impl Relay {
    fn new(speaker: Speaker, target: PipeWriter) -> Result<Self> {
        Ok(Self {
            speaker,
            source: Pipe::new().cannot(ACTION)?,
            target: Writer::new(target).cannot(ACTION)?,
            pending: Vec::new(),
        })
    }

    /// Nothing more is taken while some words are pending, which keeps them few.
    fn can_take_more(&self) -> Option<Event<'_>> {
        self.pending
            .is_empty()
            .then(|| self.source.reader.has_bytes())
    }

    fn take(&mut self, buffer: &mut [u8], listener: &mut Listener<'_>) -> Result<()> {
        let bytes = self.source.reader.read(buffer).cannot(ACTION)?;
        listener(self.speaker, bytes);
        self.pending.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) {
        if !self.pending.is_empty() {
            let sent = self.target.write_some(&self.pending);
            self.pending.drain(..sent);
        }
    }
}
