//! Shrinks a failure by running the shrinker's candidates on the pool.

use std::time::{Duration, Instant};

use super::programs::TimeLimits;
use super::{Event, Failure, Observer, StressPrograms};
use crate::engine::Pool;
use crate::exec::Worker;
use crate::inputs::{Plan, Stopped, shrink};
use crate::model::Verdict;

/// The generator's format and ranges are learnt from seeds 1 to this, or fewer for large inputs.
const SAMPLES: usize = 100;
const SAMPLE_BYTES: usize = 2 << 20;
/// A smaller input must overrun the time limit by this factor, or it would end up right at it.
const TIME_MARGIN: f64 = 1.5;

pub struct Reduced {
    /// `None` if nothing smaller fails.
    pub smallest: Option<Failure>,
    pub tried: usize,
    pub ending: Ending,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Complete,
    /// Part of the input was left alone, because its counts were not understood.
    Cautious,
    /// By the budget or by an interrupt.
    Stopped,
}

pub fn reduce(
    programs: &StressPrograms<'_>,
    pool: &Pool,
    (seed, original): (u64, &Failure),
    budget: Duration,
    observer: Observer<'_>,
) -> Reduced {
    let started = Instant::now();
    let should_stop = || started.elapsed() >= budget || pool.interrupt.is_set();
    let seeds: Vec<u64> = (1..)
        .take((SAMPLE_BYTES / original.input.len().max(1)).clamp(4, SAMPLES))
        .collect();
    let turn = programs.generator.chosen.turn(seed);
    let sample = |seed: &u64, worker: &mut Worker| {
        // A slow generator must leave time for the shrinking itself.
        (started.elapsed() < budget / 2)
            .then(|| programs.generator.input_of(turn, *seed, worker).ok())
            .flatten()
    };
    let mut room = 4 * SAMPLE_BYTES.max(original.input.len());
    let mut samples: Vec<Vec<u8>> = pool.map(&seeds, sample).into_iter().flatten().collect();
    samples.retain(|sample| {
        room.checked_sub(sample.len())
            .map(|left| room = left)
            .is_some()
    });

    let (is_timeout, usual) = (
        original.judgement.verdict == Verdict::TimeLimit,
        programs.time_limits(),
    );
    let time_limits = TimeLimits {
        // A candidate that hangs the reference should not use up the budget.
        reference: usual
            .solution
            .max(original.reference_time * 4)
            .min(usual.reference),
        solution: if is_timeout {
            usual.solution.mul_f64(TIME_MARGIN)
        } else {
            usual.solution
        },
    };
    let attempt = |input: &Vec<u8>, worker: &mut Worker| {
        let is_valid = matches!(programs.objection(input, worker), Ok(None));
        let failure = is_valid
            .then(|| programs.attempt(input, time_limits, worker).ok())
            .flatten()
            .flatten();
        failure.filter(|failure| is_alike(original, failure))
    };
    let (mut smallest, mut tried) = (None, 0);
    let mut oracle = |inputs: &[Vec<u8>]| {
        let mut outcomes = pool.map(inputs, attempt).into_iter().enumerate();
        let first = outcomes.find_map(|(position, failure)| Some((position, failure?)));
        tried += first
            .as_ref()
            .map_or(inputs.len(), |(position, _)| position + 1);
        Ok(first.map(|(position, failure)| {
            observer(Event::Smallest(failure.input.len()));
            smallest = Some(failure);
            position
        }))
    };
    // Time-outs count only on an otherwise idle pool.
    let batch = if is_timeout { 1 } else { pool.jobs() };
    let plan = Plan {
        samples: &samples,
        has_validator: programs.is_validated(),
        batch,
        should_stop: &should_stop,
    };
    let ending = match shrink(&original.input, &plan, &mut oracle) {
        Ok(true) => Ending::Complete,
        Ok(false) => Ending::Cautious,
        Err(Stopped) => Ending::Stopped,
    };
    Reduced {
        smallest,
        tried,
        ending,
    }
}

/// The same verdict, and for a crash the same signal or exit status.
fn is_alike(one: &Failure, other: &Failure) -> bool {
    one.judgement.verdict == other.judgement.verdict
        && (one.judgement.verdict != Verdict::RuntimeError
            || one.run.exit.status == other.run.exit.status)
}
