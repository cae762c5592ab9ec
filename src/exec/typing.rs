//! Runs a program as a person would, by typing its input in only when it waits for some.
//!
//! That shows how much it had printed at each read, which is what tells its prompts from its
//! results. The input goes in a word at a time, since a program may ask for each value of a line.

use std::time::{Duration, Instant};

use super::os::Keyboard;
use super::streams::Stdin;
use super::worker::{Capture, HEARTBEAT, Sink};
use super::{Run, Spec, Worker, scan};
use crate::compare::contains::ReadPoint;
use crate::compare::is_space;
use crate::model::{Context, Result};

/// Ctrl-D, with which a terminal's user ends the input.
pub const END_OF_INPUT: u8 = 4;
/// A terminal's line holds 4,096 bytes.
const LONGEST_PIECE: usize = 4000;
/// Each piece costs about a tenth of a millisecond. With more words, whole lines are typed.
const MOST_WORDS: usize = 1000;
const MOST_PIECES: usize = 5000;
/// The wall time that a program is given for the typing of each piece.
const TIME_FOR_PIECE: Duration = Duration::from_millis(2);
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
/// A process that is starting or ending cannot be looked at either, but only for a moment.
const PATIENCE: Duration = Duration::from_millis(100);
const ACTION: &str = "type a program's input";

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Activity {
    Reading,
    Busy,
    /// The system does not say.
    Unknown,
}

/// A run whose input was typed in.
pub struct TypedRun {
    pub run: Run,
    /// The reads that found input, and the first that found its end.
    pub reads: Vec<ReadPoint>,
    /// Whether any value of the input was never asked for.
    pub has_unread: bool,
}

impl Worker {
    /// As [`Self::run`]. There is no result if `input` cannot be typed, or if the system does not
    /// say when the program reads. What `sink` was given is then to be dropped.
    pub fn run_typed(
        &mut self,
        spec: &Spec,
        input: &[u8],
        needs_terminal: bool,
        sink: &mut Sink<'_>,
    ) -> Result<Option<TypedRun>> {
        let Some(pieces) = pieces(input) else {
            return Ok(None);
        };
        let Some((keyboard, output)) = Keyboard::open(needs_terminal) else {
            return Ok(None);
        };
        let mut spec = spec.clone();
        spec.wall += TIME_FOR_PIECE * pieces.len() as u32;
        let capture = Capture::new(&spec, output)?;
        let typed = self.type_in(&spec, &pieces, keyboard, capture, sink);
        self.interrupt.explain(typed)
    }

    fn type_in(
        &mut self,
        spec: &Spec,
        pieces: &[&[u8]],
        mut keyboard: Keyboard,
        mut capture: Capture<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<Option<TypedRun>> {
        let streams = capture.streams(Stdin::File(keyboard.stdin()));
        let mut supervisor = self.start(spec, streams, scan::grace(&[spec]))?;
        let last_value = pieces
            .iter()
            .rposition(|piece| !piece.trim_ascii().is_empty());
        let mut reads = Vec::new();
        let mut last_typed = Instant::now();
        let mut last_known = Instant::now();
        while keyboard.is_open() {
            // Most reads come soon after the last, and a long computation is not worth watching closely.
            let pause = (last_typed.elapsed() / 8).clamp(SHORTEST_PAUSE, HEARTBEAT);
            let step = capture.step(&mut supervisor, pause, &mut self.buffer, sink)?;
            if step.has_ended {
                break;
            }
            self.interrupt.check()?;
            supervisor.check_alive()?;
            let activity = keyboard.activity(&supervisor).cannot(ACTION)?;
            if !matches!(activity, Activity::Unknown) {
                last_known = Instant::now();
            } else if last_known.elapsed() > PATIENCE {
                return Ok(None);
            }
            if !matches!(activity, Activity::Reading) {
                continue;
            }
            capture.drain(&mut supervisor, &mut self.buffer, sink)?;
            let piece = pieces.get(reads.len());
            if reads.len() <= pieces.len() {
                reads.push(ReadPoint {
                    offset: capture.written as usize,
                    found_input: Some(reads.len()) <= last_value,
                });
            }
            match piece {
                Some(piece) => keyboard.type_in(piece).cannot(ACTION)?,
                None => keyboard.type_end().cannot(ACTION)?,
            }
            last_typed = Instant::now();
        }
        let run = self.finish(spec, supervisor, capture, sink)?;
        let has_unread = Some(reads.len()) <= last_value;
        Ok(Some(TypedRun {
            run,
            reads,
            has_unread,
        }))
    }
}

/// The input in the pieces in which it is typed, unless it is too large or holds the key that
/// would end it.
fn pieces(input: &[u8]) -> Option<Vec<&[u8]>> {
    if input.contains(&END_OF_INPUT) {
        return None;
    }
    let is_same_word =
        |last: &u8, next: &u8| *last != b'\n' && (!is_space(*last) || is_space(*next));
    let mut pieces: Vec<&[u8]> = input.chunk_by(is_same_word).take(MOST_WORDS + 1).collect();
    if pieces.len() > MOST_WORDS {
        pieces = input.split_inclusive(|&byte| byte == b'\n').collect();
    }
    let chunks = pieces.iter().flat_map(|piece| piece.chunks(LONGEST_PIECE));
    let pieces: Vec<&[u8]> = chunks.collect();
    (pieces.len() <= MOST_PIECES).then_some(pieces)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_pieces_are_the_input_and_none_goes_past_a_line(input in "[a1 \t\n]{0,3000}") {
            let pieces = pieces(input.as_bytes()).unwrap();
            prop_assert_eq!(pieces.concat(), input.as_bytes());
            for piece in pieces {
                prop_assert!(!piece[..piece.len() - 1].contains(&b'\n'));
            }
        }
    }
}
