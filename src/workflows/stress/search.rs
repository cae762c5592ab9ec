//! Tries seeds on all workers, and finds the lowest at which something goes wrong.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{Event, Failure, Observer, Rig};
use crate::engine::Pool;
use crate::exec::Worker;
use crate::model::{Error, Result, Verdict, fail};
use crate::text;

/// The first inputs are validated to catch a wrong generator early; later ones, only if they fail.
const ALWAYS_VALIDATED: u64 = 20;

pub struct Search {
    /// How many seeds the solution passed.
    pub passed: u64,
    /// The seed, and what it showed.
    pub found: Option<(u64, Failure)>,
    /// Whether the first seeds all gave the same input.
    pub ignores_seed: bool,
}

/// Tries `runs` seeds from `first`. An interrupt ends the search without an error.
pub fn search(
    rig: &Rig<'_>,
    pool: &Pool,
    first: u64,
    runs: u64,
    observer: Observer<'_>,
) -> Result<Search> {
    let (next, passed) = (AtomicU64::new(0), AtomicU64::new(0));
    let attempt = |run: u64, worker: &mut Worker| {
        let outcome = try_seed(rig, first + run, run < ALWAYS_VALIDATED, worker).transpose();
        if outcome.is_none() {
            passed.fetch_add(1, Relaxed);
            observer(Event::Run);
        }
        outcome
    };
    while next.load(Relaxed) < runs && !pool.interrupt.is_set() {
        let stop = AtomicBool::new(false);
        // A seed that is taken is always finished, so none below a failing one is missed.
        let outcomes = pool.everywhere(|worker| {
            let taken =
                std::iter::from_fn(|| (!stop.load(Relaxed)).then(|| next.fetch_add(1, Relaxed)));
            let outcome = taken
                .take_while(|&run| run < runs)
                .find_map(|run| Some((run, attempt(run, worker)?)));
            stop.fetch_or(outcome.is_some(), Relaxed);
            outcome
        });
        let mut outcomes: Vec<_> = outcomes.into_iter().flatten().collect();
        outcomes.sort_by_key(|(run, _)| *run);
        for (run, outcome) in outcomes {
            // The other workers can cause a time-out, but they are idle now.
            let is_doubtful =
                matches!(&outcome, Ok(failure) if failure.judgement.verdict == Verdict::TimeLimit);
            match if is_doubtful && pool.jobs() > 1 {
                attempt(run, &mut pool.alone())
            } else {
                Some(outcome)
            } {
                Some(Ok(failure)) => {
                    return Ok(Search {
                        passed: run,
                        found: Some((first + run, failure)),
                        ignores_seed: false,
                    });
                }
                Some(Err(error)) if !pool.interrupt.is_set() => return Err(error),
                _ => {}
            }
        }
    }
    let ignores_seed = runs >= ALWAYS_VALIDATED && {
        let input = |run: u64| rig.generate(first + run, &mut pool.alone()).ok();
        input(0)
            .is_some_and(|one| (1..ALWAYS_VALIDATED).all(|run| input(run).as_ref() == Some(&one)))
    };
    Ok(Search {
        passed: passed.into_inner(),
        found: None,
        ignores_seed,
    })
}

fn try_seed(
    rig: &Rig<'_>,
    seed: u64,
    validates: bool,
    worker: &mut Worker,
) -> Result<Option<Failure>> {
    let input = rig
        .generate(seed, worker)
        .map_err(|cause| Error::Invalid(format!("at seed {seed}, {cause}")))?;
    let mut attempt = || {
        let outcome = rig.attempt(&input, rig.patience(), worker);
        if (validates || !matches!(outcome, Ok(None)))
            && let Some(objection) = rig.objection(&input, worker)?
        {
            fail!(
                "the generator's input is invalid ({objection}); mend the generator, or the validator"
            );
        }
        outcome
    };
    attempt().map_err(|cause| {
        let lines = text::lines(&input[..input.len().min(4096)], 100);
        let start: String = lines.iter().take(6).map(|line| format!("\n  | {line}")).collect();
        let more = if lines.len() > 6 { "\n  | …" } else { "" };
        Error::Invalid(format!("at seed {seed}, {cause}\nthe input, which the generator prints when given {seed}:{start}{more}"))
    })
}
