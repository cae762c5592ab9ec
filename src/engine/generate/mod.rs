//! Makes the files of generated cases, outside the repository.
//!
//! Builds, inputs and answers are one queue of steps. A step that needs the result of an earlier
//! one waits for that alone, so no worker idles until a whole stage has ended.

mod answer;
mod input;
mod remarks;
mod repeat;
mod store;
mod tools;
pub mod written;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::{Checks, Engine, Event};
use crate::exec::Worker;
use crate::model::{Case, Claim, Error, Notes, Origin, Problem, Recipe, Result, fail};
use crate::text;
use input::MadeInput;
use store::{Blob, Store};
use tools::{Tool, Tools};

/// A case that could not be made points at a file with this extension, which is never there.
const NOT_MADE: &str = "not-made";

impl Engine {
    /// Points each case that has a recipe at its files.
    ///
    /// One that cannot be made is noted as an error. It stays among the cases with no file to read,
    /// so that no submission earns its points.
    pub fn generate_cases(&self, problems: &mut [Problem], notes: &mut Notes) {
        for problem in &mut *problems {
            if let Err(error) = make_claimed_outputs(self, problem) {
                notes.errors.push(error.to_string());
            }
        }
        let mut results = make_files(self, problems, notes).into_iter();
        for problem in problems {
            let examples = problem.counterexamples.iter_mut();
            let cases = problem.cases.iter_mut();
            for case in cases.chain(examples.map(|example| &mut example.case)) {
                if case.recipe.is_some() {
                    point_at(case, results.next().flatten());
                }
            }
        }
    }
}

/// The files of each case that has a recipe, if they could be made.
fn make_files(engine: &Engine, problems: &[Problem], notes: &mut Notes) -> Vec<Option<Files>> {
    let jobs = jobs_of(problems);
    if jobs.is_empty() {
        return Vec::new();
    }
    let mut checks = HashMap::new();
    for job in &jobs {
        let entry = checks.entry(std::ptr::from_ref(job.problem).addr());
        entry.or_insert_with(|| Checks::new(engine, job.problem));
    }
    let maker = Maker {
        engine,
        store: Store::new(engine.cache()),
        tools: Tools::for_jobs(engine, &jobs),
        checks,
    };
    maker.work_through(&jobs);
    notes.errors.extend(repeat::check(&maker, &jobs));
    engine.notify(Event::End);
    remarks::add(&maker, &jobs, notes);
    Checks::finish(maker.checks.values(), &maker.tools.programs(), notes);
    jobs.iter().map(|job| job.made().cloned()).collect()
}

/// The path of a file with the contents that `origin` gives, if that takes no program.
pub fn make_file(engine: &Engine, origin: &Origin) -> Result<PathBuf> {
    let store = Store::new(engine.cache());
    Ok(input::without_running(&store, origin)?.path)
}

/// The problem's cases, and then those of its counterexamples.
pub fn all_cases(problem: &Problem) -> impl Iterator<Item = &Case> {
    let examples = problem.counterexamples.iter();
    let cases = problem.cases.iter();
    cases.chain(examples.map(|example| &example.case))
}

/// Points each counterexample whose output is not stored at a file that holds it.
fn make_claimed_outputs(engine: &Engine, problem: &mut Problem) -> Result<()> {
    for example in &mut problem.counterexamples {
        let (Claim::InvalidOutput(path) | Claim::ValidOutput(path)) = &mut example.claim else {
            continue;
        };
        let mut files = problem.generated_files.iter();
        if let Some((_, origin)) = files.find(|(place, _)| place == path) {
            *path = make_file(engine, origin)?;
        }
    }
    Ok(())
}

fn point_at(case: &mut Case, files: Option<Files>) {
    match files {
        Some(files) => {
            case.input = files.input.path;
            case.answer = files.answer.map(|answer| answer.path);
        }
        None => {
            case.input.add_extension(NOT_MADE);
            case.answer = Some(case.input.clone());
        }
    }
}

/// One case to make.
struct Job<'a> {
    problem: &'a Problem,
    case: &'a Case,
    recipe: &'a Recipe,
    /// A counterexample is meant to be odd, so its input is not validated here.
    claim: Option<&'a Claim>,
    input: OnceLock<Result<MadeInput>>,
    files: OnceLock<Result<Files>>,
}

#[derive(Clone)]
struct Files {
    input: Blob,
    answer: Option<Blob>,
}

impl Job<'_> {
    fn made(&self) -> Option<&Files> {
        self.files.get()?.as_ref().ok()
    }

    /// The case as it is once its input is at `input`, and before it has an answer.
    fn case_with(&self, input: PathBuf) -> Case {
        Case {
            input,
            answer: None,
            ..self.case.clone()
        }
    }
}

fn jobs_of(problems: &[Problem]) -> Vec<Job<'_>> {
    let mut jobs = Vec::new();
    for problem in problems {
        let cases = problem.cases.iter().map(|case| (case, None));
        let examples = problem.counterexamples.iter();
        let examples = examples.map(|example| (&example.case, Some(&example.claim)));
        for (case, claim) in cases.chain(examples) {
            if let Some(recipe) = &case.recipe {
                jobs.push(Job {
                    problem,
                    case,
                    recipe,
                    claim,
                    input: OnceLock::new(),
                    files: OnceLock::new(),
                });
            }
        }
    }
    jobs
}

/// What all the steps share.
struct Maker<'a> {
    engine: &'a Engine,
    store: Store<'a>,
    tools: Tools<'a>,
    /// What each problem's validators have said, by the problem's address.
    checks: HashMap<usize, Checks<'a>>,
}

enum Step<'s, 'a> {
    Build(&'s Tool<'a>),
    Input(&'s Job<'a>),
    Finish(&'s Job<'a>),
}

impl<'a> Maker<'a> {
    fn work_through(&self, jobs: &[Job<'a>]) {
        let mut steps: Vec<Step<'_, 'a>> = self.tools.iter().map(Step::Build).collect();
        steps.extend(jobs.iter().map(Step::Input));
        steps.extend(jobs.iter().map(Step::Finish));
        self.engine.notify(Event::Begin("generating", steps.len()));
        self.engine.pool.map(&steps, |step, worker| {
            let failed = match step {
                Step::Build(tool) => tool.program(worker).is_err(),
                Step::Input(job) => self.input(job, worker).is_err(),
                Step::Finish(job) => job.files.get_or_init(|| self.finish(job, worker)).is_err(),
            };
            self.engine.notify(Event::Step { failed });
        });
    }

    fn checks(&self, problem: &Problem) -> &Checks<'a> {
        &self.checks[&std::ptr::from_ref(problem).addr()]
    }

    fn input<'j>(&self, job: &'j Job<'a>, worker: &mut Worker) -> Result<&'j MadeInput> {
        let made = job.input.get_or_init(|| input::make(self, job, worker));
        made.as_ref().map_err(Error::clone)
    }

    fn finish(&self, job: &Job<'a>, worker: &mut Worker) -> Result<Files> {
        let recipe = job.recipe;
        let made = self.input(job, worker)?;
        check_sha256("input", &recipe.input, &made.input, &recipe.input_sha256)?;
        if job.claim.is_none() {
            input::validate(self, job, &made.input, worker)?;
        }
        let answer = match &made.answer {
            Some(answer) => Some(answer.clone()),
            None if job.case.answer.is_none() && matches!(recipe.answer, Origin::Text(_)) => None,
            None => answer::make(self, job, &made.input, worker)?,
        };
        if let Some(answer) = &answer {
            check_sha256("answer", &recipe.answer, answer, &recipe.answer_sha256)?;
        }
        Ok(Files {
            input: made.input.clone(),
            answer,
        })
    }
}

fn check_sha256(what: &str, origin: &Origin, made: &Blob, recorded: &Option<String>) -> Result<()> {
    match recorded {
        Some(recorded) if !recorded.eq_ignore_ascii_case(&made.sha256) => fail!(
            "the {what}{} does not have the SHA-256 that the problem records; if the change is meant, record the new one",
            provenance(origin)
        ),
        _ => Ok(()),
    }
}

/// ` from <file>`, or nothing.
fn provenance(origin: &Origin) -> String {
    let path = match origin {
        Origin::Stored(path) | Origin::StoredText(path) => path,
        Origin::Generator(call) => call.source.path(),
        Origin::Solution(source) => source.path(),
        Origin::Text(_) | Origin::Absent => return String::new(),
    };
    format!(" from {}", text::path(path))
}
