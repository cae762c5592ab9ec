//! Which problems a repository has, and where the files of each lie.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::formats::{Config, cases};
use crate::fs::listing::{list, list_with_hidden};
use crate::model::{Languages, Result, Source, fail};
use crate::text::{self, file_stem};

#[derive(Default)]
pub struct Index {
    /// The problems' names as they are shown, in natural order.
    pub names: Vec<String>,
    entries: HashMap<String, IndexEntry>,
}

pub struct IndexEntry {
    /// The name on disk, which is not the one shown if that needs an escape.
    pub file_name: OsString,
    /// The files `problems/<name>.<ext>`.
    pub loose_sources: Vec<PathBuf>,
}

impl Index {
    /// A problem is whatever has a folder of cases, a solution, or generated cases with a reference.
    pub fn read(root: &Path, config: &Config) -> Result<Self> {
        let languages = &config.languages;
        let mut index = Self::default();
        for name in config.problems_with_references() {
            index.add(name.as_ref())?;
        }
        for path in list_with_hidden(&root.join("cases"), cases::holds_any)? {
            if path.is_dir() {
                index.add(path.file_name().unwrap_or_default())?;
            }
        }
        for path in list_with_hidden(&root.join("problems"), |_| true)? {
            if path.is_dir() && holds_solution(&path, languages) {
                index.add(path.file_name().unwrap_or_default())?;
            } else if path.is_file() && languages.of(&path).is_some() {
                let entry = index.add(path.file_stem().unwrap_or_default())?;
                entry.loose_sources.push(path);
            }
        }
        index.names = index.entries.keys().cloned().collect();
        index.names.sort_by(|a, b| text::natural_order(a, b));
        Ok(index)
    }

    pub fn get(&self, name: &str) -> Option<&IndexEntry> {
        self.entries.get(name)
    }

    fn add(&mut self, file_name: &OsStr) -> Result<&mut IndexEntry> {
        let name = text::name(file_name);
        let entry = self.entries.entry(name.clone()).or_insert(IndexEntry {
            file_name: file_name.to_owned(),
            loose_sources: Vec::new(),
        });
        if entry.file_name != file_name {
            fail!("two problems have names that both show as `{name}`; rename one");
        }
        Ok(entry)
    }
}

/// A folder that cannot be read counts, and gets its error when the others can still be graded.
fn holds_solution(folder: &Path, languages: &Languages) -> bool {
    folder.join("submissions").is_dir()
        || !solutions_in(folder, languages).is_ok_and(|found| found.is_empty())
}

/// The solutions in a problem's own folder.
pub fn solutions_in(folder: &Path, languages: &Languages) -> Result<Vec<Source>> {
    if folder.join("Cargo.toml").is_file() {
        return Ok(vec![Source::Cargo(folder.to_owned())]);
    }
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut files = list(folder)?;
    files.retain(|path| {
        file_stem(path).eq_ignore_ascii_case("main")
            && languages.of(path).is_some()
            && path.is_file()
    });
    Ok(files.into_iter().map(Source::File).collect())
}
