//! Formats that are put together at random from sections, such as a tree or a list of queries.
//!
//! Each section has a generator and a strict reader, and neither knows how the shrinker works.

mod blocks;
mod graphs;
mod lists;
mod queries;
mod reader;
mod text;

use super::Random;
use crate::inputs::tokens::hash;
use crate::inputs::{Plan, shrink};
use reader::{Reader, ensure};

const FORMATS: u32 = 120;
/// Each format gets this many candidates, which keeps the test quick.
const CANDIDATES: usize = 150;

/// The numbers in the header of a test.
#[derive(Clone, Copy)]
struct Sizes {
    n: i64,
    q: i64,
}

#[derive(Clone, Copy)]
struct Section {
    name: &'static str,
    generate: fn(&mut Random, Sizes) -> String,
    read: fn(&mut Reader<'_>, Sizes) -> Option<()>,
}

struct Composed {
    /// The range of the number of tests, if the input states one.
    tests: Option<(i64, i64)>,
    n: (i64, i64),
    q: (i64, i64),
    /// How many sections come before `q`. With none, it is on the line of `n`.
    before_q: usize,
    sections: Vec<Section>,
}

impl Composed {
    fn new(seed: u64) -> Self {
        const RANGES: [(i64, i64); 8] = [
            (2, 9),
            (2, 20),
            (5, 12),
            (4, 4),
            (5, 5),
            (6, 6),
            (10, 10),
            (2, 5),
        ];
        let random = &mut Random::new(seed);
        let with_n = [lists::ALL, graphs::TREES, text::ALL].concat();
        let with_q = [queries::ALL, graphs::EDGES, blocks::ALL].concat();
        let mut sections = Vec::new();
        for _ in 0..random.pick(0, 2) {
            sections.push(random.choose(&with_n));
        }
        let before_q = sections.len() * random.pick(0, 1) as usize;
        for _ in 0..random.pick(i64::from(sections.is_empty()), 1) {
            sections.push(random.choose(&with_q));
        }
        Self {
            tests: random.choose(&[None, None, None, Some((1, 4)), Some((3, 3))]),
            n: random.choose(&RANGES),
            q: random.choose(&RANGES),
            before_q,
            sections,
        }
    }

    fn input(&self, seed: u64) -> String {
        let random = &mut Random::new(seed);
        let Some((fewest, most)) = self.tests else {
            return self.test(random);
        };
        let count = random.pick(fewest, most);
        let tests: String = (0..count).map(|_| self.test(random)).collect();
        format!("{count}\n{tests}")
    }

    fn test(&self, random: &mut Random) -> String {
        let n = random.pick(self.n.0, self.n.1);
        let q = random.pick(self.q.0, self.q.1);
        let mut sections: Vec<String> = Vec::new();
        for section in &self.sections {
            sections.push((section.generate)(random, Sizes { n, q }));
        }
        sections.insert(self.before_q, format!("{q}\n"));
        let separator = if self.before_q == 0 { ' ' } else { '\n' };
        format!("{n}{separator}{}", sections.concat())
    }

    fn read(&self, input: &str) -> Option<()> {
        let reader = &mut Reader::new(input);
        let count = match self.tests {
            Some(_) => reader.number(1, 9)?,
            None => 1,
        };
        for _ in 0..count {
            let header = reader.list(if self.before_q == 0 { 2 } else { 1 }, 1, 99)?;
            let n = header[0];
            let mut q = header.get(1).copied().unwrap_or(0);
            // A lower bound that the generator reaches is the problem's own.
            ensure(self.n.0 > 2 || n >= 2)?;
            for (done, section) in (1..).zip(&self.sections) {
                (section.read)(reader, Sizes { n, q })?;
                if done == self.before_q {
                    q = reader.number(1, 99)?;
                }
            }
        }
        ensure(reader.is_at_end())
    }

    /// Shrinks one input, where one candidate in `odds` fails. Gives the smallest, or else the
    /// first that is malformed.
    fn shrink(&self, input: &str, odds: u64) -> Result<String, String> {
        let samples = (1..=100).map(|seed| self.input(seed).into_bytes());
        let offered = std::cell::Cell::new(0);
        let plan = Plan {
            samples: &samples.collect::<Vec<_>>(),
            has_validator: false,
            batch: 1,
            should_stop: &|| offered.get() >= CANDIDATES,
        };
        let mut result = Ok(input.to_owned());
        let mut oracle = |candidates: &[Vec<u8>]| {
            let candidate = String::from_utf8(candidates[0].clone()).unwrap();
            offered.set(offered.get() + 1);
            if self.read(&candidate).is_none() {
                offered.set(CANDIDATES);
                result = Err(candidate);
                return Ok(None);
            }
            let fails = hash(candidate.as_bytes()).is_multiple_of(odds);
            if fails {
                result = Ok(candidate);
            }
            Ok(fails.then_some(0))
        };
        let _ = shrink(input.as_bytes(), &plan, &mut oracle);
        result
    }
}

#[test]
fn no_candidate_of_any_composed_format_is_malformed() {
    let mut faults = Vec::new();
    let mut shorter = 0;
    let formats = u64::from(crate::samples(FORMATS));
    for seed in 0..formats {
        let format = Composed::new(seed);
        let input = format.input(1000 + seed);
        let names: Vec<&str> = format.sections.iter().map(|it| it.name).collect();
        assert!(format.read(&input).is_some(), "{names:?}:\n{input}");
        match format.shrink(&input, 1 + seed % 4) {
            Ok(smallest) => shorter += u64::from(smallest.len() < input.len()),
            Err(candidate) => faults.push(format!(
                "{seed}: {names:?}, n in {:?}, q in {:?}, tests {:?}:\n{candidate}",
                format.n, format.q, format.tests
            )),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    // Leaving every input as it is would be safe too, and of no use.
    assert!(shorter > formats * 2 / 3, "only {shorter} were shrunk");
}
