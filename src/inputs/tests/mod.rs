//! Shrinks inputs of many formats, and checks every candidate on the way.
//!
//! Each format has a generator and a strict reader, both written apart from the shrinker.

mod composed;
mod examples;
mod graphs;
mod lists;
mod properties;
mod queries;
mod random;
mod strings;

use super::{Plan, shrink};
use random::Random;

#[derive(Clone, Copy)]
struct Format {
    generate: fn(&mut Random) -> String,
    is_valid: fn(&str) -> bool,
}

impl Format {
    fn input(self, seed: u64) -> String {
        (self.generate)(&mut Random::new(seed))
    }
}

/// Shrinks the first input of `format` that `fails`.
fn shrunk(format: Format, fails: impl Fn(&str) -> bool) -> String {
    shrunk_from(1, format, &fails)
}

/// Shrinks the first input from `seed` on that `fails`, at two batch sizes that must agree.
fn shrunk_from(seed: u64, format: Format, fails: &dyn Fn(&str) -> bool) -> String {
    let samples: Vec<Vec<u8>> = (1..=100)
        .map(|seed| format.input(seed).into_bytes())
        .collect();
    let mut inputs = (seed..seed + 9999).map(|seed| format.input(seed));
    let input = inputs.find(|input| fails(input)).unwrap();
    let plan = |batch| Plan {
        samples: &samples,
        has_validator: false,
        batch,
        should_stop: &|| false,
    };
    let one = shrunk_with(&plan(1), &input, format, fails);
    let many = shrunk_with(&plan(5), &input, format, fails);
    assert_eq!(one, many, "the batch size changed the result");
    one
}

/// Shrinks `input`, and checks that every candidate is valid.
fn shrunk_with(
    plan: &Plan<'_>,
    input: &str,
    format: Format,
    fails: &dyn Fn(&str) -> bool,
) -> String {
    let mut best = input.to_owned();
    let mut oracle = |candidates: &[Vec<u8>]| {
        let mut inputs = Vec::new();
        for candidate in candidates {
            let input = std::str::from_utf8(candidate).unwrap();
            assert!((format.is_valid)(input), "an invalid candidate:\n{input}");
            inputs.push(input);
        }
        let chosen = inputs.iter().position(|input| fails(input));
        if let Some(at) = chosen {
            best = inputs[at].to_owned();
        }
        Ok(chosen)
    };
    assert!(shrink(input.as_bytes(), plan, &mut oracle).is_ok());
    best
}

/// The integers on each line. Other words are left out.
fn rows(input: &str) -> Vec<Vec<i64>> {
    let numbers = |line: &str| {
        let words = line.split_whitespace();
        words.filter_map(|word| word.parse().ok()).collect()
    };
    input.lines().map(numbers).collect()
}

/// Whether `list` is not empty, and has `count` values from `low` to `high`.
fn is_list(count: i64, list: &[i64], low: i64, high: i64) -> bool {
    count >= 1
        && list.len() as i64 == count
        && list.iter().all(|value| (low..=high).contains(value))
}
