//! Files that a program has made, such as a build or a generated case, with what it read to make them.
//!
//! The maker writes into a [draft folder](Cache::new_draft), and [keeps](Cache::keep) it once it is
//! complete. Only then does a record point at it, so no runner ever finds half an entry.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{Cache, FOLDERS, Key, Reads, eviction, key};
use crate::exec::{PathState, lock, system};
use crate::model::{Context, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry<T> {
    /// Its record holds only the name, so that the cache can be moved.
    #[serde(skip)]
    pub folder: PathBuf,
    name: String,
    pub files: Vec<Product>,
    /// An entry whose reads are not known serves this run alone.
    pub reads: Option<Reads>,
    /// What else its maker needs to know of it.
    pub value: T,
}

/// One of an entry's files.
#[derive(Clone, Serialize, Deserialize)]
pub struct Product {
    /// Its path from the entry's folder.
    pub name: PathBuf,
    pub sha256: String,
    pub is_executable: bool,
    fingerprint: u64,
}

impl Cache {
    /// The entry that was last recorded for `key`, if it is whole and its reads are unchanged.
    pub fn find<T: DeserializeOwned>(&self, key: &Key) -> Option<Entry<T>> {
        let mut entry: Entry<T> = self.get(key)?;
        entry.folder = self.root.join(FOLDERS).join(&entry.name);
        let is_usable =
            self.is_current(entry.reads.as_ref()?) && self.is_whole(&entry.folder, &entry.files);
        is_usable.then_some(entry)
    }

    /// An empty folder for an entry's files. It is removed again unless it is passed to [`Self::keep`].
    pub fn new_draft(&self) -> Result<TempDir> {
        let folders = self.root.join(FOLDERS);
        system::create_private_folder(&folders).cannot_at("create", &folders)?;
        let name = key::new_entry_name();
        let mut builder = tempfile::Builder::new();
        let draft = builder.prefix(&name).rand_bytes(0).tempdir_in(&folders);
        draft.cannot_at("write in", &folders)
    }

    /// Makes a draft the entry of `key`. One whose reads are not known serves only this run, but
    /// still replaces the entry before it.
    pub fn keep<T: Serialize>(
        &self,
        key: &Key,
        draft: TempDir,
        reads: Option<Reads>,
        value: T,
    ) -> Result<Entry<T>> {
        let files = self.products(draft.path())?;
        let folder = draft.keep();
        lock(&self.growth).add_folder(&folder, true);
        let name = folder.file_name().unwrap_or_default();
        let entry = Entry {
            name: name.to_string_lossy().into_owned(),
            folder,
            files,
            reads,
            value,
        };
        self.put(key, &entry);
        Ok(entry)
    }

    fn products(&self, folder: &Path) -> Result<Vec<Product>> {
        let mut products = Vec::new();
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry.cannot_at("read", folder)?;
            let path = entry.path();
            if path.is_file() {
                products.push(Product {
                    name: entry.relative_path().to_owned(),
                    fingerprint: PathState::of(path, false).fingerprint(),
                    sha256: self.sha256(path)?,
                    is_executable: system::is_executable(path),
                });
            }
        }
        Ok(products)
    }

    fn is_whole(&self, folder: &Path, files: &[Product]) -> bool {
        eviction::mark_used(folder);
        let is_intact = |file: &Product| {
            let path = folder.join(&file.name);
            // A cache that was restored from an archive has new files with the old contents.
            PathState::of(&path, false).fingerprint() == file.fingerprint
                || (path.is_file()
                    && self.sha256(&path).is_ok_and(|sha256| sha256 == file.sha256)
                    && system::is_executable(&path) == file.is_executable)
        };
        folder.is_dir() && files.iter().all(is_intact)
    }
}
