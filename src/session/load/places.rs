//! Finds the packages and the contestants' tasks that a path is, lies in or holds.

use std::path::Path;

use super::entry::Place;
use super::package_around;
use crate::formats::contest::{self, Task};
use crate::formats::{Repository, packages};
use crate::model::{Result, fail};
use crate::text;

pub struct Found {
    pub places: Vec<Place>,
    /// What the search passed over, each with the reason.
    pub skipped: Vec<String>,
}

pub fn places_at(path: &Path) -> Result<Found> {
    if let Some(package) = package_around(path)? {
        return Ok(Found {
            places: vec![Place::Package(package)],
            skipped: Vec::new(),
        });
    }
    let unread = if path.is_dir() {
        packages::unread(path)?
    } else {
        Vec::new()
    };
    let found = packages::find(path)?;
    let mut tasks = Vec::new();
    let mut repositories = Vec::new();
    if path.is_dir() {
        tasks = contest::below(path, &mut |folder| {
            let is_other = Repository::is_at(folder);
            if is_other {
                repositories.push(text::path(folder));
            }
            is_other || found.iter().any(|package| package.folder == folder)
        })?;
    }
    tasks.retain(|task| {
        found
            .iter()
            .all(|package| Some(&*package.folder) != task.solution_path())
    });
    if !tasks.iter().any(Task::has_cases) {
        // Sources alone do not make a folder a contest's, though one may be about to get cases.
        tasks.retain(|task| found.is_empty() && task.address == path);
        if found.is_empty() {
            let around = contest::around(path)?;
            if tasks.is_empty() || around.iter().any(Task::has_cases) {
                tasks = around;
            }
        }
    }
    if let Some(reason) = unread.first()
        && found.is_empty()
        && !tasks.iter().any(Task::has_cases)
    {
        fail!("{reason}");
    }
    let mut skipped = unread;
    for root in repositories {
        skipped.push(format!(
            "{root} is a repository of its own; name it to grade it"
        ));
    }
    let packages = found.into_iter().map(Place::Package);
    let places = packages.chain(tasks.into_iter().map(Place::Task)).collect();
    Ok(Found { places, skipped })
}
