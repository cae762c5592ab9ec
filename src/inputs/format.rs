//! A spec in the form that is run: its layout, with each constraint at the place that checks it.
//!
//! Validating, generating, shrinking and exporting all walk these [`Step`]s from first to last. A
//! value is never kept beyond the block that it is read in, which is what lets an input stream by.
//! [`attach`](super::attach) puts the constraints in, and [`lookahead`](super::lookahead) adds
//! the fields that only the generator needs.

use super::expr::Operator::{Add, Subtract};
use super::expr::{Expr, Interval, Slot};
use super::pattern::Pattern;
use super::spec::{Bound, Spec};
use super::{attach, lookahead};
use crate::model::Result;

/// What the inputs of some of a spec's groups must be like.
pub struct Format {
    pub spec: Spec,
    pub steps: Vec<Step>,
    pub structures: Vec<Structure>,
    pub(super) groups: Vec<usize>,
    /// For each variable, an interval that holds all the values that it can have.
    pub(super) ranges: Vec<Interval>,
}

#[derive(Clone)]
pub enum Step {
    Row(Row),
    Repeat(Repeat),
    Either(Vec<Branch>),
    /// A sum starts from zero.
    StartSum(Total),
    /// A sum is complete, and is checked.
    EndSum(Slot, Check),
}

/// Words and single values that follow each other on a line.
#[derive(Clone, Default)]
pub struct Row {
    pub cells: Vec<Cell>,
    /// A list lies between two rows of the same line.
    pub ends_line: bool,
    /// The structures that its values become part of, in the order in which to try them.
    pub structures: Vec<usize>,
    /// What it adds to sums.
    pub terms: Vec<(Total, Expr)>,
}

#[derive(Clone)]
pub enum Cell {
    Word(Vec<u8>),
    Field(Field),
}

/// One place at which a variable gets a value.
#[derive(Clone)]
pub struct Field {
    pub variable: Slot,
    pub checks: Vec<Check>,
    /// How many of those come first that compare the variable with a constant, wherever it stands.
    pub(super) fixed_count: usize,
    /// A text must match all of these. Each comes with the index of its constraint.
    pub patterns: Vec<(Pattern, usize)>,
    /// The values that can be part of a valid input lie in this interval.
    pub range: Interval,
    /// They also pass these tests, which depend on earlier values.
    pub(super) limits: Vec<Test>,
    /// If it decides how long the input is, the number of things that it stands for.
    pub(super) size: Option<Expr>,
}

#[derive(Clone)]
pub struct Check {
    pub test: Test,
    /// Its index among the spec's constraints.
    pub constraint: usize,
    /// The id of the [`Bound`] that it is, if it is one.
    pub(super) bound: Option<usize>,
}

/// What a value must satisfy. The last two mention the value's own variable.
#[derive(Clone, PartialEq)]
pub enum Test {
    AtLeast(Expr),
    AtMost(Expr),
    NotNegative(Expr),
    NotZero(Expr),
}

/// A `repeat`, or a list.
#[derive(Clone)]
pub struct Repeat {
    /// With `until`, this is a variable that the input does not state.
    pub count: Expr,
    pub until: Option<Box<Until>>,
    pub index: Option<Slot>,
    pub body: Vec<Step>,
    /// The structures that its rounds make up.
    pub structures: Vec<usize>,
    /// For each sum that its rounds add to, the room, and the least that one round takes of it.
    pub(super) shares: Vec<(Slot, i128)>,
}

#[derive(Clone)]
pub struct Until {
    /// The line that follows the last round. With none, the file ends there.
    pub line: Option<Vec<u8>>,
    pub(super) count: Field,
}

#[derive(Clone)]
pub struct Branch {
    /// The first word of its body, by which it is told from the others.
    pub word: Vec<u8>,
    pub body: Vec<Step>,
    /// It can be completed only if none of these is negative.
    pub(super) guards: Vec<Expr>,
}

/// A sum that is compared with a limit.
#[derive(Clone)]
pub struct Total {
    pub variable: Slot,
    /// The generator keeps here how much of the limit is left.
    pub(super) room: Slot,
    /// It is -1 for a lower limit, which is an upper limit on the negated terms.
    pub(super) sign: i128,
    /// The limit, times the sign.
    pub(super) limit: Expr,
    pub(super) constraint: usize,
}

/// A constraint on all the rounds of one repeat together.
#[derive(Clone)]
pub struct Structure {
    pub kind: StructureKind,
    pub variables: Vec<Slot>,
    /// How many vertices a graph has, or how many values a permutation.
    pub size: Expr,
    /// The number of the first of those.
    pub first: i128,
    pub constraint: usize,
    /// For each of its variables, bounds that hold in every round.
    pub(super) bounds: Vec<(Expr, Expr)>,
}

/// A row that one structure refuses may already be part of an earlier one. In this order, that can
/// only make the earlier one refuse more, so the generator may try another row in its place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StructureKind {
    Sorted,
    /// Both sorted and distinct, which takes no memory to check.
    Increasing,
    Distinct,
    Permutation,
    Simple,
    Tree,
    Connected,
}

impl StructureKind {
    pub fn is_graph(self) -> bool {
        self >= Self::Simple
    }
}

impl Spec {
    /// The format of an input that is in all of `groups`.
    pub fn format(&self, groups: &[usize]) -> Result<Format> {
        let mut format = Format {
            spec: self.clone(),
            steps: Vec::new(),
            structures: Vec::new(),
            groups: groups.to_vec(),
            ranges: Vec::new(),
        };
        attach::constraints(&mut format)?;
        lookahead::add(&mut format)?;
        Ok(format)
    }
}

impl Format {
    /// All of its fields, in the order of the layout.
    pub(super) fn fields(&self) -> Vec<&Field> {
        fields_in(&self.steps)
    }

    pub(super) fn structures_of(&self, ids: &[usize]) -> Vec<&Structure> {
        ids.iter().map(|&id| &self.structures[id]).collect()
    }

    pub(super) fn applies(&self, constraint: usize) -> bool {
        let group = self.spec.constraints[constraint].group;
        group.is_none_or(|group| self.groups.contains(&group))
    }

    /// Whether the variable decides how long the input is.
    pub(super) fn is_size(&self, slot: Slot) -> bool {
        let mut fields = self.fields().into_iter();
        fields.any(|field| field.variable == slot && field.size.is_some())
    }
}

/// All of `steps`, each followed by those within it.
pub(super) fn flatten(steps: &[Step]) -> Vec<&Step> {
    let mut all = Vec::new();
    for step in steps {
        all.push(step);
        match step {
            Step::Repeat(repeat) => all.extend(flatten(&repeat.body)),
            Step::Either(branches) => all.extend(branches.iter().flat_map(|it| flatten(&it.body))),
            _ => {}
        }
    }
    all
}

pub(super) fn fields_in(steps: &[Step]) -> Vec<&Field> {
    let mut fields = Vec::new();
    for step in flatten(steps) {
        match step {
            Step::Row(row) => fields.extend(row.fields()),
            Step::Repeat(repeat) => fields.extend(repeat.until.iter().map(|until| &until.count)),
            _ => {}
        }
    }
    fields
}

impl Row {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.cells.iter().filter_map(|cell| match cell {
            Cell::Field(field) => Some(field),
            Cell::Word(_) => None,
        })
    }

    pub(super) fn fields_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Field> {
        self.cells.iter_mut().filter_map(|cell| match cell {
            Cell::Field(field) => Some(field),
            Cell::Word(_) => None,
        })
    }
}

impl Field {
    pub(super) fn new(variable: Slot) -> Self {
        Self {
            variable,
            checks: Vec::new(),
            fixed_count: 0,
            patterns: Vec::new(),
            range: Interval::OPEN,
            limits: Vec::new(),
            size: None,
        }
    }

    /// Whether an upper bound on it depends on `slot`, as that of a position does on a length.
    pub(super) fn is_bounded_by(&self, slot: Slot) -> bool {
        let mut limits = self.limits.iter();
        limits.any(|test| matches!(test, Test::AtMost(bound) if bound.mentions(slot)))
    }
}

impl Repeat {
    /// The line that ends a `repeat until`.
    pub(super) fn last_line(&self) -> Option<&[u8]> {
        self.until.as_ref()?.line.as_deref()
    }

    pub(super) fn new(count: Expr, until: Option<Box<Until>>) -> Self {
        Self {
            count,
            until,
            index: None,
            body: Vec::new(),
            structures: Vec::new(),
            shares: Vec::new(),
        }
    }
}

impl Check {
    pub(super) fn new(test: Test, constraint: usize, bound: Option<&Bound>) -> Self {
        Self {
            test,
            constraint,
            bound: bound.map(|bound| bound.id),
        }
    }
}

impl Test {
    /// `left <= right` as a test of the variable `slot`, which is put alone on one side if sums
    /// and differences are all that stands in the way.
    pub(super) fn solve(slot: Slot, left: &Expr, right: &Expr) -> Self {
        let is_on_left = left.mentions(slot);
        let (own, other) = if is_on_left {
            (left, right)
        } else {
            (right, left)
        };
        let unsolved = || Self::NotNegative(right.clone() - left.clone());
        if other.mentions(slot) {
            return unsolved();
        }
        let other = other.clone();
        let Expr::Binary(operator, operands) = own else {
            return if is_on_left {
                Self::AtMost(other)
            } else {
                Self::AtLeast(other)
            };
        };
        let [a, b] = &**operands;
        let (inner, moved, keeps_side) = match (operator, a.mentions(slot), b.mentions(slot)) {
            (Add, true, false) => (a, other - b.clone(), true),
            (Add, false, true) => (b, other - a.clone(), true),
            (Subtract, true, false) => (a, other + b.clone(), true),
            (Subtract, false, true) => (b, a.clone() - other, false),
            _ => return unsolved(),
        };
        if is_on_left == keeps_side {
            Self::solve(slot, inner, &moved)
        } else {
            Self::solve(slot, &moved, inner)
        }
    }

    pub(super) fn is_solved(&self) -> bool {
        matches!(self, Self::AtLeast(_) | Self::AtMost(_))
    }

    pub(super) fn is_constant(&self) -> bool {
        self.is_solved() && matches!(self.expr(), Expr::Number(_))
    }

    pub fn expr(&self) -> &Expr {
        let (Self::AtLeast(expr)
        | Self::AtMost(expr)
        | Self::NotNegative(expr)
        | Self::NotZero(expr)) = self;
        expr
    }

    /// The part of `range` in which the variable `slot` may pass, given the ranges of the others.
    pub(super) fn narrow(
        &self,
        slot: Slot,
        range: Interval,
        range_of: &dyn Fn(Slot) -> Interval,
    ) -> Interval {
        let with = |part: Interval| {
            let range_of = |other| if other == slot { part } else { range_of(other) };
            self.expr().range(&range_of)
        };
        match self {
            Self::AtLeast(_) => Interval::new(range.low.max(with(range).low), range.high),
            Self::AtMost(_) => Interval::new(range.low, range.high.min(with(range).high)),
            Self::NotNegative(_) => range.shave(&|part| with(part).high >= 0),
            Self::NotZero(_) => range.shave(&|part| with(part) != Interval::point(0)),
        }
    }
}
