//! `generate`: writes the generated cases as files, where each problem's layout keeps them.

use std::collections::HashSet;
use std::path::PathBuf;

use super::generating;
pub use super::generating::written::Standing;
use super::generating::written::{self, FileCopy};
use super::load;
use super::setup::{EngineNeeds, Setup};
use crate::engine::{Engine, is_unmade};
use crate::formats::Solutions;
use crate::model::{Case, Notes, Result};
use crate::text;

#[derive(Default)]
pub struct Generated {
    /// Each file that is now in its place, with what was there before.
    pub files: Vec<(PathBuf, Standing)>,
    pub notes: Notes,
    /// The signal that stopped the work.
    pub interrupted: Option<u8>,
}

pub fn generate(setup: &Setup, targets: &[String]) -> Result<Generated> {
    let mut loaded = load::load(setup, targets, Solutions::None)?;
    let mut notes = loaded.notes;
    for problem in &mut loaded.problems {
        // Nothing is judged, so a reference that fails is an error and no verdict.
        problem.submissions.clear();
    }
    let planned = loaded.problems.clone();
    let needs = EngineNeeds {
        builds_once: true,
        ..EngineNeeds::default()
    };
    // The warnings of making are about judging, or are repeated below as errors.
    let mut making = Notes::default();
    let engine = setup.engine(&loaded.root, &mut loaded.problems, needs, &mut making)?;
    notes.errors.extend(making.errors);
    notes.skipped.extend(making.skipped);

    let mut others = Vec::new();
    for (place, origin) in planned.iter().flat_map(|problem| &problem.generated_files) {
        match generating::make_file(&engine, origin) {
            Ok(made) => others.push((made, place)),
            Err(error) => notes.errors.push(error.to_string()),
        }
    }
    let mut copies = Vec::new();
    for (planned, made) in planned.iter().zip(&loaded.problems) {
        for (planned, made) in generating::all_cases(planned).zip(generating::all_cases(made)) {
            copies.extend(copies_of(planned, made));
        }
    }
    for (made, place) in &others {
        copies.push(FileCopy { made, place });
    }
    let mut places = HashSet::new();
    copies.retain(|copy| places.insert(copy.place));
    Ok(write(&engine, &copies, notes))
}

fn copies_of<'a>(planned: &'a Case, made: &'a Case) -> Vec<FileCopy<'a>> {
    if is_unmade(made) {
        return Vec::new();
    }
    written::copies(planned, &made.input, made.answer.as_deref())
}

fn write(engine: &Engine, copies: &[FileCopy<'_>], notes: Notes) -> Generated {
    let interrupt = &engine.pool.interrupt;
    let results = engine.pool.map(copies, |copy, _| {
        interrupt.check()?;
        copy.write(&engine.builder.cache)
    });
    let mut generated = Generated {
        notes,
        interrupted: interrupt.signal(),
        ..Generated::default()
    };
    for (copy, result) in copies.iter().zip(results) {
        match result {
            Ok(Standing::Foreign) => generated.notes.errors.push(format!(
                "{} differs from the generated file and may be your own work, so it is left as it is; remove it or rename it",
                text::path(copy.place)
            )),
            Ok(standing) => generated.files.push((copy.place.to_owned(), standing)),
            Err(_) if interrupt.is_set() => {}
            Err(error) => generated.notes.errors.push(error.to_string()),
        }
    }
    generated
}
