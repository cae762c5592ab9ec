//! Makes a failing input smaller. It runs nothing itself: an oracle says which candidates fail.
//!
//! Candidates come in a fixed order and the first that fails is taken, so the result does not
//! depend on how many the oracle tries at once.

mod columns;
mod cut;
mod infer;
mod layout;
mod profile;
mod queries;
mod rules;
mod simplify;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use layout::{Line, Test, Tests, hash, split};
use profile::Profile;
use simplify::Slide;

/// The work was stopped before its end.
pub struct Stopped;

/// Gives the position of the first of some inputs that still fails.
pub type Oracle<'a> = dyn FnMut(&[Vec<u8>]) -> Result<Option<usize>, Stopped> + 'a;

pub struct Plan<'a> {
    /// Other inputs of the same generator.
    pub samples: &'a [Vec<u8>],
    pub has_validator: bool,
    /// How many inputs the oracle is given at once.
    pub batch: usize,
    /// Asked between candidates, since many never reach the oracle.
    pub should_stop: &'a dyn Fn() -> bool,
}

struct Shrinker<'a, 'b> {
    plan: &'a Plan<'a>,
    profile: &'a Profile,
    oracle: &'a mut Oracle<'b>,
    tests: Vec<Test>,
    /// Hashes of the inputs that were tried.
    tried: HashSet<u64>,
}

/// The result is the last input that the oracle chose. Returns whether the format was understood
/// well enough to drop anything that could be dropped.
pub fn shrink(input: &[u8], plan: &Plan<'_>, oracle: &mut Oracle<'_>) -> Result<bool, Stopped> {
    let samples: Vec<Vec<Line>> = [input]
        .into_iter()
        .chain(plan.samples.iter().map(Vec::as_slice))
        .map(split)
        .collect();
    let profile = &Profile::of(&samples, plan.has_validator);
    let Some(tests) = profile.layout.parse(&samples[0]) else {
        return Ok(false);
    };
    drop(samples);
    let tried = HashSet::from([hash(&profile.layout.render(&tests))]);
    let mut shrinker = Shrinker {
        plan,
        profile,
        oracle,
        tests,
        tried,
    };
    loop {
        let before = shrinker.tests.clone();
        shrinker.round()?;
        if shrinker.tests == before {
            return Ok(profile.is_understood());
        }
    }
}

fn replaced(tests: &[Test], at: usize, test: Test) -> Vec<Test> {
    [&tests[..at], &[test], &tests[at + 1..]].concat()
}

impl Shrinker<'_, '_> {
    fn round(&mut self) -> Result<(), Stopped> {
        let profile = self.profile;
        let allowed = |tests: &[Test], at, test: Option<Test>| {
            test.filter(|test| profile.allows(test))
                .map(|test| replaced(tests, at, test))
        };
        if profile.layout.tests != Tests::One {
            while self.pass(
                |tests| {
                    cut::chunks(tests.len())
                        .filter(|range| range.len() < tests.len())
                        .collect()
                },
                |range, tests| Some([&tests[..range.start], &tests[range.end..]].concat()),
            )? {}
        }
        for at in 0..self.tests.len() {
            while self.pass(
                |tests| cut::cuts(profile, &tests[at]),
                |cut, tests| allowed(tests, at, cut.apply(profile, &tests[at])),
            )? {}
        }
        for at in 0..self.tests.len() {
            self.pass(
                |tests| simplify::flattenings(profile, &tests[at]),
                |step, tests| allowed(tests, at, step.apply(profile, &tests[at])),
            )?;
            for group in simplify::slides(profile, &self.tests[at]) {
                let start = self.tests.clone();
                let slide = Slide::of(&group, &start[at]);
                self.bisect(slide.room, |by| {
                    allowed(&start, at, slide.apply(by, &start[at]))
                })?;
            }
        }
        Ok(())
    }

    /// Goes through the steps once. Returns whether any was taken.
    fn pass<Step>(
        &mut self,
        list: impl Fn(&[Test]) -> Vec<Step>,
        apply: impl Fn(&Step, &[Test]) -> Option<Vec<Test>>,
    ) -> Result<bool, Stopped> {
        let (mut from, mut progressed) = (0, false);
        loop {
            let (tests, steps) = (self.tests.clone(), list(&self.tests));
            match self.take_first(steps.iter().skip(from).map(|step| apply(step, &tests)))? {
                Some(offset) => (from, progressed) = (from + offset, true),
                None => return Ok(progressed),
            }
        }
    }

    /// Takes the largest move up to `room` that still fails, if the smaller ones fail too.
    fn bisect(
        &mut self,
        room: u64,
        moved: impl Fn(u64) -> Option<Vec<Test>>,
    ) -> Result<(), Stopped> {
        // The smallest values are tried one by one: a failure may depend on parity.
        let boldest = (1..=room).rev().take(4);
        if self.take_first(boldest.map(&moved))?.is_some() {
            return Ok(());
        }
        let (mut good, mut bad) = (0, room.saturating_sub(3));
        while good + 1 < bad {
            let middle = good.midpoint(bad);
            match self.take_first(
                [middle, middle - 1]
                    .into_iter()
                    .filter(|&by| by > good)
                    .map(&moved),
            )? {
                Some(0) => good = middle,
                Some(_) => good = middle - 1,
                None => bad = middle - 1,
            }
        }
        Ok(())
    }

    /// Moves to the first candidate that fails, and returns its position.
    fn take_first(
        &mut self,
        candidates: impl Iterator<Item = Option<Vec<Test>>>,
    ) -> Result<Option<usize>, Stopped> {
        let mut candidates = candidates.enumerate();
        loop {
            let (mut inputs, mut pending) = (Vec::new(), Vec::new());
            while inputs.len() < self.plan.batch {
                if (self.plan.should_stop)() {
                    return Err(Stopped);
                }
                let Some((position, candidate)) = candidates.next() else {
                    break;
                };
                let Some(tests) = candidate else { continue };
                let input = self.profile.layout.render(&tests);
                if !self.tried.contains(&hash(&input)) && !inputs.contains(&input) {
                    inputs.push(input);
                    pending.push((position, tests));
                }
            }
            if inputs.is_empty() {
                return Ok(None);
            }
            let chosen = (self.oracle)(&inputs)?;
            // Those after the chosen one are forgotten, as if they had been tried one at a time.
            self.tried.extend(
                inputs
                    .iter()
                    .take(chosen.map_or(usize::MAX, |at| at + 1))
                    .map(|input| hash(input)),
            );
            if let Some((position, tests)) = chosen.and_then(|at| pending.into_iter().nth(at)) {
                self.tests = tests;
                return Ok(Some(position));
            }
        }
    }
}
