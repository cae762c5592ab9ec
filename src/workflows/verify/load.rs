//! Finds the problems that the arguments of `verify` name.

use std::path::PathBuf;

use crate::formats::{Repository, Solutions};
use crate::model::{Notes, Problem, Result};
use crate::workflows::load;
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

pub fn problems(setup: &Setup, _: &Repository, paths: &[PathBuf]) -> Result<(Vec<Problem>, Notes)> {
    let typed = |path: &PathBuf| path.to_string_lossy().into_owned();
    let targets: Vec<String> = paths.iter().map(typed).collect();
    let loaded = load::load(setup, &targets, Solutions::All)?;
    Ok((loaded.problems, loaded.notes))
}
