//! Our own layout: `runner.toml`, `cases/` and `problems/`.

mod index;
mod load;
mod problem;
mod tasks;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::Config;
use crate::fs::file;
use crate::model::{Error, Result, Source, Submission, fail};
use crate::text;
use index::Index;
pub use index::solutions_in;
pub use load::Solutions;

/// Its problems are listed once, so a caller that waits for changes opens it anew.
pub struct Repository {
    pub root: PathBuf,
    pub config: Config,
    index: OnceLock<Result<Index>>,
}

impl Repository {
    /// The one around `folder`. With none, `folder` itself is the root.
    pub fn find(folder: &Path) -> Result<Self> {
        Self::at(Self::root_around(folder))
    }

    /// Where [`Self::find`] looks, whatever state the settings are in.
    pub fn root_around(folder: &Path) -> &Path {
        Self::nearest_root(folder).unwrap_or(folder)
    }

    /// The nearest folder, from `path` upward, that has settings or problems in our layout.
    pub fn nearest_root(path: &Path) -> Option<&Path> {
        let is_root =
            |folder: &&Path| file::exists(&folder.join(Config::FILE)) || Self::is_at(folder);
        path.ancestors().find(is_root)
    }

    /// A repository takes nothing from the folders above it, so that a clone gives the same
    /// verdicts wherever it is put. A folder that only has settings does.
    pub fn at(root: &Path) -> Result<Self> {
        let mut parent = Config::built_in();
        if !Self::is_at(root) {
            parent = Config::above(root)?;
        }
        Ok(Self {
            root: root.to_owned(),
            config: Config::load(root, parent)?,
            index: OnceLock::new(),
        })
    }

    /// Whether `folder` holds problems in our layout, and not merely settings.
    pub fn is_at(folder: &Path) -> bool {
        let has_cases = folder.join("cases").is_dir();
        let has_problems = folder.join("problems").is_dir();
        let has_settings = folder.join(Config::FILE).is_file();
        // Where every case is generated, there is no `cases/`.
        (has_cases && has_problems) || (has_settings && (has_cases || has_problems))
    }

    fn index(&self) -> Result<&Index> {
        let read = || Index::read(&self.root, &self.config);
        self.index.get_or_init(read).as_ref().map_err(Error::clone)
    }

    /// A problem that does not exist yet will have the very name that was given.
    fn file_name<'a>(&'a self, problem: &'a str) -> &'a OsStr {
        match self.index().ok().and_then(|index| index.get(problem)) {
            Some(entry) => &entry.file_name,
            None => problem.as_ref(),
        }
    }

    pub fn cases_folder(&self, problem: &str) -> PathBuf {
        self.root.join("cases").join(self.file_name(problem))
    }

    pub fn problem_folder(&self, problem: &str) -> PathBuf {
        self.root.join("problems").join(self.file_name(problem))
    }

    /// A path from the root, as reports name it.
    fn name_of(&self, path: &Path) -> String {
        text::name(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// Whatever has a folder of cases or a solution, in natural order.
    pub fn problem_names(&self) -> Result<Vec<String>> {
        Ok(self.index()?.names.clone())
    }

    pub fn solution(&self, problem: &str) -> Result<Option<Submission>> {
        let mut found = solutions_in(&self.problem_folder(problem), &self.config.languages)?;
        if let Some(entry) = self.index()?.get(problem) {
            found.extend(entry.loose_sources.iter().cloned().map(Source::File));
        }
        if let [one, other, ..] = &found[..] {
            fail!(
                "{problem} has two solutions, {} and {}; remove one, or move it to submissions/accepted/",
                self.name_of(one.path()),
                self.name_of(other.path())
            );
        }
        let submission = |source: Source| Submission::solution(self.name_of(source.path()), source);
        Ok(found.pop().map(submission))
    }

    pub fn no_solution(problem: &str) -> String {
        format!(
            "{problem} has no solution; add problems/{problem}/Cargo.toml, problems/{problem}/main.<ext> or problems/{problem}.<ext>"
        )
    }
}
