//! A package or a contestant's task, and the parts of it that the targets name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{One, packages, tasks};
use crate::formats::contest::Task;
use crate::formats::packages::Package;
use crate::formats::{Config, Filters, Solutions};
use crate::model::{Case, Notes, Problem, Result, fail};
use crate::session::setup::Setup;
use crate::text;

pub struct Entry {
    pub name: String,
    pub(super) place: Place,
    pub settings: Arc<Config>,
    /// One for each target that leads here.
    pub(super) choices: Vec<Choice>,
    /// Whether a target means this entry alone, so that passing over it would be an error.
    pub(super) is_named: bool,
}

pub(super) enum Place {
    Package(Package),
    Task(Task),
}

/// What one target asks for. A field that is not set narrows nothing.
#[derive(Clone, Default)]
pub(super) struct Choice {
    /// A path inside the problem, of submissions or of cases.
    pub path: Option<PathBuf>,
    /// The name or the glob of some cases.
    pub cases: Option<String>,
}

impl Place {
    pub fn settings(&self) -> Result<Arc<Config>> {
        match self {
            Self::Package(package) => package.settings(),
            Self::Task(task) => task.settings(),
        }
    }

    pub fn has_cases(&self) -> bool {
        match self {
            Self::Package(_) => true,
            Self::Task(task) => task.has_cases(),
        }
    }

    pub fn address(&self) -> &Path {
        match self {
            Self::Package(package) => &package.folder,
            Self::Task(task) => &task.address,
        }
    }

    /// A task's solution, or else the problem's folder.
    pub fn path(&self) -> &Path {
        match self {
            Self::Package(package) => &package.folder,
            Self::Task(task) => task.solution_path().unwrap_or(&task.address),
        }
    }
}

impl Entry {
    /// A task's solution, or else the problem's folder.
    pub fn path(&self) -> &Path {
        self.place.path()
    }

    pub fn task(&self) -> Option<&Task> {
        match &self.place {
            Place::Package(_) => None,
            Place::Task(task) => Some(task),
        }
    }

    pub(super) fn is_package(&self) -> bool {
        self.task().is_none()
    }

    /// There is none if it is skipped.
    pub(super) fn load(
        &self,
        setup: &Setup,
        solutions: Solutions,
        notes: &mut Notes,
    ) -> Result<Option<Problem>> {
        let loaded = match &self.place {
            Place::Package(package) => {
                Some(packages::load(setup, self, package, solutions, notes)?)
            }
            Place::Task(task) => tasks::load(setup, self, task, solutions, notes)?,
        };
        let Some(mut problem) = loaded else {
            return Ok(None);
        };
        self.narrow(setup, &mut problem, solutions)?;
        Ok(Some(problem))
    }

    pub(super) fn load_one(
        &self,
        setup: &Setup,
        root: PathBuf,
        solutions: Solutions,
    ) -> Result<One> {
        let mut notes = Notes::default();
        let mut one = match &self.place {
            Place::Task(task) => tasks::load_one(setup, self, task, root)?,
            Place::Package(package) => {
                packages::check_flags(setup)?;
                One {
                    root,
                    problem: packages::load(setup, self, package, solutions, &mut notes)?,
                    notes,
                    new_cases: packages::no_new_cases(&self.name),
                    no_solution: packages::no_solution(&self.name),
                }
            }
        };
        self.narrow(setup, &mut one.problem, solutions)?;
        Ok(one)
    }

    /// Keeps the cases that were asked for, and says how to run one of them again.
    fn narrow(&self, setup: &Setup, problem: &mut Problem, solutions: Solutions) -> Result<()> {
        let mut wanted = vec![false; problem.cases.len()];
        for choice in &self.choices {
            let chosen = choice.cases_of(problem)?;
            for (is_wanted, is_chosen) in wanted.iter_mut().zip(chosen) {
                *is_wanted |= is_chosen;
            }
        }
        let mut wanted = wanted.into_iter();
        problem.retain_cases(|_| wanted.next() == Some(true));
        if solutions == Solutions::Main {
            let target = self.target(setup, problem);
            problem.rerun = Some(setup.rerun_in_repository(&target));
        }
        Ok(())
    }

    /// What to type for this problem with the same solution.
    fn target(&self, setup: &Setup, problem: &Problem) -> String {
        let mut sources = problem.submissions.iter().flat_map(|one| &one.source);
        let has_path = self.choices.iter().any(|choice| choice.path.is_some());
        match sources.next() {
            Some(source) if self.is_package() && has_path && source.path().exists() => {
                text::path(source.path())
            }
            _ if self.place.address() == setup.folder => self.name.clone(),
            _ => text::path(self.place.address()),
        }
    }
}

impl Choice {
    /// Whether it asks for each case.
    fn cases_of(&self, problem: &Problem) -> Result<Vec<bool>> {
        let filters = Filters::of_cases(self.cases.as_slice());
        let path = self
            .path
            .as_deref()
            .filter(|path| holds_case(path, problem));
        let mut chosen = Vec::new();
        for case in &problem.cases {
            let is_there = path.is_none_or(|path| lies_in(case, path));
            chosen.push(is_there && filters.selects("any", &case.name));
        }
        if let Some(error) = filters.unmatched().next() {
            fail!("{}: {error}", problem.name);
        }
        Ok(chosen)
    }
}

pub(super) fn holds_case(path: &Path, problem: &Problem) -> bool {
    problem.cases.iter().any(|case| lies_in(case, path))
}

pub(super) fn lies_in(case: &Case, path: &Path) -> bool {
    case.input.starts_with(path) || case.answer.as_deref() == Some(path)
}
