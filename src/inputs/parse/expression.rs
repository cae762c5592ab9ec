//! Reads arithmetic, and turns decimals into integers.
//!
//! A decimal is held in units of its last digit. Each expression knows its own unit, and the coarser
//! of two is multiplied up before they are added or compared. So nothing is ever rounded.

use super::Parser;
use super::tokens::{Kind, MAX_DECIMALS};
use crate::inputs::expr::{Expr, LIMIT, Operator, Slot};
use crate::inputs::spec::VariableKind;
use crate::model::Result;
use crate::text::suggestion;

pub const ROUNDS_DOWN: &str =
    "`/` rounds down, so it cannot stand beside a decimal; multiply the other side instead";

/// `expr` divided by ten to the power of `decimals`.
#[derive(Clone)]
pub struct Scaled {
    pub expr: Expr,
    pub decimals: u32,
}

impl Scaled {
    /// The expression in the unit of a value that has this many decimals, which are no fewer.
    pub fn in_units(&self, decimals: u32) -> Expr {
        self.expr.clone() * Expr::Number(10_i128.pow(decimals - self.decimals))
    }

    /// A constant drops the zeros at its end, so that `2.5*10^5` is an integer.
    fn new(mut expr: Expr, mut decimals: u32) -> Self {
        while let Expr::Number(number) = expr
            && decimals > 0
            && number % 10 == 0
        {
            expr = Expr::Number(number / 10);
            decimals -= 1;
        }
        Self { expr, decimals }
    }
}

impl Parser {
    pub(super) fn integer(&mut self) -> Result<Expr> {
        let start = self.at;
        let Scaled { expr, decimals } = self.expression()?;
        if decimals > 0 {
            return Err(self.error_from(start, "expected a whole number"));
        }
        Ok(expr)
    }

    pub(super) fn expression(&mut self) -> Result<Scaled> {
        let operators = [("+", Operator::Add), ("-", Operator::Subtract)];
        self.left_to_right(&operators, Self::product)
    }

    fn product(&mut self) -> Result<Scaled> {
        let operators = [
            ("*", Operator::Multiply),
            ("/", Operator::Divide),
            ("%", Operator::Remainder),
        ];
        self.left_to_right(&operators, Self::factor)
    }

    fn left_to_right(
        &mut self,
        operators: &[(&str, Operator)],
        operand: fn(&mut Self) -> Result<Scaled>,
    ) -> Result<Scaled> {
        let start = self.at;
        let mut left = operand(self)?;
        while let Some((_, operator)) = operators.iter().find(|(symbol, _)| self.is(symbol)) {
            self.advance();
            let right = operand(self)?;
            left = self.combine(*operator, left, right, start)?;
        }
        Ok(left)
    }

    /// A power binds tighter than a sign, so `-10^9` is negative.
    fn factor(&mut self) -> Result<Scaled> {
        let start = self.at;
        self.go_deeper()?;
        let mut factor;
        if self.take("-") {
            factor = self.factor()?;
            factor.expr = factor.expr.negated();
        } else {
            factor = self.atom()?;
            if self.take("^") {
                let exponent = self.factor()?;
                factor = self.combine(Operator::Power, factor, exponent, start)?;
            }
        }
        self.depth -= 1;
        Ok(factor)
    }

    fn atom(&mut self) -> Result<Scaled> {
        if let Kind::Number(digits, decimals) = *self.peek() {
            self.advance();
            return Ok(Scaled::new(Expr::Number(digits), decimals));
        }
        if self.take("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        if *self.peek() != Kind::Name {
            let message = "expected a number, a variable, or a function such as `len(s)`";
            return Err(self.error(message));
        }
        if self.is_at(self.at + 1, "(") {
            return self.call();
        }
        let slot = self.variable()?;
        let variable = &self.spec.variables[slot];
        let name = &variable.name;
        if variable.kind == VariableKind::Text {
            let message = format!("`{name}` is a text; its length is `len({name})`");
            return Err(self.error_from(self.at - 1, &message));
        }
        if self.is("[") {
            return Err(self.error(&format!("write `{name}` alone, for every element")));
        }
        Ok(Scaled::new(Expr::Variable(slot), variable.decimals))
    }

    fn call(&mut self) -> Result<Scaled> {
        let start = self.at;
        let function = self.name()?;
        self.expect("(")?;
        let result = match function.as_str() {
            "len" => {
                let slot = self.variable()?;
                if self.spec.variables[slot].kind != VariableKind::Text {
                    let message = "`len` takes a text, which is a variable with a pattern, as in `s in [a-z]{1,10}`";
                    return Err(self.error_from(start, message));
                }
                Scaled::new(Expr::Variable(slot), 0)
            }
            "abs" => {
                let Scaled { expr, decimals } = self.expression()?;
                let negated = Scaled::new(expr.clone().negated(), decimals);
                self.combine(Operator::Max, Scaled::new(expr, decimals), negated, start)?
            }
            "min" => self.extreme(Operator::Min, start)?,
            "max" => self.extreme(Operator::Max, start)?,
            "sum" | "count" => {
                let message = "this must be a whole side of a comparison, as in `sum(n) <= 100`";
                return Err(self.error_from(start, message));
            }
            _ => return Err(self.error_from(start, &Self::unknown_function(&function))),
        };
        self.expect(")")?;
        Ok(result)
    }

    fn extreme(&mut self, operator: Operator, start: usize) -> Result<Scaled> {
        let mut result = self.expression()?;
        self.expect(",")?;
        loop {
            let next = self.expression()?;
            result = self.combine(operator, result, next, start)?;
            if !self.take(",") {
                return Ok(result);
            }
        }
    }

    /// Takes the name of a variable of the layout.
    pub(super) fn variable(&mut self) -> Result<Slot> {
        let name = self.name()?;
        self.slot_of(&name).ok_or_else(|| {
            let known = self.spec.variables.iter().map(|it| it.name.as_str());
            let message = format!("no line above has a `{name}`{}", suggestion(&name, known));
            self.error_from(self.at - 1, &message)
        })
    }

    fn combine(
        &self,
        operator: Operator,
        left: Scaled,
        right: Scaled,
        start: usize,
    ) -> Result<Scaled> {
        let mut decimals = left.decimals.max(right.decimals);
        let is_constant = left.expr.variables().is_empty() && right.expr.variables().is_empty();
        let expr = match (operator, &left.expr, &right.expr) {
            (Operator::Divide | Operator::Remainder | Operator::Power, ..) if decimals > 0 => {
                return Err(self.error_from(start, "this takes whole numbers only"));
            }
            _ if decimals > 0 && (left.expr.divides() || right.expr.divides()) => {
                return Err(self.error_from(start, ROUNDS_DOWN));
            }
            // Beside a decimal, `1/2` would be expected to be a half.
            (Operator::Divide, Expr::Number(a), Expr::Number(b @ 1..)) if a % b != 0 => {
                return Err(self.error_from(start, "this is not whole; write the number itself"));
            }
            (Operator::Multiply, ..) => {
                decimals = left.decimals + right.decimals;
                left.expr * right.expr
            }
            _ => Expr::binary(operator, left.in_units(decimals), right.in_units(decimals)),
        };
        let is_in_range =
            matches!(expr, Expr::Number(number) if (-LIMIT..=LIMIT).contains(&number));
        if is_constant && !is_in_range {
            let message = "this has no value within ±10^36; a divisor must be positive, and a small number is written as `1e-6`";
            return Err(self.error_from(start, message));
        }
        // `abs` doubles its argument, so the limit on tokens alone would not keep this small.
        if decimals > 2 * MAX_DECIMALS || expr.node_count() > 400 {
            return Err(self.error_from(start, "this is too long to compute; simplify it"));
        }
        Ok(Scaled::new(expr, decimals))
    }
}
