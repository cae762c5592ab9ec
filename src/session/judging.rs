//! `run` and `test`: grade each problem's one solution on its cases.

use std::path::{Path, PathBuf};

use super::explain::Explainer;
use super::failures::Failures;
use super::load;
use super::reporting::ReportBuilder;
use super::setup::{EngineNeeds, Setup};
use super::shard::{Shard, ShardUnit};
use crate::engine::RunOptions;
use crate::exec::system::RealPath;
use crate::formats::{Repository, Solutions, standalone};
use crate::model::{Notes, Problem, Result, fail};
use crate::report::{Command, Report};
use crate::text;

/// Which of the loaded cases to judge.
#[derive(Clone, Copy, Default)]
pub struct Selection {
    pub fail_fast: bool,
    /// Whether to judge only the cases that failed last time.
    pub failed: bool,
    pub shard: Option<Shard>,
}

/// One solution and its cases, as the user named them.
pub struct Standalone<'a> {
    pub solution: &'a Path,
    pub cases: Option<&'a Path>,
    /// Names or globs of the cases to judge.
    pub patterns: &'a [String],
}

pub struct Outcome {
    pub report: Report,
    /// This can look into the failures, once the report is out.
    pub explainer: Explainer,
}

/// Problems that are loaded, and ready to be graded.
struct Job<'a> {
    command: Command,
    root: &'a Path,
    problems: Vec<Problem>,
    notes: Notes,
    /// What the memory of failures is kept under.
    places: &'a [&'a Path],
}

/// Grades the problems that `targets` name.
pub fn run(setup: &Setup, targets: &[String], selection: Selection) -> Result<Outcome> {
    let loaded = load::load(setup, targets, Solutions::Main)?;
    let job = Job {
        command: Command::Run,
        root: &loaded.root,
        problems: loaded.problems,
        notes: loaded.notes,
        places: &[&loaded.root],
    };
    job.grade(setup, selection)
}

/// Grades one solution, which need not be in a repository.
pub fn test(setup: &Setup, named: &Standalone<'_>, selection: Selection) -> Result<Outcome> {
    if setup.library_checker.is_some() && named.cases.is_none() {
        return test_marked(setup, named, selection);
    }
    let solution = setup.path(named.solution);
    let cases = named.cases.map(|folder| setup.path(folder));
    let repository = standalone::repository_for(&solution, cases.as_deref())?;
    let folder = cases.unwrap_or_else(|| usual_cases(setup, &repository, &solution));
    let (mut problem, notes) =
        load_for_test(setup, &repository, &solution, &folder, named.patterns)?;
    let word = |path: &Path| text::shell_word(&text::path(path));
    let command = format!("test {} {}", word(&solution), word(&folder));
    problem.rerun = Some(setup.rerun(&command, " --case", String::new()));
    let job = Job {
        command: Command::Test,
        root: &repository.root,
        problems: vec![problem],
        notes,
        places: &[&solution, &folder],
    };
    job.grade(setup, selection)
}

/// Grades a file on the problem that its `PROBLEM` marker names.
fn test_marked(setup: &Setup, named: &Standalone<'_>, selection: Selection) -> Result<Outcome> {
    let target = named.solution.to_string_lossy().into_owned();
    let mut loaded = load::load(setup, &[target], Solutions::Main)?;
    for problem in &mut loaded.problems {
        standalone::select_cases(problem, named.patterns, &mut loaded.notes);
    }
    let job = Job {
        command: Command::Test,
        root: &loaded.root,
        problems: loaded.problems,
        notes: loaded.notes,
        places: &[&setup.path(named.solution)],
    };
    job.grade(setup, selection)
}

fn usual_cases(setup: &Setup, repository: &Repository, solution: &Path) -> PathBuf {
    let usual = standalone::usual_cases(repository, solution, &setup.folder);
    match load::package_around(solution) {
        Ok(Some(package)) if solution.parent() == Some(&usual) => package.folder,
        _ => usual,
    }
}

/// Cases that belong to a package are judged by its rules, or else a warning says why not.
fn load_for_test(
    setup: &Setup,
    repository: &Repository,
    solution: &Path,
    folder: &Path,
    patterns: &[String],
) -> Result<(Problem, Notes)> {
    let as_files = || standalone::load(repository, solution, folder, patterns, &setup.settings);
    let real = folder.real_path().unwrap_or_default();
    let Some(package) = load::package_around(&real)?.filter(|_| solution.exists()) else {
        return as_files();
    };
    match load::load_for_solution(setup, repository, &package, solution, &real) {
        Ok((mut problem, mut notes)) => {
            standalone::select_cases(&mut problem, patterns, &mut notes);
            Ok((problem, notes))
        }
        Err(cause) => {
            let (problem, mut notes) = as_files().map_err(|_| cause.clone())?;
            notes.warnings.push(format!(
                "the rules of the package {} are not applied: {cause}",
                text::path(&package.folder)
            ));
            Ok((problem, notes))
        }
    }
}

impl Job<'_> {
    fn grade(mut self, setup: &Setup, selection: Selection) -> Result<Outcome> {
        let needs = EngineNeeds::default();
        let engine = setup.engine(self.root, &mut self.problems, needs, &mut self.notes)?;
        engine.generate_cases(&mut self.problems, &mut self.notes);
        let failures = Failures::recall(engine.cache(), self.places);
        if selection.failed {
            failures.narrow(&mut self.problems);
            if self.problems.is_empty() {
                fail!("no case failed last time, so there is nothing to run; leave out --failed");
            }
        }
        let options = RunOptions {
            fail_fast: selection.fail_fast,
            ..RunOptions::default()
        };
        let shard = selection.shard.map(|shard| (shard, ShardUnit::Case));
        let builder = ReportBuilder::start(self.command, self.notes);
        let (report, graded) = builder.judge_and_keep(&engine, self.problems, &options, shard);
        failures.update(&report);
        let explainer = Explainer::new(setup, engine, graded, &report);
        Ok(Outcome { report, explainer })
    }
}
