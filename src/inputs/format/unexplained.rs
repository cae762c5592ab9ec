//! Decides what to do with the sizes that no count explains.
//!
//! Such a size may be free, like the length of a lone word, and then it may shrink. Or a number
//! may announce it in a way that the layout cannot express, as `n` does for a list of `n * n`.
//! Then the size and that number must both stay, unless a validator is there to refuse mistakes.

use std::collections::BTreeSet;

use super::columns::Column;
use super::indices::Evidence;
use super::kinds::{Kind, LONGEST_CODE};
use super::layout::{Height, Test, Width, fields};
use super::nest::Nest;
use super::varies;
use crate::inputs::tokens::{Line, number, number_at};

/// Observations are compared in pairs, so their number is limited.
const MAX_OBSERVATIONS: usize = 400;
/// This many tokens at the start of a line may announce a size on that line.
const LEADING_TOKENS: usize = 3;
/// A number that is sometimes this many times the longest list has no part in its length.
const BEYOND_ANY_LENGTH: i64 = 20;

#[derive(Default)]
pub struct Unexplained {
    /// The parts whose lines or tokens may be dropped though nothing counts them.
    pub free_parts: BTreeSet<usize>,
    /// The columns whose strings may be shortened though nothing counts their letters.
    pub free_words: BTreeSet<Column>,
    /// The columns that may announce something in a way that was not understood.
    pub frozen: BTreeSet<Column>,
    /// Whether the lines themselves were not understood. The other parts may then be misread too,
    /// so nothing within a test may change.
    pub is_opaque: bool,
}

/// A size in one test, with the numbers that could have announced it.
struct Observation {
    numbers: Vec<i64>,
    size: usize,
}

impl Unexplained {
    pub fn find(evidence: &Evidence<'_>, has_validator: bool) -> Self {
        let mut found = Self::default();
        for (part, shape) in evidence.layout.parts.iter().enumerate() {
            let is_counted = shape.height != Height::Rest;
            match shape.width {
                Width::Nested(nest) if !has_validator => found.decide_blocks(evidence, part, nest),
                Width::Free if has_free_width(evidence, part) => _ = found.free_parts.insert(part),
                Width::Fixed(_) | Width::Counted(_) | Width::Nested(_) | Width::Tagged
                    if is_counted => {}
                _ if has_validator => _ = found.free_parts.insert(part),
                _ => found.is_opaque = true,
            }
            found.is_opaque |= !is_counted && !has_validator;
        }
        for (&column, kind) in evidence.kinds {
            match kind {
                Kind::Text { length: None, .. } if has_validator => {
                    _ = found.free_words.insert(column)
                }
                Kind::Text { length: None, .. } | Kind::Other if !has_validator => {
                    found.decide_words(evidence, column, kind);
                }
                _ => {}
            }
        }
        found
    }

    /// A block whose items stay within its own head may be a whole graph, which no rule watches.
    fn decide_blocks(&mut self, evidence: &Evidence<'_>, part: usize, nest: Nest) {
        let bounds_items = |at: usize| {
            evidence
                .tests
                .iter()
                .flat_map(|test| &test[part])
                .all(|block| {
                    let bound = number_at(block, at).map(|bound| bound.saturating_add(1));
                    let mut firsts = block.iter().skip(nest.head).step_by(nest.item);
                    firsts.all(|token| number(token).is_some_and(|value| Some(value) <= bound))
                })
        };
        if (0..nest.head).any(bounds_items) {
            let columns = evidence.kinds.keys();
            self.frozen
                .extend(columns.filter(|column| column.part == part));
        }
    }

    fn decide_words(&mut self, evidence: &Evidence<'_>, column: Column, kind: &Kind) {
        let layout = evidence.layout;
        let words = || {
            evidence.tests.iter().flat_map(|test| {
                let places = column.places(layout, test);
                places.map(|place| (&test[place.part][place.line], place.token(test).len()))
            })
        };
        let own_numbers = number_columns(evidence)
            .filter(|other| other.part == column.part && other.variant == column.variant);
        let states_length = |(line, length): (&Line, usize)| {
            line.iter()
                .any(|token| number(token) == Some(length as i64))
        };
        if words().all(states_length) {
            self.frozen.extend(own_numbers);
            return;
        }
        if *kind == Kind::Other && words().all(|(_, length)| length <= LONGEST_CODE) {
            return;
        }
        let lengths = observe(evidence, column.part, |test| {
            let place = column.places(layout, test).next()?;
            Some((&test[place.part][place.line], place.token(test).len()))
        });
        if may_be_announced(&lengths) {
            self.frozen.extend(earlier_fields(evidence, column.part));
            self.frozen.extend(own_numbers);
            return;
        }
        // The rows of a board are of one length, which the problem fixes.
        let has_several_rows = layout.parts[column.part].has_many_lines() || layout.parts.len() > 2;
        let is_board = has_several_rows && !sizes_vary(&lengths);
        if !is_board && *kind != Kind::Other {
            self.free_words.insert(column);
        }
    }
}

fn number_columns(evidence: &Evidence<'_>) -> impl Iterator<Item = Column> {
    let kinds = evidence.kinds.iter();
    kinds.filter_map(|(&column, kind)| kind.is_number().then_some(column))
}

fn earlier_fields(evidence: &Evidence<'_>, part: usize) -> Vec<Column> {
    let mut columns: Vec<Column> = fields(&evidence.layout.parts[..part])
        .map(Column::from)
        .collect();
    columns.retain(|column| evidence.kinds.get(column).is_some_and(Kind::is_number));
    columns
}

/// Measures a size in each test. `measure` also gives the line that has the size.
fn observe<'a>(
    evidence: &Evidence<'a>,
    part: usize,
    measure: impl Fn(&'a Test) -> Option<(&'a Line, usize)>,
) -> Vec<Observation> {
    let earlier = earlier_fields(evidence, part);
    let observe_test = |test: &'a Test| {
        let (line, size) = measure(test)?;
        let mut numbers = Vec::new();
        for column in &earlier {
            numbers.extend(column.numbers(evidence.layout, test));
        }
        let leading = line.iter().take(LEADING_TOKENS);
        numbers.extend(leading.filter_map(|token| number(token)));
        Some(Observation { numbers, size })
    };
    let observations = evidence.tests.iter().filter_map(observe_test);
    observations.take(MAX_OBSERVATIONS).collect()
}

/// Whether no number before a list, or at its start, can have a part in its length.
fn has_free_width(evidence: &Evidence<'_>, part: usize) -> bool {
    let lines = || evidence.tests.iter().flat_map(|test| &test[part]);
    let longest = lines().map(Vec::len).max().unwrap_or(0) as i64;
    let is_no_size = |(column, kind): (&Column, &Kind)| match *kind {
        Kind::Number { low, high } if column.part < part => {
            low < -1 || high > longest.saturating_mul(BEYOND_ANY_LENGTH)
        }
        _ => true,
    };
    let may_count = |at: usize| {
        lines().all(|line| {
            number_at(line, at).is_some_and(|value| (0..=line.len() as i64).contains(&value))
        })
    };
    // A line of text may have its length announced in bytes rather than in words.
    let in_bytes = observe(evidence, part, |test| {
        let line = test[part].first()?;
        Some((line, line.join(&b' ').len()))
    });
    // Numbers among words are a command or a formula.
    let are_numbers = lines().flatten().map(|token| number(token).is_some());
    varies(lines().map(Vec::len))
        && !varies(are_numbers)
        && evidence.kinds.iter().all(is_no_size)
        && !(0..LEADING_TOKENS).any(may_count)
        && !may_be_announced(&in_bytes)
}

fn sizes_vary(observations: &[Observation]) -> bool {
    varies(observations.iter().map(|seen| seen.size))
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
