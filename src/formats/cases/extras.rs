//! What a case may have beside its input: `NAME.args`, `NAME.files/` and `NAME.status`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::CaseFile;
use super::walk::Listing;
use crate::formats::layout::{self, Extra, Side};
use crate::fs::file;
use crate::model::units::MIB;
use crate::model::{Case, CaseOptions, Result, fail};
use crate::text;

const MAX_BYTES: u64 = MIB;

/// The extras in a folder of cases, by the name of their case.
#[derive(Default)]
pub struct Extras(HashMap<String, Vec<(Extra, PathBuf)>>);

impl Extras {
    /// Takes out of `listing` the extras, and the data files, which may be named like cases.
    pub(super) fn take_from(listing: &mut Listing) -> Self {
        let mut extras = Self::default();
        if !listing.data_folders.is_empty() {
            drop_data_files(listing);
        }
        for folder in listing.data_folders.drain(..) {
            if let Some((extra, name)) = layout::extra(&folder.relative) {
                extras.add(name, extra, folder.path);
            }
        }
        listing
            .files
            .retain(|file| match layout::extra(&file.relative) {
                Some((Extra::Files, _)) | None => true,
                Some((extra, name)) => {
                    extras.add(name, extra, file.path.clone());
                    false
                }
            });
        extras
    }

    fn add(&mut self, case: &str, extra: Extra, path: PathBuf) {
        let of_case = self.0.entry(case.to_owned()).or_default();
        of_case.push((extra, path));
    }

    /// A fault for each `.args` or `.status` file that is named for none of the cases' `files`.
    pub(super) fn without_a_case(&self, files: &[CaseFile]) -> Vec<(String, String)> {
        let names: HashSet<&String> = files.iter().map(|file| &file.name).collect();
        let mut faults = Vec::new();
        for (name, extras) in self.0.iter().filter(|(name, _)| !names.contains(name)) {
            for (_, path) in extras.iter().filter(|(extra, _)| *extra != Extra::Files) {
                let shown = text::path(path);
                let fault = format!("{shown} has no input; add the input file, or remove this one");
                faults.push((name.clone(), fault));
            }
        }
        faults.sort();
        faults
    }

    pub fn attach_to(&self, case: &mut Case) -> Result<()> {
        let Some(extras) = self.0.get(&case.name) else {
            return Ok(());
        };
        let mut options = CaseOptions::default();
        let mut seen = HashSet::new();
        for (extra, path) in extras {
            if !seen.insert(extra) {
                let shown = text::path(path);
                fail!("{shown} is one of two such files of its case; remove one");
            }
            match extra {
                Extra::Arguments => options.args = read_arguments(path)?,
                Extra::Files => options.files = Some(path.clone()),
                Extra::Status => options.status = read_status(path)?,
            }
        }
        case.options = Some(Arc::new(options));
        Ok(())
    }
}

/// With no input beside it, a folder `NAME.files` is a group like any other.
fn drop_data_files(listing: &mut Listing) {
    let mut inputs = HashSet::new();
    for file in &listing.files {
        if let Some((Side::Input, name)) = layout::plain(&file.relative) {
            inputs.insert(name);
        }
    }
    let mut folders = HashSet::new();
    for folder in &listing.data_folders {
        if layout::extra(&folder.relative).is_some_and(|(_, name)| inputs.contains(name)) {
            folders.insert(folder.path.as_path());
        }
    }
    let is_data = |path: &Path| path.ancestors().any(|above| folders.contains(above));
    listing.files.retain(|file| !is_data(&file.path));
}

/// The file is split as a shell would split it. A line end is a space.
fn read_arguments(path: &Path) -> Result<Vec<String>> {
    let shown = text::path(path);
    let line = file::read_text(path, MAX_BYTES)?;
    if line.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        fail!("{shown} is not UTF-8 text; save it as UTF-8");
    }
    match shlex::split(&line) {
        Some(words) => Ok(words),
        None => fail!("a quote in {shown} is never closed; close it, or put \\ before it"),
    }
}

fn read_status(path: &Path) -> Result<i32> {
    match file::read_text(path, MAX_BYTES)?.trim().parse::<u8>() {
        Ok(status) => Ok(status.into()),
        Err(_) => fail!(
            "{} is not an exit status; write one number from 0 to 255 in it, as UTF-8 text",
            text::path(path)
        ),
    }
}
