//! Tries seeds on all workers, and finds the lowest at which something goes wrong.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Event, Failure, Observer, StressPrograms};
use crate::engine::{Engine, Search};
use crate::exec::{Worker, lock};
use crate::model::{Error, Result, Verdict};
use crate::text;

/// The first inputs are validated to catch a wrong generator early; later ones, only if they fail.
const ALWAYS_VALIDATED: u64 = 20;
const SHOWN_LINES: usize = 6;

#[derive(Clone, Copy)]
pub struct Seeds {
    pub first: u64,
    pub count: u64,
}

pub struct Searched {
    /// How many seeds were tried, up to the one that failed.
    pub runs: u64,
    /// The seed, and what it showed.
    pub found: Option<(u64, Failure)>,
}

/// An interrupt ends the search without an error.
pub fn search(
    engine: &Engine,
    programs: &StressPrograms<'_>,
    seeds: Seeds,
    observer: Observer<'_>,
) -> Result<Searched> {
    let passed = AtomicU64::new(0);
    let unusable = Mutex::new(Vec::new());
    let attempt = |run: u64, worker: &mut Worker| {
        match try_seed(programs, seeds.first + run, run < ALWAYS_VALIDATED, worker)? {
            Tried::Failed(failure) => return Ok(Some(*failure)),
            Tried::Passed => _ = passed.fetch_add(1, Relaxed),
            Tried::NoInput(error) if programs.generator.chosen.are_borrowed => {
                lock(&unusable).push((run, error));
            }
            Tried::NoInput(error) => return Err(error),
        }
        observer(Event::Run);
        Ok(None)
    };
    let found = engine.search(&Search {
        attempts: seeds.count,
        attempt: &attempt,
        is_doubtful: &|failure: &Failure| failure.judgement.verdict == Verdict::TimeLimit,
    })?;
    let unusable = lock(&unusable);
    if found.is_none()
        && !engine.interrupt().is_set()
        && let Some((_, error)) = unusable.iter().min_by_key(|(run, _)| run)
    {
        if passed.load(Relaxed) == 0 {
            return Err(error.clone());
        }
        let count = text::count(unusable.len(), "seed");
        observer(Event::Warning(format!(
            "{count} gave no valid input; {error}"
        )));
    }
    Ok(match found {
        Some((run, failure)) => Searched {
            runs: run + 1,
            found: Some((seeds.first + run, failure)),
        },
        None => Searched {
            runs: passed.into_inner(),
            found: None,
        },
    })
}

/// Whether the first seeds all give the same input.
pub fn ignores_seed(programs: &StressPrograms<'_>, seeds: Seeds, worker: &mut Worker) -> bool {
    if seeds.count < ALWAYS_VALIDATED {
        return false;
    }
    let mut input = |run: u64| programs.generator.input(seeds.first + run, worker).ok();
    let first = input(0);
    first.is_some() && (1..ALWAYS_VALIDATED).all(|run| input(run) == first)
}

enum Tried {
    Passed,
    Failed(Box<Failure>),
    /// The generator failed, or a validator refused its input.
    NoInput(Error),
}

fn try_seed(
    programs: &StressPrograms<'_>,
    seed: u64,
    validates: bool,
    worker: &mut Worker,
) -> Result<Tried> {
    let input = match programs.generator.input(seed, worker) {
        Ok(input) => input,
        Err(error) => {
            let error = error.reword(|cause| format!("at seed {seed}, {cause}"));
            return Ok(Tried::NoInput(error));
        }
    };
    let with_input = |error: Error| {
        let command = programs.generator.command_line(seed);
        let start = quote_start(&input);
        error
            .reword(|cause| format!("at seed {seed}, {cause}\nthe input, from `{command}`:{start}"))
    };
    let outcome = programs.attempt(&input, programs.time_limits(), worker);
    let has_passed = matches!(outcome, Ok(None));
    if (validates || !has_passed)
        && let Some(objection) = programs.objection(&input, worker).map_err(with_input)?
    {
        return Ok(Tried::NoInput(with_input(Error::Invalid(format!(
            "the generator's input is invalid ({objection}); mend the generator, or the validator"
        )))));
    }
    Ok(match outcome.map_err(with_input)? {
        Some(failure) => Tried::Failed(Box::new(failure)),
        None => Tried::Passed,
    })
}

fn quote_start(input: &[u8]) -> String {
    let lines = text::lines(&input[..input.len().min(4096)], 100);
    let mut quote = String::new();
    for line in lines.iter().take(SHOWN_LINES) {
        quote += &format!("\n  | {line}");
    }
    if lines.len() > SHOWN_LINES {
        quote += "\n  | …";
    }
    quote
}
