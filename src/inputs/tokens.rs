//! An input as lines of tokens, which is how the rest of the shrinker sees it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

/// A run of bytes without whitespace. It is shared, so that a candidate is cheap to copy.
pub type Token = Rc<[u8]>;
pub type Line = Vec<Token>;

pub fn split(input: &[u8]) -> Vec<Line> {
    let lines = input.split_inclusive(|&byte| byte == b'\n');
    lines.map(split_line).collect()
}

fn split_line(line: &[u8]) -> Line {
    line.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .map(Rc::from)
        .collect()
}

pub fn is_blank(lines: &[Line]) -> bool {
    lines.iter().all(Vec::is_empty)
}

/// Reads an integer in its usual spelling only, so `007` is a string of digits.
pub fn number(token: &[u8]) -> Option<i64> {
    let is_usual = matches!(token, [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]);
    if !is_usual {
        return None;
    }
    std::str::from_utf8(token).ok()?.parse().ok()
}

/// The token at `index`, if there is one and it is an integer.
pub fn number_at(line: &Line, index: usize) -> Option<i64> {
    number(line.get(index)?)
}

/// Whether some line has words, and spaces that writing it again would lose. Those may be cells of
/// a picture.
pub fn has_telling_spaces(input: &[u8]) -> bool {
    input.split(|&byte| byte == b'\n').any(|line| {
        let tokens = split_line(line);
        tokens
            .iter()
            .any(|token| !token.iter().any(u8::is_ascii_digit))
            && tokens.join(&b' ') != line.trim_ascii_end()
    })
}

pub fn to_token(number: impl ToString) -> Token {
    number.to_string().as_bytes().into()
}

pub fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    hasher.finish()
}
