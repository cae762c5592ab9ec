//! `verify`: checks a problem's inputs, its submissions and its time limit, as its setter would.

mod warnings;

use super::load::{self, Loaded};
use super::reporting::ReportBuilder;
use super::setup::{EngineNeeds, Setup};
use crate::engine::{self, BuildRequest, RunOptions, StopPolicy};
use crate::formats::Solutions;
use crate::model::Result;
use crate::report::{Command, Report, TimeAdvice};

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
