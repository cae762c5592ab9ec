//! What a glance at a source shows: whether it is a program, what it defines and what it needs.

use std::collections::HashSet;

use super::file_names::base;

/// The words with which a line brings in another file, in the languages that have modules.
const IMPORTS: [&str; 9] = [
    "import",
    "from",
    "require",
    "mod",
    "include",
    "path",
    "import_module",
    "__import__",
    "exec",
];

#[derive(Default)]
pub struct Outline {
    /// Whether it does something when it is run, and does not only define things.
    pub starts: bool,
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
        let code = bare(text, language == "python");
        let mut outline = Self::default();
        match language {
            "c" | "cpp" => {
                outline.defines = functions(&code);
                outline.starts = outline.defines.contains("main");
                outline.mentions = words(&code).map(str::to_owned).collect();
                outline.includes = text.lines().filter_map(included_path).collect();
                let names = outline.includes.iter().map(|path| base(path));
                outline.included_names = names.map(str::to_ascii_lowercase).collect();
            }
            "java" => {
                outline.defines = words_after(&code, &["class", "interface", "enum", "record"]);
                outline.starts = words_after(&code, &["void"]).contains("main");
                outline.mentions = words(&code).map(str::to_owned).collect();
                outline
                    .mentions
                    .retain(|word| !outline.defines.contains(word));
            }
            "csharp" => {
                let is_bare = words_after(&code, &["class", "struct", "enum"]).is_empty();
                outline.starts =
                    words(&code).any(|word| word == "Main" || (is_bare && word == "Console"));
            }
            "go" | "rust" | "kotlin" => {
                outline.starts = words_after(&code, &["func", "fn", "fun"]).contains("main");
                outline.mentions = imported_words(text);
            }
            "python" | "javascript" => {
                outline.defines = words_after(&code, &["def", "class"]);
                outline.starts = language != "python" || code.lines().any(is_python_action);
                outline.mentions = imported_words(text);
            }
            _ => {
                outline.starts = true;
                outline.mentions = words(text).map(str::to_owned).collect();
            }
        }
        outline
    }
}

/// The words of a driver that may name a student's function or class.
pub fn needed_by(driver: &str, language: &str) -> HashSet<String> {
    let own = Outline::of(driver, language).defines;
    let code = bare(driver, language == "python");
    let needed = words(&code).filter(|word| !own.contains(*word) && *word != "main");
    needed.map(str::to_owned).collect()
}

fn words(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    let parts = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    parts.filter(|word| !word.is_empty())
}

fn words_after(code: &str, keywords: &[&str]) -> HashSet<String> {
    let mut found = HashSet::new();
    let mut last = "";
    for word in words(code) {
        if keywords.contains(&last) {
            found.insert(word.to_owned());
        }
        last = word;
    }
    found
}

fn imported_words(text: &str) -> HashSet<String> {
    let mut found = HashSet::new();
    for line in text.lines().map(str::trim_start) {
        let is_comment =
            line.starts_with("//") || (line.starts_with('#') && !line.starts_with("#["));
        if !is_comment && words(line).any(|word| IMPORTS.contains(&word)) {
            found.extend(words(line).map(str::to_owned));
        }
    }
    found
}

fn included_path(line: &str) -> Option<String> {
    let directive = line.trim_start().strip_prefix('#')?.trim_start();
    let quoted = directive.strip_prefix("include")?.trim_start();
    let (path, _) = quoted.strip_prefix('"')?.split_once('"')?;
    Some(path.to_owned())
}

/// Whether the line is a statement of the module itself that does more than define something.
fn is_python_action(line: &str) -> bool {
    if line.starts_with(|c: char| c.is_whitespace() || "@)]}".contains(c)) {
        return false;
    }
    match words(line).next() {
        None | Some("def" | "class" | "import" | "from" | "async") => false,
        Some("if" | "for" | "while" | "try" | "with") => true,
        Some(_) => line.contains('('),
    }
}

/// The functions that have a body here, outside any class.
fn functions(code: &str) -> HashSet<String> {
    let mut found = HashSet::new();
    let mut depth = 0_usize;
    let mut head = String::new();
    let lines = code
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    for c in lines.flat_map(|line| line.chars().chain([' '])) {
        match c {
            '{' if depth == 0 => {
                let before_parameters = head.split_once('(').map(|(before, _)| before);
                found.extend(
                    before_parameters
                        .and_then(|text| words(text).next_back())
                        .map(str::to_owned),
                );
                let is_open = words(&head).any(|word| word == "namespace" || word == "extern");
                depth = usize::from(before_parameters.is_some() || !is_open);
                head.clear();
            }
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            ';' => head.clear(),
            _ if depth == 0 => head.push(c),
            _ => {}
        }
    }
    found
}

/// The code without its comments and its quoted text.
fn bare(text: &str, is_python: bool) -> String {
    let line_comment = if is_python { "#" } else { "//" };
    let mut code = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(['#', '/', '"', '\'']) {
        code += &rest[..start];
        rest = &rest[start..];
        let skipped = if rest.starts_with(line_comment) {
            rest.find('\n').unwrap_or(rest.len())
        } else if !is_python && rest.starts_with("/*") {
            rest[2..].find("*/").map_or(rest.len(), |end| end + 4)
        } else if rest.starts_with("\"\"\"") || rest.starts_with("'''") {
            rest[3..].find(&rest[..3]).map_or(rest.len(), |end| end + 6)
        } else if rest.starts_with(['"', '\'']) {
            quoted_length(rest.as_bytes())
        } else {
            code += &rest[..1];
            rest = &rest[1..];
            continue;
        };
        code.push(' ');
        rest = &rest[skipped..];
    }
    code + rest
}

/// A quote that is never closed, such as a lifetime's, ends with its line.
fn quoted_length(text: &[u8]) -> usize {
    let mut is_escaped = false;
    for (at, &byte) in text.iter().enumerate().skip(1) {
        if byte == b'\n' {
            return at;
        }
        if byte == text[0] && !is_escaped {
            return at + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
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
        assert!(Outline::of("using namespace std;\nint\nmain ()\n{}", "cpp").starts);
        assert!(!Outline::of("\"\"\"\nprint(1)\n\"\"\"\ndef f():\n  print(2)\n", "python").starts);
        assert!(
            !Outline::of("/* SumTest */ class Sum {}", "java")
                .mentions
                .contains("SumTest")
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn nothing_in_a_comment_counts(noise in "[é\"'/#\\\\{}( a\n]{0,20}") {
            for language in ["c", "python", "java"] {
                Outline::of(&noise, language);
            }
            let code = format!("/* {noise} */ int main() {{}}");
            prop_assert!(Outline::of(&code, "c").starts);
        }
    }
}
