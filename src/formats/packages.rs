//! Problems that come as a folder of their own, or as a zip of one, in some judge's format.

mod unread;
mod zipped;

use std::path::{Path, PathBuf};

use super::{Settings, kattis, library_checker, list, polygon};
use crate::model::{Limits, Notes, Problem, Result, Toolchain};
pub use library_checker::{LibraryRequest, library_tests};
pub use unread::unread;
pub use zipped::is_zip;

/// Every format of package that is read. The first that recognises a folder loads it.
const FORMATS: [&PackageFormat; 3] = [&kattis::FORMAT, &polygon::FORMAT, &library_checker::FORMAT];

/// A contest may keep its packages in folders for rounds or divisions.
const SEARCH_DEPTH: usize = 3;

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
}

impl LoadRequest<'_> {
    /// The limits that a package states, unless the command line gives others.
    pub fn limits(&self, stated: Limits) -> Limits {
        let flags = self.flags;
        Limits {
            time: flags.time_limit.map_or(stated.time, |time| time.0),
            memory: flags.memory_limit.map_or(stated.memory, |size| size.0),
            output: flags.output_limit.map_or(stated.output, |size| size.0),
        }
    }
}

pub struct Package {
    pub folder: PathBuf,
    pub format: &'static PackageFormat,
}

/// `path` if it is a package, and otherwise the packages below it or in the zip that it is.
pub fn find(path: &Path) -> Result<Vec<Package>> {
    if zipped::holds_package(path)? {
        return find_folders(&zipped::unpack(path)?);
    }
    find_folders(path)
}

fn find_folders(folder: &Path) -> Result<Vec<Package>> {
    let mut packages = Vec::new();
    search(folder, |folder| {
        let Some(format) = format_of(folder) else {
            return false;
        };
        let folder = folder.to_owned();
        packages.push(Package { folder, format });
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
            if !claim(&folder) {
                next_level.extend(list(&folder)?);
            }
        }
        level = next_level;
    }
    Ok(())
}
