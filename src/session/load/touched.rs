//! Which packages and tasks a changed file belongs to.

use std::path::Path;

use super::Entry;
use crate::formats::is_part_of_build;

/// The names of the nearest owners: those whose own file it is, or else those that it lies beside,
/// or else all that could include it.
pub fn entries(entries: &[Entry], path: &Path) -> Vec<String> {
    let tests: [fn(&Entry, &Path) -> bool; 3] = [owns, lies_beside, may_include];
    for test in tests {
        let owners = entries.iter().filter(|entry| test(entry, path));
        let names: Vec<String> = owners.map(|entry| entry.name.clone()).collect();
        if !names.is_empty() {
            return names;
        }
    }
    Vec::new()
}

fn is_code(entry: &Entry, path: &Path) -> bool {
    entry.settings.languages.of(path).is_some() || is_part_of_build(path)
}

fn owns(entry: &Entry, path: &Path) -> bool {
    let is_inside = path.starts_with(entry.path());
    let Some(task) = entry.task() else {
        // Logs and reports are often left at the top of a package.
        let extension = path.extension().unwrap_or_default();
        let is_settings = ["yaml", "xml", "toml"]
            .iter()
            .any(|known| extension == *known);
        let is_at_top = path.parent() == Some(entry.path());
        return is_inside && (!is_at_top || is_settings || is_code(entry, path));
    };
    task.store.holds(path)
        || task.store.path().starts_with(path)
        || (is_inside && is_code(entry, path))
}

fn lies_beside(entry: &Entry, path: &Path) -> bool {
    let Some(task) = entry.task() else {
        return false;
    };
    if task.address.is_dir() {
        return path.starts_with(&task.address) && is_code(entry, path);
    }
    // In a folder of many solutions, only Rust's modules and the like are shared.
    let is_shared =
        is_part_of_build(path) || path.extension().is_some_and(|extension| extension == "rs");
    let is_below = task
        .address
        .parent()
        .is_some_and(|folder| path.starts_with(folder));
    is_shared && is_below && !path.parent().is_some_and(|folder| folder.ends_with("bin"))
}

fn may_include(entry: &Entry, path: &Path) -> bool {
    entry.task().is_some() && is_part_of_build(path)
}
