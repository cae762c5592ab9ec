//! BAPCtools' `generators/generators.yaml`, which lists the cases of `data/` and how each is made.

mod case;
mod command;
mod numbering;
mod sources;
mod tree;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

use super::metadata::Metadata;
use super::submissions::Submissions;
use crate::formats::yaml::Section;
use crate::fs::listing::is_ignored;
use crate::model::{Notes, Origin, Result};
use crate::text;
use case::ListedCase;
pub use case::may_have_answer;
use sources::Sources;

/// What `data/` holds once it has been generated.
#[derive(Default)]
pub struct Listing {
    /// The key is a folder's path under `data/`.
    folders: HashMap<String, ListedFolder>,
    /// Every file that is neither an input nor an answer.
    pub files: Vec<(PathBuf, Origin)>,
}

#[derive(Default)]
pub struct ListedFolder {
    /// What stands in for its `test_group.yaml`.
    pub settings: Option<Section>,
    pub cases: BTreeMap<String, Rc<ListedCase>>,
    pub folders: Vec<String>,
}

impl Listing {
    pub fn folder(&self, name: &str) -> Option<&ListedFolder> {
        self.folders.get(name)
    }

    pub fn case(&self, name: &str) -> Option<&ListedCase> {
        let (folder, name) = name.rsplit_once('/')?;
        self.folder(folder)?.cases.get(name).map(Rc::as_ref)
    }
}

pub fn file(package: &Path) -> PathBuf {
    package.join("generators/generators.yaml")
}

/// The path of `name` under `data/`, whose own path is empty.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        return name.to_owned();
    }
    format!("{folder}/{name}")
}

/// A package without the file lists nothing.
pub fn read(
    package: &Path,
    metadata: &Metadata,
    submissions: &Submissions,
    notes: &mut Notes,
) -> Result<Listing> {
    let file = file(package);
    if file.symlink_metadata().is_err() && !file.with_extension("yml").exists() {
        return Ok(Listing::default());
    }
    let mut warnings = Vec::new();
    let listing = Section::read(&file).and_then(|root| {
        let sources = Sources {
            package,
            metadata,
            submissions,
            file_lists: root.get("generators"),
            known: HashMap::new(),
        };
        tree::read(&root, sources, &mut warnings)
    });
    let stored = stored_cases(&package.join("data"));
    let stray = listing
        .as_ref()
        .ok()
        .and_then(|listing| unlisted(listing, &stored, &file));

    // Older releases of BAPCtools had other keys and other numbers, so their data is taken as it is.
    if !metadata.is_final && stored.iter().any(|name| text::is_under(name, "secret")) {
        let misfit = listing.as_ref().err().map(ToString::to_string);
        if let Some(misfit) = misfit.or(stray.clone()) {
            let shown = text::path(&file);
            let reason =
                format!("{shown} is not used, and only the stored cases are judged: {misfit}");
            notes.skipped.push(reason);
            return Ok(Listing::default());
        }
    }
    notes.warnings.extend(warnings);
    notes.warnings.extend(stray);
    listing
}

/// The names of the inputs that are in `data`.
fn stored_cases(data: &Path) -> Vec<String> {
    let is_wanted = |name: &str| !is_ignored(name) && !name.ends_with(".files");
    let walk = WalkDir::new(data).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| is_wanted(&text::name(entry.file_name())));
    let mut names = Vec::new();
    for entry in walk.flatten() {
        let relative = entry.path().strip_prefix(data).unwrap_or(entry.path());
        let parts: Vec<String> = relative.iter().map(text::name).collect();
        names.extend(parts.join("/").strip_suffix(".in").map(str::to_owned));
    }
    names
}

/// A complaint about the stored cases that `listing` lacks, which `bt generate` would remove.
fn unlisted(listing: &Listing, stored: &[String], file: &Path) -> Option<String> {
    let mut strays = stored.iter().filter(|name| listing.case(name).is_none());
    let first = strays.next()?;
    let others = match strays.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let file = text::path(file);
    Some(format!(
        "{file} does not list data/{first}.in{others}; list or remove what is stored"
    ))
}
