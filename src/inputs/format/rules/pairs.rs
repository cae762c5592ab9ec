//! What may be true of two columns together, such as `l ≤ r`.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeSet;

use super::Rule;
use crate::inputs::format::columns::Column;
use crate::inputs::format::indices::{Evidence, IndexColumn, NumberColumn};
use crate::inputs::format::layout::{Layout, Test};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// A number never compares like this with its partner in the other column.
    Never(Ordering),
    /// Every value on the left occurs on the right.
    Among,
    Disjoint,
    /// Both hold the same values, equally often.
    Rearranged,
    /// Both are text, and hold the same letters, equally often.
    Anagrams,
}

impl Relation {
    pub fn holds(self, left: Column, right: Column, layout: &Layout, test: &Test) -> bool {
        let set = |column: Column| column.tokens(layout, test).collect::<BTreeSet<_>>();
        match self {
            Self::Never(order) => {
                let mut pairs = partners(left, right, layout, test).into_iter();
                pairs.all(|(left, right)| left.cmp(&right) != order)
            }
            Self::Among => set(left).is_subset(&set(right)),
            Self::Disjoint => set(left).is_disjoint(&set(right)),
            Self::Rearranged => {
                sorted(left.tokens(layout, test)) == sorted(right.tokens(layout, test))
            }
            Self::Anagrams => {
                sorted(left.letters(layout, test)) == sorted(right.letters(layout, test))
            }
        }
    }
}

fn sorted<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut sorted: Vec<T> = values.collect();
    sorted.sort_unstable();
    sorted
}

/// Numbers are partners if they share a line, or have the same position in two lists.
pub fn partners(left: Column, right: Column, layout: &Layout, test: &Test) -> Vec<(i64, i64)> {
    if left.part != right.part {
        let lefts = left.numbers(layout, test);
        return lefts.zip(right.numbers(layout, test)).collect();
    }
    let mut pairs = Vec::new();
    let rows = left.rows(layout, test).into_iter();
    for (lefts, rights) in rows.zip(right.rows(layout, test)) {
        // The head of a block is the partner of each of its items.
        pairs.extend(lefts.into_iter().cycle().zip(rights));
    }
    pairs
}

pub fn propose(evidence: &Evidence<'_>, indices: &[IndexColumn]) -> Vec<Rule> {
    let mut rules = Vec::new();
    let numbers = evidence.all_number_columns();
    for (at, &right) in numbers.iter().enumerate() {
        for &left in &numbers[..at] {
            let orders = orders_to_rule_out(evidence, left, right);
            let rule = |order| Rule::Pair(left.column, right.column, Relation::Never(order));
            rules.extend(orders.into_iter().map(rule));
        }
    }
    let is_position = |column: Column| {
        evidence.is_count(column) || indices.iter().any(|index| index.column == column)
    };
    for (&left, left_kind) in evidence.kinds {
        for (&right, right_kind) in evidence.kinds {
            if left == right || left_kind.is_number() != right_kind.is_number() {
                continue;
            }
            let mut relations = Vec::new();
            if !is_position(left) && !is_position(right) {
                relations.push(Relation::Among);
            }
            if left < right && !evidence.is_count(left) && !evidence.is_count(right) {
                relations.push(Relation::Rearranged);
                if is_position(left) == is_position(right) {
                    relations.push(Relation::Disjoint);
                }
                if !left_kind.is_number() {
                    relations.push(Relation::Anagrams);
                }
            }
            let rule = |relation| Rule::Pair(left, right, relation);
            rules.extend(relations.into_iter().map(rule));
        }
    }
    rules
}

fn orders_to_rule_out(
    evidence: &Evidence<'_>,
    NumberColumn { column: left, .. }: NumberColumn,
    NumberColumn { column: right, .. }: NumberColumn,
) -> Vec<Ordering> {
    let is_as_long = |test: &Test| {
        let length = |column: Column| column.places(evidence.layout, test).count();
        length(left) == length(right)
    };
    let are_partners = if left.part == right.part {
        left.variant == right.variant
    } else {
        evidence.tests.iter().all(is_as_long)
    };
    if !are_partners {
        return Vec::new();
    }
    // How near a count may come to another number is a limit.
    if evidence.is_count(left) || evidence.is_count(right) {
        return vec![Less, Greater];
    }
    vec![Less, Greater, Equal]
}
