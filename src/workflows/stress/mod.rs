//! `stress`: finds an input on which the solution fails, shrinks it, and saves it as a case.

mod programs;
mod reduce;
mod search;
mod store;

use std::path::Path;
use std::time::{Duration, Instant};

use super::setup::{EngineNeeds, Setup};
use crate::engine::Engine;
use crate::formats::{Repository, source_at};
use crate::model::{Error, Notes, Problem, Result, Source, Verdict, fail};
use crate::text;
use programs::{Failure, Sources, StressPrograms};
pub use reduce::Ending;
pub use search::Seeds;
pub use store::Saved;

pub struct Stress<'a> {
    pub problem: &'a str,
    pub generator: &'a Path,
    pub reference: &'a Path,
    pub seeds: Seeds,
    /// With no time, the input is saved as it is.
    pub shrink_time: Duration,
    pub observer: Observer<'a>,
}

/// Progress, for whoever shows it.
pub enum Event {
    Warning(String),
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
        let repository = Repository::find(&setup.folder)?;
        let (mut problem, sources) = self.load(setup, &repository)?;
        let mut notes = Notes::default();
        let problems = std::slice::from_mut(&mut problem);
        let engine = setup.engine(
            &repository.root,
            problems,
            EngineNeeds::default(),
            &mut notes,
        )?;
        for warning in notes.warnings {
            (self.observer)(Event::Warning(warning));
        }
        let interrupt = &engine.pool.interrupt;
        let finding = match StressPrograms::build(&engine, &problem, &sources) {
            Err(_) if interrupt.is_set() => None,
            programs => self.find(&engine, &programs?, &repository.cases_folder(&problem.name))?,
        };
        Ok(Outcome {
            finding,
            signal: interrupt.signal(),
        })
    }

    fn load(&self, setup: &Setup, repository: &Repository) -> Result<(Problem, Sources)> {
        let name = repository.existing_problem(self.problem)?;
        repository
            .config
            .check_problem_names(&repository.problem_names()?)?;
        let (mut problem, _) = repository.problem(&name, &setup.settings)?;
        let Some(solution) = repository.solution(&name)? else {
            fail!("{}", Repository::no_solution(&name));
        };
        let sources = Sources {
            generator: source("generator", self.generator, setup)?,
            reference: source("reference", self.reference, setup)?,
            solution: solution.source.clone().map_err(Error::Invalid)?,
        };
        problem.submissions.push(solution);
        problem.rerun = Some(setup.rerun_in_repository(&name));
        Ok((problem, sources))
    }

    fn find(
        &self,
        engine: &Engine,
        programs: &StressPrograms<'_>,
        cases: &Path,
    ) -> Result<Option<Finding>> {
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
                &original,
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
        let failures = (&original, smallest.as_ref());
        Ok(Some(Finding {
            problem: programs.judge.problem.name.clone(),
            saved: store::store(programs, cases, seed, failures, &mut engine.pool.alone())?,
            shrinking,
            is_validated: programs.has_validator(),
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

fn source(role: &str, typed: &Path, setup: &Setup) -> Result<Source> {
    let path = setup.path(typed);
    if !path.exists() {
        fail!(
            "there is no {role} {}; name a source file, an executable or a crate's folder",
            text::path(&path)
        );
    }
    Ok(source_at(path))
}
