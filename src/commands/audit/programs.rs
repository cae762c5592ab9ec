//! Chooses and builds the programs of an audit, apart from the mutants.

use std::path::Path;
use std::sync::Arc;

use super::solution::can_be_mutated;
use crate::build::{Built, Program};
use crate::cache::Key;
use crate::engine::{BuildRequest, Engine, judge_identity};
use crate::judge::Judge;
use crate::model::{
    GeneratorCall, Intent, MissingToolchain, Notes, Origin, Problem, Result, Source, Validator,
    fail,
};
use crate::session::neighbours::{GENERATOR_STEM, sources_named};
use crate::text;

/// How many other accepted solutions are asked whether they agree with an answer.
const SECOND_OPINIONS: usize = 2;

pub struct AuditPrograms<'a> {
    pub judge: Judge<'a>,
    /// The judge without its checkers, which need an answer.
    pub unchecked: Judge<'a>,
    /// The accepted solution that is mutated, as it is usually built.
    pub accepted: (&'a Source, Arc<Program>),
    pub other_accepted: Vec<(&'a Source, Arc<Program>)>,
    /// There are none unless all of them can be run here.
    pub validators: Vec<(&'a Validator, Arc<Program>)>,
    pub generators: Vec<Generator>,
}

/// A way to make any number of inputs.
pub struct Generator {
    /// It has [`GeneratorCall::unseeded`].
    pub call: GeneratorCall,
    pub program: Arc<Program>,
    /// The index of a case that it makes.
    pub case: Option<usize>,
    /// Whether it is only a guess that its last argument is a seed.
    pub is_guessed: bool,
}

impl<'a> AuditPrograms<'a> {
    /// `main` is the solution that `run` would judge.
    pub fn build(
        engine: &Engine,
        problem: &'a Problem,
        main: Option<&Source>,
        notes: &mut Notes,
    ) -> Result<Self> {
        let candidates = accepted_sources(problem, main);
        let mut requests: Vec<BuildRequest<'a>> = Vec::new();
        let validators = problem.validators.iter();
        requests.extend(validators.map(|one| BuildRequest::jury(problem, &one.source)));
        requests.extend(BuildRequest::for_judging(problem));
        let likely = candidates.iter().take(1 + SECOND_OPINIONS);
        requests.extend(likely.map(|source| BuildRequest::solution(problem, source)));
        let programs = engine.build(requests);
        engine.interrupt().check()?;

        let mut validators = Vec::new();
        let mut lacks_one = false;
        for validator in &problem.validators {
            let request = BuildRequest::jury(problem, &validator.source);
            if let Ok(Built::Unsupported(reason)) = programs.get(request)
                && problem.rules.missing_toolchain == MissingToolchain::Skip
            {
                notes.skipped.push(reason);
                lacks_one |= !is_put_aside(validator.source.path(), problem);
                continue;
            }
            validators.push((validator, programs.require("validator", request)?));
        }
        if lacks_one {
            validators.clear();
        }
        let mut other_accepted = build_accepted(engine, problem, &candidates)?;
        Ok(Self {
            judge: programs.judge(problem)?,
            unchecked: Judge {
                checkers: Vec::new(),
                ..programs.judge(problem)?
            },
            accepted: other_accepted.remove(0),
            other_accepted,
            validators,
            generators: generators(engine, problem, notes)?,
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Program>> {
        let accepted = self.other_accepted.iter().chain([&self.accepted]);
        let validators = self.validators.iter().map(|(_, program)| program);
        let generators = self.generators.iter().map(|one| &one.program);
        let judges = self.judge.checkers.iter().chain(&self.judge.interactor);
        let solutions = accepted.map(|(_, program)| program);
        solutions.chain(validators).chain(generators).chain(judges)
    }

    /// What they all are, and how they are called.
    pub fn identity(&self) -> Key {
        #[derive(Hash)]
        struct ProgramsKey<'a> {
            judge: Key,
            programs: Vec<&'a Key>,
            validators: Vec<&'a Validator>,
            generators: Vec<&'a GeneratorCall>,
        }
        Key::of(&ProgramsKey {
            judge: judge_identity(&self.judge),
            programs: self.all().map(|program| program.identity()).collect(),
            validators: self.validators.iter().map(|(one, _)| *one).collect(),
            generators: self.generators.iter().map(|one| &one.call).collect(),
        })
    }
}

/// Whether a source was taken out of use by a second extension, as in `format.ctd.old`.
fn is_put_aside(file: &Path, problem: &Problem) -> bool {
    let languages = &problem.rules.toolchain.languages;
    languages.of(file).is_none() && languages.of(&file.with_extension("")).is_some()
}

/// The correct solutions, with those that can be mutated first, and the main one first of all.
fn accepted_sources<'a>(problem: &'a Problem, main: Option<&Source>) -> Vec<&'a Source> {
    let mut sources: Vec<&Source> = Vec::new();
    for submission in &problem.submissions {
        if submission.expectation.intent == Intent::Correct {
            sources.extend(&submission.source);
        }
    }
    let languages = &problem.rules.toolchain.languages;
    sources
        .sort_by_cached_key(|&source| (!can_be_mutated(source, languages), Some(source) != main));
    let reference = problem.reference.as_ref();
    if let Some(reference) = reference.filter(|it| !sources.is_empty() && !sources.contains(it)) {
        sources.insert(1, reference);
    }
    sources
}

/// The first few `candidates` that this machine can build. The first is the one to mutate.
fn build_accepted<'a>(
    engine: &Engine,
    problem: &'a Problem,
    candidates: &[&'a Source],
) -> Result<Vec<(&'a Source, Arc<Program>)>> {
    let may_skip = problem.rules.missing_toolchain == MissingToolchain::Skip;
    let mut built = Vec::new();
    let mut first_error = None;
    for &source in candidates {
        let request = BuildRequest::solution(problem, source);
        match engine.build([request]).require("solution", request) {
            Ok(program) => built.push((source, program)),
            Err(error) if built.is_empty() && !may_skip => return Err(error),
            Err(error) => first_error = first_error.or(Some(error)),
        }
        engine.interrupt().check()?;
        if built.len() > SECOND_OPINIONS {
            break;
        }
    }
    match (built.first(), first_error) {
        (Some((source, _)), _) if can_be_mutated(source, &problem.rules.toolchain.languages) => {
            Ok(built)
        }
        (_, Some(error)) => Err(error),
        (Some((source, _)), None) => fail!(
            "{} cannot be mutated; add an accepted solution in C, C++, Rust, Python or Java",
            text::path(source.path())
        ),
        (None, None) => fail!("it has no accepted solution to mutate; add one, or name one"),
    }
}

fn generators(engine: &Engine, problem: &Problem, notes: &mut Notes) -> Result<Vec<Generator>> {
    let calls = generator_calls(problem);
    let sources = calls.iter().map(|(call, _)| &call.source);
    let programs = engine.build(sources.map(|source| BuildRequest::jury(problem, source)));
    engine.interrupt().check()?;
    let mut generators: Vec<Generator> = Vec::new();
    for (call, case) in &calls {
        let request = BuildRequest::jury(problem, &call.source);
        let program = match programs.require("generator", request) {
            Ok(program) => program,
            Err(error) => {
                notes.skipped.push(error.to_string());
                continue;
            }
        };
        let is_guessed = call.unseeded.is_none();
        let call = GeneratorCall {
            unseeded: call
                .unseeded
                .clone()
                .or_else(|| guess_seed(&call.arguments)),
            ..call.clone()
        };
        let is_same = |known: &Generator| {
            known.call.source == call.source && known.call.unseeded == call.unseeded
        };
        if call.unseeded.is_some() && !generators.iter().any(is_same) {
            generators.push(Generator {
                call,
                program,
                case: *case,
                is_guessed,
            });
        }
    }
    Ok(generators)
}

/// The calls that make the cases, or else each `gen.*` in the problem's folder.
fn generator_calls(problem: &Problem) -> Vec<(GeneratorCall, Option<usize>)> {
    let mut calls = Vec::new();
    for (index, case) in problem.cases.iter().enumerate() {
        if let Some(recipe) = &case.recipe
            && let Origin::Generator(call) = &recipe.input
        {
            calls.push((call.clone(), Some(index)));
        }
    }
    if !calls.is_empty() {
        return calls;
    }
    for file in sources_named(GENERATOR_STEM, &problem.home.folder, problem) {
        let call = GeneratorCall {
            unseeded: Some(vec![GeneratorCall::SEED.to_owned()]),
            ..GeneratorCall::new(Source::File(file), Vec::new())
        };
        calls.push((call, None));
    }
    calls
}

/// A generator's last argument is often its seed, if it is a number.
fn guess_seed(arguments: &[String]) -> Option<Vec<String>> {
    let (last, others) = arguments.split_last()?;
    last.parse::<u64>().ok()?;
    Some([others, &[GeneratorCall::SEED.to_owned()]].concat())
}
