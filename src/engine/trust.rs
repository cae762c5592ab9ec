//! Finds the files that changed under a run, so that no mixture of two versions passes.

use std::path::{Path, PathBuf};

use super::Engine;
use super::outcome::CaseOutcome;
use super::reuse::Snapshot;
use super::submission_run::SubmissionRun;
use crate::build::Program;
use crate::judge::Judge;
use crate::model::{Error, Notes};
use crate::text;

/// What has changed of the files that all of a problem's submissions rest on.
pub struct Changes {
    /// A file of a checker or of the interactor.
    jury: Option<PathBuf>,
    /// For each case, one of its files.
    cases: Vec<Option<PathBuf>>,
}

impl Changes {
    pub fn find(engine: &Engine, judge: &Judge<'_>, snapshot: &Snapshot<'_>) -> Self {
        let mut jury = judge.checkers.iter().chain(&judge.interactor);
        Self {
            jury: jury.find_map(|program| program.changed_file().map(Path::to_owned)),
            cases: engine.changed_files(snapshot),
        }
    }

    /// Turns into an error each result of `run` that rests on a file which changed.
    pub fn void_results(&self, program: &Program, run: &mut SubmissionRun<'_>, notes: &mut Notes) {
        let of_programs = program.changed_file().or(self.jury.as_deref());
        if let Some(file) = of_programs {
            note_change(file, notes);
        }
        for (case, of_case) in self.cases.iter().enumerate() {
            if let Some(file) = of_programs.or(of_case.as_deref())
                && run.result(case).is_some()
            {
                note_change(file, notes);
                run.record(case, CaseOutcome::Error(change_error(file)));
            }
        }
    }
}

impl Engine {
    /// Adds an error for each case whose files are no longer as in its snapshot.
    pub fn note_changes(&self, snapshots: &[Snapshot<'_>], notes: &mut Notes) {
        for snapshot in snapshots {
            for file in self.changed_files(snapshot).iter().flatten() {
                note_change(file, notes);
            }
        }
    }
}

/// Several steps may notice one change, and it is reported once.
pub fn note_change(file: &Path, notes: &mut Notes) {
    let error = change_error(file).to_string();
    if !notes.errors.contains(&error) {
        notes.errors.push(error);
    }
}

pub fn change_error(file: &Path) -> Error {
    let file = text::path(file);
    Error::Invalid(format!(
        "{file} changed or was removed during the run, so the results cannot be trusted; run again"
    ))
}
