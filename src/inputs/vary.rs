//! Makes a new valid input by changing a little of another.
//!
//! Mistakes hide at edges. So a value is moved to an end of its range, to a constant that the
//! caller knows to matter, to another value of the input, or next to one of those.

use super::expr::{Interval, LIMIT};
use super::format::Format;
use super::random::Random;
use super::spec::VariableKind;
use super::tree::{Cut, Value};

/// A count grows to no more than this, so that solutions stay quick on the input.
const LARGEST_COUNT: i128 = 2000;
const TRIES: usize = 8;

impl Format {
    /// A valid input that differs from `input`, if one is found. The same seed gives the same one.
    pub fn vary(&self, input: &[u8], seed: u64, constants: &[i128]) -> Option<Vec<u8>> {
        let original = self.tree_of(input)?;
        let mut random = Random::new(seed);
        for _ in 0..TRIES {
            let mut tree = original.clone();
            let mut values = tree.values();
            if values.is_empty() {
                return None;
            }
            let mut cut = None;
            for _ in 0..random.pick(&[1, 1, 2, 3]) {
                cut = self.change(&mut values, constants, &mut random);
            }
            match tree.rebuild(self, cut) {
                Some((varied, _)) if varied != input => return Some(varied),
                _ => {}
            }
        }
        None
    }

    fn change(
        &self,
        values: &mut [&mut Value],
        constants: &[i128],
        random: &mut Random,
    ) -> Option<Cut> {
        // Each variable is as likely as any other, so that `k` is not lost among a thousand `a`.
        let slot = random.pick(&self.fields()).variable;
        let own: Vec<usize> = (0..values.len())
            .filter(|&at| values[at].variable == slot)
            .collect();
        let target = *own.get(random.below(own.len()))?;
        let old = values[target].number;
        let variable = &self.spec.variables[slot];
        if variable.kind == VariableKind::Text && !random.one_in(4) {
            self.change_letters(values[target], random);
            return None;
        }
        let mut range = self.ranges[slot];
        if self.is_size(slot) {
            if old > 1 && random.one_in(3) {
                let length = 1 + random.below(old as usize - 1);
                let start = random.below(old as usize - length + 1);
                return Some(Cut {
                    target,
                    start,
                    length,
                });
            }
            range.high = range.clamp(LARGEST_COUNT.max(old));
        }

        let unit = 10_i128.pow(variable.decimals);
        let near = Interval::new(
            range.clamp(-2 * old.abs() - 8),
            range.clamp(2 * old.abs() + 8),
        );
        let constants = constants.iter().map(|it| it.saturating_mul(unit));
        let constants: Vec<i128> = constants.filter(|&it| range.contains(it)).collect();
        let edge = match random.below(8) {
            0 => range.low,
            1 => range.high,
            2 | 3 if !constants.is_empty() => random.pick(&constants),
            4 => values[random.below(values.len())].number,
            5 => old,
            6 if !self.is_size(slot) => random.within(range),
            _ => random.within(near),
        };
        let new = range.clamp(edge.clamp(-LIMIT, LIMIT) + random.pick(&[0, 0, 0, -1, 1]));
        let changed = if random.one_in(4) {
            &own[..]
        } else {
            &[target]
        };
        for &at in changed {
            values[at].number = new;
        }
        None
    }

    fn change_letters(&self, value: &mut Value, random: &mut Random) {
        let mut letters = value.text.clone();
        for field in self
            .fields()
            .into_iter()
            .filter(|it| it.variable == value.variable)
        {
            for (pattern, _) in &field.patterns {
                let classes = pattern.pieces().map(|piece| &piece.bytes);
                letters.extend(classes.flat_map(|class| [class[0], class[class.len() - 1]]));
            }
        }
        let start = random.below(value.text.len());
        let length = if random.one_in(2) {
            1
        } else {
            1 + random.below(value.text.len())
        };
        if !letters.is_empty() {
            let letter = random.pick(&letters);
            value
                .text
                .iter_mut()
                .skip(start)
                .take(length)
                .for_each(|own| *own = letter);
        }
    }
}
