//! Splits source code into tokens, leaving out comments.

use std::ops::Range;

use memchr::memmem;

use super::Syntax;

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

pub fn split(source: &[u8], syntax: Syntax) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut line = 1;
    let mut start = 0;
    while start < source.len() {
        let rest = &source[start..];
        let (kind, length) = match ignored_length(rest, syntax) {
            Some(length) => (None, length),
            None => {
                let (kind, length) = token(rest, syntax);
                (Some(kind), length)
            }
        };
        let range = start..start + length.min(rest.len());
        start = range.end;
        let breaks = memchr::memchr_iter(b'\n', &source[range.clone()]).count();
        if let Some(kind) = kind {
            tokens.push(Token { kind, range, line });
        }
        line += breaks;
    }
    tokens
}

/// The length of the blank or the comment that `rest` starts with.
fn ignored_length(rest: &[u8], syntax: Syntax) -> Option<usize> {
    match (rest, syntax) {
        ([first, ..], _) if first.is_ascii_whitespace() => Some(1),
        ([0xEF, 0xBB, 0xBF, ..], _) => Some(3),
        ([b'#', ..], Syntax::Python) => Some(line_length(rest)),
        (_, Syntax::Python) => None,
        ([b'/', b'/', ..], _) => Some(line_length(rest)),
        ([b'/', b'*', ..], _) => Some(length_through(rest, 2, b"*/")),
        _ => None,
    }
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
        ([b'R', b'"', tail @ ..], Syntax::C) => {
            let delimiter = &tail[..memchr::memchr(b'(', tail)?];
            Some(length_through(rest, 2, &[b")", delimiter, b"\""].concat()))
        }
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
            Some(quoted_length(rest, 3))
        }
        ([b'"' | b'\'', ..], _) => Some(quoted_length(rest, 1)),
        _ => None,
    }
}

/// The first `width` bytes of `rest` are the quote that also ends the text.
fn quoted_length(rest: &[u8], width: usize) -> usize {
    let quote = &rest[..width];
    let mut at = width;
    while at < rest.len() && !rest[at..].starts_with(quote) {
        at += if rest[at] == b'\\' { 2 } else { 1 };
    }
    at + width
}

fn number_length(rest: &[u8]) -> usize {
    let mut at = 1;
    loop {
        let is_part = match &rest[at - 1..] {
            [_, byte, ..] if is_in_word(*byte) => true,
            [_, b'.' | b'\'', next, ..] => next.is_ascii_digit(),
            [b'e' | b'E', b'+' | b'-', next, ..] => {
                next.is_ascii_digit() && rest[at - 2].is_ascii_digit()
            }
            _ => false,
        };
        if !is_part {
            return at;
        }
        at += 1;
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn word_length(rest: &[u8]) -> usize {
    rest.iter().take_while(|&&byte| is_in_word(byte)).count()
}

fn line_length(rest: &[u8]) -> usize {
    memchr::memchr(b'\n', rest).unwrap_or(rest.len())
}

/// The length up to the end of the first `closing` that comes after `skip` bytes.
fn length_through(rest: &[u8], skip: usize, closing: &[u8]) -> usize {
    memmem::find(&rest[skip..], closing).map_or(rest.len(), |at| skip + at + closing.len())
}
