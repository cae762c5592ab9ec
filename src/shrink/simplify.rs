//! The steps that make values plainer and leave every size as it is.

use std::collections::BTreeMap;
use std::ops::Range;

use super::columns::{Column, Kind, Place};
use super::cut::chunks;
use super::layout::{Test, number, token};
use super::profile::Profile;

/// Gives some values of a column the plainest value there is.
#[derive(Clone, Debug)]
pub enum Flatten {
    Numbers(Column, Range<usize>, i64),
    /// Counted through all the strings of the column.
    Letters(Column, Range<usize>, u8),
}

/// Numbers that move towards zero together, by at most `room`.
pub struct Slide {
    places: Vec<Place>,
    pub room: u64,
}

/// The value nearest to zero that `column` may have.
fn target(profile: &Profile, column: Column) -> Option<i64> {
    profile
        .range(column)
        .filter(|_| profile.is_data(column))
        .map(|(low, high)| low.max(0).min(high))
}

pub fn flattenings(profile: &Profile, test: &Test) -> Vec<Flatten> {
    let mut steps = Vec::new();
    let whole_first = |length: usize| std::iter::once(0..length).chain(chunks(length));
    for (&column, kind) in profile
        .kinds
        .iter()
        .filter(|(column, _)| profile.is_data(**column))
    {
        let tokens = || column.tokens(&profile.layout, test);
        match *kind {
            // The generator's own range is the best guess at what a validator accepts.
            Kind::Number { low, high } => steps.extend(
                whole_first(tokens().count())
                    .map(|range| Flatten::Numbers(column, range, low.max(0).min(high))),
            ),
            Kind::Text { plainest, .. } => steps.extend(
                whole_first(tokens().map(|word| word.len()).sum())
                    .map(|range| Flatten::Letters(column, range, plainest)),
            ),
            Kind::Other => {}
        }
    }
    steps
}

impl Flatten {
    /// `None` if it changes nothing.
    pub fn apply(&self, profile: &Profile, test: &Test) -> Option<Test> {
        let mut plainer = test.clone();
        match self {
            Self::Numbers(column, range, value) => {
                let places = column
                    .places(&profile.layout, test)
                    .take(range.end)
                    .skip(range.start);
                let is_farther = |old: i64| old.unsigned_abs() > value.unsigned_abs();
                for place in places.filter(|place| number(place.of(test)).is_some_and(is_farther)) {
                    place.set(&mut plainer, token(value));
                }
            }
            Self::Letters(column, range, plainest) => {
                let mut positions = 0..;
                for place in column.places(&profile.layout, test) {
                    let mut word = place.of(test).to_vec();
                    let is_digits = word.iter().all(u8::is_ascii_digit) && word.len() > 1;
                    for (index, (letter, at)) in word.iter_mut().zip(&mut positions).enumerate() {
                        // It may be a long number, which cannot start with a zero.
                        if range.contains(&at) && !(is_digits && index == 0 && *plainest == b'0') {
                            *letter = *plainest;
                        }
                    }
                    place.set(&mut plainer, word.into());
                }
            }
        }
        (plainer != *test).then_some(plainer)
    }
}

/// All the numbers, then equal ones, then each alone: a failure may need a difference to stay.
pub fn slides(profile: &Profile, test: &Test) -> Vec<Vec<(Place, i64)>> {
    let (mut groups, mut all) = (Vec::new(), Vec::new());
    for &column in profile.kinds.keys() {
        let Some(target) = target(profile, column) else {
            continue;
        };
        let places = column
            .places(&profile.layout, test)
            .filter(|place| number(place.of(test)) != Some(target));
        groups.push(places.map(|place| (place, target)).collect::<Vec<_>>());
        all.extend(groups.last().into_iter().flatten().copied());
    }
    let mut equal = BTreeMap::<_, Vec<_>>::new();
    all.iter().for_each(|&(place, target)| {
        equal
            .entry(place.of(test))
            .or_default()
            .push((place, target))
    });
    groups.insert(0, all.clone());
    groups.extend(equal.into_values());
    groups.retain(|group| group.len() > 1);
    groups.dedup();
    groups.extend(all.into_iter().map(|one| vec![one]));
    groups
}

impl Slide {
    /// `group` has each number's place and target.
    pub fn of(group: &[(Place, i64)], test: &Test) -> Self {
        let room = |&(place, target): &(Place, i64)| {
            number(place.of(test)).map_or(0, |value| value.abs_diff(target))
        };
        let places = group.iter().map(|(place, _)| *place).collect();
        Self {
            places,
            room: group.iter().map(room).min().unwrap_or_default(),
        }
    }

    pub fn apply(&self, by: u64, test: &Test) -> Option<Test> {
        let mut test = test.clone();
        for place in &self.places {
            let value = i128::from(number(place.of(&test))?);
            place.set(&mut test, token(value - value.signum() * i128::from(by)));
        }
        Some(test)
    }
}
