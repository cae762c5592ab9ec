//! Chooses the generator and the reference with which to make new inputs and their answers.
//!
//! One that is named on the command line comes first. Next comes a file with the usual name, such
//! as `gen.py` or `brute.cpp`, and then the problem's own: the generators of its cases, and the
//! solution that writes their answers. With no generator, inputs are drawn from the input spec.

use std::ffi::OsStr;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use super::load::{One, load_one, package_around};
use super::neighbours::sources_named;
use super::setup::Setup;
use crate::formats::contest::sources::{GENERATOR_STEMS, REFERENCE_STEMS};
use crate::formats::{Solutions, source_at};
use crate::model::{CaseOptions, GeneratorCall, NewCases, Problem, Result, Source, fail};
use crate::text;

pub struct Sources {
    /// With none, the inputs are drawn from the spec.
    pub generators: Option<Generators>,
    /// With none, only crashes and broken limits can be found.
    pub reference: Option<Source>,
    pub solution: Source,
    /// The settings under which every input is validated and judged.
    pub options: Option<Arc<CaseOptions>>,
}

pub struct Generators {
    /// The seeds take turns among these. There is at least one, and each takes a seed.
    pub calls: Vec<GeneratorCall>,
    /// Whether they are those of the problem's own cases, which need not work with every seed.
    pub are_borrowed: bool,
}

/// What the choice is made from.
pub struct Chooser<'a> {
    setup: &'a Setup,
    problem: &'a Problem,
    /// The solution's file or folder, or else the problem's folder.
    solution: &'a Path,
}

impl Sources {
    /// `generator` and `reference` are what the user named. `prefers_spec` passes over generators
    /// that were not named.
    pub fn choose(
        setup: &Setup,
        one: &One,
        generator: Option<&OsStr>,
        reference: Option<&Path>,
        prefers_spec: bool,
    ) -> Result<Self> {
        let problem = &one.problem;
        let solution = one.solution()?;
        let chooser = Chooser::new(setup, problem, solution.path());
        let generators = if prefers_spec {
            None
        } else {
            chooser.generators(generator)?
        };
        if generators.is_none() && problem.input_spec.is_none() && !prefers_spec {
            // Beside a package's solution, a generator would be judged as a submission.
            let place = match problem.new_cases {
                NewCases::Package { .. } => format!("in {}", text::path(&problem.home.folder)),
                _ => format!("beside {}", text::path(solution.path())),
            };
            fail!(
                "{} has no input spec, and no generator that takes a seed; put an {}, a gen.py or a gen.cpp {place}, or name one with --generator",
                problem.name,
                Problem::SPEC_FILE
            );
        }
        Ok(Self {
            generators,
            reference: chooser.reference(reference)?,
            solution: solution.clone(),
            options: options_of_new_input(problem)?,
        })
    }
}

/// A package sets its checker's and validators' flags by group, and the last is the widest.
pub fn options_of_new_input(problem: &Problem) -> Result<Option<Arc<CaseOptions>>> {
    let is_package = package_around(&problem.home.folder)?.is_some();
    let last_case = problem.cases.last().filter(|_| is_package);
    Ok(last_case.and_then(|case| case.options.clone()))
}

impl<'a> Chooser<'a> {
    pub fn new(setup: &'a Setup, problem: &'a Problem, solution: &'a Path) -> Self {
        Self {
            setup,
            problem,
            solution,
        }
    }

    pub fn without_solution(setup: &'a Setup, problem: &'a Problem) -> Self {
        Self::new(setup, problem, &problem.home.folder)
    }

    pub fn generators(&self, typed: Option<&OsStr>) -> Result<Option<Generators>> {
        let only = |call| {
            Some(Generators {
                calls: vec![call],
                are_borrowed: false,
            })
        };
        if let Some(typed) = typed {
            return Ok(only(self.named_generator(typed)?));
        }
        let calls = self.seeded_calls();
        let usual = match self.find(&GENERATOR_STEMS, &self.problem.home.folder)? {
            Some(path) => Some(path),
            None => self.find(&GENERATOR_STEMS, self.solution_folder())?,
        };
        // A generator that the problem calls itself may need the arguments that it gets there.
        let is_called = |path: &PathBuf| calls.iter().any(|call| call.source.path() == path);
        if let Some(path) = usual.filter(|path| !is_called(path)) {
            return Ok(only(self.call(path, Vec::new())));
        }
        Ok((!calls.is_empty()).then_some(Generators {
            calls,
            are_borrowed: true,
        }))
    }

    pub fn reference(&self, typed: Option<&Path>) -> Result<Option<Source>> {
        if let Some(typed) = typed {
            let Some(path) = self.existing(typed) else {
                fail!("{}", self.missing("reference", typed));
            };
            return self.reference_at(path).map(Some);
        }
        if let Some(path) = self.find(&REFERENCE_STEMS, &self.problem.home.folder)? {
            return self.reference_at(path).map(Some);
        }
        if let Some(own) = &self.problem.reference
            && own.path() != self.solution
        {
            return Ok(Some(own.clone()));
        }
        let beside = self.find(&REFERENCE_STEMS, self.solution_folder())?;
        beside.map(|path| self.reference_at(path)).transpose()
    }

    /// A package may build its solutions with files or flags of its own.
    fn reference_at(&self, path: PathBuf) -> Result<Source> {
        let package = package_around(&path)?;
        if package.is_some_and(|package| package.folder == self.problem.home.folder)
            && let Some(target) = path.to_str()
            && let Ok(one) = load_one(self.setup, target, Solutions::Main)
            && let Ok(source) = one.solution()
            && source.path() == path
        {
            return Ok(source.clone());
        }
        Ok(source_at(path))
    }

    fn named_generator(&self, typed: &OsStr) -> Result<GeneratorCall> {
        // A path may hold spaces and quotes.
        if let Some(path) = self.existing(typed.as_ref()) {
            return Ok(self.call(path, Vec::new()));
        }
        // Where a backslash separates folders, it must not be taken for an escape.
        let line = typed.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let Some(words) = shlex::split(&line) else {
            fail!("a quote in --generator is never closed");
        };
        let Some((program, arguments)) = words.split_first() else {
            fail!("--generator is empty; start it with the generator's path");
        };
        let program = Path::new(program);
        let is_meant =
            |path: &&Path| path.ends_with(program) || path.with_extension("").ends_with(program);
        let mut own_paths = self.own_calls().map(|call| call.source.path());
        let own = own_paths.find(is_meant).map(Path::to_owned);
        let existing = self.existing(program);
        // A package may have a folder that is named like one of its generators.
        match existing
            .clone()
            .filter(|path| path.is_file())
            .or(own)
            .or(existing)
        {
            Some(path) => Ok(self.call(path, arguments.to_vec())),
            None => fail!("{}", self.missing("generator", program)),
        }
    }

    /// The seed goes last, unless the arguments say where.
    fn call(&self, path: PathBuf, mut arguments: Vec<String>) -> GeneratorCall {
        let has_seed = |word: &String| word.contains(GeneratorCall::SEED);
        if !arguments.iter().any(has_seed) {
            arguments.push(GeneratorCall::SEED.to_owned());
        }
        let own = self.own_calls().find(|call| call.source.path() == path);
        let mut call = match own {
            Some(own) => own.clone(),
            None => GeneratorCall::new(source_at(path), Vec::new()),
        };
        call.unseeded = Some(arguments);
        call
    }

    fn own_calls(&self) -> impl Iterator<Item = &GeneratorCall> {
        GeneratorCall::all_in(self.problem).map(|(_, call)| call)
    }

    /// The problem's own calls that take a seed, each once.
    fn seeded_calls(&self) -> Vec<GeneratorCall> {
        let mut calls: Vec<GeneratorCall> = Vec::new();
        for call in self.own_calls().filter(|call| call.unseeded.is_some()) {
            if !calls.iter().any(|known| known.differs_only_in_seed(call)) {
                calls.push(call.clone());
            }
        }
        calls
    }

    fn solution_folder(&self) -> &Path {
        let path = self.solution;
        match path.parent() {
            Some(folder) if !path.is_dir() => folder,
            _ => path,
        }
    }

    /// A typed path starts at the current folder, or else at one of the problem's.
    fn existing(&self, typed: &Path) -> Option<PathBuf> {
        if typed.as_os_str().is_empty() {
            return None;
        }
        let home = &self.problem.home.folder;
        let folders = [&self.setup.folder, home, self.solution_folder()];
        let mut paths = folders.into_iter().map(|folder| folder.join(typed));
        let path = paths.find(|path| path.exists())?;
        Some(path.components().collect())
    }

    /// The one source in `folder` that has one of these names, apart from the solution.
    fn find(&self, stems: &[&str], folder: &Path) -> Result<Option<PathBuf>> {
        let mut found = sources_named(stems, folder, self.problem);
        found.retain(|path| path != self.solution);
        if let [one, other, ..] = &found[..] {
            fail!(
                "there are both {} and {}; name one with --generator or --reference",
                text::path(one),
                text::path(other)
            );
        }
        Ok(found.pop())
    }

    fn missing(&self, role: &str, typed: &Path) -> String {
        format!(
            "there is no {role} {}; name a source file, an executable or a crate's folder",
            text::path(&self.setup.path(typed))
        )
    }
}

impl Generators {
    /// The call whose turn it is at `seed`. Seed 1 has the first.
    pub fn at_turn(&self, seed: u64) -> &GeneratorCall {
        let count = self.calls.len() as u64;
        &self.calls[((seed % count + count - 1) % count) as usize]
    }
}

/// The command line of `call`, as it would be typed.
pub fn command_line(call: &GeneratorCall, arguments: &[String]) -> String {
    let mut words = vec![text::path(call.source.path())];
    for word in arguments {
        let is_seed = word == GeneratorCall::SEED;
        let quoted = text::shell_bytes(word.as_bytes());
        words.push(if is_seed { word.clone() } else { quoted });
    }
    words.join(" ")
}
