//! A source with `test/` or `tests/` beside it, as oj and atcoder-cli leave it.

use std::path::{Path, PathBuf};

use super::{LoadedTask, Store, Task};
use crate::formats::{cases, layout};
use crate::model::{NewCases, Notes, Problem, Result};
use crate::text::{self, file_name, file_stem};

const FOLDERS: [&str; 2] = ["test", "tests"];

/// A source with one of these names is the solution of its folder. The earlier name wins.
const MAIN_STEMS: [&str; 4] = ["main", "program", "solution", "sol"];

pub fn holds_cases(folder: &Path) -> bool {
    // A folder that cannot be read counts, and gets its error when it is loaded.
    folder.is_dir()
        && !cases::find_in_any_layout(folder, "").is_ok_and(|found| found.cases.is_empty())
}

/// The folder of cases in `folder`, or the one that a first case would go to.
pub fn shared_folder(folder: &Path) -> PathBuf {
    let [usual, other] = FOLDERS.map(|name| folder.join(name));
    if other.is_dir() && !holds_cases(&usual) {
        return other;
    }
    usual
}

/// Where `source` keeps its cases when it shares its folder with other problems: `test/<stem>/`.
pub fn own_folder(source: &Path) -> PathBuf {
    let stem = source.file_stem().unwrap_or_default();
    let [usual, other] = FOLDERS.map(|name| source.with_file_name(name).join(stem));
    if other.is_dir() { other } else { usual }
}

/// Those of `sources` that are named as the solution of `folder` would be.
pub fn main_sources(folder: &Path, sources: &[PathBuf]) -> Vec<PathBuf> {
    let own_name = file_name(folder);
    for stem in MAIN_STEMS.into_iter().chain([own_name.as_str()]) {
        let mut named = sources.to_vec();
        named.retain(|source| file_stem(source).eq_ignore_ascii_case(stem));
        if !named.is_empty() {
            return named;
        }
    }
    Vec::new()
}

/// The tasks of a folder that is about one problem.
pub fn tasks(folder: &Path, sources: &[PathBuf]) -> Vec<Task> {
    let store = Store::Folder(shared_folder(folder));
    let mains = main_sources(folder, sources);
    if mains.len() > 1 {
        let task = |main: PathBuf| Task::new(main.clone(), main, store.clone());
        return mains.into_iter().map(task).collect();
    }
    let reason = match (&mains[..], sources) {
        ([only], _) | (_, [only]) => {
            return vec![Task::new(folder.to_owned(), only.clone(), store)];
        }
        (_, []) => "has no solution in a known language".to_owned(),
        (_, [one, ..]) => format!(
            "has several sources; name the one to judge, such as {}",
            text::path(one)
        ),
    };
    vec![Task {
        address: folder.to_owned(),
        solution: Err(reason),
        store,
    }]
}

pub fn load(folder: &Path, mut problem: Problem, notes: &mut Notes) -> Result<LoadedTask> {
    let shown = text::path(folder);
    if folder.is_dir() {
        problem.cases = cases::find_in_any_layout(folder, &shown)?.into_cases(notes);
    }
    let is_plain = problem.cases.iter().all(|case| {
        let relative = text::name(case.input.strip_prefix(folder).unwrap_or(&case.input));
        layout::plain(&relative).is_some_and(|(_, name)| name == case.name)
    });
    let mut new_cases = NewCases::Refused(format!(
        "the cases in {shown} are not named like 1.in and 1.out; write the new files by hand"
    ));
    if is_plain {
        new_cases = NewCases::Folder(folder.to_owned());
    }
    Ok(LoadedTask {
        problem,
        new_cases,
        obstacle: None,
    })
}
