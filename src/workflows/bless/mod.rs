//! `bless`: writes expected outputs, from a program that is trusted to be right.

mod edits;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::authoring::Changes;
use super::authoring::case_folder::CaseFolder;
use super::setup::{EngineNeeds, Setup};
use crate::engine::{BuildRequest, CaseOutcome, Engine};
use crate::formats::layout::Side;
use crate::formats::{Repository, source_at};
use crate::judge::{self, Output};
use crate::model::{Case, Context, Error, Notes, Problem, Result, Source, Verdict, fail};
use crate::text;
pub use edits::Edits;

pub struct Request<'a> {
    pub problem: &'a str,
    /// The program to trust, if it is not the problem's solution.
    pub reference: Option<&'a Path>,
    pub overwrite: bool,
}

pub enum Blessing {
    /// Every case of this problem has its expected output already.
    Needless(String),
    /// This signal came first, and nothing was written.
    Interrupted(u8),
    /// Each case's name, and what became of it.
    Done(Vec<(String, Outcome)>),
}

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

/// The program whose outputs are taken, and what errors call it.
struct Trusted {
    role: &'static str,
    source: Source,
}

pub fn bless(setup: &Setup, request: &Request<'_>, notes: &mut Notes) -> Result<Blessing> {
    let repository = Repository::find(&setup.folder)?;
    let name = repository.existing_problem(request.problem)?;
    let mut problem = load(setup, &repository, &name, notes)?;
    let trusted = trusted_program(setup, request, &repository, &name)?;
    let problems = std::slice::from_mut(&mut problem);
    let engine = setup.engine(&repository.root, problems, EngineNeeds::default(), notes)?;
    problem.retain_cases(|case| request.overwrite || case.answer.is_none());
    if problem.cases.is_empty() {
        return Ok(Blessing::Needless(name));
    }
    let folder = CaseFolder::read(repository.cases_folder(&name))?;
    let written = write_answers(&engine, &problem, &trusted, &folder);
    match (written, engine.pool.interrupt.signal()) {
        (Err(_), Some(signal)) => Ok(Blessing::Interrupted(signal)),
        (written, _) => written.map(Blessing::Done),
    }
}

fn load(setup: &Setup, repository: &Repository, name: &str, notes: &mut Notes) -> Result<Problem> {
    let (problem, found) = repository.problem(name, &setup.settings)?;
    if problem.check.interactor.is_some() {
        fail!("{name} is interactive: its interactor judges it, so there is no output to bless");
    }
    notes.warnings.extend(found.warning());
    if let Some((_, fault)) = found.faults.first() {
        fail!("{fault}");
    }
    if problem.cases.is_empty() {
        let command = text::command_line(&setup.invocation, "add", name);
        fail!("{name} has no cases; `{command}` adds one");
    }
    Ok(problem)
}

fn trusted_program(
    setup: &Setup,
    request: &Request<'_>,
    repository: &Repository,
    name: &str,
) -> Result<Trusted> {
    if let Some(typed) = request.reference {
        let path = setup.folder.join(typed);
        path.metadata().cannot_at("read the reference", &path)?;
        return Ok(Trusted {
            role: "reference",
            source: source_at(path),
        });
    }
    match repository.solution(name)?.map(|solution| solution.source) {
        Some(Ok(source)) => Ok(Trusted {
            role: "solution",
            source,
        }),
        _ => fail!(
            "{}, or name a program with --reference",
            Repository::no_solution(name)
        ),
    }
}

/// Runs the program on every case, and only then writes.
fn write_answers(
    engine: &Engine,
    problem: &Problem,
    trusted: &Trusted,
    folder: &CaseFolder,
) -> Result<Vec<(String, Outcome)>> {
    let request = BuildRequest::solution(problem, &trusted.source);
    let program = engine.build([request]).require(trusted.role, request)?;
    let staging = tempfile::tempdir().cannot("make a temporary folder")?;
    let staged = |index: usize| staging.path().join(index.to_string());
    let results = engine.produce(problem, &program, &|index, output| {
        keep(output, &staged(index))
    });
    engine.pool.interrupt.check()?;

    let mut changes = Changes::default();
    let mut outcomes = Vec::new();
    for (index, (case, result)) in problem.cases.iter().zip(results).enumerate() {
        let copy = staged(case.same_as.unwrap_or(index));
        let outcome = outcome(problem, case, result, &copy)?;
        match &outcome {
            Outcome::Created { path, .. } => changes.create_copy(path.clone(), &copy),
            Outcome::Replaced { .. } => {
                for path in folder.files(&case.name, Side::Answer) {
                    changes.replace_with_copy(path.clone(), &copy);
                }
            }
            Outcome::Unchanged | Outcome::Failed { .. } => {}
        }
        outcomes.push((case.name.clone(), outcome));
    }
    changes.apply()?;
    Ok(outcomes)
}

fn keep(output: &Output, copy: &Path) -> Result<()> {
    let mut file = File::create(copy).cannot_at("write", copy)?;
    io::copy(&mut output.open()?, &mut file).cannot_at("write", copy)?;
    Ok(())
}

/// `copy` holds the program's output, if it ended well.
fn outcome(problem: &Problem, case: &Case, result: CaseOutcome, copy: &Path) -> Result<Outcome> {
    let judged = match result {
        CaseOutcome::Judged(judged) => judged,
        CaseOutcome::Error(error) => return Err(error),
        CaseOutcome::Skipped(_) => return Err(Error::Interrupted),
    };
    if judged.verdict != Verdict::Accepted {
        return Ok(Outcome::Failed {
            verdict: judged.verdict,
            message: judged.message,
        });
    }
    let Some(path) = case.answer.clone() else {
        let length = copy.metadata().cannot_at("read", copy)?.len();
        return Ok(Outcome::Created {
            path: answer_beside(&case.input),
            is_empty: length == 0,
        });
    };
    let old = judge::read(&path, problem.normalize)?;
    let new = judge::read(copy, problem.normalize)?;
    if old == new {
        return Ok(Outcome::Unchanged);
    }
    let edits = edits::edits(&old, &new);
    Ok(Outcome::Replaced { path, edits })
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
