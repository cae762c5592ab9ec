//! Works out which problems depend on a file or a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::Scope;
use crate::exec::system::RealPath;
use crate::formats::{Config, Repository, Settings, is_part_of_build, layout, solutions_in};
use crate::model::{Languages, is_header};
use crate::text;

/// What was known of the repository when its settings last loaded.
pub struct Dependents {
    root: PathBuf,
    languages: Languages,
    problems: Vec<String>,
    judges: Vec<Judge>,
}

/// A problem's checker or interactor.
struct Judge {
    path: PathBuf,
    problem: String,
}

impl Dependents {
    /// Knows the built-in languages, and no problem yet.
    pub fn unknown(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            languages: Languages::new(BTreeMap::new()),
            problems: Vec::new(),
            judges: Vec::new(),
        }
    }

    pub fn of(repository: Repository) -> Self {
        let problems = repository.problem_names().unwrap_or_default();
        let mut judges = Vec::new();
        for problem in &problems {
            judges.extend(judges_of(&repository, problem));
        }
        Self {
            root: repository.root,
            languages: repository.config.languages,
            problems,
            judges,
        }
    }

    /// The folders that hold a checker or an interactor. They may lie outside the repository.
    pub fn judge_folders(&self) -> impl Iterator<Item = &Path> {
        self.judges.iter().filter_map(|judge| judge.path.parent())
    }

    /// The problems whose checker or interactor lies in `folder`.
    pub fn judged_from(&self, folder: &Path) -> BTreeSet<String> {
        self.judged_by(|judge| judge.starts_with(folder))
    }

    fn judged_by(&self, is_meant: impl Fn(&Path) -> bool) -> BTreeSet<String> {
        let judges = self.judges.iter().filter(|judge| is_meant(&judge.path));
        judges.map(|judge| judge.problem.clone()).collect()
    }

    /// What a change to `path` makes stale.
    pub fn scope(&self, path: &Path, is_folder: bool) -> Scope {
        let mut scope = Scope {
            problems: self.judged_by(|judge| path.starts_with(judge)),
            ..Scope::default()
        };
        let relative = path
            .strip_prefix(&self.root)
            .map(text::name)
            .unwrap_or_default();
        let parts: Vec<&str> = relative.split('/').collect();
        let is_source = self.languages.of(path).is_some();
        let is_code = is_source || is_part_of_build(path);
        match parts[..] {
            [Config::FILE | "problems" | "cases"] => scope.everything = true,
            ["cases", problem, ..] if is_folder || layout::plain(&relative).is_some() => {
                scope.problems.insert(problem.to_owned());
            }
            ["cases", ..] | ["problems", _, "submissions", ..] => {}
            ["problems", _] if is_source && !is_folder => {
                scope.problems.extend(path.file_stem().map(text::name));
            }
            ["problems", _] if !is_folder => scope.everything = is_code,
            ["problems", folder, ..] if is_folder || is_code => {
                if self.holds_shared_code(folder) {
                    scope.everything = true;
                } else {
                    scope.problems.insert(folder.to_owned());
                }
            }
            // Any solution may include code that belongs to no problem.
            _ => scope.everything = is_code && scope.problems.is_empty() && !relative.is_empty(),
        }
        scope
    }

    /// Whether a folder under `problems/`, such as `common/`, has code but is not a problem.
    fn holds_shared_code(&self, name: &str) -> bool {
        if self.problems.iter().any(|known| known == name) {
            return false;
        }
        // A folder with a solution is a new problem, which the next survey will find.
        let folder = self.root.join("problems").join(name);
        if !solutions_in(&folder, &self.languages).is_ok_and(|found| found.is_empty()) {
            return false;
        }
        let Ok(entries) = fs::read_dir(&folder) else {
            return false;
        };
        let mut paths = entries.flatten().map(|entry| entry.path());
        paths.any(|path| is_header(&path) || self.languages.of(&path).is_some() || path.is_dir())
    }
}

fn judges_of(repository: &Repository, name: &str) -> Vec<Judge> {
    let Ok(problem) = repository
        .config
        .problem(name, Some(name), &Settings::default())
    else {
        return Vec::new();
    };
    let mut judges = Vec::new();
    for source in problem
        .check
        .checkers
        .iter()
        .chain(&problem.check.interactor)
    {
        let path = source.path();
        judges.push(Judge {
            path: path.real_path().unwrap_or_else(|_| path.to_owned()),
            problem: name.to_owned(),
        });
    }
    judges
}
