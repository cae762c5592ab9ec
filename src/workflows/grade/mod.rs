//! `grade`: judges a class's work on the repository's cases.

mod arguments;
mod crashes;
mod hidden_files;

use std::collections::HashMap;
use std::path::Path;

use super::reporting::ReportBuilder;
use super::setup::{EngineNeeds, Setup};
use super::shard::{Shard, ShardUnit};
use crate::engine::RunOptions;
use crate::exec::Interrupt;
pub use crate::formats::class::Who;
use crate::formats::class::{Class, Enrolment, Work};
use crate::formats::{Repository, Solutions};
use crate::model::{Context, Problem, Result};
use crate::report::work::{Coverage, WorkReport};
use crate::report::{Command, Report};
use crate::text;

const STAGING_PREFIX: &str = "runner-class-";

pub struct Request<'a> {
    /// The folder or zip that holds the students' work.
    pub path: &'a Path,
    pub who: Who<'a>,
    pub filters: &'a [String],
    pub shard: Option<Shard>,
}

pub fn grade(setup: &Setup, request: &Request<'_>) -> Result<Report> {
    let repository = Repository::find(&setup.folder)?;
    let (mut problems, mut notes) =
        repository.load(request.filters, &setup.settings, Solutions::None)?;
    let all_problems = repository.problem_names()?;
    let mut coverage = Coverage::Whole;
    if !request.filters.is_empty() {
        coverage = filtered_coverage(setup, &repository, &problems, all_problems.len())?;
    }
    // A case or a problem that could not be loaded is lacking from every score.
    if !notes.errors.is_empty() {
        coverage = Coverage::SomeCases;
    }

    // Signals are caught first, so that the copies are removed whenever the run ends.
    let interrupt = Interrupt::on_signals()?;
    let staging = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir();
    let staging = staging.cannot_at("make a folder in", &std::env::temp_dir())?;
    let class = Class {
        path: request.path,
        who: request.who,
        all_problems: &all_problems,
        languages: &repository.config.languages,
        staging: staging.path(),
        interrupt: &interrupt,
    };
    let Enrolment { works, classmates } = class.enrol(&mut problems, &mut notes)?;

    // A student's folder may be a link to somewhere else.
    let mut untrusted = vec![request.path.to_owned(), staging.path().to_owned()];
    let folders = std::fs::read_dir(request.path)
        .into_iter()
        .flatten()
        .flatten();
    untrusted.extend(
        folders
            .map(|entry| entry.path())
            .filter(|path| path.is_dir()),
    );
    let needs = EngineNeeds {
        untrusted: &untrusted,
        interrupt: Some(interrupt.clone()),
        ..EngineNeeds::default()
    };
    let mut engine = setup.engine(&repository.root, &mut problems, needs, &mut notes)?;
    let shard = request.shard.map(|shard| (shard, ShardUnit::Submission));
    let builder = ReportBuilder::start(Command::Grade, notes);
    let mut report = builder.judge(&engine, problems.clone(), &RunOptions::default(), shard);
    crashes::locate(&mut engine, &problems, &mut report);

    let mut by_author: HashMap<(&str, &str), &Work> = HashMap::new();
    for work in &works {
        by_author.insert((&work.student.label, &work.problem), work);
    }
    for submission in &mut report.submissions {
        let student = submission.student.as_deref().unwrap_or_default();
        let Some(&work) = by_author.get(&(student, &submission.problem)) else {
            continue;
        };
        submission.work = Some(WorkReport::new(work, text::path(request.path), coverage));
        if let Some(problem) = problems.iter().find(|one| one.name == work.problem) {
            arguments::show(submission, problem);
        }
        if let Some(language) = &work.language
            && engine.builder.secrets.is_some()
        {
            hidden_files::excuse(submission, &repository, language, &mut report.notes);
        }
    }
    report.classmates = classmates;
    name_originals(&mut report, staging.path());
    report.conclude();
    Ok(report)
}

fn filtered_coverage(
    setup: &Setup,
    repository: &Repository,
    problems: &[Problem],
    all: usize,
) -> Result<Coverage> {
    for problem in problems {
        let (whole, _) = repository.problem(&problem.name, &setup.settings)?;
        if problem.cases.len() < whole.cases.len() {
            return Ok(Coverage::SomeCases);
        }
    }
    Ok(if problems.len() < all {
        Coverage::SomeProblems
    } else {
        Coverage::Whole
    })
}

/// What follows `<staging>/<number>/<side>/` in a text that starts with a copy's path.
fn within_copy(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once(STAGING_PREFIX)?;
    rest.splitn(4, ['/', '\\']).nth(3)
}

/// A message about a program names its copy, which is gone when the teacher reads it.
fn name_originals(report: &mut Report, staging: &Path) {
    let staging = text::path(staging);
    for submission in &mut report.submissions {
        let cases = submission.cases.iter_mut().map(|case| &mut case.message);
        for message in cases.chain([&mut submission.message]) {
            if let Some((before, rest)) = message.split_once(&staging) {
                let after = rest.find([' ', ':', '\n']).map_or("", |end| &rest[end..]);
                *message = format!("{before}{}{after}", submission.name);
            }
        }
        // A reused result names the copy of an earlier run.
        let evidence = submission
            .cases
            .iter_mut()
            .flat_map(|case| &mut case.evidence);
        for line in evidence.flat_map(|evidence| &mut evidence.source_line) {
            if let Some(within) = within_copy(line) {
                *line = within.to_owned();
            }
        }
    }
}
