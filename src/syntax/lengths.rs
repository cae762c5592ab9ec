//! Measures the word, number or literal that some code starts with.

use memchr::memmem;

const RAW_PREFIXES: [&[u8]; 5] = [b"R", b"LR", b"uR", b"UR", b"u8R"];
const MAX_RAW_DELIMITER: usize = 16;

pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

pub fn word_length(rest: &[u8]) -> usize {
    rest.iter().take_while(|&&byte| is_in_word(byte)).count()
}

/// `rest` starts with a digit. An apostrophe may separate digits, as in `1'000`.
pub fn number_length(rest: &[u8]) -> usize {
    let mut at = 1;
    loop {
        let is_part = match &rest[at - 1..] {
            [_, byte, ..] if is_in_word(*byte) => true,
            [_, b'\'', next, ..] => next.is_ascii_hexdigit(),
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

/// A quote that is not closed, as in `#error don't`, reaches to the end of its line.
pub fn quoted_length(rest: &[u8]) -> usize {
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
pub fn block_length(rest: &[u8], width: usize) -> usize {
    let quote = &rest[..width];
    let mut at = width;
    while at < rest.len() && !rest[at..].starts_with(quote) {
        at += if rest[at] == b'\\' { 2 } else { 1 };
    }
    rest.len().min(at + width)
}

/// The length of the raw string of C++ that `rest` starts with, if it starts with one.
pub fn raw_string_length(rest: &[u8]) -> Option<usize> {
    let (prefix, string) = rest.split_at(word_length(rest));
    let string = string.strip_prefix(b"\"")?;
    if !RAW_PREFIXES.contains(&prefix) {
        return None;
    }
    let mut start = string.iter().take(MAX_RAW_DELIMITER + 1);
    let delimiter = &string[..start.position(|&byte| byte == b'(')?];
    let closing = [b")", delimiter, b"\""].concat();
    Some(length_through(rest, prefix.len() + 1, &closing))
}

/// The length up to the end of the first `closing` that comes after `skip` bytes.
pub fn length_through(rest: &[u8], skip: usize, closing: &[u8]) -> usize {
    memmem::find(&rest[skip..], closing).map_or(rest.len(), |at| skip + at + closing.len())
}
