//! A set of writes that is checked as a whole before the first is made.
//!
//! Applying it has three passes. The first refuses any change that would destroy what its plan did
//! not see. The second stages the new contents, and keeps a backup of each file that is to go. The
//! third makes the changes, and if one fails, takes back those before it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::exec::system;
use crate::fs::file::exists;
use crate::fs::save;
use crate::model::{Context, Result, fail};
use crate::text;

/// The start of the name of a file that is there only while changes are made.
const HIDDEN: &str = ".runner-";

#[derive(Default)]
pub struct Changes {
    planned: Vec<Change>,
}

struct Change {
    path: PathBuf,
    action: Action,
    /// The new contents of a file that is replaced, in a hidden file beside it.
    staged: Option<TempPath>,
    /// A file that was replaced or removed, under a hidden name until all has gone well.
    backup: Option<TempPath>,
}

enum Action {
    Create(Contents),
    /// A link gives way to the new file, and what it led to is kept.
    Replace(Contents),
    /// A change to a file that must still have the old contents. A link is followed.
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

    pub fn edit(&mut self, path: PathBuf, old: Vec<u8>, new: Vec<u8>) {
        self.push(path, Action::Edit { old, new });
    }

    pub fn folder(&mut self, path: PathBuf) {
        self.push(path, Action::Folder);
    }

    pub fn remove(&mut self, path: PathBuf) {
        self.push(path, Action::Remove);
    }

    fn push(&mut self, path: PathBuf, action: Action) {
        self.planned.push(Change {
            path,
            action,
            staged: None,
            backup: None,
        });
    }

    /// The files that are to be replaced or removed.
    pub fn altered(&self) -> impl Iterator<Item = &Path> {
        let alters =
            |change: &&Change| matches!(change.action, Action::Replace(_) | Action::Remove);
        self.planned
            .iter()
            .filter(alters)
            .map(|change| &*change.path)
    }

    pub fn apply(self) -> Result<Vec<Written>> {
        self.apply_then(|| Ok(()))
    }

    /// If a write or `finish` fails, all that was done is taken back.
    pub fn apply_then(mut self, finish: impl FnOnce() -> Result<()>) -> Result<Vec<Written>> {
        let mut new_folders = BTreeSet::new();
        for change in &self.planned {
            change.check()?;
            new_folders.extend(change.missing_folders()?.into_iter().map(Path::to_owned));
        }
        // The slow part comes first, so that the two files of a case change in the same instant.
        for change in &mut self.planned {
            change.prepare()?;
        }
        for done in 0..self.planned.len() {
            if let Err(error) = self.planned[done].perform() {
                roll_back(&mut self.planned[..done], &new_folders);
                return Err(error);
            }
        }
        if let Err(error) = finish() {
            roll_back(&mut self.planned, &new_folders);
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

    /// Takes the room on the disk that the change needs, and alters nothing yet.
    fn prepare(&mut self) -> Result<()> {
        let path = &self.path;
        let folder = path.parent().unwrap_or(path);
        if let Action::Replace(contents) = &self.action {
            let mut file =
                system::create_temporary_file(folder, HIDDEN).cannot_at("write", path)?;
            file.write_all(&contents.load()?).cannot_at("write", path)?;
            if let Ok(old) = path.metadata() {
                let permitted = file.as_file().set_permissions(old.permissions());
                permitted.cannot_at("write", path)?;
            }
            self.staged = Some(file.into_temp_path());
        }
        if matches!(self.action, Action::Replace(_) | Action::Remove) {
            // Not every file system has hard links.
            let keep = |backup: &Path| {
                fs::hard_link(path, backup).or_else(|_| fs::copy(path, backup).map(drop))
            };
            let backup = tempfile::Builder::new()
                .prefix(HIDDEN)
                .make_in(folder, keep);
            self.backup = Some(backup.cannot_at("write", path)?.into_temp_path());
        }
        Ok(())
    }

    fn perform(&mut self) -> Result<()> {
        let path = &self.path;
        match &self.action {
            Action::Create(contents) => save::create(path, &contents.load()?),
            Action::Replace(_) => rename(self.staged.take(), path),
            Action::Edit { new, .. } => save::replace(path, new),
            Action::Folder => fs::create_dir_all(path).cannot_at("create", path),
            Action::Remove => fs::remove_file(path).cannot_at("remove", path),
        }
    }

    fn undo(&mut self) -> Result<()> {
        let path = &self.path;
        match &self.action {
            Action::Create(_) => fs::remove_file(path).cannot_at("remove", path),
            Action::Edit { old, .. } => save::replace(path, old),
            Action::Replace(_) | Action::Remove => rename(self.backup.take(), path),
            Action::Folder => Ok(()),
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

fn rename(hidden: Option<TempPath>, path: &Path) -> Result<()> {
    match hidden {
        Some(hidden) => system::move_over(hidden, path).cannot_at("write", path),
        None => Ok(()),
    }
}

/// Failures are ignored here, since the user needs to hear of the one that came first.
fn roll_back(done: &mut [Change], new_folders: &BTreeSet<PathBuf>) {
    for change in done {
        let _ = change.undo();
    }
    // In reverse order, each folder comes before its parent.
    for folder in new_folders.iter().rev() {
        let _ = fs::remove_dir(folder);
    }
}
