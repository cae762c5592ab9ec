//! Remembers the digests of large files, so that each version of a file is read once.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::{Cache, Key};
use crate::compare::Normalized;
use crate::exec::Stamp;
use crate::exec::system::RealPath;
use crate::fs::{Hashed, sha256_of};
use crate::model::units::KIB;
use crate::model::{Context, Result};

/// A smaller file is as quick to hash as its record is to read.
const LEAST_LENGTH: u64 = 32 * KIB;

#[derive(Hash)]
struct MemoKey {
    /// With the real path, a case that is linked into several groups is read once.
    file: PathBuf,
    stamp: Stamp,
    form: Form,
}

#[derive(Hash)]
enum Form {
    Bytes,
    Text,
}

impl Cache {
    /// The SHA-256 of a regular file.
    pub fn sha256(&self, path: &Path) -> Result<String> {
        self.memoized(path, Form::Bytes, || sha256_of(path))
    }

    /// The SHA-256 of a case file as a solution gets it, however its text was saved.
    pub fn text_sha256(&self, path: &Path) -> Result<String> {
        let open = || File::open(path).and_then(|file| Normalized::new(file, true));
        self.memoized(path, Form::Text, || {
            let is_verbatim = open().and_then(|mut text| text.is_verbatim());
            if is_verbatim.cannot_at("read", path)? {
                return self.sha256(path);
            }
            let hashed = open().and_then(Hashed::all_of);
            Ok(hashed.cannot_at("read", path)?.sha256())
        })
    }

    fn memoized(
        &self,
        path: &Path,
        form: Form,
        hash: impl Fn() -> Result<String>,
    ) -> Result<String> {
        let is_worth_it = |stamp: &Stamp| stamp.length >= LEAST_LENGTH && !stamp.is_recent();
        let Some(stamp) = Stamp::of(path).filter(is_worth_it) else {
            return hash();
        };
        let file = path.real_path().cannot_at("read", path)?;
        let key = Key::of(&MemoKey { file, stamp, form });
        if let Some(digest) = self.get(&key) {
            return Ok(digest);
        }
        let digest = hash()?;
        if Stamp::of(path) == Some(stamp) {
            self.put(&key, &digest);
        }
        Ok(digest)
    }
}
