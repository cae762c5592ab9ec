//! One solution and a folder of cases, with no repository needed.
//!
//! The cases may be in any layout that [`cases`] knows, or in the file of a contestant's tool. The
//! settings are those of the nearest `runner.toml`, so a file gets the same verdict from `test` as it
//! would as its problem's solution.

use std::path::{Path, PathBuf};

use super::contest::{self, Store, Task};
use super::{Filters, Repository, Settings, cases, find_spec, source_at, without_parent_steps};
use crate::exec::system::RealPath;
use crate::model::{FilePairs, Notes, Problem, Result, Submission, fail};
use crate::text::{self, file_name, file_stem};

/// The repository, or the folder with settings, that `solution` is judged in. The current folder
/// has no say, so that the verdict is the same from anywhere.
pub fn repository_for(solution: &Path, cases: Option<&Path>) -> Result<Repository> {
    let solution = without_parent_steps(solution);
    let cases = cases.map(without_parent_steps);
    let of_cases = cases.as_deref().and_then(Repository::nearest_root);
    let root = of_cases
        .filter(|root| Repository::is_at(root))
        .or(Repository::nearest_root(&solution))
        .or(of_cases);
    Repository::at(root.or(solution.parent()).unwrap_or(&solution))
}

/// Where the cases of `solution` usually are. The last resort is its own folder.
pub fn usual_cases(repository: &Repository, solution: &Path, current: &Path) -> PathBuf {
    let beside = solution.parent().unwrap_or(current);
    let resolved = without_parent_steps(solution);
    let problem = resolved
        .strip_prefix(repository.root.join("problems"))
        .ok()
        .and_then(|rest| rest.iter().next());
    let own = repository.cases_folder(&file_stem(problem.map_or(solution, Path::new)));
    if own.is_dir() {
        return own;
    }
    let mut usual = [beside, current].into_iter().flat_map(|folder| {
        ["tests", "test", "cases", "testcases", "samples"].map(|name| folder.join(name))
    });
    let usual = usual.find(|folder| folder.is_dir());
    // Cases that a contestant's tool keeps for this very source come before a shared folder.
    let tasks = contest::around(solution).unwrap_or_default();
    let is_its_own = |task: &Task| usual.is_none() || task.store.path().parent() != Some(beside);
    match tasks.into_iter().find(Task::has_cases).filter(is_its_own) {
        Some(task) => task.store.path().to_owned(),
        None => usual.unwrap_or(beside.to_owned()),
    }
}

/// Both paths are absolute. If the folder is one of `repository`'s, that problem's settings apply.
pub fn load(
    repository: &Repository,
    solution: &Path,
    folder: &Path,
    patterns: &[String],
    flags: &Settings,
    notes: &mut Notes,
) -> Result<Problem> {
    if !solution.exists() {
        fail!(
            "there is no solution {}; name a source file, an executable or a crate's folder",
            text::path(solution)
        );
    }
    Repository::check_tables_of([&repository.config])?;
    if let Some(store) = Store::of_file(folder) {
        return load_from_store(repository, solution, store, patterns, flags, notes);
    }
    if !folder.is_dir() {
        fail!(
            "{} is not a folder; name the folder of cases, and pick single cases with --case",
            text::path(folder)
        );
    }
    let (mut problem, found) = problem_in(repository, solution, folder, flags)?;
    if problem.cases.is_empty() && found.faults.is_empty() {
        fail!(
            "there are no cases in {}; a case is a pair of files such as 1.in and 1.out",
            text::path(folder)
        );
    }
    let name = problem.name.clone();
    let filters = Filters::of_cases(patterns);
    problem.retain_cases(|case| filters.selects(&name, &case.name));
    found.note(&|case| filters.selects(&name, case), notes);
    notes.errors.extend(filters.unmatched());
    let source = source_at(solution.to_owned());
    problem.submissions = vec![Submission::solution(text::path(solution), source)];
    problem.home.folder = solution.parent().unwrap_or(solution).to_owned();
    find_spec(&mut problem, Some(solution));
    Ok(problem)
}

/// Keeps the cases that a pattern selects, from whichever of their folders it is written.
pub fn select_cases(problem: &mut Problem, patterns: &[String], notes: &mut Notes) {
    let filters = Filters::of_cases(patterns);
    problem.retain_cases(|case| {
        let name = &case.name;
        let mut tails = name.match_indices('/').map(|(slash, _)| &name[slash + 1..]);
        filters.selects("any", name) || tails.any(|tail| filters.selects("any", tail))
    });
    notes.errors.extend(filters.unmatched());
}

fn load_from_store(
    repository: &Repository,
    solution: &Path,
    store: Store,
    patterns: &[String],
    flags: &Settings,
    notes: &mut Notes,
) -> Result<Problem> {
    let name = file_stem(solution);
    let task = Task {
        address: address_of(solution)?,
        solution: Ok(source_at(solution.to_owned())),
        store,
    };
    let (mut problem, obstacle) = task.load(&name, &repository.config, flags, notes)?;
    if let Some(obstacle) = obstacle {
        fail!("{name} {obstacle}");
    }
    if problem.cases.is_empty() {
        fail!("there are no cases in {}", text::path(task.store.path()));
    }
    select_cases(&mut problem, patterns, notes);
    Ok(problem)
}

/// The problem with all the cases in `folder`, and what else was found there.
fn problem_in(
    repository: &Repository,
    solution: &Path,
    folder: &Path,
    flags: &Settings,
) -> Result<(Problem, cases::FoundCases)> {
    let config = &repository.config;
    let inside = path_in_cases(repository, folder).unwrap_or_default();
    let depth = inside.iter().count();
    let table = inside.iter().next().map(text::name);
    let name = match &table {
        Some(table) => table.clone(),
        None if solution.is_dir() => file_name(solution),
        None => file_stem(solution),
    };
    let mut problem = match &table {
        Some(table) => config.problem(&name, Some(table), flags)?,
        None => config.task_problem(&name, &address_of(solution)?, flags)?,
    };
    if depth > 1 {
        // Seen from a sub-folder, the cases have other names than the groups know.
        problem.scoring = Default::default();
        problem.subtasks.clear();
    }
    let mut found = find_cases(folder, solution)?;
    problem.cases = std::mem::take(&mut found.cases);
    cases::note_fixed_answers(&mut problem);
    if depth == 1
        && !problem.cases.is_empty()
        && let Some(table) = config.table(&name)
    {
        table.check_group_names(&problem.cases)?;
    }
    Ok((problem, found))
}

/// The path by which a table of `runner.toml` would name `solution`.
fn address_of(solution: &Path) -> Result<PathBuf> {
    let mut tasks = contest::named(&solution.with_extension(""))?;
    Ok(tasks.pop().map_or(solution.to_owned(), |task| task.address))
}

/// The path of `folder` from `cases/`, as it was typed or else through links.
fn path_in_cases(repository: &Repository, folder: &Path) -> Option<PathBuf> {
    let all = repository.root.join("cases");
    if let Ok(rest) = folder.strip_prefix(&all)
        && !rest.iter().any(|part| part == "..")
    {
        return Some(rest.to_owned());
    }
    let real = folder.real_path().ok()?;
    Some(real.strip_prefix(all.real_path().ok()?).ok()?.to_owned())
}

fn find_cases(folder: &Path, solution: &Path) -> Result<cases::FoundCases> {
    // What lies in the `gen/` of a Library Checker problem is the source of its cases, not a case.
    let has = |name: &&str| folder.join(name).is_dir();
    if ["in", "out", "gen"].iter().all(has)
        && let Some(pairs) = FilePairs::new(folder, "in/*.in", "out/*.out")
    {
        let mut found = cases::FoundCases::default();
        found.cases = pairs.cases()?;
        if !found.cases.is_empty() {
            return Ok(found);
        }
    }
    if without_parent_steps(solution).starts_with(without_parent_steps(folder)) {
        return cases::find_among_other_files(folder);
    }
    cases::find_in_any_layout(folder, &text::path(folder))
}
