//! Makes a failing input smaller, offering only inputs that are valid.
//!
//! Each pass lists changes to the [`Tree`] of the best input so far, from the boldest down. One that
//! gives a valid and simpler input goes to the oracle, and the first that still fails becomes the
//! best. Passes repeat until none helps. This runs no program: the oracle does. Candidates come in
//! a fixed order, so the result does not depend on how many it tries at once.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::expr::Slot;
use super::format::Format;
use super::spec::VariableKind;
use super::tree::{Cut, Tree, Value};

/// The work was stopped before its end.
pub struct Stopped;

/// Gives the position of the first of some inputs that still fails.
type FirstFailing<'a> = dyn FnMut(&[Vec<u8>]) -> Result<Option<usize>, Stopped> + 'a;

pub struct Oracle<'a> {
    pub first_failing: &'a mut FirstFailing<'a>,
    /// How many inputs it is given at once.
    pub batch: usize,
    /// This is asked between changes, since many of them never reach the oracle.
    pub should_stop: &'a dyn Fn() -> bool,
}

impl Format {
    /// The result is the last input that the oracle chose. An invalid `input` is left alone.
    pub fn shrink(&self, input: &[u8], oracle: Oracle<'_>) -> Result<(), Stopped> {
        let Some(mut best) = self.tree_of(input) else {
            return Ok(());
        };
        let mut shrinker = Shrinker::new(self, oracle, &mut best);
        loop {
            let before = shrinker.cost;
            shrinker.cut_everything()?;
            for slot in 0..self.spec.variables.len() {
                shrinker.simplify_variable(slot)?;
            }
            shrinker.lower_each_value()?;
            if shrinker.cost == before {
                return Ok(());
            }
        }
    }
}

/// Changes some of an input's values, and may ask for a cut.
type Change<'a> = &'a dyn Fn(usize, &mut [&mut Value]) -> Option<Cut>;

/// How many values and letters an input has, and then how far they are from the plainest.
type Cost = (usize, u128);

struct Shrinker<'a, 'b> {
    format: &'a Format,
    oracle: Oracle<'b>,
    best: Tree,
    /// The variable and the number of each value of the best input.
    values: Vec<(Slot, i128)>,
    cost: Cost,
    /// The hashes of the inputs that have passed.
    tried: HashSet<u64>,
    /// For each variable, whether it says how many there are of something.
    is_count: Vec<bool>,
    /// For each variable, the letters of its patterns, from the plainest.
    alphabets: Vec<Vec<u8>>,
}

impl<'a, 'b> Shrinker<'a, 'b> {
    fn new(format: &'a Format, oracle: Oracle<'b>, best: &mut Tree) -> Self {
        let count = format.spec.variables.len();
        let fields = format.fields();
        let mut alphabets = vec![Vec::new(); count];
        for field in &fields {
            if let Some((pattern, _)) = field.patterns.last() {
                let letters = pattern.pieces().flat_map(|piece| piece.bytes.clone());
                alphabets[field.variable] = letters.collect();
            }
        }
        let mut shrinker = Self {
            format,
            oracle,
            best: Tree { nodes: Vec::new() },
            values: Vec::new(),
            cost: (0, 0),
            tried: HashSet::new(),
            is_count: (0..count).map(|slot| format.is_size(slot)).collect(),
            alphabets,
        };
        shrinker.take(best);
        shrinker
    }

    fn take(&mut self, tree: &mut Tree) {
        self.cost = self.cost_of(tree);
        let values = tree.values();
        self.values = values.iter().map(|it| (it.variable, it.number)).collect();
        std::mem::swap(&mut self.best, tree);
    }

    fn cost_of(&self, tree: &mut Tree) -> Cost {
        let mut size = 0;
        let mut weight: u128 = 0;
        for value in tree.values() {
            size += 1 + value.text.len();
            let own = 2 * value.number.unsigned_abs() + u128::from(value.number < 0);
            weight = weight.saturating_add(own);
            for letter in &value.text {
                let rank = memchr::memchr(*letter, &self.alphabets[value.variable]);
                weight = weight.saturating_add(rank.unwrap_or(0) as u128);
            }
        }
        (size, weight)
    }

    /// Tries the changes with these numbers in order, and takes the first that still fails.
    fn try_changes(
        &mut self,
        mut numbers: Range<usize>,
        change: Change<'_>,
    ) -> Result<Option<usize>, Stopped> {
        loop {
            let mut inputs: Vec<Vec<u8>> = Vec::new();
            let mut trees = Vec::new();
            while inputs.len() < self.oracle.batch
                && let Some(number) = numbers.next()
            {
                if (self.oracle.should_stop)() {
                    return Err(Stopped);
                }
                let mut tree = self.best.clone();
                let cut = change(number, &mut tree.values());
                if let Some((input, mut tree)) = tree.rebuild(self.format, cut)
                    && self.cost_of(&mut tree) < self.cost
                    && !self.tried.contains(&hash(&input))
                    && !inputs.contains(&input)
                {
                    inputs.push(input);
                    trees.push((number, tree));
                }
            }
            if inputs.is_empty() {
                return Ok(None);
            }
            let chosen = (self.oracle.first_failing)(&inputs)?;
            // Those after the chosen one are forgotten, as if they had been tried one at a time.
            let passed = &inputs[..chosen.unwrap_or(inputs.len())];
            self.tried.extend(passed.iter().map(|input| hash(input)));
            if let Some((number, tree)) = chosen.and_then(|at| trees.get_mut(at)) {
                self.take(tree);
                return Ok(Some(*number));
            }
        }
    }

    fn cut_everything(&mut self) -> Result<(), Stopped> {
        let mut target = 0;
        while target < self.values.len() {
            let (slot, count) = self.values[target];
            // A far larger count than the input has values is no count of anything in it.
            if self.is_count[slot] && (1..=4 * self.cost.0 as i128).contains(&count) {
                self.cut(target)?;
            }
            target += 1;
        }
        Ok(())
    }

    /// Removes all of what one value counts, then halves, quarters and so on down to single things.
    fn cut(&mut self, target: usize) -> Result<(), Stopped> {
        let mut length = self.values[target].1 as usize;
        while length > 0 {
            let mut next = 0;
            loop {
                let count = self.values[target].1 as usize;
                let chunk = |number: usize, _: &mut [&mut Value]| {
                    let start = (number * length).min(count - length);
                    Some(Cut {
                        target,
                        start,
                        length,
                    })
                };
                let chunks = if length <= count {
                    count.div_ceil(length)
                } else {
                    0
                };
                let Some(taken) = self.try_changes(next..chunks, &chunk)? else {
                    break;
                };
                next = taken;
            }
            length = if length == 1 { 0 } else { length.div_ceil(2) };
        }
        Ok(())
    }

    /// Changes many values of one variable at once.
    fn simplify_variable(&mut self, slot: Slot) -> Result<(), Stopped> {
        if self.format.spec.variables[slot].kind == VariableKind::Text {
            return self.simplify_letters(slot);
        }
        if self.is_count[slot] {
            return Ok(());
        }
        let count = self.values.iter().filter(|(own, _)| *own == slot).count();
        self.in_chunks(count, &|range, values| {
            let own = values.iter_mut().filter(|value| value.variable == slot);
            for value in own.take(range.end).skip(range.start) {
                value.number = 0;
            }
        })?;
        if count > 1 {
            self.try_changes(0..1, &|_, values| keep_order_only(slot, values))?;
        }
        Ok(())
    }

    fn simplify_letters(&mut self, slot: Slot) -> Result<(), Stopped> {
        let alphabet = self.alphabets[slot].clone();
        let Some(&plainest) = alphabet.first() else {
            return Ok(());
        };
        let own = self.values.iter().filter(|(own, _)| *own == slot);
        let count = own.map(|(_, length)| *length as usize).sum();
        self.in_chunks(count, &|range, values| {
            let letters = letters_of(slot, values).take(range.end).skip(range.start);
            letters.for_each(|letter| *letter = plainest);
        })?;
        // Every use of one letter becomes one of the first few.
        for (rank, &old) in alphabet.iter().enumerate() {
            self.try_changes(0..rank.min(4), &|new, values| {
                let uses = letters_of(slot, values).filter(|letter| **letter == old);
                uses.for_each(|letter| *letter = alphabet[new]);
                None
            })?;
        }
        Ok(())
    }

    /// Makes all of `count` things plain, then halves of them, and so on.
    fn in_chunks(
        &mut self,
        count: usize,
        make_plain: &dyn Fn(Range<usize>, &mut [&mut Value]),
    ) -> Result<(), Stopped> {
        let mut length = count;
        while length > 0 {
            let chunk = |number: usize, values: &mut [&mut Value]| {
                make_plain(number * length..(number + 1) * length, values);
                None
            };
            let mut next = 0;
            while let Some(taken) = self.try_changes(next..count.div_ceil(length), &chunk)? {
                next = taken + 1;
            }
            length /= 2;
        }
        Ok(())
    }

    fn lower_each_value(&mut self) -> Result<(), Stopped> {
        let mut target = 0;
        while target < self.values.len() {
            let (slot, number) = self.values[target];
            if self.format.spec.variables[slot].kind == VariableKind::Number {
                // A failure may need two values to stay equal.
                let is_equal =
                    |(other, same): (Slot, i128)| same == number && !self.is_count[other];
                let equals = (0..self.values.len()).filter(|&at| is_equal(self.values[at]));
                let equals: Vec<usize> = equals.collect();
                if equals.len() > 1 && equals[0] == target {
                    self.lower(&equals)?;
                }
                self.lower(&[target])?;
            }
            target += 1;
        }
        Ok(())
    }

    /// Moves equal values towards the plainest, supposing that all beyond some point fail.
    fn lower(&mut self, targets: &[usize]) -> Result<(), Stopped> {
        let Some(&(slot, start)) = self.values.get(targets[0]) else {
            return Ok(());
        };
        let plainest = self.format.ranges[slot].clamp(0);
        let direction = (start - plainest).signum();
        let mut try_any = |distances: &[i128]| {
            let change = |number: usize, values: &mut [&mut Value]| {
                for &at in targets {
                    values.get_mut(at)?.number = plainest + direction * distances[number];
                }
                None
            };
            let taken = self.try_changes(0..distances.len(), &change)?;
            Ok(taken.map(|number| distances[number]))
        };
        let mut failing = (start - plainest).abs();
        let nearest = [0, 1, 2, 3, -failing];
        if failing == 0 || try_any(&nearest)?.is_some() {
            return Ok(());
        }
        // Starting from the middle would stay among huge values, if not all of them fail.
        let rungs = std::iter::successors(Some(16), |rung: &i128| rung.checked_mul(16));
        let rungs: Vec<i128> = rungs.take_while(|&rung| rung < failing).collect();
        failing = try_any(&rungs)?.unwrap_or(failing);
        let mut passing = rungs.into_iter().rfind(|&rung| rung < failing).unwrap_or(3);
        while passing + 1 < failing {
            // A failure may depend on parity, so one value of each is tried.
            let middle = passing.midpoint(failing);
            match try_any(&[middle - 1, middle])? {
                Some(distance) => failing = distance,
                None => passing = middle,
            }
        }
        Ok(())
    }
}

fn letters_of<'a>(slot: Slot, values: &'a mut [&mut Value]) -> impl Iterator<Item = &'a mut u8> {
    let own = values.iter_mut().filter(move |it| it.variable == slot);
    own.flat_map(|value| &mut value.text)
}

/// Replaces a variable's values by the smallest that have the same signs and the same order.
fn keep_order_only(slot: Slot, values: &mut [&mut Value]) -> Option<Cut> {
    let own = values.iter().filter(|value| value.variable == slot);
    let mut sizes: Vec<u128> = own.map(|value| value.number.unsigned_abs()).collect();
    sizes.push(0);
    sizes.sort_unstable();
    sizes.dedup();
    for value in values.iter_mut().filter(|value| value.variable == slot) {
        let rank = sizes.binary_search(&value.number.unsigned_abs()).ok()?;
        value.number = value.number.signum() * rank as i128;
    }
    None
}

fn hash(input: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    hasher.finish()
}
