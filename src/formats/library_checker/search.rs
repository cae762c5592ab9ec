//! Finds the sources of a library that are marked as tests.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::markers::Markers;
use crate::formats::Config;
use crate::formats::submissions::is_prose_or_header;
use crate::fs::listing::{is_by_product, is_hidden};
use crate::model::units::{KIB, MIB};
use crate::model::{Context, Notes, Result, fail};
use crate::text::{self, file_name};

const COMPETITIVE_VERIFIER: &str = ".competitive-verifier";
/// What lies in the root of a library.
const ROOT_SIGNS: [&str; 3] = [".verify-helper", COMPETITIVE_VERIFIER, ".git"];

/// How much of a source is searched for markers.
const SOURCE_BYTES: u64 = 4 * MIB;
/// The same for a file in no known language, which is most often data.
const OTHER_BYTES: u64 = 4 * KIB;

pub struct MarkedFile {
    pub path: PathBuf,
    pub markers: Markers,
    /// The folder from which the library's own headers, modules and cases are named.
    pub root: PathBuf,
    pub settings: Arc<Config>,
}

/// The tests at or below `target`. There is at least one, or else an error.
pub fn marked_files(
    target: &Path,
    current: &Path,
    checkout: &Path,
    notes: &mut Notes,
) -> Result<Vec<MarkedFile>> {
    let errors_before = notes.errors.len();
    let mut marked = Vec::new();
    // The settings above `target`, and then those of each folder down to the present entry.
    let mut nested = vec![Config::above(target)?];
    let walk = WalkDir::new(target).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || is_searched(entry, checkout)) {
        let entry = entry.cannot_at("read", target)?;
        let path = entry.path();
        nested.truncate(entry.depth() + 1);
        let settings = nested.last().cloned().unwrap_or_else(Config::built_in);
        if entry.file_type().is_dir() {
            nested.push(settings.descend(path, path)?);
        } else if path.is_file() && !is_prose_or_header(path) {
            match read(path, settings, target, current) {
                Ok(file) => marked.extend(file),
                Err(error) => notes.errors.push(error.to_string()),
            }
        }
    }
    if marked.is_empty() && notes.errors.len() == errors_before {
        fail!(
            "{} has no PROBLEM marker; a test needs a line such as #define PROBLEM \"https://judge.yosupo.jp/problem/aplusb\"",
            text::path(target)
        );
    }
    Ok(marked)
}

/// There is none if the file is no test. One that is meant as a test but cannot be one is an error.
fn read(
    path: &Path,
    settings: Arc<Config>,
    target: &Path,
    current: &Path,
) -> Result<Option<MarkedFile>> {
    let is_source = settings.languages.of(path).is_some();
    let searched = if is_source { SOURCE_BYTES } else { OTHER_BYTES };
    let code = File::open(path).and_then(|file| text::read_to_string(file.take(searched)));
    let code = match code {
        Err(_) if !is_source => return Ok(None),
        code => code.cannot_at("read", path)?,
    };
    let markers = Markers::read(&code);
    // To oj-verify the name makes a test, and to competitive-verifier only a marker does.
    let is_named_as_test = is_source && file_name(path).contains(".test.");
    if !markers.is_test() && !is_named_as_test {
        return Ok(None);
    }
    let root = root_of(path, target, current).to_owned();
    let shown = text::path(path);
    if !markers.is_test() && !markers.is_ignored {
        if root.join(COMPETITIVE_VERIFIER).exists() {
            return Ok(None);
        }
        fail!("{shown} is named as a test, but has no marker; add PROBLEM, STANDALONE or IGNORE");
    }
    if !is_source && !markers.is_ignored {
        fail!(
            "{shown} is marked as a test, but is in no known language; add a `[languages.<name>]` table for it to runner.toml"
        );
    }
    Ok(Some(MarkedFile {
        path: path.to_owned(),
        markers,
        root,
        settings,
    }))
}

/// Build tools tag the folders that they fill.
fn is_searched(entry: &DirEntry, checkout: &Path) -> bool {
    let path = entry.path();
    let name = file_name(path);
    if !entry.file_type().is_dir() {
        return !is_by_product(&name);
    }
    let is_below_hidden = entry.depth() > 1 && path.parent().is_some_and(is_hidden);
    !is_by_product(&name)
        && !is_below_hidden
        && !ROOT_SIGNS.contains(&name.as_str())
        && name != "node_modules"
        && path != checkout
        && !path.join("CACHEDIR.TAG").exists()
}

/// With no sign of a root, it is the current folder, as it is for the tools themselves.
fn root_of<'a>(file: &'a Path, target: &'a Path, current: &'a Path) -> &'a Path {
    let is_root = |folder: &&Path| ROOT_SIGNS.iter().any(|sign| folder.join(sign).exists());
    match file.ancestors().find(is_root) {
        Some(root) => root,
        None if target.starts_with(current) || target == file => current,
        None => target,
    }
}
