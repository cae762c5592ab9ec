//! Loads the tasks of contestants' folders.

use std::path::PathBuf;

use super::{Entry, One};
use crate::formats::Solutions;
use crate::formats::contest::{LoadedTask, Task};
use crate::model::{Notes, Problem, Result, Source, fail};
use crate::session::setup::Setup;
use crate::text;

/// A task that cannot be judged is skipped, unless it was named.
pub fn load(
    setup: &Setup,
    entry: &Entry,
    task: &Task,
    solutions: Solutions,
    notes: &mut Notes,
) -> Result<Option<Problem>> {
    let name = &entry.name;
    if !entry.is_named && entry.settings.skips_task(&task.address) {
        notes.skipped.push(format!("{name} has `skip = true`"));
        return Ok(None);
    }
    let loaded = task.load(name, &entry.settings, &setup.settings, notes)?;
    let LoadedTask {
        mut problem,
        obstacle,
        ..
    } = loaded;
    if solutions == Solutions::None {
        problem.submissions.clear();
    }
    let reason = match (obstacle, &task.solution) {
        (Some(obstacle), _) => obstacle,
        (_, Err(reason)) if solutions != Solutions::None => reason.clone(),
        (_, Ok(source)) if solutions != Solutions::None && !entry.is_named && is_empty(source) => {
            "has an empty solution".to_owned()
        }
        _ if !problem.cases.is_empty() => return Ok(Some(problem)),
        _ if entry.is_named => {
            let add = text::command_line(&setup.invocation, "add", &text::path(entry.path()));
            format!("has no cases; `{add}` adds one")
        }
        _ => "has no cases".to_owned(),
    };
    if entry.is_named {
        fail!("{name} {reason}");
    }
    notes.skipped.push(format!("{name} {reason}"));
    Ok(None)
}

/// A contest's tool makes an empty file for each problem, and some are never filled in.
fn is_empty(source: &Source) -> bool {
    let metadata = source.path().metadata();
    metadata.is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0)
}

pub fn load_one(setup: &Setup, entry: &Entry, task: &Task, root: PathBuf) -> Result<One> {
    let name = &entry.name;
    let mut notes = Notes::default();
    let loaded = task.load(name, &entry.settings, &setup.settings, &mut notes)?;
    if let Some(obstacle) = loaded.obstacle {
        notes.warnings.push(format!("{name} {obstacle}"));
    }
    let reason = task.solution.clone().err().unwrap_or_default();
    Ok(One {
        root,
        problem: loaded.problem,
        notes,
        new_cases: loaded.new_cases,
        no_solution: format!("{name} {reason}"),
    })
}
