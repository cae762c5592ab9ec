//! Problems that come as a folder of their own, or as a zip of one, in some judge's format.
//!
//! Each format is a [`PackageFormat`]: a test for its folders, and a reader. To add one, write those
//! two functions and list them in [`FORMATS`]. A zip is unpacked once, into the cache, so that the
//! readers only ever see folders.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub use super::library_checker::{LibraryRequest, library_tests};
use super::{Config, Settings, kattis, library_checker, polygon};
use crate::cache::{Cache, Key};
use crate::exec::{Interrupt, Stamp};
use crate::fs::archive;
use crate::fs::listing::{is_hidden, list_with_hidden};
use crate::model::units::GIB;
use crate::model::{Context, Notes, Problem, Result, Rules, Toolchain};
use crate::text::{self, file_stem};

/// Every format of package that is read. The first that recognises a folder loads it.
const FORMATS: [&PackageFormat; 3] = [&kattis::FORMAT, &polygon::FORMAT, &library_checker::FORMAT];

/// A contest may keep its packages in folders for rounds or divisions.
const SEARCH_DEPTH: usize = 3;

/// The most that a zip may unpack to.
const MAX_UNPACKED_BYTES: u64 = 8 * GIB;

pub struct PackageFormat {
    pub recognises: fn(&Path) -> bool,
    pub load: fn(&LoadRequest<'_>, &mut Notes) -> Result<Problem>,
}

pub struct LoadRequest<'a> {
    pub folder: &'a Path,
    /// What the problem is to be called.
    pub name: &'a str,
    /// The settings from the command line, of which the three limits apply to a package.
    pub flags: &'a Settings,
    /// The user's languages, which a format may adapt.
    pub toolchain: &'a Toolchain,
    /// Whether samples alone will do, since the command makes inputs of its own.
    pub makes_inputs: bool,
}

pub struct Package {
    pub folder: PathBuf,
    pub format: &'static PackageFormat,
    /// The folder or the zip in which it was found.
    origin: PathBuf,
    /// The folder that has the files of `origin`.
    top: PathBuf,
}

impl Package {
    /// The zip that holds this package and no other.
    pub fn own_zip(&self) -> Option<&Path> {
        (self.folder == self.top && is_zip(&self.origin)).then_some(&self.origin)
    }

    /// The `runner.toml` files that apply. A zip has those that it would have if unpacked in place.
    pub fn settings(&self) -> Result<Arc<Config>> {
        Config::above(&self.origin)?.descend(&self.top, &self.folder)
    }
}

/// `path` if it is a package, and otherwise the packages below it or in the zip that it is.
pub fn find(path: &Path) -> Result<Vec<Package>> {
    let mut top = path.to_owned();
    if is_zip(path) {
        top = unpack(path)?;
        // A zip that was made of a folder holds that folder, which is not one more level.
        if let [only] = &list_with_hidden(&top, &|_| true)?[..]
            && only.is_dir()
        {
            top = only.clone();
        }
    }
    let mut packages = Vec::new();
    search(&top, |folder| {
        let Some(format) = format_of(folder) else {
            return false;
        };
        packages.push(Package {
            folder: folder.to_owned(),
            format,
            origin: path.to_owned(),
            top: top.clone(),
        });
        true
    })?;
    Ok(packages)
}

/// Whether `folder` is itself a package.
pub fn recognises(folder: &Path) -> bool {
    format_of(folder).is_some()
}

fn format_of(folder: &Path) -> Option<&'static PackageFormat> {
    FORMATS
        .into_iter()
        .find(|format| (format.recognises)(folder))
}

/// Offers `top` and the folders below it to `claim`, but none below a folder that it claims.
fn search(top: &Path, mut claim: impl FnMut(&Path) -> bool) -> Result<()> {
    let mut level = vec![top.to_owned()];
    for _ in 0..SEARCH_DEPTH {
        let mut next_level = Vec::new();
        for folder in level.into_iter().filter(|path| path.is_dir()) {
            if !claim(&folder) && (folder == top || !is_hidden(&folder)) {
                next_level.extend(list_with_hidden(&folder, &Path::is_dir)?);
            }
        }
        level = next_level;
    }
    Ok(())
}

pub fn is_zip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("zip") && path.is_file()
}

/// The folder that holds the zip's files. It is named after the zip, and lasts while that does
/// not change.
fn unpack(zip: &Path) -> Result<PathBuf> {
    #[derive(Hash)]
    struct UnpackedKey<'a>(&'a Path, Option<Stamp>);
    let cache = Cache::open()?;
    let home = cache.folder(&Key::of(&UnpackedKey(zip, Stamp::of(zip))))?;
    let folder = home.join(folder_name(zip));
    if folder.is_dir() {
        return Ok(folder);
    }
    // The rename keeps a half-unpacked package from ever being found.
    let draft = tempfile::tempdir_in(&home).cannot_at("write in", &home)?;
    archive::unpack(zip, draft.path(), MAX_UNPACKED_BYTES, &Interrupt::default())?;
    let renamed = fs::rename(draft.path(), &folder);
    // Another runner may have unpacked the same zip meanwhile.
    if !folder.is_dir() {
        renamed.cannot_at("create", &folder)?;
    }
    Ok(folder)
}

/// Polygon ends a zip's name with `$linux` or `$windows`, which is no part of the problem's.
fn folder_name(zip: &Path) -> String {
    let stem = file_stem(zip);
    let name = stem.split('$').next().unwrap_or_default();
    match name.trim_matches('.') {
        "" => "package".to_owned(),
        name => name.to_owned(),
    }
}

/// A format that is recognised only so that a message can name it.
struct UnreadFormat {
    description: &'static str,
    /// The file that describes a problem.
    file: &'static str,
    /// Other tools use the same file names, so one of these must lie beside it.
    neighbours: &'static [&'static str],
}

const UNREAD: [UnreadFormat; 5] = [
    UnreadFormat {
        description: "a CMS task",
        file: "task.yaml",
        neighbours: &["gen", "input", "sol", "statement", "testo"],
    },
    UnreadFormat {
        description: "a TPS task",
        file: "problem.json",
        neighbours: &["subtasks.json", "solutions.json"],
    },
    UnreadFormat {
        description: "a Sinol package",
        file: "config.yml",
        neighbours: &["prog"],
    },
    UnreadFormat {
        description: "a DMOJ problem",
        file: "init.yml",
        neighbours: &[],
    },
    UnreadFormat {
        description: "a UOJ problem",
        file: "problem.conf",
        neighbours: &[],
    },
];

impl UnreadFormat {
    fn recognises(&self, folder: &Path) -> bool {
        let is_there = |name: &&str| folder.join(name).exists();
        folder.join(self.file).is_file()
            && (self.neighbours.is_empty() || self.neighbours.iter().any(is_there))
    }
}

/// A message for each problem at or below `top` whose format is known, but is not read.
pub fn unread(top: &Path) -> Result<Vec<String>> {
    let mut messages = Vec::new();
    search(top, |folder| {
        if recognises(folder) {
            return true;
        }
        let Some(format) = UNREAD.iter().find(|format| format.recognises(folder)) else {
            return false;
        };
        messages.push(format!(
            "{} is {} ({}), which the runner does not read; it reads Kattis, Polygon and Library Checker problems",
            text::path(folder),
            format.description,
            format.file
        ));
        true
    })?;
    Ok(messages)
}

/// The rules of any package. Its author chose how outputs are compared, and may have solutions in
/// languages that this machine lacks.
pub fn package_rules(toolchain: Toolchain) -> Rules {
    Rules {
        toolchain: Arc::new(toolchain),
        skips_unsupported_solutions: true,
        skips_unsupported_validators: true,
        comparison_is_fixed: true,
        generates_lf: true,
        ..Rules::default()
    }
}

/// Whether a path that a package gives stays inside the folder that it starts from.
pub fn stays_inside(relative: &Path) -> bool {
    let mut parts = relative.components();
    parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// The number of the line in which a parser stopped, `offset` bytes into `document`.
pub fn line_at(document: &str, offset: usize) -> usize {
    let before = document.bytes().take(offset);
    before.filter(|&byte| byte == b'\n').count() + 1
}
