//! Offers candidates to the oracle, and always moves to the first one that still fails.
//!
//! A round drops whole tests, then shortens each test, and then makes its values plainer. Rounds
//! go on until one changes nothing.

use std::collections::HashSet;
use std::ops::Range;

use super::candidates::{Slide, cuts, flattenings, partial_chunks, slide_groups};
use super::format::{Profile, Test, TestCount};
use super::tokens::hash;
use super::{Oracle, Plan, Stopped};

/// This many of the longest slides are tried one by one, since a failure may depend on parity.
const LONGEST_SLIDES: usize = 4;
/// They are looked for among this many, since the plainest values may be taken or not allowed.
const SLIDES_LOOKED_AT: usize = 32;

/// The tests of an input that may be tried, or `None` if a step gave no valid input.
type Candidate = Option<Vec<Test>>;

pub struct Search<'a, 'b> {
    plan: &'a Plan<'a>,
    profile: &'a Profile,
    oracle: &'a mut Oracle<'b>,
    /// The smallest failing input so far.
    tests: Vec<Test>,
    /// The hashes of the inputs that were tried.
    tried: HashSet<u64>,
}

/// Candidates that go to the oracle together.
#[derive(Default)]
struct Batch {
    inputs: Vec<Vec<u8>>,
    /// For each input, its position among the candidates and its tests.
    origins: Vec<(usize, Vec<Test>)>,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(
        plan: &'a Plan<'a>,
        profile: &'a Profile,
        oracle: &'a mut Oracle<'b>,
        tests: Vec<Test>,
    ) -> Self {
        let tried = HashSet::from([hash(&profile.layout.render(&tests))]);
        Self {
            plan,
            profile,
            oracle,
            tests,
            tried,
        }
    }

    pub fn run(mut self) -> Result<(), Stopped> {
        loop {
            let before = self.tests.clone();
            self.round()?;
            if self.tests == before {
                return Ok(());
            }
        }
    }

    fn round(&mut self) -> Result<(), Stopped> {
        if self.profile.layout.test_count != TestCount::One {
            self.drop_tests()?;
        }
        if self.profile.unexplained.is_opaque {
            return Ok(());
        }
        for at in 0..self.tests.len() {
            self.shorten_test(at)?;
        }
        for at in 0..self.tests.len() {
            self.flatten_values(at)?;
            self.slide_numbers(at)?;
        }
        Ok(())
    }

    fn drop_tests(&mut self) -> Result<(), Stopped> {
        let list = |tests: &[Test]| partial_chunks(tests.len()).collect();
        let apply = |range: &Range<usize>, tests: &[Test]| {
            Some([&tests[..range.start], &tests[range.end..]].concat())
        };
        while self.try_steps(list, apply)? {}
        Ok(())
    }

    fn shorten_test(&mut self, at: usize) -> Result<(), Stopped> {
        let profile = self.profile;
        while self.try_steps(
            |tests| cuts(profile, &tests[at]),
            |cut, tests| replace_test(profile, tests, at, cut.apply(profile, &tests[at])?),
        )? {}
        Ok(())
    }

    fn flatten_values(&mut self, at: usize) -> Result<(), Stopped> {
        let profile = self.profile;
        self.try_steps(
            |tests| flattenings(profile, &tests[at]),
            |step, tests| replace_test(profile, tests, at, step.apply(profile, &tests[at])?),
        )?;
        Ok(())
    }

    fn slide_numbers(&mut self, at: usize) -> Result<(), Stopped> {
        let profile = self.profile;
        for group in slide_groups(profile, &self.tests[at]) {
            let start = self.tests.clone();
            let slide = Slide::new(&group, &start[at]);
            self.bisect(slide.max_distance, |distance| {
                replace_test(profile, &start, at, slide.apply(distance, &start[at])?)
            })?;
        }
        Ok(())
    }

    /// Goes through the steps that `list` gives once, and returns whether any was taken.
    ///
    /// Taking a step changes the tests, so the steps are listed anew. The work goes on from the
    /// same position in the new list.
    fn try_steps<Step>(
        &mut self,
        list: impl Fn(&[Test]) -> Vec<Step>,
        apply: impl Fn(&Step, &[Test]) -> Candidate,
    ) -> Result<bool, Stopped> {
        let mut position = 0;
        let mut took_any = false;
        loop {
            let tests = self.tests.clone();
            let steps = list(&tests);
            let candidates = steps.iter().skip(position).map(|step| apply(step, &tests));
            let Some(offset) = self.take_first_failing(candidates)? else {
                return Ok(took_any);
            };
            position += offset;
            took_any = true;
        }
    }

    /// Takes the longest slide that still fails, supposing that the shorter ones fail too.
    fn bisect(
        &mut self,
        max_distance: u64,
        slide: impl Fn(u64) -> Candidate,
    ) -> Result<(), Stopped> {
        let longest = (1..=max_distance).rev().take(SLIDES_LOOKED_AT);
        let longest = longest.map(&slide).filter(Option::is_some);
        if self
            .take_first_failing(longest.take(LONGEST_SLIDES))?
            .is_some()
        {
            return Ok(());
        }
        let mut failing = 0;
        let mut passing = max_distance.saturating_sub(LONGEST_SLIDES as u64 - 1);
        while failing + 1 < passing {
            let middle = failing.midpoint(passing);
            // One distance of each parity is tried.
            let distances = [middle, middle - 1].into_iter().filter(|&it| it > failing);
            match self.take_first_failing(distances.map(&slide))? {
                Some(0) => failing = middle,
                Some(_) => failing = middle - 1,
                None => passing = middle - 1,
            }
        }
        Ok(())
    }

    /// Moves to the first candidate that fails, and returns its position.
    fn take_first_failing(
        &mut self,
        candidates: impl Iterator<Item = Candidate>,
    ) -> Result<Option<usize>, Stopped> {
        let mut candidates = candidates.enumerate();
        loop {
            let batch = self.next_batch(&mut candidates)?;
            if batch.inputs.is_empty() {
                return Ok(None);
            }
            let chosen = (self.oracle)(&batch.inputs)?;
            // Those after the chosen one are forgotten, as if they had been tried one at a time.
            let tried = chosen.map_or(batch.inputs.len(), |at| at + 1);
            for input in batch.inputs.iter().take(tried) {
                self.tried.insert(hash(input));
            }
            if let Some(at) = chosen
                && let Some((position, tests)) = batch.origins.into_iter().nth(at)
            {
                self.tests = tests;
                return Ok(Some(position));
            }
        }
    }

    /// Gathers the next candidates that are valid and have not been tried.
    fn next_batch(
        &self,
        candidates: &mut impl Iterator<Item = (usize, Candidate)>,
    ) -> Result<Batch, Stopped> {
        let mut batch = Batch::default();
        while batch.inputs.len() < self.plan.batch {
            if (self.plan.should_stop)() {
                return Err(Stopped);
            }
            let Some((position, candidate)) = candidates.next() else {
                break;
            };
            let Some(tests) = candidate else { continue };
            let input = self.profile.layout.render(&tests);
            let is_new = !self.tried.contains(&hash(&input)) && !batch.inputs.contains(&input);
            if is_new && self.profile.rivals_allow(&input) {
                batch.inputs.push(input);
                batch.origins.push((position, tests));
            }
        }
        Ok(batch)
    }
}

/// Puts `test` in the place of the one at `at`, if the profile allows it.
fn replace_test(profile: &Profile, tests: &[Test], at: usize, test: Test) -> Candidate {
    if !profile.allows(&test) {
        return None;
    }
    let mut replaced = tests[..at].to_vec();
    replaced.push(test);
    replaced.extend_from_slice(&tests[at + 1..]);
    Some(replaced)
}
