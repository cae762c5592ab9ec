//! Lists the files in a folder of cases, within the limits.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{MAX_CASES, MAX_DEPTH, MAX_FOLDERS};
use crate::formats::layout::{self, Extra};
use crate::fs::listing::{is_by_product, is_hidden};
use crate::model::{Context, Result, fail};
use crate::text::{self, file_name};

/// A folder of cases, and what messages call it.
pub struct Root<'a> {
    pub path: &'a Path,
    /// The archive that was unpacked here. Users know the files by their place in it.
    pub archive: Option<&'a Path>,
    /// Whether it holds a project too, and so is searched as a whole tree is.
    pub holds_other_files: bool,
}

#[derive(Default)]
pub struct Listing {
    pub files: Vec<ListedFile>,
    /// The relative path of every folder, in lower case.
    pub folders: HashSet<String>,
    /// The folders that are named as a case's data files are.
    pub data_folders: Vec<ListedFile>,
}

pub struct ListedFile {
    pub relative: String,
    pub path: PathBuf,
}

impl<'a> Root<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self {
            path,
            archive: None,
            holds_other_files: false,
        }
    }

    /// The root, or a path under it, as the user knows it.
    pub fn show(&self, path: &Path) -> String {
        let Some(archive) = self.archive else {
            return text::path(path);
        };
        let mut known = archive.to_owned();
        known.extend(path.strip_prefix(self.path).unwrap_or(path));
        text::path(&known)
    }

    pub fn list(&self) -> Result<Listing> {
        let entries = WalkDir::new(self.path)
            .follow_links(true)
            .min_depth(1)
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || self.is_listed(entry));
        let mut listing = Listing::default();
        let mut folder_count = 0;
        for entry in entries {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.excuse(&error)?;
                    continue;
                }
            };
            let relative = text::name(entry.relative_path());
            if entry.file_type().is_dir() {
                folder_count += 1;
                self.check_folder_limits(folder_count, entry.depth())?;
                listing.folders.insert(relative.to_lowercase());
                if layout::extra(&relative).is_some_and(|(extra, _)| extra == Extra::Files) {
                    let path = entry.into_path();
                    listing.data_folders.push(ListedFile { relative, path });
                }
            } else if entry.file_type().is_file() {
                let path = entry.into_path();
                listing.files.push(ListedFile { relative, path });
                // A case has two files.
                self.check_case_limit(listing.files.len().div_ceil(2))?;
            } else if layout::plain(&relative).is_some() {
                let shown = self.show(entry.path());
                fail!("{shown} is not a regular file; replace it with one");
            }
        }
        Ok(listing)
    }

    fn is_listed(&self, entry: &DirEntry) -> bool {
        let is_below_hidden = self.holds_other_files
            && entry.depth() > 1
            && entry.file_type().is_dir()
            && entry.path().parent().is_some_and(is_hidden);
        !is_below_hidden && !is_by_product(&entry.file_name().to_string_lossy())
    }

    /// Passes over an error about what is no case, and explains any other.
    fn excuse(&self, error: &walkdir::Error) -> Result<()> {
        let path = error.path().unwrap_or(self.path);
        // An editor's lock file is a link to nothing.
        let name = file_name(path);
        if is_by_product(&name) || (is_hidden(path) && layout::plain(&name).is_none()) {
            return Ok(());
        }
        let shown = self.show(path);
        let Some(cause) = error.io_error() else {
            fail!("{shown} is a symbolic link loop; remove the link");
        };
        if cause.kind() == ErrorKind::NotFound && path.is_symlink() {
            fail!("{shown} is a symbolic link to nothing; mend or remove it");
        }
        Err(cause).cannot(&format!("read {shown}"))
    }

    fn check_folder_limits(&self, count: usize, depth: usize) -> Result<()> {
        if count > MAX_FOLDERS || depth > MAX_DEPTH {
            fail!(
                "{} is over the limit of {MAX_FOLDERS} folders, {MAX_DEPTH} deep; flatten it",
                self.show(self.path)
            );
        }
        Ok(())
    }

    pub fn check_case_limit(&self, count: usize) -> Result<()> {
        if count > MAX_CASES {
            fail!(
                "{} is over the limit of {MAX_CASES} cases; split the problem",
                self.show(self.path)
            );
        }
        Ok(())
    }
}
