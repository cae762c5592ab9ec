//! Reads an input line by line, as strictly as a validator does.

use std::collections::BTreeSet;

pub struct Reader<'a>(std::str::Lines<'a>);

impl<'a> Reader<'a> {
    pub fn new(input: &'a str) -> Self {
        Self(input.lines())
    }

    pub fn is_at_end(&mut self) -> bool {
        self.0.next().is_none()
    }

    pub fn line(&mut self) -> Option<&'a str> {
        self.0.next()
    }

    pub fn numbers(&mut self) -> Option<Vec<i64>> {
        numbers(self.line()?)
    }

    /// A line of exactly `count` numbers from `low` to `high`.
    pub fn list(&mut self, count: i64, low: i64, high: i64) -> Option<Vec<i64>> {
        let list = self.numbers()?;
        (list.len() as i64 == count && are_within(&list, low, high)).then_some(list)
    }

    pub fn number(&mut self, low: i64, high: i64) -> Option<i64> {
        Some(self.list(1, low, high)?[0])
    }

    pub fn rows(&mut self, height: i64, width: i64, low: i64, high: i64) -> Option<Vec<Vec<i64>>> {
        (0..height).map(|_| self.list(width, low, high)).collect()
    }

    /// Reads `count` lines of numbers, each of which must be valid.
    pub fn each(&mut self, count: i64, mut is_valid: impl FnMut(&[i64]) -> bool) -> Option<()> {
        (0..count).try_for_each(|_| ensure(is_valid(&self.numbers()?)))
    }

    pub fn word(&mut self, length: i64, letters: &str) -> Option<&'a str> {
        let word = self.line()?;
        let is_spelt = word.chars().all(|letter| letters.contains(letter));
        (word.len() as i64 == length && is_spelt).then_some(word)
    }
}

pub fn numbers(line: &str) -> Option<Vec<i64>> {
    line.split_terminator(' ')
        .map(|it| it.parse().ok())
        .collect()
}

pub fn ensure(holds: bool) -> Option<()> {
    holds.then_some(())
}

pub fn are_within(values: &[i64], low: i64, high: i64) -> bool {
    values.iter().all(|value| (low..=high).contains(value))
}

pub fn are_distinct<T: Ord>(values: &[T]) -> bool {
    values.iter().collect::<BTreeSet<_>>().len() == values.len()
}

/// The numbers as one line.
pub fn line(values: &[i64]) -> String {
    let words: Vec<String> = values.iter().map(i64::to_string).collect();
    words.join(" ") + "\n"
}
