//! What may be true of a list of numbers or letters.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::are_distinct;

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// A value and the next never compare like this.
    Never(Ordering),
    /// Each value is the one before it, plus this.
    Steps(i64),
    Distinct,
    /// Every value between the least and the greatest occurs.
    NoGaps,
    Once(i64),
    Without(i64),
    StartsWith(i64),
    EndsWith(i64),
    AtLeast(i64),
    OneOf(BTreeSet<i64>),
    /// Every value is `example`, give or take some multiple of `step`.
    Multiples {
        example: i64,
        step: u64,
    },
    Primes,
    /// Every value is a power of two once this is added.
    PowersOfTwo(i64),
    /// So many values occur an odd number of times.
    Unpaired(usize),
    Palindrome,
    SumsToZero,
    NoNegativePrefix,
    /// No value is above its position plus this, as in a list of parents.
    Earlier(i64),
    /// No value is below its position plus this.
    Later(i64),
    /// Every bracket is closed by one of its own kind.
    Balanced,
    /// Only these letters stand side by side.
    Neighbours(Neighbours),
}

impl Pattern {
    pub fn holds(&self, list: &[i64]) -> bool {
        let mut values = list.iter().copied();
        let mut pairs = list.windows(2);
        match *self {
            Self::Never(order) => pairs.all(|pair| pair[0].cmp(&pair[1]) != order),
            Self::Steps(step) => pairs.all(|pair| pair[1].checked_sub(pair[0]) == Some(step)),
            Self::Distinct => are_distinct(values),
            Self::NoGaps => has_no_gaps(list),
            Self::Once(wanted) => values.filter(|&value| value == wanted).count() == 1,
            Self::Without(unwanted) => !list.contains(&unwanted),
            Self::StartsWith(wanted) => list.first().is_none_or(|&first| first == wanted),
            Self::EndsWith(wanted) => list.last().is_none_or(|&last| last == wanted),
            Self::AtLeast(least) => values.all(|value| value >= least),
            Self::OneOf(ref allowed) => values.all(|value| allowed.contains(&value)),
            Self::Multiples { example, step } => {
                values.all(|value| value.abs_diff(example).is_multiple_of(step))
            }
            Self::Primes => values.all(is_probably_prime),
            Self::PowersOfTwo(plus) => {
                values.all(|value| value.saturating_add(plus).count_ones() == 1)
            }
            Self::Unpaired(count) => unpaired(list) == count,
            Self::Palindrome => values.eq(list.iter().rev().copied()),
            Self::SumsToZero => values.map(i128::from).sum::<i128>() == 0,
            Self::NoNegativePrefix => {
                let mut sum = 0;
                values.all(|value| {
                    sum += i128::from(value);
                    sum >= 0
                })
            }
            Self::Earlier(plus) => values.zip(plus..).all(|(value, most)| value <= most),
            Self::Later(plus) => values.zip(plus..).all(|(value, least)| value >= least),
            Self::Balanced => is_balanced(list),
            Self::Neighbours(ref neighbours) => neighbours.allow(list),
        }
    }
}

fn has_no_gaps(list: &[i64]) -> bool {
    let mut sorted = list.to_vec();
    sorted.sort_unstable();
    sorted.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 1)
}

fn unpaired(list: &[i64]) -> usize {
    let mut is_odd = BTreeMap::<i64, bool>::new();
    for &value in list {
        *is_odd.entry(value).or_default() ^= true;
    }
    is_odd.into_values().filter(|&is_odd| is_odd).count()
}

/// This is Fermat's test, after the factors that would mislead it most often.
fn is_probably_prime(value: i64) -> bool {
    let Ok(modulus @ 2..) = u128::try_from(value) else {
        return false;
    };
    if (2..modulus.min(100)).any(|factor| modulus.is_multiple_of(factor)) {
        return false;
    }
    let mut power = 1;
    for bit in (0..64).rev() {
        power = power * power % modulus;
        power = (power << ((modulus - 1) >> bit & 1)) % modulus;
    }
    modulus == 2 || power == 1
}

fn is_balanced(letters: &[i64]) -> bool {
    let mut awaited = Vec::new();
    for &letter in letters {
        match letter as u8 {
            b'(' => awaited.push(b')'),
            b'[' => awaited.push(b']'),
            b'{' => awaited.push(b'}'),
            closing @ (b')' | b']' | b'}') if awaited.pop() != Some(closing) => return false,
            _ => {}
        }
    }
    awaited.is_empty()
}

/// The pairs of letters that have been seen side by side, the ends of a word among them.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbours {
    seen: BTreeSet<(u8, u8)>,
    /// In a large alphabet many pairs are missed by chance, so only their classes count.
    by_class: bool,
}

impl Neighbours {
    pub fn of(words: &[Vec<i64>], by_class: bool) -> Self {
        let mut seen = BTreeSet::new();
        for word in words {
            seen.extend(pairs(word, by_class));
        }
        Self { seen, by_class }
    }

    fn allow(&self, word: &[i64]) -> bool {
        pairs(word, self.by_class).all(|pair| self.seen.contains(&pair))
    }
}

fn pairs(word: &[i64], by_class: bool) -> impl Iterator<Item = (u8, u8)> {
    let letters = word.iter().map(move |&letter| match letter as u8 {
        b'a'..=b'z' if by_class => b'a',
        b'A'..=b'Z' if by_class => b'A',
        b'1'..=b'9' if by_class => b'1',
        other => other,
    });
    let before = std::iter::once(b' ').chain(letters.clone());
    before.zip(letters.chain([b' ']))
}
