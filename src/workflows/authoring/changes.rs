//! A set of writes that is checked as a whole before the first is made.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::model::{Context, Result, fail};
use crate::save;
use crate::text;

#[derive(Default)]
pub struct Changes {
    planned: Vec<Change>,
}

struct Change {
    path: PathBuf,
    action: Action,
}

enum Action {
    Create(Contents),
    Replace(Contents),
    /// Like `Replace`, but it holds the old contents too, and so can be undone.
    Edit {
        old: Vec<u8>,
        new: Vec<u8>,
    },
    Folder,
    Remove,
}

enum Contents {
    Bytes(Vec<u8>),
    /// Read only when its turn comes, so that one file at a time is in memory.
    CopyOf(PathBuf),
}

/// A file that was written.
pub struct Written {
    pub path: PathBuf,
    pub is_new: bool,
}

impl Changes {
    pub fn create(&mut self, path: PathBuf, contents: impl Into<Vec<u8>>) {
        self.push(path, Action::Create(Contents::Bytes(contents.into())));
    }

    pub fn create_if_absent(&mut self, path: PathBuf, contents: &str) {
        let is_planned = self.planned.iter().any(|change| change.path == path);
        if !exists(&path) && !is_planned {
            self.create(path, contents);
        }
    }

    pub fn create_copy(&mut self, path: PathBuf, original: &Path) {
        self.push(path, Action::Create(Contents::CopyOf(original.to_owned())));
    }

    pub fn replace_with_copy(&mut self, path: PathBuf, original: &Path) {
        self.push(path, Action::Replace(Contents::CopyOf(original.to_owned())));
    }

    pub(super) fn edit(&mut self, path: PathBuf, old: Vec<u8>, new: Vec<u8>) {
        self.push(path, Action::Edit { old, new });
    }

    pub(super) fn folder(&mut self, path: PathBuf) {
        self.push(path, Action::Folder);
    }

    pub(super) fn remove(&mut self, path: PathBuf) {
        self.push(path, Action::Remove);
    }

    fn push(&mut self, path: PathBuf, action: Action) {
        self.planned.push(Change { path, action });
    }

    pub fn apply(self) -> Result<Vec<Written>> {
        self.apply_then(|| Ok(()))
    }

    /// If a write or `finish` fails, what was created or edited is taken back.
    pub(super) fn apply_then(self, finish: impl FnOnce() -> Result<()>) -> Result<Vec<Written>> {
        let mut new_folders = BTreeSet::new();
        for change in &self.planned {
            change.check()?;
            new_folders.extend(change.missing_folders()?);
        }
        for (done, change) in self.planned.iter().enumerate() {
            if let Err(error) = change.perform() {
                roll_back(&self.planned[..done], &new_folders);
                return Err(error);
            }
        }
        if let Err(error) = finish() {
            roll_back(&self.planned, &new_folders);
            return Err(error);
        }
        Ok(self.planned.iter().filter_map(Change::written).collect())
    }
}

impl Change {
    /// Refuses a change that would destroy something that its plan did not see.
    fn check(&self) -> Result<()> {
        let path = &self.path;
        match &self.action {
            Action::Create(_) if exists(path) => fail!(
                "{} exists already, so nothing was written; move it away first",
                text::path(path)
            ),
            Action::Edit { old, .. } if fs::read(path).cannot_at("read", path)? != *old => fail!(
                "{} changed just now, so nothing was written; try again",
                text::path(path)
            ),
            _ => Ok(()),
        }
    }

    /// The folders that this change will have to make.
    fn missing_folders(&self) -> Result<Vec<&Path>> {
        let innermost = match self.action {
            Action::Folder => Some(self.path.as_path()),
            _ => self.path.parent(),
        };
        let mut missing = Vec::new();
        for folder in innermost.into_iter().flat_map(Path::ancestors) {
            if folder.is_dir() {
                break;
            }
            if exists(folder) {
                fail!(
                    "{} is not a folder, so nothing was written; move it away first",
                    text::path(folder)
                );
            }
            missing.push(folder);
        }
        Ok(missing)
    }

    fn perform(&self) -> Result<()> {
        let path = &self.path;
        match &self.action {
            Action::Create(contents) => save::create(path, &contents.load()?),
            Action::Replace(contents) => save::replace(path, &contents.load()?),
            Action::Edit { new, .. } => save::replace(path, new),
            Action::Folder => fs::create_dir_all(path).cannot_at("create", path),
            Action::Remove => fs::remove_file(path).cannot_at("remove", path),
        }
    }

    fn undo(&self) -> Result<()> {
        let path = &self.path;
        match &self.action {
            Action::Create(_) => fs::remove_file(path).cannot_at("remove", path),
            Action::Edit { old, .. } => save::replace(path, old),
            Action::Replace(_) | Action::Folder | Action::Remove => Ok(()),
        }
    }

    fn written(&self) -> Option<Written> {
        let is_new = match self.action {
            Action::Create(_) => true,
            Action::Replace(_) | Action::Edit { .. } => false,
            Action::Folder | Action::Remove => return None,
        };
        Some(Written {
            path: self.path.clone(),
            is_new,
        })
    }
}

impl Contents {
    fn load(&self) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Bytes(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::CopyOf(path) => fs::read(path).map(Cow::Owned).cannot_at("read", path),
        }
    }
}

/// Failures are ignored here, since the user needs to hear of the one that came first.
fn roll_back(done: &[Change], new_folders: &BTreeSet<&Path>) {
    for change in done {
        let _ = change.undo();
    }
    // In reverse order, each folder comes before its parent.
    for folder in new_folders.iter().rev() {
        let _ = fs::remove_dir(folder);
    }
}

/// Whether anything has this path, even a link to nothing.
pub(super) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
