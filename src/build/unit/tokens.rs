//! Splits code in C's family of languages into words and punctuation.

use std::ops::Range;

/// The opening and the closing of each kind of comment.
const COMMENTS: [(&str, &str); 2] = [("//", "\n"), ("/*", "*/")];
/// The quotes around literals. A text block's comes first, because it starts like a string's.
const QUOTES: [&str; 3] = ["\"\"\"", "\"", "'"];

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// The words and punctuation of `source`, without its comments and literals.
pub fn tokens(source: &str) -> Vec<&str> {
    let places = places(source).into_iter();
    places.map(|place| &source[place]).collect()
}

/// Where each of the [`tokens`] lies.
fn places(source: &str) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        if let Some(after) = skip_comment(rest).or_else(|| skip_literal(rest)) {
            rest = after;
            continue;
        }
        // C++ may group the digits of a number with apostrophes.
        let goes_on = |next| is_word(next) || (next == '\'' && first.is_ascii_digit());
        let length = if is_word(first) {
            rest.find(|next| !goes_on(next)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        if !first.is_whitespace() {
            let start = source.len() - rest.len();
            places.push(start..start + length);
        }
        rest = &rest[length..];
    }
    places
}

/// `code` with some tokens replaced. `choose` is given the tokens, and returns the index and the
/// new text of each that is to change. All other bytes stay, whatever their encoding.
pub fn replace(code: &[u8], choose: impl Fn(&[&str]) -> Vec<(usize, String)>) -> Vec<u8> {
    let as_ascii = |&byte: &u8| if byte.is_ascii() { byte.into() } else { '_' };
    let source: String = code.iter().map(as_ascii).collect();
    let places = places(&source);
    let mut changes = choose(&tokens(&source));
    changes.sort();
    let mut result = code.to_vec();
    for (index, text) in changes.into_iter().rev() {
        result.splice(places[index].clone(), text.into_bytes());
    }
    result
}

/// What follows the comment that `code` starts with, if it starts with one.
fn skip_comment(code: &str) -> Option<&str> {
    for (opening, closing) in COMMENTS {
        if let Some(inside) = code.strip_prefix(opening) {
            return Some(inside.split_once(closing).map_or("", |(_, after)| after));
        }
    }
    None
}

/// What follows the literal that `code` starts with, if it starts with one.
fn skip_literal(code: &str) -> Option<&str> {
    let quote = QUOTES.into_iter().find(|quote| code.starts_with(quote))?;
    let mut characters = code[quote.len()..].chars();
    loop {
        if let Some(after) = characters.as_str().strip_prefix(quote) {
            return Some(after);
        }
        match characters.next() {
            None => return Some(""),
            // A stray apostrophe, as in prose under `#if 0`, hides only the rest of its line.
            Some('\n') if quote.len() == 1 => return Some(characters.as_str()),
            Some('\\') => {
                characters.next();
            }
            Some(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    #[test]
    fn an_apostrophe_need_not_open_a_literal() {
        assert_eq!(tokens("1'000 x 'a' it's\ny"), ["1'000", "x", "it", "y"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_the_chosen_tokens_change(noise in vec(select(&b"/*\"'\\\n \xe9a1"[..]), 0..24)) {
            let code = [b"one two ", &noise[..]].concat();
            let changed = replace(&code, |_| vec![(1, "2".into()), (0, "first".into())]);
            prop_assert_eq!(changed, [b"first 2 ", &noise[..]].concat());
        }
    }
}
