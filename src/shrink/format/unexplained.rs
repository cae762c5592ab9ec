//! Decides what to do with the sizes that no count explains.
//!
//! Such a size may be free, like the length of a lone word, and then it may shrink. Or a number
//! may announce it in a way that the layout cannot express, as `n` does for a list of `n * n`.
//! Then the size and that number must both stay, unless a validator is there to refuse mistakes.

use std::collections::BTreeSet;

use super::columns::Column;
use super::indices::Evidence;
use super::kinds::Kind;
use super::layout::{Height, Test, Width, fields};
use super::varies;
use crate::shrink::tokens::{Line, number};

/// Observations are compared in pairs, so their number is limited.
const MAX_OBSERVATIONS: usize = 400;
/// This many tokens at the start of a line may announce a size on that line.
const LEADING_TOKENS: usize = 3;

#[derive(Default)]
pub struct Unexplained {
    /// The parts whose lines or tokens may be dropped though nothing counts them.
    pub free_parts: BTreeSet<usize>,
    /// The columns whose strings may be shortened though nothing counts their letters.
    pub free_words: BTreeSet<Column>,
    /// The columns that may announce something in a way that was not understood.
    pub frozen: BTreeSet<Column>,
}

impl Unexplained {
    pub fn find(evidence: &Evidence<'_>, has_validator: bool) -> Self {
        let mut found = Self::default();
        for part in 0..evidence.layout.parts.len() {
            let samples = PartSamples::new(evidence, part);
            found.decide_part(&samples, has_validator);
            for &column in &samples.own_columns {
                if matches!(evidence.kinds[&column], Kind::Text { length: None, .. }) {
                    found.decide_words(&samples, column, has_validator);
                }
            }
        }
        found
    }

    fn decide_part(&mut self, samples: &PartSamples<'_>, has_validator: bool) {
        let shape = samples.evidence.layout.parts[samples.part];
        let is_free = match (shape.height, shape.width) {
            (Height::Rest, Width::Ragged) => false,
            (Height::Rest, _) => samples.has_free_height(),
            (_, Width::Free) => samples.has_free_width(),
            _ => return,
        };
        if is_free || has_validator {
            self.free_parts.insert(samples.part);
        } else {
            self.frozen.extend(&samples.earlier_numbers);
            self.frozen.extend(&samples.own_columns);
        }
    }

    fn decide_words(&mut self, samples: &PartSamples<'_>, column: Column, has_validator: bool) {
        if has_validator {
            self.free_words.insert(column);
            return;
        }
        if samples.lines_state_word_length(column) {
            self.frozen.extend(samples.own_numbers());
            return;
        }
        let lengths =
            samples.observe(|_, line| line.get(column.index).map_or(0, |word| word.len()));
        if samples.is_board(&lengths) {
            return;
        }
        if may_be_announced(&lengths) {
            self.frozen.extend(&samples.earlier_numbers);
            self.frozen.extend(samples.own_numbers());
        } else {
            self.free_words.insert(column);
        }
    }
}

/// One part, as the samples show it.
struct PartSamples<'a> {
    evidence: &'a Evidence<'a>,
    part: usize,
    /// The numbers in the headers before the part.
    earlier_numbers: Vec<Column>,
    own_columns: Vec<Column>,
}

/// A size in one test, with the numbers that could have announced it.
struct Observation {
    numbers: Vec<i64>,
    size: usize,
}

impl<'a> PartSamples<'a> {
    fn new(evidence: &'a Evidence<'a>, part: usize) -> Self {
        let earlier_numbers = fields(&evidence.layout.parts[..part])
            .map(Column::from)
            .filter(|column| evidence.kinds.get(column).is_some_and(Kind::is_number))
            .collect();
        let columns = evidence.kinds.keys().copied();
        let own_columns = columns.filter(|column| column.part == part).collect();
        Self {
            evidence,
            part,
            earlier_numbers,
            own_columns,
        }
    }

    fn own_numbers(&self) -> impl Iterator<Item = Column> {
        let columns = self.own_columns.iter().copied();
        columns.filter(|column| self.evidence.kinds[column].is_number())
    }

    /// Measures a size in each test. `measure` is given the part's lines and the first of them.
    fn observe(&self, measure: impl Fn(&[Line], &Line) -> usize) -> Vec<Observation> {
        let observe_test = |test: &Test| {
            let lines = &test[self.part];
            let first = lines.first()?;
            let mut numbers = Vec::new();
            for column in &self.earlier_numbers {
                numbers.extend(column.numbers(self.evidence.layout, test));
            }
            let leading = first.iter().take(LEADING_TOKENS);
            numbers.extend(leading.filter_map(|token| number(token)));
            let size = measure(lines, first);
            Some(Observation { numbers, size })
        };
        let observations = self.evidence.tests.iter().filter_map(observe_test);
        observations.take(MAX_OBSERVATIONS).collect()
    }

    fn has_free_height(&self) -> bool {
        self.earlier_numbers.is_empty() && is_free(&self.observe(|lines, _| lines.len()))
    }

    /// A line of text may have its length announced in bytes rather than in words.
    fn has_free_width(&self) -> bool {
        let in_tokens = self.observe(|_, line| line.len());
        let in_bytes = self.observe(|_, line| line.join(&b' ').len());
        is_free(&in_tokens) && !may_be_announced(&in_bytes)
    }

    /// Whether every line holds the length of its word as a number, as in `3 abc`.
    fn lines_state_word_length(&self, column: Column) -> bool {
        let mut lines = self.evidence.tests.iter().flat_map(|test| &test[self.part]);
        lines.all(|line| {
            let Some(word) = line.get(column.index) else {
                return true;
            };
            line.iter()
                .any(|token| number(token) == Some(word.len() as i64))
        })
    }

    /// The rows of a board are of one length, which the problem fixes.
    fn is_board(&self, lengths: &[Observation]) -> bool {
        let parts = &self.evidence.layout.parts;
        let has_several_rows = parts[self.part].height != Height::One || parts.len() > 2;
        has_several_rows && !sizes_vary(lengths)
    }
}

fn sizes_vary(observations: &[Observation]) -> bool {
    varies(observations.iter().map(|seen| seen.size))
}

fn is_free(observations: &[Observation]) -> bool {
    sizes_vary(observations) && !may_be_announced(observations)
}

/// Whether the size could be a growing function of the numbers that come with it.
fn may_be_announced(observations: &[Observation]) -> bool {
    if !sizes_vary(observations) {
        return has_constant_number(observations);
    }
    // A size that is larger though none of its numbers is larger refutes every such function.
    let refutes = |larger: &Observation, smaller: &Observation| {
        let mut pairs = larger.numbers.iter().zip(&smaller.numbers);
        larger.size > smaller.size && pairs.all(|(own, other)| own <= other)
    };
    let is_refuted = |larger| observations.iter().any(|smaller| refutes(larger, smaller));
    !observations.iter().any(is_refuted)
}

fn has_constant_number(observations: &[Observation]) -> bool {
    let shared = observations.iter().map(|seen| seen.numbers.len()).min();
    (0..shared.unwrap_or(0)).any(|at| !varies(observations.iter().map(|seen| seen.numbers[at])))
}
