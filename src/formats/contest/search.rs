//! Finds the tasks in a folder, below it, or around a path.

use std::path::{Path, PathBuf};

use super::{Store, Task, compete, cph, oj};
use crate::formats::Config;
use crate::fs::listing::{is_hidden, list_with_hidden};
use crate::model::{Languages, Result, fail};
use crate::text::{self, file_name, file_stem};

const MAX_DEPTH: usize = 12;
const MAX_FOLDERS: usize = 50_000;
/// How far above a file its task may begin, as `src/bin/a/main.rs` lies below its package.
const LEVELS_ABOVE: usize = 4;

/// These hold what was built or installed, or cases, and never a solution.
const NOT_SEARCHED: [&str; 8] = [
    "target",
    "node_modules",
    "venv",
    "obj",
    "test",
    "tests",
    "testcases",
    "CMakeFiles",
];

/// Sources with these names serve a solution, and are not one.
const HELPERS: [&str; 11] = [
    "bundle",
    "bundled",
    "gen",
    "generate",
    "generator",
    "brute",
    "naive",
    "checker",
    "judge",
    "interactor",
    "validator",
];

/// The tasks in and below `top`, with or without cases. Links to folders are not followed, and nor
/// is a folder that `is_taken`.
pub fn below(top: &Path, is_taken: &mut dyn FnMut(&Path) -> bool) -> Result<Vec<Task>> {
    let mut found = Vec::new();
    let mut visited = 0;
    // Each folder comes with its depth, the settings above it, and whether it lies in a task's own
    // folder.
    let mut unvisited = vec![(top.to_owned(), 0, Config::above(top)?, false)];
    while let Some((folder, depth, above, is_in_task)) = unvisited.pop() {
        visited += 1;
        if visited > MAX_FOLDERS {
            let top = text::path(top);
            fail!("{top} holds more than {MAX_FOLDERS} folders; name the one with the solutions");
        }
        if is_taken(&folder) {
            continue;
        }
        let is_in_hidden = depth > 0 && is_hidden(&folder);
        let entries = match list_with_hidden(&folder, &|_| true) {
            Ok(entries) => entries,
            Err(error) if depth == 0 => return Err(error),
            Err(_) if is_in_hidden => continue,
            Err(_) => {
                found.push(Task {
                    store: Store::Folder(oj::shared_folder(&folder)),
                    solution: Err("is a folder that cannot be read".to_owned()),
                    address: folder,
                });
                continue;
            }
        };
        let settings = above.descend(&folder, &folder)?;
        let mut tasks = tasks_in(&folder, &entries, &settings.languages);
        if is_in_task || is_in_hidden {
            // The other sources there are its libraries, or some tool's files.
            tasks.retain(Task::has_cases);
        }
        let is_crate = folder.join("Cargo.toml").is_file();
        let is_task = |task: &Task| is_crate || (task.address == folder && task.has_cases());
        let holds_task = is_in_task || tasks.iter().any(is_task);
        found.extend(tasks);
        if is_in_hidden || depth == MAX_DEPTH {
            continue;
        }
        for entry in entries.into_iter().rev() {
            let is_searched = !NOT_SEARCHED.contains(&file_name(&entry).as_str());
            if is_searched && entry.is_dir() && !entry.is_symlink() {
                unvisited.push((entry, depth + 1, settings.clone(), holds_task));
            }
        }
    }
    Ok(found)
}

/// The task that has `address`, among those that share a folder.
pub fn named(address: &Path) -> Result<Vec<Task>> {
    let mut tasks = tasks_of(address.parent().unwrap_or(address))?;
    tasks.retain(|task| task.address == address);
    Ok(tasks)
}

/// The tasks that `path` is the solution of, a part of that, or a part of the cases of.
pub fn around(path: &Path) -> Result<Vec<Task>> {
    let is_related = |task: &Task| {
        let is_solution =
            |solution: &Path| solution.starts_with(path) || path.starts_with(solution);
        task.store.holds(path) || task.solution_path().is_some_and(is_solution)
    };
    let is_source = path.is_file() && Config::above(path)?.languages.of(path).is_some();
    let mut without_cases = Vec::new();
    for folder in path.ancestors().skip(1).take(LEVELS_ABOVE) {
        let mut tasks = tasks_of(folder)?;
        tasks.retain(is_related);
        if tasks.iter().any(Task::has_cases) {
            return Ok(tasks);
        }
        // The outermost is kept, so that a crate wins over the bare file in it.
        if !tasks.is_empty() {
            without_cases = tasks;
        }
    }
    if is_source && without_cases.is_empty() {
        // It is a second source beside a solution, such as a slow one, and shares the cases.
        let shared = oj::shared_folder(path.parent().unwrap_or(path));
        let task = Task::new(path.to_owned(), path.to_owned(), Store::Folder(shared));
        return Ok(vec![task]);
    }
    Ok(without_cases)
}

/// The tasks of `folder` itself. One that cannot be listed has none.
fn tasks_of(folder: &Path) -> Result<Vec<Task>> {
    let entries = list_with_hidden(folder, &|_| true).unwrap_or_default();
    Ok(tasks_in(
        folder,
        &entries,
        &Config::around(folder)?.languages,
    ))
}

fn tasks_in(folder: &Path, entries: &[PathBuf], languages: &Languages) -> Vec<Task> {
    if folder.join("Cargo.toml").is_file() {
        return tasks_of_crate(folder);
    }
    let mut sources = entries.to_vec();
    sources.retain(|path| languages.of(path).is_some() && path.is_file());
    let saved = cph::Index::read(folder);
    let own_store = |source: &Path| match saved.file_of(source) {
        Some(file) => Store::Cph(file),
        None => Store::Folder(oj::own_folder(source)),
    };
    let has_own_cases = |source: &PathBuf| own_store(source).path().exists();
    sources.retain(|source| !(is_helper(source) || is_hidden(source)) || has_own_cases(source));

    let is_about_one_problem = saved.is_empty()
        && !sources.iter().any(has_own_cases)
        && (sources.len() == 1
            || !oj::main_sources(folder, &sources).is_empty()
            || oj::holds_cases(&oj::shared_folder(folder)));
    if is_about_one_problem {
        return oj::tasks(folder, &sources);
    }
    let mut tasks = Vec::new();
    for source in &sources {
        let stem = source.file_stem();
        let shares_stem = |other: &PathBuf| other != source && other.file_stem() == stem;
        let mut address = source.clone();
        if !sources.iter().any(shares_stem) {
            address.set_extension("");
        }
        tasks.push(Task::new(address, source.clone(), own_store(source)));
    }
    tasks
}

fn tasks_of_crate(folder: &Path) -> Vec<Task> {
    let mut tasks = compete::tasks(folder);
    for task in &mut tasks {
        let own = oj::own_folder(&task.address.with_added_extension("rs"));
        if !task.has_cases() && (own.is_dir() || !folder.join("testcases").is_dir()) {
            task.store = Store::Folder(own);
        }
    }
    if tasks.is_empty() && folder.join("src/main.rs").is_file() {
        let store = Store::Folder(oj::shared_folder(folder));
        tasks.push(Task::new(folder.to_owned(), folder.to_owned(), store));
    }
    tasks
}

fn is_helper(source: &Path) -> bool {
    HELPERS.contains(&file_stem(source).to_lowercase().as_str())
}
