//! A user's repository: `runner.toml`, `cases/` and `problems/`.

use std::path::{Path, PathBuf};

use super::{
    Config, Filters, Settings, cases, file_name, file_stem, filter, layout, list, suggestion,
};
use crate::model::{Expectation, Languages, Notes, Problem, Result, Source, Submission, fail};
use crate::text;

pub struct Repository {
    pub root: PathBuf,
    pub config: Config,
}

/// Whose solutions the problems are loaded for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Run,
    /// Also those in `submissions/`.
    Verify,
    /// None: the students' come later.
    Grade,
}

impl Repository {
    /// The one around `folder`; with none, `folder` itself is the root.
    pub fn find(folder: &Path) -> Result<Self> {
        Self::at(Self::root_around(folder))
    }

    /// Where [`Self::find`] looks, whatever state the settings are in.
    pub fn root_around(folder: &Path) -> &Path {
        let is_root = |folder: &&Path| {
            folder.join(Config::FILE).symlink_metadata().is_ok()
                || (folder.join("cases").is_dir() && folder.join("problems").is_dir())
        };
        folder.ancestors().find(is_root).unwrap_or(folder)
    }

    pub fn at(root: &Path) -> Result<Self> {
        Ok(Self {
            root: root.to_owned(),
            config: Config::load(root)?,
        })
    }

    pub fn cases_folder(&self, problem: &str) -> PathBuf {
        entry_named(&self.root.join("cases"), problem)
    }

    pub fn problem_folder(&self, problem: &str) -> PathBuf {
        entry_named(&self.root.join("problems"), problem)
    }

    /// A path from the root, as reports name it.
    fn name_of(&self, path: &Path) -> String {
        text::name(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// Whatever has a folder of cases or a solution, in natural order.
    pub fn problem_names(&self) -> Result<Vec<String>> {
        let mut paths = list(&self.root.join("cases"))?;
        paths.retain(|path| path.is_dir());
        let mut names: Vec<String> = paths.iter().map(|path| file_name(path)).collect();
        for path in list(&self.root.join("problems"))? {
            // One that cannot be read gets its error later, when the others can still be graded.
            let has_solution =
                || !solutions_in(&path, &self.config.languages).is_ok_and(|found| found.is_empty());
            if path.is_dir() && (path.join("submissions").is_dir() || has_solution()) {
                names.push(file_name(&path));
            } else if path.is_file() && self.config.languages.of(&path).is_some() {
                names.push(file_stem(&path));
            }
        }
        names.sort_by(|a, b| text::natural_order(a, b));
        names.dedup();
        Ok(names)
    }

    /// The name as it is on disk, given as the user typed it.
    pub fn existing_problem(&self, typed: &str) -> Result<String> {
        let (names, typed) = (
            self.problem_names()?,
            text::name(typed.trim_end_matches('/')),
        );
        if !names.contains(&typed) {
            fail!("{}", filter::no_such_problem(&typed, &names));
        }
        Ok(typed)
    }

    pub fn solution(&self, problem: &str) -> Result<Option<Submission>> {
        let mut found = solutions_in(&self.problem_folder(problem), &self.config.languages)?;
        found.extend(sources_named(
            &self.root.join("problems"),
            &self.config.languages,
            |stem| stem == problem,
        )?);
        if let [one, other, ..] = &found[..] {
            fail!(
                "{problem} has two solutions, {} and {}; remove one, or move it to submissions/accepted/",
                self.name_of(one.path()),
                self.name_of(other.path())
            );
        }
        Ok(found
            .pop()
            .map(|source| Submission::solution(self.name_of(source.path()), source)))
    }

    pub fn no_solution(problem: &str) -> String {
        format!(
            "{problem} has no solution; add problems/{problem}/Cargo.toml, problems/{problem}/main.<ext> or problems/{problem}.<ext>"
        )
    }

    fn further_submissions(&self, problem: &str, notes: &mut Notes) -> Result<Vec<Submission>> {
        let mut submissions = Vec::new();
        for folder in list(&self.problem_folder(problem).join("submissions"))? {
            let name = file_name(&folder);
            let Some(expectation) = Expectation::of_folder(&name).filter(|_| folder.is_dir())
            else {
                if folder.is_dir() || self.config.languages.of(&folder).is_some() {
                    let (known, nearest) = (
                        Expectation::FOLDERS.join(", "),
                        suggestion(&name, Expectation::FOLDERS),
                    );
                    notes.errors.push(format!(
                        "{} is not one of the folders {known}{nearest}",
                        self.name_of(&folder)
                    ));
                }
                continue;
            };
            for path in list(&folder)?
                .into_iter()
                .filter(|path| !super::kattis::is_prose_or_header(path))
            {
                let solution = Submission::solution(self.name_of(&path), Source::at(path));
                submissions.push(Submission {
                    expectation: expectation.clone(),
                    ..solution
                });
            }
        }
        Ok(submissions)
    }

    /// One problem with its settings and all its cases, which may be none, but no submissions;
    /// and what else was found among the cases.
    pub fn problem(&self, name: &str, flags: &Settings) -> Result<(Problem, cases::Found)> {
        let folder = self.cases_folder(name);
        let mut found = if folder.is_dir() {
            cases::find(&folder)?
        } else {
            cases::Found::default()
        };
        let cases = std::mem::take(&mut found.cases);
        Ok((
            Problem {
                cases,
                ..self.config.problem(name, Some(name), flags)?
            },
            found,
        ))
    }

    /// The selected problems. What is wrong with one is noted, and the rest are still loaded.
    pub fn load(
        &self,
        typed: &[String],
        flags: &Settings,
        purpose: Purpose,
    ) -> Result<(Vec<Problem>, Notes)> {
        let names = self.problem_names()?;
        if names.is_empty() {
            fail!(
                "there are no problems and no cases in {}; add cases/<problem>/1.in and 1.out, start a repository with `runner init`, or grade one file with `runner test`",
                text::name(&self.root)
            );
        }
        self.config.check_problem_names(&names)?;
        let (filters, mut problems, mut notes) =
            (Filters::new(typed, &names)?, Vec::new(), Notes::default());
        for name in names.iter().filter(|name| filters.selects_problem(name)) {
            if self.config.skips(name) && !filters.names(name) {
                notes.skipped.push(format!("{name} has `skip = true`"));
                continue;
            }
            match self.load_one(name, flags, purpose, &filters, &mut notes) {
                Ok(problem) => problems.extend(problem),
                Err(error) => notes.errors.push(error.to_string()),
            }
        }
        notes.errors.extend(filters.unmatched());
        if typed.is_empty() {
            let strays = list(&self.root.join("cases"))?
                .into_iter()
                .filter(|path| path.is_file() && layout::plain(&file_name(path)).is_some());
            notes.errors.extend(strays.take(1).map(|path| {
                format!(
                    "{} belongs to no problem; move it to cases/<problem>/",
                    self.name_of(&path)
                )
            }));
        }
        Ok((problems, notes))
    }

    fn load_one(
        &self,
        name: &str,
        flags: &Settings,
        purpose: Purpose,
        filters: &Filters,
        notes: &mut Notes,
    ) -> Result<Option<Problem>> {
        let (mut problem, found) = self.problem(name, flags)?;
        notes.warnings.extend(found.warning());
        let faults = found
            .faults
            .into_iter()
            .filter(|(case, _)| filters.selects(name, case));
        notes.errors.extend(faults.map(|(_, fault)| fault));
        if problem.cases.is_empty() {
            fail!(
                "{name} has no cases; add cases/{name}/1.in and 1.out, or set `skip = true` under [problems.{name}]"
            );
        }
        self.config.check_group_names(name, &problem.cases)?;
        problem
            .cases
            .retain(|case| filters.selects(name, &case.name));
        if purpose != Purpose::Grade && !problem.cases.is_empty() {
            problem.submissions.extend(self.solution(name)?);
            if purpose == Purpose::Verify {
                problem
                    .submissions
                    .extend(self.further_submissions(name, notes)?);
            }
            if problem.submissions.is_empty() {
                fail!("{}", Self::no_solution(name));
            }
        }
        Ok(Some(problem).filter(|problem| !problem.cases.is_empty()))
    }
}

fn sources_named(
    folder: &Path,
    languages: &Languages,
    is_named: impl Fn(&str) -> bool,
) -> Result<Vec<Source>> {
    let files = if folder.is_dir() {
        list(folder)?
    } else {
        Vec::new()
    };
    let is_source = |path: &PathBuf| {
        is_named(&file_stem(path)) && languages.of(path).is_some() && path.is_file()
    };
    Ok(files
        .into_iter()
        .filter(is_source)
        .map(Source::File)
        .collect())
}

/// The solutions in a problem's own folder.
pub fn solutions_in(folder: &Path, languages: &Languages) -> Result<Vec<Source>> {
    if folder.join("Cargo.toml").is_file() {
        return Ok(vec![Source::Cargo(folder.to_owned())]);
    }
    sources_named(folder, languages, |stem| stem.eq_ignore_ascii_case("main"))
}

/// A name is kept as visible text, which is not the file's own if that needed an escape.
fn entry_named(folder: &Path, name: &str) -> PathBuf {
    let entries = if name.contains('\\') {
        list(folder).unwrap_or_default()
    } else {
        Vec::new()
    };
    entries
        .into_iter()
        .find(|path| file_name(path) == name)
        .unwrap_or_else(|| folder.join(name))
}
