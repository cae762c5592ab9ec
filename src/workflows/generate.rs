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
use crate::model::{Case, Notes, Problem, Result};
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

    let mut generated = Generated {
        notes,
        ..Generated::default()
    };
    for (planned, made) in planned.iter().zip(&loaded.problems) {
        if let Err(error) = generated.write_problem(&engine, planned, made) {
            generated.notes.errors.push(error.to_string());
        }
    }
    generated.interrupted = engine.pool.interrupt.signal();
    Ok(generated)
}

fn copies_of<'a>(planned: &'a Case, made: &'a Case) -> Vec<FileCopy<'a>> {
    if is_unmade(made) {
        return Vec::new();
    }
    written::copies(planned, &made.input, made.answer.as_deref())
}

impl Generated {
    /// `planned` is the problem as it was loaded, and `made` is the same with its cases made.
    fn write_problem(&mut self, engine: &Engine, planned: &Problem, made: &Problem) -> Result<()> {
        let mut others = Vec::new();
        for (place, origin) in &planned.generated_files {
            match generating::make_file(engine, origin) {
                Ok(made) => others.push((made, place)),
                Err(error) => self.notes.errors.push(error.to_string()),
            }
        }
        let mut copies = Vec::new();
        for (planned, made) in generating::all_cases(planned).zip(generating::all_cases(made)) {
            copies.extend(copies_of(planned, made));
        }
        for (made, place) in &others {
            copies.push(FileCopy { made, place });
        }
        let mut places = HashSet::new();
        copies.retain(|copy| places.insert(copy.place));

        let mut record = written::open_record(planned)?;
        let before = record.to_text();
        for copy in copies
            .iter()
            .take_while(|_| !engine.pool.interrupt.is_set())
        {
            match copy.write(&mut record, &engine.builder.cache) {
                Ok(Standing::Foreign) => self.notes.errors.push(format!(
                    "{} differs from the generated file and may be your own work, so it is left as it is; remove it or rename it",
                    text::path(copy.place)
                )),
                Ok(standing) => self.files.push((copy.place.to_owned(), standing)),
                Err(error) => self.notes.errors.push(error.to_string()),
            }
        }
        if record.to_text() != before {
            record.save()?;
        }
        Ok(())
    }
}
