//! Loads packages, and decides which of their submissions are judged.
//!
//! A package's reader returns every submission, each with the verdict that it should get. That is
//! what `verify` wants. Other commands want one solution that should pass: the one that a target
//! names, which may come from outside the package, or else the package's main one.

use std::path::{Path, PathBuf};

use super::entry::{Entry, holds_case, lies_in};
use crate::formats::packages::{self, LibraryRequest, LoadRequest, Package};
use crate::formats::{Config, Solutions, find_spec, source_at, standalone};
use crate::model::units::show_time;
use crate::model::{
    Expectation, FileSet, Intent, Limits, NewCases, Notes, Problem, Result, Source, Submission,
    Traits, fail,
};
use crate::session::setup::Setup;
use crate::text;

/// The package that `path` is or lies in, or the one that it is a zip of.
pub fn package_around(path: &Path) -> Result<Option<Package>> {
    let top = match path.ancestors().find(|folder| packages::recognises(folder)) {
        _ if packages::is_zip(path) => path,
        Some(folder) => folder,
        None => return Ok(None),
    };
    let mut found = packages::find(top)?;
    Ok(found.pop().filter(|_| found.is_empty()))
}

/// A library whose tests name their problems by `PROBLEM` markers.
pub(super) struct Library {
    /// A checkout of those problems.
    pub checkout: PathBuf,
    /// The files and folders in which to look for markers.
    pub marked: Vec<PathBuf>,
    /// Names or globs of the cases to judge. With none, all are.
    pub patterns: Vec<String>,
}

impl Library {
    /// The problems that the markers name, with the marked files as their solutions.
    pub fn load(&self, setup: &Setup, notes: &mut Notes) -> Result<Vec<Problem>> {
        check_flags(setup)?;
        let request = LibraryRequest {
            targets: &self.marked,
            current: &setup.folder,
            checkout: &self.checkout,
            flags: &setup.settings,
        };
        let mut problems = packages::library_tests(&request, notes)?;
        for problem in &mut problems {
            problem.new_cases = no_new_cases(&problem.name);
            standalone::select_cases(problem, &self.patterns, notes);
        }
        Ok(problems)
    }
}

pub(super) fn check_flags(setup: &Setup) -> Result<()> {
    if setup.settings.changes_check() {
        fail!(
            "a package says itself how its outputs are checked; of the settings, only the three limits apply to it"
        );
    }
    Ok(())
}

/// For a package that lists its cases, and so takes none that is only put among them.
fn no_new_cases(name: &str) -> NewCases {
    NewCases::Package {
        name: name.to_owned(),
        secret: None,
    }
}

/// The whole package, with every case and every submission.
fn read(
    setup: &Setup,
    package: &Package,
    name: &str,
    settings: &Config,
    notes: &mut Notes,
) -> Result<Problem> {
    let request = LoadRequest {
        folder: &package.folder,
        name,
        flags: &setup.settings,
        toolchain: &settings.toolchain,
        makes_inputs: setup.makes_inputs,
    };
    let mut problem = (package.format.load)(&request, notes)?;
    if problem.home.folder.as_os_str().is_empty() {
        problem.home.folder = package.folder.clone();
    }
    problem.home.credits = settings.credits();
    // Polygon keeps its programs in a folder below the top.
    let at_top = package.folder.join(Problem::SPEC_FILE);
    problem.input_spec = Some(at_top).filter(|path| path.exists());
    find_spec(&mut problem, None);
    if let NewCases::Refused(_) = problem.new_cases {
        problem.new_cases = no_new_cases(name);
    }
    Ok(problem)
}

/// The package's problem, with the submissions that the targets of `entry` ask for.
pub(super) fn load(
    setup: &Setup,
    entry: &Entry,
    package: &Package,
    solutions: Solutions,
    notes: &mut Notes,
) -> Result<Problem> {
    let mut problem = read(setup, package, &entry.name, &entry.settings, notes)?;
    let mut chosen: Vec<Submission> = Vec::new();
    let mut is_whole = false;
    for choice in &entry.choices {
        let path = choice.path.as_deref();
        let submissions = match path.filter(|path| !holds_case(path, &problem)) {
            Some(path) => submissions_at(path, &problem)?,
            None if solutions == Solutions::Main => vec![main_solution(&problem)?],
            None => {
                is_whole = true;
                continue;
            }
        };
        for submission in submissions {
            if chosen.iter().all(|known| known.name != submission.name) {
                chosen.push(submission);
            }
        }
    }
    if solutions == Solutions::None {
        problem.submissions.clear();
    } else if !is_whole {
        let sets_limit = chosen.iter().any(|one| is_own_accepted(one, &problem));
        judge_only(&mut problem, chosen, sets_limit, notes);
    }
    if solutions == Solutions::Main {
        for submission in &mut problem.submissions {
            submission.expectation = Expectation::accepted();
        }
    }
    Ok(problem)
}

/// The package's problem with `solution` as its one submission, and only the cases under `cases`.
pub(super) fn load_for_solution(
    setup: &Setup,
    settings: &Config,
    package: &Package,
    solution: &Path,
    cases: &Path,
    notes: &mut Notes,
) -> Result<Problem> {
    check_flags(setup)?;
    let name = text::file_name(&package.folder);
    let mut problem = read(setup, package, &name, settings, notes)?;
    if cases != package.folder && !packages::is_zip(cases) {
        problem.retain_cases(|case| lies_in(case, cases));
    }
    if problem.cases.is_empty() {
        fail!("none of its cases lies in {}", text::path(cases));
    }
    let own = problem
        .submissions
        .iter()
        .find(|own| path_of(own) == Some(solution));
    let sets_limit = own.is_some_and(|own| is_own_accepted(own, &problem));
    let mut submission = own
        .cloned()
        .unwrap_or_else(|| outside_solution(solution, &problem));
    submission.name = text::path(solution);
    submission.expectation = Expectation::accepted();
    judge_only(&mut problem, vec![submission], sets_limit, notes);
    Ok(problem)
}

/// `sets_limit` says whether the time limit may be inferred from `chosen`.
fn judge_only(problem: &mut Problem, chosen: Vec<Submission>, sets_limit: bool, notes: &mut Notes) {
    problem.submissions = chosen;
    problem.rules.skips_unsupported_solutions = false;
    if problem.timing.infer && !sets_limit {
        // A limit that came from the solution's own time could never be exceeded.
        problem.timing.infer = false;
        problem.limits.time = Limits::default().time;
        notes.warnings.push(format!(
            "{} states no time limit, so {} is used; `verify` on the whole package derives one, and --time-limit sets it",
            problem.name,
            show_time(problem.limits.time)
        ));
    }
}

fn path_of(submission: &Submission) -> Option<&Path> {
    submission.source.as_ref().ok().map(Source::path)
}

fn is_own_accepted(submission: &Submission, problem: &Problem) -> bool {
    let is_same = |own: &Submission| own.name == submission.name;
    submission.expectation.intent == Intent::Correct && problem.submissions.iter().any(is_same)
}

/// The reference, or else an accepted solution. One in C or C++ is the likeliest to build here.
fn main_solution(problem: &Problem) -> Result<Submission> {
    let rank = |submission: &&Submission| {
        let is_reference = submission.source.as_ref().ok() == problem.reference.as_ref();
        let traits = path_of(submission).and_then(Traits::of_file);
        let is_native = traits.is_some_and(Traits::is_c_family);
        (!is_reference, !is_native)
    };
    let is_accepted =
        |one: &&Submission| one.expectation.intent == Intent::Correct && one.source.is_ok();
    match problem
        .submissions
        .iter()
        .filter(is_accepted)
        .min_by_key(rank)
    {
        Some(main) => Ok(main.clone()),
        None => fail!(
            "{} has no accepted solution; name one of its submissions",
            problem.name
        ),
    }
}

fn submissions_at(path: &Path, problem: &Problem) -> Result<Vec<Submission>> {
    let is_meant = |own: &Path| own.starts_with(path) || path.starts_with(own);
    let mut found = problem.submissions.clone();
    found.retain(|submission| path_of(submission).is_some_and(is_meant));
    if !found.is_empty() {
        return Ok(found);
    }
    if path.is_file() && problem.rules.toolchain.languages.of(path).is_some() {
        return Ok(vec![outside_solution(path, problem)]);
    }
    fail!(
        "{} is neither a solution nor a case of {}; name one, or the whole package",
        text::path(path),
        problem.name
    )
}

/// A solution from outside the package, with the files that the package adds to every submission.
fn outside_solution(path: &Path, problem: &Problem) -> Submission {
    let mut source = source_at(path.to_owned());
    let mut sources = problem.submissions.iter().flat_map(|own| &own.source);
    if let Some(Source::Files(own)) = sources.next()
        && own.include.as_ref().is_some_and(|folder| folder.is_dir())
        && !matches!(source, Source::Cargo(_))
    {
        source = Source::Files(Box::new(FileSet {
            path: path.to_owned(),
            include: own.include.clone(),
            constants: own.constants.clone(),
            ..FileSet::default()
        }));
    }
    Submission::solution(text::path(path), source)
}
