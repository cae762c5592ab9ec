//! `run` and `test`: grade each problem's one solution on its cases.

use std::path::Path;

use super::failures::Failures;
use super::reporting::ReportBuilder;
use super::setup::{EngineNeeds, Setup};
use super::shard::{Shard, ShardUnit};
use crate::engine::RunOptions;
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

/// Problems that are loaded, and ready to be graded.
struct Job<'a> {
    command: Command,
    root: &'a Path,
    problems: Vec<Problem>,
    notes: Notes,
    /// What the memory of failures is kept under.
    places: &'a [&'a Path],
}

/// Grades the problems of the repository that `filters` select.
pub fn run(setup: &Setup, filters: &[String], selection: Selection) -> Result<Report> {
    let repository = Repository::find(&setup.folder)?;
    let (problems, notes) = load(setup, &repository, filters)?;
    let job = Job {
        command: Command::Run,
        root: &repository.root,
        problems,
        notes,
        places: &[&repository.root],
    };
    job.grade(setup, selection)
}

pub fn load(
    setup: &Setup,
    repository: &Repository,
    filters: &[String],
) -> Result<(Vec<Problem>, Notes)> {
    let (mut problems, notes) = repository.load(filters, &setup.settings, Solutions::Main)?;
    for problem in &mut problems {
        problem.rerun = Some(setup.rerun_in_repository(&problem.name));
    }
    Ok((problems, notes))
}

/// Grades one solution, which need not be in a repository.
pub fn test(setup: &Setup, named: &Standalone<'_>, selection: Selection) -> Result<Report> {
    let repository = Repository::find(&setup.folder)?;
    let solution = setup.path(named.solution);
    let folder = match named.cases {
        Some(folder) => setup.path(folder),
        None => standalone::usual_cases(&repository, &solution, &setup.folder),
    };
    let (mut problem, notes) = standalone::load(
        &repository,
        &solution,
        &folder,
        named.patterns,
        &setup.settings,
    )?;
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

impl Job<'_> {
    fn grade(mut self, setup: &Setup, selection: Selection) -> Result<Report> {
        let needs = EngineNeeds::default();
        let engine = setup.engine(self.root, &mut self.problems, needs, &mut self.notes)?;
        let failures = Failures::recall(&engine.builder.cache, self.places);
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
        let report = builder.judge(&engine, self.problems, &options, shard);
        failures.update(&report);
        Ok(report)
    }
}
