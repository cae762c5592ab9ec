//! What some inputs reach of all that a spec allows, and inputs that reach the rest.
//!
//! Each comparison in a spec is a [`Bound`], which an input reaches if it meets it with equality.
//! Not every bound can be reached: given `u < v`, nothing reaches `u <= n`. So a bound counts as
//! missed only once the generator has made an input that reaches it.

use super::expr::{Interval, LIMIT};
use super::format::{Format, Test};
use super::generate::{Aim, Pick, Request};
use super::spec::{Bound, Comparison, Rule, VariableKind};
use crate::model::Shape;

/// How many elements the lists have that are not at issue.
const SMALL_SIZE: i128 = 8;

/// Each way to look for an input that reaches a bound: the end that its variables are to be at, the
/// shape of the rest, and whether the rest is to be large too if those variables are sizes.
const ATTEMPTS: [(Pick, Shape, bool); 9] = [
    (Pick::Low, Shape::Random, false),
    (Pick::High, Shape::Random, true),
    (Pick::High, Shape::Random, false),
    (Pick::Low, Shape::Min, false),
    (Pick::High, Shape::Min, false),
    (Pick::Low, Shape::Max, false),
    (Pick::High, Shape::Max, false),
    (Pick::Ends, Shape::Mixed, false),
    (Pick::High, Shape::Mixed, true),
];

#[derive(Clone)]
pub struct Coverage {
    /// For each variable, from its least value to its greatest.
    pub(super) ranges: Vec<Interval>,
    pub(super) reached_bounds: Vec<bool>,
}

/// One variable, one text's length or one sum. Each range is its two ends as an input would have them.
pub struct VariableCoverage {
    pub name: String,
    /// A sum may be open at one end.
    pub allowed: [Option<String>; 2],
    pub reached: Option<[String; 2]>,
}

impl Coverage {
    /// What no input at all covers.
    pub fn empty(format: &Format) -> Self {
        Self {
            ranges: vec![Interval::EMPTY; format.spec.variables.len()],
            reached_bounds: vec![false; format.spec.bound_count],
        }
    }

    /// `other` must be by the same spec, in any of its groups.
    pub fn add(&mut self, other: &Self) {
        for (own, other) in self.ranges.iter_mut().zip(&other.ranges) {
            *own = own.union(*other);
        }
        for (own, other) in self.reached_bounds.iter_mut().zip(&other.reached_bounds) {
            *own |= other;
        }
    }

    pub fn reaches(&self, bound: &Bound) -> bool {
        self.reached_bounds[bound.id]
    }
}

impl Format {
    pub fn variable_coverage(&self, coverage: &Coverage) -> Vec<VariableCoverage> {
        let mut rows: Vec<VariableCoverage> = Vec::new();
        for (slot, variable) in self.spec.variables.iter().enumerate() {
            let name = variable.quantity();
            let allowed = match variable.kind {
                VariableKind::Number | VariableKind::Text => self.ranges[slot],
                VariableKind::Total => self.allowed_total(&name),
                VariableKind::Index | VariableKind::Internal => continue,
            };
            let reached = coverage.ranges[slot];
            let is_unused = variable.kind == VariableKind::Total && reached.is_empty();
            if !is_unused && rows.iter().all(|row| row.name != name) {
                let show = |end: i128| (end.abs() <= LIMIT).then(|| variable.show(end));
                let ends = [reached.low, reached.high];
                rows.push(VariableCoverage {
                    name,
                    allowed: [allowed.low, allowed.high].map(show),
                    reached: (!reached.is_empty()).then(|| ends.map(|end| variable.show(end))),
                });
            }
        }
        rows
    }

    /// What all the limits on the sum with this name leave.
    fn allowed_total(&self, name: &str) -> Interval {
        let mut allowed = Interval::OPEN;
        for (_, rule) in self.rules() {
            if let Rule::Sum(sum, comparison) = rule
                && self.spec.variables[sum.total].name == name
            {
                let test = Test::solve(sum.total, &comparison.left, &comparison.right);
                allowed = test.narrow(sum.total, allowed, &|slot| self.ranges[slot]);
            }
        }
        allowed
    }

    /// Each rule that applies, and whether it is one of a group's own.
    fn rules(&self) -> Vec<(bool, &Rule)> {
        let mut rules = Vec::new();
        for (index, constraint) in self.spec.constraints.iter().enumerate() {
            if self.applies(index) {
                let is_own = constraint.group.is_some();
                rules.extend(constraint.rules.iter().map(|rule| (is_own, rule)));
            }
        }
        rules
    }

    /// The bounds that `coverage` does not reach, and that it may be possible to.
    ///
    /// A group need not repeat every edge of the whole problem. It answers for its own bounds, and
    /// for how large its inputs get.
    pub fn unreached(&self, coverage: &Coverage) -> Vec<&Bound> {
        let mut bounds = Vec::new();
        for (is_own, rule) in self.rules() {
            let (Rule::Compare(comparison) | Rule::Sum(_, comparison)) = rule else {
                continue;
            };
            let is_wanted = self.groups.is_empty() || is_own || self.limits_size(comparison);
            let may_be_reached = comparison.slack().range_in(&self.ranges).low <= 0;
            if is_wanted && may_be_reached {
                bounds.extend(comparison.bound.iter().filter(|it| !coverage.reaches(it)));
            }
        }
        bounds
    }

    fn limits_size(&self, comparison: &Comparison) -> bool {
        let variables = comparison.bound.iter().flat_map(|bound| &bound.variables);
        comparison.right.variables().is_empty() && variables.copied().any(|slot| self.is_size(slot))
    }

    /// Valid inputs that reach `bound`, each with all that it covers. They are made one by one, and
    /// those that would make the better case come first.
    pub fn inputs_reaching<'a>(
        &'a self,
        bound: &'a Bound,
    ) -> impl Iterator<Item = (Vec<u8>, Coverage)> + 'a {
        (0..ATTEMPTS.len()).filter_map(move |attempt| self.try_to_reach(bound, attempt))
    }

    /// What some valid input that reaches `bound` covers. Small ones are tried first.
    pub fn coverage_reaching(&self, bound: &Bound) -> Option<Coverage> {
        let mut attempts = Vec::from_iter(0..ATTEMPTS.len());
        attempts.sort_by_cached_key(|&attempt| usize::from(ATTEMPTS[attempt].2));
        let mut attempts = attempts.into_iter();
        let (_, coverage) = attempts.find_map(|attempt| self.try_to_reach(bound, attempt))?;
        Some(coverage)
    }

    fn try_to_reach(&self, bound: &Bound, attempt: usize) -> Option<(Vec<u8>, Coverage)> {
        let (pick, shape, is_large) = ATTEMPTS[attempt];
        let seed = attempt as u64 + 1;
        let mut request = Request::largest(seed, shape);
        if !is_large || !bound.variables.iter().any(|&slot| self.is_size(slot)) {
            request = Request::new(seed, shape);
            request.size = SMALL_SIZE;
        }
        let variables = bound.variables.clone();
        request.aim = Some(Aim { variables, pick });
        let input = self.generate_bytes(&request).ok()?;
        let coverage = self.validate_bytes(&input).ok()?;
        coverage.reaches(bound).then_some((input, coverage))
    }
}
