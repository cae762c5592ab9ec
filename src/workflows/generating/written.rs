//! Copies of generated files, in the places where a problem's layout keeps its cases.
//!
//! The cache remembers what was written to each place. Only a file that still is just that is
//! ever replaced, so without the cache every file that differs counts as the user's own.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::store::{Store, sha256_of};
use crate::cache::{Cache, Digest};
use crate::exec::system;
use crate::model::{Case, Context, Origin, Result};

/// A generated file, and where the layout would keep it.
pub struct FileCopy<'a> {
    pub made: &'a Path,
    pub place: &'a Path,
}

/// What is in a copy's place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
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

impl FileCopy<'_> {
    pub(super) fn standing(&self, store: &Store<'_>) -> Result<Standing> {
        let Ok(metadata) = self.place.symlink_metadata() else {
            return Ok(Standing::Absent);
        };
        if !self.place.is_file() {
            return Ok(Standing::Foreign);
        }
        let present = store.identify(self.place)?.sha256;
        if present == store.identify(self.made)?.sha256 {
            return Ok(Standing::Current);
        }
        let written = store.cache.recall(&self.key());
        if metadata.is_file() && written.as_deref() == Some(present.as_bytes()) {
            return Ok(Standing::Outdated);
        }
        Ok(Standing::Foreign)
    }

    /// Writes the copy if it is absent or outdated, and returns what was there before.
    pub fn write(&self, cache: &Cache) -> Result<Standing> {
        let store = Store::new(cache);
        let standing = self.standing(&store)?;
        let key = self.key();
        let written = cache.recall(&key);
        match standing {
            Standing::Foreign => return Ok(standing),
            Standing::Current => {}
            Standing::Absent => self.copy(false).cannot_at("write", self.place)?,
            Standing::Outdated => {
                // Nothing is replaced on the word of a stamp alone.
                if written != Some(sha256_of(self.place)?.into_bytes()) {
                    return Ok(Standing::Foreign);
                }
                self.copy(true).cannot_at("write", self.place)?;
            }
        }
        let sha256 = store.identify(self.made)?.sha256;
        // A file that was there already stays the user's, even if a recipe gives the same bytes.
        if standing != Standing::Current {
            store.vouch_for(self.place, &sha256);
            cache.remember(&key, sha256.as_bytes())?;
        }
        Ok(standing)
    }

    fn copy(&self, replaces: bool) -> io::Result<()> {
        let folder = self.place.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = system::create_temporary_file(folder, ".runner-")?;
        io::copy(&mut File::open(self.made)?, file.as_file_mut())?;
        if replaces {
            system::move_over(file.into_temp_path(), self.place)?;
        } else {
            file.persist_noclobber(self.place)?;
        }
        Ok(())
    }

    fn key(&self) -> Digest {
        let mut key = Digest::default();
        key.add("written case file").add_path(self.place);
        key
    }
}
