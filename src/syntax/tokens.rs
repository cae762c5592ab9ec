//! The lexer, which splits source code into words, literals, symbols, comments and blanks.
//!
//! [`pieces`] accounts for every byte, so code can be put together again as it was written. Most
//! callers want less: [`split`] leaves out comments and blanks, and [`words`] leaves out literals
//! too.

use std::ops::Range;

use memchr::memmem;

use super::Syntax;

/// The longer ones come first, so that the first match is the right one.
const OPERATORS: [&str; 26] = [
    "<<=", ">>=", "<=>", "..=", "...", "<<", ">>", "<=", ">=", "==", "!=", "->", "=>", "::", "&&",
    "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "..",
];

const RAW_PREFIXES: [&[u8]; 5] = [b"R", b"LR", b"uR", b"UR", b"u8R"];
const MAX_RAW_DELIMITER: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A string, a character, a lifetime, or the `<name>` of an `#include`.
    Text,
    Symbol,
    /// A backslash, with the line break that it cancels.
    Continuation,
    Comment,
    /// One line break, or a run of other white space.
    Blank,
    /// A comment or a string that may span lines and is never closed. It ends with the source.
    Unclosed,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub range: Range<usize>,
    /// The line on which it starts, from 1.
    pub line: usize,
}

impl Token {
    /// Its text in `source`. That of a token which is not UTF-8 is empty.
    pub fn text<'a>(&self, source: &'a [u8]) -> &'a str {
        str::from_utf8(&source[self.range.clone()]).unwrap_or_default()
    }
}

/// The tokens that together make up the source.
pub fn pieces(source: &[u8], syntax: Syntax) -> impl Iterator<Item = Token> {
    let mut start = 0;
    let mut line = 1;
    let mut last_two: [&[u8]; 2] = [b"", b""];
    std::iter::from_fn(move || {
        let rest = source.get(start..).filter(|rest| !rest.is_empty())?;
        let follows_include = syntax == Syntax::C && matches!(last_two, [b"#", b"include"]);
        let (kind, length) = match rest[0] {
            b'<' if follows_include => (Kind::Text, header_name_length(rest)),
            _ => first_piece(rest, syntax).unwrap_or((Kind::Unclosed, rest.len())),
        };
        let range = start..start + length;
        let token = Token { kind, range, line };
        if !matches!(kind, Kind::Blank | Kind::Comment | Kind::Continuation) {
            last_two = [last_two[1], &rest[..length]];
        }
        if !matches!(kind, Kind::Word | Kind::Number | Kind::Symbol) {
            line += memchr::memchr_iter(b'\n', &rest[..length]).count();
        }
        start += length;
        Some(token)
    })
}

/// The tokens of `source`, without its comments and blanks.
pub fn split(source: &[u8], syntax: Syntax) -> Vec<Token> {
    let is_code = |token: &Token| !matches!(token.kind, Kind::Blank | Kind::Comment);
    pieces(source, syntax).filter(is_code).collect()
}

/// Groups the result of [`split`] by line. A continuation or a string does not end a line.
pub fn by_line<'a>(source: &'a [u8], tokens: &'a [Token]) -> impl Iterator<Item = &'a [Token]> {
    tokens.chunk_by(|one, next| !source[one.range.end..next.range.start].contains(&b'\n'))
}

/// The words, numbers and symbols of `source`, without its comments and literals.
pub fn words(source: &[u8], syntax: Syntax) -> Vec<&str> {
    let tokens = word_tokens(source, syntax);
    tokens.map(|token| token.text(source)).collect()
}

/// `source` with some of its [`words`] replaced. Each change is a word's index and its new text.
pub fn replace(source: &[u8], syntax: Syntax, mut changes: Vec<(usize, String)>) -> Vec<u8> {
    let tokens: Vec<Token> = word_tokens(source, syntax).collect();
    let mut result = source.to_vec();
    changes.sort();
    for (index, text) in changes.into_iter().rev() {
        result.splice(tokens[index].range.clone(), text.into_bytes());
    }
    result
}

fn word_tokens(source: &[u8], syntax: Syntax) -> impl Iterator<Item = Token> {
    let is_wanted = |token: &Token| matches!(token.kind, Kind::Word | Kind::Number | Kind::Symbol);
    pieces(source, syntax).filter(is_wanted)
}

/// Whether a name in any of the languages may hold this character.
pub fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// The kind and the length of what `rest` starts with, or `None` if that is never closed.
fn first_piece(rest: &[u8], syntax: Syntax) -> Option<(Kind, usize)> {
    let has_slashes = !syntax.has_hash_comments();
    Some(match rest {
        [b'\n', ..] => (Kind::Blank, 1),
        [first, ..] if first.is_ascii_whitespace() => (Kind::Blank, blank_length(rest)),
        [0xEF, 0xBB, 0xBF, ..] => (Kind::Blank, 3),
        [b'#', ..] if !has_slashes => (Kind::Comment, line_comment_length(rest, syntax)),
        [b'/', b'/', ..] if has_slashes => (Kind::Comment, line_comment_length(rest, syntax)),
        [b'/', b'*', ..] if has_slashes => (Kind::Comment, block_comment_length(rest, syntax)?),
        [b'"' | b'\'', ..] => (Kind::Text, quote_length(rest, syntax)?),
        [b'`', ..] if syntax == Syntax::Go => (Kind::Text, length_through(rest, 1, b"`")?),
        [b'`', ..] if syntax == Syntax::JavaScript => (Kind::Text, block_length(rest, 1)?),
        [b'0'..=b'9', ..] => (Kind::Number, number_length(rest, syntax)),
        [first, ..] if is_in_word(*first, syntax) => word_or_raw_string(rest, syntax)?,
        _ => match continuation_length(rest) {
            Some(length) => (Kind::Continuation, length),
            None => (Kind::Symbol, symbol_length(rest)),
        },
    })
}

fn blank_length(rest: &[u8]) -> usize {
    let is_blank = |byte: &&u8| byte.is_ascii_whitespace() && **byte != b'\n';
    rest.iter().take_while(is_blank).count()
}

/// Compilers let blanks come between the backslash and the line break.
fn continuation_length(rest: &[u8]) -> Option<usize> {
    let after = rest.strip_prefix(b"\\")?;
    let blanks = after
        .iter()
        .take_while(|byte| b" \t\r".contains(byte))
        .count();
    (after.get(blanks) == Some(&b'\n')).then_some(blanks + 2)
}

/// In C, a backslash carries even a comment on to the next line.
fn line_comment_length(rest: &[u8], syntax: Syntax) -> usize {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', rest) {
        if syntax != Syntax::C || !rest[start..end].trim_ascii_end().ends_with(b"\\") {
            return end;
        }
        start = end;
    }
    rest.len()
}

fn block_comment_length(rest: &[u8], syntax: Syntax) -> Option<usize> {
    let may_nest = matches!(syntax, Syntax::Rust | Syntax::Kotlin);
    if !may_nest {
        return length_through(rest, 2, b"*/");
    }
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 {
        let (change, length) = match rest.get(at..at + 2)? {
            b"/*" => (1, 2),
            b"*/" => (-1, 2),
            _ => (0, 1),
        };
        depth += change;
        at += length;
    }
    Some(at)
}

/// `rest` starts with a quotation mark or an apostrophe.
fn quote_length(rest: &[u8], syntax: Syntax) -> Option<usize> {
    match (rest, syntax) {
        ([b'"', ..], Syntax::Rust) => block_length(rest, 1),
        ([b'\'', tail @ ..], Syntax::Rust) => {
            // An apostrophe that is not closed straight after a word starts a lifetime or a label.
            let name = word_length(tail, syntax);
            if name > 0 && tail.get(name) != Some(&b'\'') {
                return Some(1 + name);
            }
            Some(quoted_length(rest))
        }
        // In these two, a backslash between triple quotes escapes nothing.
        ([b'"', b'"', b'"', ..], Syntax::Kotlin | Syntax::CSharp) => {
            length_through(rest, 3, b"\"\"\"")
        }
        ([b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..], Syntax::Python | Syntax::Java) => {
            block_length(rest, 3)
        }
        _ => Some(quoted_length(rest)),
    }
}

/// A quote that is not closed, as in `#error don't`, reaches to the end of its line.
fn quoted_length(rest: &[u8]) -> usize {
    let mut at = 1;
    while at < rest.len() && rest[at] != b'\n' {
        at += match rest[at..] {
            [quote, ..] if quote == rest[0] => return at + 1,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    at.min(rest.len())
}

/// A text that may span lines. The first `width` bytes of `rest` are the quote that also ends it.
fn block_length(rest: &[u8], width: usize) -> Option<usize> {
    let quote = &rest[..width];
    let mut at = width;
    while rest.get(at..at + width)? != quote {
        at += if rest[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + width)
}

fn header_name_length(rest: &[u8]) -> usize {
    match memchr::memchr2(b'>', b'\n', rest) {
        Some(end) if rest[end] == b'>' => end + 1,
        _ => 1,
    }
}

/// `rest` starts with a digit. In C, an apostrophe may separate digits, as in `1'000`.
fn number_length(rest: &[u8], syntax: Syntax) -> usize {
    let mut at = 1;
    loop {
        let is_part = match &rest[at - 1..] {
            [_, byte, ..] if is_in_word(*byte, syntax) => true,
            [_, b'\'', next, ..] => syntax == Syntax::C && next.is_ascii_hexdigit(),
            [_, b'.', next, ..] => next.is_ascii_digit(),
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

/// Some words are the prefix of a raw string, as in `R"x(…)x"` in C++ and `r#"…"#` in Rust.
fn word_or_raw_string(rest: &[u8], syntax: Syntax) -> Option<(Kind, usize)> {
    let (word, after) = rest.split_at(word_length(rest, syntax));
    if syntax == Syntax::C
        && let Some(string) = after.strip_prefix(b"\"")
        && RAW_PREFIXES.contains(&word)
        && let start = &string[..string.len().min(MAX_RAW_DELIMITER + 1)]
        && let Some(end) = memchr::memchr(b'(', start)
    {
        let closing = [b")", &string[..end], b"\""].concat();
        return Some((Kind::Text, length_through(rest, word.len() + 1, &closing)?));
    }
    if syntax == Syntax::Rust && matches!(word, b"r" | b"br" | b"cr") {
        let hashes = after.iter().take_while(|&&byte| byte == b'#').count();
        if after.get(hashes) == Some(&b'"') {
            let closing = [b"\"", &after[..hashes]].concat();
            let length = length_through(rest, word.len() + hashes + 1, &closing)?;
            return Some((Kind::Text, length));
        }
        // This is a raw identifier, such as `r#fn`.
        if word == b"r" && hashes == 1 {
            return Some((Kind::Word, 2 + word_length(&after[1..], syntax)));
        }
    }
    Some((Kind::Word, word.len()))
}

pub(super) fn word_length(rest: &[u8], syntax: Syntax) -> usize {
    let is_part = |byte: &&u8| is_in_word(**byte, syntax);
    rest.iter().take_while(is_part).count()
}

/// In Rust, a dollar sign belongs to the syntax of macros.
fn is_in_word(byte: u8, syntax: Syntax) -> bool {
    match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80.. => true,
        b'$' => syntax != Syntax::Rust,
        _ => false,
    }
}

fn symbol_length(rest: &[u8]) -> usize {
    if !rest.get(1).is_some_and(u8::is_ascii_punctuation) {
        return 1;
    }
    let mut operators = OPERATORS.iter();
    let operator = operators.find(|operator| rest.starts_with(operator.as_bytes()));
    operator.map_or(1, |operator| operator.len())
}

/// The length up to the end of the first `closing` that comes after `skip` bytes.
fn length_through(rest: &[u8], skip: usize, closing: &[u8]) -> Option<usize> {
    memmem::find(&rest[skip..], closing).map(|at| skip + at + closing.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    const SYNTAXES: [Syntax; 9] = [
        Syntax::C,
        Syntax::CSharp,
        Syntax::Go,
        Syntax::Java,
        Syntax::JavaScript,
        Syntax::Kotlin,
        Syntax::Python,
        Syntax::Ruby,
        Syntax::Rust,
    ];

    #[test]
    fn an_apostrophe_need_not_open_a_literal() {
        let found = words(b"1'000 x 'a' it's\ny", Syntax::C);
        assert_eq!(found, ["1'000", "x", "it", "y"]);
        assert_eq!(words(b"&'a x 'b' y", Syntax::Rust), ["&", "x", "y"]);
    }

    #[test]
    fn each_syntax_has_its_own_comments_and_literals() {
        for (syntax, hidden) in [
            (Syntax::C, "/* /* */ // \\ \n x \\\n\n"),
            (Syntax::Java, "// \\\n"),
            (Syntax::Kotlin, "/* /* */ x */"),
            (Syntax::Go, "`\nx\\`"),
            (Syntax::JavaScript, "`\n\\`x`"),
            (Syntax::Ruby, "# /*\n"),
            (Syntax::Rust, "br#\"\"x\"#"),
        ] {
            let source = format!("a {hidden} b");
            assert_eq!(words(source.as_bytes(), syntax), ["a", "b"], "{source}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn pieces_make_up_the_source(
            source in vec(select(&b"#/*\"'`\\\r\n Rr()1e.\xe9"[..]), 0..30),
            syntax in select(&SYNTAXES[..]),
        ) {
            let ranges = pieces(&source, syntax).map(|token| token.range);
            let joined: Vec<u8> = ranges.flat_map(|range| source[range].to_vec()).collect();
            prop_assert_eq!(&joined, &source);
        }

        #[test]
        fn only_the_chosen_tokens_change(noise in vec(select(&b"/*\"'\\\n \xe9a1"[..]), 0..24)) {
            let code = [b"one two ", &noise[..]].concat();
            let changed = replace(&code, Syntax::C, vec![(1, "2".into()), (0, "first".into())]);
            prop_assert_eq!(changed, [b"first 2 ", &noise[..]].concat());
        }
    }
}
