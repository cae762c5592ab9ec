//! Puts numbers and values into sentences.

use std::collections::BTreeMap;

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// `text` with each `{{name}}` replaced by the value of that constant.
pub fn with_constants(text: &str, constants: &BTreeMap<String, String>) -> String {
    let mut text = text.to_owned();
    for (name, value) in constants {
        text = text.replace(&format!("{{{{{name}}}}}"), value);
    }
    text
}
