//! A driver in C or C++ is linked with the submission, or includes it.
//!
//! Either way the driver's `main` must be the only one, so a submission's own is renamed. A driver
//! that includes a source gets the submission under that name, whatever the student called the
//! file, and that file is then not compiled a second time. The headers that it includes are copied
//! from beside it.
//!
//! When the build fails, the driver is built with an empty submission. [`is_at_fault`] reads that
//! build's message, to tell the teacher's error from a name that the student was to define.

use std::path::{Component, Path, PathBuf};

use super::{Driven, free_name, read_code};
use crate::build::unit::Unit;
use crate::model::{Result, fail};
use crate::syntax::{Syntax, lines, tokens};
use crate::text;

/// What the submission's own `main` is renamed to.
const UNUSED_MAIN: &str = "unused_main";

/// How GCC and Clang word an error of syntax, which no missing declaration causes.
const SYNTAX_ERRORS: [&str; 7] = [
    "expected ';'",
    "expected ',' or ';'",
    "expected ')'",
    "expected '}'",
    "expected declaration",
    "missing terminating",
    "stray ",
];

pub fn join(unit: &mut Unit, driven: &mut Driven) -> Result<()> {
    if definition_of_main(&tokens::words(&driven.driver.code, Syntax::C)).is_none() {
        return driven.driver.lacks_main();
    }
    for (file, code) in &mut unit.files {
        if unit.language.matches_extension_of(file) {
            *code = without_main(code);
        }
    }
    add_includes(unit, driven)?;
    driven.file = free_name(unit, &driven.file);
    let code = driven.driver.code.clone();
    unit.files.insert(driven.file.clone(), code);
    unit.sources.push(driven.file.clone());
    Ok(())
}

/// Renames `main` where it stands, so that every line keeps its number in a message.
fn without_main(code: &[u8]) -> Vec<u8> {
    let tokens = tokens::words(code, Syntax::C);
    let Some((name, end)) = definition_of_main(&tokens) else {
        return code.to_vec();
    };
    let mut changes = Vec::new();
    for (index, pair) in tokens.windows(2).enumerate() {
        if pair == ["main", "("] {
            changes.push((index, UNUSED_MAIN.to_owned()));
        }
    }
    // Only `main` may end with no `return`, so `-Werror` would refuse any other that did.
    if let Some(end) = end
        && !tokens[..name].ends_with(&["void"])
    {
        changes.push((end, "return 0; }".to_owned()));
    }
    tokens::replace(code, Syntax::C, changes)
}

/// The index of the name `main` where it is defined, and that of the brace that ends it.
fn definition_of_main(tokens: &[&str]) -> Option<(usize, Option<usize>)> {
    let mut index = 0;
    loop {
        let mut pairs = tokens[index..].windows(2);
        let name = index + pairs.position(|pair| pair == ["main", "("])?;
        let mut rest = tokens[name..].iter();
        index = name + rest.position(|token| ["{", ";"].contains(token))?;
        if tokens[index] == "{" {
            return Some((name, closing_brace(&tokens[index..]).map(|end| index + end)));
        }
    }
}

/// The index of the brace that closes the first of `tokens`, which opens one.
fn closing_brace(tokens: &[&str]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i64::from(*token == "{") - i64::from(*token == "}");
        depth == 0
    })
}

/// Provides what the driver includes. A header is the teacher's if there is one, and a source is
/// always the submission's.
fn add_includes(unit: &mut Unit, driven: &mut Driven) -> Result<()> {
    let folder = driven.driver.path.with_file_name("");
    let mut wanted = quoted_includes(Path::new(""), &driven.driver.code);
    while let Some(name) = wanted.pop() {
        let path = folder.join(&name);
        let mut parts = name.components();
        if !parts.all(|part| matches!(part, Component::Normal(_))) {
            fail!(
                "the driver {} includes {}, which is outside its folder; move that file beside it",
                text::path(&driven.driver.path),
                text::name(&name)
            );
        }
        if is_source(unit, &name) {
            include_submission(unit, name);
        } else if path.is_file() && !driven.headers.contains(&path) {
            let code = read_code(&path)?;
            wanted.extend(quoted_includes(&name, &code));
            unit.files.insert(name, code);
            driven.headers.push(path);
        }
    }
    Ok(())
}

fn is_source(unit: &Unit, name: &Path) -> bool {
    let is_c = name.extension().is_some_and(|extension| extension == "c");
    is_c || unit.language.matches_extension_of(name)
}

/// The paths that the `#include "…"` lines of `file` lead to.
fn quoted_includes(file: &Path, code: &[u8]) -> Vec<PathBuf> {
    let quoted = lines::includes(code).filter(|include| include.is_quoted);
    let paths = quoted.map(|include| file.with_file_name(include.name.trim_start_matches("./")));
    paths.collect()
}

/// Makes `name` lead to the submission's file of that name, or else to its main file.
fn include_submission(unit: &mut Unit, name: PathBuf) {
    if unit.files.contains_key(&name) {
        unit.sources.retain(|source| *source != name);
        return;
    }
    let up = "../".repeat(name.components().count().saturating_sub(1));
    let line = format!("#include \"{up}{}\"\n", unit.main.display());
    unit.files.insert(name, line.into_bytes());
    unit.sources.retain(|source| *source != unit.main);
}

/// Only the first error counts, because the others may follow from a name that is missing.
pub fn is_at_fault(alone: &Unit, message: &str) -> bool {
    let message = message.replace(['‘', '’'], "'");
    let Some((place, error)) = message
        .lines()
        .find_map(|line| line.split_once(": error: "))
    else {
        return false;
    };
    // The linker's errors have no line, and tell only of what the submission was to define.
    if !place.ends_with(|last: char| last.is_ascii_digit()) || place.starts_with("collect") {
        return false;
    }
    let includes_submission = !alone.sources.contains(&alone.main);
    let is_syntax = SYNTAX_ERRORS.iter().any(|start| error.starts_with(start));
    is_syntax || !includes_submission
}

#[cfg(test)]
mod tests {
    use super::*;

    fn renamed(code: &str) -> String {
        String::from_utf8(without_main(code.as_bytes())).unwrap()
    }

    #[test]
    fn main_is_renamed_in_code_alone() {
        assert_eq!(
            renamed("int main(); // main()\nint main () { if (1) { puts(\"main(}\"); } } int x;"),
            "int unused_main(); // main()\n\
             int unused_main () { if (1) { puts(\"main(}\"); } return 0; } int x;"
        );
        assert_eq!(renamed("void main() {}"), "void unused_main() {}");
        assert_eq!(renamed("int remain() {}"), "int remain() {}");
    }
}
