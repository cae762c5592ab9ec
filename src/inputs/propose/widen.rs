//! Corrects a proposal by what a validator accepts.
//!
//! Cases seldom reach the ends of what is allowed, and may obey a constraint by chance. But a
//! validator knows. So inputs are generated just outside the proposal, and each one that it accepts
//! moves a bound or removes a constraint.

use super::Proposal;
use super::layout::{ALPHABETS, Contents};
use crate::inputs::expr::Interval;
use crate::inputs::generate::{Aim, Pick, Request};
use crate::model::{Result, Shape};

/// A validator that allows more than these is taken to set no limit.
const LARGEST_SIZE: i128 = 2_000_000;
const LARGEST_VALUE: i128 = 2 * 10_i128.pow(18);
const SMALL_SIZE: i128 = 6;

/// Asks the validator about an input.
pub type IsValid<'a> = &'a mut dyn FnMut(&[u8]) -> Result<bool>;

impl Proposal {
    /// Where a range ends if the validator seems to set no limit.
    pub const OPEN_ENDS: [i128; 3] = [-LARGEST_VALUE, LARGEST_VALUE, LARGEST_SIZE];

    /// Only bounds that the validator has shown are changed.
    pub fn widen(&mut self, is_valid: IsValid<'_>) -> Result<()> {
        for at in (0..self.relations.len()).rev() {
            let mut looser = self.clone();
            looser.relations.remove(at);
            self.take_if_allowed(looser, is_valid)?;
        }
        for at in 0..self.columns.len() {
            let mut looser = self.clone();
            if looser.columns[at].upper.take().is_some() {
                looser.columns[at].allowed.high += 1;
                if self.take_if_allowed(looser, is_valid)? {
                    self.columns[at].allowed.high -= 1;
                }
            }
        }
        for direction in [-1, 1] {
            // A list's values come before its length, since distinct values need the room.
            for at in (0..self.columns.len()).rev() {
                self.widen_column(at, direction, is_valid)?;
            }
        }
        for at in 0..self.columns.len() {
            self.widen_letters(at, is_valid)?;
        }
        self.remark = "These bounds are as far as the validator was seen to accept.";
        Ok(())
    }

    /// Completes each alphabet that a text has letters of, if the validator accepts a long random text.
    fn widen_letters(&mut self, at: usize, is_valid: IsValid<'_>) -> Result<()> {
        for alphabet in ALPHABETS {
            let mut looser = self.clone();
            let Contents::Letters { letters, .. } = &mut looser.columns[at].contents else {
                return Ok(());
            };
            if !letters.iter().any(|letter| alphabet.contains(letter)) {
                continue;
            }
            letters.retain(|letter| !alphabet.contains(letter));
            letters.extend(alphabet);
            letters.sort_unstable();
            let request = Request {
                size: 100,
                ..Request::largest(1, Shape::Random)
            };
            if let Some(format) = looser.format()
                && let Ok(input) = format.generate_bytes(&request)
                && is_valid(&input)?
            {
                *self = looser;
            }
        }
        Ok(())
    }

    /// Becomes `looser`, if the validator accepts an input that only that allows.
    fn take_if_allowed(&mut self, looser: Self, is_valid: IsValid<'_>) -> Result<bool> {
        let Some((strict, loose)) = self.format().zip(looser.format()) else {
            return Ok(false);
        };
        for seed in 1..=16 {
            let request = Request {
                size: SMALL_SIZE,
                ..Request::new(seed, Shape::ALL[seed as usize % Shape::ALL.len()])
            };
            if let Ok(input) = loose.generate_bytes(&request)
                && strict.validate_bytes(&input).is_err()
                && is_valid(&input)?
            {
                *self = looser;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves the upper end of a column's range, or with a `direction` of -1 the lower.
    fn widen_column(&mut self, at: usize, direction: i128, is_valid: IsValid<'_>) -> Result<()> {
        let column = &self.columns[at];
        let has_range = match &column.contents {
            Contents::Numbers(_) => direction < 0 || column.upper.is_none(),
            Contents::Letters { length, .. } => length.is_none(),
            Contents::Words(_) => false,
        };
        let Some(format) = self.format().filter(|_| has_range) else {
            return Ok(());
        };
        let mut variables = format.spec.variables.iter();
        let slot = variables.position(|it| it.name == column.name).unwrap_or(0);
        let farthest = match (format.is_size(slot), direction) {
            (true, 1) => LARGEST_SIZE,
            (true, _) => 0,
            (false, _) => LARGEST_VALUE,
        };
        let known = if direction < 0 {
            -column.seen.low
        } else {
            column.seen.high
        };
        let mut reaches = |end: i128| self.has_valid_input(at, slot, direction * end, is_valid);
        let end = last_true(known, farthest, &mut reaches)?;
        let allowed = &mut self.columns[at].allowed;
        if direction < 0 {
            allowed.low = -end;
        } else {
            allowed.high = end;
        }
        Ok(())
    }

    /// Whether the validator accepts some input in which a column, whose variable is `slot`, has
    /// the value `end`.
    fn has_valid_input(
        &self,
        at: usize,
        slot: usize,
        end: i128,
        is_valid: IsValid<'_>,
    ) -> Result<bool> {
        let mut moved = self.clone();
        let seen = self.columns[at].seen;
        moved.columns[at].allowed = seen.union(Interval::point(end));
        let Some(format) = moved.format() else {
            return Ok(false);
        };
        let aim = Aim {
            variables: vec![slot],
            pick: if end < seen.low {
                Pick::Low
            } else {
                Pick::High
            },
        };
        // Another value may have to be small, or large, for a reason that the proposal lacks.
        for shape in [Shape::Min, Shape::Max, Shape::Random] {
            let request = Request {
                size: if shape == Shape::Max { SMALL_SIZE } else { 1 },
                aim: Some(aim.clone()),
                ..Request::new(1, shape)
            };
            if let Ok(input) = format.generate_bytes(&request)
                && let Ok(coverage) = format.validate_bytes(&input)
                && coverage.ranges[slot].contains(end)
                && is_valid(&input)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The greatest number from `known` to `last` that passes, where `known` does and all below a
/// passing one do. Limits are mostly round numbers, so those are tried first.
fn last_true(
    known: i128,
    last: i128,
    passes: &mut dyn FnMut(i128) -> Result<bool>,
) -> Result<i128> {
    let mut round = vec![-1, 0];
    round.extend((0..=18).flat_map(|power| (1..10).map(move |digit| digit * 10_i128.pow(power))));
    round.retain(|&number| known < number && number <= last);
    let mut passing = known;
    let mut failing = last + 1;
    loop {
        round.retain(|&number| passing < number && number < failing);
        let next = match round[..] {
            _ if passing + 1 >= failing => return Ok(passing),
            // Large inputs take long, so the search climbs until something fails.
            [_, ..] if failing > last => round[(round.len() - 1).min(8)],
            [_, ..] => round[round.len() / 2],
            [] if is_round(passing) => passing + 1,
            [] if is_round(failing) => failing - 1,
            [] => passing.midpoint(failing),
        };
        if passes(next)? {
            passing = next;
        } else {
            failing = next;
        }
    }
}

fn is_round(number: i128) -> bool {
    number.to_string().trim_end_matches('0').len() <= 1
}
