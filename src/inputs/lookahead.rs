//! Works out what each value must satisfy for the rest of the input to be possible.
//!
//! The generator writes an input from start to end, and never goes back. Given `1 <= l < r <= n`, it
//! must not choose `l = n`, nor before that `n = 1`. So the constraints are carried backwards. At
//! each variable, every lower bound is paired with every upper one, which gives a [`Need`] of the
//! earlier variables; that is Fourier–Motzkin elimination. A pass forwards then finds the range of
//! each variable by interval arithmetic.
//!
//! A need only ever follows from the constraints, so it is always safe to drop one: the generator
//! then meets a dead end, and starts again. But one that reaches the start unmet proves that no
//! input exists.

use super::attach::signed;
use super::expr::{Expr, Interval, LIMIT, Operator, Slot};
use super::format::{
    Branch, Check, Field, Format, Repeat, Row, Step, Structure, StructureKind, Test, Total,
    fields_in, flatten,
};
use super::spec::{Spec, VariableKind};
use crate::model::{Error, Result};

/// Elimination can multiply needs without end, so those past these limits are dropped.
const MAX_NEEDS: usize = 200;
const MAX_LIMITS: usize = 24;
const MAX_NODES: usize = 80;
/// How often the generator may repeat up to an end.
pub const MAX_OPEN_REPEATS: i128 = 10_000_000;

pub fn add(format: &mut Format) -> Result<()> {
    let mut pass = Pass {
        counts: counts_in(format),
        spec: &format.spec,
        structures: &mut format.structures,
        declared: Vec::new(),
        ranges: Vec::new(),
    };
    pass.find_ranges(&mut format.steps);
    // In a group, an alternative or a repeat may be impossible on purpose.
    if format.groups.is_empty() {
        pass.check_possible(&format.steps)?;
    }
    pass.declared = pass.ranges.clone();
    // How much of a sum each round takes depends on the ranges, which the first time tightens.
    for _ in 0..2 {
        let needs = pass.block(&mut format.steps, Vec::new());
        if let Some(unmet) = needs.iter().find(|need| need.is_unmet(&pass.declared)) {
            return Err(conflict(pass.spec, unmet.causes.clone()));
        }
        pass.find_ranges(&mut format.steps);
    }
    pass.check_bounded(&format.steps)?;
    format.ranges = pass.ranges;
    Ok(())
}

/// The error for constraints that no input satisfies together.
pub fn conflict(spec: &Spec, mut causes: Vec<usize>) -> Error {
    causes.sort_unstable();
    causes.dedup();
    let mut message = format!("{}: no input satisfies", spec.source.name);
    for cause in causes {
        message += &format!("\n  {}", spec.constraints[cause].describe());
    }
    Error::Invalid(message + "\nchange or remove one of these constraints")
}

/// `left <= right`, with the indices of the constraints that it follows from.
#[derive(Clone)]
struct Need {
    left: Expr,
    right: Expr,
    causes: Vec<usize>,
}

impl Need {
    fn new(left: Expr, right: Expr, causes: &[usize]) -> Self {
        let mut causes = causes.to_vec();
        causes.sort_unstable();
        causes.dedup();
        Self {
            left,
            right,
            causes,
        }
    }

    fn not_negative(expr: Expr, causes: &[usize]) -> Self {
        Self::new(Expr::Number(0), expr, causes)
    }

    fn slack(&self) -> Expr {
        self.right.clone() - self.left.clone()
    }

    fn mentions(&self, slot: Slot) -> bool {
        self.left.mentions(slot) || self.right.mentions(slot)
    }

    fn is_unmet(&self, ranges: &[Interval]) -> bool {
        self.slack().range_in(ranges).high < 0
    }
}

struct Pass<'a> {
    spec: &'a Spec,
    structures: &'a mut [Structure],
    counts: Vec<Expr>,
    /// The range of each variable that the constraints give without looking ahead.
    declared: Vec<Interval>,
    /// The tightest ranges that are known.
    ranges: Vec<Interval>,
}

impl Pass<'_> {
    fn find_ranges(&mut self, steps: &mut [Step]) {
        let count = self.spec.variables.len();
        let mut current = vec![Interval::OPEN; count];
        let mut all = vec![Interval::EMPTY; count];
        self.forwards(steps, &mut current, &mut all);
        for range in all.iter_mut().filter(|range| range.is_empty()) {
            *range = Interval::OPEN;
        }
        self.ranges = all;
    }

    /// `current` holds the range of each variable at this place, and `all` its range anywhere.
    fn forwards(&self, steps: &mut [Step], current: &mut [Interval], all: &mut [Interval]) {
        for at in 0..steps.len() {
            let (step, later) = steps[at..].split_at_mut(1);
            match &mut step[0] {
                Step::Row(row) => {
                    for field in row.fields_mut() {
                        self.narrow(field, current, all);
                    }
                }
                Step::Repeat(repeat) => {
                    if let Some(until) = &mut repeat.until {
                        until.count.range = Interval::new(0, MAX_OPEN_REPEATS);
                        self.narrow(&mut until.count, current, all);
                    }
                    if let Some(index) = repeat.index {
                        let mut last = repeat.count.range_in(current).high.clamp(1, LIMIT);
                        // That limit is the generator's alone.
                        if repeat.until.is_some() {
                            last = u64::MAX.into();
                        }
                        current[index] = Interval::new(1, last);
                        all[index] = all[index].union(current[index]);
                    }
                    self.forwards(&mut repeat.body, current, all);
                }
                Step::Either(branches) => {
                    for branch in branches {
                        self.forwards(&mut branch.body, current, all);
                    }
                }
                // Terms that are never negative only use the room up, so none is over the limit.
                Step::StartSum(total) if self.are_terms_positive(later, total.room) => {
                    current[total.room].high = total.limit.range_in(current).high;
                }
                Step::StartSum(_) | Step::EndSum(..) => {}
            }
        }
    }

    /// Works a field's limits into its range, and drops those that the range then stands for.
    fn narrow(&self, field: &mut Field, current: &mut [Interval], all: &mut [Interval]) {
        let slot = field.variable;
        if self.ranges.is_empty() {
            field.limits = own_tests(field).into_iter().map(|(test, _)| test).collect();
        }
        // A test that is not solved for the variable works best on a range that is already narrow.
        field
            .limits
            .sort_by_cached_key(|test| usize::from(!test.is_solved()));
        for test in &field.limits {
            field.range = test.narrow(slot, field.range, &|other| current[other]);
        }
        field.limits.retain(|test| !test.is_constant());
        current[slot] = Interval::OPEN;
        if !field.range.is_empty() {
            current[slot] = field.range;
            all[slot] = all[slot].union(field.range);
        }
        if self.counts.iter().any(|count| count.mentions(slot)) {
            let own = self.counts.iter().find(|count| count.variables() == [slot]);
            field.size = Some(own.cloned().unwrap_or(Expr::Variable(slot)));
        }
    }

    fn are_terms_positive(&self, steps: &[Step], room: Slot) -> bool {
        let terms = terms_in(steps);
        let mut own = terms.iter().filter(|(total, _)| total.room == room);
        !self.ranges.is_empty() && own.all(|(_, term)| term.range_in(&self.ranges).low >= 0)
    }

    fn check_possible(&self, steps: &[Step]) -> Result<()> {
        let fields = fields_in(steps);
        let Some(empty) = fields.iter().find(|field| field.range.is_empty()) else {
            return Ok(());
        };
        let mut causes = causes_of(empty);
        for field in &fields {
            let bounds_it = |check: &Check| check.test.expr().mentions(field.variable);
            if empty.checks.iter().any(bounds_it) {
                causes.extend(causes_of(field));
            }
        }
        Err(conflict(self.spec, causes))
    }

    fn check_bounded(&self, steps: &[Step]) -> Result<()> {
        for field in fields_in(steps) {
            let variable = &self.spec.variables[field.variable];
            let name = &variable.name;
            let message = match (field.range.low < -LIMIT, field.range.high > LIMIT) {
                _ if variable.kind != VariableKind::Number || field.range.is_empty() => continue,
                (false, false) => continue,
                (true, true) => format!(
                    "`{name}` needs a constraint such as `1 <= {name} <= 100` or `{name} in [a-z]{{1,10}}`, or quotes if it is a fixed word"
                ),
                (true, false) => format!("`{name}` needs a lower bound, of -10^36 or more"),
                (false, true) => format!("`{name}` needs an upper bound, of 10^36 or less"),
            };
            return Err(self.spec.source.error(variable.span.clone(), &message));
        }
        Ok(())
    }

    /// Adds a need, unless it is met anyway.
    fn push(&self, needs: &mut Vec<Need>, need: Need) {
        let slack = need.slack();
        let is_known = needs.iter().any(|known| known.slack() == slack);
        let has_room = needs.len() < MAX_NEEDS && slack.node_count() <= MAX_NODES;
        if has_room && !is_known && slack.range_in(&self.declared).low < 0 {
            needs.push(need);
        }
    }

    /// What `steps` and the `later` needs together need of the values before them.
    fn block(&mut self, steps: &mut [Step], mut later: Vec<Need>) -> Vec<Need> {
        for step in steps.iter_mut().rev() {
            match step {
                Step::Row(row) => self.row(row, &mut later),
                Step::Repeat(repeat) => self.repeat(repeat, &mut later),
                Step::Either(branches) => self.either(branches, &mut later),
                Step::StartSum(total) => {
                    for need in later.iter_mut().filter(|need| need.mentions(total.room)) {
                        need.left = need.left.replace(total.room, &total.limit);
                        need.right = need.right.replace(total.room, &total.limit);
                        need.causes.push(total.constraint);
                    }
                }
                Step::EndSum(..) => {}
            }
        }
        later
    }

    fn row(&self, row: &mut Row, needs: &mut Vec<Need>) {
        for (total, term) in &row.terms {
            let term = signed(term.clone(), total.sign);
            needs.push(Need::new(
                term,
                Expr::Variable(total.room),
                &[total.constraint],
            ));
        }
        for field in row.fields_mut().rev() {
            self.eliminate(field, needs);
        }
    }

    /// Makes the needs that mention the field into its limits, and adds what those need in turn.
    fn eliminate(&self, field: &mut Field, needs: &mut Vec<Need>) {
        let slot = field.variable;
        let mut tests = own_tests(field);
        for need in needs.extract_if(.., |need| need.mentions(slot)) {
            let test = Test::solve(slot, &need.left, &need.right);
            if tests.len() < MAX_LIMITS && tests.iter().all(|(known, _)| *known != test) {
                tests.push((test, need.causes));
            }
        }
        for (test, causes) in tests.iter().take(MAX_LIMITS) {
            match test {
                Test::AtLeast(lower) => {
                    for (other, more) in tests.iter().take(MAX_LIMITS) {
                        if let Test::AtMost(upper) = other {
                            let causes = [&causes[..], more].concat();
                            self.push(needs, Need::new(lower.clone(), upper.clone(), &causes));
                        }
                    }
                }
                Test::NotNegative(expr) if !field.range.is_empty() => {
                    let expr = expr.replace(slot, &Expr::Unknown(field.range));
                    let causes = [causes.clone(), causes_of(field)].concat();
                    self.push(needs, Need::not_negative(expr, &causes));
                }
                _ => {}
            }
        }
        if field.range.is_empty() {
            let causes: Vec<usize> = tests.iter().flat_map(|(_, it)| it.clone()).collect();
            self.push(needs, Need::not_negative(Expr::Number(-1), &causes));
        }
        field.limits = tests.into_iter().map(|(test, _)| test).collect();
    }

    fn repeat(&mut self, repeat: &mut Repeat, needs: &mut Vec<Need>) {
        let count = repeat.count.clone();
        let inner = self.block(&mut repeat.body, Vec::new());
        let mut changing: Vec<Slot> = repeat.index.into_iter().collect();
        repeat.shares.clear();
        for (total, term) in terms_in(&repeat.body) {
            let room = total.room;
            let is_start = |step: &&Step| matches!(step, Step::StartSum(it) if it.room == room);
            if changing.contains(&room) || flatten(&repeat.body).iter().any(is_start) {
                continue;
            }
            changing.push(room);
            let least = self.share(&repeat.body, room).low;
            repeat.shares.push((room, least));
            let mut summed = fields_in(&repeat.body);
            summed.retain(|field| term.mentions(field.variable));
            let mut causes = vec![total.constraint];
            causes.extend(summed.into_iter().flat_map(causes_of));
            let taken = count.clone() * Expr::Number(least);
            needs.push(Need::new(taken, Expr::Variable(room), &causes));
        }

        let may_be_skipped = count.range_in(&self.declared).low < 1;
        for mut need in inner {
            if changing.iter().any(|&slot| need.mentions(slot)) {
                continue;
            }
            if may_be_skipped {
                let met_or_skipped = need.slack().max(count.clone().negated());
                need = Need::not_negative(met_or_skipped, &need.causes);
            }
            self.push(needs, need);
        }
        self.push(needs, Need::not_negative(count.clone(), &[]));
        for &id in &repeat.structures {
            for need in self.structure(id, repeat, &changing) {
                self.push(needs, need);
            }
        }
        if let Some(until) = &mut repeat.until {
            self.eliminate(&mut until.count, needs);
        }
    }

    /// How much of a sum's room `steps` can take.
    fn share(&self, steps: &[Step], room: Slot) -> Interval {
        let mut share = Interval::point(0);
        for step in steps {
            let mut own = Interval::point(0);
            match step {
                Step::Row(row) => {
                    for (total, term) in row.terms.iter().filter(|(it, _)| it.room == room) {
                        own = signed(term.clone(), total.sign).range_in(&self.ranges);
                    }
                }
                Step::Repeat(repeat) => {
                    let count = repeat.count.range_in(&self.ranges);
                    let count = Interval::new(count.low.max(0), count.high.max(0));
                    own = Operator::Multiply.range(count, self.share(&repeat.body, room));
                }
                Step::Either(branches) => {
                    let shares = branches.iter().map(|branch| self.share(&branch.body, room));
                    own = shares.fold(Interval::EMPTY, Interval::union);
                }
                Step::StartSum(_) | Step::EndSum(..) => {}
            }
            share = Operator::Add.range(share, own);
        }
        share
    }

    /// What a structure needs of the number of rounds. `changing` differ from round to round.
    fn structure(&mut self, id: usize, repeat: &Repeat, changing: &[Slot]) -> Vec<Need> {
        let fields = fields_in(&repeat.body);
        let is_steady = |expr: &Expr| {
            let mut inner = fields.iter().map(|it| &it.variable).chain(changing);
            !inner.any(|&slot| expr.mentions(slot))
        };
        let structure = &mut self.structures[id];
        let mut causes = vec![structure.constraint];
        structure.bounds.clear();
        let is_direct =
            |step: &&Step| matches!(step, Step::Row(row) if row.structures.contains(&id));
        let Some(Step::Row(row)) = repeat.body.iter().find(is_direct) else {
            return Vec::new();
        };
        let mut choices = Expr::Number(1);
        for &slot in &structure.variables {
            let is_its_number = |it: &&Field| it.variable == slot && it.patterns.is_empty();
            let Some(field) = row.fields().find(is_its_number) else {
                structure.bounds.clear();
                return Vec::new();
            };
            let mut low = Expr::Number(field.range.low.clamp(-LIMIT, LIMIT));
            let mut high = Expr::Number(field.range.high.clamp(-LIMIT, LIMIT));
            for test in field.limits.iter().filter(|test| is_steady(test.expr())) {
                match test {
                    Test::AtLeast(bound) => low = low.max(bound.clone()),
                    Test::AtMost(bound) => high = high.min(bound.clone()),
                    _ => {}
                }
            }
            causes.extend(causes_of(field));
            choices = (high.clone() - low.clone()).plus(1).max(Expr::Number(0)) * choices;
            structure.bounds.push((low, high));
        }

        let count = repeat.count.clone();
        let size = structure.size.clone();
        let tree_edges = size.clone().plus(-1);
        let pairs = size * tree_edges.clone();
        let pairs = Expr::binary(Operator::Divide, pairs, Expr::Number(2));
        let at_most = |left: &Expr, right: &Expr| Need::new(left.clone(), right.clone(), &causes);
        match structure.kind {
            StructureKind::Distinct | StructureKind::Increasing => vec![at_most(&count, &choices)],
            StructureKind::Simple => vec![at_most(&count, &pairs)],
            StructureKind::Connected => vec![at_most(&tree_edges, &count)],
            StructureKind::Tree => vec![at_most(&tree_edges, &count), at_most(&count, &tree_edges)],
            StructureKind::Sorted | StructureKind::Permutation => Vec::new(),
        }
    }

    fn either(&mut self, branches: &mut [Branch], needs: &mut Vec<Need>) {
        let mut causes = Vec::new();
        let mut best = Some(Expr::Number(-1));
        for branch in branches {
            let own = self.block(&mut branch.body, Vec::new());
            branch.guards = own.iter().map(Need::slack).collect();
            causes.extend(own.into_iter().flat_map(|need| need.causes));
            let worst = branch.guards.iter().cloned().reduce(Expr::min);
            best = best.zip(worst).map(|(best, worst)| best.max(worst));
        }
        if let Some(best) = best {
            self.push(needs, Need::not_negative(best, &causes));
        }
    }
}

/// What the field's own constraints ask of its value, or of its length.
fn own_tests(field: &Field) -> Vec<(Test, Vec<usize>)> {
    let mut tests = Vec::new();
    for check in &field.checks {
        tests.push((check.test.clone(), vec![check.constraint]));
    }
    for (pattern, constraint) in &field.patterns {
        let (shortest, longest) = pattern.lengths();
        for test in [Expr::Number(0), shortest].map(Test::AtLeast) {
            tests.push((test, vec![*constraint]));
        }
        tests.push((Test::AtMost(longest), vec![*constraint]));
    }
    tests
}

fn causes_of(field: &Field) -> Vec<usize> {
    let checks = field.checks.iter().map(|check| check.constraint);
    let patterns = field.patterns.iter().map(|(_, constraint)| *constraint);
    checks.chain(patterns).collect()
}

/// Each sum that `steps` add to, with what they take of its room.
fn terms_in(steps: &[Step]) -> Vec<(Total, Expr)> {
    let mut terms = Vec::new();
    for step in flatten(steps) {
        if let Step::Row(row) = step {
            for (total, term) in &row.terms {
                terms.push((total.clone(), signed(term.clone(), total.sign)));
            }
        }
    }
    terms
}

/// Each expression that says how many rounds, letters or vertices there are.
fn counts_in(format: &Format) -> Vec<Expr> {
    let mut counts = Vec::new();
    for step in flatten(&format.steps) {
        if let Step::Repeat(repeat) = step {
            counts.push(repeat.count.clone());
        }
    }
    for field in format.fields() {
        for (pattern, _) in &field.patterns {
            counts.extend([pattern.lengths().1, Expr::Variable(field.variable)]);
        }
    }
    counts.extend(format.structures.iter().map(|it| it.size.clone()));
    counts
}
