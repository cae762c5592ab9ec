//! Finds and replaces the words and punctuation of code in C's family of languages.

use std::ops::Range;

use crate::syntax::Syntax;
use crate::syntax::tokens::{Kind, split};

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
    // Read as Java, the words of a directive in C count too.
    for token in split(source.as_bytes(), Syntax::Java) {
        match token.kind {
            Kind::Text => {}
            Kind::Symbol => places.extend(token.range.map(|at| at..at + 1)),
            Kind::Word | Kind::Number => places.push(token.range),
        }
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
