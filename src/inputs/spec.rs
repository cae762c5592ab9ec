//! A spec as it was written: its variables, the layout of the input, and its constraints.
//!
//! The layout is already in the form that is run, a list of [`Step`]s. But the constraints are
//! still apart from it, because which of them apply depends on a case's groups.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::expr::{Expr, Slot};
use super::format::{Step, Structure};
use super::parse;
use super::pattern::Pattern;
use crate::fs::file;
use crate::model::units::KIB;
use crate::model::{Case, Error, Result};
use crate::text;

pub const MAX_SPEC_BYTES: u64 = 64 * KIB;

#[derive(Clone)]
pub struct Spec {
    pub source: Arc<SpecSource>,
    pub variables: Vec<Variable>,
    pub(super) layout: Vec<Step>,
    pub constraints: Vec<Constraint>,
    /// The names in its headings, such as `[small]`.
    pub groups: Vec<String>,
    /// How many of its comparisons are bounds that a case can reach.
    pub(super) bound_count: usize,
}

/// Some text in the spec's language, and what to call it in a message.
#[derive(Hash)]
pub struct SpecSource {
    pub name: String,
    pub text: String,
}

/// One name. It may stand in several places, as in two alternatives, with the same constraints.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub kind: VariableKind,
    /// How many digits it may have after the point. Its value is held in units of the last one.
    pub decimals: u32,
    /// Whether it must have all of those digits.
    pub has_all_decimals: bool,
    /// Where the spec first names it.
    pub(super) span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum VariableKind {
    Number,
    /// Its value is its length in bytes.
    Text,
    /// The `i` of `repeat n as i`, which counts from 1.
    Index,
    /// The total so far of a `sum` or a `count`.
    Total,
    /// What only the generator needs: how often to repeat up to an end, or the room left in a sum.
    Internal,
}

/// One statement among the constraints.
#[derive(Clone)]
pub struct Constraint {
    pub(super) source: Arc<SpecSource>,
    pub(super) span: Range<usize>,
    /// With none, it holds for every input.
    pub(super) group: Option<usize>,
    pub(super) rules: Vec<Rule>,
}

/// One thing that a constraint demands. A chain such as `1 <= l, r <= n` demands several.
#[derive(Clone)]
pub(super) enum Rule {
    Compare(Comparison),
    /// A comparison of a total with a limit.
    Sum(Sum, Comparison),
    Matches(Slot, Pattern),
    /// A permutation has no size yet, since that is the count of the repeat around it.
    Structure(Structure),
}

/// `left <= right`, or else `left != right`.
#[derive(Clone)]
pub(super) struct Comparison {
    pub left: Expr,
    pub right: Expr,
    pub is_unequal: bool,
    /// The variables of its chain that lie between its sides, as `r` does for `l <= n` in
    /// `l <= r <= n`. With some, it stands in for the chain wherever those are absent.
    pub skipped: Vec<Slot>,
    pub bound: Option<Bound>,
}

/// A comparison that some case should meet with equality.
#[derive(Clone)]
pub struct Bound {
    pub(super) id: usize,
    /// The equality, as in `n = 2*10^5`.
    pub text: String,
    /// The variables that decide whether it is met.
    pub(super) variables: Vec<Slot>,
}

#[derive(Clone)]
pub(super) struct Sum {
    pub term: Expr,
    /// The term is added each time that the last of these is read.
    pub variables: Vec<Slot>,
    pub total: Slot,
    pub room: Slot,
}

impl Spec {
    /// It is an error if the spec has a mistake, or plainly allows no input, in any of its groups.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(text::path(path), file::read_text(path, MAX_SPEC_BYTES)?)
    }

    pub fn parse(name: String, text: String) -> Result<Self> {
        let spec = parse::spec(Arc::new(SpecSource { name, text }))?;
        spec.format(&[])?;
        for group in 0..spec.groups.len() {
            spec.format(&[group])?;
        }
        Ok(spec)
    }

    /// The same spec with further constraints. `name` says where they come from.
    pub fn with_constraints(&self, name: &str, constraints: &str) -> Result<Self> {
        let source = SpecSource {
            name: name.to_owned(),
            text: constraints.to_owned(),
        };
        parse::further(self.clone(), Arc::new(source))
    }

    /// The groups that `case` is in: those that are folders above it, or its subtask.
    pub fn groups_of(&self, case: &Case) -> Vec<usize> {
        let subtask = case.options.as_ref().and_then(|it| it.group.as_ref());
        // A Kattis package keeps its groups in this folder.
        let secret = case.name.strip_prefix("secret/").unwrap_or(&case.name);
        let mut groups = Vec::new();
        for (index, group) in self.groups.iter().enumerate() {
            let is_folder = text::is_under(&case.name, group) || text::is_under(secret, group);
            if is_folder || subtask == Some(group) {
                groups.push(index);
            }
        }
        groups
    }
}

impl SpecSource {
    pub(super) fn error(&self, span: Range<usize>, message: &str) -> Error {
        Error::Invalid(text::annotated(&self.name, &self.text, span, message))
    }
}

impl Variable {
    pub(super) fn new(name: String, kind: VariableKind, span: Range<usize>) -> Self {
        Self {
            name,
            kind,
            decimals: 0,
            has_all_decimals: false,
            span,
        }
    }

    /// How a constraint names its value.
    pub fn quantity(&self) -> String {
        match self.kind {
            VariableKind::Text => format!("len({})", self.name),
            _ => self.name.clone(),
        }
    }

    /// A value of this variable, as an input would have it.
    pub fn show(&self, value: i128) -> String {
        let mut bytes = Vec::new();
        super::write::number(&mut bytes, value, self);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// What an input must have in its place, as in `the integer n`.
    pub fn describe(&self) -> String {
        let Self { name, decimals, .. } = self;
        match self.kind {
            VariableKind::Text => format!("the text {name}"),
            _ if *decimals == 0 => format!("the integer {name}"),
            _ if self.has_all_decimals => format!("{name} with {decimals} decimals"),
            _ => format!("{name} with at most {decimals} decimals"),
        }
    }
}

impl Constraint {
    /// Its text and its place, as in `` `1 <= n` (input.spec:5) ``.
    pub fn describe(&self) -> String {
        let SpecSource { name, text } = &*self.source;
        let line = text[..self.span.start].matches('\n').count() + 1;
        let own = text::clipped(text[self.span.clone()].as_bytes(), 100);
        format!("`{own}` ({name}:{line})")
    }

    pub(super) fn error(&self, message: &str) -> Error {
        self.source.error(self.span.clone(), message)
    }
}

impl Rule {
    /// The variables of the input that it is about.
    pub fn variables(&self) -> Vec<Slot> {
        match self {
            Self::Compare(comparison) => comparison.variables(),
            Self::Sum(sum, _) => sum.variables.clone(),
            Self::Matches(slot, _) => vec![*slot],
            Self::Structure(structure) => structure.variables.clone(),
        }
    }
}

impl Comparison {
    pub fn variables(&self) -> Vec<Slot> {
        self.slack().variables()
    }

    /// By how much the right side is the larger.
    pub fn slack(&self) -> Expr {
        self.right.clone() - self.left.clone()
    }
}
