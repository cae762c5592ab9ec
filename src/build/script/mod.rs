//! Finds the code that a script can load when it runs.
//!
//! The search reads words, not syntax, and errs towards finding too much. Where a script may load
//! code that the search cannot name, it says so, and the script has no identity.

pub mod bytecode;
mod node;
mod python;
mod shell;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::cache::Digest;
use crate::cache::watched::Watched;
use crate::exec::system::RealPath;
use crate::model::units::MIB;
use crate::text;
pub use python::{Listings, imports as python_imports};

/// A script that loads more than this has no identity, which is quicker than reading it all.
const MAX_FILES: usize = 2000;
const MAX_FILE_BYTES: u64 = 64 * MIB;

/// The way in which a script names the code that it loads.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Python,
    JavaScript,
    Shell,
    /// Checktestdata, which loads nothing.
    Grammar,
    Unknown,
}

impl Dialect {
    pub fn of_file(file: &Path) -> Self {
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str().unwrap_or_default() {
            "py" | "py2" | "py3" => Self::Python,
            "js" | "mjs" | "cjs" => Self::JavaScript,
            "sh" | "bash" => Self::Shell,
            "ctd" => Self::Grammar,
            _ => Self::Unknown,
        }
    }

    pub fn of_interpreter(interpreter: &Path) -> Self {
        let name = interpreter.file_name().unwrap_or_default();
        let name = name.to_str().unwrap_or_default();
        match name.trim_end_matches(|next: char| next.is_ascii_digit() || next == '.') {
            "python" | "pypy" => Self::Python,
            "node" | "nodejs" => Self::JavaScript,
            "sh" | "bash" | "dash" => Self::Shell,
            _ => Self::Unknown,
        }
    }
}

/// A script whose modules are to be found.
pub struct Script<'a> {
    pub main: &'a Path,
    pub dialect: Dialect,
    /// The folders of `PYTHONPATH`.
    pub module_folders: Vec<PathBuf>,
    /// Whether it is a copy in a slot, so that all its neighbours are known.
    pub is_copy: bool,
    pub listings: &'a Listings,
}

/// A script and the files that it can load.
#[derive(Default)]
pub struct Modules {
    /// The files that are there, the script among them.
    pub files: BTreeSet<PathBuf>,
    pub watched: Watched,
    /// A digest of the files' names and contents.
    pub digest: Digest,
    /// Whether the script may load code that is not among the files.
    pub may_load_more: bool,
}

impl Script<'_> {
    pub fn modules(&self) -> Modules {
        let mut modules = Modules::default();
        let Some(code) = modules.read(self.main) else {
            return modules;
        };
        // Interpreters look for modules beside the file that a link leads to.
        let main = self.main.real_path().unwrap_or_default();
        match self.dialect {
            Dialect::Python => python::search(self, &main, code, &mut modules),
            Dialect::JavaScript => node::search(self, main, code, &mut modules),
            Dialect::Shell => modules.may_load_more |= shell::may_load_more(&code, self.is_copy),
            Dialect::Grammar => {}
            Dialect::Unknown => modules.may_load_more = true,
        }
        modules
    }
}

impl Modules {
    /// Adds a file, and returns its text if it is new.
    fn read(&mut self, path: &Path) -> Option<String> {
        if self.files.len() >= MAX_FILES {
            self.may_load_more = true;
            return None;
        }
        if !self.files.insert(path.to_owned()) {
            return None;
        }
        self.watched.add(path);
        let Some(contents) = read_small_file(path) else {
            self.may_load_more = true;
            return None;
        };
        self.digest.add_value(&path.file_name()).add(&contents);
        text::read_to_string(contents.as_slice()).ok()
    }
}

fn read_small_file(path: &Path) -> Option<Vec<u8>> {
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return None;
    }
    fs::read(path).ok()
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// What follows each place where `word` stands in `code` as a word of its own.
fn after_word<'a>(code: &'a str, word: &str) -> Vec<&'a str> {
    let mut places = Vec::new();
    for start in memchr::memmem::find_iter(code.as_bytes(), word) {
        let after = &code[start + word.len()..];
        if !code[..start].ends_with(is_word) && !after.starts_with(is_word) {
            places.push(after);
        }
    }
    places
}

fn has_any_word(code: &str, words: &[&str]) -> bool {
    words.iter().any(|word| !after_word(code, word).is_empty())
}
