//! Groups the tokens that play the same role in every test, such as the weights of all edges.

use std::collections::BTreeSet;
use std::iter::StepBy;
use std::ops::Range;

use super::layout::{Field, Layout, Test, Width};
use super::queries::LONGEST_QUERY;
use crate::inputs::tokens::{Line, Token, number};

/// The tokens at one index of the lines of one part. All the elements of a list are one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Column {
    pub part: usize,
    pub variant: Variant,
    pub index: usize,
}

/// One kind of line in a part that has several kinds. The default stands for every line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variant {
    pub length: usize,
    /// A hash of the first token, if the lines are queries.
    tag: u64,
}

/// Where one token is in a test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub part: usize,
    pub line: usize,
    pub index: usize,
}

/// The columns of all the parts of `layout`.
pub fn all_columns(layout: &Layout, tests: &[Test]) -> Vec<Column> {
    let mut columns = Vec::new();
    for (part, shape) in layout.parts.iter().enumerate() {
        let column = |index| Column::new(part, index);
        match shape.width {
            Width::Fixed(width) => columns.extend((0..width).map(column)),
            Width::Counted(_) | Width::Free => columns.push(column(0)),
            Width::Nested(nest) => columns.extend((0..nest.head + nest.item).map(column)),
            Width::Ragged | Width::Tagged => {
                columns.extend(variant_columns(part, shape.width, tests));
            }
        }
    }
    columns
}

/// The columns that run through all the kinds of query, as their times do. They overlap the
/// others, so they only serve to find rules.
pub fn shared_columns(layout: &Layout, tests: &[Test]) -> Vec<Column> {
    let mut columns = Vec::new();
    for (part, shape) in layout.parts.iter().enumerate() {
        if shape.width == Width::Tagged {
            let lines = tests.iter().flat_map(|test| &test[part]);
            let longest = lines.map(Vec::len).max().unwrap_or(0);
            columns.extend((0..longest).map(|index| Column::new(part, index)));
        }
    }
    columns
}

/// The columns of a part that has several kinds of line.
fn variant_columns(part: usize, width: Width, tests: &[Test]) -> Vec<Column> {
    let lines = tests.iter().flat_map(|test| &test[part]);
    let variants: BTreeSet<Variant> = lines
        .filter(|line| line.len() <= LONGEST_QUERY)
        .map(|line| Variant::of(line, width))
        .collect();
    let mut columns = Vec::new();
    for variant in variants {
        // The first token tells the kind of line, so it is in no column and never changes.
        for index in 1..variant.length {
            columns.push(Column {
                part,
                variant,
                index,
            });
        }
    }
    columns
}

impl Column {
    fn new(part: usize, index: usize) -> Self {
        let variant = Variant::default();
        Self {
            part,
            variant,
            index,
        }
    }

    /// The field that this column is, if it is in a header.
    pub fn field(self, layout: &Layout) -> Option<Field> {
        let Self { part, index, .. } = self;
        layout.parts[part]
            .is_header()
            .then_some(Field { part, index })
    }

    pub fn places(self, layout: &Layout, test: &Test) -> impl Iterator<Item = Place> {
        let part = self.part;
        let width = layout.parts[part].width;
        let lines = test[part].iter().enumerate();
        lines.flat_map(move |(line, tokens)| {
            let indices = self.indices_in(tokens, width);
            indices.map(move |index| Place { part, line, index })
        })
    }

    /// Which tokens of `line` belong to this column.
    fn indices_in(self, line: &Line, width: Width) -> StepBy<Range<usize>> {
        let is_meant =
            self.variant == Variant::default() || self.variant == Variant::of(line, width);
        let (end, step) = match width {
            _ if !is_meant => (0, 1),
            Width::Nested(nest) if self.index >= nest.head => (line.len(), nest.item),
            Width::Counted(_) | Width::Free => (line.len(), 1),
            _ => (line.len().min(self.index + 1), 1),
        };
        (self.index..end).step_by(step)
    }

    /// Its numbers on each line of its part.
    pub fn rows(self, layout: &Layout, test: &Test) -> Vec<Vec<i64>> {
        let width = layout.parts[self.part].width;
        let row = |line: &Line| {
            let indices = self.indices_in(line, width);
            indices.filter_map(|index| number(&line[index])).collect()
        };
        test[self.part].iter().map(row).collect()
    }

    /// Whether it counts the items of a block.
    pub fn is_block_size(self, layout: &Layout) -> bool {
        matches!(layout.parts[self.part].width, Width::Nested(nest) if nest.count_at == self.index)
    }

    pub fn tokens<'a>(self, layout: &Layout, test: &'a Test) -> impl Iterator<Item = &'a Token> {
        self.places(layout, test).map(|place| place.token(test))
    }

    pub fn numbers(self, layout: &Layout, test: &Test) -> impl Iterator<Item = i64> {
        self.tokens(layout, test).filter_map(|token| number(token))
    }

    /// The bytes of all its tokens, one after another.
    pub fn letters(self, layout: &Layout, test: &Test) -> impl Iterator<Item = u8> {
        self.tokens(layout, test)
            .flat_map(|token| token.iter().copied())
    }

    /// Whether it is one of several columns on its lines, as the weight of an edge is.
    pub fn is_in_record(self, layout: &Layout) -> bool {
        let width = layout.parts[self.part].width;
        matches!(
            width,
            Width::Fixed(2..) | Width::Nested(_) | Width::Ragged | Width::Tagged
        )
    }
}

impl From<Field> for Column {
    fn from(field: Field) -> Self {
        Self::new(field.part, field.index)
    }
}

impl Variant {
    pub fn of(line: &Line, width: Width) -> Self {
        let tag = match (width, line.first()) {
            (Width::Tagged, Some(first)) => first.iter().fold(0u64, |hash, &byte| {
                hash.wrapping_mul(257).wrapping_add(byte.into())
            }),
            (Width::Ragged, _) => 0,
            _ => return Self::default(),
        };
        Self {
            length: line.len(),
            tag,
        }
    }
}

impl Place {
    pub fn token(self, test: &Test) -> &Token {
        &test[self.part][self.line][self.index]
    }

    pub fn number(self, test: &Test) -> Option<i64> {
        number(self.token(test))
    }

    pub fn set(self, test: &mut Test, token: Token) {
        test[self.part][self.line][self.index] = token;
    }
}

impl From<Field> for Place {
    fn from(Field { part, index }: Field) -> Self {
        Self {
            part,
            line: 0,
            index,
        }
    }
}
