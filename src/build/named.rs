//! Finds the files and the folders of headers that a compile command names.
//!
//! They tell the user's own files from the compiler's, so that an export or an audit can take them
//! along. Where a build cannot be observed, the files also join the compiler's own list.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::toolchain::read_code;

/// The flags that name a folder of headers, in the order in which the compiler searches those.
pub const HEADER_FLAGS: [&str; 5] = [
    "-iquote",
    "-I",
    "--include-directory=",
    "-isystem",
    "-idirafter",
];
pub const HEADER_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];
/// Files of arguments may name each other, even in a circle.
const MAX_ARGUMENT_FILES: usize = 32;
/// What lies in these folders comes with the system, and is on a judge's machine too.
const SYSTEM_FOLDERS: [&str; 10] = [
    "/usr/include",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/bin",
    "/usr/share",
    "/usr/local",
    "/bin",
    "/lib",
    "/dev",
];

/// What the words and the variables of a compile command refer to, each as it was written.
#[derive(Default)]
pub struct NamedInputs {
    /// The folder from which relative paths start, unless the sources are copied to the cache.
    folder: Option<PathBuf>,
    pub header_folders: Vec<PathBuf>,
    /// Files such as a grader's object to link with.
    pub files: Vec<PathBuf>,
    argument_files: usize,
}

impl NamedInputs {
    pub fn new(folder: Option<&Path>) -> Self {
        Self {
            folder: folder.map(Path::to_owned),
            ..Self::default()
        }
    }

    pub fn read_words(&mut self, words: &[String]) {
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if let Some((_, folder)) = flag_with_value(&HEADER_FLAGS, word, &mut words) {
                self.header_folders.push(folder.into());
            } else if let Some(name) = word.strip_prefix('@') {
                self.read_argument_file(name);
            } else {
                self.read_file(word);
            }
        }
    }

    pub fn read_variable(&mut self, name: &OsStr, value: &OsStr) {
        if HEADER_VARIABLES.iter().any(|known| name == *known) {
            self.header_folders.extend(env::split_paths(value));
        }
    }

    /// The user's own among the files that a compiler listed and those that the command names.
    /// The compiler's own headers have absolute paths outside the folders that the user gave.
    pub fn users_files(&self, listed: &[PathBuf]) -> Vec<PathBuf> {
        let is_users = |file: &&PathBuf| {
            let mut folders = self.header_folders.iter();
            file.is_relative() || folders.any(|folder| file.starts_with(folder))
        };
        let mut files: Vec<PathBuf> = listed.iter().filter(is_users).cloned().collect();
        files.extend_from_slice(&self.files);
        files.retain(|file| !SYSTEM_FOLDERS.iter().any(|folder| file.starts_with(folder)));
        files.sort();
        files.dedup();
        files
    }

    fn read_argument_file(&mut self, name: &str) {
        self.argument_files += 1;
        if let Some(path) = self.read_file(name)
            && self.argument_files <= MAX_ARGUMENT_FILES
            && let Some(words) = read_code(&path).as_deref().and_then(shlex::split)
        {
            self.read_words(&words);
        }
    }

    /// Adds `word` if it is the path of a file, and returns where that lies.
    fn read_file(&mut self, word: &str) -> Option<PathBuf> {
        let mut path = PathBuf::from(word);
        if path.is_relative() {
            path = self.folder.as_ref()?.join(path);
        }
        if !path.is_file() {
            return None;
        }
        self.files.push(word.into());
        Some(path)
    }
}

/// The one of `flags` that `word` is, and its value. That is joined to it, or is the next word.
pub fn flag_with_value<'a>(
    flags: &[&'static str],
    word: &'a str,
    rest: &mut dyn Iterator<Item = &'a str>,
) -> Option<(&'static str, &'a str)> {
    let flag = flags.iter().find(|flag| word.starts_with(**flag))?;
    match &word[flag.len()..] {
        "" => Some((flag, rest.next()?)),
        joined => Some((flag, joined)),
    }
}
