//! Reads the constraints: chains of comparisons, patterns, structures, decimals and headings.

use super::Parser;
use super::expression::{ROUNDS_DOWN, Scaled};
use super::tokens::{Kind, MAX_DECIMALS, Token};
use crate::inputs::expr::{Expr, Slot};
use crate::inputs::format::{Structure, StructureKind};
use crate::inputs::pattern::{self, Pattern, Piece};
use crate::inputs::spec::{Bound, Comparison, Constraint, Rule, Sum, Variable, VariableKind};
use crate::model::Result;
use crate::text::{self, suggestion};

/// A chain such as `1 <= n, q <= 10` counts as one rule for each pair that it compares.
const MAX_RULES: usize = 1000;
const MAX_GROUPS: usize = 50;
const MAX_PATTERN_PIECES: usize = 400;

const RELATIONS: [&str; 6] = ["<", "<=", "=", ">=", ">", "!="];
const STRUCTURES: [(&str, StructureKind); 6] = [
    ("distinct", StructureKind::Distinct),
    ("sorted", StructureKind::Sorted),
    ("permutation", StructureKind::Permutation),
    ("tree", StructureKind::Tree),
    ("connected", StructureKind::Connected),
    ("simple", StructureKind::Simple),
];

/// One of the expressions that a chain compares.
#[derive(Clone)]
struct Side {
    value: Scaled,
    text: String,
    /// For a `sum` or a `count`, `value` is the term, which is added when these have been read.
    summed: Option<Vec<Slot>>,
}

impl Side {
    fn is_plain(&self) -> bool {
        self.summed.is_none()
    }

    fn is_constant(&self) -> bool {
        self.is_plain() && self.value.expr.variables().is_empty()
    }
}

impl Parser {
    /// Whether the statement that starts here is a constraint, and no line of the input.
    pub(super) fn is_constraint(&self) -> bool {
        if self.is("repeat") || self.is("either") {
            return false;
        }
        let has_marker = |at| RELATIONS.iter().any(|it| self.is_at(at, it)) || self.is_at(at, "in");
        self.is_at(self.at + 1, "(") || self.rest_of_statement().any(has_marker)
    }

    /// The positions of the tokens up to the end of the statement, or of its block.
    fn rest_of_statement(&self) -> impl Iterator<Item = usize> {
        let is_end = |at: usize| matches!(self.tokens[at].kind, Kind::Break | Kind::End);
        (self.at..self.tokens.len()).take_while(move |&at| !is_end(at) && !self.is_at(at, "}"))
    }

    fn is_pattern(&self) -> bool {
        self.rest_of_statement().any(|at| self.is_at(at, "in"))
    }

    fn is_call(&self, function: &str) -> bool {
        self.is(function) && self.is_at(self.at + 1, "(")
    }

    /// Finds the variables that are texts or decimals, and returns to the start.
    pub(super) fn find_types(&mut self) -> Result<()> {
        while *self.peek() != Kind::End {
            if self.is_call("decimals") {
                self.decimals()?;
            } else if self.is_pattern() {
                while *self.peek() == Kind::Name && !self.is("in") {
                    let name = self.source.text[self.span()].to_owned();
                    let variable = Variable::new(name, VariableKind::Text, self.span());
                    self.typed.push(variable);
                    self.advance();
                    self.take(",");
                }
            }
            while !matches!(self.peek(), Kind::Break | Kind::End) {
                self.advance();
            }
            self.skip_breaks();
        }
        self.at = 0;
        Ok(())
    }

    /// `decimals(x, y) <= 6`, or `= 6`.
    fn decimals(&mut self) -> Result<()> {
        let first = self.typed.len();
        self.advance();
        self.advance();
        while self.typed.len() == first || self.take(",") {
            let span = self.span();
            let name = self.name()?;
            if self.typed.iter().any(|typed| typed.name == name) {
                let message = format!("`{name}` already has its decimals, or a pattern");
                return Err(self.source.error(span, &message));
            }
            let variable = Variable::new(name, VariableKind::Number, span);
            self.typed.push(variable);
        }
        self.expect(")")?;
        let has_all = self.take("=");
        let has_relation = has_all || self.take("<=");
        match *self.peek() {
            Kind::Number(count, 0) if has_relation && count <= MAX_DECIMALS.into() => {
                self.advance();
                for variable in &mut self.typed[first..] {
                    variable.decimals = count as u32;
                    variable.has_all_decimals = has_all;
                }
                Ok(())
            }
            _ => Err(self.error("expected `=` or `<=`, and a number of digits up to 18")),
        }
    }

    pub(super) fn constraints(&mut self) -> Result<()> {
        let mut group = None;
        loop {
            self.skip_breaks();
            let start = self.at;
            match self.peek().clone() {
                Kind::End => return Ok(()),
                Kind::Heading(name) if !self.is_further => group = Some(self.heading(name)?),
                _ => {
                    let rules = self.rules(group)?;
                    self.spec.constraints.push(Constraint {
                        source: self.source.clone(),
                        span: self.span_from(start),
                        group,
                        rules,
                    });
                }
            }
            if *self.peek() != Kind::Break {
                return Err(self.error("expected an operator, or the end of the constraint"));
            }
            let counts = self.spec.constraints.iter().map(|it| it.rules.len().max(1));
            self.check_rule_count(counts.sum(), start)?;
        }
    }

    fn check_rule_count(&self, count: usize, start: usize) -> Result<()> {
        if count > MAX_RULES {
            let message = format!("a spec may make {MAX_RULES} comparisons; this is over that");
            return Err(self.error_from(start, &message));
        }
        Ok(())
    }

    fn heading(&mut self, name: String) -> Result<usize> {
        let name = text::name(name.trim_matches('/'));
        let groups = &self.spec.groups;
        if name.is_empty() || groups.contains(&name) || groups.len() == MAX_GROUPS {
            let message = format!("expected the name of a new group, of at most {MAX_GROUPS}");
            return Err(self.error(&message));
        }
        self.advance();
        self.spec.groups.push(name);
        Ok(self.spec.groups.len() - 1)
    }

    fn rules(&mut self, group: Option<usize>) -> Result<Vec<Rule>> {
        if !self.is_constraint() {
            let message = "expected a constraint, such as `1 <= n <= 100`; the lines of the input come before all constraints";
            return Err(self.error(message));
        }
        if self.is_call("decimals") {
            if group.is_some() || self.is_further {
                return Err(self.error("decimals are the same for every input; move this up"));
            }
            // It has been read already, apart from checking its names.
            self.advance();
            self.advance();
            self.variables()?;
            (0..3).for_each(|_| self.advance());
            return Ok(Vec::new());
        }
        if self.is_pattern() {
            return self.patterns();
        }
        match STRUCTURES.iter().find(|(name, _)| self.is_call(name)) {
            Some((_, kind)) => Ok(vec![self.structure(*kind)?]),
            None => self.chain(),
        }
    }

    pub(super) fn unknown_function(typed: &str) -> String {
        let mut known = vec!["min", "max", "abs", "len", "sum", "count", "decimals"];
        known.extend(STRUCTURES.map(|(name, _)| name));
        let nearest = suggestion(typed, known.iter().copied());
        format!(
            "there is no such function, only {}{nearest}",
            known.join(", ")
        )
    }

    /// One or more names of values in the input, with commas between them.
    fn variables(&mut self) -> Result<Vec<Slot>> {
        let mut slots = Vec::new();
        while slots.is_empty() || self.take(",") {
            let slot = self.variable()?;
            if slots.contains(&slot) || self.spec.variables[slot].kind == VariableKind::Index {
                return Err(self.error_from(self.at - 1, "expected another value of the input"));
            }
            slots.push(slot);
        }
        Ok(slots)
    }

    /// `distinct(x, y)`, `tree(n, u, v) from 0` and the like.
    fn structure(&mut self, kind: StructureKind) -> Result<Rule> {
        let start = self.at;
        self.advance();
        self.advance();
        let mut vertices = Expr::Number(0);
        if kind.is_graph() {
            vertices = self.integer()?;
            self.expect(",")?;
        }
        let variables = self.variables()?;
        self.expect(")")?;
        let own = || variables.iter().map(|&slot| &self.spec.variables[slot]);
        let are_numbers = own().all(|it| it.kind == VariableKind::Number);
        let are_integers = are_numbers && own().all(|it| it.decimals == 0);
        let (fits, wanted) = match kind {
            StructureKind::Distinct => (true, ""),
            StructureKind::Sorted => (are_numbers && variables.len() == 1, "one list of numbers"),
            _ if kind.is_graph() => (
                are_integers && variables.len() == 2,
                "the number of vertices, and the two ends of an edge",
            ),
            _ => (are_integers && variables.len() == 1, "one list of integers"),
        };
        if !fits {
            return Err(self.error_from(start, &format!("this takes {wanted}")));
        }
        let mut first = 1;
        if (kind.is_graph() || kind == StructureKind::Permutation) && self.take("from") {
            let Kind::Number(number @ (0 | 1), 0) = *self.peek() else {
                return Err(self.error("expected 0 or 1"));
            };
            self.advance();
            first = number;
        }
        Ok(Rule::Structure(Structure {
            kind,
            variables,
            size: vertices,
            first,
            constraint: self.spec.constraints.len(),
            bounds: Vec::new(),
        }))
    }

    /// `s, t in [a-z]{n} | none`.
    fn patterns(&mut self) -> Result<Vec<Rule>> {
        let start = self.at;
        let slots = self.variables()?;
        let is_text = |&slot: &Slot| self.spec.variables[slot].kind == VariableKind::Text;
        if !slots.iter().all(is_text) {
            return Err(self.error_from(start, "a number cannot have a pattern too"));
        }
        self.expect("in")?;
        let mut pattern = Pattern {
            alternatives: vec![self.alternative()?],
        };
        while self.take("|") {
            pattern.alternatives.push(self.alternative()?);
        }
        let is_class = |token: &Token| matches!(token.kind, Kind::Class(_) | Kind::Symbol("{"));
        if pattern.alternatives.len() == 1 && !self.tokens[start..self.at].iter().any(is_class) {
            let message = "this allows just one word; write a range as `1 <= x <= 100`, and letters as `[a-z]{n}`";
            return Err(self.error_from(start, message));
        }
        if pattern.pieces().count() > MAX_PATTERN_PIECES {
            let message = format!("a pattern may have {MAX_PATTERN_PIECES} characters and classes");
            return Err(self.error_from(start, &message));
        }
        let mut rules = Vec::new();
        for slot in slots {
            rules.push(Rule::Matches(slot, pattern.clone()));
            // A length that may vary has bounds for the cases to reach.
            let is_open = pattern.pieces().any(|piece| piece.least != piece.most);
            let (shortest, longest) = pattern.lengths();
            for (relation, end) in [(">=", shortest), ("<=", longest)] {
                if is_open
                    && let Some((own, end)) = self
                        .plain_side(Expr::Variable(slot))
                        .zip(self.plain_side(end))
                {
                    rules.extend(self.compare(&own, relation, &end, &[]));
                }
            }
        }
        Ok(rules)
    }

    /// A side that nobody has typed, if it is just a number or a variable.
    fn plain_side(&self, expr: Expr) -> Option<Side> {
        let text = match expr {
            Expr::Number(number) => number.to_string(),
            Expr::Variable(slot) => self.spec.variables[slot].quantity(),
            _ => return None,
        };
        Some(Side {
            value: Scaled { expr, decimals: 0 },
            text,
            summed: None,
        })
    }

    fn alternative(&mut self) -> Result<Vec<Piece>> {
        let start = self.at;
        let mut pieces = Vec::new();
        loop {
            let before = pieces.len();
            match self.peek() {
                Kind::Class(bytes) => pieces.push(Piece::new(bytes)),
                Kind::Text(text) => pieces.extend(text.chunks(1).map(Piece::new)),
                _ => break,
            }
            if self.at > start && self.tokens[self.at - 1].span.end < self.span().start {
                let message = "put `|` between alternatives, and a space of the text in quotes";
                return Err(self.error(message));
            }
            self.advance();
            if self.take("{") {
                let [piece] = &mut pieces[before..] else {
                    return Err(self.error("a count follows a class or one ASCII character"));
                };
                piece.least = self.integer()?;
                piece.most = piece.least.clone();
                if self.take(",") {
                    piece.most = self.integer()?;
                }
                self.expect("}")?;
            }
        }
        if self.at == start {
            return Err(self.error("expected a pattern, such as `[a-z]{n}` or `yes | no`"));
        }
        if pattern::is_ambiguous(&pieces) {
            let message = "it is unclear where a part of varying length ends, since the next part has the same characters; join them";
            return Err(self.error_from(start, message));
        }
        Ok(pieces)
    }

    /// `1 <= l, r <= n`: each side is compared with each later one that the signs order it with.
    fn chain(&mut self) -> Result<Vec<Rule>> {
        let start = self.at;
        let mut levels = vec![self.sides()?];
        let mut relations: Vec<&str> = Vec::new();
        while let Some(relation) = RELATIONS.into_iter().find(|it| self.is(it)) {
            self.advance();
            relations.push(relation);
            levels.push(self.sides()?);
        }
        if relations.is_empty() {
            return Err(self.error("expected a comparison, such as `<=`"));
        }
        if relations.len() > 1 && relations.contains(&"!=") {
            return Err(
                self.error_from(start, "`!=` compares two sides; put `;` between the pairs")
            );
        }
        self.check_single_chain(&levels, start)?;
        let mut all = levels.iter().flatten().map(|side| &side.value);
        if all.clone().any(|it| it.decimals > 0) && all.any(|it| it.expr.divides()) {
            return Err(self.error_from(start, ROUNDS_DOWN));
        }

        let mut rules = Vec::new();
        for (first, lefts) in levels.iter().enumerate() {
            let mut skipped = Vec::new();
            for (last, rights) in levels.iter().enumerate().skip(first + 1) {
                let Some(relation) = overall(&relations[first..last]) else {
                    break;
                };
                for (left, right) in lefts
                    .iter()
                    .flat_map(|a| rights.iter().map(move |b| (a, b)))
                {
                    let is_usable = can_compare(left, relation, right);
                    if !is_usable && skipped.is_empty() {
                        let message = "compare a variable with something, or bound a sum by numbers and variables";
                        return Err(self.error_from(start, message));
                    }
                    if is_usable && (skipped.is_empty() || left.is_plain() && right.is_plain()) {
                        rules.extend(self.compare(left, relation, right, &skipped));
                    }
                    self.check_rule_count(rules.len(), start)?;
                }
                // A constant or a sum is always there, so nothing need stand in for it.
                if rights
                    .iter()
                    .any(|side| side.is_constant() || !side.is_plain())
                {
                    break;
                }
                skipped.extend(rights.iter().flat_map(|side| side.value.expr.variables()));
            }
        }
        Ok(rules)
    }

    /// A comma joins variables that share a bound. It might be meant to join two chains, or to mark
    /// thousands, and either would silently change the meaning.
    fn check_single_chain(&self, levels: &[Vec<Side>], start: usize) -> Result<()> {
        let all: Vec<&Side> = levels.iter().flatten().collect();
        let is_repeated = |side: &Side| all.iter().filter(|it| it.text == side.text).count() > 1;
        let has_repeat = all.iter().any(|it| !it.is_constant() && is_repeated(it));
        let has_number = levels
            .iter()
            .any(|it| it.len() > 1 && it.iter().any(Side::is_constant));
        // `a < b, c < d`
        let is_two = |it: &[Vec<Side>]| {
            it[1].len() > 1 && !it[0][0].is_constant() && !it[2][0].is_constant()
        };
        if has_repeat || has_number || levels.windows(3).any(is_two) {
            let message = "a comma joins variables with the same bounds, as in `1 <= n, m <= 1000`; put `;` between constraints, and no comma in a number";
            return Err(self.error_from(start, message));
        }
        Ok(())
    }

    fn sides(&mut self) -> Result<Vec<Side>> {
        let mut sides = vec![self.side()?];
        while self.take(",") {
            sides.push(self.side()?);
        }
        Ok(sides)
    }

    fn side(&mut self) -> Result<Side> {
        let start = self.at;
        let is_count = self.is_call("count");
        if !is_count && !self.is_call("sum") {
            let value = self.expression()?;
            let text = self.text_from(start);
            let summed = None;
            return Ok(Side {
                value,
                text,
                summed,
            });
        }
        self.advance();
        self.advance();
        let mut value = Scaled {
            expr: Expr::Number(1),
            decimals: 0,
        };
        let summed = if is_count {
            vec![self.variable()?]
        } else {
            value = self.expression()?;
            value.expr.variables()
        };
        self.expect(")")?;
        let text = self.text_from(start);
        let summed = Some(summed);
        Ok(Side {
            value,
            text,
            summed,
        })
    }

    fn compare(
        &mut self,
        left: &Side,
        relation: &str,
        right: &Side,
        skipped: &[Slot],
    ) -> Vec<Rule> {
        let pairs = match relation {
            "=" => vec![(left, right), (right, left)],
            ">" | ">=" => vec![(right, left)],
            _ => vec![(left, right)],
        };
        let is_strict = relation == "<" || relation == ">";
        let decimals = left.value.decimals.max(right.value.decimals);
        let is_bound = skipped.is_empty() && !["=", "!="].contains(&relation);
        let mut rules = Vec::new();
        for (lower, upper) in pairs {
            let mut sum = None;
            let [left, right] = [lower, upper].map(|side| self.operand(side, decimals, &mut sum));
            let mut comparison = Comparison {
                left: left.plus(is_strict.into()),
                right,
                is_unequal: relation == "!=",
                skipped: skipped.to_vec(),
                bound: None,
            };
            // Nobody would ask for a case with the very last decimal below a strict bound.
            if is_bound && !(is_strict && decimals > 0) {
                let mut variables = comparison.variables();
                variables.extend(sum.iter().flat_map(|sum: &Sum| &sum.variables));
                comparison.bound = Some(Bound {
                    id: self.spec.bound_count,
                    text: equality(lower, upper, is_strict),
                    variables,
                });
                self.spec.bound_count += 1;
            }
            rules.push(match sum {
                Some(sum) => Rule::Sum(sum, comparison),
                None => Rule::Compare(comparison),
            });
        }
        rules
    }

    /// A side in the unit of its comparison. A sum gets a variable for its total, and is put in `sum`.
    fn operand(&mut self, side: &Side, decimals: u32, sum: &mut Option<Sum>) -> Expr {
        let expr = side.value.in_units(decimals);
        let Some(variables) = side.summed.clone() else {
            return expr;
        };
        let total = self.add_variable(side.text.clone(), VariableKind::Total, 0..0);
        self.spec.variables[total].decimals = decimals;
        *sum = Some(Sum {
            term: expr,
            variables,
            total,
            room: self.add_variable(side.text.clone(), VariableKind::Internal, 0..0),
        });
        Expr::Variable(total)
    }
}

fn can_compare(left: &Side, relation: &str, right: &Side) -> bool {
    match (left.is_plain(), right.is_plain()) {
        (true, true) => !left.is_constant() || !right.is_constant(),
        (false, false) => false,
        _ => relation != "!=",
    }
}

/// The relation between the two ends of a part of a chain, if its signs give one.
fn overall<'a>(relations: &[&'a str]) -> Option<&'a str> {
    if let [only] = relations {
        return Some(only);
    }
    for (strict, loose) in [("<", "<="), (">", ">=")] {
        if relations.iter().all(|it| [strict, loose, "="].contains(it)) {
            return Some(if relations.contains(&strict) {
                strict
            } else {
                loose
            });
        }
    }
    None
}

/// How to say that `lower <= upper`, or `lower < upper`, holds with nothing to spare.
fn equality(lower: &Side, upper: &Side, is_strict: bool) -> String {
    let (subject, other, step) = if lower.is_constant() {
        (upper, lower, " + 1")
    } else {
        (lower, upper, " - 1")
    };
    let step = if is_strict { step } else { "" };
    text::name(format!("{} = {}{step}", subject.text, other.text))
}
