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
//! So an interactor's rejection is always of something that the solution said, or of its clean exit.

use std::io::{self, PipeWriter, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use super::capture::{Pipe, Stderr};
use super::launcher::Launcher;
use super::wire::{Request, readable};
use super::worker::HEARTBEAT;
use super::{Exit, Run, Spec, Stop, Worker, processes};
use crate::model::{Context, Result};

const ACTION: &str = "connect the solution and the interactor";
const SOLUTION: usize = 0;
const INTERACTOR: usize = 1;

pub struct Dialogue {
    pub solution: Run,
    pub interactor: Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Solution,
    Interactor,
}

struct Side {
    launcher: Launcher,
    errors: Pipe,
    stderr: Stderr,
    exit: Option<Exit>,
    /// The bytes that it wrote and the other side ended without reading.
    unheard: u64,
}

impl Worker {
    /// The two are piped directly. `settles` says whether an interactor's exit leaves no need to
    /// hear the solution out.
    pub fn converse(
        &mut self,
        specs: [&Spec; 2],
        settles: impl Fn(&Exit, &Stderr) -> bool,
    ) -> Result<Dialogue> {
        let (from_solution, solution_out) = io::pipe().cannot(ACTION)?;
        let (from_interactor, interactor_out) = io::pipe().cannot(ACTION)?;
        let mut sides = [
            self.start_side(specs[SOLUTION], &from_interactor, &solution_out)?,
            self.start_side(specs[INTERACTOR], &from_solution, &interactor_out)?,
        ];
        let (readers, mut writers) = (
            [from_solution, from_interactor],
            [Some(solution_out), Some(interactor_out)],
        );
        let mut deadlock = Deadlock {
            next_look: Instant::now() + Deadlock::INTERVAL,
            sleeps: None,
            found: false,
        };
        loop {
            if let [Some(mut solution), Some(interactor)] = sides.each_ref().map(|side| side.exit) {
                if deadlock.found && solution.stop == Some(Stop::Dismissed) {
                    (solution.stop, solution.awaiting_input) = (Some(Stop::Wall), true);
                }
                return self.end_dialogue(specs, sides, [solution, interactor]);
            }
            if !deadlock.found && Instant::now() >= deadlock.next_look {
                let has_hung_up = |side: usize| {
                    writers[side].as_ref().is_some_and(|pipe| {
                        processes::has_closed(sides[side].launcher.pid(), pipe.as_fd())
                    })
                };
                if let Some(side) = [SOLUTION, INTERACTOR]
                    .into_iter()
                    .find(|&side| has_hung_up(side))
                {
                    writers[side] = None;
                } else if deadlock.look(&sides) {
                    sides[SOLUTION].launcher.ask(&Request::Kill);
                }
            }
            // What is said to a side that has ended is dropped, so that the speaker never blocks.
            let unheard = [SOLUTION, INTERACTOR]
                .map(|side| sides[1 - side].exit.map(|_| readers[side].as_fd()));
            let (spoke, ended) = self.wait(&mut sides, unheard, HEARTBEAT)?;
            for side in [SOLUTION, INTERACTOR] {
                if spoke[side] {
                    sides[side].unheard +=
                        rustix::io::read(&readers[side], &mut self.buffer[..]).unwrap_or(0) as u64;
                }
                match ended[side] {
                    Some(exit) if side == SOLUTION && !exit.succeeded() => {
                        sides[INTERACTOR].launcher.ask(&Request::KillWhenStarved);
                    }
                    Some(exit) if side == INTERACTOR && settles(&exit, &sides[side].stderr) => {
                        sides[SOLUTION].launcher.ask(&Request::Kill)
                    }
                    Some(_) => writers[side] = None,
                    None => {}
                }
            }
        }
    }

    /// Relays the conversation past `listener`. That is too slow to judge by, so it yields no result.
    pub fn overhear(
        &mut self,
        specs: [&Spec; 2],
        mut listener: impl FnMut(Speaker, &[u8]),
    ) -> Result<()> {
        let mut spoken = [Pipe::new().cannot(ACTION)?, Pipe::new().cannot(ACTION)?];
        let (solution_in, to_solution) = io::pipe().cannot(ACTION)?;
        let (interactor_in, to_interactor) = io::pipe().cannot(ACTION)?;
        let mut relays = [Relay::new(to_interactor)?, Relay::new(to_solution)?];
        let mut sides = [
            self.start_side(specs[SOLUTION], &solution_in, &spoken[SOLUTION].writer)?,
            self.start_side(
                specs[INTERACTOR],
                &interactor_in,
                &spoken[INTERACTOR].writer,
            )?,
        ];
        let mut first_end: Option<Instant> = None;
        // The other side gets a moment for its last words.
        while first_end.is_none_or(|end| end.elapsed() < Duration::from_millis(100)) {
            let open = [SOLUTION, INTERACTOR].map(|side| {
                relays[side]
                    .pending
                    .is_empty()
                    .then(|| spoken[side].as_fd())
            });
            let (spoke, _) = self.wait(&mut sides, open, Duration::from_millis(1))?;
            for (side, speaker) in [Speaker::Solution, Speaker::Interactor]
                .into_iter()
                .enumerate()
            {
                if spoke[side] {
                    let bytes = spoken[side].read(&mut self.buffer).cannot(ACTION)?;
                    listener(speaker, bytes);
                    relays[side].pending.extend_from_slice(bytes);
                }
                relays[side].flush();
            }
            match sides.each_ref().map(|side| side.exit.is_some()) {
                [true, true] if spoke == [false, false] => break,
                [false, false] => {}
                _ => first_end = first_end.or(Some(Instant::now())),
            }
        }
        Ok(())
    }

    fn start_side(&mut self, spec: &Spec, stdin: &impl AsFd, stdout: &impl AsFd) -> Result<Side> {
        let (mut launcher, errors) = (self.take_launcher(spec)?, Pipe::new().cannot(ACTION)?);
        launcher.start(spec, [stdin.as_fd(), stdout.as_fd(), errors.writer.as_fd()])?;
        Ok(Side {
            launcher,
            errors,
            stderr: Stderr::default(),
            exit: None,
            unheard: 0,
        })
    }

    /// Collects standard error. Returns which of `pipes` can be read, and who has just ended.
    fn wait(
        &mut self,
        sides: &mut [Side; 2],
        pipes: [Option<std::os::fd::BorrowedFd<'_>>; 2],
        pause: Duration,
    ) -> Result<([bool; 2], [Option<Exit>; 2])> {
        self.interrupt.check()?;
        let running = sides
            .each_ref()
            .map(|side| side.exit.is_none().then(|| side.launcher.as_fd()));
        let errors = sides.each_ref().map(|side| Some(side.errors.as_fd()));
        let ready = readable(
            [
                pipes[0], pipes[1], running[0], running[1], errors[0], errors[1],
            ],
            pause,
        )
        .cannot(ACTION)?;
        let mut ended = [None; 2];
        for (index, side) in sides.iter_mut().enumerate() {
            if ready[4 + index] {
                side.stderr
                    .push(side.errors.read(&mut self.buffer).cannot(ACTION)?);
            }
            if ready[2 + index] {
                side.exit = Some(side.launcher.finish()?);
                ended[index] = side.exit;
            }
            side.launcher.check_alive()?;
        }
        Ok(([ready[0], ready[1]], ended))
    }

    fn end_dialogue(
        &mut self,
        specs: [&Spec; 2],
        mut sides: [Side; 2],
        exits: [Exit; 2],
    ) -> Result<Dialogue> {
        // Enough reads to empty both pipes of standard error.
        for _ in 0..9 {
            self.wait(&mut sides, [None, None], Duration::ZERO)?;
        }
        let [solution, interactor] = sides;
        // In this order each gets the same launcher next time, with its spec already prepared.
        self.return_launcher(specs[INTERACTOR], interactor.launcher);
        self.return_launcher(specs[SOLUTION], solution.launcher);
        Ok(Dialogue {
            solution: Run {
                exit: exits[SOLUTION],
                stderr: solution.stderr,
                written: solution.unheard,
                stalled: false,
            },
            interactor: Run {
                exit: exits[INTERACTOR],
                stderr: interactor.stderr,
                written: interactor.unheard,
                stalled: false,
            },
        })
    }
}

/// Spares the wait for the wall deadline when it is certain that neither side will speak again.
struct Deadlock {
    next_look: Instant,
    sleeps: Option<[u64; 2]>,
    found: bool,
}

impl Deadlock {
    const INTERVAL: Duration = Duration::from_millis(100);

    /// Whether it has just been found.
    fn look(&mut self, sides: &[Side; 2]) -> bool {
        let [solution, interactor] = sides
            .each_ref()
            .map(|side| processes::sleeps_if_all_reading(side.launcher.pid()));
        let sleeps = solution.zip(interactor).map(Into::into);
        self.found = sleeps.is_some() && sleeps == self.sleeps;
        (self.sleeps, self.next_look) = (sleeps, Instant::now() + Self::INTERVAL);
        self.found
    }
}

/// Passes bytes on without ever blocking the worker.
struct Relay {
    pipe: PipeWriter,
    pending: Vec<u8>,
}

impl Relay {
    fn new(pipe: PipeWriter) -> Result<Self> {
        rustix::io::ioctl_fionbio(&pipe, true).cannot(ACTION)?;
        Ok(Self {
            pipe,
            pending: Vec::new(),
        })
    }

    fn flush(&mut self) {
        if !self.pending.is_empty() {
            let sent = self.pipe.write(&self.pending).unwrap_or(0);
            self.pending.drain(..sent);
        }
    }
}
