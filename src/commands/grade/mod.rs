//! `grade`: judges a class's work on the repository's cases.

mod arguments;
pub mod class;
mod crashes;
mod hidden_files;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::cli::Globals;
use crate::cli::flags::Judging;
use crate::cli::reports::Reports;
use crate::engine::RunOptions;
use crate::exec::Interrupt;
use crate::formats::{Repository, Solutions};
use crate::model::{Context, Problem, Result};
use crate::report::work::{Coverage, WorkReport};
use crate::report::{Command, Report};
use crate::session::publish::{Format, ReportFile};
use crate::session::reporting::ReportBuilder;
use crate::session::setup::{EngineNeeds, Setup};
use crate::session::shard::{Shard, ShardUnit};
use crate::text;
pub use class::Who;
use class::{Class, Enrolment, Work};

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
    let engine = setup.engine(&repository.root, &mut problems, needs, &mut notes)?;
    engine.generate_cases(&mut problems, &mut notes);
    let shard = request.shard.map(|shard| (shard, ShardUnit::Submission));
    let builder = ReportBuilder::start(Command::Grade, notes);
    let mut report = builder.judge(&engine, problems.clone(), &RunOptions::default(), shard);
    crashes::locate(&engine, &problems, &mut report);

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
            && engine.builder().options().secrets.is_some()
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

/// Grade a class's work on this repository's cases, in the sandbox
#[derive(clap::Args)]
#[command(after_help = "Examples:
  runner grade homework/ --csv grades.csv
  runner grade download.zip --gradebook worksheet.csv --csv filled.csv --feedback feedback.zip")]
pub struct Args {
    /// A download from Moodle or Canvas, or a folder with a folder for each student
    #[arg(value_name = "FOLDER|ZIP")]
    folder: PathBuf,
    /// Grade only these problems or cases
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Grade only the student with this name or id
    #[arg(long, value_name = "NAME")]
    student: Option<String>,
    /// Take the folder as one submission, and write Gradescope's results.json
    #[arg(long, value_name = "FILE", conflicts_with = "shard")]
    gradescope: Option<PathBuf>,
    /// Grade the K-th of N even parts; `merge` joins their JSON reports
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let mut destinations = args.reports.destinations();
    destinations.is_regrade = args.student.is_some();
    let mut who = Who::Everyone;
    if let Some(path) = args.gradescope.clone() {
        let format = Format::Gradescope;
        destinations.files.push(ReportFile { path, format });
        who = Who::Whole;
    }
    destinations.prepare()?;

    let setup = args.judging.setup(globals);
    let request = Request {
        path: &setup.path(&args.folder),
        who: args.student.as_deref().map_or(who, Who::Named),
        filters: &args.filters,
        shard: args.shard,
    };
    let mut report = grade(&setup, &request)?;
    if args.gradescope.is_none() {
        destinations.add_default_feedback(&mut report);
    }
    Ok(args
        .reports
        .publish_to(&destinations, report, globals.console))
}
