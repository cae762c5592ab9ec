//! `runner grade`: judges a class's work on the repository's cases, and hands the marks back.
//!
//! 1. [`class`] reads the download, finds the students, and picks each one's program for each
//!    problem, with the teacher's [`decisions`]. The programs are copied to a temporary folder,
//!    and become the problems' submissions.
//! 2. The engine judges them like any others, but in the sandbox. A result is reused while nothing
//!    that it depends on has changed, so grading again after one resubmission is quick.
//! 3. [`diagnosis`] adds what a student needs to understand a failure.
//! 4. [`outputs`] warns the teacher of patterns in the class, and writes the [`gradebook`] and each
//!    student's [`feedback`]. [`gradescope`] is the format for one submission on that service.
//!    [`history`] tells what has changed since the last run, and [`sources`] copies the programs.
//!
//! The last step needs only the report. So `merge` can take it too, for a class that was graded in
//! shards: it is given a [`ClassOutputs`] by `cli::dispatch`.
//!
//! A *hand-in* is all the files of one student. A *submission* is one student's entry for one
//! problem, even if no program was found; the report's shared types call that the student's `work`.
//! A *score* is the points that the cases give, and a *mark* is what goes into a gradebook. An
//! *LMS* is a learning management system, such as Moodle or Canvas.
//!
//! Two rules hold throughout. Work that the runner cannot be sure of gets no score, and never a
//! zero. And a mark or a letter that the teacher has changed is kept, unless `--overwrite` is given.

mod class;
mod decisions;
mod diagnosis;
mod feedback;
mod gradebook;
mod gradescope;
mod history;
mod outputs;
mod sources;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::cli::Globals;
use crate::cli::flags::Judging;
use crate::cli::reports::Reports;
use crate::engine::RunOptions;
use crate::exec::{Interrupt, system};
use crate::formats::{Filters, Repository, Solutions};
use crate::model::{Context, Problem, Result, fail};
use crate::report::class::Coverage;
use crate::report::{Command, Report};
use crate::session::publish::{Destinations, Format, ReportFile, resolved};
use crate::session::reporting::ReportBuilder;
use crate::session::setup::{EngineNeeds, Setup};
use crate::session::shard::{Shard, ShardUnit};
use crate::text;
use class::{Class, Enrolment, SubmissionDetails, Who};
use decisions::Decisions;
use history::History;
pub use outputs::ClassOutputs;

/// The start of the name of the temporary folder that the students' programs are copied to.
const STAGING_PREFIX: &str = "runner-class-";

/// Grade a class's work on this repository's cases, in the sandbox
#[derive(clap::Args)]
#[command(after_help = "Examples:
  runner grade homework/ --csv grades.csv
  runner grade monday.zip friday.zip --csv grades.csv --sources sources
  runner grade download.zip --gradebook worksheet.csv --csv filled.csv --feedback feedback.zip")]
pub struct Args {
    /// A download from Moodle, Canvas, Blackboard or Brightspace, or a folder with a folder for each student
    #[arg(value_name = "FOLDER|ZIP")]
    folder: PathBuf,
    /// Grade only these problems or cases; or further downloads, such as other sections'
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Grade only the student with this name or id
    #[arg(long, value_name = "NAME")]
    student: Option<String>,
    /// Copy the graded files here, in a folder for each student, for JPlag, Dolos or MOSS
    #[arg(long, value_name = "DIR", conflicts_with_all = ["shard", "gradescope"])]
    sources: Option<PathBuf>,
    /// Take the folder as one submission, and write Gradescope's results.json
    #[arg(long, value_name = "FILE", conflicts_with = "shard")]
    gradescope: Option<PathBuf>,
    /// Grade the K-th of N even parts; `merge` joins their JSON reports
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    outputs: ClassOutputs,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let mut outputs = args.outputs.clone();
    outputs.is_regrade = args.student.is_some();
    // A shard holds only a part of the results, and Gradescope shows the feedback itself.
    outputs.has_default_feedback = args.shard.is_none() && args.gradescope.is_none();
    let mut publisher = args.reports.publisher(Box::new(outputs), globals.console);
    if let Some(path) = args.gradescope.clone() {
        let format = Format::Custom(&gradescope::FORMAT);
        let file = ReportFile { path, format };
        publisher.destinations.files.push(file);
    }
    publisher.destinations.prepare()?;

    let setup = args.judging.setup(globals);
    let report = grade(args, &setup, &publisher.destinations)?;
    Ok(publisher.publish(report))
}

fn grade(args: &Args, setup: &Setup, destinations: &Destinations) -> Result<Report> {
    // The filters are not targets for `session::load`, which would also take in packages and
    // contestants' folders. A class is graded on the repository's own problems alone.
    let repository = Repository::find(&setup.folder)?;
    let all_problems = repository.problem_names()?;
    let (paths, filters) = downloads_and_filters(args, setup, &all_problems)?;
    let (mut problems, mut notes) = repository.load(&filters, &setup.settings, Solutions::None)?;
    // Gradescope's one submission has no name that a decision could go by.
    let decisions = match args.gradescope {
        Some(_) => Decisions::default(),
        None => Decisions::read(&repository.root, &all_problems)?,
    };
    let mut coverage = Coverage::Whole;
    if !filters.is_empty() {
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
    system::make_private(staging.path()).cannot_at("close", staging.path())?;
    let class = Class {
        paths: &paths,
        decisions: &decisions,
        listed: &args.outputs.listed()?,
        // A file that cannot be read is reported when the marks are stored.
        history: &History::read(&repository.root).unwrap_or_default(),
        who: match &args.student {
            Some(name) => Who::Named(name),
            None if args.gradescope.is_some() => Who::Whole,
            None => Who::Everyone,
        },
        all_problems: &all_problems,
        coverage,
        languages: &repository.config.languages,
        staging: staging.path(),
        interrupt: &interrupt,
    };
    let Enrolment {
        submissions,
        classmates,
    } = class.enrol(&mut problems, &mut notes)?;
    let mut hidden = folders_to_hide(&paths, staging.path());
    hidden.extend(destinations.saved_files());
    hidden.extend(args.outputs.private_paths());
    if let Some(folder) = &args.sources {
        let folder = setup.path(folder);
        sources::write(&folder, &submissions, destinations.overwrites)?;
        hidden.push(folder);
    }

    let needs = EngineNeeds {
        untrusted: &hidden,
        interrupt: Some(interrupt.clone()),
        ..EngineNeeds::default()
    };
    let engine = setup.prepare_run(&repository.root, &mut problems, needs, &mut notes)?;
    engine.generate_cases(&mut problems, &mut notes);
    let options = RunOptions {
        reuses_by_default: true,
        ..RunOptions::default()
    };
    let shard = args.shard.map(|shard| (shard, ShardUnit::Submission));
    let builder = ReportBuilder::start(Command::Grade, notes);
    let mut report = builder.judge(&engine, problems.clone(), &options, shard);
    if let Some(shard) = &mut report.shard {
        shard.fingerprint = decisions.add_to_fingerprint(&shard.fingerprint);
    }
    diagnosis::locate_crashes(&engine, &problems, &options, &mut report);

    let is_sandboxed = engine.builder().options().secrets.is_some();
    let key = |one: &SubmissionDetails| (Some(one.student.clone()), one.problem.clone());
    let mut by_key: HashMap<_, _> = submissions
        .into_iter()
        .map(|one| (key(&one), one))
        .collect();
    for submission in &mut report.submissions {
        let Some(details) =
            by_key.remove(&(submission.student.clone(), submission.problem.clone()))
        else {
            continue;
        };
        submission.work = Some(details.report);
        if let Some(problem) = problems.iter().find(|one| one.name == submission.problem) {
            diagnosis::add_case_options(submission, problem);
        }
        if let Some(language) = &details.language
            && is_sandboxed
        {
            let notes = &mut report.envelope.notes;
            diagnosis::excuse_hidden_files(submission, &repository, language, notes);
        }
    }
    diagnosis::add_compiler_warnings(&engine, &problems, &mut report);
    report.classmates = classmates;
    replace_staged_paths(&mut report, staging.path());
    report.conclude();
    Ok(report)
}

/// Tells the further downloads among the arguments from the filters. What selects a problem is a
/// filter, even if there is a folder of that name.
fn downloads_and_filters(
    args: &Args,
    setup: &Setup,
    problems: &[String],
) -> Result<(Vec<PathBuf>, Vec<String>)> {
    let mut downloads = vec![setup.path(&args.folder)];
    let mut filters = Vec::new();
    for typed in &args.filters {
        let path = setup.path(typed.as_ref());
        let is_download = path.exists() || typed.ends_with(".zip");
        if !is_download || Filters::plain_form(&text::name(Path::new(typed)), problems).is_ok() {
            filters.push(typed.clone());
        } else if !downloads.contains(&path) {
            downloads.push(path);
        }
    }
    // The next run would take the copies for a student's work.
    if let Some(folder) = args
        .sources
        .as_deref()
        .map(|folder| resolved(&setup.path(folder)))
        && downloads
            .iter()
            .any(|download| folder.starts_with(resolved(download)))
    {
        fail!(
            "{} lies among the students' work; give --sources a folder elsewhere",
            text::path(&folder)
        );
    }
    Ok((downloads, filters))
}

/// Lists the paths that hold the hand-ins and their copies, which the sandbox must hide.
fn folders_to_hide(downloads: &[PathBuf], staging: &Path) -> Vec<PathBuf> {
    let mut folders = [downloads, &[staging.to_owned()]].concat();
    // A student's folder may be a link to somewhere else.
    for entry in downloads.iter().flat_map(fs::read_dir).flatten().flatten() {
        if entry.path().is_dir() {
            folders.push(entry.path());
        }
    }
    folders
}

/// How much of the repository's grading is left in `problems`, which filters have chosen.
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

/// Removes the staging folders from a line that starts with the path of a copied file.
///
/// The path is `<STAGING_PREFIX><random>/<number>/<compiled or beside>/<file>`. [`Class::enrol`]
/// adds the number and `Program::copy_to` the folder below it, so the count of parts here must
/// change with them. Only the prefix is matched, since a reused result names an earlier run's
/// folder.
fn strip_staging_folder(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once(STAGING_PREFIX)?;
    rest.splitn(4, ['/', '\\']).nth(3)
}

/// Replaces the paths of the temporary copies in messages and crash locations, since the copies are
/// gone by the time that anyone reads the report.
fn replace_staged_paths(report: &mut Report, staging: &Path) {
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
            if let Some(within) = strip_staging_folder(line) {
                *line = within.to_owned();
            }
        }
    }
}
