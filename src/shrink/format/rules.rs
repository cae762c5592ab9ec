//! Constraints that every generated test obeys. They stand in for a validator.
//!
//! Every rule that could apply is proposed, and those that any sample breaks are thrown away.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeSet;

use super::columns::Column;
use super::graph::{edges, is_connected};
use super::indices::{Evidence, IndexColumn, NumberColumn};
use super::kinds::Kind;
use super::layout::{Layout, Test};
use crate::shrink::tokens::{Line, number};

/// Values are distinct by design if chance would have made at least this many pairs equal.
const TELLING_COLLISIONS: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// Every value names a position that exists.
    InRange(IndexColumn),
    /// Two numbers on one line never compare like this.
    PairNever(Column, Column, Ordering),
    /// A number and the next in its column never compare like this.
    NeighboursNever(Column, Ordering),
    Distinct(Column),
    /// The column lists the parents in a tree, and each comes before its child.
    Parents(IndexColumn),
    Connected(IndexColumn),
    NoParallelEdges(IndexColumn),
    /// A letter, such as the start of a maze, occurs exactly once.
    Once(Column, u8),
    /// The sizes of a part's lines count up from `shortest`, or down to it.
    Triangle {
        part: usize,
        shortest: usize,
    },
}

impl Rule {
    pub fn holds(self, layout: &Layout, test: &Test) -> bool {
        let numbers = |column: Column| column.numbers(layout, test);
        match self {
            Self::InRange(index) => is_in_range(index, layout, test),
            Self::PairNever(left, right, order) => never(order, numbers(left), numbers(right)),
            Self::NeighboursNever(column, order) => {
                never(order, numbers(column), numbers(column).skip(1))
            }
            Self::Distinct(column) => are_distinct(numbers(column)),
            Self::Parents(index) => never(Greater, numbers(index.column), index.base..),
            Self::Connected(graph) => is_connected(graph, test),
            Self::NoParallelEdges(graph) => {
                are_distinct(edges(graph, test).map(|(a, b)| (a.min(b), a.max(b))))
            }
            Self::Once(column, letter) => {
                let letters = column.letters(layout, test);
                letters.filter(|&other| other == letter).count() == 1
            }
            Self::Triangle { part, shortest } => is_triangle(&test[part], shortest),
        }
    }
}

fn is_in_range(index: IndexColumn, layout: &Layout, test: &Test) -> bool {
    let Some(size) = index.field.size(test) else {
        return false;
    };
    let mut tokens = index.column.tokens(layout, test);
    tokens.all(|token| index.position(token).is_some_and(|at| at < size))
}

/// Whether no number of `left` compares as `order` with its partner in `right`.
fn never(
    order: Ordering,
    left: impl Iterator<Item = i64>,
    right: impl Iterator<Item = i64>,
) -> bool {
    left.zip(right)
        .all(|(left, right)| left.cmp(&right) != order)
}

fn are_distinct<T: Ord>(mut values: impl Iterator<Item = T>) -> bool {
    let mut seen = BTreeSet::new();
    values.all(|value| seen.insert(value))
}

/// A line is measured in tokens, or in letters if every line is one word.
fn is_triangle(lines: &[Line], shortest: usize) -> bool {
    let are_words = lines.iter().all(|line| line.len() == 1)
        && lines.iter().any(|line| number(&line[0]).is_none());
    let size = |line: &Line| if are_words { line[0].len() } else { line.len() };
    let rising = shortest..shortest + lines.len();
    let falling = rising.clone().rev();
    lines.iter().map(size).eq(rising) || lines.iter().map(size).eq(falling)
}

pub fn find_rules(
    evidence: &Evidence<'_>,
    indices: &[IndexColumn],
    graphs: &[IndexColumn],
) -> Vec<Rule> {
    let mut rules = Vec::new();
    for &index in indices {
        rules.extend([Rule::InRange(index), Rule::Parents(index)]);
    }
    rules.extend(propose_for_numbers(evidence));
    rules.extend(propose_for_pairs(evidence, indices));
    rules.extend(propose_for_text(evidence));
    for &graph in graphs {
        rules.extend([Rule::Connected(graph), Rule::NoParallelEdges(graph)]);
    }
    rules.extend(propose_triangles(evidence));
    rules.retain(|&rule| evidence.always_holds(rule));
    rules
}

/// Proposes that each column is sorted, and that its values are distinct.
fn propose_for_numbers(evidence: &Evidence<'_>) -> Vec<Rule> {
    let mut rules = Vec::new();
    for numbers in evidence.number_columns() {
        rules.push(Rule::NeighboursNever(numbers.column, Less));
        rules.push(Rule::NeighboursNever(numbers.column, Greater));
        if is_distinct_by_design(evidence, numbers) {
            rules.push(Rule::Distinct(numbers.column));
        }
    }
    rules
}

/// A few values from a wide range are distinct by chance, which is no reason to keep them so.
pub fn is_distinct_by_design(evidence: &Evidence<'_>, numbers: NumberColumn) -> bool {
    let mut pairs = 0.0;
    for test in evidence.tests {
        let length = numbers.column.places(evidence.layout, test).count() as f64;
        pairs += length * (length - 1.0) / 2.0;
    }
    let possible_values = numbers.high as f64 - numbers.low as f64 + 1.0;
    pairs / possible_values >= TELLING_COLLISIONS
        && evidence.always_holds(Rule::Distinct(numbers.column))
}

/// Proposes an order between two positions on a line, or between two values on a line.
fn propose_for_pairs(evidence: &Evidence<'_>, indices: &[IndexColumn]) -> Vec<Rule> {
    let is_index = |column: Column| indices.iter().any(|index| index.column == column);
    let columns = evidence.number_columns();
    let mut rules = Vec::new();
    for (at, &NumberColumn { column: right, .. }) in columns.iter().enumerate() {
        for &NumberColumn { column: left, .. } in &columns[..at] {
            let share_a_line = left.part == right.part && left.variant == right.variant;
            if !share_a_line || is_index(left) != is_index(right) {
                continue;
            }
            rules.push(Rule::PairNever(left, right, Less));
            rules.push(Rule::PairNever(left, right, Greater));
            // Two values may differ by chance, but the ends of an edge differ by design.
            if is_index(right) {
                rules.push(Rule::PairNever(left, right, Equal));
            }
        }
    }
    rules
}

/// Proposes that each letter of the first test occurs exactly once.
fn propose_for_text(evidence: &Evidence<'_>) -> Vec<Rule> {
    let mut rules = Vec::new();
    let Some(test) = evidence.tests.first() else {
        return rules;
    };
    for (&column, kind) in evidence.kinds {
        if matches!(kind, Kind::Text { .. }) {
            let letters: BTreeSet<u8> = column.letters(evidence.layout, test).collect();
            rules.extend(letters.into_iter().map(|letter| Rule::Once(column, letter)));
        }
    }
    rules
}

fn propose_triangles(evidence: &Evidence<'_>) -> Vec<Rule> {
    let mut rules = Vec::new();
    for part in 0..evidence.layout.parts.len() {
        if evidence.tests.iter().any(|test| test[part].len() > 1) {
            rules.extend((0..=2).map(|shortest| Rule::Triangle { part, shortest }));
        }
    }
    rules
}
