//! One solution and a folder of cases, with no repository needed.

use std::path::{Path, PathBuf};

use super::{Filters, Repository, Settings, cases, file_name, file_stem};
use crate::model::{Notes, Problem, Result, Submission, fail};
use crate::text;

/// Where the cases of `solution` usually are. The last resort is its own folder.
pub fn usual_cases(repository: &Repository, solution: &Path, current: &Path) -> PathBuf {
    let beside = solution.parent().unwrap_or(current);
    let problem = solution
        .strip_prefix(repository.root.join("problems"))
        .ok()
        .and_then(|rest| rest.iter().next());
    let own = repository.cases_folder(&file_stem(problem.map_or(solution, Path::new)));
    let usual = [beside, current].into_iter().flat_map(|folder| {
        ["tests", "test", "cases", "testcases", "samples"].map(|name| folder.join(name))
    });
    [own]
        .into_iter()
        .chain(usual)
        .find(|folder| folder.is_dir())
        .unwrap_or(beside.to_owned())
}

/// Both paths are absolute. If the folder is one of `repository`'s, that problem's settings apply.
pub fn load(
    repository: &Repository,
    solution: &Path,
    folder: &Path,
    patterns: &[String],
    flags: &Settings,
) -> Result<(Problem, Notes)> {
    if !solution.exists() {
        fail!(
            "there is no solution {}; name a source file, an executable or a crate's folder",
            text::path(solution)
        );
    }
    if !folder.is_dir() {
        fail!(
            "{} is not a folder; name the folder of cases, and pick single cases with --case",
            text::path(folder)
        );
    }
    // As it was typed, or else through links: either may be what leads into `cases/`.
    let (real, all) = (
        folder.canonicalize().unwrap_or_default(),
        repository.root.join("cases"),
    );
    let as_typed = folder
        .strip_prefix(&all)
        .ok()
        .filter(|rest| !rest.iter().any(|part| part == ".."));
    let inside = as_typed.or(real
        .strip_prefix(all.canonicalize().unwrap_or_default())
        .ok()
        .filter(|_| all.is_dir()));
    let table = inside.and_then(|rest| rest.iter().next()).map(text::name);
    if table.is_some() {
        repository
            .config
            .check_problem_names(&repository.problem_names()?)?;
    }
    let name = table.clone().unwrap_or_else(|| {
        if solution.is_dir() {
            file_name(solution)
        } else {
            file_stem(solution)
        }
    });
    let mut problem = repository.config.problem(&name, table.as_deref(), flags)?;
    if inside.is_some_and(|rest| rest.iter().count() > 1) {
        // Seen from a sub-folder, the cases have other names than the groups know.
        problem.scoring = Default::default();
        problem.subtasks.clear();
    }
    let (found, filters) = (
        cases::find_in_any_layout(folder, &text::path(folder))?,
        Filters::of_cases(patterns),
    );
    if found.cases.is_empty() && found.faults.is_empty() {
        fail!(
            "there are no cases in {}; a case is a pair of files such as 1.in and 1.out",
            text::path(folder)
        );
    }
    if inside.is_some_and(|rest| rest.iter().count() == 1) {
        repository.config.check_group_names(&name, &found.cases)?;
    }
    let warnings = found.warning().into_iter().collect();
    problem.cases = found
        .cases
        .into_iter()
        .filter(|case| filters.selects(&name, &case.name))
        .collect();
    problem.submissions = vec![Submission::solution(
        text::path(solution),
        super::source_at(solution.to_owned()),
    )];
    let mut errors: Vec<String> = found
        .faults
        .into_iter()
        .filter(|(case, _)| filters.selects(&name, case))
        .map(|(_, fault)| fault)
        .collect();
    errors.extend(filters.unmatched());
    Ok((
        problem,
        Notes {
            errors,
            warnings,
            ..Notes::default()
        },
    ))
}
