//! Records what a build left in its slot, so that damage to it is noticed.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::cache::Digest;
use crate::cache::watched::Version;
use crate::exec::system;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Products {
    /// The files, from the slot.
    pub names: Vec<PathBuf>,
    /// A digest of their names and contents.
    pub contents: String,
    /// A digest of their versions, which saves reading them.
    versions: String,
}

/// What has become of a slot's files.
pub enum Condition {
    Untouched,
    /// They hold what they did but are other files, as after a cache is restored from an archive.
    Copied,
    Damaged,
}

impl Products {
    pub fn of(slot: &Path) -> io::Result<Self> {
        let mut names = Vec::new();
        for entry in WalkDir::new(slot).sort_by_file_name() {
            let entry = entry?;
            if entry.path().is_file() {
                names.push(entry.relative_path().to_owned());
            }
        }
        Ok(Self {
            versions: versions(slot, &names),
            contents: contents(slot, &names)?,
            names,
        })
    }

    /// Also takes note of the new versions, if the files were copied.
    pub fn inspect(&mut self, slot: &Path) -> Condition {
        let versions = versions(slot, &self.names);
        if versions == self.versions {
            return Condition::Untouched;
        }
        if !contents(slot, &self.names).is_ok_and(|contents| contents == self.contents) {
            return Condition::Damaged;
        }
        self.versions = versions;
        Condition::Copied
    }
}

fn versions(slot: &Path, names: &[PathBuf]) -> String {
    let mut digest = Digest::default();
    for name in names {
        digest.add_value(&Version::of(&slot.join(name)));
    }
    digest.hex()
}

fn contents(slot: &Path, names: &[PathBuf]) -> io::Result<String> {
    let mut digest = Digest::default();
    for name in names {
        let path = slot.join(name);
        digest.add_path(name).add_contents(File::open(&path)?)?;
        digest.add_value(&system::is_executable(&path));
    }
    Ok(digest.hex())
}
