//! Makes the files of generated cases, outside the repository.
//!
//! A case's [`Recipe`] says where its input and its answer come from. [`make`] follows it with the
//! problem's [`Jury`], and keeps each file in the [`store`], so only what has changed is made again.
//! [`repeat`] checks that the generators are deterministic, and [`written`] copies the files into
//! the problem's own folders for whoever asks.
//!
//! Builds, inputs and answers are one queue of steps. A step that needs the result of an earlier
//! one waits for that alone, so no worker idles until a whole stage has ended.

mod make;
mod repeat;
mod store;
pub mod written;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::checks::Checks;
use super::{BuildRequest, Engine, Event, InputSpec, Jury, Programs};
use crate::build::Built;
use crate::exec::Worker;
use crate::model::{
    Case, Claim, Error, Intent, Notes, Origin, Problem, Recipe, Result, Source, fail,
};
use crate::text;
use make::MadeInput;
use store::{Blob, Store};
use written::CopyState;

/// A case that could not be made points at a file with this extension, which is never there.
const NOT_MADE: &str = "not-made";
/// Past this many different errors in one problem, the rest are only counted.
const LISTED_ERRORS: usize = 5;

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
    let all = pending_cases(problems);
    if all.is_empty() {
        return Vec::new();
    }
    let mut checks = HashMap::new();
    let mut specs = HashMap::new();
    for pending in &all {
        let address = std::ptr::from_ref(pending.problem).addr();
        let new_checks = || Checks::new(engine, pending.problem);
        checks.entry(address).or_insert_with(new_checks);
        specs.entry(address).or_default();
    }
    let maker = Maker {
        engine,
        store: Store::new(engine.cache()),
        programs: Arc::new(Programs::unbuilt(&build_requests(&all))),
        timed_out: Mutex::default(),
        checks,
        specs,
    };
    maker.work_through(&all);
    notes.errors.extend(repeat::check(&maker, &all));
    engine.notify(Event::End);
    add_notes(&maker, &all, notes);
    // The programs' files are looked at once here, and not once for each problem.
    let edited = maker
        .programs
        .ready()
        .into_iter()
        .find(|program| program.changed_file().is_some());
    for checks in maker.checks.values() {
        checks.finish(edited.as_slice(), notes);
    }
    all.iter().map(|pending| pending.made().cloned()).collect()
}

/// The path of a file with the contents that `origin` gives, if that takes no program.
pub fn make_file(engine: &Engine, origin: &Origin) -> Result<PathBuf> {
    let store = Store::new(engine.cache());
    Ok(make::without_running(&store, origin)?.path)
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
struct PendingCase<'a> {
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

impl PendingCase<'_> {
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

fn pending_cases(problems: &[Problem]) -> Vec<PendingCase<'_>> {
    let mut all = Vec::new();
    for problem in problems {
        let cases = problem.cases.iter().map(|case| (case, None));
        let examples = problem.counterexamples.iter();
        let examples = examples.map(|example| (&example.case, Some(&example.claim)));
        for (case, claim) in cases.chain(examples) {
            if let Some(recipe) = &case.recipe {
                all.push(PendingCase {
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
    all
}

/// Validators come first, because they are usually the slowest to build.
fn build_requests<'a>(all: &[PendingCase<'a>]) -> Vec<BuildRequest<'a>> {
    let mut validators = Vec::new();
    let mut references = Vec::new();
    let mut generators = Vec::new();
    for pending in all {
        let problem = pending.problem;
        let jury = |source| BuildRequest::jury(problem, source);
        if pending.claim.is_none() {
            validators.extend(problem.validators.iter().map(|one| jury(&one.source)));
        }
        if let Some(reference) = make::reference_of(pending) {
            references.push(BuildRequest::reference(problem, reference));
            references.extend(problem.check.interactor.as_ref().map(jury));
        }
        for origin in [&pending.recipe.input, &pending.recipe.answer] {
            if let Origin::Generator(call) = origin {
                generators.push(jury(&call.source));
            }
        }
    }
    [validators, references, generators].concat()
}

/// What all the steps share.
struct Maker<'a> {
    engine: &'a Engine,
    store: Store<'a>,
    /// Problems may share programs, so these are for all of them.
    programs: Arc<Programs<'a>>,
    /// The programs that ran out of time, which would otherwise be waited for on each case.
    timed_out: Mutex<HashSet<PathBuf>>,
    /// What each problem's validators have said, by the problem's address.
    checks: HashMap<usize, Checks<'a>>,
    /// Each problem's spec, which is read when a case first needs it.
    specs: HashMap<usize, OnceLock<Result<Option<Arc<InputSpec>>>>>,
}

enum Step<'s, 'a> {
    Build(BuildRequest<'a>),
    Input(&'s PendingCase<'a>),
    Finish(&'s PendingCase<'a>),
}

impl<'a> Maker<'a> {
    fn work_through(&self, all: &[PendingCase<'a>]) {
        let requests = self.programs.requests().iter().copied();
        let mut steps: Vec<Step<'_, 'a>> = requests.map(Step::Build).collect();
        steps.extend(all.iter().map(Step::Input));
        steps.extend(all.iter().map(Step::Finish));
        self.engine.notify(Event::Begin("generating", steps.len()));
        self.engine.pool.for_each(steps.len(), &|index, worker| {
            let failed = match &steps[index] {
                Step::Build(request) => {
                    self.programs.build_once(self.engine, *request, worker);
                    !matches!(self.programs.get(*request), Ok(Built::Ready(_)))
                }
                Step::Input(pending) => self.input(pending, worker).is_err(),
                Step::Finish(pending) => pending
                    .files
                    .get_or_init(|| self.finish(pending, worker))
                    .is_err(),
            };
            self.engine.notify(Event::Step { failed });
        });
    }

    fn jury(&self, problem: &'a Problem) -> Jury<'a> {
        Jury {
            engine: self.engine,
            problem,
            programs: Arc::clone(&self.programs),
            spec: None,
            memo: None,
        }
    }

    fn spec(&self, problem: &Problem) -> Result<Option<Arc<InputSpec>>> {
        let spec = &self.specs[&std::ptr::from_ref(problem).addr()];
        spec.get_or_init(|| InputSpec::of(problem)).clone()
    }

    fn checks(&self, problem: &Problem) -> &Checks<'a> {
        &self.checks[&std::ptr::from_ref(problem).addr()]
    }

    fn input<'j>(
        &self,
        pending: &'j PendingCase<'a>,
        worker: &mut Worker,
    ) -> Result<&'j MadeInput> {
        let made = pending
            .input
            .get_or_init(|| make::from_origin(self, pending, &pending.recipe.input, worker));
        made.as_ref().map_err(Error::clone)
    }

    fn finish(&self, pending: &PendingCase<'a>, worker: &mut Worker) -> Result<Files> {
        let recipe = pending.recipe;
        let made = self.input(pending, worker)?;
        check_sha256("input", &recipe.input, &made.input, &recipe.input_sha256)?;
        if pending.claim.is_none() {
            make::validate(self, pending, &made.input, worker)?;
        }
        let answer = match &made.answer {
            Some(answer) => Some(answer.clone()),
            None if pending.case.answer.is_none() && matches!(recipe.answer, Origin::Text(_)) => {
                None
            }
            None => make::answer(self, pending, &made.input, worker)?,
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
        Origin::Spec(_) => return " from the spec".to_owned(),
        Origin::Text(_) | Origin::Absent => return String::new(),
    };
    format!(" from {}", text::path(path))
}

/// Adds what a report has to say about the making of cases.
fn add_notes<'a>(maker: &Maker<'a>, all: &[PendingCase<'a>], notes: &mut Notes) {
    for cases in all.chunk_by(|a, b| std::ptr::eq(a.problem, b.problem)) {
        let problem = cases[0].problem;
        notes.errors.extend(failures(problem, cases));
        notes.warnings.extend(own_reference(problem, cases));
        notes.warnings.extend(unused_files(maker, cases));
        notes.skipped.extend(unused_validators(maker, problem));
    }
}

/// Cases that failed in the same way share one error.
fn failures(problem: &Problem, all: &[PendingCase<'_>]) -> Vec<String> {
    let mut causes: Vec<(&Error, Vec<&str>)> = Vec::new();
    let mut unlisted = 0;
    for pending in all {
        let error = match pending.files.get() {
            Some(Err(Error::Interrupted) | Ok(_)) | None => continue,
            Some(Err(error)) => error,
        };
        if let Some((_, cases)) = causes.iter_mut().find(|(known, _)| *known == error) {
            cases.push(&pending.case.name);
        } else if causes.len() < LISTED_ERRORS {
            causes.push((error, vec![&pending.case.name]));
        } else {
            unlisted += 1;
        }
    }
    let name = &problem.name;
    let mut errors = Vec::new();
    for (error, cases) in causes {
        let others = and_more(cases.len() - 1);
        errors.push(format!("cannot make {name}/{}{others}: {error}", cases[0]));
    }
    if unlisted > 0 {
        let count = text::count(unlisted, "more case");
        errors.push(format!("cannot make {count} of {name}"));
    }
    errors
}

fn and_more(count: usize) -> String {
    match count {
        0 => String::new(),
        more => format!(" (and {more} more)"),
    }
}

/// A solution is sure to agree with itself, unless another solution or a recorded hash confirms it.
fn own_reference(problem: &Problem, all: &[PendingCase<'_>]) -> Option<String> {
    let mut correct = problem.submissions.iter();
    let solution = correct.find(|one| one.expectation.intent == Intent::Correct)?;
    let has_second = correct.any(|one| one.expectation.intent == Intent::Correct);
    if has_second || problem.check.interactor.is_some() {
        return None;
    }
    let path = solution.source.as_ref().ok()?.path();
    let is_own = |pending: &&PendingCase<'_>| {
        let is_confirmed = pending.recipe.answer_sha256.is_some() || pending.claim.is_some();
        !is_confirmed && make::reference_of(pending).map(Source::path) == Some(path)
    };
    let count = all.iter().filter(is_own).count();
    if count == 0 {
        return None;
    }
    let mut warning = format!(
        "{}: {} is its own reference on {}; such cases check only limits and crashes",
        problem.name,
        solution.name,
        text::count(count, "generated case")
    );
    if !problem.check.checkers.is_empty() {
        warning.push_str(", and what the checker can tell without an answer");
    }
    Some(warning)
}

/// The recipe decides what a case is, so a file of the user's in its place has no effect.
fn unused_files(maker: &Maker<'_>, all: &[PendingCase<'_>]) -> Option<String> {
    let record = written::open_record(all[0].problem).unwrap_or_default();
    let mut unused: Vec<&Path> = Vec::new();
    for pending in all {
        let Some(files) = pending.made() else {
            continue;
        };
        let answer = files.answer.as_ref().map(|answer| answer.path.as_path());
        for copy in written::copies(pending.case, &files.input.path, answer) {
            if copy.state(&record, maker.store.cache) == Ok(CopyState::Foreign) {
                unused.push(copy.place);
            }
        }
    }
    Some(format!(
        "{}{} differs from the generated file, which is used in its place; remove it, or rename it to keep it as a case",
        text::path(unused.first()?),
        and_more(unused.len() - 1)
    ))
}

fn unused_validators<'a>(maker: &Maker<'a>, problem: &'a Problem) -> Vec<String> {
    let mut skipped = Vec::new();
    for (validator, _) in maker.jury(problem).skipped_validators() {
        skipped.push(format!(
            "the validator {} cannot be run here, so it has not seen the generated inputs",
            text::path(validator.source.path())
        ));
    }
    skipped
}
