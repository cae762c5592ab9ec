//! Finds the problems that the arguments of `verify` name.

use std::path::PathBuf;

use crate::formats::packages::{self, LoadRequest, Package};
use crate::formats::{Repository, Solutions};
use crate::model::{Notes, Problem, Result, fail};
use crate::text;
use crate::workflows::setup::Setup;

/// The repository that is the only argument, or else the one around the current folder.
pub fn repository(setup: &Setup, paths: &[PathBuf]) -> Result<Repository> {
    match named_repository(setup, paths) {
        Some(root) => Repository::at(&root),
        None => Repository::find(&setup.folder),
    }
}

fn named_repository(setup: &Setup, paths: &[PathBuf]) -> Option<PathBuf> {
    let [only] = paths else {
        return None;
    };
    Some(setup.folder.join(only)).filter(|root| Repository::is_at(root))
}

pub fn problems(
    setup: &Setup,
    repository: &Repository,
    paths: &[PathBuf],
) -> Result<(Vec<Problem>, Notes)> {
    let (packages, filters) = sort_paths(setup, repository, paths)?;
    let mut problems = Vec::new();
    let mut notes = Notes::default();
    if packages.is_empty() || !filters.is_empty() {
        (problems, notes) = repository.load(&filters, &setup.settings, Solutions::All)?;
    }
    if !packages.is_empty() && setup.settings.changes_check() {
        fail!(
            "a package says itself how its outputs are checked; of the settings, only the three limits apply to it"
        );
    }
    for Package { folder, format } in &packages {
        let mut name = text::name(folder.file_name().unwrap_or_default());
        if problems.iter().any(|problem| problem.name == name) {
            name = text::path(folder);
        }
        let request = LoadRequest {
            folder,
            name: &name,
            flags: &setup.settings,
            toolchain: &repository.config.toolchain,
        };
        match (format.load)(&request, &mut notes) {
            Ok(problem) => problems.push(problem),
            Err(error) => notes.errors.push(error.to_string()),
        }
    }
    Ok((problems, notes))
}

/// The packages among `paths`, and the rest as filters on the repository.
fn sort_paths(
    setup: &Setup,
    repository: &Repository,
    paths: &[PathBuf],
) -> Result<(Vec<Package>, Vec<String>)> {
    let mut packages: Vec<Package> = Vec::new();
    let mut filters = Vec::new();
    let has_repository = Repository::is_at(&repository.root);
    if paths.is_empty() && !has_repository {
        packages = packages::find(&setup.folder)?;
    }
    if named_repository(setup, paths).is_some() {
        return Ok((packages, filters));
    }
    for path in paths {
        let found = packages::find(&setup.folder.join(path).canonicalize().unwrap_or_default())?;
        if found.is_empty() && !has_repository {
            fail!(
                "{} is not a Kattis package, nor a folder of them: there is no problem.yaml in it",
                text::path(path)
            );
        }
        if found.is_empty() {
            filters.push(path.to_string_lossy().into_owned());
        }
        for package in found {
            if packages.iter().all(|known| known.folder != package.folder) {
                packages.push(package);
            }
        }
    }
    Ok((packages, filters))
}
