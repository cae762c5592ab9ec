//! Tokens that play the same role in every test, and the values that the generator gave them.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{Count, Field, Layout, Line, Test, Token, Width, fields, hash, number};
use super::queries::LONGEST_QUERY;

/// A place in the lines of one part. All the elements of a list share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Column {
    pub part: usize,
    pub variant: Variant,
    pub index: usize,
}

/// Which kind of line, in a part that has several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variant {
    length: usize,
    /// A hash of the first token.
    tag: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub part: usize,
    pub line: usize,
    pub index: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number {
        low: i64,
        high: i64,
    },
    Text {
        plainest: u8,
        length: Option<Count>,
    },
    /// Keywords and decimals, which are left as they are.
    Other,
}

impl Variant {
    fn of(line: &Line, width: Width) -> Self {
        match (width, line.first()) {
            (Width::Tagged, Some(tag)) => Self {
                length: line.len(),
                tag: hash(tag),
            },
            (Width::Ragged, _) => Self {
                length: line.len(),
                tag: 0,
            },
            _ => Self::default(),
        }
    }
}

impl Place {
    pub fn of(self, test: &Test) -> &Token {
        &test[self.part][self.line][self.index]
    }

    pub fn set(self, test: &mut Test, token: Token) {
        test[self.part][self.line][self.index] = token;
    }
}

impl From<Field> for Column {
    fn from(Field { part, index }: Field) -> Self {
        Self {
            part,
            variant: Variant::default(),
            index,
        }
    }
}

impl Column {
    pub fn field(self, layout: &Layout) -> Option<Field> {
        layout.parts[self.part].is_header().then_some(Field {
            part: self.part,
            index: self.index,
        })
    }

    pub fn places(self, layout: &Layout, test: &Test) -> impl Iterator<Item = Place> {
        let Self {
            part,
            variant,
            index,
        } = self;
        let width = layout.parts[part].width;
        test[part]
            .iter()
            .enumerate()
            .flat_map(move |(line, tokens)| {
                let indices = match width {
                    _ if Variant::of(tokens, width) != variant => 0..0,
                    Width::Fixed(_) | Width::Ragged | Width::Tagged => index..index + 1,
                    Width::Counted(_) | Width::Prefixed | Width::Free => index..tokens.len(),
                };
                indices.map(move |index| Place { part, line, index })
            })
    }

    pub fn tokens<'a>(self, layout: &Layout, test: &'a Test) -> impl Iterator<Item = &'a Token> {
        self.places(layout, test).map(|place| place.of(test))
    }

    pub fn numbers(self, layout: &Layout, test: &Test) -> impl Iterator<Item = i64> {
        self.tokens(layout, test).filter_map(|token| number(token))
    }
}

pub fn observe(layout: &Layout, tests: &[Test]) -> BTreeMap<Column, Kind> {
    let mut columns = BTreeSet::new();
    for (part, shape) in layout.parts.iter().enumerate() {
        let at = |index| Column {
            part,
            variant: Variant::default(),
            index,
        };
        match shape.width {
            Width::Fixed(width) => columns.extend((0..width).map(at)),
            Width::Counted(_) | Width::Free => columns.extend([at(0)]),
            Width::Prefixed => columns.extend([at(1)]),
            Width::Ragged | Width::Tagged => {
                let lines = tests
                    .iter()
                    .flat_map(|test| &test[part])
                    .filter(|line| line.len() <= LONGEST_QUERY);
                // The first token tells the kind of line, so it has to stay.
                for variant in lines
                    .map(|line| Variant::of(line, shape.width))
                    .collect::<BTreeSet<_>>()
                {
                    columns.extend((1..variant.length).map(|index| Column {
                        part,
                        variant,
                        index,
                    }));
                }
            }
        }
    }
    columns
        .into_iter()
        .map(|column| (column, kind(column, layout, tests)))
        .collect()
}

fn kind(column: Column, layout: &Layout, tests: &[Test]) -> Kind {
    let tokens = || tests.iter().flat_map(|test| column.tokens(layout, test));
    let numbers: Option<Vec<i64>> = tokens().map(|token| number(token)).collect();
    // Numbers may have two or three digits by chance.
    let telling = if numbers.is_some() { 4 } else { 2 };
    let is_length = |count: &Count| {
        tests.iter().all(|test| {
            column
                .tokens(layout, test)
                .all(|token| Some(token.len()) == count.of(test))
        }) && (tokens().any(|token| token.len() >= telling)
            || varies(tokens().map(|token| token.len())))
    };
    let mut counts: Vec<Count> = fields(&layout.parts[..=column.part])
        .flat_map(Count::all)
        .collect();
    counts.sort_by_key(|count| (count.times, count.plus.abs()));
    let length = counts.into_iter().find(is_length);
    if let (Some(numbers), None) = (numbers, length) {
        let range = numbers.iter().min().zip(numbers.iter().max());
        return range.map_or(Kind::Other, |(&low, &high)| Kind::Number { low, high });
    }
    let is_decimal = |token: &Token| {
        token.contains(&b'.') && String::from_utf8_lossy(token).parse::<f64>().is_ok()
    };
    let different = tokens().collect::<BTreeSet<_>>().len();
    let is_keyword = different <= 8 && tokens().count() >= 8 * different;
    if tokens().any(|token| !token.is_ascii())
        || (length.is_none() && (is_keyword || tokens().any(is_decimal)))
    {
        return Kind::Other;
    }
    let letters = tokens().flat_map(|token| token.iter().copied());
    let plainest =
        letters.min_by_key(|&letter| (letter != b'.', !letter.is_ascii_lowercase(), letter));
    plainest.map_or(Kind::Other, |plainest| Kind::Text { plainest, length })
}

pub fn varies<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
    values
        .next()
        .is_some_and(|first| values.any(|value| value != first))
}
