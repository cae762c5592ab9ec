//! Turns the targets that the user typed into problems. Every command loads through here.
//!
//! [`resolve`] finds what each target means, and makes a [`Plan`]. Loading is left to [`own`] for
//! our layout, [`packages`] for packages, and [`tasks`] for contestants' folders.

mod entry;
mod own;
mod packages;
mod places;
mod resolve;
mod tasks;
mod touched;

use std::path::{Path, PathBuf};

use super::setup::Setup;
use crate::formats::contest::NewCases;
use crate::formats::{Repository, Solutions};
use crate::model::{Error, Notes, Problem, Result, Source, fail};
use crate::text;
pub use entry::Entry;
use own::Own;
pub use packages::{load_for_solution, package_around};

pub struct Loaded {
    /// The repository's root, or else the current folder.
    pub root: PathBuf,
    pub problems: Vec<Problem>,
    pub notes: Notes,
}

/// The problem of a command that works on exactly one. It may have no cases, and no solution.
pub struct One {
    pub root: PathBuf,
    pub problem: Problem,
    pub notes: Notes,
    pub new_cases: NewCases,
    /// What to tell a user who needs a solution, if there is none.
    no_solution: String,
}

impl One {
    /// The solution that was named, or else the main one.
    pub fn solution(&self) -> Result<&Source> {
        match self.problem.submissions.first().map(|first| &first.source) {
            Some(Ok(source)) => Ok(source),
            Some(Err(reason)) => fail!("{reason}"),
            None => fail!("{}", self.no_solution),
        }
    }
}

/// What is wrong with one problem is noted, and the rest are still loaded.
pub fn load(setup: &Setup, targets: &[String], solutions: Solutions) -> Result<Loaded> {
    Plan::new(setup, targets, solutions)?.load(setup, None)
}

pub fn load_one(setup: &Setup, target: &str, solutions: Solutions) -> Result<One> {
    if setup.library_checker.is_some() {
        return only_problem(load(setup, &[target.to_owned()], solutions)?, target);
    }
    let (plan, name) = plan_one(setup, target, solutions)?;
    match plan.entries.first() {
        Some(entry) => {
            Repository::check_tables_of([&*entry.settings])?;
            entry.load_one(setup, plan.root.clone(), solutions)
        }
        None => plan.repositories[0].load_one(setup, &name, solutions),
    }
}

fn only_problem(mut loaded: Loaded, target: &str) -> Result<One> {
    let target = text::name(target);
    let Some(problem) = loaded.problems.pop().filter(|_| loaded.problems.is_empty()) else {
        let mut causes = [loaded.notes.errors, loaded.notes.skipped].concat();
        causes.push(format!("`{target}` must mark exactly one problem"));
        fail!("{}", causes.join("\n"));
    };
    Ok(One {
        root: loaded.root,
        new_cases: packages::no_new_cases(&problem.name),
        no_solution: packages::no_solution(&problem.name),
        problem,
        notes: loaded.notes,
    })
}

/// What to type for the one problem that `target` names, and where a new case of it goes. In our
/// layout nothing is loaded, so a case can be added while the others are at fault.
pub fn place_for_cases(setup: &Setup, target: &str) -> Result<(String, NewCases)> {
    let (plan, name) = plan_one(setup, target, Solutions::None)?;
    if let Some(entry) = plan.entries.first() {
        let one = entry.load_one(setup, plan.root.clone(), Solutions::None)?;
        return Ok((text::path(entry.path()), one.new_cases));
    }
    let folder = plan.repositories[0].repository.cases_folder(&name);
    Ok((name, NewCases::Folder(folder)))
}

/// A plan with exactly one problem, and the name of that.
fn plan_one(setup: &Setup, target: &str, solutions: Solutions) -> Result<(Plan, String)> {
    let plan = Plan::new(setup, &[target.to_owned()], solutions)?;
    let names = plan.names()?;
    match &names[..] {
        [name] => Ok((plan, name.clone())),
        [] => fail!("`{}` holds no problem; name one", text::name(target)),
        _ => fail!(
            "`{}` means {} problems; name one of {}",
            text::name(target),
            names.len(),
            text::clipped(names.join(", ").as_bytes(), 300)
        ),
    }
}

/// What some targets mean, before any case is read.
pub struct Plan {
    pub root: PathBuf,
    solutions: Solutions,
    repositories: Vec<Own>,
    /// The problems that are not in our layout.
    pub entries: Vec<Entry>,
    /// The folders in which those were found.
    pub folders: Vec<PathBuf>,
    /// The files and folders in which to look for `PROBLEM` markers, if a checkout was given.
    marked: Vec<PathBuf>,
    /// What the search passed over.
    skipped: Vec<String>,
}

impl Plan {
    pub fn new(setup: &Setup, targets: &[String], solutions: Solutions) -> Result<Self> {
        resolve::plan(setup, targets, solutions)
    }

    /// Whether some of the problems are in our layout.
    pub fn has_repository(&self) -> bool {
        !self.repositories.is_empty()
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for own in &self.repositories {
            names.extend(own.names()?);
        }
        names.extend(self.entries.iter().map(|entry| entry.name.clone()));
        Ok(names)
    }

    /// Each problem's name, with the path of its solution or of its folder.
    pub fn solution_paths(&self) -> Result<Vec<(String, PathBuf)>> {
        let mut paths = Vec::new();
        for own in &self.repositories {
            paths.extend(own.solution_paths()?);
        }
        for entry in &self.entries {
            paths.push((entry.name.clone(), entry.path().to_owned()));
        }
        Ok(paths)
    }

    /// The problems that a change to `path` bears on, apart from what our layout's own rules say.
    pub fn touched_by(&self, path: &Path) -> Vec<String> {
        let mut names = Vec::new();
        for own in &self.repositories {
            names.extend(own.picked_at(path));
        }
        names.extend(touched::entries(&self.entries, path));
        names
    }

    /// With `only`, the other problems and their faults are left out.
    pub fn load(&self, setup: &Setup, only: Option<&[String]>) -> Result<Loaded> {
        let mut loaded = Loaded {
            root: self.root.clone(),
            problems: Vec::new(),
            notes: Notes::default(),
        };
        if let Some(checkout) = &setup.library_checker {
            packages::load_library(setup, checkout, &self.marked, &mut loaded)?;
        }
        for own in &self.repositories {
            own.load(setup, self.solutions, only, &mut loaded)?;
        }
        let mut entries: Vec<&Entry> = self.entries.iter().collect();
        match only {
            Some(names) => entries.retain(|entry| names.contains(&entry.name)),
            None => loaded.notes.skipped.extend_from_slice(&self.skipped),
        }
        Repository::check_tables_of(entries.iter().map(|entry| &*entry.settings))?;
        if entries.iter().any(|entry| entry.is_package()) {
            packages::check_flags(setup)?;
        }
        for entry in &entries {
            match entry.load(setup, self.solutions, &mut loaded.notes) {
                Ok(problem) => loaded.problems.extend(problem),
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) => loaded.notes.errors.push(error.to_string()),
            }
        }
        let has_skipped = !entries.is_empty()
            || (setup.library_checker.is_some() && !loaded.notes.skipped.is_empty());
        if has_skipped && loaded.problems.is_empty() && loaded.notes.errors.is_empty() {
            let error = "everything was skipped, so nothing was judged";
            loaded.notes.errors.push(error.to_owned());
        }
        Ok(loaded)
    }
}

fn add_notes(all: &mut Notes, more: Notes) {
    all.errors.extend(more.errors);
    all.warnings.extend(more.warnings);
    all.skipped.extend(more.skipped);
}
