//! Finds what each column holds: numbers, text, or something that must stay as it is.

use std::collections::{BTreeMap, BTreeSet};

use super::columns::Column;
use super::layout::{Count, Layout, Test, fields};
use super::varies;
use crate::inputs::tokens::{Token, number};

/// A column of keywords has at most this many different words.
const MAX_KEYWORDS: usize = 8;
/// Each keyword occurs at least this often, on average.
const MIN_KEYWORD_USES: usize = 8;

/// A word that is no longer than this, and always as long, is a code such as `e4` or `AS`.
pub const LONGEST_CODE: usize = 16;

pub type Kinds = BTreeMap<Column, Kind>;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Integers, with the least and the greatest that the generator gave.
    Number { low: i64, high: i64 },
    Text {
        /// The letter that replaces the others when the text is made plainer.
        plainest: u8,
        /// The count that announces the length of each string, if one does.
        length: Option<Count>,
    },
    /// Keywords, codes, decimals and text outside ASCII, which are left as they are.
    Other,
}

impl Kind {
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number { .. })
    }

    /// The count that announces the length of each string, if this is text that has one.
    pub fn text_length(&self) -> Option<Count> {
        match self {
            Self::Text { length, .. } => *length,
            Self::Number { .. } | Self::Other => None,
        }
    }
}

pub fn find_kinds(columns: Vec<Column>, layout: &Layout, tests: &[Test]) -> Kinds {
    columns
        .into_iter()
        .map(|column| (column, find_kind(column, layout, tests)))
        .collect()
}

fn find_kind(column: Column, layout: &Layout, tests: &[Test]) -> Kind {
    let tokens: Vec<&Token> = tests
        .iter()
        .flat_map(|test| column.tokens(layout, test))
        .collect();
    let numbers: Option<Vec<i64>> = tokens.iter().map(|token| number(token)).collect();
    let length = if lengths_are_telling(&tokens, numbers.is_some()) {
        find_length(column, layout, tests)
    } else {
        None
    };
    // Digits whose length is announced are a string, such as a string of bits.
    let kind = match numbers {
        Some(numbers) if length.is_none() => number_kind(&numbers),
        _ => text_kind(&tokens, length),
    };
    kind.unwrap_or(Kind::Other)
}

/// Whether it would be more than chance if the lengths of the tokens agreed with a count.
fn lengths_are_telling(tokens: &[&Token], are_numbers: bool) -> bool {
    // Numbers may all have two or three digits by chance.
    let telling_length = if are_numbers { 4 } else { 2 };
    let lengths = || tokens.iter().map(|token| token.len());
    lengths().any(|length| length >= telling_length) || varies(lengths())
}

/// The simplest count that gives the length of every token of `column`.
fn find_length(column: Column, layout: &Layout, tests: &[Test]) -> Option<Count> {
    let mut counts: Vec<Count> = fields(&layout.parts[..=column.part])
        .flat_map(Count::all)
        .collect();
    counts.sort_by_key(|count| (count.times, count.plus.abs()));
    let agrees = |count: Count, test: &Test| {
        let length = count.size(test);
        column
            .tokens(layout, test)
            .all(|token| Some(token.len()) == length)
    };
    counts
        .into_iter()
        .find(|&count| tests.iter().all(|test| agrees(count, test)))
}

fn number_kind(numbers: &[i64]) -> Option<Kind> {
    let low = *numbers.iter().min()?;
    let high = *numbers.iter().max()?;
    Some(Kind::Number { low, high })
}

fn text_kind(tokens: &[&Token], length: Option<Count>) -> Option<Kind> {
    if tokens.iter().any(|token| !token.is_ascii()) {
        return None;
    }
    let is_fixed = !varies(tokens.iter().map(|token| token.len()));
    let is_code = is_fixed && tokens.iter().all(|token| token.len() <= LONGEST_CODE);
    let stays = match length {
        // A constant count may agree with the length of a code by chance.
        Some(_) => is_code && mix_digits_with_others(tokens),
        None => is_code || mix_digits_with_others(tokens) || are_keywords(tokens),
    };
    if stays {
        return None;
    }
    // The plainest is the empty cell of a grid, then the first small letter, then the lowest byte.
    let letters = tokens.iter().flat_map(|token| token.iter().copied());
    let plainest =
        letters.min_by_key(|&letter| (letter != b'.', !letter.is_ascii_lowercase(), letter))?;
    Some(Kind::Text { plainest, length })
}

/// Whether the words have a form of their own, as `12:30`, `-0.5` and `R7` do.
fn mix_digits_with_others(tokens: &[&Token]) -> bool {
    let letters = tokens.iter().flat_map(|token| token.iter());
    varies(letters.map(u8::is_ascii_digit))
}

fn are_keywords(tokens: &[&Token]) -> bool {
    let different = tokens.iter().collect::<BTreeSet<_>>().len();
    different <= MAX_KEYWORDS && tokens.len() >= MIN_KEYWORD_USES * different
}
