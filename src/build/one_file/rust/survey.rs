//! Finds the names that a crate uses and defines, as far as tokens can tell.

use std::collections::BTreeSet;

use super::tokens::{Token, is_macro_definition, render, starts_with, text_at, walk};

/// After one of these, `::` starts a path. After any other word, it continues one.
const KEYWORDS: [&str; 15] = [
    "use", "as", "impl", "for", "dyn", "in", "mut", "const", "return", "if", "else", "match",
    "while", "where", "let",
];

#[derive(Default)]
pub struct Survey {
    /// The words that start a path, and so may name a crate.
    pub roots: BTreeSet<String>,
    /// Those of `roots` in its exported macros, which a caller has to know too.
    pub roots_in_macros: BTreeSet<String>,
    /// Its exported macros, each with the `#[cfg]` attributes that it has.
    pub exported: BTreeSet<(String, String)>,
    /// The names of its other macros.
    pub private: BTreeSet<String>,
    /// The first word of each `pub use` at its root.
    pub republished: BTreeSet<String>,
    /// Each `extern crate` at its root.
    pub externs: Vec<ExternCrate>,
}

pub struct ExternCrate {
    pub name: String,
    pub alias: String,
    pub has_macro_use: bool,
}

impl Survey {
    pub fn of(tokens: &[Token]) -> Self {
        let mut survey = Self {
            roots: roots(tokens),
            ..Self::default()
        };
        survey.add_macros(tokens);
        for index in 0..tokens.len() {
            if starts_with(&tokens[index..], &["pub", "use"]) {
                let first = text_at(tokens, index + 2).to_owned();
                survey.republished.insert(first);
            }
            survey.externs.extend(ExternCrate::at(tokens, index));
        }
        survey
    }

    /// A macro that another macro defines is not looked for, since it may never exist.
    fn add_macros(&mut self, tokens: &[Token]) {
        let mut index = 0;
        while index < tokens.len() {
            if !is_macro_definition(&tokens[index..]) {
                self.add_macros(&tokens[index].inner);
                index += 1;
                continue;
            }
            let name = tokens[index + 2].name().to_owned();
            if has_attribute(tokens, index, "macro_export") {
                let conditions = attributes(tokens, index).filter(|one| text_at(one, 0) == "cfg");
                let conditions = conditions.map(|one| format!("#[{}] ", render(one)));
                self.exported.insert((name, conditions.collect()));
                self.roots_in_macros.extend(roots(&tokens[index + 3].inner));
            } else {
                self.private.insert(name);
            }
            index += 4;
        }
    }
}

impl ExternCrate {
    pub fn at(tokens: &[Token], index: usize) -> Option<Self> {
        let rest = &tokens[index..];
        if !starts_with(rest, &["extern", "crate", ""]) {
            return None;
        }
        let alias = if text_at(rest, 3) == "as" { 4 } else { 2 };
        let start = index - usize::from(before(tokens, index, 1) == "pub");
        Some(Self {
            name: text_at(rest, 2).to_owned(),
            alias: text_at(rest, alias).to_owned(),
            has_macro_use: has_attribute(tokens, start, "macro_use"),
        })
    }
}

/// The text of the token that lies `distance` before `index`.
pub fn before(tokens: &[Token], index: usize, distance: usize) -> &str {
    text_at(tokens, index.wrapping_sub(distance))
}

/// Whether the token at `index` follows a `::` that has nothing before it, as in `::std::mem`.
pub fn has_leading_colons(tokens: &[Token], index: usize) -> bool {
    let is_segment = |token: &Token| {
        token.text == ">" || (token.is_word() && !KEYWORDS.contains(&token.text.as_str()))
    };
    before(tokens, index, 1) == "::" && !tokens.get(index.wrapping_sub(2)).is_some_and(is_segment)
}

/// What is in the brackets of each attribute on the item that starts at `index`.
fn attributes(tokens: &[Token], index: usize) -> impl Iterator<Item = &[Token]> {
    let pairs = tokens[..index].rchunks(2);
    let pairs = pairs.take_while(|two| starts_with(two, &["#", "["]));
    pairs.map(|two| two[1].inner.as_slice())
}

pub fn has_attribute(tokens: &[Token], index: usize, name: &str) -> bool {
    attributes(tokens, index).any(|attribute| text_at(attribute, 0) == name)
}

fn roots(tokens: &[Token]) -> BTreeSet<String> {
    let mut roots = BTreeSet::new();
    walk(tokens, &mut |tokens, index| {
        let token = &tokens[index];
        let previous = before(tokens, index, 1);
        let is_first = previous != "::" && text_at(tokens, index + 1) == "::";
        if is_first || ["use", "crate"].contains(&previous) || has_leading_colons(tokens, index) {
            roots.insert(token.text.clone());
        }
        if previous == "use" {
            roots.extend(token.inner.iter().map(|listed| listed.text.clone()));
        }
    });
    roots
}
