//! Loads the problems of a repository that some filters select.

use std::path::Path;

use super::Repository;
use crate::formats::{Config, Filters, Settings, cases, source_at, submissions};
use crate::fs::file;
use crate::fs::listing::list_with_hidden;
use crate::model::{Notes, Problem, Result, Submission, fail};
use crate::text::{self, file_name, suggestion};

/// Which of a problem's programs become its submissions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Solutions {
    None,
    Main,
    /// The main one, and those in `submissions/`.
    All,
}

impl Repository {
    /// What is wrong with one problem is noted, and the rest are still loaded.
    pub fn load(
        &self,
        typed: &[String],
        flags: &Settings,
        solutions: Solutions,
    ) -> Result<(Vec<Problem>, Notes)> {
        let names = &self.index()?.names;
        if names.is_empty() {
            fail!(
                "there are no problems and no cases in {}; add cases/<problem>/1.in and 1.out, start a repository with `runner init`, or grade one file with `runner test`",
                text::name(&self.root)
            );
        }
        self.check_tables()?;
        let filters = Filters::new(typed, names)?;
        let mut problems = Vec::new();
        let mut notes = Notes::default();
        for name in names.iter().filter(|name| filters.selects_problem(name)) {
            if self.config.skips(name) && !filters.names(name) {
                notes.skipped.push(format!("{name} has `skip = true`"));
                continue;
            }
            match self.load_one(name, flags, solutions, &filters, &mut notes) {
                Ok(problem) => problems.extend(problem),
                Err(error) => notes.errors.push(error.to_string()),
            }
        }
        notes.errors.extend(filters.unmatched());
        if typed.is_empty() {
            notes.errors.extend(self.stray_case()?);
        }
        Ok((problems, notes))
    }

    /// There is none if the filters leave it no case.
    fn load_one(
        &self,
        name: &str,
        flags: &Settings,
        solutions: Solutions,
        filters: &Filters,
        notes: &mut Notes,
    ) -> Result<Option<Problem>> {
        let (mut problem, found) = self.problem(name, flags)?;
        notes.errors.extend(self.stray_settings(name));
        notes.warnings.extend(found.warning());
        for (case, fault) in found.faults {
            if filters.selects(name, &case) {
                notes.errors.push(fault);
            }
        }
        if problem.cases.is_empty() {
            fail!(
                "{name} has no cases; add cases/{name}/1.in and 1.out, or set `skip = true` under [problems.{name}]"
            );
        }
        self.config.check_group_names(name, &problem.cases)?;
        problem.retain_cases(|case| filters.selects(name, &case.name));
        if problem.cases.is_empty() {
            return Ok(None);
        }
        if solutions == Solutions::None {
            return Ok(Some(problem));
        }
        problem.submissions.extend(self.solution(name)?);
        if solutions == Solutions::All {
            let further = self.further_submissions(name, notes)?;
            problem.submissions.extend(further);
        }
        if problem.submissions.is_empty() {
            fail!("{}", Self::no_solution(name));
        }
        Ok(Some(problem))
    }

    fn further_submissions(&self, problem: &str, notes: &mut Notes) -> Result<Vec<Submission>> {
        let mut found = Vec::new();
        let mut paths = Vec::new();
        let root = self.problem_folder(problem).join("submissions");
        let languages = &self.config.languages;
        for folder in submissions::programs_in(&root, languages)? {
            let name = file_name(&folder);
            let expectation = submissions::expectation(&name).filter(|_| folder.is_dir());
            let Some(expectation) = expectation else {
                if folder.is_dir() || languages.of(&folder).is_some() {
                    notes.errors.push(format!(
                        "{} is not one of the folders {}{}",
                        self.name_of(&folder),
                        submissions::FOLDERS.join(", "),
                        suggestion(&name, submissions::FOLDERS)
                    ));
                }
                continue;
            };
            for path in submissions::programs_in(&folder, languages)? {
                paths.push(format!("{name}/{}", file_name(&path)));
                found.push(Submission {
                    expectation: expectation.clone(),
                    ..Submission::solution(self.name_of(&path), source_at(path))
                });
            }
        }
        let expected = self.config.expected(problem, &paths)?;
        for (submission, rules) in found.iter_mut().zip(expected) {
            submission.expectation.rules.extend(rules);
        }
        Ok(found)
    }

    /// An error for a `runner.toml` among a problem's files, which would seem to apply to it.
    fn stray_settings(&self, problem: &str) -> Option<String> {
        let own = [self.problem_folder(problem), self.cases_folder(problem)];
        let folders = own.iter().flat_map(|folder| folder.ancestors().take(2));
        let mut files = folders.map(|folder| folder.join(Config::FILE));
        let stray = files.find(|path| file::exists(path))?;
        Some(format!(
            "{} is not read; move its settings to [problems.{problem}] in the root's runner.toml",
            self.name_of(&stray)
        ))
    }

    /// An error for the first case file that lies directly in `cases/`.
    fn stray_case(&self) -> Result<Option<String>> {
        for path in list_with_hidden(&self.root.join("cases"), Path::is_file)? {
            if path.is_file() && cases::holds_any(&path) {
                let name = self.name_of(&path);
                let error = format!("{name} belongs to no problem; move it to cases/<problem>/");
                return Ok(Some(error));
            }
        }
        Ok(None)
    }
}
