//! Loads what the targets name in a repository of our own layout.

use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use super::{Loaded, One, add_notes};
use crate::formats::contest::NewCases;
use crate::formats::{Filters, Repository, Solutions, source_at};
use crate::model::{Expectation, Notes, Problem, Result, Submission, fail};
use crate::session::setup::Setup;
use crate::text;

pub struct Own {
    pub repository: Arc<Repository>,
    pub is_whole: bool,
    pub filters: Vec<String>,
    picks: Vec<Pick>,
}

/// Programs that were named in place of a problem's main solution.
struct Pick {
    problem: String,
    path: PathBuf,
    /// The filter for the problem and its cases.
    filter: String,
}

impl Own {
    pub fn new(repository: Arc<Repository>) -> Self {
        Self {
            repository,
            is_whole: false,
            filters: Vec::new(),
            picks: Vec::new(),
        }
    }

    /// Adds a path that lies in `problems/` or in `cases/`, with any filter on cases after it.
    pub fn add_path(&mut self, path: &Path, cases: Option<&str>) -> Result<()> {
        let repository = &self.repository;
        let relative = text::name(path.strip_prefix(&repository.root).unwrap_or(path));
        if !relative.contains('/') {
            self.is_whole = true;
            return Ok(());
        }
        let mut filter = Filters::plain_form(&relative, &repository.problem_names()?)?;
        let problem = filter.split('/').next().unwrap_or_default().to_owned();
        if let Some(cases) = cases {
            filter = format!("{filter}/{cases}");
        }
        if self.is_other_program(&problem, path) {
            let path = path.to_owned();
            self.picks.push(Pick {
                problem,
                path,
                filter,
            });
        } else {
            self.filters.push(filter);
        }
        Ok(())
    }

    fn is_other_program(&self, problem: &str, path: &Path) -> bool {
        let folder = self.repository.problem_folder(problem);
        if path.starts_with(folder.join("submissions")) {
            return true;
        }
        let is_source = path.is_file() && self.repository.config.languages.of(path).is_some();
        let is_beside_main = path.parent() == Some(&folder) && !path.ends_with("build.rs");
        let is_loose = path.parent() == folder.parent();
        is_source
            && (is_beside_main || is_loose)
            && self.main_path(problem).as_deref() != Some(path)
    }

    fn main_path(&self, problem: &str) -> Option<PathBuf> {
        let main = self.repository.solution(problem).ok()??;
        Some(main.source.ok()?.path().to_owned())
    }

    /// The filters as the repository takes them, unless only picks were made.
    fn plain_filters(&self) -> Option<&[String]> {
        if self.is_whole {
            return Some(&[]);
        }
        Some(&self.filters[..]).filter(|filters| !filters.is_empty())
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let mut names = self.repository.problem_names()?;
        let filters = Filters::new(&self.filters, &names)?;
        names.retain(|name| {
            let is_selected =
                self.is_whole || (!self.filters.is_empty() && filters.selects_problem(name));
            let is_picked = self.picks.iter().any(|pick| pick.problem == *name);
            is_picked || filters.names(name) || (is_selected && !self.repository.config.skips(name))
        });
        Ok(names)
    }

    /// The problems for which a program at `path` was named.
    pub fn picked_at(&self, path: &Path) -> impl Iterator<Item = String> {
        let picks = self
            .picks
            .iter()
            .filter(move |pick| path.starts_with(&pick.path));
        picks.map(|pick| pick.problem.clone())
    }

    pub fn solution_paths(&self) -> Result<Vec<(String, PathBuf)>> {
        let with_path = |name: String| self.main_path(&name).map(|path| (name, path));
        Ok(self.names()?.into_iter().filter_map(with_path).collect())
    }

    pub fn load(
        &self,
        setup: &Setup,
        solutions: Solutions,
        only: Option<&[String]>,
        loaded: &mut Loaded,
    ) -> Result<()> {
        let mut problems = Vec::new();
        if let Some(filters) = self.plain_filters() {
            problems = self.load_filtered(setup, filters, solutions, only, &mut loaded.notes)?;
        }
        for pick in &self.picks {
            if only.is_some_and(|names| !names.contains(&pick.problem)) {
                continue;
            }
            let Some(picked) = self.load_pick(setup, pick, solutions, &mut loaded.notes)? else {
                continue;
            };
            match problems.iter_mut().find(|known| known.name == picked.name) {
                Some(known) => join(known, picked),
                None => problems.push(picked),
            }
        }
        for problem in &mut problems {
            self.finish(setup, problem, solutions);
        }
        loaded.problems.extend(problems);
        Ok(())
    }

    fn load_filtered(
        &self,
        setup: &Setup,
        typed: &[String],
        solutions: Solutions,
        only: Option<&[String]>,
        all_notes: &mut Notes,
    ) -> Result<Vec<Problem>> {
        let repository = &self.repository;
        let Some(only) = only else {
            let (problems, notes) = repository.load(typed, &setup.settings, solutions)?;
            add_notes(all_notes, notes);
            return Ok(problems);
        };
        let mut names = repository.problem_names()?;
        let filters = Filters::new(typed, &names)?;
        names.retain(|name| only.contains(name) && filters.selects_problem(name));
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let (mut problems, notes) = repository.load(&names, &setup.settings, solutions)?;
        add_notes(all_notes, notes);
        for problem in &mut problems {
            let name = problem.name.clone();
            problem.retain_cases(|case| filters.selects(&name, &case.name));
        }
        problems.retain(|problem| names.contains(&problem.name) && !problem.cases.is_empty());
        Ok(problems)
    }

    fn load_pick(
        &self,
        setup: &Setup,
        pick: &Pick,
        solutions: Solutions,
        notes: &mut Notes,
    ) -> Result<Option<Problem>> {
        let submissions = self
            .repository
            .problem_folder(&pick.problem)
            .join("submissions");
        let needed = if pick.path.starts_with(submissions) {
            Solutions::All
        } else {
            Solutions::None
        };
        let filter = slice::from_ref(&pick.filter);
        let Some(mut problem) = self
            .load_filtered(setup, filter, needed, None, notes)?
            .pop()
        else {
            return Ok(None);
        };
        let is_meant = |own: &Path| own.starts_with(&pick.path) || pick.path.starts_with(own);
        problem.submissions.retain(|one| {
            // The folder of a crate holds `submissions/`, but none of those is a part of it.
            one.source.as_ref().is_ok_and(|source| {
                is_meant(source.path())
                    && Some(source.path()) != self.main_path(&pick.problem).as_deref()
            })
        });
        if problem.submissions.is_empty() {
            problem.submissions.push(self.program_at(&pick.path)?);
        }
        if solutions != Solutions::All {
            for submission in &mut problem.submissions {
                submission.expectation = Expectation::accepted();
            }
        }
        if solutions == Solutions::None {
            problem.submissions.clear();
        }
        if solutions == Solutions::Main {
            problem.rerun = Some(setup.rerun_in_repository(&text::path(&pick.path)));
        }
        Ok(Some(problem))
    }

    fn program_at(&self, path: &Path) -> Result<Submission> {
        if self.repository.config.languages.of(path).is_none() {
            fail!("{} holds no submission; name a program", text::path(path));
        }
        let name = text::name(path.strip_prefix(&self.repository.root).unwrap_or(path));
        Ok(Submission::solution(name, source_at(path.to_owned())))
    }

    pub fn load_one(&self, setup: &Setup, name: &str, solutions: Solutions) -> Result<One> {
        let repository = &self.repository;
        let (mut problem, found) = repository.problem(name, &setup.settings)?;
        let mut loaded = Loaded {
            root: repository.root.clone(),
            problems: Vec::new(),
            notes: Notes::default(),
        };
        let main = match self.picks.first() {
            _ if solutions == Solutions::None => None,
            Some(pick) => self.program_at(&pick.path).ok(),
            None => repository.solution(name)?,
        };
        if problem.cases.is_empty() {
            loaded.notes.warnings.extend(found.warning());
            loaded
                .notes
                .errors
                .extend(found.faults.into_iter().map(|(_, fault)| fault));
            problem.submissions.extend(main);
            self.finish(setup, &mut problem, solutions);
        } else {
            let has_none = solutions == Solutions::Main && main.is_none() && self.picks.is_empty();
            let available = if has_none { Solutions::None } else { solutions };
            self.load(setup, available, None, &mut loaded)?;
            match loaded.problems.pop() {
                Some(whole) => problem = whole,
                None => fail!("{}", loaded.notes.errors.join("\n")),
            }
        }
        Ok(One {
            root: loaded.root,
            problem,
            notes: loaded.notes,
            new_cases: NewCases::Folder(repository.cases_folder(name)),
            no_solution: Repository::no_solution(name),
        })
    }

    fn finish(&self, setup: &Setup, problem: &mut Problem, solutions: Solutions) {
        let repository = &self.repository;
        let cases = repository.cases_folder(&problem.name);
        problem.home.folder = repository.problem_folder(&problem.name);
        if solutions == Solutions::Main && problem.rerun.is_none() {
            let mut target = problem.name.clone();
            if Repository::root_around(&setup.folder) != repository.root {
                target = text::path(&cases);
            }
            problem.rerun = Some(setup.rerun_in_repository(&target));
        }
        problem.home.cases = Some(cases);
    }
}

/// Adds to `known` what another target asks of the same problem.
fn join(known: &mut Problem, picked: Problem) {
    for submission in picked.submissions {
        if known
            .submissions
            .iter()
            .all(|other| other.name != submission.name)
        {
            known.submissions.push(submission);
        }
    }
    if picked.cases.len() > known.cases.len() {
        known.cases = picked.cases;
    }
    // One command can no longer stand for all of its solutions.
    known.rerun = None;
}
