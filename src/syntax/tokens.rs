//! Splits source code into tokens and comments.

use std::ops::Range;

use super::Syntax;
use super::lengths::{
    block_length, is_in_word, length_through, number_length, quoted_length, raw_string_length,
    word_length,
};

/// The longer ones come first, so that the first match is the right one.
const OPERATORS: [&str; 26] = [
    "<<=", ">>=", "<=>", "..=", "...", "<<", ">>", "<=", ">=", "==", "!=", "->", "=>", "::", "&&",
    "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "..",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A string, a character, or a directive whose text is not code.
    Text,
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub range: Range<usize>,
    pub line: usize,
}

#[derive(PartialEq)]
enum Piece {
    Blank,
    Comment,
    Token(Kind),
}

pub fn split(source: &[u8], syntax: Syntax) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut line = 1;
    for (piece, range) in pieces(source, syntax) {
        let breaks = memchr::memchr_iter(b'\n', &source[range.clone()]).count();
        if let Piece::Token(kind) = piece {
            tokens.push(Token { kind, range, line });
        }
        line += breaks;
    }
    tokens
}

/// Where each comment lies.
pub fn comments(source: &[u8], syntax: Syntax) -> impl Iterator<Item = Range<usize>> {
    pieces(source, syntax).filter_map(|(piece, range)| (piece == Piece::Comment).then_some(range))
}

/// The pieces that together make up the source.
fn pieces(source: &[u8], syntax: Syntax) -> impl Iterator<Item = (Piece, Range<usize>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end;
        let (piece, length) = first_piece(&source[start..], syntax)?;
        end += length;
        Some((piece, start..end))
    })
}

fn first_piece(rest: &[u8], syntax: Syntax) -> Option<(Piece, usize)> {
    let is_python = syntax == Syntax::Python;
    Some(match rest {
        [] => return None,
        [first, ..] if first.is_ascii_whitespace() => (Piece::Blank, 1),
        [0xEF, 0xBB, 0xBF, ..] => (Piece::Blank, 3),
        [b'#', ..] if is_python => (Piece::Comment, line_length(rest)),
        [b'/', b'/', ..] if !is_python => (Piece::Comment, line_length(rest)),
        [b'/', b'*', ..] if !is_python => (Piece::Comment, length_through(rest, 2, b"*/")),
        _ => {
            let (kind, length) = token(rest, syntax);
            (Piece::Token(kind), length)
        }
    })
}

fn token(rest: &[u8], syntax: Syntax) -> (Kind, usize) {
    if let Some(length) = text_length(rest, syntax) {
        return (Kind::Text, length);
    }
    if rest[0].is_ascii_digit() {
        return (Kind::Number, number_length(rest));
    }
    if is_in_word(rest[0]) {
        return (Kind::Word, word_length(rest));
    }
    let operator = OPERATORS
        .iter()
        .find(|operator| rest.starts_with(operator.as_bytes()));
    (Kind::Symbol, operator.map_or(1, |operator| operator.len()))
}

fn text_length(rest: &[u8], syntax: Syntax) -> Option<usize> {
    match (rest, syntax) {
        ([b'#', directive @ ..], Syntax::C) => {
            let is_code = directive.trim_ascii_start().starts_with(b"define");
            (!is_code).then(|| line_length(rest))
        }
        ([b'R' | b'L' | b'u' | b'U', ..], Syntax::C) => raw_string_length(rest),
        ([b'r', tail @ ..], Syntax::Rust) => {
            let hashes = tail.iter().take_while(|&&byte| byte == b'#').count();
            let closing = [b"\"", &tail[..hashes]].concat();
            (tail.get(hashes) == Some(&b'"')).then(|| length_through(rest, hashes + 2, &closing))
        }
        // An apostrophe that is not closed straight after a word starts a lifetime or a label.
        ([b'\'', tail @ ..], Syntax::Rust)
            if word_length(tail) > 0 && tail.get(word_length(tail)) != Some(&b'\'') =>
        {
            None
        }
        ([b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..], Syntax::Python | Syntax::Java) => {
            Some(block_length(rest, 3))
        }
        ([b'`', ..], Syntax::Rust) => Some(length_through(rest, 1, b"`")),
        ([b'"', ..], Syntax::Rust) => Some(block_length(rest, 1)),
        ([b'"' | b'\'', ..], _) => Some(quoted_length(rest)),
        _ => None,
    }
}

fn line_length(rest: &[u8]) -> usize {
    memchr::memchr(b'\n', rest).unwrap_or(rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn pieces_make_up_the_source(
            source in vec(select(&b"#/*\"'`\\\r\n Rr()1e.\xe9"[..]), 0..30),
            syntax in select(&[Syntax::C, Syntax::Rust, Syntax::Python, Syntax::Java][..]),
        ) {
            let ranges = pieces(&source, syntax).map(|(_, range)| range);
            let joined: Vec<u8> = ranges.flat_map(|range| source[range].to_vec()).collect();
            prop_assert_eq!(&joined, &source);
        }
    }
}
