//! Where a program's code is. `build` turns each kind of [`Source`] into a program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A folder that holds a `Cargo.toml`, or the main file of one of a package's binaries. For a
    /// file, nothing is written in the package's folder.
    Cargo(PathBuf),
    /// A source file or an executable, used where it lies.
    File(PathBuf),
    /// Files that are copied into the cache and built there.
    Files(Box<FileSet>),
}

/// A program as a package or a class hands it over: its own files, and what is added to them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileSet {
    /// A source file, or a folder of them.
    pub path: PathBuf,
    /// Files copied beside it that are compiled only if it refers to them.
    pub companions: Vec<PathBuf>,
    /// A folder with one sub-folder per language, copied over the program.
    pub include: Option<PathBuf>,
    /// Replacements for `{{name}}`.
    pub constants: BTreeMap<String, String>,
    /// Whether `build` and `run` scripts are obeyed.
    pub scripts: bool,
    /// The Kattis code of its language, if the extension is not to decide.
    pub language: Option<String>,
    /// The main file or class, if not the usual one.
    pub entry: Option<String>,
    /// A folder for its executable to lie in, since a program can see the path that starts it.
    pub binary_folder: PathBuf,
}

impl FileSet {
    /// The files at `path`, with nothing added.
    pub fn at(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            ..Self::default()
        }
    }
}

impl Source {
    pub fn path(&self) -> &Path {
        match self {
            Self::Cargo(path) | Self::File(path) => path,
            Self::Files(file_set) => &file_set.path,
        }
    }
}
