//! Problems that come as a folder of their own, or as a zip of one, in some judge's format.

mod unread;
mod zipped;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use library_checker::{LibraryRequest, library_tests};

use super::{Config, Settings, kattis, library_checker, polygon};
use crate::fs::listing::{is_hidden, list_with_hidden};
use crate::model::{Notes, Problem, Result, Toolchain};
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

pub struct Package {
    pub folder: PathBuf,
    pub format: &'static PackageFormat,
    /// The folder or the zip in which it was found.
    origin: PathBuf,
    /// The folder that has the files of `origin`.
    top: PathBuf,
}

impl Package {
    /// The `runner.toml` files that apply. A zip has those that it would have if unpacked in place.
    pub fn settings(&self) -> Result<Arc<Config>> {
        Config::above(&self.origin)?.descend(&self.top, &self.folder)
    }
}

/// `path` if it is a package, and otherwise the packages below it or in the zip that it is.
pub fn find(path: &Path) -> Result<Vec<Package>> {
    let mut top = path.to_owned();
    if is_zip(path) {
        top = zipped::unpack(path)?;
        // A zip that was made of a folder holds that folder, which is not one more level.
        if let [only] = &list_with_hidden(&top, |_| true)?[..]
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
                next_level.extend(list_with_hidden(&folder, Path::is_dir)?);
            }
        }
        level = next_level;
    }
    Ok(())
}
