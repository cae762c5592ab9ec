//! Stores what a run read, and tells later whether another run would read the same.
//!
//! Each path is stored with its fingerprint and with a digest of what it led to. While the
//! fingerprint holds, a check costs one `stat`. Where it does not, as after a new checkout, the
//! digest decides.
//!
//! Most of what a program reads is its toolchain, which is the same for many results. So a trace
//! is split by top-level folder, and each part is stored once, under a key made from its contents.
//!
//! The digests of large files are [remembered](Cache::sha256) by their stamps, so each version of a
//! file is read once, whether it is a case, a source or a part of a build.

use std::ffi::OsString;
use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Cache, Key};
use crate::compare::Normalized;
use crate::exec::system::RealPath;
use crate::exec::{FileKind, Lookup, PathState, Stamp, Trace, lock};
use crate::fs::{Hashed, sha256_of};
use crate::model::units::{KIB, MIB};
use crate::model::{Context, Result};

/// A larger file, such as a compiler, counts as changed whenever its stamp has.
const MAX_HASHED_LENGTH: u64 = MIB;
/// A smaller file is as quick to hash as its record is to read.
const MIN_MEMO_LENGTH: u64 = 32 * KIB;

/// The files that a stored value depends on, as the keys of their lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reads(pub(super) Vec<Key>);

/// Why what came of a run must not be used again.
#[derive(Debug, PartialEq)]
pub enum NotReusable {
    /// It may have read anything.
    Unknown,
    /// A file changed under it, so it may have seen parts of two versions.
    Changed,
}

#[derive(Hash)]
struct ListKey<'a>(&'a [&'a Lookup]);

/// All that a program can have learnt of a path, apart from its dates.
#[derive(Hash)]
struct Findings {
    link: Option<OsString>,
    real_path: Option<OsString>,
    mode: Option<u32>,
    contents: Key,
}

#[derive(Hash)]
struct ContentsKey {
    kind: Option<FileKind>,
    contents: Contents,
}

#[derive(Hash)]
enum Contents {
    Irrelevant,
    Sha256(String),
    /// A listing also tells which names are folders, and which are links.
    Names(Vec<(OsString, bool, bool)>),
    Unread(Stamp),
}

/// The key of a remembered digest.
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

impl Reads {
    pub fn merge(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
        self.0.sort();
        self.0.dedup();
    }
}

impl Cache {
    /// Call this as soon as the run has ended.
    pub fn store_reads(&self, trace: &Trace) -> std::result::Result<Reads, NotReusable> {
        if trace.has_gaps {
            return Err(NotReusable::Unknown);
        }
        let lookups: Vec<&Lookup> = trace.lookups.iter().collect();
        let mut keys = Vec::new();
        for list in lookups.chunk_by(|a, b| top_folder(&a.path) == top_folder(&b.path)) {
            let key = Key::of(&ListKey(list));
            let is_stored = lock(&self.checked_reads).get(&key) == Some(&true)
                || self.read(&key).is_some_and(|record| self.admits(&record));
            // The digests come before the check for edits, so that no edit can fall between the two.
            let body = (!is_stored).then(|| self.describe(list));
            let is_unchanged = |one: &&Lookup| one.fingerprint == Some(one.state().fingerprint());
            if !list.iter().all(is_unchanged) {
                self.forget_checks();
                return Err(NotReusable::Changed);
            }
            if let Some(body) = body {
                self.write(&key, &body);
            }
            lock(&self.checked_reads).insert(key.clone(), true);
            keys.push(key);
        }
        Ok(Reads(keys))
    }

    /// Whether all the paths lead to what they did.
    pub fn is_current(&self, reads: &Reads) -> bool {
        reads.0.iter().all(|key| {
            if let Some(&is_current) = lock(&self.checked_reads).get(key) {
                return is_current;
            }
            let is_current = self.read(key).is_some_and(|list| {
                let mut lines = list.body.split_terminator('\0');
                lines.all(|line| self.line_holds(line) == Some(true))
            });
            lock(&self.checked_reads).insert(key.clone(), is_current);
            is_current
        })
    }

    /// Has [`Self::is_current`] look at the paths again. Otherwise it checks each list once in a run.
    pub fn forget_checks(&self) {
        lock(&self.checked_reads).clear();
    }

    /// A line for each lookup. Each ends in NUL, which no path holds.
    fn describe(&self, list: &[&Lookup]) -> String {
        let mut body = String::new();
        for lookup in list {
            let fingerprint = lookup.fingerprint.unwrap_or_default();
            let digest = self.digest_of(Path::new(&lookup.path), &lookup.state());
            let (is_listing, path) = (lookup.is_listing, &lookup.path);
            let _ = write!(body, "{fingerprint} {} {is_listing} {path}\0", digest.0);
        }
        body
    }

    fn line_holds(&self, line: &str) -> Option<bool> {
        let mut fields = line.splitn(4, ' ');
        let fingerprint: u64 = fields.next()?.parse().ok()?;
        let digest = fields.next()?;
        let is_listing = fields.next()?.parse().ok()?;
        let path = Path::new(fields.next()?);
        let state = PathState::of(path, is_listing);
        Some(state.fingerprint() == fingerprint || self.digest_of(path, &state).0 == digest)
    }

    fn digest_of(&self, path: &Path, state: &PathState) -> Key {
        let link = state.link.and_then(|_| fs::read_link(path).ok());
        let real_path = state.target.and_then(|_| path.real_path().ok());
        Key::of(&Findings {
            link: link.map(PathBuf::into_os_string),
            real_path: real_path.map(PathBuf::into_os_string),
            mode: state.target.map(|stamp| stamp.mode),
            contents: self.contents_key(path, state),
        })
    }

    /// What a program finds at `path`, wherever that really lies.
    pub fn contents_key(&self, path: &Path, state: &PathState) -> Key {
        let contents = match state.target.filter(|_| state.has_contents()) {
            Some(stamp) => self
                .contents(path, stamp)
                .unwrap_or(Contents::Unread(stamp)),
            None => Contents::Irrelevant,
        };
        let kind = state.target.map(|stamp| stamp.kind);
        Key::of(&ContentsKey { kind, contents })
    }

    fn contents(&self, path: &Path, stamp: Stamp) -> Option<Contents> {
        if stamp.kind == FileKind::Folder {
            let mut names = Vec::new();
            for entry in fs::read_dir(path).ok()? {
                let entry = entry.ok()?;
                let kind = entry.file_type().ok()?;
                names.push((entry.file_name(), kind.is_dir(), kind.is_symlink()));
            }
            names.sort();
            return Some(Contents::Names(names));
        }
        match stamp.length {
            // The kernel's own files claim to be empty, and reading one may never end.
            0 => Some(Contents::Sha256(String::new())),
            1..=MAX_HASHED_LENGTH => self.sha256(path).ok().map(Contents::Sha256),
            _ => None,
        }
    }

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
        let is_worth_it = |stamp: &Stamp| stamp.length >= MIN_MEMO_LENGTH && !stamp.is_recent();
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

fn top_folder(path: &str) -> Option<&str> {
    path.split(std::path::is_separator).nth(1)
}
