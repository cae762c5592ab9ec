//! Puts one problem of a repository together: its settings, and its stored and generated cases.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Repository;
use crate::formats::Settings;
use crate::formats::cases::{self, Found};
use crate::fs::listing::list;
use crate::model::{Case, Home, Origin, Problem, Recipe, Result, fail};
use crate::text::{self, file_stem};

impl Repository {
    /// One problem with its settings and all its cases, but no submissions, and what else was
    /// found among the cases.
    pub fn problem(&self, name: &str, flags: &Settings) -> Result<(Problem, Found)> {
        let folder = self.cases_folder(name);
        let mut found = Found::default();
        if folder.is_dir() {
            found = cases::find(&folder)?;
        }
        let mut problem = self.config.problem(name, Some(name), flags)?;
        self.complete(&problem, &mut found)?;
        problem.cases = std::mem::take(&mut found.cases);
        cases::note_fixed_answers(&mut problem);
        problem.home = self.home(name);
        Ok((problem, found))
    }

    /// Adds what `runner.toml` says to the cases that were found in the problem's folder of cases:
    /// the generated ones, and the group of each.
    pub fn complete(&self, problem: &Problem, found: &mut Found) -> Result<()> {
        self.add_generated(problem, found)?;
        self.config.assign_groups(&problem.name, &mut found.cases);
        Ok(())
    }

    /// Files with a generated case's name are copies of it, and make no case of their own.
    fn add_generated(&self, problem: &Problem, found: &mut Found) -> Result<()> {
        let calls = self.config.generator_calls(&problem.name)?;
        if calls.is_empty() {
            return Ok(());
        }
        let answer = self.origin_of_answers(problem)?;
        let folder = self.cases_folder(&problem.name);
        found.faults.retain(|(name, _)| !calls.contains_key(name));
        let copies = found
            .cases
            .extract_if(.., |case| calls.contains_key(&case.name));
        let mut copies: HashMap<String, Case> =
            copies.map(|case| (case.name.clone(), case)).collect();

        for (name, call) in calls {
            let mut case = copies.remove(&name).unwrap_or_else(|| Case {
                input: folder.join(format!("{name}.in")),
                ..Case::default()
            });
            let usual_answer = || folder.join(format!("{name}.out"));
            case.answer.get_or_insert_with(usual_answer);
            case.name = name;
            case.recipe = Some(Arc::new(Recipe {
                input: Origin::Generator(call),
                answer: answer.clone(),
                input_sha256: None,
                answer_sha256: None,
            }));
            found.extras.attach_to(&mut case)?;
            found.cases.push(case);
        }
        let cases = &mut found.cases;
        cases.sort_by(|a, b| text::natural_order(&a.name, &b.name));
        Ok(())
    }

    /// With no reference named, the solution is its own.
    fn origin_of_answers(&self, problem: &Problem) -> Result<Origin> {
        let name = &problem.name;
        let check = &problem.check;
        if check.interactor.is_some() && check.checkers.is_empty() {
            return Ok(Origin::Absent);
        }
        if let Some(reference) = &problem.reference {
            return Ok(Origin::Solution(reference.clone()));
        }
        if let Some(solution) = self.solution(name)?
            && let Ok(source) = solution.source
        {
            return Ok(Origin::Solution(source));
        }
        if check.needs_answer() {
            fail!(
                "nothing writes the answers of {name}'s generated cases; set `reference` under [problems.{name}]"
            );
        }
        Ok(Origin::Absent)
    }

    fn home(&self, problem: &str) -> Home {
        let folder = self.problem_folder(problem);
        Home {
            statement: statement_in(&folder),
            cases: Some(self.cases_folder(problem)),
            folder,
            ..Home::default()
        }
    }
}

/// The files `statement.*`, and those in a folder `statement/`.
fn statement_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = list(folder).unwrap_or_default();
    // The first dot counts, since a name may hold a language, as `statement.en.md` does.
    let is_statement = |path: &PathBuf| {
        let stem = file_stem(path).to_lowercase();
        stem == "statement" || stem.starts_with("statement.")
    };
    files.retain(is_statement);
    let folders: Vec<PathBuf> = files.extract_if(.., |path| path.is_dir()).collect();
    for folder in folders {
        files.extend(list(&folder).unwrap_or_default());
    }
    files.retain(|path| path.is_file());
    files
}
