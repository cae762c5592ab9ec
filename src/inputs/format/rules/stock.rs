//! Queries that are valid only after others, as a `pop` needs a `push`.

use std::collections::{BTreeMap, BTreeSet};

use super::Rule;
use crate::inputs::format::columns::{Column, Variant};
use crate::inputs::format::indices::Evidence;
use crate::inputs::format::layout::{Field, Layout, Test, Width, fields};
use crate::inputs::tokens::{Token, number_at};

/// Only so many of the first fields are tried as the size at the start.
const MAX_STARTS: usize = 3;

/// Each kind of query adds one item, takes one or neither, and one kind needs enough of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Stock {
    part: usize,
    start: Option<Field>,
    changes: Vec<(Variant, i64)>,
    needer: Variant,
    /// The token that says how many items are needed. With none, it is one.
    amount_at: Option<usize>,
    /// How many more there must be.
    spare: i64,
}

impl Stock {
    pub fn holds(&self, test: &Test) -> bool {
        self.spares(test).all(|spare| spare >= self.spare)
    }

    /// How many items are to spare at each query that needs some.
    fn spares(&self, test: &Test) -> impl Iterator<Item = i64> {
        let mut size = self.start.and_then(|field| field.value(test)).unwrap_or(0);
        test[self.part].iter().filter_map(move |line| {
            let variant = Variant::of(line, Width::Tagged);
            let before = size;
            let change = self.changes.iter().find(|(other, _)| *other == variant);
            size = size.saturating_add(change.map_or(0, |(_, change)| *change));
            let amount = self.amount_at.map_or(Some(1), |at| number_at(line, at))?;
            (variant == self.needer).then(|| before.saturating_sub(amount))
        })
    }
}

/// The parts that hold queries, each with its kinds.
fn query_parts(evidence: &Evidence<'_>) -> Vec<(usize, Vec<Variant>)> {
    let mut parts = Vec::new();
    for (part, shape) in evidence.layout.parts.iter().enumerate() {
        if shape.width == Width::Tagged && shape.has_many_lines() {
            let lines = evidence.tests.iter().flat_map(|test| &test[part]);
            let variants: BTreeSet<_> = lines.map(|line| Variant::of(line, shape.width)).collect();
            parts.push((part, variants.into_iter().collect()));
        }
    }
    parts
}

pub fn find(evidence: &Evidence<'_>) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (part, variants) in query_parts(evidence) {
        let all_changes = all_changes(&variants);
        let starts = fields(&evidence.layout.parts[..part]).take(MAX_STARTS);
        for start in starts.map(Some).chain([None]) {
            for &needer in &variants {
                for amount_at in (1..needer.length).map(Some).chain([None]) {
                    let stock = Stock {
                        part,
                        start,
                        changes: Vec::new(),
                        needer,
                        amount_at,
                        // A position may be one past the end.
                        spare: if amount_at.is_some() { -1 } else { 0 },
                    };
                    rules.extend(tightest(stock, &all_changes, evidence.tests));
                }
            }
        }
    }
    rules
}

/// Every way to give each kind of query a change of -1, 0 or 1, the lowest in total first.
fn all_changes(variants: &[Variant]) -> Vec<Vec<(Variant, i64)>> {
    let mut all = vec![Vec::new()];
    for &variant in variants {
        let extended =
            |start: &Vec<_>| [-1, 0, 1].map(|it| [&start[..], &[(variant, it)]].concat());
        all = all.iter().flat_map(extended).collect();
    }
    all.sort_by_key(|changes| changes.iter().map(|(_, change)| change).sum::<i64>());
    all
}

/// The rules like `stock` that hold with little to spare, and that follow from no other.
fn tightest(mut stock: Stock, all_changes: &[Vec<(Variant, i64)>], tests: &[Test]) -> Vec<Rule> {
    let mut rules = Vec::new();
    let mut holding: Vec<&[(Variant, i64)]> = Vec::new();
    for changes in all_changes {
        let implies =
            |known: &&[(Variant, i64)]| known.iter().zip(changes).all(|(a, b)| a.1 <= b.1);
        if holding.iter().any(implies) {
            continue;
        }
        stock.changes.clone_from(changes);
        if !tests.iter().all(|test| stock.holds(test)) {
            continue;
        }
        holding.push(changes);
        let least = tests.iter().flat_map(|test| stock.spares(test)).min();
        let is_bound = changes.iter().any(|(_, change)| *change != 0);
        if let Some(spare @ ..=1) = least.filter(|_| is_bound) {
            let stock = stock.clone();
            rules.push(Rule::Stock(Stock { spare, ..stock }));
        }
    }
    rules
}

/// Queries add and take values, and one kind needs its own value to be there, or not to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Membership {
    part: usize,
    /// The values that are there at the start.
    start: Option<Column>,
    adder: Variant,
    taker: Option<Variant>,
    needer: Variant,
    /// How many tokens after the first make a value.
    width: usize,
    needs_presence: bool,
}

impl Membership {
    pub fn holds(&self, layout: &Layout, test: &Test) -> bool {
        let mut counts = BTreeMap::<&[Token], usize>::new();
        for token in self.start.iter().flat_map(|it| it.tokens(layout, test)) {
            *counts.entry(std::slice::from_ref(token)).or_default() += 1;
        }
        for line in &test[self.part] {
            let Some(value) = line.get(1..=self.width) else {
                continue;
            };
            let variant = Variant::of(line, Width::Tagged);
            let count = counts.entry(value).or_default();
            if variant == self.needer && (*count > 0) != self.needs_presence {
                return false;
            }
            if variant == self.adder {
                *count += 1;
            } else if Some(variant) == self.taker {
                *count = count.saturating_sub(1);
            }
        }
        true
    }
}

pub fn propose_memberships(evidence: &Evidence<'_>) -> Vec<Rule> {
    let layout = evidence.layout;
    let mut rules = Vec::new();
    for (part, mut variants) in query_parts(evidence) {
        variants.retain(|variant| variant.length > 1);
        let columns = evidence.kinds.keys().copied();
        let lists = columns
            .filter(|it| it.part < part && !it.is_in_record(layout) && it.field(layout).is_none());
        for start in lists.map(Some).chain([None]) {
            for &adder in &variants {
                let takers = variants.iter().copied().filter(|&other| other != adder);
                for taker in takers.map(Some).chain([None]) {
                    for &needer in &variants {
                        let shortest = adder
                            .length
                            .min(needer.length)
                            .min(taker.unwrap_or(adder).length);
                        rules.push(Rule::Membership(Membership {
                            part,
                            start,
                            adder,
                            taker,
                            needer,
                            width: if start.is_some() { 1 } else { shortest - 1 },
                            needs_presence: needer != adder,
                        }));
                    }
                }
            }
        }
    }
    rules
}
