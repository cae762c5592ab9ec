//! Constraints that every generated test obeys. They stand in for a validator, and they tell
//! which numbers are positions or vertices.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::{BTreeMap, BTreeSet};

use super::columns::{Column, Kind, varies};
use super::layout::{Field, Height, Layout, Line, Test, Width, fields, number};

/// The values of `column` are among the first `field` numbers from `base`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Index {
    pub column: Column,
    pub field: Field,
    pub base: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Index(Index),
    /// Two numbers on one line never compare like this.
    Pair(Column, Column, Ordering),
    /// A number and the next never compare like this.
    Neighbours(Column, Ordering),
    Distinct(Column),
    /// A list of parents, each before its child.
    Parents(Index),
    /// The first two columns are the ends of edges.
    Connected(Index),
    NoParallelEdges(Index),
    /// A letter, such as the start of a maze, that occurs exactly once.
    Once(Column, u8),
    /// The lines of a part form a triangle: their sizes count up from this one, or down to it.
    Triangle(usize, usize),
}

impl Index {
    pub fn position(self, token: &[u8]) -> Option<usize> {
        number(token)?.checked_sub(self.base)?.try_into().ok()
    }

    pub fn edges(self, test: &Test) -> impl Iterator<Item = (usize, usize)> {
        let lines = test[self.column.part].iter();
        lines.filter_map(move |line| {
            self.position(line.first()?)
                .zip(self.position(line.get(1)?))
        })
    }
}

/// For each of `size` vertices, the lowest that `edges` join it to.
pub fn components(size: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..size).collect();
    for (a, b) in edges.filter(|&(a, b)| a.max(b) < size) {
        let [a, b] = [a, b].map(|mut vertex| {
            while parents[vertex] != vertex {
                parents[vertex] = parents[parents[vertex]];
                vertex = parents[vertex];
            }
            vertex
        });
        parents[a.max(b)] = a.min(b);
    }
    for vertex in 0..size {
        parents[vertex] = parents[parents[vertex]];
    }
    parents
}

impl Rule {
    pub fn holds(self, layout: &Layout, test: &Test) -> bool {
        let numbers = |column: Column| column.numbers(layout, test);
        match self {
            Self::Index(index) => index.field.size(test).is_some_and(|size| {
                index
                    .column
                    .tokens(layout, test)
                    .all(|token| index.position(token).is_some_and(|at| at < size))
            }),
            Self::Pair(a, b, never) => numbers(a).zip(numbers(b)).all(|(a, b)| a.cmp(&b) != never),
            Self::Neighbours(all, never) => numbers(all)
                .zip(numbers(all).skip(1))
                .all(|(a, b)| a.cmp(&b) != never),
            Self::Distinct(column) => are_distinct(numbers(column)),
            Self::Parents(index) => numbers(index.column)
                .zip(index.base..)
                .all(|(parent, most)| parent <= most),
            Self::Connected(index) => index.field.size(test).is_some_and(|size| {
                size <= test[index.column.part].len() + 1
                    && components(size, index.edges(test))
                        .iter()
                        .all(|&root| root == 0)
            }),
            Self::NoParallelEdges(index) => {
                are_distinct(index.edges(test).map(|(a, b)| (a.min(b), a.max(b))))
            }
            Self::Triangle(part, shortest) => {
                let (sizes, steps) = (|| sizes(&test[part]), shortest..shortest + test[part].len());
                sizes().eq(steps.clone()) || sizes().eq(steps.rev())
            }
            Self::Once(column, letter) => {
                column
                    .tokens(layout, test)
                    .flat_map(|token| token.iter())
                    .filter(|&&byte| byte == letter)
                    .count()
                    == 1
            }
        }
    }
}

/// In tokens, or in letters if every line is one word.
fn sizes(lines: &[Line]) -> impl Iterator<Item = usize> {
    let are_words = lines.iter().all(|line| line.len() == 1)
        && lines.iter().any(|line| number(&line[0]).is_none());
    lines
        .iter()
        .map(move |line| if are_words { line[0].len() } else { line.len() })
}

fn are_distinct<T: Ord>(mut values: impl Iterator<Item = T>) -> bool {
    let mut seen = BTreeSet::new();
    values.all(|value| seen.insert(value))
}

/// The columns that begin an edge list.
pub fn graphs(layout: &Layout, indices: &[Index]) -> Vec<Index> {
    let is_graph = |first: &&Index| {
        let Column { part, index, .. } = first.column;
        let second = Column {
            index: 1,
            ..first.column
        };
        index == 0
            && layout.parts[part].height != Height::One
            && indices
                .iter()
                .any(|other| (other.column, other.field) == (second, first.field))
    };
    indices.iter().filter(is_graph).copied().collect()
}

/// `counts` are the fields that announce a size.
pub fn learn(
    layout: &Layout,
    tests: &[Test],
    kinds: &BTreeMap<Column, Kind>,
    counts: &BTreeSet<Field>,
) -> (Vec<Rule>, Vec<Index>) {
    let always = |rule: &Rule| tests.iter().all(|test| rule.holds(layout, test));
    let (mut rules, mut indices, mut numeric) = (Vec::new(), Vec::new(), Vec::<Column>::new());
    for (&column, kind) in kinds {
        let (shape, own) = (layout.parts[column.part], column.field(layout));
        let (low, high) = match *kind {
            Kind::Number { .. } if own.is_some_and(|field| counts.contains(&field)) => continue,
            Kind::Number { low, high } => (low, high),
            Kind::Text { .. } => {
                let first = tests
                    .iter()
                    .take(1)
                    .flat_map(|test| column.tokens(layout, test));
                let letters: BTreeSet<u8> = first.flat_map(|token| token.iter().copied()).collect();
                rules.extend(letters.into_iter().map(|letter| Rule::Once(column, letter)));
                continue;
            }
            Kind::Other => continue,
        };
        let lengths = || {
            tests
                .iter()
                .map(|test| column.places(layout, test).count() as f64)
        };
        // Few values from a wide range are distinct by chance.
        let collisions =
            lengths().map(|n| n * (n - 1.0) / 2.0).sum::<f64>() / (high as f64 - low as f64 + 1.0);
        let is_distinct = collisions >= 5.0 && always(&Rule::Distinct(column));
        rules.extend(is_distinct.then_some(Rule::Distinct(column)));
        rules.extend([Less, Greater].map(|never| Rule::Neighbours(column, never)));

        let is_record = matches!(
            shape.width,
            Width::Fixed(2..) | Width::Ragged | Width::Tagged
        );
        // One end of an edge may never be the first or the last vertex, though the other is.
        let other_end = kinds
            .get(&Column {
                index: column.index ^ 1,
                ..column
            })
            .filter(|_| own.is_none() && column.index < 2);
        let is_likely = |index: &Index| {
            let sizes = || tests.iter().filter_map(|test| index.field.value(test));
            let least = sizes().min().unwrap_or_default();
            let high = match other_end {
                Some(&Kind::Number { high: other, .. }) if Some(other) <= sizes().max() => {
                    high.max(other)
                }
                _ => high,
            };
            let is_near = high.saturating_add(2 + least / 100) >= least;
            match own {
                Some(own) => {
                    own != index.field && (counts.contains(&index.field) || index.field < own)
                }
                None if varies(sizes()) => high >= least || (is_record && is_near),
                // Values up to 200 in a list of 200 are most often just values.
                None => is_near && (is_record || is_distinct || always(&Rule::Parents(*index))),
            }
        };
        // Likewise the right end of a range may never be 0, though the left one is.
        let counts_from_0 = matches!(other_end, Some(Kind::Number { low: 0, .. }))
            || indices
                .iter()
                .any(|index: &Index| index.base == 0 && index.column.part == column.part);
        let bases = [
            if counts_from_0 { 0 } else { low.clamp(0, 1) },
            low.clamp(0, 1),
        ];
        let candidates = fields(&layout.parts[..=column.part]).flat_map(|field| {
            bases.map(|base| Index {
                column,
                field,
                base,
            })
        });
        // The tightest bound is the likeliest.
        let slack = |index: &Index| {
            tests
                .iter()
                .filter_map(|test| index.field.value(test))
                .map(i128::from)
                .sum::<i128>()
        };
        let found = candidates
            .filter(|index| always(&Rule::Index(*index)) && is_likely(index))
            .min_by_key(slack);
        indices.extend(found);
        rules.extend(
            found
                .into_iter()
                .flat_map(|index| [Rule::Index(index), Rule::Parents(index)]),
        );

        let siblings = numeric
            .iter()
            .filter(|other| (other.part, other.variant) == (column.part, column.variant));
        let is_index = |other: Column| indices.iter().any(|index| index.column == other);
        for &other in siblings.filter(|&&other| is_index(other) == found.is_some()) {
            let nevers = if found.is_some() {
                &[Less, Greater, Equal][..]
            } else {
                &[Less, Greater]
            };
            rules.extend(nevers.iter().map(|&never| Rule::Pair(other, column, never)));
        }
        numeric.push(column);
    }
    rules.extend(
        graphs(layout, &indices)
            .into_iter()
            .flat_map(|at| [Rule::Connected(at), Rule::NoParallelEdges(at)]),
    );
    let tall =
        (0..layout.parts.len()).filter(|&part| tests.iter().any(|test| test[part].len() > 1));
    rules.extend(tall.flat_map(|part| (0..=2).map(move |shortest| Rule::Triangle(part, shortest))));
    rules.retain(always);
    (rules, indices)
}
