//! Loads what the targets name in a repository of our own layout.
//!
//! Most targets become filters, such as `knights/sample/*`, which the repository applies itself. A
//! target that is the path of some other program than a problem's main solution is a [`Pick`]: the
//! problem is loaded with that program in the solution's place.

use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use crate::formats::{Filters, LoadOptions, Repository, Solutions, source_at};
use crate::model::{Expectation, Notes, Problem, Result, Source, Submission, fail};
use crate::session::setup::Setup;
use crate::text;

/// A repository, and what all the targets that lead to it ask for.
pub struct RepositoryPart {
    pub repository: Arc<Repository>,
    /// Whether every problem is asked for, whatever the filters are.
    pub is_whole: bool,
    pub filters: Vec<String>,
    /// The places in `filters` of those that were the path of a main solution's own file.
    main_files: Vec<usize>,
    picks: Vec<Pick>,
}

/// Programs that were named in place of a problem's main solution.
struct Pick {
    problem: String,
    path: PathBuf,
    /// The filter for the problem and its cases.
    filter: String,
}

impl RepositoryPart {
    pub fn new(repository: Arc<Repository>) -> Self {
        Self {
            repository,
            is_whole: false,
            filters: Vec::new(),
            main_files: Vec::new(),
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
            return Ok(());
        }
        let main = self.main_path(&problem);
        if path.is_file() && main.is_some_and(|main| path.starts_with(main)) {
            self.main_files.push(self.filters.len());
        }
        self.filters.push(filter);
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
        options: LoadOptions<'_>,
        notes: &mut Notes,
    ) -> Result<Vec<Problem>> {
        let repository = &self.repository;
        let mut problems = Vec::new();
        if self.is_whole {
            problems = repository.load_with(&[], &setup.settings, options, notes)?;
        } else if !self.filters.is_empty() {
            problems = repository.load_with(&self.filters, &setup.settings, options, notes)?;
            self.keep_named_solutions(&mut problems)?;
        }
        for pick in &self.picks {
            if !options.includes(&pick.problem) {
                continue;
            }
            let Some(picked) = self.load_pick(setup, pick, options, notes)? else {
                continue;
            };
            match problems.iter_mut().find(|known| known.name == picked.name) {
                Some(known) => join(known, picked),
                None => problems.push(picked),
            }
        }
        for problem in &mut problems {
            if options.solutions == Solutions::Main && problem.rerun.is_none() {
                let target = self.target(setup, &problem.name);
                problem.rerun = Some(setup.rerun_in_repository(&target));
            }
        }
        Ok(problems)
    }

    /// A problem that was named only by its main solution's file loses its other submissions.
    fn keep_named_solutions(&self, problems: &mut [Problem]) -> Result<()> {
        if self.main_files.is_empty() {
            return Ok(());
        }
        let mut others = self.filters.clone();
        for &index in self.main_files.iter().rev() {
            others.remove(index);
        }
        let filters = Filters::new(&others, &self.repository.problem_names()?)?;
        for problem in problems {
            if others.is_empty() || !filters.selects_problem(&problem.name) {
                let main = self.main_path(&problem.name);
                let is_main = |source: &Source| Some(source.path()) == main.as_deref();
                let submissions = &mut problem.submissions;
                submissions.retain(|one| one.source.as_ref().is_ok_and(is_main));
            }
        }
        Ok(())
    }

    /// What to type for `problem` in the current folder.
    fn target(&self, setup: &Setup, problem: &str) -> String {
        if Repository::root_around(&setup.folder) == self.repository.root {
            return problem.to_owned();
        }
        text::path(&self.repository.cases_folder(problem))
    }

    fn load_pick(
        &self,
        setup: &Setup,
        pick: &Pick,
        options: LoadOptions<'_>,
        notes: &mut Notes,
    ) -> Result<Option<Problem>> {
        let repository = &self.repository;
        let solutions = options.solutions;
        let folder = repository.problem_folder(&pick.problem);
        let mut needed = LoadOptions {
            allows_unfinished: options.allows_unfinished,
            ..LoadOptions::of(Solutions::None)
        };
        if pick.path.starts_with(folder.join("submissions")) {
            needed.solutions = Solutions::All;
        }
        let filter = slice::from_ref(&pick.filter);
        let mut loaded = repository.load_with(filter, &setup.settings, needed, notes)?;
        let Some(mut problem) = loaded.pop() else {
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
}

/// Adds to `known` what another target asks of the same problem.
fn join(known: &mut Problem, picked: Problem) {
    for submission in picked.submissions {
        let is_same = |other: &Submission| other.name == submission.name;
        if !known.submissions.iter().any(is_same) {
            known.submissions.push(submission);
        }
    }
    if picked.cases.len() > known.cases.len() {
        known.cases = picked.cases;
    }
    // One command can no longer stand for all of its solutions.
    known.rerun = None;
}
