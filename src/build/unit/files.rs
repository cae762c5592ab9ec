//! Reads a program's files into memory, up to a limit, and makes them fit for a compiler.
//!
//! A submission may be any folder, with links and huge files, so every read is bounded. Only the
//! copies in memory are changed: constants are filled in, and an encoding that would be refused is
//! fixed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::model::units::MIB;
use crate::model::{Context, Result, Traits, fail};
use crate::syntax::Syntax;
use crate::syntax::tokens::{self, Kind};
use crate::text::{self, decoded};

pub const MAX_BYTES: u64 = 64 * MIB;
pub const MAX_FILES: usize = 5000;
/// A few links between folders can spell millions of paths, none of which leads to a file.
const MAX_FOLDERS: usize = MAX_FILES;

/// The contents of files, by their relative paths.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// How much of a file or folder was read.
#[derive(PartialEq)]
#[must_use]
pub enum Extent {
    Whole,
    /// Reading stopped at [`MAX_BYTES`], [`MAX_FILES`] or [`MAX_FOLDERS`].
    OverLimit,
}

/// Adds a file, or those of a folder's files that are not hidden.
pub fn read_into(files: &mut Files, path: &Path) -> Result<Extent> {
    read_some_into(files, path, |entry| {
        entry.depth() == 0 || !entry.is_hidden()
    })
}

/// Adds the hidden files that lie among those of [`read_into`].
pub fn read_hidden_into(files: &mut Files, path: &Path) -> Result<Extent> {
    read_some_into(files, path, |entry| entry.depth() > 0 && entry.is_hidden())
}

/// Hidden folders are never entered, since `.git` and `.venv` would pass any limit.
fn read_some_into(
    files: &mut Files,
    path: &Path,
    is_wanted: fn(&DirEntry) -> bool,
) -> Result<Extent> {
    let is_hidden_folder =
        |entry: &DirEntry| entry.depth() > 0 && entry.is_hidden() && entry.file_type().is_dir();
    let mut bytes: u64 = files.values().map(|contents| contents.len() as u64).sum();
    let mut folders = 0;
    let walk = WalkDir::new(path).follow_links(true).into_iter();
    for entry in walk.filter_entry(|entry| !is_hidden_folder(entry)) {
        if let Some(link) = entry.as_ref().err().and_then(walkdir::Error::path)
            && link.is_symlink()
            && !link.exists()
        {
            // An editor's lock file is such a link.
            if link != path && stem(link).starts_with('.') {
                continue;
            }
            let link = text::path(link);
            fail!("{link} is a link to nothing; put the file that it led to in its place");
        }
        let entry = entry.cannot_at("read", path)?;
        if !entry.file_type().is_file() {
            folders += 1;
            if folders > MAX_FOLDERS {
                return Ok(Extent::OverLimit);
            }
            continue;
        }
        if !is_wanted(&entry) {
            continue;
        }
        bytes += entry.metadata().cannot_at("read", entry.path())?.len();
        if bytes > MAX_BYTES || files.len() >= MAX_FILES {
            return Ok(Extent::OverLimit);
        }
        let name = if entry.depth() == 0 {
            Path::new(entry.file_name())
        } else {
            entry.relative_path()
        };
        let contents = fs::read(entry.path()).cannot_at("read", entry.path())?;
        files.insert(name.to_owned(), contents);
    }
    Ok(Extent::Whole)
}

/// Replaces each `{{name}}` in the files that are text.
pub fn fill_constants(files: &mut Files, constants: &BTreeMap<String, String>) -> Extent {
    let mut room = MAX_BYTES as usize;
    for contents in files.values_mut() {
        if let Ok(code) = std::str::from_utf8(contents)
            && !constants.is_empty()
            && code.contains("{{")
        {
            let Some(filled) = text::with_constants(code, constants, room) else {
                return Extent::OverLimit;
            };
            *contents = filled.into_bytes();
        }
        room = room.saturating_sub(contents.len());
    }
    Extent::Whole
}

/// A file's name without its extension.
pub fn stem(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

pub fn contains(code: &[u8], text: &str) -> bool {
    memchr::memmem::find(code, text.as_bytes()).is_some()
}

/// A source as its compiler needs it, or `None` if it is best left as it was saved.
///
/// No encoding is guessed. What [`text::decode`](crate::text::decode) does not make UTF-8 stays as
/// it is, apart from what a compiler would refuse although the program runs on its author's machine.
pub fn fix_encoding(file: &Path, code: &[u8]) -> Option<Vec<u8>> {
    if str::from_utf8(code).is_ok() {
        return None;
    }
    let decoded = decoded(code);
    if str::from_utf8(&decoded).is_ok() {
        return Some(decoded);
    }
    let traits = Traits::of_file(file).filter(|traits| traits.needs_utf8)?;
    let syntax = traits.syntax?;
    // Before Java 18, `javac` read a source in the system's own encoding, and refused no byte.
    if syntax == Syntax::Java {
        return Some(String::from_utf8_lossy(code).into_owned().into_bytes());
    }
    if syntax == Syntax::Python && declares_encoding(code) {
        return None;
    }
    let fixed = with_ascii_comments(code, syntax);
    (fixed != code).then_some(fixed)
}

/// Python itself decodes a source whose first two lines name its encoding.
fn declares_encoding(python: &[u8]) -> bool {
    let mut lines = python.split(|&byte| byte == b'\n').take(2);
    lines.any(|line| {
        let names_one = contains(line, "coding:") || contains(line, "coding=");
        names_one && !contains(&line.to_ascii_lowercase(), "utf")
    })
}

/// The code with a `?` for each byte in a comment that is not ASCII. Such a byte elsewhere is left
/// for the compiler to point at.
fn with_ascii_comments(code: &[u8], syntax: Syntax) -> Vec<u8> {
    let mut result = code.to_vec();
    for comment in tokens::pieces(code, syntax).filter(|token| token.kind == Kind::Comment) {
        for byte in &mut result[comment.range] {
            if !byte.is_ascii() {
                *byte = b'?';
            }
        }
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
    fn only_comments_are_changed_outside_java() {
        let python = fix_encoding(Path::new("a.py"), b"x = '#\xe9' # \xe9\n").unwrap();
        assert_eq!(python, b"x = '#\xe9' # ?\n");
        let java = fix_encoding(Path::new("A.java"), b"'\"' /* \xe9 */ \"//\xe9\"").unwrap();
        assert_eq!(java, "'\"' /* \u{fffd} */ \"//\u{fffd}\"".as_bytes());
        let go = fix_encoding(Path::new("a.go"), b"\xef\xbb\xbf`\\\n//\xe9\\` // \xe9").unwrap();
        assert_eq!(go, b"\xef\xbb\xbf`\\\n//\xe9\\` // ?");
        assert_eq!(
            fix_encoding(Path::new("a.py"), b"# coding: latin-1\n# \xe9"),
            None
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn ascii_bytes_stay(code in vec(select(&b"#/*\"'\\\n\xe9a"[..]), 0..24)) {
            for syntax in [Syntax::Python, Syntax::Java, Syntax::Rust] {
                let result = with_ascii_comments(&code, syntax);
                let mut pairs = code.iter().zip(&result);
                prop_assert!(pairs.all(|(old, new)| old == new || !old.is_ascii()));
            }
        }
    }
}
