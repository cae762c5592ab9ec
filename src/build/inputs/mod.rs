//! Records the files that a build read, and notices when a new build would read something else.

mod includes;
mod named;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::cache::Digest;
use crate::exec::system;
pub use includes::{Include, read_code};
pub use named::NamedInputs;

/// What stands between the paths in [`Inputs::system`].
const SEPARATOR: char = '|';
/// A header that is installed here hides the system's own.
const LOCAL_HEADERS: &str = "/usr/local/include";
/// How many folders deep a header may lie, and still be noticed when it hides a system header.
const MAX_HEADER_DEPTH: usize = 4;

/// The files that a build read, and those that it would have read had they been there.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inputs {
    /// The user's files, which are compared by content. A relative path is from the folder in
    /// which the compiler ran.
    pub files: Vec<PathBuf>,
    /// The system's files, which are compared by version. They are many, and most builds read the
    /// same ones, so they are kept as one text and looked at once in a run.
    system: String,
    /// A digest of all of them as they were at the time.
    pub digest: String,
}

/// Where a compiler looks for files.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The folder in which it runs.
    pub folder: &'a Path,
    /// The user's folders of headers.
    pub header_folders: &'a [PathBuf],
    pub system: &'a SystemDigests,
}

/// The digest of each list of system files, with each list of the user's folders of headers.
#[derive(Default)]
pub struct SystemDigests(Mutex<BTreeMap<(String, Vec<PathBuf>), String>>);

/// The inputs of a build that has just ended.
pub struct Recorded {
    pub inputs: Inputs,
    /// Whether they are all that the compiler read.
    pub is_complete: bool,
}

impl Search<'_> {
    /// `files_read` is the compiler's own list. Files in `cache` never change, and are left out.
    pub fn record(&self, files_read: &[PathBuf], cache: &Path) -> Recorded {
        let mut files = BTreeSet::new();
        let mut system = BTreeSet::new();
        let mut is_complete = true;
        for file in files_read.iter().filter(|file| !file.starts_with(cache)) {
            // A makefile cannot spell every name, so a file that is not there was misread.
            is_complete &= self.folder.join(file).exists();
            match file.to_str() {
                Some(name) if is_system_path(file) && !name.contains(SEPARATOR) => {
                    system.insert(name);
                }
                _ => {
                    files.insert(file.clone());
                }
            }
        }
        is_complete &= includes::add_candidates(self, &mut files);
        let mut inputs = Inputs {
            files: Vec::from_iter(files),
            system: Vec::from_iter(system).join(&SEPARATOR.to_string()),
            digest: String::new(),
        };
        inputs.digest = self.digest(&inputs);
        Recorded {
            inputs,
            is_complete,
        }
    }

    pub fn is_current(&self, inputs: &Inputs) -> bool {
        self.digest(inputs) == inputs.digest
    }

    fn digest(&self, inputs: &Inputs) -> String {
        let mut digest = Digest::default();
        for file in &inputs.files {
            add_file(&mut digest, &self.folder.join(file));
        }
        digest.add(self.system_digest(&inputs.system)).hex()
    }

    fn system_digest(&self, list: &str) -> String {
        if list.is_empty() {
            return String::new();
        }
        let folders = self.header_folders.iter();
        let folders = folders.map(|folder| self.folder.join(folder)).collect();
        let key = (list.to_owned(), folders);
        let mut known = self.system.0.lock().unwrap_or_else(PoisonError::into_inner);
        let digest = known
            .entry(key)
            .or_insert_with_key(|(list, folders)| digest_system_files(list, folders));
        digest.clone()
    }
}

fn digest_system_files(list: &str, header_folders: &[PathBuf]) -> String {
    let mut digest = Digest::default();
    digest.add_stamp(Path::new(LOCAL_HEADERS));
    for file in list.split(SEPARATOR) {
        digest.add_stamp(Path::new(file));
    }
    if !header_folders.is_empty() {
        let parts = list.split(SEPARATOR).flat_map(Path::new).collect();
        for folder in header_folders {
            add_namesakes(&mut digest, folder, &parts, MAX_HEADER_DEPTH);
        }
    }
    digest.hex()
}

/// Adds the names in `folder` that are also part of the path of a system header. A new one
/// may be a header that hides the system's.
fn add_namesakes(digest: &mut Digest, folder: &Path, parts: &BTreeSet<&OsStr>, depth: usize) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.retain(|name| parts.contains(name.as_os_str()));
    names.sort();
    digest.add_value(&names);
    if depth > 0 {
        for name in names {
            add_namesakes(digest, &folder.join(name), parts, depth - 1);
        }
    }
}

/// Whether the path lies among the files that the system's package manager looks after.
pub fn is_system_path(path: &Path) -> bool {
    let folders = ["/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec"];
    let others = [
        "/usr/bin",
        "/usr/share",
        "/usr/local",
        "/bin",
        "/lib",
        "/dev",
    ];
    let mut all = folders.iter().chain(&others);
    all.any(|folder| path.starts_with(folder))
}

/// Adds a file's contents, or else what is there in its place.
pub fn add_file(digest: &mut Digest, path: &Path) {
    // A source may include a device or a pipe, which could be read for ever.
    if path.is_file()
        && let Ok(contents) = File::open(path)
        && digest.add_contents(contents).is_ok()
    {
        return;
    }
    digest.add(if path.exists() { "unread" } else { "absent" });
}

/// Whether a file was saved after `start`, so that the compiler may have seen another version.
pub fn changed_since(folder: &Path, files: &[PathBuf], start: SystemTime) -> bool {
    let is_later = |metadata: fs::Metadata| system::status_change_time(&metadata) > start;
    files.iter().map(|file| folder.join(file)).any(|path| {
        let is_link_later = path.symlink_metadata().is_ok_and(is_later);
        path.is_file() && (is_link_later || path.metadata().is_ok_and(is_later))
    })
}
