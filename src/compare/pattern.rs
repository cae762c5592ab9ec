//! Reduces a text to the matches of the problem's `pattern`, so that only those are compared.

use regex_lite::RegexBuilder;

use crate::model::Pattern;

/// A line for each match: its groups with a space between them, or all of it if it has none.
pub fn matches(pattern: &Pattern, text: &[u8], ignores_case: bool) -> Vec<String> {
    let mut pattern = pattern.0.clone();
    let mut text = String::from_utf8_lossy(text).replace("\r\n", "\n");
    if ignores_case {
        // The library knows the cases of ASCII letters only, and no other letter is syntax.
        pattern = lower_beyond_ascii(&pattern);
        text = lower_beyond_ascii(&text);
    }
    let regex = RegexBuilder::new(&pattern)
        .case_insensitive(ignores_case)
        .multi_line(true)
        .build();
    let mut lines = Vec::new();
    for found in regex.iter().flat_map(|regex| regex.captures_iter(&text)) {
        let groups = found.iter().skip(usize::from(found.len() > 1)).flatten();
        let groups: Vec<&str> = groups.map(|group| group.as_str()).collect();
        // A pattern such as `\d*` also matches nothing, everywhere.
        if !found[0].is_empty() {
            lines.push(groups.join(" "));
        }
    }
    lines
}

fn lower_beyond_ascii(text: &str) -> String {
    let mut lower = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii() {
            lower.push(character);
        } else {
            lower.extend(character.to_lowercase());
        }
    }
    lower
}
