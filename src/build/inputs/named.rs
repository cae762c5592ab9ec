//! Finds the files and folders that a compile command names, which no compiler lists.

use std::env;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::{add_file, is_system_path, read_code};
use crate::cache::Digest;

const HEADER_FLAGS: [&str; 5] = [
    "-I",
    "-iquote",
    "-isystem",
    "-idirafter",
    "--include-directory=",
];
const HEADER_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];
/// Flags that may have a path joined to them.
const PATH_FLAGS: [&str; 3] = ["-B", "-T", "-F"];
/// Where `make install` puts a library.
const LOCAL_LIBRARIES: &str = "/usr/local/lib";
/// Files of arguments may name each other, even in a circle.
const MAX_ARGUMENT_FILES: usize = 32;

/// What the words and the variables of a compile command refer to.
#[derive(Default)]
pub struct NamedInputs {
    /// The folder from which relative paths start, unless that is a slot.
    folder: Option<PathBuf>,
    /// The folders that are searched for headers, as they were written.
    pub header_folders: Vec<PathBuf>,
    library_folders: Vec<PathBuf>,
    /// Files such as a grader's object to link with, as they were written.
    pub files: Vec<PathBuf>,
    /// Whether it names a folder from which the compiler may read anything.
    pub has_other_folder: bool,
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
            if let Some(folder) = value_of(&HEADER_FLAGS, word, &mut words) {
                self.header_folders.push(folder.into());
            } else if let Some(folder) = value_of(&["-L"], word, &mut words) {
                // For `rustc`, the kind of library may come first, as in `native=lib`.
                let folder = folder.split_once('=').map_or(folder, |(_, folder)| folder);
                self.library_folders.push(folder.into());
            } else if let Some(name) = value_of(&["-l"], word, &mut words) {
                for extension in ["a", "so"] {
                    self.read_path(&format!("{LOCAL_LIBRARIES}/lib{name}.{extension}"));
                }
            } else if let Some(path) = value_of(&PATH_FLAGS, word, &mut words) {
                self.read_path(path);
            } else if let Some(file) = word.strip_prefix('@') {
                self.read_argument_file(file);
            } else {
                self.read_other_word(word);
            }
        }
    }

    pub fn read_variable(&mut self, name: &OsStr, value: &OsStr) {
        if HEADER_VARIABLES.iter().any(|known| name == *known) {
            self.header_folders.extend(env::split_paths(value));
        } else if name == "LIBRARY_PATH" {
            self.library_folders.extend(env::split_paths(value));
        } else if name != "SDKROOT" && name != "PATH" {
            self.read_other_word(&value.to_string_lossy());
        }
    }

    /// A word may hold several, as `-Wl,-L,lib` and a command for `sh -c` do.
    fn read_other_word(&mut self, word: &str) {
        const SEPARATORS: [char; 4] = [',', '=', ':', ' '];
        if !self.read_path(word) && word.contains(SEPARATORS) {
            let parts: Vec<String> = word.split(SEPARATORS).map(str::to_owned).collect();
            self.read_words(&parts);
        }
    }

    fn read_argument_file(&mut self, name: &str) {
        self.read_path(name);
        self.argument_files += 1;
        let code = self.locate(Path::new(name));
        let code = code.and_then(|path| read_code(&path)).unwrap_or_default();
        match shlex::split(&code) {
            Some(words) if self.argument_files <= MAX_ARGUMENT_FILES => self.read_words(&words),
            _ => self.has_other_folder = true,
        }
    }

    /// Returns whether `word` is the path of a file or a folder.
    fn read_path(&mut self, word: &str) -> bool {
        let Some(path) = self.locate(Path::new(word)).filter(|_| !word.is_empty()) else {
            return false;
        };
        if path.is_file() {
            self.files.push(word.into());
        } else if path.is_dir() {
            self.has_other_folder |= !is_system_path(&path);
        }
        path.exists()
    }

    /// A relative path in a slot leads to a copy, which the build's key holds already.
    fn locate(&self, path: &Path) -> Option<PathBuf> {
        if path.is_absolute() {
            return Some(path.to_owned());
        }
        Some(self.folder.as_ref()?.join(path))
    }

    /// Whether the compiler may find headers outside the folder of the sources.
    pub fn has_outside_headers(&self) -> bool {
        let mut folders = self.header_folders.iter();
        folders.any(|folder| self.locate(folder).is_some_and(|path| path.is_dir()))
    }

    /// A digest of the files and the libraries as they are now.
    pub fn digest(&self) -> String {
        let mut digest = Digest::default();
        for path in self.files.iter().filter_map(|file| self.locate(file)) {
            if is_system_path(&path) {
                digest.add_stamp(&path);
            } else {
                add_file(&mut digest, &path);
            }
        }
        for folder in &self.library_folders {
            if let Some(folder) = self.locate(folder) {
                add_libraries(&mut digest, &folder);
            }
        }
        digest.hex()
    }
}

/// The value of `word`, if it is one of `flags`. The value is joined to it, or is the next word.
fn value_of<'a>(
    flags: &[&str],
    word: &'a str,
    rest: &mut dyn Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let joined = flags.iter().find_map(|flag| word.strip_prefix(flag))?;
    if joined.is_empty() {
        return rest.next();
    }
    Some(joined)
}

/// Libraries may be many and large, so they are compared by version.
fn add_libraries(digest: &mut Digest, folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| is_library(path));
    paths.sort();
    for path in paths {
        digest.add_stamp(&path);
    }
}

fn is_library(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let endings = [".a", ".o", ".so", ".lib"];
    name.starts_with("lib") || endings.iter().any(|ending| name.ends_with(ending))
}
