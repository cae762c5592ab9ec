//! The steps that move numbers towards zero. No size changes.
//!
//! A failure may need two numbers to stay equal, or to stay a certain distance apart. So numbers
//! move in groups, all by the same distance, before each moves alone.

use std::collections::BTreeMap;

use super::nearest_to_zero;
use crate::inputs::format::{Column, Place, Profile, Test};
use crate::inputs::tokens::{Token, to_token};

/// A number that could be nearer to zero.
#[derive(Clone, Copy, PartialEq)]
pub struct Movable {
    place: Place,
    /// The value nearest to zero that it may have.
    target: i64,
}

/// Lists all the numbers together, then each column, then equal numbers, then each number alone.
pub fn slide_groups(profile: &Profile, test: &Test) -> Vec<Vec<Movable>> {
    let columns = profile.kinds.keys();
    let by_column: Vec<Vec<Movable>> = columns
        .map(|&column| movables(profile, column, test))
        .collect();
    let all = by_column.concat();
    let mut by_value = BTreeMap::<&Token, Vec<Movable>>::new();
    for &movable in &all {
        let value = movable.place.token(test);
        by_value.entry(value).or_default().push(movable);
    }

    let mut groups = vec![all.clone()];
    groups.extend(by_column);
    groups.extend(by_value.into_values());
    groups.retain(|group| group.len() > 1);
    groups.dedup();
    groups.extend(all.into_iter().map(|movable| vec![movable]));
    groups
}

fn movables(profile: &Profile, column: Column, test: &Test) -> Vec<Movable> {
    let Some(allowed) = profile.allowed_values(column) else {
        return Vec::new();
    };
    let target = nearest_to_zero(*allowed.start(), *allowed.end());
    column
        .places(&profile.layout, test)
        .filter(|place| place.number(test) != Some(target))
        .map(|place| Movable { place, target })
        .collect()
}

/// A group of numbers that move towards zero together.
pub struct Slide<'a> {
    group: &'a [Movable],
    /// At this distance, the first of them reaches its target.
    pub max_distance: u64,
}

impl<'a> Slide<'a> {
    pub fn new(group: &'a [Movable], test: &Test) -> Self {
        let distance_to_target = |movable: &Movable| {
            let value = movable.place.number(test);
            value.map_or(0, |value| value.abs_diff(movable.target))
        };
        let max_distance = group.iter().map(distance_to_target).min().unwrap_or(0);
        Self {
            group,
            max_distance,
        }
    }

    pub fn apply(&self, distance: u64, test: &Test) -> Option<Test> {
        let mut moved = test.clone();
        for Movable { place, .. } in self.group {
            let value = i128::from(place.number(test)?);
            let nearer = value - value.signum() * i128::from(distance);
            place.set(&mut moved, to_token(nearer));
        }
        Some(moved)
    }
}
