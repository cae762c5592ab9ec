//! Keeps what generators and reference solutions have made, as entries in the cache.
//!
//! An entry is a folder with the files of one run, and their digests. Cases point straight at those
//! files, so nothing is copied, and nothing is hashed twice.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Entry, Key};
use crate::exec::{Trace, lock};
use crate::model::{Context, Result, fail};
use crate::text;

/// The file in an entry that holds what a program printed.
pub const PRINTED: &str = "printed";
/// The folder in an entry that holds the files that a generator wrote.
pub const WRITTEN: &str = "written";

/// A file whose contents are known.
#[derive(Clone)]
pub struct Blob {
    pub path: PathBuf,
    pub sha256: String,
}

/// What one run of a program left.
#[derive(Clone)]
pub struct Made {
    pub key: Key,
    pub entry: Entry<GeneratorRun>,
}

/// What is needed to run a generator again and compare. Other entries leave it empty.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct GeneratorRun {
    /// The arguments of the run that succeeded.
    pub arguments: Vec<String>,
    pub cpu: Duration,
    pub ended: Option<SystemTime>,
    /// Whether the generator has been seen to repeat itself since.
    pub is_confirmed: bool,
}

pub struct Store<'a> {
    pub cache: &'a Cache,
    /// Cases with the same key share one run.
    of_this_run: Mutex<HashMap<Key, Arc<OnceLock<Result<Made>>>>>,
}

impl<'a> Store<'a> {
    pub fn new(cache: &'a Cache) -> Self {
        Self {
            cache,
            of_this_run: Mutex::default(),
        }
    }

    /// The entry of `key`. If there is none, `make` fills a folder, and says what was read for that.
    pub fn find_or_make(
        &self,
        key: Key,
        make: impl FnOnce(&Path) -> Result<(GeneratorRun, Trace)>,
    ) -> Result<Made> {
        let shared = Arc::clone(lock(&self.of_this_run).entry(key.clone()).or_default());
        let made = shared.get_or_init(|| {
            if let Some(entry) = self.cache.find(&key) {
                return Ok(Made { key, entry });
            }
            let draft = self.cache.new_draft()?;
            let (run, trace) = make(draft.path())?;
            let reads = self.cache.store_reads(&trace).ok();
            let entry = self.cache.keep(&key, draft, reads, run)?;
            Ok(Made { key, entry })
        });
        made.clone()
    }

    /// A file of the user's.
    pub fn identify(&self, path: &Path) -> Result<Blob> {
        Ok(Blob {
            path: path.to_owned(),
            sha256: self.cache.sha256(path)?,
        })
    }
}

impl Made {
    pub fn printed(&self) -> Result<Blob> {
        match self.file(PRINTED.as_ref()) {
            Some(blob) => Ok(blob),
            None => fail!("{} is damaged; remove it", text::path(&self.entry.folder)),
        }
    }

    pub fn written(&self, name: &str) -> Option<Blob> {
        self.file(&Path::new(WRITTEN).join(name))
    }

    fn file(&self, name: &Path) -> Option<Blob> {
        let file = self.entry.files.iter().find(|file| file.name == name)?;
        Some(Blob {
            path: self.entry.folder.join(name),
            sha256: file.sha256.clone(),
        })
    }
}

/// Creates a file in an entry that is being made.
pub fn create(path: &Path) -> Result<File> {
    let folder = path.parent().unwrap_or(path);
    let file = fs::create_dir_all(folder).and_then(|()| File::create(path));
    file.cannot_at("write", path)
}

pub fn copy(mut contents: impl Read, path: &Path) -> Result<()> {
    io::copy(&mut contents, &mut create(path)?).cannot_at("write", path)?;
    Ok(())
}
