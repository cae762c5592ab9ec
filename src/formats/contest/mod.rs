//! Contestants' own folders, as their tools leave them: each solution with its cases beside it.
//!
//! [`search`] finds the [`Task`]s in a folder. Each has a [`Store`] of cases, which the module of its
//! tool reads: [`oj`] a folder of files, [`cph`] the editor's JSON, and [`compete`] a YAML suite.

mod compete;
pub mod cph;
mod oj;
mod search;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::settings::Layers;
use super::{Config, Settings, find_spec, source_at};
use crate::fs::listing::list_with_hidden;
use crate::model::{Case, Notes, Origin, Problem, Recipe, Result, Source, Submission};
use crate::model::{FilePairs, NewCases};
use crate::text;
pub use search::{around, below, named};

/// One solution, and the place of its cases.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    /// The path that names it: its own folder, or else its solution without the extension.
    pub address: PathBuf,
    /// The solution, or why none was chosen.
    pub solution: std::result::Result<Source, String>,
    pub store: Store,
}

/// Where a task's cases are kept. The place need not exist yet.
#[derive(Clone, Debug, PartialEq)]
pub enum Store {
    Folder(PathBuf),
    /// A `.prob` file of cph.
    Cph(PathBuf),
    /// A test suite of cargo-compete.
    Suite(PathBuf),
}

/// What a tool's module makes of a store. The problem may have no cases.
pub struct LoadedTask {
    pub problem: Problem,
    pub new_cases: NewCases,
    /// Why its outputs cannot be judged as things stand.
    pub obstacle: Option<String>,
}

impl Store {
    /// The store that `file` is, if it is one of those that hold their cases inside.
    pub fn of_file(file: &Path) -> Option<Self> {
        match file.extension().filter(|_| file.is_file())?.to_str()? {
            "prob" => Some(Self::Cph(file.to_owned())),
            "yml" => Some(Self::Suite(file.to_owned())),
            _ => None,
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Folder(path) | Self::Cph(path) | Self::Suite(path) => path,
        }
    }

    /// Whether `path` is the store, or may be a part of it.
    pub fn holds(&self, path: &Path) -> bool {
        let is_beside_suite =
            matches!(self, Self::Suite(suite) if path.starts_with(suite.with_extension("")));
        is_beside_suite || path.starts_with(self.path())
    }
}

impl Task {
    fn new(address: PathBuf, solution: PathBuf, store: Store) -> Self {
        Self {
            address,
            solution: Ok(source_at(solution)),
            store,
        }
    }

    pub fn solution_path(&self) -> Option<&Path> {
        self.solution.as_ref().ok().map(Source::path)
    }

    /// The `runner.toml` files that apply: those in and above the folder of its solution.
    pub fn settings(&self) -> Result<Arc<Config>> {
        Config::around(self.solution_path().unwrap_or(&self.address))
    }

    /// Whether a tool has left cases for it, which tells a contest's folder from any other.
    pub fn has_cases(&self) -> bool {
        match &self.store {
            Store::Folder(folder) => oj::holds_cases(folder),
            Store::Cph(file) | Store::Suite(file) => file.is_file(),
        }
    }

    /// The task as a problem, and why its outputs cannot be judged as things stand, if so.
    ///
    /// The flags and the task's tables beat what its tool saved, and that beats the top levels.
    pub fn load(
        &self,
        name: &str,
        config: &Config,
        flags: &Settings,
        notes: &mut Notes,
    ) -> Result<(Problem, Option<String>)> {
        let problem = config.task_problem(name, &self.address, flags)?;
        let mut overrides = vec![flags];
        overrides.extend(config.task_tables(&self.address));
        let overrides = Layers(&overrides);
        let loaded = match &self.store {
            Store::Folder(folder) => oj::load(folder, problem, notes)?,
            Store::Cph(file) => cph::load(file, problem, &overrides)?,
            Store::Suite(file) => compete::load(file, problem, &overrides, notes)?,
        };
        let mut problem = loaded.problem;
        problem.new_cases = loaded.new_cases;
        problem.home.folder = match self.solution_path() {
            Some(path) if path.is_file() => path.parent().unwrap_or(path).to_owned(),
            _ => self.address.clone(),
        };
        find_spec(&mut problem, self.solution_path());
        if let Ok(source) = &self.solution {
            let name = text::path(source.path());
            problem.submissions = vec![Submission::solution(name, source.clone())];
        }
        Ok((problem, loaded.obstacle))
    }
}

impl FilePairs {
    /// The cases that lie on the disk. It is here because `model` reads no files.
    pub fn cases(&self) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for input in list_with_hidden(&self.inputs.folder, &Path::is_file)? {
            if let Some(name) = self.inputs.case_of(&input)
                && input.is_file()
            {
                cases.push(Case {
                    answer: Some(self.answer(&name)).filter(|answer| answer.exists()),
                    name,
                    input,
                    ..Case::default()
                });
            }
        }
        Ok(cases)
    }
}

/// A case that is written out inside `file`.
pub fn inline_case(file: &Path, name: String, input: String, answer: Option<String>) -> Case {
    let answer_file = answer.as_ref().map(|_| file.to_owned());
    let recipe = Recipe {
        input: Origin::Text(input.into_bytes()),
        answer: answer.map_or(Origin::Absent, |answer| Origin::Text(answer.into_bytes())),
        input_sha256: None,
        answer_sha256: None,
    };
    Case {
        name,
        input: file.to_owned(),
        answer: answer_file,
        recipe: Some(recipe.into()),
        ..Case::default()
    }
}

/// Why a problem that its tool calls interactive, or checks by a script, cannot be judged.
fn obstacle(problem: &Problem, is_interactive: bool, has_checker: bool) -> Option<String> {
    if is_interactive && problem.check.interactor.is_none() {
        return Some("is interactive; --interactor names a program to judge it".to_owned());
    }
    if has_checker && problem.check.needs_answer() {
        return Some("has a checker of its tool's own kind; --checker names one to use".to_owned());
    }
    None
}
