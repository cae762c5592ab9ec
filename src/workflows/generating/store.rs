//! Keeps what programs have made in the cache, under a key of all that went into it.
//!
//! Each key has a folder. A file there is named by its SHA-256 and appears by one rename, so
//! runners share it with no lock. A record beside the files says which is which.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use tempfile::NamedTempFile;

use crate::cache::{Cache, Digest};
use crate::engine::lock;
use crate::exec::system;
use crate::fs::save;
use crate::model::{Context, Result};

/// The name in a record of what a program printed.
pub const PRINTED: &str = "";
const RECORD_FILE: &str = "made.json";
const SHA256_DIGITS: usize = 64;
const BUFFER_SIZE: usize = 1 << 17;
/// A file that changed this recently could change again and keep its stamp.
const SETTLING_TIME: Duration = Duration::from_millis(50);

/// A file whose contents are known.
#[derive(Clone)]
pub struct Blob {
    pub path: PathBuf,
    pub sha256: String,
}

/// What one run of a program left.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    #[serde(skip)]
    folder: PathBuf,
    files: BTreeMap<String, RecordedFile>,
    /// The arguments of the run that succeeded.
    pub arguments: Vec<String>,
    pub cpu: Duration,
    pub ended: Option<SystemTime>,
    /// Whether the generator has been seen to repeat itself since.
    pub is_confirmed: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct RecordedFile {
    sha256: String,
    length: u64,
    modified: SystemTime,
}

/// All that decides what is made.
pub struct Key {
    pub digest: Digest,
    /// Whether the digest covers all of the program, so that an earlier run's record holds.
    pub is_complete: bool,
}

type SharedRecord = Arc<OnceLock<Result<Record>>>;

pub struct Store<'a> {
    pub cache: &'a Cache,
    /// Cases with the same key share one run.
    of_this_run: Mutex<HashMap<String, SharedRecord>>,
}

impl<'a> Store<'a> {
    pub fn new(cache: &'a Cache) -> Self {
        Self {
            cache,
            of_this_run: Mutex::default(),
        }
    }

    /// The record of `key`. If there is none, `make` fills in a new one.
    pub fn find_or_make(
        &self,
        key: &Key,
        make: impl FnOnce(&mut Record) -> Result<()>,
    ) -> Result<Record> {
        let shared = Arc::clone(lock(&self.of_this_run).entry(key.digest.hex()).or_default());
        let record = shared.get_or_init(|| {
            let folder = self.cache.key_folder(&key.digest)?;
            if key.is_complete
                && let Some(record) = Record::read(&folder)
            {
                return Ok(record);
            }
            let mut record = Record {
                folder,
                ..Record::default()
            };
            make(&mut record)?;
            let lengths = record.files.values().map(|file| file.length);
            self.cache.note_stored(lengths.sum());
            record.save()?;
            Ok(record)
        });
        record.clone()
    }

    /// A file of the user's, which is read only if it has changed since it was last read.
    pub fn identify(&self, path: &Path) -> Result<Blob> {
        let blob = |sha256: &str| Blob {
            path: path.to_owned(),
            sha256: sha256.to_owned(),
        };
        let name = path.file_name().and_then(|name| name.to_str());
        if let Some(name) = name.filter(|name| name.len() == SHA256_DIGITS)
            && path.starts_with(self.cache.root())
        {
            return Ok(blob(name));
        }
        let version = Version::of(path)?;
        if let Some(sha256) = version.recall(self.cache) {
            return Ok(blob(&sha256));
        }
        let age = version.changed.elapsed();
        let sha256 = sha256_of(path)?;
        if age.is_ok_and(|age| age > SETTLING_TIME) {
            version.remember(self.cache, &sha256);
        }
        Ok(blob(&sha256))
    }

    /// Spares [`Self::identify`] the reading of a file that the runner has just written.
    pub fn vouch_for(&self, path: &Path, sha256: &str) {
        if let Ok(version) = Version::of(path) {
            version.remember(self.cache, sha256);
        }
    }
}

/// One version of a file, as far as that can be told without reading it.
struct Version {
    key: Digest,
    stamp: String,
    changed: SystemTime,
}

impl Version {
    fn of(path: &Path) -> Result<Self> {
        let metadata = fs::metadata(path).cannot_at("read", path)?;
        let changed = system::status_change_time(&metadata);
        Ok(Self {
            key: Digest::of_key("sha256", &path.as_os_str()),
            stamp: Digest::default().add_stamp(path).add_value(&changed).hex(),
            changed,
        })
    }

    fn recall(&self, cache: &Cache) -> Option<String> {
        let note = String::from_utf8(cache.recall(&self.key)?).ok()?;
        let sha256 = note.strip_prefix(&self.stamp)?;
        (sha256.len() == SHA256_DIGITS).then(|| sha256.to_owned())
    }

    /// A note that cannot be written only costs the next run time.
    fn remember(&self, cache: &Cache, sha256: &str) {
        let note = format!("{}{sha256}", self.stamp);
        let _ = cache.remember(&self.key, note.as_bytes());
    }
}

impl Record {
    /// There is none if any of its files is gone or damaged.
    fn read(folder: &Path) -> Option<Self> {
        let json = fs::read(folder.join(RECORD_FILE)).ok()?;
        let mut record: Self = serde_json::from_slice(&json).ok()?;
        record.folder = folder.to_owned();
        let is_whole = record.files.values().all(|file| file.is_intact(folder));
        is_whole.then_some(record)
    }

    pub fn save(&self) -> Result<()> {
        let path = self.folder.join(RECORD_FILE);
        save::replace(&path, &serde_json::to_vec(self).cannot_at("write", &path)?)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn get(&self, name: &str) -> Option<Blob> {
        let file = self.files.get(name)?;
        Some(Blob {
            path: self.folder.join(&file.sha256),
            sha256: file.sha256.clone(),
        })
    }

    pub fn has_bytes(&self, name: &str) -> bool {
        self.files.get(name).is_some_and(|file| file.length > 0)
    }

    /// A file to write to, which counts once it is passed to [`Self::keep`].
    pub fn new_file(&self) -> Result<Hashed<NamedTempFile>> {
        let file = system::create_temporary_file(&self.folder, "part");
        Ok(Hashed::new(file.cannot_at("write in", &self.folder)?))
    }

    pub fn keep(&mut self, name: &str, file: Hashed<NamedTempFile>) -> Result<()> {
        let sha256 = file.sha256();
        let path = self.folder.join(&sha256);
        system::move_over(file.inner.into_temp_path(), &path).cannot_at("write", &path)?;
        let stamp = system::stamp(&path).cannot_at("read", &path)?;
        let recorded = RecordedFile {
            sha256,
            length: stamp.length,
            modified: stamp.modified,
        };
        self.files.insert(name.to_owned(), recorded);
        Ok(())
    }

    pub fn keep_copy(&mut self, name: &str, contents: impl Read) -> Result<()> {
        let mut file = self.new_file()?;
        let mut contents = BufReader::with_capacity(BUFFER_SIZE, contents);
        io::copy(&mut contents, &mut file).cannot_at("write in", &self.folder)?;
        self.keep(name, file)
    }
}

impl RecordedFile {
    fn is_intact(&self, folder: &Path) -> bool {
        let path = folder.join(&self.sha256);
        let Ok(stamp) = system::stamp(&path) else {
            return false;
        };
        // A cache that was copied has new dates and the same contents.
        stamp.length == self.length
            && (stamp.modified == self.modified
                || sha256_of(&path).is_ok_and(|sha256| sha256 == self.sha256))
    }
}

/// A writer that hashes what passes through it.
pub struct Hashed<W> {
    inner: W,
    hash: Sha256,
}

impl<W> Hashed<W> {
    pub fn new(inner: W) -> Self {
        Self {
            inner,
            hash: Sha256::new(),
        }
    }

    pub fn sha256(&self) -> String {
        let hash = self.hash.clone().finalize();
        hash.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl<W: Write> Write for Hashed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.inner.write(bytes)?;
        self.hash.update(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub fn sha256_of(path: &Path) -> Result<String> {
    let file = File::open(path).cannot_at("read", path)?;
    let mut hashed = Hashed::new(io::sink());
    let mut file = BufReader::with_capacity(BUFFER_SIZE, file);
    io::copy(&mut file, &mut hashed).cannot_at("read", path)?;
    Ok(hashed.sha256())
}
