//! A set of writes that is checked as a whole before the first is made.

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::{Context, Result, fail};
use crate::save;
use crate::text;

#[derive(Default)]
pub struct Changes(Vec<(PathBuf, Action)>);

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
        self.0
            .push((path, Action::Create(Contents::Bytes(contents.into()))));
    }

    pub fn create_if_absent(&mut self, path: PathBuf, contents: &str) {
        if !exists(&path) && self.0.iter().all(|(planned, _)| *planned != path) {
            self.create(path, contents);
        }
    }

    pub fn create_copy(&mut self, path: PathBuf, original: &Path) {
        self.0
            .push((path, Action::Create(Contents::CopyOf(original.to_owned()))));
    }

    pub fn replace_with_copy(&mut self, path: PathBuf, original: &Path) {
        self.0
            .push((path, Action::Replace(Contents::CopyOf(original.to_owned()))));
    }

    pub(super) fn edit(&mut self, path: PathBuf, old: Vec<u8>, new: Vec<u8>) {
        self.0.push((path, Action::Edit { old, new }));
    }

    pub(super) fn folder(&mut self, path: PathBuf) {
        self.0.push((path, Action::Folder));
    }

    pub(super) fn remove(&mut self, path: PathBuf) {
        self.0.push((path, Action::Remove));
    }

    pub fn apply(self) -> Result<Vec<Written>> {
        self.apply_then(|| Ok(()))
    }

    /// If a write or `finish` fails, what was created or edited is taken back.
    pub(super) fn apply_then(self, finish: impl FnOnce() -> Result<()>) -> Result<Vec<Written>> {
        let mut new_folders = self.check()?;
        let mut done = 0;
        let outcome = self
            .0
            .iter()
            .try_for_each(|(path, action)| perform(path, action).map(|()| done += 1));
        if let Err(error) = outcome.and_then(|()| finish()) {
            for (path, action) in &self.0[..done] {
                match action {
                    Action::Create(_) => _ = fs::remove_file(path),
                    Action::Edit { old, .. } => _ = save::replace(path, old),
                    _ => {}
                }
            }
            new_folders.sort();
            new_folders
                .iter()
                .rev()
                .for_each(|folder| _ = fs::remove_dir(folder));
            return Err(error);
        }
        let files = self
            .0
            .into_iter()
            .filter(|(_, action)| !matches!(action, Action::Folder | Action::Remove));
        Ok(files
            .map(|(path, action)| Written {
                path,
                is_new: matches!(action, Action::Create(_)),
            })
            .collect())
    }

    /// Returns the folders that will have to be made.
    fn check(&self) -> Result<Vec<PathBuf>> {
        let mut new_folders = Vec::new();
        for (path, action) in &self.0 {
            match action {
                Action::Create(_) if exists(path) => {
                    fail!(
                        "{} exists already, so nothing was written; move it away first",
                        text::path(path)
                    )
                }
                Action::Edit { old, .. } if fs::read(path).cannot_at("read", path)? != *old => {
                    fail!(
                        "{} changed just now, so nothing was written; try again",
                        text::path(path)
                    )
                }
                _ => {}
            }
            for folder in path
                .ancestors()
                .skip(usize::from(!matches!(action, Action::Folder)))
            {
                if folder.is_dir() {
                    break;
                } else if exists(folder) {
                    fail!(
                        "{} is not a folder, so nothing was written; move it away first",
                        text::path(folder)
                    );
                }
                new_folders.push(folder.to_owned());
            }
        }
        Ok(new_folders)
    }
}

/// A link to nothing counts too.
pub(super) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn perform(path: &Path, action: &Action) -> Result<()> {
    let write = |save: fn(&Path, &[u8]) -> Result<()>, contents: &Contents| match contents {
        Contents::Bytes(bytes) => save(path, bytes),
        Contents::CopyOf(original) => save(path, &fs::read(original).cannot_at("read", original)?),
    };
    match action {
        Action::Create(contents) => write(save::create, contents),
        Action::Replace(contents) => write(save::replace, contents),
        Action::Edit { new, .. } => save::replace(path, new),
        Action::Folder => fs::create_dir_all(path).cannot_at("create", path),
        Action::Remove => fs::remove_file(path).cannot_at("remove", path),
    }
}
