//! The steps that give a run of values the plainest value of their column. No size changes.

use std::iter::once;
use std::ops::Range;

use super::chunks::chunks;
use super::nearest_to_zero;
use crate::inputs::format::{Column, Kind, Profile, Test};
use crate::inputs::tokens::to_token;

#[derive(Clone, Debug)]
pub struct Flattening {
    column: Column,
    /// Numbers are counted through the column, and letters through all of its strings.
    range: Range<usize>,
    plainest: Plainest,
}

#[derive(Clone, Copy, Debug)]
enum Plainest {
    Number(i64),
    Letter(u8),
}

/// Lists, for each column of data, the whole column and then ever smaller runs of it.
pub fn flattenings(profile: &Profile, test: &Test) -> Vec<Flattening> {
    let mut steps = Vec::new();
    for (&column, kind) in &profile.kinds {
        if !profile.is_data(column) {
            continue;
        }
        let plainest = match *kind {
            // The generator's own range is the best guess at what a validator accepts.
            Kind::Number { low, high } => Plainest::Number(nearest_to_zero(low, high)),
            Kind::Text { plainest, .. } => Plainest::Letter(plainest),
            Kind::Other => continue,
        };
        let length = match plainest {
            Plainest::Number(_) => column.places(&profile.layout, test).count(),
            Plainest::Letter(_) => column.letters(&profile.layout, test).count(),
        };
        for range in once(0..length).chain(chunks(length)) {
            steps.push(Flattening {
                column,
                range,
                plainest,
            });
        }
    }
    steps
}

impl Flattening {
    /// Gives `None` if the step changes nothing.
    pub fn apply(&self, profile: &Profile, test: &Test) -> Option<Test> {
        let plainer = match self.plainest {
            Plainest::Number(value) => self.with_number(value, profile, test),
            Plainest::Letter(letter) => self.with_letter(letter, profile, test),
        };
        (plainer != *test).then_some(plainer)
    }

    fn with_number(&self, value: i64, profile: &Profile, test: &Test) -> Test {
        let mut plainer = test.clone();
        let is_farther_from_zero = |old: i64| old.unsigned_abs() > value.unsigned_abs();
        let places = self.column.places(&profile.layout, test);
        for place in places.take(self.range.end).skip(self.range.start) {
            if place.number(test).is_some_and(is_farther_from_zero) {
                place.set(&mut plainer, to_token(value));
            }
        }
        plainer
    }

    fn with_letter(&self, plainest: u8, profile: &Profile, test: &Test) -> Test {
        let mut plainer = test.clone();
        let mut letters_before = 0;
        for place in self.column.places(&profile.layout, test) {
            let mut word = place.token(test).to_vec();
            // A string of digits may be a long number, which cannot start with a zero.
            let keeps_first =
                plainest == b'0' && word.len() > 1 && word.iter().all(u8::is_ascii_digit);
            for (at, letter) in word.iter_mut().enumerate().skip(usize::from(keeps_first)) {
                if self.range.contains(&(letters_before + at)) {
                    *letter = plainest;
                }
            }
            letters_before += word.len();
            place.set(&mut plainer, word.into());
        }
        plainer
    }
}
