//! Recognises lines whose first token says what the others mean, such as `1 i v` and `2 l r`.
//!
//! One sign is that the first token decides the length of the line. Another is that one kind of
//! line keeps a bound which the other kinds break: `r` never exceeds the length of the array, but
//! `v` does. The edges of a small graph can look the same, so they are ruled out first.

use std::collections::BTreeMap;

use super::layout::{Field, Height, Layout, Test, Width, fields};
use crate::inputs::tokens::{Line, Token, number_at};

/// Longer lines are lists, not queries.
pub const LONGEST_QUERY: usize = 8;
const MAX_KINDS: usize = 8;
/// A first number that takes so few values is a kind, unless it seems to be a vertex.
const FEW_KINDS: usize = 4;
/// Fewer lines than this may keep a bound by chance.
const ENOUGH_LINES: usize = 20;

/// A line, with the test that it is in.
#[derive(Clone, Copy)]
struct Row<'a> {
    test: &'a Test,
    line: &'a Line,
}

/// What a number on a line may never exceed.
#[derive(Clone, Copy)]
enum Bound {
    Header(Field),
    /// The bound is the number at this index of the same line.
    SameLine(usize),
}

/// Whether the first tokens of `lines` are few, and each goes with one length.
pub fn are_tagged<'a>(mut lines: impl Iterator<Item = &'a Line>) -> bool {
    let mut lengths = BTreeMap::new();
    lines.all(|line| {
        let length = *lengths.entry(line.first()).or_insert(line.len());
        length == line.len() && (1..=LONGEST_QUERY).contains(&length) && lengths.len() <= MAX_KINDS
    })
}

/// Gives the width [`Width::Tagged`] to the parts whose queries are all of one length.
pub fn mark_queries(layout: &mut Layout, tests: &[Test]) {
    for part in 0..layout.parts.len() {
        let shape = layout.parts[part];
        let may_hold_queries = matches!(shape.height, Height::Counted(_))
            && matches!(shape.width, Width::Fixed(2..=LONGEST_QUERY));
        if !may_hold_queries {
            continue;
        }
        let mut rows = Vec::new();
        for test in tests {
            rows.extend(test[part].iter().map(|line| Row { test, line }));
        }
        let headers: Vec<Field> = fields(&layout.parts[..part]).collect();
        if are_queries(&rows, &headers) {
            layout.parts[part].width = Width::Tagged;
        }
    }
}

fn are_queries(rows: &[Row<'_>], headers: &[Field]) -> bool {
    let mut kinds = BTreeMap::<(usize, Option<&Token>), Vec<Row<'_>>>::new();
    for &row in rows {
        let kind = (row.line.len(), row.line.first());
        kinds.entry(kind).or_default().push(row);
    }
    if !(2..=MAX_KINDS).contains(&kinds.len()) || look_like_edges(rows) {
        return false;
    }
    let are_few = kinds.len() <= FEW_KINDS;
    if start_with_positions(rows, headers) {
        if !are_few {
            return false;
        }
    } else if are_few || rows.iter().all(|row| number_at(row.line, 0).is_none()) {
        return true;
    }
    kinds.iter().any(|(&(length, _), kind)| {
        kind.len() >= ENOUGH_LINES && has_own_bound(kind, length, rows, headers)
    })
}

/// The vertices of a small graph take few values too, but they come close to the graph's size.
fn start_with_positions(rows: &[Row<'_>], headers: &[Field]) -> bool {
    let highest = rows.iter().filter_map(|row| number_at(row.line, 0)).max();
    let reach = highest.map(|highest| highest.saturating_add(2));
    headers.iter().any(|&field| {
        let is_bound = rows.iter().all(|row| row.keeps(0, Bound::Header(field)));
        is_bound && rows.iter().all(|row| field.value(row.test) <= reach)
    })
}

/// The two ends of an edge are neighbours time and again, yet they are never equal.
fn look_like_edges(rows: &[Row<'_>]) -> bool {
    let gaps = || rows.iter().filter_map(|row| row.gap_of_first_two());
    gaps().all(|gap| gap > 0) && gaps().filter(|&gap| gap == 1).count() >= ENOUGH_LINES
}

/// Whether the rows of one kind keep a bound that other rows of their length break.
fn has_own_bound(kind: &[Row<'_>], length: usize, all: &[Row<'_>], headers: &[Field]) -> bool {
    let same_length = || all.iter().filter(|row| row.line.len() == length);
    let header_bounds = headers.iter().copied().map(Bound::Header);
    for bound in header_bounds.chain((1..length).map(Bound::SameLine)) {
        for index in 1..length {
            let keeps = |row: &Row<'_>| row.keeps(index, bound);
            if kind.iter().all(keeps) && !same_length().all(keeps) {
                return true;
            }
        }
    }
    false
}

impl Row<'_> {
    /// Whether the token at `index` is a number that does not exceed `bound`.
    fn keeps(self, index: usize, bound: Bound) -> bool {
        let limit = match bound {
            Bound::Header(field) => field.value(self.test),
            Bound::SameLine(other) => number_at(self.line, other),
        };
        let Some(limit) = limit else { return false };
        number_at(self.line, index).is_some_and(|value| value <= limit)
    }

    fn gap_of_first_two(self) -> Option<u64> {
        let first = number_at(self.line, 0)?;
        let second = number_at(self.line, 1)?;
        Some(first.abs_diff(second))
    }
}
