//! Copies of generated files, in the places where a problem's layout keeps its cases.
//!
//! A [`Record`] in the folder that holds both the problem and its cases has the checksum of each
//! copy that the runner wrote. Any other file that differs is the user's own, and is kept.

use std::fs::File;
use std::path::Path;

use crate::cache::Cache;
use crate::fs::{self, Record};
use crate::model::{Case, Context, GENERATED_RECORD, Origin, Problem, Result};

/// A generated file, and where the layout would keep it.
pub struct FileCopy<'a> {
    pub made: &'a Path,
    pub place: &'a Path,
}

/// What is in a copy's place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CopyState {
    Absent,
    Current,
    /// An earlier version that the runner wrote, and that nobody has edited.
    Outdated,
    /// Something that the user wrote or edited.
    Foreign,
}

/// The copies of a case's files. `planned` is the case as it was loaded.
pub fn copies<'a>(
    planned: &'a Case,
    input: &'a Path,
    answer: Option<&'a Path>,
) -> Vec<FileCopy<'a>> {
    let Some(recipe) = &planned.recipe else {
        return Vec::new();
    };
    // Cases that an editor keeps as text in one file of its own have no place for copies.
    let is_input_file = planned.input.extension() == Some("in".as_ref());
    if matches!(recipe.input, Origin::Text(_)) && !is_input_file {
        return Vec::new();
    }
    let mut copies = Vec::new();
    let mut add = |origin: &Origin, made: &'a Path, place: &'a Path| {
        let is_own_origin =
            matches!(origin, Origin::Stored(path) | Origin::StoredText(path) if path == place);
        if !is_own_origin {
            copies.push(FileCopy { made, place });
        }
    };
    add(&recipe.input, input, &planned.input);
    if let Some(made) = answer
        && let Some(place) = &planned.answer
    {
        add(&recipe.answer, made, place);
    }
    copies
}

pub fn open_record(problem: &Problem) -> Result<Record> {
    let cases = super::all_cases(problem).filter(|case| case.recipe.is_some());
    let mut places: Vec<&Path> = cases.map(|case| case.input.as_path()).collect();
    places.extend(
        problem
            .generated_files
            .iter()
            .map(|(place, _)| place.as_path()),
    );
    let home = &problem.home.folder;
    let holds_all = |folder: &&Path| places.iter().all(|place| place.starts_with(folder));
    let folder = home.ancestors().find(holds_all).unwrap_or(home);
    Record::open(&folder.join(GENERATED_RECORD))
}

impl FileCopy<'_> {
    pub fn state(&self, record: &Record, cache: &Cache) -> Result<CopyState> {
        if self.place.is_file() && cache.sha256(self.place)? == cache.sha256(self.made)? {
            return Ok(CopyState::Current);
        }
        record.status(self.place).map(CopyState::from)
    }

    /// Writes the copy if it is absent or outdated, and returns what was there before.
    pub fn write(&self, record: &mut Record, cache: &Cache) -> Result<CopyState> {
        match self.state(record, cache)? {
            // A file that was there already stays the user's, even if a recipe gives the same bytes.
            state @ (CopyState::Current | CopyState::Foreign) => Ok(state),
            CopyState::Absent | CopyState::Outdated => {
                let contents = File::open(self.made).cannot_at("read", self.made)?;
                record.write(self.place, contents).map(CopyState::from)
            }
        }
    }
}

/// This is for a file that differs from the generated one.
impl From<fs::FileStatus> for CopyState {
    fn from(state: fs::FileStatus) -> Self {
        match state {
            fs::FileStatus::Missing => Self::Absent,
            fs::FileStatus::Unchanged => Self::Outdated,
            fs::FileStatus::Edited | fs::FileStatus::Foreign => Self::Foreign,
        }
    }
}
