//! Reads `#include` lines. A compiler lists only the headers that it found, yet one that appears
//! later in a place where it looked changes the build too.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::{LOCAL_HEADERS, Search};
use crate::model::units::MIB;
use crate::text;

/// A file that is larger than this is data, and is not searched.
const MAX_CODE_BYTES: u64 = 16 * MIB;
/// A build with more places to look at than this is quicker to make again.
const MAX_CANDIDATES: usize = 20_000;
/// The assembler reads files for these directives, and the compiler does not list them.
const ASSEMBLER_INCLUDES: [&str; 3] = [".incbin", ".include \\\"", ".include\\\""];

/// The header on a line such as `#include "a.h"` or `#if __has_include(<a.h>)`.
pub struct Include<'a> {
    pub name: &'a str,
    /// Whether it is looked for beside the file that includes it, before anywhere else.
    pub is_quoted: bool,
}

impl<'a> Include<'a> {
    pub fn on_line(line: &'a str) -> Option<Self> {
        let directive = line.trim_start().strip_prefix('#')?;
        let (_, rest) = directive.split_once("include")?;
        Self::first_in(rest)
    }

    /// The first name in quotes or angle brackets.
    fn first_in(rest: &'a str) -> Option<Self> {
        let start = rest.find(['"', '<'])?;
        let is_quoted = rest[start..].starts_with('"');
        let (name, _) = rest[start + 1..].split_once(if is_quoted { '"' } else { '>' })?;
        Some(Self { name, is_quoted })
    }
}

/// Adds each place in which the compiler may have looked for a header that `files` include.
/// Returns whether `files` then holds all that they refer to.
pub fn add_candidates(search: &Search<'_>, files: &mut BTreeSet<PathBuf>) -> bool {
    let mut is_complete = true;
    for file in files.clone() {
        let code = read_code(&search.folder.join(&file)).unwrap_or_default();
        is_complete &= !ASSEMBLER_INCLUDES.iter().any(|word| code.contains(word));
        files.extend(other_place_of_module(&file));
        is_complete &= !code.lines().any(includes_by_macro);
        for (line, include) in code.lines().flat_map(includes_on) {
            if include.is_quoted {
                files.insert(file.with_file_name(include.name));
            }
            let folders = search.header_folders.iter();
            files.extend(folders.map(|folder| folder.join(include.name)));
            if line.contains("__has_include") {
                let folders = [LOCAL_HEADERS, "/usr/include"];
                files.extend(folders.map(|folder| Path::new(folder).join(include.name)));
            }
            if files.len() > MAX_CANDIDATES {
                return false;
            }
        }
    }
    is_complete
}

/// Each header that the line names, with the line. A condition may ask for several.
fn includes_on(line: &str) -> Vec<(&str, Include<'_>)> {
    if !line.trim_start().starts_with('#') {
        return Vec::new();
    }
    let includes = line.split("include").skip(1).filter_map(Include::first_in);
    let includes = Include::on_line(line).into_iter().chain(includes);
    includes.map(|include| (line, include)).collect()
}

/// Whether the line is like `#include NAME`, which does not show where the compiler looked.
fn includes_by_macro(line: &str) -> bool {
    let directive = line.trim_start().strip_prefix('#').unwrap_or_default();
    directive.trim_start().starts_with("include ") && Include::on_line(line).is_none()
}

/// Rust refuses a module that is both `a.rs` and `a/mod.rs`.
fn other_place_of_module(file: &Path) -> Option<PathBuf> {
    if file.ends_with("mod.rs") {
        return Some(file.parent()?.with_extension("rs"));
    }
    (file.extension()? == "rs").then(|| file.with_extension("").join("mod.rs"))
}

/// The text of a regular file that is small enough to be code.
pub fn read_code(path: &Path) -> Option<String> {
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MAX_CODE_BYTES {
        return None;
    }
    text::read_to_string(File::open(path).ok()?).ok()
}
