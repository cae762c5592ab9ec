//! Settles the conditions that a bundle would change the meaning of, and finds what they leave out.

use std::collections::BTreeSet;

use super::tokens::{Token, starts_with, text_at};

/// These are never set when a solution is built.
const UNSET: [&str; 3] = ["test", "doc", "doctest"];

/// The items that end with their braces, if they have any.
const BRACED_ITEMS: [&str; 7] = [
    "mod",
    "fn",
    "impl",
    "struct",
    "enum",
    "trait",
    "macro_rules",
];
const OTHER_ITEMS: [&str; 5] = ["use", "const", "static", "type", "crate"];
const QUALIFIERS: [&str; 3] = ["unsafe", "async", "extern"];

pub type Features = BTreeSet<String>;

/// The value of a predicate such as `not(test)`, unless that is for the judge's compiler to say.
pub fn evaluate(predicate: &[Token], features: &Features) -> Option<bool> {
    match predicate {
        [name] if UNSET.contains(&name.text.as_str()) => Some(false),
        [key, _, name] if key.text == "feature" => Some(features.contains(&name.string()?)),
        [operator, operands] => {
            let operands = operands.inner.split(|token| token.text == ",");
            let operands = operands.filter(|operand| !operand.is_empty());
            let values: Vec<_> = operands.map(|one| evaluate(one, features)).collect();
            let chain = |decisive: bool| {
                if values.contains(&Some(decisive)) {
                    return Some(decisive);
                }
                (!values.contains(&None)).then_some(!decisive)
            };
            match operator.text.as_str() {
                "not" => chain(true).map(|value| !value),
                "any" => chain(true),
                "all" => chain(false),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Replaces each `feature = "name"` with a predicate that is always true, or always false.
pub fn settle_features(predicate: &mut Vec<Token>, features: &Features) {
    let mut index = 0;
    while index < predicate.len() {
        if starts_with(&predicate[index..], &["feature", "=", ""])
            && let Some(is_on) = evaluate(&predicate[index..index + 3], features)
        {
            predicate[index].text = if is_on { "all()" } else { "any()" }.to_owned();
            predicate.drain(index + 1..index + 3);
        }
        settle_features(&mut predicate[index].inner, features);
        index += 1;
    }
}

/// Whether an attribute, given without its brackets, leaves its item out of a solution.
pub fn excludes(attribute: &[Token], features: &Features) -> bool {
    match attribute {
        [name] => name.text == "test" || name.text == "bench",
        [name, predicate] => {
            name.text == "cfg" && evaluate(&predicate.inner, features) == Some(false)
        }
        _ => false,
    }
}

/// How many of the first tokens are a visibility, such as `pub(crate)`.
pub fn visibility_length(tokens: &[Token]) -> usize {
    usize::from(starts_with(tokens, &["pub"])) + usize::from(starts_with(tokens, &["pub", "("]))
}

/// The length of the item that `tokens` start with. There is none for a field or a statement.
pub fn item_length(tokens: &[Token]) -> Option<usize> {
    let mut start = visibility_length(tokens);
    let is_qualifier = |at: usize| match text_at(tokens, at) {
        "const" => ["fn", "unsafe"].contains(&text_at(tokens, at + 1)),
        word => QUALIFIERS.contains(&word),
    };
    while is_qualifier(start) {
        start += 1;
    }
    let keyword = text_at(tokens, start);
    let is_braced = BRACED_ITEMS.contains(&keyword);
    let is_named = !["{", "::"].contains(&text_at(tokens, start + 1));
    if !is_braced && keyword != "use" && !(OTHER_ITEMS.contains(&keyword) && is_named) {
        return None;
    }
    let is_last = |at: &usize| match text_at(tokens, *at) {
        // Braces may also enclose a generic argument, as in `impl Grid<{ N + 1 }>`.
        "{" => is_braced && ![">", ","].contains(&text_at(tokens, at + 1)),
        text => text == ";",
    };
    (start..tokens.len()).find(is_last).map(|last| last + 1)
}
