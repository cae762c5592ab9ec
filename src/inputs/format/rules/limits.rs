//! Bounds that move with the input, such as `x ≤ n`, `l + k ≤ n + 1` and `k ≤ a1 + … + an`.

use std::rc::Rc;

use super::Rule;
use super::pairs::partners;
use crate::inputs::format::columns::Column;
use crate::inputs::format::indices::{Evidence, IndexColumn, NumberColumn, is_distinct_by_design};
use crate::inputs::format::kinds::Kind;
use crate::inputs::format::layout::{Field, Layout, Test, Width};
use crate::inputs::format::varies;
use crate::inputs::tokens::Token;

/// `lower + gap ≤ upper`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    lower: Measure,
    upper: Measure,
    gap: i128,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Measure {
    Field(Field),
    Greatest(Column),
    Least(Column),
    Sum(Column),
    Items(Column),
    /// The length of the shortest word.
    Length(Column),
    /// How many letters of the alphabet the words need.
    Alphabet(Column),
    /// The greatest sum of two numbers on a line.
    Reach(Column, Column),
    Twice(Field),
    Product(Field, Field),
    /// How many pairs so many things make.
    Pairs(Field),
}

impl Limit {
    pub fn holds(self, layout: &Layout, test: &Test) -> bool {
        let both = self.lower.of(layout, test).zip(self.upper.of(layout, test));
        both.is_none_or(|(lower, upper)| lower + self.gap <= upper)
    }
}

impl Measure {
    fn uses(self, field: Field) -> bool {
        match self {
            Self::Field(own) | Self::Twice(own) | Self::Pairs(own) => own == field,
            Self::Product(one, other) => one == field || other == field,
            _ => false,
        }
    }

    fn of(self, layout: &Layout, test: &Test) -> Option<i128> {
        let numbers = |column: Column| column.numbers(layout, test).map(i128::from);
        let value = |field: Field| field.value(test).map(i128::from);
        match self {
            Self::Field(field) => value(field),
            Self::Greatest(column) => numbers(column).max(),
            Self::Least(column) => numbers(column).min(),
            Self::Sum(column) => Some(numbers(column).sum()),
            Self::Items(column) => Some(column.places(layout, test).count() as i128),
            Self::Length(column) => column.tokens(layout, test).map(characters).min(),
            Self::Alphabet(column) => {
                let letters = column.letters(layout, test).filter(u8::is_ascii_alphabetic);
                letters.map(|letter| i128::from(letter % 32)).max()
            }
            Self::Reach(left, right) => {
                let pairs = partners(left, right, layout, test).into_iter();
                pairs
                    .map(|(left, right)| i128::from(left) + i128::from(right))
                    .max()
            }
            Self::Twice(field) => Some(2 * value(field)?),
            Self::Product(one, other) => Some(value(one)? * value(other)?),
            Self::Pairs(field) => value(field).map(|size| size * (size - 1) / 2),
        }
    }
}

fn characters(word: &Token) -> i128 {
    String::from_utf8_lossy(word).chars().count() as i128
}

/// A measure, with its value in each test.
#[derive(Clone)]
struct Series {
    measure: Measure,
    values: Rc<[Option<i128>]>,
}

/// How much the samples must show before a bound is believed.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// The lower side follows the upper: it is sometimes above the least that the upper ever is.
    Follows,
    /// That, or the upper side is constant, and the lower comes near it.
    NearConstant,
    /// The lower side comes near the least that the upper ever is.
    Near,
    /// It is enough that the bound holds.
    Holds,
}

struct Finder<'a> {
    evidence: &'a Evidence<'a>,
    fields: Vec<(Field, Series)>,
    /// The bounds that are worked out from fields.
    derived: Vec<Series>,
    /// The sizes of what no field counts.
    sizes: Vec<Series>,
    rules: Vec<Rule>,
}

pub fn find(evidence: &Evidence<'_>, indices: &[IndexColumn]) -> Vec<Rule> {
    let columns = evidence.all_number_columns();
    let mut finder = Finder {
        evidence,
        fields: Vec::new(),
        derived: Vec::new(),
        sizes: Vec::new(),
        rules: Vec::new(),
    };
    finder.measure_bounds(&columns);
    finder.bound_sizes();
    for (at, &numbers) in columns.iter().enumerate() {
        let index = indices.iter().find(|index| index.column == numbers.column);
        finder.bound_values(numbers, index);
        if numbers.column.field(evidence.layout).is_none() && index.is_none() {
            finder.bound_totals(numbers.column);
        }
        for earlier in &columns[..at] {
            finder.bound_reach(earlier.column, numbers.column);
        }
    }
    finder.rules
}

impl Finder<'_> {
    fn series(&self, measure: Measure) -> Series {
        let tests = self.evidence.tests.iter();
        let values = tests.map(|test| measure.of(self.evidence.layout, test));
        Series {
            measure,
            values: values.collect(),
        }
    }

    fn measure_bounds(&mut self, columns: &[NumberColumn]) {
        let layout = self.evidence.layout;
        for field in columns.iter().filter_map(|it| it.column.field(layout)) {
            self.fields
                .push((field, self.series(Measure::Field(field))));
            let mut derived = vec![Measure::Twice(field), Measure::Pairs(field)];
            derived.extend(self.fields.iter().map(|it| Measure::Product(it.0, field)));
            for measure in derived {
                self.derived.push(self.series(measure));
            }
        }
        for (&column, kind) in self.evidence.kinds {
            if !kind.is_number() && kind.text_length().is_none() {
                self.sizes.push(self.series(Measure::Length(column)));
            }
            match layout.parts[column.part].width {
                Width::Nested(nest) if column.index != nest.head => {}
                Width::Nested(_) | Width::Free => {
                    self.sizes.push(self.series(Measure::Items(column)))
                }
                _ => {}
            }
        }
    }

    fn bound_sizes(&mut self) {
        for size in self.sizes.clone() {
            self.below_fields(&size, Sign::NearConstant);
            for other in self.sizes.clone() {
                self.consider(&size, &other, Sign::Holds);
            }
        }
        for (&column, kind) in self.evidence.kinds {
            if matches!(kind, Kind::Text { .. }) {
                self.below_fields(&self.series(Measure::Alphabet(column)), Sign::Follows);
            }
        }
    }

    fn bound_values(&mut self, numbers: NumberColumn, index: Option<&IndexColumn>) {
        let column = numbers.column;
        let own_field = column.field(self.evidence.layout);
        let greatest = self.series(own_field.map_or(Measure::Greatest(column), Measure::Field));
        let is_count = self.evidence.is_count(column);
        let is_constant = numbers.low == numbers.high;
        let usual = if is_count {
            Sign::Follows
        } else if column.is_in_record(self.evidence.layout) {
            Sign::Near
        } else {
            Sign::NearConstant
        };
        for (field, bound) in self.fields.clone() {
            let sign = match index {
                // That two constants differ says nothing of how near they may come.
                _ if own_field.is_some() && is_constant => Sign::Follows,
                Some(index) if index.field == field => Sign::Holds,
                Some(_) => Sign::Follows,
                None => usual,
            };
            self.consider(&greatest, &bound, sign);
        }
        for size in self.sizes.clone() {
            self.consider(&greatest, &size, usual);
        }
        // A position has its bound already.
        if index.is_some() {
            return;
        }
        // Values up to 100 in a list of 10 are most often just values, so a second sign is needed.
        let is_telling = match own_field {
            Some(_) => !is_count && !is_constant,
            None => is_distinct_by_design(self.evidence, numbers),
        };
        let sign = if is_telling {
            Sign::NearConstant
        } else {
            Sign::Follows
        };
        for bound in self.derived.clone() {
            if !own_field.is_some_and(|field| bound.measure.uses(field)) {
                self.consider(&greatest, &bound, sign);
            }
        }
    }

    fn bound_totals(&mut self, column: Column) {
        let sum = self.series(Measure::Sum(column));
        self.below_fields(&sum, Sign::NearConstant);
        let least = self.series(Measure::Least(column));
        let greatest = self.series(Measure::Greatest(column));
        for (_, field) in self.fields.clone() {
            self.consider(&field, &sum, Sign::NearConstant);
            self.consider(&field, &least, Sign::Follows);
            self.consider(&field, &greatest, Sign::Follows);
        }
    }

    fn bound_reach(&mut self, left: Column, right: Column) {
        if left.part == right.part && left.variant == right.variant {
            let reach = self.series(Measure::Reach(left, right));
            let has_count = self.evidence.is_count(left) || self.evidence.is_count(right);
            let sign = if has_count {
                Sign::Follows
            } else {
                Sign::NearConstant
            };
            self.below_fields(&reach, sign);
            for size in self.sizes.clone() {
                self.consider(&reach, &size, sign);
            }
        }
    }

    fn below_fields(&mut self, lower: &Series, sign: Sign) {
        for (_, field) in self.fields.clone() {
            self.consider(lower, &field, sign);
        }
    }

    fn consider(&mut self, lower: &Series, upper: &Series, sign: Sign) {
        let both = lower.values.iter().zip(upper.values.iter());
        let pairs = both.filter_map(|(lower, upper)| lower.zip(*upper));
        let gaps = pairs.clone().map(|(lower, upper)| upper - lower);
        if lower.measure == upper.measure || gaps.clone().any(|gap| gap < -1) {
            return;
        }
        let (Some(least_gap), Some(highest), Some(least_bound)) = (
            gaps.min(),
            pairs.clone().map(|(lower, _)| lower).max(),
            pairs.clone().map(|(_, upper)| upper).min(),
        ) else {
            return;
        };
        let follows = highest + least_gap.min(0) > least_bound;
        let is_near = highest > least_bound / 2;
        let is_believed = match sign {
            Sign::Follows => follows,
            Sign::NearConstant => follows || (is_near && !varies(pairs.map(|(_, upper)| upper))),
            Sign::Near => follows || is_near,
            Sign::Holds => true,
        };
        if is_believed {
            self.rules.push(Rule::Limit(Limit {
                lower: lower.measure,
                upper: upper.measure,
                // A bound that was never reached may be a strict one.
                gap: if least_gap > 2 { 1 } else { least_gap },
            }));
        }
    }
}
