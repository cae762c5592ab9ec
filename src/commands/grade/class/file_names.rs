//! Interprets students' file names, which browsers, editors and uploads have often changed.
//!
//! A program for `sum` may arrive as `sum (1).c`, `sum.c.txt` or `Lab2_Sum.c`. The functions here
//! remove copy suffixes and extra extensions, and compare names by their words. They also recognise
//! what is no program: backups, tools' folders and tests.
//!
//! They look only at names, and open no file. Paths have `/` between their parts on every system,
//! so the same rules serve a folder and a zip.

use std::path::Path;

use crate::fs::listing::is_ignored;
use crate::model::{Languages, is_header};

/// The folders that tools fill with other people's code, or with their own products.
const TOOL_FOLDERS: [&str; 5] = [
    "venv",
    "site-packages",
    "node_modules",
    "CMakeFiles",
    "target",
];
/// How far below a hidden folder, or a tool's, a misplaced program is still noticed.
const NOTICED_DEPTH: usize = 2;

/// What the parts of a path say about a file in a hand-in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Plain,
    /// It is hidden, a backup, or in a tool's folder. It is not graded, but is pointed out if the
    /// student has no other program.
    SetAside,
    /// It is ignored altogether, since it lies deep among a tool's countless files or is a Mac's
    /// metadata.
    Unlisted,
}

pub fn visibility(path: &str) -> Visibility {
    let is_aside = |part: &&str| {
        is_ignored(part) || TOOL_FOLDERS.contains(part) || part.starts_with("cmake-build-")
    };
    if path.split('/').any(is_mac_metadata) {
        return Visibility::Unlisted;
    }
    match path.split('/').skip_while(|part| !is_aside(part)).count() {
        0 => Visibility::Plain,
        parts if parts <= 1 + NOTICED_DEPTH => Visibility::SetAside,
        _ => Visibility::Unlisted,
    }
}

/// A Mac stores a file's attributes under such a name, in a zip or on a foreign disk.
pub fn is_mac_metadata(name: &str) -> bool {
    name == "__MACOSX" || name.starts_with("._")
}

/// A name as people compare names: `N-Queens` is `nqueens`.
pub fn letters_and_digits(name: &str) -> String {
    let mut kept = name.to_lowercase();
    kept.retain(char::is_alphanumeric);
    kept
}

/// The last part of a path.
pub fn base(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// All before the last part of a path, with its slash.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - base(path).len()]
}

/// Whether it is code that only another file's `#include` brings in.
pub fn is_included_only(name: &str) -> bool {
    let name = name.to_lowercase();
    is_header(Path::new(&name))
        || [".inc", ".ipp", ".tpp"]
            .iter()
            .any(|end| name.ends_with(end))
}

/// The stem and the extension of a source or header. An editor may have added a second extension.
pub fn split_code_name<'a>(name: &'a str, languages: &Languages) -> Option<(&'a str, &'a str)> {
    let is_code = |name: &str| languages.of(Path::new(name)).is_some() || is_included_only(name);
    let (stem, extension) = name.rsplit_once('.')?;
    let inner = without_copy_suffixes(stem);
    let is_doubled = inner
        .rsplit_once('.')
        .is_some_and(|(_, first)| first == extension);
    if (extension.eq_ignore_ascii_case("txt") || is_doubled) && is_code(inner) {
        return inner.rsplit_once('.');
    }
    is_code(name).then_some((stem, extension))
}

/// Whether a file in no known language looks like a program all the same.
pub fn may_be_program(name: &str) -> bool {
    const STEMS: [&str; 4] = ["main", "code", "program", "solution"];
    const EXTENSIONS: &str = "asm cs dart hs jl kt lua m ml pas php pl pyw r rb scala swift ts vb";
    let name = name.to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    STEMS.contains(&stem) || EXTENSIONS.split(' ').any(|known| known == extension)
}

/// `sum (1)`, `sum-1` and `sum - Copy` are all `sum`.
pub fn without_copy_suffixes(stem: &str) -> &str {
    copies_of(stem).last().unwrap_or(stem)
}

/// Yields the stem, and then the stem with one more copy suffix removed each time: `sum-1 (2)`,
/// `sum-1`, `sum`.
pub fn copies_of(stem: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(stem), |stem| without_copy_suffix(stem))
}

fn without_copy_suffix(stem: &str) -> Option<&str> {
    let numbered = |text: &'_ str, opening: &str| {
        let before = text.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_counter = (1..=2).contains(&(text.len() - before.len()));
        before
            .strip_suffix(opening)
            .filter(|_| is_counter)
            .map(str::len)
    };
    let bracketed = stem.strip_suffix(')').and_then(|rest| numbered(rest, "("));
    let worded = [" - Copy", " copy"]
        .iter()
        .find_map(|suffix| stem.strip_suffix(suffix));
    let end = bracketed.or(numbered(stem, "-")).or(worded.map(str::len))?;
    Some(stem[..end].trim_end()).filter(|rest| !rest.is_empty())
}

/// Whether `name` has `wanted` as one or more whole words, as `lab2_sum` and `MySum` have `sum`.
pub fn has_words(name: &str, wanted: &str) -> bool {
    let wanted = letters_and_digits(wanted);
    let words = words(name);
    let starts_here = |start: usize| {
        let mut joined = String::new();
        words[start..].iter().any(|word| {
            joined += word;
            joined == wanted
        })
    };
    (0..words.len()).any(starts_here)
}

fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for c in name.chars().take(255) {
        if (last.is_lowercase() && c.is_uppercase()) || last.is_numeric() != c.is_numeric() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        last = c;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether the file tests or packages a program, and is not one.
pub fn is_scaffolding(path: &str, stem: &str) -> bool {
    let in_tests = folder(path)
        .split('/')
        .any(|part| ["test", "tests"].contains(&part));
    in_tests
        || ["setup", "conftest", "__init__"].contains(&stem)
        || stem.starts_with("test_")
        || ["_test", "Test", "Tests", ".test"]
            .iter()
            .any(|end| stem.ends_with(end))
}
