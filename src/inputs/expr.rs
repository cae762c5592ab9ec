//! Arithmetic on the values of an input, either exact or over intervals.
//!
//! Validating needs exact values. Generating also has to know what an expression *could* be while
//! some of its variables are still open, and that is interval arithmetic. An interval may be wider
//! than the truth, and is never narrower. All numbers are integers: the parser has scaled decimals.

use std::ops::{Add, Mul, Sub};

/// A variable's index among those of its spec, and so the place of its value.
pub type Slot = usize;

/// No number in a spec or an input may be further from zero than this.
pub const LIMIT: i128 = 10_i128.pow(36);

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(i128),
    Variable(Slot),
    /// Some number in this interval. It stands for a variable that comes later in the input, so it
    /// is never part of what a validator checks.
    Unknown(Interval),
    Binary(Operator, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// This rounds down, and the divisor must be positive.
    Divide,
    /// This is never negative, and the divisor must be positive.
    Remainder,
    Power,
    Min,
    Max,
}

impl Expr {
    /// Works out what is already known, so that a constant is always a [`Self::Number`].
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        if let (Self::Number(a), Self::Number(b)) = (&left, &right)
            && let Some(result) = operator.apply(*a, *b)
        {
            return Self::Number(result);
        }
        match (operator, &right) {
            (Operator::Add | Operator::Subtract, Self::Number(0)) => left,
            (Operator::Multiply, Self::Number(1)) => left,
            _ => Self::Binary(operator, Box::new([left, right])),
        }
    }

    /// There is no value after an overflow, or a division by a number below 1.
    #[inline(always)]
    pub fn value(&self, values: &[i128]) -> Option<i128> {
        match self {
            Self::Variable(slot) => Some(values[*slot]),
            Self::Number(number) => Some(*number),
            _ => self.computed(values),
        }
    }

    /// This is apart so that the two usual cases of [`Self::value`] need no call.
    #[inline(never)]
    fn computed(&self, values: &[i128]) -> Option<i128> {
        let Self::Binary(operator, operands) = self else {
            return None;
        };
        operator.apply(operands[0].value(values)?, operands[1].value(values)?)
    }

    /// The interval that holds its value, given one for each variable.
    pub fn range(&self, range_of: &dyn Fn(Slot) -> Interval) -> Interval {
        match self {
            Self::Number(number) => Interval::point(*number),
            Self::Variable(slot) => range_of(*slot),
            Self::Unknown(range) => *range,
            Self::Binary(operator, operands) => {
                operator.range(operands[0].range(range_of), operands[1].range(range_of))
            }
        }
    }

    pub fn range_in(&self, ranges: &[Interval]) -> Interval {
        self.range(&|slot| ranges[slot])
    }

    pub fn mentions(&self, slot: Slot) -> bool {
        match self {
            Self::Variable(own) => *own == slot,
            Self::Binary(_, operands) => operands.iter().any(|operand| operand.mentions(slot)),
            Self::Number(_) | Self::Unknown(_) => false,
        }
    }

    /// Each once, from left to right.
    pub fn variables(&self) -> Vec<Slot> {
        match self {
            Self::Variable(slot) => vec![*slot],
            Self::Binary(_, operands) => {
                let mut all = operands[0].variables();
                let mut right = operands[1].variables();
                right.retain(|slot| !all.contains(slot));
                all.append(&mut right);
                all
            }
            Self::Number(_) | Self::Unknown(_) => Vec::new(),
        }
    }

    pub fn replace(&self, slot: Slot, with: &Self) -> Self {
        match self {
            Self::Variable(own) if *own == slot => with.clone(),
            Self::Binary(operator, operands) => {
                let [left, right] = &**operands;
                Self::binary(
                    *operator,
                    left.replace(slot, with),
                    right.replace(slot, with),
                )
            }
            _ => self.clone(),
        }
    }

    pub fn divides(&self) -> bool {
        let Self::Binary(operator, operands) = self else {
            return false;
        };
        *operator == Operator::Divide || operands.iter().any(Self::divides)
    }

    pub fn node_count(&self) -> usize {
        match self {
            Self::Binary(_, operands) => 1 + operands[0].node_count() + operands[1].node_count(),
            _ => 1,
        }
    }

    pub fn min(self, other: Self) -> Self {
        Self::binary(Operator::Min, self, other)
    }

    pub fn max(self, other: Self) -> Self {
        Self::binary(Operator::Max, self, other)
    }

    pub fn plus(self, number: i128) -> Self {
        self + Self::Number(number)
    }

    pub fn negated(self) -> Self {
        Self::Number(0) - self
    }
}

impl Add for Expr {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::binary(Operator::Add, self, other)
    }
}

impl Sub for Expr {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::binary(Operator::Subtract, self, other)
    }
}

impl Mul for Expr {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::binary(Operator::Multiply, self, other)
    }
}

impl Operator {
    fn apply(self, a: i128, b: i128) -> Option<i128> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => (b > 0).then(|| a.div_euclid(b)),
            Self::Remainder => (b > 0).then(|| a.rem_euclid(b)),
            Self::Power => a.checked_pow(b.try_into().ok()?),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
        }
    }

    pub fn range(self, a: Interval, b: Interval) -> Interval {
        let divisor = Interval::new(b.low.max(1), b.high.max(1));
        match self {
            Self::Add => corners(a, b, i128::saturating_add),
            Self::Subtract => corners(a, b, i128::saturating_sub),
            Self::Multiply => corners(a, b, i128::saturating_mul),
            Self::Divide => corners(a, divisor, i128::div_euclid),
            Self::Remainder => remainder_range(a, divisor),
            Self::Power => power_range(a, Interval::new(b.low.max(0), b.high.max(0))),
            Self::Min => corners(a, b, i128::min),
            Self::Max => corners(a, b, i128::max),
        }
    }
}

/// The range of a function that is monotonic in each argument.
fn corners(a: Interval, b: Interval, function: fn(i128, i128) -> i128) -> Interval {
    let mut range = Interval::EMPTY;
    for left in [a.low, a.high] {
        range.include(function(left, b.low));
        range.include(function(left, b.high));
    }
    range
}

fn remainder_range(a: Interval, divisor: Interval) -> Interval {
    let by = divisor.low;
    if by == divisor.high && a.low.div_euclid(by) == a.high.div_euclid(by) {
        return Interval::new(a.low.rem_euclid(by), a.high.rem_euclid(by));
    }
    Interval::new(0, divisor.high - 1)
}

fn power_range(base: Interval, exponent: Interval) -> Interval {
    let power = |a: i128, b: i128| a.saturating_pow(b.try_into().unwrap_or(u32::MAX));
    let is_fixed = exponent.low == exponent.high;
    if base.low >= 0 || (is_fixed && exponent.low % 2 == 1) {
        return corners(base, exponent, power);
    }
    let farthest = base.high.max(base.low.saturating_neg());
    let sizes = Interval::new(base.clamp(0).saturating_abs(), farthest);
    let even = corners(sizes, exponent, power);
    Interval::new(if is_fixed { even.low } else { -even.high }, even.high)
}

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const EMPTY: Self = Self::new(i128::MAX, i128::MIN);
    /// This is wider than any value, so a variable that keeps one of its ends has no bound there.
    pub const OPEN: Self = Self::new(-2 * LIMIT, 2 * LIMIT);

    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    #[inline]
    pub fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    /// Its member that is nearest to `value`.
    pub fn clamp(self, value: i128) -> i128 {
        value.min(self.high).max(self.low)
    }

    #[inline]
    pub fn include(&mut self, value: i128) {
        self.low = self.low.min(value);
        self.high = self.high.max(value);
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// Cuts off both ends, as far as `may_hold` rules them out. That must be true of an interval
    /// whenever it is true of a part of it.
    pub fn shave(mut self, may_hold: &dyn Fn(Self) -> bool) -> Self {
        if self.is_empty() || !may_hold(self) {
            return Self::EMPTY;
        }
        let Self { low, high } = self;
        self.low = low + first_true(high - low, &|n| may_hold(Self::new(low, low + n)));
        self.high = high - first_true(high - low, &|n| may_hold(Self::new(high - n, high)));
        self
    }
}

/// The least number from 0 to `last` that passes `test`, where `last` does.
fn first_true(last: i128, test: &dyn Fn(i128) -> bool) -> i128 {
    if test(0) {
        return 0;
    }
    let mut failing = 0;
    let mut passing = last;
    while failing + 1 < passing {
        let middle = failing.midpoint(passing);
        if test(middle) {
            passing = middle;
        } else {
            failing = middle;
        }
    }
    passing
}
