//! Finds the columns whose numbers are positions in a list, or vertices of a graph.
//!
//! Such numbers must be renumbered when an element or a vertex is dropped. They are known by
//! staying within the value of a field in every test, and by coming close to it.

use std::collections::BTreeSet;

use super::columns::Column;
use super::kinds::{Kind, Kinds};
use super::layout::{Field, Layout, Test, fields};
use super::rules::Rule;
use super::varies;
use crate::inputs::tokens::number;

/// Values are distinct by design if chance would have made at least this many pairs equal.
const TELLING_COLLISIONS: f64 = 5.0;

/// A column whose values are among the first `field` numbers, counted from `base`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IndexColumn {
    pub column: Column,
    pub field: Field,
    /// This is either 0 or 1.
    pub base: i64,
}

impl IndexColumn {
    /// The position that `token` names, counted from zero.
    pub fn position(self, token: &[u8]) -> Option<usize> {
        number(token)?.checked_sub(self.base)?.try_into().ok()
    }
}

/// What the samples have shown by the time that indices and rules are looked for.
pub struct Evidence<'a> {
    pub layout: &'a Layout,
    pub tests: &'a [Test],
    pub kinds: &'a Kinds,
    /// The kinds of the columns that all queries share.
    pub shared_kinds: Kinds,
    /// The fields that announce a size.
    pub count_fields: BTreeSet<Field>,
}

/// A column of numbers, with the least and the greatest that the generator gave it.
#[derive(Clone, Copy)]
pub struct NumberColumn {
    pub column: Column,
    pub low: i64,
    pub high: i64,
}

impl NumberColumn {
    fn of(column: Column, kind: &Kind) -> Option<Self> {
        match *kind {
            Kind::Number { low, high } => Some(Self { column, low, high }),
            Kind::Text { .. } | Kind::Other => None,
        }
    }
}

impl Evidence<'_> {
    pub fn always_holds(&self, rule: &Rule) -> bool {
        self.tests.iter().all(|test| rule.holds(self.layout, test))
    }

    pub fn all_kinds(&self) -> impl Iterator<Item = (&Column, &Kind)> {
        self.kinds.iter().chain(&self.shared_kinds)
    }

    pub fn all_number_columns(&self) -> Vec<NumberColumn> {
        let kinds = self.all_kinds();
        kinds
            .filter_map(|(&column, kind)| NumberColumn::of(column, kind))
            .collect()
    }

    /// Whether `column` announces a size.
    pub fn is_count(&self, column: Column) -> bool {
        let field = column.field(self.layout);
        column.is_block_size(self.layout)
            || field.is_some_and(|field| self.count_fields.contains(&field))
    }

    fn as_numbers(&self, column: Column) -> Option<NumberColumn> {
        NumberColumn::of(column, self.kinds.get(&column)?)
    }

    fn values(&self, field: Field) -> impl Iterator<Item = i64> {
        self.tests.iter().filter_map(move |test| field.value(test))
    }

    /// If `column` could be one end of an edge or a range, gives the other end.
    fn other_end(&self, column: Column) -> Option<NumberColumn> {
        if column.index > 1 || column.field(self.layout).is_some() {
            return None;
        }
        let index = 1 - column.index;
        self.as_numbers(Column { index, ..column })
    }
}

pub fn find_indices(evidence: &Evidence<'_>) -> Vec<IndexColumn> {
    let mut indices = Vec::new();
    for &column in evidence.kinds.keys() {
        if !evidence.is_count(column)
            && let Some(numbers) = evidence.as_numbers(column)
            && let Some(index) = find_index(evidence, numbers, &indices)
        {
            indices.push(index);
        }
    }
    indices
}

fn find_index(
    evidence: &Evidence<'_>,
    numbers: NumberColumn,
    earlier: &[IndexColumn],
) -> Option<IndexColumn> {
    let column = numbers.column;
    let bases = likely_bases(evidence, numbers, earlier);
    let mut plausible = Vec::new();
    for field in fields(&evidence.layout.parts[..=column.part]) {
        for base in bases {
            let index = IndexColumn {
                column,
                field,
                base,
            };
            if evidence.always_holds(&Rule::InRange(index))
                && is_plausible(evidence, index, numbers)
            {
                plausible.push(index);
            }
        }
    }
    // The tightest bound is the likeliest.
    let total_size =
        |index: &IndexColumn| evidence.values(index.field).map(i128::from).sum::<i128>();
    plausible.into_iter().min_by_key(total_size)
}

/// The numbers that the column may count from, the likelier first.
fn likely_bases(
    evidence: &Evidence<'_>,
    numbers: NumberColumn,
    earlier: &[IndexColumn],
) -> [i64; 2] {
    let own_base = numbers.low.clamp(0, 1);
    // The right end of a range may never be 0, though the left end is.
    let other_end = evidence.other_end(numbers.column);
    let neighbour_counts_from_zero = other_end.is_some_and(|other| other.low == 0)
        || earlier
            .iter()
            .any(|index| index.base == 0 && index.column.part == numbers.column.part);
    let first = if neighbour_counts_from_zero {
        0
    } else {
        own_base
    };
    [first, own_base]
}

/// Whether it is more than chance that the numbers stay within the field of `index`.
fn is_plausible(evidence: &Evidence<'_>, index: IndexColumn, numbers: NumberColumn) -> bool {
    if let Some(own) = index.column.field(evidence.layout) {
        // A number in a header, such as `k` in `n k`, is bounded by a count or an earlier field.
        let may_bound = evidence.count_fields.contains(&index.field) || index.field < own;
        return own != index.field && may_bound;
    }
    let least_size = evidence.values(index.field).min().unwrap_or_default();
    // Positions start near the beginning.
    if numbers.low > least_size / 4 + 3 {
        return false;
    }
    let highest = highest_of_both_ends(evidence, numbers, index.field);
    let comes_close = highest.saturating_add(2 + least_size / 100) >= least_size;
    let is_in_record = index.column.is_in_record(evidence.layout);
    if varies(evidence.values(index.field)) {
        return highest >= least_size || (is_in_record && comes_close);
    }
    // Values up to 200 in a list of 200 are most often just values, so a second sign is needed.
    comes_close
        && (is_in_record
            || is_distinct_by_design(evidence, numbers)
            || evidence.always_holds(&Rule::parents(index)))
}

/// A few values from a wide range are distinct by chance, which says nothing of what they are.
pub fn is_distinct_by_design(evidence: &Evidence<'_>, numbers: NumberColumn) -> bool {
    let mut pairs = 0.0;
    for test in evidence.tests {
        let length = numbers.column.places(evidence.layout, test).count() as f64;
        pairs += length * (length - 1.0) / 2.0;
    }
    let possible_values = numbers.high as f64 - numbers.low as f64 + 1.0;
    pairs / possible_values >= TELLING_COLLISIONS
        && evidence.always_holds(&Rule::distinct(numbers.column))
}

/// One end of an edge may never be the last vertex, though the other end is.
fn highest_of_both_ends(evidence: &Evidence<'_>, numbers: NumberColumn, size: Field) -> i64 {
    if let Some(other) = evidence.other_end(numbers.column)
        && evidence.values(size).any(|size| other.high <= size)
    {
        return numbers.high.max(other.high);
    }
    numbers.high
}
