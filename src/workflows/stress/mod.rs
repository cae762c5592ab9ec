//! `stress`: finds an input on which the solution fails, shrinks it, and saves it as a case.

mod generator;
mod programs;
mod reduce;
mod search;
mod sources;
mod store;

use std::ffi::OsStr;
use std::path::Path;
use std::time::{Duration, Instant};

use super::load::{One, load_one};
use super::setup::{EngineNeeds, Setup};
use crate::engine::Engine;
use crate::formats::Solutions;
use crate::model::{Result, Verdict};
use crate::text;
use programs::{Failure, StressPrograms};
pub use reduce::Ending;
pub use search::Seeds;
use sources::{Chooser, Sources};
pub use store::Saved;
use store::{Destination, Found};

pub struct Stress<'a> {
    pub target: &'a str,
    /// The generator's path, and any arguments.
    pub generator: Option<&'a OsStr>,
    pub reference: Option<&'a Path>,
    pub seeds: Seeds,
    /// With no time, the input is saved as it is.
    pub shrink_time: Duration,
    pub observer: Observer<'a>,
}

/// Progress, for whoever shows it.
pub enum Event {
    Warning(String),
    /// A choice that was made for the user.
    Note(String),
    Searching,
    /// One more seed was tried.
    Run,
    /// The search is over. `found` is the failing seed and its verdict.
    Searched {
        runs: u64,
        elapsed: Duration,
        found: Option<(u64, Verdict)>,
        is_interrupted: bool,
    },
    Shrinking,
    /// The smallest failing input now has this many bytes.
    Smallest(usize),
}

pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

pub struct Outcome {
    pub finding: Option<Finding>,
    /// The signal that cut the work short.
    pub signal: Option<u8>,
}

/// A failure that has been saved as a case.
pub struct Finding {
    pub problem: String,
    pub saved: Saved,
    pub shrinking: Option<Shrinking>,
    pub is_validated: bool,
    pub has_answer: bool,
}

pub struct Shrinking {
    pub bytes_before: usize,
    /// There is no size if nothing smaller failed.
    pub bytes_after: Option<usize>,
    pub tried: usize,
    pub ending: Ending,
}

impl Stress<'_> {
    pub fn run(&self, setup: &Setup) -> Result<Outcome> {
        let one = load_one(setup, self.target, Solutions::Main)?;
        let chooser = Chooser {
            setup,
            problem: &one.problem,
            solution: one.solution()?,
        };
        let sources = chooser.choose(self.generator, self.reference)?;
        let destination = Destination::of(&one)?;
        let One {
            root,
            mut problem,
            mut notes,
            ..
        } = one;
        // The problem's own cases are not run, so none needs to be generated.
        problem.cases.retain(|case| case.recipe.is_none());
        problem.counterexamples.clear();
        let problems = std::slice::from_mut(&mut problem);
        let engine = setup.engine(&root, problems, EngineNeeds::default(), &mut notes)?;
        for warning in notes.warnings {
            (self.observer)(Event::Warning(warning));
        }
        self.note_choices(&sources, problem.check.interactor.is_some());
        let interrupt = &engine.pool.interrupt;
        let finding = match StressPrograms::build(&engine, &problem, &sources) {
            Err(_) if interrupt.is_set() => None,
            programs => self.find(&engine, &programs?, &destination)?,
        };
        Ok(Outcome {
            finding,
            signal: interrupt.signal(),
        })
    }

    fn note_choices(&self, sources: &Sources, is_interactive: bool) {
        let note = |note: String| (self.observer)(Event::Note(note));
        if self.generator.is_none() {
            note(match &sources.generators.calls[..] {
                [call] => {
                    let arguments = call.unseeded.as_deref().unwrap_or_default();
                    format!(
                        "the generator is `{}`",
                        sources::command_line(call, arguments)
                    )
                }
                calls => format!(
                    "the seeds take turns among the problem's {} generator commands; --generator names one",
                    calls.len()
                ),
            });
        }
        match &sources.reference {
            Some(source) if self.reference.is_none() => {
                note(format!("the reference is {}", text::path(source.path())));
            }
            None if !is_interactive => note(
                "with no reference, only crashes and broken limits are found; --reference names one"
                    .to_owned(),
            ),
            _ => {}
        }
    }

    fn find(
        &self,
        engine: &Engine,
        programs: &StressPrograms<'_>,
        destination: &Destination,
    ) -> Result<Option<Finding>> {
        for reason in &programs.skipped_validators {
            (self.observer)(Event::Warning(format!("a validator is skipped: {reason}")));
        }
        let Some((seed, original)) = self.search(engine, programs)? else {
            return Ok(None);
        };
        let mut smallest = None;
        let mut shrinking = None;
        if !self.shrink_time.is_zero() {
            (self.observer)(Event::Shrinking);
            (self.observer)(Event::Smallest(original.input.len()));
            let reduced = reduce::reduce(
                programs,
                &engine.pool,
                (seed, &original),
                self.shrink_time,
                self.observer,
            );
            smallest = reduced.smallest;
            shrinking = Some(Shrinking {
                bytes_before: original.input.len(),
                bytes_after: smallest.as_ref().map(|failure| failure.input.len()),
                tried: reduced.tried,
                ending: reduced.ending,
            });
        }
        let found = Found {
            seed,
            original: &original,
            smallest: smallest.as_ref(),
        };
        Ok(Some(Finding {
            problem: programs.judge.problem.name.clone(),
            saved: store::store(engine, programs, destination, found)?,
            shrinking,
            is_validated: programs.is_validated(),
            has_answer: original.answer.is_some() || programs.judge.interactor.is_some(),
        }))
    }

    fn search(
        &self,
        engine: &Engine,
        programs: &StressPrograms<'_>,
    ) -> Result<Option<(u64, Failure)>> {
        let started = Instant::now();
        (self.observer)(Event::Searching);
        let searched = search::search(engine, programs, self.seeds, self.observer)?;
        let found = searched.found;
        (self.observer)(Event::Searched {
            runs: searched.runs,
            elapsed: started.elapsed(),
            found: found
                .as_ref()
                .map(|(seed, failure)| (*seed, failure.judgement.verdict)),
            is_interrupted: engine.pool.interrupt.is_set(),
        });
        if found.is_none() && search::ignores_seed(programs, self.seeds, &mut engine.pool.alone()) {
            let warning =
                "the generator prints the same input for every seed; seed it with its argument";
            (self.observer)(Event::Warning(warning.to_owned()));
        }
        Ok(found)
    }
}
