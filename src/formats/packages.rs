//! Problems that come as a folder of their own, in some judge's format.

use std::path::{Path, PathBuf};

use super::{Settings, kattis, list};
use crate::model::{Notes, Problem, Result, Toolchain};

/// Every format of package that is read. The first that recognises a folder loads it.
const FORMATS: [&PackageFormat; 1] = [&kattis::FORMAT];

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

pub struct Package {
    pub folder: PathBuf,
    pub format: &'static PackageFormat,
}

/// `folder` if it is a package, and otherwise the packages below it.
pub fn find(folder: &Path) -> Result<Vec<Package>> {
    let mut level = vec![folder.to_owned()];
    let mut packages = Vec::new();
    for _ in 0..SEARCH_DEPTH {
        let mut next_level = Vec::new();
        for folder in level.into_iter().filter(|path| path.is_dir()) {
            match FORMATS.iter().find(|format| (format.recognises)(&folder)) {
                Some(format) => packages.push(Package { folder, format }),
                None => next_level.extend(list(&folder)?),
            }
        }
        level = next_level;
    }
    Ok(packages)
}
