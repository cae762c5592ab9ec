//! An input as a tree of values, which can be changed and then made to fit its format again.
//!
//! Whoever changes a value need not know what depends on it. [`Tree::rebuild`] walks the format, and
//! gives each list the length that its count now says and each value the range that it now has.
//! After a [`Cut`] it also renumbers positions, and contracts the edges of a graph. The result is
//! validated like any input, so a change that cannot be repaired just gives nothing.

use std::collections::HashSet;

use super::expr::{Expr, Interval, Slot};
use super::format::{Cell, Field, Format, Repeat, Step, Structure, StructureKind, Test};
use super::spec::VariableKind;
use super::state::{Components, MAX_VERTICES};
use super::write::Writer;

/// How many rounds and letters may be added to one input.
const MAX_GROWTH: usize = 100_000;

#[derive(Clone)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

/// A block has a node for each of its fields, repeats and alternatives, in order. A `repeat until`
/// also has one before it, for the count that the input does not state.
#[derive(Clone)]
pub enum Node {
    Value(Value),
    Repeat(Vec<Vec<Node>>),
    Branch(usize, Vec<Node>),
}

#[derive(Clone)]
pub struct Value {
    pub variable: Slot,
    /// For a text, its length.
    pub number: i128,
    pub text: Vec<u8>,
}

/// Removes some of the things that one value counts: elements, lines, letters or vertices.
#[derive(Clone, Copy)]
pub struct Cut {
    /// The position of that value among all the values.
    pub target: usize,
    pub start: usize,
    pub length: usize,
}

impl Tree {
    /// In the order of the input.
    pub fn values(&mut self) -> Vec<&mut Value> {
        let mut values = Vec::new();
        collect(&mut self.nodes, &mut values);
        values
    }

    /// The text of the input after `cut`, and its own tree, if it can be made valid.
    pub fn rebuild(mut self, format: &Format, cut: Option<Cut>) -> Option<(Vec<u8>, Self)> {
        let mut fitter = Fitter::new(format, cut);
        fitter.block(&format.steps, &mut self.nodes)?;
        if !fitter.corrections.is_empty() {
            let mut values = self.values();
            for (position, number) in fitter.corrections {
                values.get_mut(position)?.number = number;
            }
            fitter = Fitter::new(format, None);
            fitter.block(&format.steps, &mut self.nodes)?;
        }
        let input = fitter.writer.bytes;
        let tree = format.tree_of(&input)?;
        Some((input, tree))
    }
}

fn collect<'a>(nodes: &'a mut [Node], values: &mut Vec<&'a mut Value>) {
    for node in nodes {
        match node {
            Node::Value(value) => values.push(value),
            Node::Repeat(rounds) => rounds.iter_mut().for_each(|round| collect(round, values)),
            Node::Branch(_, nodes) => collect(nodes, values),
        }
    }
}

struct Fitter<'a> {
    format: &'a Format,
    writer: Writer,
    values: Vec<i128>,
    /// How many values have been passed, and the position among them of each variable's latest.
    passed: usize,
    positions: Vec<usize>,
    cut: Option<Cut>,
    /// While the value that was cut is in scope: its variable, and the indices that run up to it.
    shortened: Vec<Slot>,
    /// Earlier values that must change because of what followed: a stated total, or a count of edges.
    corrections: Vec<(usize, i128)>,
    growth: usize,
}

impl<'a> Fitter<'a> {
    fn new(format: &'a Format, cut: Option<Cut>) -> Self {
        let count = format.spec.variables.len();
        Self {
            format,
            writer: Writer::default(),
            values: vec![0; count],
            passed: 0,
            positions: vec![0; count],
            cut,
            shortened: Vec::new(),
            corrections: Vec::new(),
            growth: 0,
        }
    }

    fn block(&mut self, steps: &[Step], nodes: &mut [Node]) -> Option<()> {
        let outer_count = self.shortened.len();
        let mut nodes = nodes.iter_mut();
        for step in steps {
            match step {
                Step::Row(row) => {
                    for cell in &row.cells {
                        match cell {
                            Cell::Word(word) => self.writer.word(word),
                            Cell::Field(field) => self.field(field, nodes.next()?)?,
                        }
                    }
                    for (total, term) in &row.terms {
                        let term = term.value(&self.values)?;
                        self.values[total.variable] =
                            self.values[total.variable].checked_add(term)?;
                    }
                    if row.ends_line {
                        self.writer.end_line();
                    }
                }
                Step::Repeat(repeat) => {
                    if let Some(until) = &repeat.until {
                        self.field(&until.count, nodes.next()?)?;
                    }
                    let Node::Repeat(rounds) = nodes.next()? else {
                        return None;
                    };
                    self.repeat(repeat, rounds)?;
                }
                Step::Either(branches) => {
                    let Node::Branch(chosen, own) = nodes.next()? else {
                        return None;
                    };
                    self.block(&branches[*chosen].body, own)?;
                }
                Step::StartSum(total) => self.values[total.variable] = 0,
                Step::EndSum(slot, check) => {
                    let total = self.values[*slot];
                    let allowed = self.allowed(*slot, &check.test, Interval::OPEN);
                    if !allowed.contains(total) {
                        self.correct(check.test.expr(), total)?;
                    }
                }
            }
        }
        self.shortened.truncate(outer_count);
        Some(())
    }

    /// Has `stated` changed to `actual`, if it is just an earlier value.
    fn correct(&mut self, stated: &Expr, actual: i128) -> Option<()> {
        let Expr::Variable(slot) = stated else {
            return None;
        };
        self.corrections.push((self.positions[*slot], actual));
        Some(())
    }

    fn allowed(&self, slot: Slot, test: &Test, range: Interval) -> Interval {
        test.narrow(slot, range, &|other| Interval::point(self.values[other]))
    }

    /// The cut, if it has shortened what `depends_on` says something depends on.
    fn cut_for(&self, depends_on: &dyn Fn(Slot) -> bool) -> Option<Cut> {
        let is_affected = self.shortened.iter().any(|&slot| depends_on(slot));
        self.cut.filter(|_| is_affected)
    }

    fn field(&mut self, field: &Field, node: &mut Node) -> Option<()> {
        let Node::Value(value) = node else {
            return None;
        };
        let slot = field.variable;
        let mut allowed = field.range;
        for check in &field.checks {
            allowed = self.allowed(slot, &check.test, allowed);
        }
        for (pattern, _) in &field.patterns {
            let (shortest, longest) = pattern.lengths();
            let lengths =
                Interval::new(shortest.value(&self.values)?, longest.value(&self.values)?);
            allowed = allowed.intersection(lengths);
        }

        let mut cut = self.cut_for(&|size| field.is_bounded_by(size));
        if let Some(own) = self.cut.filter(|cut| cut.target == self.passed) {
            value.number -= own.length as i128;
            if !allowed.contains(value.number) {
                return None;
            }
            self.shortened.push(slot);
            cut = Some(own);
        } else if let Some(cut) = cut.filter(|_| field.size.is_none()) {
            value.number = renumbered(value.number, field.range.low.clamp(0, 1), cut);
        }
        value.number = allowed.clamp(value.number);

        let variable = &self.format.spec.variables[slot];
        if variable.kind == VariableKind::Text {
            let start = cut.map_or(usize::MAX, |cut| cut.start);
            resize(&mut value.text, value.number, start, &mut self.growth)?;
        }
        if variable.kind != VariableKind::Internal {
            self.writer.value(variable, value.number, &value.text);
        }
        self.values[slot] = value.number;
        self.positions[slot] = self.passed;
        self.passed += 1;
        Some(())
    }

    fn repeat(&mut self, repeat: &Repeat, rounds: &mut Vec<Vec<Node>>) -> Option<()> {
        let mut count = repeat.count.value(&self.values)?;
        let before = rounds.len();
        for &id in &repeat.structures {
            let structure = &self.format.structures[id];
            if let Some(cut) = self.cut_for(&|size| structure.size.mentions(size)) {
                self.cut_structure(structure, rounds, cut)?;
            }
        }
        if rounds.len() < before && (rounds.len() as i128) < count {
            count = rounds.len() as i128;
            self.correct(&repeat.count, count)?;
        }

        let outer_count = self.shortened.len();
        let mut start = usize::MAX;
        if let Some(cut) = self.cut_for(&|size| repeat.count.mentions(size)) {
            // Of `n` things, a list of `n - 1` is about all but the first, as one of parents is.
            let lacking = self.values[self.shortened[0]].saturating_sub(count);
            start = cut.start.saturating_sub(lacking.try_into().unwrap_or(0));
            self.shortened.extend(repeat.index);
        }
        resize(rounds, count, start, &mut self.growth)?;
        for (done, round) in rounds.iter_mut().enumerate() {
            if let Some(index) = repeat.index {
                self.values[index] = done as i128 + 1;
            }
            self.block(&repeat.body, round)?;
        }
        self.shortened.truncate(outer_count);
        if let Some(line) = repeat.last_line() {
            self.writer.word(line);
            self.writer.end_line();
        }
        Some(())
    }

    /// Drops the values of a permutation that were cut, or merges each such vertex into a neighbour.
    fn cut_structure(
        &self,
        structure: &Structure,
        rounds: &mut Vec<Vec<Node>>,
        cut: Cut,
    ) -> Option<()> {
        let is_cut = |index: usize| (cut.start..cut.start + cut.length).contains(&index);
        let size = structure.size.value(&self.values)? as usize + cut.length;
        let index_in = |round: &mut Vec<Node>, slot: Slot| {
            let index = (value_in(round, slot)?.number - structure.first) as usize;
            (index < size).then_some(index)
        };
        let [from, to] = structure.variables[..] else {
            let slot = structure.variables[0];
            rounds.retain_mut(|round| !index_in(round, slot).is_some_and(is_cut));
            return Some(());
        };
        if size > MAX_VERTICES as usize {
            return None;
        }

        // A vertex that stays is always the root of its component.
        let mut merged = Components::new(size);
        let mut kept = Vec::new();
        for mut round in rounds.drain(..) {
            let a = merged.root(index_in(&mut round, from)?);
            let b = merged.root(index_in(&mut round, to)?);
            let (root, other) = if is_cut(b) { (a, b) } else { (b, a) };
            if !is_cut(other) || !merged.attach(root, other) {
                kept.push(round);
            }
        }
        let mut seen = HashSet::new();
        for mut round in kept {
            let a = merged.root(index_in(&mut round, from)?);
            let b = merged.root(index_in(&mut round, to)?);
            let is_new = a != b && seen.insert((a.min(b) as u64) << 32 | a.max(b) as u64);
            value_in(&mut round, from)?.number = structure.first + a as i128;
            value_in(&mut round, to)?.number = structure.first + b as i128;
            if is_new || structure.kind != StructureKind::Simple {
                rounds.push(round);
            }
        }
        Some(())
    }
}

fn value_in(round: &mut [Node], slot: Slot) -> Option<&mut Value> {
    round.iter_mut().find_map(|node| match node {
        Node::Value(value) if value.variable == slot => Some(value),
        _ => None,
    })
}

/// A position after a cut, where positions count from `first`.
fn renumbered(position: i128, first: i128, cut: Cut) -> i128 {
    let start = first + cut.start as i128;
    position - (position - start).clamp(0, cut.length as i128)
}

/// Removes items from `start` on, or as near to it as there are enough. Or adds copies.
fn resize<T: Clone>(
    items: &mut Vec<T>,
    length: i128,
    start: usize,
    growth: &mut usize,
) -> Option<()> {
    let length = usize::try_from(length).ok()?;
    if let Some(extra) = items.len().checked_sub(length) {
        let start = start.min(length);
        items.drain(start..start + extra);
        return Some(());
    }
    *growth = growth.saturating_add(length);
    if items.is_empty() || *growth > MAX_GROWTH {
        return None;
    }
    for copied in 0..length - items.len() {
        items.push(items[copied].clone());
    }
    Some(())
}
