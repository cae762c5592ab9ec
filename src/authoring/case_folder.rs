//! The files in a problem's folder of cases, and where new ones go.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::changes::Changes;
use super::names;
use crate::formats::cases::MAX_DEPTH;
use crate::formats::layout::{self, Side};
use crate::fs::listing::{is_by_product, is_ignored};
use crate::model::{Context, Result, fail};
use crate::text;

/// Unlike the loader it lists every file, even an expected output that has no input.
pub struct CaseFolder {
    folder: PathBuf,
    files: BTreeMap<(String, Side), Vec<PathBuf>>,
}

impl CaseFolder {
    /// A folder that does not exist yet has no files.
    pub fn read(folder: PathBuf) -> Result<Self> {
        let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
        if !folder.is_dir() {
            return Ok(Self { folder, files });
        }
        let entries = WalkDir::new(&folder)
            .follow_links(true)
            .min_depth(1)
            .max_depth(MAX_DEPTH + 1)
            .into_iter()
            .filter_entry(|entry| !is_by_product(&entry.file_name().to_string_lossy()));
        for entry in entries {
            if entry.as_ref().is_err_and(is_about_litter) {
                continue;
            }
            let entry = entry.cannot_at("read", &folder)?;
            let relative = text::name(entry.relative_path());
            if entry.file_type().is_file()
                && let Some((side, name)) = layout::plain(&relative)
            {
                let paths = files.entry((name.to_owned(), side)).or_default();
                paths.push(entry.into_path());
            }
        }
        Ok(Self { folder, files })
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// The files of one side of a case. There can be several, such as a `.out` and a `.ans`.
    pub fn files(&self, case: &str, side: Side) -> &[PathBuf] {
        self.files
            .get(&(case.to_owned(), side))
            .map_or(&[], Vec::as_slice)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.files
            .iter()
            .filter(|((_, side), _)| *side == Side::Input)
            .flat_map(|(_, paths)| paths)
    }

    /// One more than the highest number in `group`, which is empty or ends in a slash.
    pub fn next_number(&self, group: &str) -> u64 {
        let numbers = self
            .files
            .keys()
            .filter_map(|(name, _)| name.strip_prefix(group)?.parse::<u32>().ok());
        numbers.max().map_or(1, |highest| u64::from(highest) + 1)
    }

    /// The name of a new case. No name, or only a group such as `edge/`, gets the next number.
    pub fn free_name(&self, typed: Option<&str>) -> Result<String> {
        let name = match typed {
            None => self.next_number("").to_string(),
            Some(group) if group.ends_with('/') => format!("{group}{}", self.next_number(group)),
            Some(name) => name.strip_suffix(".in").unwrap_or(name).to_owned(),
        };
        names::check_case(&name)?;
        for side in [Side::Input, Side::Answer] {
            if let Some(file) = self.files(&name, side).first() {
                fail!(
                    "{} exists already; choose another name, or leave it out to get a number",
                    text::path(file)
                );
            }
        }
        self.new_path(&name, Side::Input)?;
        Ok(name)
    }

    /// Where a new file of `case` goes. A path through a link is refused.
    pub fn new_path(&self, case: &str, side: Side) -> Result<PathBuf> {
        let extension = match side {
            Side::Input => "in",
            Side::Answer => "out",
        };
        let path = self.folder.join(format!("{case}.{extension}"));
        self.check_inside(&path)?;
        Ok(path)
    }

    /// Refuses a path through a link, since a write there could land anywhere.
    pub fn check_inside(&self, path: &Path) -> Result<()> {
        for step in path.ancestors().take_while(|&step| step != self.folder) {
            refuse_link(step)?;
        }
        Ok(())
    }

    /// Plans the files of a new case.
    pub fn add(
        &self,
        case: &str,
        input: Vec<u8>,
        answer: Option<Vec<u8>>,
        changes: &mut Changes,
    ) -> Result<()> {
        changes.create(self.new_path(case, Side::Input)?, input);
        if let Some(answer) = answer {
            changes.create(self.new_path(case, Side::Answer)?, answer);
        }
        Ok(())
    }
}

pub fn refuse_link(path: &Path) -> Result<()> {
    if path.is_symlink() {
        fail!(
            "{} is a symbolic link, and cases are not written through one; remove it, or use another name",
            text::path(path)
        );
    }
    Ok(())
}

/// An editor's lock file is a link to nothing, which fails before the walk's filter sees it.
fn is_about_litter(error: &walkdir::Error) -> bool {
    let name = error.path().and_then(Path::file_name);
    name.is_some_and(|name| is_ignored(&text::name(name)))
}
