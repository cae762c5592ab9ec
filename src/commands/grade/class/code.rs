//! Outlines a student's source: whether it is a program, what it defines and what it needs.
//!
//! Students hand in libraries, tests and old copies along with their programs. The outline tells
//! these apart without compiling any. It goes by tokens alone, so it also works on code that does
//! not compile.

use std::collections::HashSet;

use super::file_names::base;
use crate::model::Traits;
use crate::syntax::tokens::{self, Kind, Token, is_in_name};
use crate::syntax::{Syntax, imports, lines};

#[derive(Clone, Default)]
pub struct Outline {
    /// Whether it does something when it is run, and does not only define things.
    pub has_entry_point: bool,
    /// Whether it holds nothing but comments, as a starter file may.
    pub is_blank: bool,
    /// The functions of a C or C++ file, the classes of a Java file, or both in Python.
    pub defines: HashSet<String>,
    /// The words outside comments by which it may refer to another file.
    pub mentions: HashSet<String>,
    /// The paths of its `#include "…"` lines.
    pub includes: Vec<String>,
    /// The last parts of those paths, in lower case.
    pub included_names: HashSet<String>,
}

impl Outline {
    pub fn of(text: &str, language: &str) -> Self {
        let source = text.as_bytes();
        let syntax = syntax_of(language);
        let words = syntax.map_or_else(Vec::new, |syntax| tokens::words(source, syntax));
        let mut outline = Self {
            is_blank: words.is_empty() && (syntax.is_some() || text.trim().is_empty()),
            ..Self::default()
        };
        match syntax {
            Some(Syntax::C) => {
                outline.defines = functions(source);
                outline.has_entry_point = outline.defines.contains("main");
                outline.mentions = names(words);
                let quoted = lines::includes(source).filter(|include| include.is_quoted);
                outline.includes = quoted.map(|include| include.name).collect();
                let names = outline.includes.iter().map(|path| base(path));
                outline.included_names = names.map(str::to_ascii_lowercase).collect();
            }
            Some(Syntax::Java) => {
                outline.defines = names_after(&words, &["class", "interface", "enum", "record"]);
                outline.has_entry_point = names_after(&words, &["void"]).contains("main");
                outline.mentions = &names(words) - &outline.defines;
            }
            Some(Syntax::CSharp) => {
                let is_bare = names_after(&words, &["class", "struct", "enum"]).is_empty();
                outline.has_entry_point =
                    words.contains(&"Main") || (is_bare && words.contains(&"Console"));
            }
            Some(syntax @ (Syntax::Go | Syntax::Rust | Syntax::Kotlin)) => {
                outline.has_entry_point =
                    names_after(&words, &["func", "fn", "fun"]).contains("main");
                outline.mentions = imports::possible_names(source, syntax);
            }
            Some(syntax @ (Syntax::Python | Syntax::JavaScript)) => {
                outline.defines = names_after(&words, &["def", "class"]);
                outline.has_entry_point = syntax != Syntax::Python || has_python_action(source);
                outline.mentions = imports::possible_names(source, syntax);
            }
            Some(Syntax::Ruby) | None => {
                outline.has_entry_point = true;
                outline.mentions = names(text.split(|next| !is_in_name(next)).collect());
            }
        }
        outline
    }
}

/// The words of a driver that may name a student's function or class.
pub fn needed_by(driver: &str, language: &str) -> HashSet<String> {
    let Some(syntax) = syntax_of(language) else {
        return HashSet::new();
    };
    let used = names(tokens::words(driver.as_bytes(), syntax));
    let mut needed = &used - &Outline::of(driver, language).defines;
    needed.remove("main");
    needed
}

fn syntax_of(language: &str) -> Option<Syntax> {
    Traits::of(language)?.syntax
}

fn is_name(word: &str) -> bool {
    word.starts_with(is_in_name)
}

fn names(words: Vec<&str>) -> HashSet<String> {
    let names = words.into_iter().filter(|word| is_name(word));
    names.map(str::to_owned).collect()
}

fn names_after(words: &[&str], keywords: &[&str]) -> HashSet<String> {
    let pairs = words.windows(2).filter(|pair| keywords.contains(&pair[0]));
    names(pairs.map(|pair| pair[1]).collect())
}

/// Whether the module itself has a statement that does more than define something.
fn has_python_action(source: &[u8]) -> bool {
    let tokens = tokens::split(source, Syntax::Python);
    let is_action = |line: &[Token]| {
        let first = &line[0];
        let is_indented = matches!(source[..first.range.start].last(), Some(b' ' | b'\t'));
        match first.text(source) {
            _ if is_indented || first.kind == Kind::Text => false,
            "def" | "class" | "import" | "from" | "async" | "@" | ")" | "]" | "}" => false,
            "if" | "for" | "while" | "try" | "with" => true,
            _ => line.iter().any(|token| token.text(source) == "("),
        }
    };
    tokens::by_line(source, &tokens).any(is_action)
}

/// The functions of C or C++ that have a body here, outside any class.
fn functions(source: &[u8]) -> HashSet<String> {
    let lines = lines::split(source).filter(|line| line.directive().is_none());
    let code = Vec::from_iter(lines.map(|line| line.code)).join("\n");
    let mut found = HashSet::new();
    let mut depth = 0_usize;
    // The words of the present declaration, up to its body.
    let mut head: Vec<&str> = Vec::new();
    for word in tokens::words(code.as_bytes(), Syntax::C) {
        match word {
            "{" if depth == 0 => {
                let parameters = head.iter().position(|word| *word == "(");
                let before_parameters = &head[..parameters.unwrap_or(0)];
                let name = before_parameters.iter().rfind(|word| is_name(word));
                found.extend(name.map(|name| (*name).to_owned()));
                let is_open = head.contains(&"namespace") || head.contains(&"extern");
                depth = usize::from(parameters.is_some() || !is_open);
                head.clear();
            }
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            ";" => head.clear(),
            _ if depth == 0 => head.push(word),
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn comments_and_strings_are_not_code() {
        let c = Outline::of(
            "// int main() {}\nnamespace n { int add(int a) { puts(\"}\"); } }",
            "cpp",
        );
        assert_eq!(Vec::from_iter(c.defines), ["add"]);
        assert!(Outline::of("using namespace std;\nint\nmain ()\n{}", "cpp").has_entry_point);
        assert!(
            !Outline::of("\"\"\"\nprint(1)\n\"\"\"\ndef f():\n  print(2)\n", "python")
                .has_entry_point
        );
        assert!(
            !Outline::of("/* SumTest */ class Sum {}", "java")
                .mentions
                .contains("SumTest")
        );
    }

    #[test]
    fn a_digit_separator_opens_no_quote() {
        assert!(Outline::of("int a[100'000]; int main() {}", "cpp").has_entry_point);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn nothing_in_a_comment_counts(noise in "[é\"'/#\\\\{}( a\n]{0,20}") {
            for language in ["c", "python", "java"] {
                Outline::of(&noise, language);
            }
            let code = format!("/* {noise} */ int main() {{}}");
            prop_assert!(Outline::of(&code, "c").has_entry_point);
        }
    }
}
