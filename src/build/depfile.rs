//! Finds the other files that a build depends on, and notices when they change.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Digest;
use crate::exec::system;
use crate::text;

/// The flags that make GCC and Clang list the headers that they read. The list goes to standard
/// output, because a file would keep only the rule of the last of several sources.
pub const LIST_HEADERS: [&str; 3] = ["-MD", "-MF", "-"];

/// The search for quoted includes stops once it has found this many.
const MAX_INCLUDES: usize = 500;

/// A piece of a makefile, with its escapes undone.
enum Token {
    /// A byte of a file's name.
    Byte(u8),
    Space,
    EndOfRule,
}

/// The prerequisites of every rule of a makefile, as compilers write one.
pub fn parse(makefile: &[u8]) -> Vec<PathBuf> {
    let mut prerequisites = Vec::new();
    let mut word = Vec::new();
    let mut is_past_target = false;
    let mut rest = makefile;
    while !rest.is_empty() || !word.is_empty() {
        let (token, length) = next_token(rest);
        rest = &rest[length..];
        if let Token::Byte(byte) = token {
            word.push(byte);
            continue;
        }
        let finished = std::mem::take(&mut word);
        if !is_past_target {
            is_past_target = finished.ends_with(b":");
        } else if !finished.is_empty() {
            prerequisites.push(system::path_from_bytes(finished));
        }
        if let Token::EndOfRule = token {
            is_past_target = false;
        }
    }
    prerequisites
}

/// The first token of `text`, and its length in bytes.
fn next_token(text: &[u8]) -> (Token, usize) {
    match text {
        [] => (Token::EndOfRule, 0),
        [b'\n', ..] => (Token::EndOfRule, 1),
        [b' ', ..] => (Token::Space, 1),
        [b'\\', b'\n', ..] => (Token::Space, 2),
        [b'\\', escaped @ (b' ' | b'#'), ..] => (Token::Byte(*escaped), 2),
        [b'$', b'$', ..] => (Token::Byte(b'$'), 2),
        [byte, ..] => (Token::Byte(*byte), 1),
    }
}

/// The files that `main` names in quotes on `include` lines, at any depth, present or not.
///
/// A compiler lists only what it found, yet a header that appears later changes the build too.
pub fn quoted_includes(folder: &Path, main: &Path) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    let mut unread = vec![main.to_owned()];
    while found.len() < MAX_INCLUDES
        && let Some(file) = unread.pop()
    {
        let code = read_code(&folder.join(&file)).unwrap_or_default();
        for name in code.lines().filter_map(quoted_include) {
            let header = file.with_file_name(name);
            if found.insert(header.clone()) {
                unread.push(header);
            }
        }
    }
    found
}

fn read_code(path: &Path) -> Option<String> {
    // A source may include a device or a pipe, which could be read for ever.
    if !path.is_file() {
        return None;
    }
    text::read_to_string(File::open(path).ok()?).ok()
}

/// The name on a line such as `#include "a.h"` or `#if __has_include("a.h")`.
fn quoted_include(line: &str) -> Option<&str> {
    if !line.trim_start().starts_with('#') || !line.contains("include") {
        return None;
    }
    line.split('"').nth(1)
}

/// A digest that changes when any of `files`, which are relative to `folder`, does.
pub fn digest(folder: &Path, files: &[PathBuf]) -> String {
    let mut digest = Digest::default();
    for file in files {
        add_dependency(&mut digest, folder, file);
    }
    digest.hex()
}

/// System files are many and change only by being replaced, so only the user's files are read.
fn add_dependency(digest: &mut Digest, folder: &Path, file: &Path) {
    let path = folder.join(file);
    if !file.starts_with("/usr")
        && path.is_file()
        && let Ok(contents) = File::open(&path)
        && digest.add_contents(contents).is_ok()
    {
        return;
    }
    if path.exists() {
        digest.add_stamp(&path);
    } else {
        digest.add("absent");
    }
}

/// Whether a file was saved after `start`, so that the compiler may have seen another version.
pub fn changed_since(folder: &Path, files: &[PathBuf], start: SystemTime) -> bool {
    files
        .iter()
        .filter_map(|file| fs::metadata(folder.join(file)).ok())
        .any(|metadata| system::status_change_time(&metadata) > start)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;
    use proptest::prelude::*;

    fn escape(name: &str) -> String {
        name.replace(' ', r"\ ")
            .replace('#', r"\#")
            .replace('$', "$$")
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn escaped_names_come_back(names in vec("[a第 #$./]{1,8}", 0..6)) {
            let escaped: Vec<String> = names.iter().map(|name| escape(name)).collect();
            let list = escaped.join(" \\\n ");
            let makefile = format!("my\\ main: {list}\nother:\n# a comment\nlast: x");
            let mut expected: Vec<PathBuf> = names.iter().map(PathBuf::from).collect();
            expected.push("x".into());
            prop_assert_eq!(parse(makefile.as_bytes()), expected);
        }
    }
}
