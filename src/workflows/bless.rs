//! Expected outputs, from a program that is trusted to be right.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::authoring::Changes;
use super::authoring::case_folder::CaseFolder;
use crate::build::ProgramKind;
use crate::engine::{Engine, Event, Programs};
use crate::exec::Worker;
use crate::formats::layout::Side;
use crate::judge::{self, Judge, Trial};
use crate::model::{Case, Context, Problem, Result, Source, Verdict};
use crate::text;

const SHOWN_LINES: usize = 6;

pub enum Outcome {
    Created {
        path: PathBuf,
        is_empty: bool,
    },
    Replaced {
        path: PathBuf,
        edits: Edits,
    },
    Unchanged,
    /// The run failed, so nothing was written.
    Failed {
        verdict: Verdict,
        message: String,
    },
}

/// The first lines that differ between two outputs.
#[derive(Default)]
pub struct Edits {
    pub lines: Vec<Edit>,
    pub not_shown: usize,
}

pub struct Edit {
    pub is_new: bool,
    pub number: usize,
    pub text: String,
}

/// Runs `source` on every case of `problem`, and only then writes. There is one outcome for each case.
pub fn bless(
    engine: &Engine,
    problem: &Problem,
    case_folder: &CaseFolder,
    role: &str,
    source: &Source,
) -> Result<Vec<Outcome>> {
    let program = Programs::build(engine, [(source, ProgramKind::Solution)]).require(
        role,
        source,
        ProgramKind::Solution,
    )?;
    let judge = Judge {
        problem,
        checkers: Vec::new(),
        interactor: None,
    };
    let staging = tempfile::tempdir().cannot("make a temporary folder")?;
    let staged: Vec<(&Case, PathBuf)> = problem
        .cases
        .iter()
        .enumerate()
        .map(|(index, case)| (case, staging.path().join(index.to_string())))
        .collect();

    (engine.observer)(Event::Begin("running", staged.len()));
    let outcomes = engine.pool.map(&staged, |(case, copy), worker| {
        let outcome = attempt(Trial::new(&judge, &program, case), copy, worker);
        (engine.observer)(Event::Step {
            failed: matches!(outcome, Ok(Outcome::Failed { .. })),
        });
        outcome
    });
    (engine.observer)(Event::End);
    engine.pool.interrupt.check()?;
    let outcomes: Vec<Outcome> = outcomes.into_iter().collect::<Result<_>>()?;

    let mut changes = Changes::default();
    for ((case, copy), outcome) in staged.iter().zip(&outcomes) {
        match outcome {
            Outcome::Created { path, .. } => changes.create_copy(path.clone(), copy),
            Outcome::Replaced { .. } => {
                for path in case_folder.files(&case.name, Side::Answer) {
                    changes.replace_with_copy(path.clone(), copy);
                }
            }
            Outcome::Unchanged | Outcome::Failed { .. } => {}
        }
    }
    changes.apply().map(|_| outcomes)
}

/// Leaves the output of a good run in `copy`.
fn attempt(trial: Trial<'_>, copy: &Path, worker: &mut Worker) -> Result<Outcome> {
    let judged = trial.produce(worker)?;
    if judged.judgement.verdict != Verdict::Accepted {
        return Ok(Outcome::Failed {
            verdict: judged.judgement.verdict,
            message: judged.judgement.message,
        });
    }
    let mut file = File::create_new(copy).cannot_at("write", copy)?;
    let length = io::copy(&mut judged.output.open()?, &mut file).cannot_at("write", copy)?;
    let Some(path) = trial.case.answer.clone() else {
        return Ok(Outcome::Created {
            path: answer_beside(&trial.case.input),
            is_empty: length == 0,
        });
    };
    let normalize = trial.judge.problem.normalize;
    let (old, new) = (
        judge::read(&path, normalize)?,
        judge::read(copy, normalize)?,
    );
    Ok(if old == new {
        Outcome::Unchanged
    } else {
        Outcome::Replaced {
            path,
            edits: edits(&old, &new),
        }
    })
}

/// `1.out` for `1.in`, and for `1.in.txt`.
fn answer_beside(input: &Path) -> PathBuf {
    let is_text = input
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
    if is_text {
        input.with_extension("").with_extension("out")
    } else {
        input.with_extension("out")
    }
}

fn edits(old: &[u8], new: &[u8]) -> Edits {
    let [old, new] = [old, new].map(|bytes| {
        bytes
            .split_inclusive(|&byte| byte == b'\n')
            .collect::<Vec<_>>()
    });
    let deadline = Instant::now() + Duration::from_millis(100);
    let mut edits = Edits::default();
    for step in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline)) {
        let (tag, removed, added) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        // Each side gets its share, or a long removal would hide what replaces it.
        let room = SHOWN_LINES.saturating_sub(edits.lines.len()).div_ceil(2);
        for (is_new, lines, range) in [(false, &old, removed), (true, &new, added)] {
            edits.not_shown += range.len().saturating_sub(room);
            edits.lines.extend(range.take(room).map(|index| Edit {
                is_new,
                number: index + 1,
                text: show(lines[index]),
            }));
        }
    }
    edits
}

fn show(line: &[u8]) -> String {
    match line.strip_suffix(b"\n") {
        Some(line) => text::clipped(line, 100),
        None => text::clipped(line, 100) + " (no line end)",
    }
}
