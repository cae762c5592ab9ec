//! `verify`: checks a problem's inputs, its submissions and its time limit, as its setter would.

mod warnings;

use crate::cli::Globals;
use crate::cli::flags::Judging;
use crate::cli::reports::Reports;
use crate::engine::{self, BuildRequest, RunOptions, StopPolicy};
use crate::formats::Solutions;
use crate::model::{Result, fail};
use crate::report::{Command, Report, TimeAdvice};
use crate::session::load::{self, Loaded};
use crate::session::reporting::ReportBuilder;
use crate::session::setup::{EngineNeeds, Setup};

/// `targets` are packages, folders of them, problems of the repository, or single submissions.
pub fn verify(setup: &Setup, targets: &[String], fail_fast: bool) -> Result<Report> {
    let Loaded {
        root,
        mut problems,
        mut notes,
    } = load::load(setup, targets, Solutions::All)?;
    let needs = EngineNeeds {
        builds_once: true,
        ..EngineNeeds::default()
    };
    let engine = setup.engine(&root, &mut problems, needs, &mut notes)?;
    engine.generate_cases(&mut problems, &mut notes);
    let mut builder = ReportBuilder::start(Command::Verify, notes);

    let mut requests: Vec<BuildRequest<'_>> = Vec::new();
    requests.extend(problems.iter().flat_map(BuildRequest::for_judging));
    requests.extend(problems.iter().flat_map(BuildRequest::for_validating));
    requests.extend(problems.iter().flat_map(BuildRequest::for_submissions));
    let programs = engine.build(requests);

    let notes = &mut builder.report.notes;
    // The files that are validated must be the ones that are judged.
    let snapshots: Vec<_> = problems.iter().map(|one| engine.stat_cases(one)).collect();
    let mut findings = Vec::new();
    for problem in &problems {
        findings.push(engine.check_inputs(problem, &programs, notes));
        let repeats = engine.find_duplicates(problem);
        notes
            .warnings
            .extend(warnings::duplicates(problem, &repeats));
    }

    let options = RunOptions {
        stop: StopPolicy::WhenSettled,
        measure_timeouts: true,
        reuses_by_default: true,
        fail_fast,
    };
    let outcomes = engine.judge(&problems, &programs, &options, notes);
    engine.note_changes(&snapshots, notes);
    for (outcome, findings) in outcomes.into_iter().zip(findings) {
        let unchecked = warnings::unchecked_answers(&outcome);
        builder.report.notes.errors.extend(unchecked);
        let timing = &outcome.problem.timing;
        let advice = engine::advise(&outcome);
        if let Some(advice) = &advice {
            let margins = warnings::margins(&outcome, advice);
            builder.report.notes.warnings.extend(margins);
        }
        let entry = builder.add(outcome);
        entry.add_findings(findings);
        entry.timing = advice.map(|advice| TimeAdvice::new(advice, timing));
    }
    Ok(builder.finish(&engine))
}

/// Check a problem as its setter: valid inputs, every submission as expected, the time limit
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  runner verify\n  runner verify contest/ --html report.html")]
pub struct Args {
    /// A problem, a package, a folder of them, or one submission [default: all that is here]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Start no more cases after an accepted submission fails one
    #[arg(long)]
    fail_fast: bool,
    /// Refused: see the error.
    #[arg(long, hide = true)]
    shard: Option<String>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    if args.shard.is_some() {
        fail!(
            "`verify` cannot be sharded: its time limits and early stops need all of a problem's results. Give each machine some of the problems instead"
        );
    }
    args.reports.check()?;
    let report = verify(&args.judging.setup(globals), &args.targets, args.fail_fast)?;
    Ok(args.reports.publish(report, globals.console))
}
