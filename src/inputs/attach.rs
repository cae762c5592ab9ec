//! Puts each constraint at the place in the layout where it can be checked.
//!
//! That is wherever the last of its variables gets a value while the others still have theirs. A
//! variable that stands in two places has its constraints in both. A constraint with no such place
//! would check nothing, so it is an error.

use std::mem::discriminant;
use std::sync::Arc;

use super::expr::{Expr, Slot};
use super::format::{
    Cell, Check, Field, Format, Repeat, Row, Step, Structure, StructureKind, Test, Total, fields_in,
};
use super::spec::{Comparison, Rule, Spec, Sum, VariableKind};
use crate::model::{Error, Result};

pub fn constraints(format: &mut Format) -> Result<()> {
    let mut rules = Vec::new();
    for (constraint, own) in format.spec.constraints.iter().enumerate() {
        if format.applies(constraint) {
            rules.extend(own.rules.iter().map(|rule| Entry {
                rule,
                constraint,
                is_used: false,
                total: None,
            }));
        }
    }
    let mut attacher = Attacher {
        spec: &format.spec,
        rules,
        structures: Vec::new(),
        scope: Vec::new(),
        upcoming: Vec::new(),
    };
    format.steps = attacher.block(&format.spec.layout, None)?;
    attacher.check_all_used()?;
    format.structures = attacher.structures;
    Ok(())
}

struct Attacher<'a> {
    spec: &'a Spec,
    rules: Vec<Entry<'a>>,
    structures: Vec<Structure>,
    /// The variables that have a value at this point.
    scope: Vec<Slot>,
    /// The variables in the current step, and in the rest of its block.
    upcoming: Vec<Slot>,
}

struct Entry<'a> {
    rule: &'a Rule,
    constraint: usize,
    is_used: bool,
    /// For a sum, this is set while its terms are being added.
    total: Option<Total>,
}

/// The innermost repeat around a row.
struct Rounds<'a> {
    repeat: &'a mut Repeat,
    /// How many variables of the scope were there before it.
    outer_count: usize,
    /// Whether the row is in every round, and not in one of several alternatives.
    is_direct: bool,
}

impl Attacher<'_> {
    fn knows(&self, slots: &[Slot]) -> bool {
        slots.iter().all(|slot| self.scope.contains(slot))
    }

    fn error(&self, constraint: usize, message: &str) -> Error {
        self.spec.constraints[constraint].error(message)
    }

    fn block(&mut self, steps: &[Step], mut rounds: Option<&mut Rounds<'_>>) -> Result<Vec<Step>> {
        let outer_count = self.scope.len();
        let mut block = Vec::new();
        let mut sums = self.start_sums(&mut block);
        for at in 0..steps.len() {
            let fields = fields_in(&steps[at..]).into_iter();
            self.upcoming = fields.map(|field| field.variable).collect();
            let mut step = steps[at].clone();
            match &mut step {
                Step::Row(row) => self.row(row, rounds.as_deref_mut())?,
                Step::Repeat(repeat) => self.repeat(repeat)?,
                Step::Either(branches) => {
                    let mut rounds = rounds.as_mut().map(|rounds| Rounds {
                        repeat: rounds.repeat,
                        outer_count: rounds.outer_count,
                        is_direct: false,
                    });
                    for branch in branches {
                        let body = std::mem::take(&mut branch.body);
                        branch.body = self.block(&body, rounds.as_mut())?;
                    }
                }
                Step::StartSum(_) | Step::EndSum(..) => {}
            }
            block.push(step);
            sums.extend(self.start_sums(&mut block));
        }
        for (index, end) in sums {
            self.rules[index].total = None;
            block.push(end);
        }
        self.scope.truncate(outer_count);
        Ok(block)
    }

    /// A sum starts as soon as its limit is known, and runs to the end of that block. Returns the
    /// index and the last step of each that starts here.
    fn start_sums(&mut self, block: &mut Vec<Step>) -> Vec<(usize, Step)> {
        let mut started = Vec::new();
        for index in 0..self.rules.len() {
            let entry = &self.rules[index];
            let (Rule::Sum(sum, comparison), None) = (entry.rule, &entry.total) else {
                continue;
            };
            let test = Test::solve(sum.total, &comparison.left, &comparison.right);
            if !self.knows(&test.expr().variables()) {
                continue;
            }
            let sign = if matches!(test, Test::AtMost(_)) {
                1
            } else {
                -1
            };
            let total = Total {
                variable: sum.total,
                room: sum.room,
                sign,
                limit: signed(test.expr().clone(), sign),
                constraint: entry.constraint,
            };
            let check = Check::new(test, entry.constraint, comparison.bound.as_ref());
            started.push((index, Step::EndSum(sum.total, check)));
            block.push(Step::StartSum(total.clone()));
            self.rules[index].total = Some(total);
        }
        started
    }

    fn repeat(&mut self, repeat: &mut Repeat) -> Result<()> {
        let outer_count = self.scope.len();
        self.scope.extend(repeat.index);
        let body = std::mem::take(&mut repeat.body);
        let mut rounds = Rounds {
            repeat,
            outer_count,
            is_direct: true,
        };
        repeat.body = self.block(&body, Some(&mut rounds))?;
        self.scope.truncate(outer_count);
        Ok(())
    }

    fn row(&mut self, row: &mut Row, rounds: Option<&mut Rounds<'_>>) -> Result<()> {
        let last = row.cells.len().saturating_sub(1);
        let before = self.scope.len();
        for (at, cell) in row.cells.iter_mut().enumerate() {
            if let Cell::Field(field) = cell {
                self.scope.push(field.variable);
                self.field(field, row.ends_line && at == last)?;
            }
        }
        let own = self.scope[before..].to_vec();
        for index in 0..self.rules.len() {
            if let Rule::Sum(sum, _) = self.rules[index].rule {
                self.add_term(index, sum, &own, row)?;
            }
        }
        if let Some(rounds) = rounds {
            for index in 0..self.rules.len() {
                self.add_structure(index, row, rounds)?;
            }
            self.join_structures(row);
        }
        Ok(())
    }

    fn field(&mut self, field: &mut Field, ends_line: bool) -> Result<()> {
        let slot = field.variable;
        for index in 0..self.rules.len() {
            let Entry {
                rule, constraint, ..
            } = self.rules[index];
            match rule {
                Rule::Compare(comparison) if self.is_checked_at(slot, comparison) => {
                    let test = test_of(slot, comparison);
                    let is_fixed = test.is_constant() && comparison.skipped.is_empty();
                    let check = Check::new(test, constraint, comparison.bound.as_ref());
                    let at = if is_fixed {
                        field.fixed_count
                    } else {
                        field.checks.len()
                    };
                    field.checks.insert(at, check);
                    field.fixed_count += usize::from(is_fixed);
                }
                Rule::Matches(own, pattern) if *own == slot => {
                    let counts = pattern.variables();
                    if counts.contains(&slot) || !self.knows(&counts) {
                        let message =
                            "a pattern's counts must be single values that come before the text";
                        return Err(self.error(constraint, message));
                    }
                    if pattern.has_space() && !ends_line {
                        return Err(self.error(constraint, "a text with spaces must end its line"));
                    }
                    field.patterns.push((pattern.clone(), constraint));
                }
                _ => continue,
            }
            self.rules[index].is_used = true;
        }
        let variable = &self.spec.variables[slot];
        if variable.kind == VariableKind::Text && field.patterns.is_empty() {
            let message = "this has a pattern only in a group; give it one for every input too";
            return Err(self.spec.source.error(variable.span.clone(), message));
        }
        Ok(())
    }

    /// The ends of a chain are compared only where nothing better bounds the variable. Beside
    /// `1 <= n`, the chain `1 <= u < v <= n` must allow `n = 1`, which has no `u` and `v` at all.
    fn is_checked_at(&self, slot: Slot, comparison: &Comparison) -> bool {
        if !self.completes(slot, comparison) {
            return false;
        }
        let is_near = |other: &Slot| self.scope.contains(other) || self.upcoming.contains(other);
        if !comparison.skipped.iter().any(is_near) {
            return true;
        }
        let side = discriminant(&test_of(slot, comparison));
        !self.rules.iter().any(|entry| {
            // A group or a further constraint must not lift a bound that every input has.
            let constraint = &self.spec.constraints[entry.constraint];
            let is_general =
                constraint.group.is_none() && Arc::ptr_eq(&constraint.source, &self.spec.source);
            let Rule::Compare(own) = entry.rule else {
                return false;
            };
            let is_direct = is_general && own.skipped.is_empty() && self.completes(slot, own);
            is_direct && discriminant(&test_of(slot, own)) == side
        })
    }

    /// Whether `slot` is the last variable of the comparison to get its value.
    fn completes(&self, slot: Slot, comparison: &Comparison) -> bool {
        let is_its_own = comparison.left.mentions(slot) || comparison.right.mentions(slot);
        is_its_own && self.knows(&comparison.variables())
    }

    fn add_term(&mut self, index: usize, sum: &Sum, own: &[Slot], row: &mut Row) -> Result<()> {
        let is_here = sum.variables.iter().any(|slot| own.contains(slot));
        if !is_here || !self.knows(&sum.variables) {
            return Ok(());
        }
        let entry = &mut self.rules[index];
        let Some(total) = entry.total.clone() else {
            let message = "a sum's limit must be a single value that comes before its terms";
            return Err(self.spec.constraints[entry.constraint].error(message));
        };
        row.terms.push((total, sum.term.clone()));
        entry.is_used = true;
        Ok(())
    }

    fn add_structure(
        &mut self,
        index: usize,
        row: &mut Row,
        rounds: &mut Rounds<'_>,
    ) -> Result<()> {
        let is_in_row = |slot: &Slot| row.fields().any(|field| field.variable == *slot);
        let mut structure = match self.rules[index].rule {
            Rule::Structure(it) if it.variables.iter().all(is_in_row) => it.clone(),
            _ => return Ok(()),
        };
        let constraint = structure.constraint;
        if structure.kind == StructureKind::Permutation {
            structure.size = rounds.repeat.count.clone();
        }
        if structure.kind >= StructureKind::Permutation {
            let is_outer = |slot: &Slot| self.scope[..rounds.outer_count].contains(slot);
            if !rounds.is_direct || !structure.size.variables().iter().all(is_outer) {
                let message =
                    "this needs its size before the repeat, and its values in every round";
                return Err(self.error(constraint, message));
            }
            let first = Test::AtLeast(Expr::Number(structure.first));
            let last = Test::AtMost(structure.size.clone().plus(structure.first - 1));
            let checks = [first, last].map(|test| Check::new(test, constraint, None));
            for field in row.fields_mut() {
                if !structure.variables.contains(&field.variable) {
                    continue;
                }
                let allows_zero = |it: &Check| it.test == Test::AtLeast(Expr::Number(0));
                if structure.first == 1 && field.checks.iter().any(allows_zero) {
                    let message =
                        "this counts from 1, but another constraint starts at 0; add `from 0`";
                    return Err(self.error(constraint, message));
                }
                field.checks.extend(checks.clone());
            }
        }

        // Two alternatives of one repeat add to the same structure.
        let known = &mut rounds.repeat.structures;
        let is_same = |id: &usize| self.structures[*id].constraint == constraint;
        let id = known.iter().copied().find(is_same);
        row.structures.push(id.unwrap_or(self.structures.len()));
        if id.is_none() {
            known.push(self.structures.len());
            self.structures.push(structure);
        }
        self.rules[index].is_used = true;
        Ok(())
    }

    /// Orders a row's structures, and checks distinct values that are sorted by their order alone.
    fn join_structures(&mut self, row: &mut Row) {
        let rank = |&id: &usize| self.structures[id].kind as usize;
        row.structures.sort_by_cached_key(rank);
        for &id in &row.structures {
            let is_its_order = |&other: &usize| {
                let other = &self.structures[other];
                other.kind == StructureKind::Sorted
                    && other.variables == self.structures[id].variables
            };
            let is_distinct = self.structures[id].kind == StructureKind::Distinct;
            if is_distinct && row.structures.iter().any(is_its_order) {
                self.structures[id].kind = StructureKind::Increasing;
            }
        }
    }

    fn check_all_used(&self) -> Result<()> {
        for entry in self.rules.iter().filter(|entry| !entry.is_used) {
            let message = match entry.rule {
                Rule::Compare(comparison) if !comparison.skipped.is_empty() => continue,
                Rule::Structure(_) => {
                    "this takes a list, or values that stand together on one line of a `repeat`"
                }
                _ => {
                    "these variables never have single values at the same place of the input; leave this to a validator"
                }
            };
            return Err(self.error(entry.constraint, message));
        }
        Ok(())
    }
}

fn test_of(slot: Slot, comparison: &Comparison) -> Test {
    if comparison.is_unequal {
        return Test::NotZero(comparison.slack());
    }
    Test::solve(slot, &comparison.left, &comparison.right)
}

pub fn signed(expr: Expr, sign: i128) -> Expr {
    if sign < 0 { expr.negated() } else { expr }
}
