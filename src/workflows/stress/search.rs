//! Tries seeds on all workers, and finds the lowest at which something goes wrong.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Event, Failure, Observer, StressPrograms};
use crate::engine::{Engine, Search};
use crate::exec::Worker;
use crate::model::{Result, Verdict, fail};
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
    let attempt = |run: u64, worker: &mut Worker| {
        let failure = try_seed(programs, seeds.first + run, run < ALWAYS_VALIDATED, worker)?;
        if failure.is_none() {
            passed.fetch_add(1, Relaxed);
            observer(Event::Run);
        }
        Ok(failure)
    };
    let found = engine.search(&Search {
        attempts: seeds.count,
        attempt: &attempt,
        is_doubtful: &|failure: &Failure| failure.judgement.verdict == Verdict::TimeLimit,
    })?;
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
    let mut input = |run: u64| programs.generate(seeds.first + run, worker).ok();
    let first = input(0);
    first.is_some() && (1..ALWAYS_VALIDATED).all(|run| input(run) == first)
}

fn try_seed(
    programs: &StressPrograms<'_>,
    seed: u64,
    validates: bool,
    worker: &mut Worker,
) -> Result<Option<Failure>> {
    let input = programs
        .generate(seed, worker)
        .map_err(|error| error.reword(|cause| format!("at seed {seed}, {cause}")))?;
    try_input(programs, &input, validates, worker).map_err(|error| {
        let start = quote_start(&input);
        error.reword(|cause| {
            format!("at seed {seed}, {cause}\nthe input, which the generator prints when given {seed}:{start}")
        })
    })
}

fn try_input(
    programs: &StressPrograms<'_>,
    input: &[u8],
    validates: bool,
    worker: &mut Worker,
) -> Result<Option<Failure>> {
    let outcome = programs.attempt(input, programs.time_limits(), worker);
    let has_passed = matches!(outcome, Ok(None));
    if (validates || !has_passed)
        && let Some(objection) = programs.objection(input, worker)?
    {
        fail!(
            "the generator's input is invalid ({objection}); mend the generator, or the validator"
        );
    }
    outcome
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
