//! What a report has to say about the making of cases.

use std::path::Path;

use super::written::{self, Standing};
use super::{Job, Maker, answer};
use crate::model::{Error, Intent, MissingToolchain, Notes, Problem, Source};
use crate::text;

/// Past this many different errors in one problem, the rest are only counted.
const LISTED_ERRORS: usize = 5;

pub fn add<'a>(maker: &Maker<'a>, jobs: &[Job<'a>], notes: &mut Notes) {
    for jobs in jobs.chunk_by(|a, b| std::ptr::eq(a.problem, b.problem)) {
        let problem = jobs[0].problem;
        notes.errors.extend(failures(problem, jobs));
        notes.warnings.extend(own_reference(problem, jobs));
        notes.warnings.extend(unused_files(maker, jobs));
        notes.skipped.extend(unused_validators(maker, problem));
    }
}

/// Cases that failed in the same way share one error.
fn failures(problem: &Problem, jobs: &[Job<'_>]) -> Vec<String> {
    let mut causes: Vec<(&Error, Vec<&str>)> = Vec::new();
    let mut unlisted = 0;
    for job in jobs {
        let error = match job.files.get() {
            Some(Err(Error::Interrupted) | Ok(_)) | None => continue,
            Some(Err(error)) => error,
        };
        if let Some((_, cases)) = causes.iter_mut().find(|(known, _)| *known == error) {
            cases.push(&job.case.name);
        } else if causes.len() < LISTED_ERRORS {
            causes.push((error, vec![&job.case.name]));
        } else {
            unlisted += 1;
        }
    }
    let name = &problem.name;
    let mut errors = Vec::new();
    for (error, cases) in causes {
        let others = and_more(cases.len() - 1);
        errors.push(format!("cannot make {name}/{}{others}: {error}", cases[0]));
    }
    if unlisted > 0 {
        let count = text::count(unlisted, "more case");
        errors.push(format!("cannot make {count} of {name}"));
    }
    errors
}

fn and_more(count: usize) -> String {
    match count {
        0 => String::new(),
        more => format!(" (and {more} more)"),
    }
}

/// A solution is sure to agree with itself, unless another solution or a recorded hash vouches.
fn own_reference(problem: &Problem, jobs: &[Job<'_>]) -> Option<String> {
    let mut correct = problem.submissions.iter();
    let solution = correct.find(|one| one.expectation.intent == Intent::Correct)?;
    let has_second = correct.any(|one| one.expectation.intent == Intent::Correct);
    if has_second || problem.check.interactor.is_some() {
        return None;
    }
    let path = solution.source.as_ref().ok()?.path();
    let is_own = |job: &&Job<'_>| {
        let is_vouched = job.recipe.answer_sha256.is_some() || job.claim.is_some();
        !is_vouched && answer::reference_of(job).map(Source::path) == Some(path)
    };
    let count = jobs.iter().filter(is_own).count();
    if count == 0 {
        return None;
    }
    let mut warning = format!(
        "{}: {} is its own reference on {}; such cases check only limits and crashes",
        problem.name,
        solution.name,
        text::count(count, "generated case")
    );
    if !problem.check.checkers.is_empty() {
        warning.push_str(", and what the checker can tell without an answer");
    }
    Some(warning)
}

/// The recipe decides what a case is, so a file of the user's in its place has no effect.
fn unused_files(maker: &Maker<'_>, jobs: &[Job<'_>]) -> Option<String> {
    let record = written::open_record(jobs[0].problem).unwrap_or_default();
    let mut unused: Vec<&Path> = Vec::new();
    for job in jobs {
        let Some(files) = job.made() else {
            continue;
        };
        let answer = files.answer.as_ref().map(|answer| answer.path.as_path());
        for copy in written::copies(job.case, &files.input.path, answer) {
            if copy.standing(&record, maker.store.cache) == Ok(Standing::Foreign) {
                unused.push(copy.place);
            }
        }
    }
    Some(format!(
        "{}{} differs from the generated file, which is used in its place; remove it, or rename it to keep it as a case",
        text::path(unused.first()?),
        and_more(unused.len() - 1)
    ))
}

fn unused_validators<'a>(maker: &Maker<'a>, problem: &'a Problem) -> Vec<String> {
    let mut skipped = Vec::new();
    for validator in &problem.validators {
        if let Ok(tool) = maker.tools.get(problem, &validator.source)
            && tool.is_unsupported()
            && problem.rules.missing_toolchain == MissingToolchain::Skip
        {
            let title = tool.title();
            skipped.push(format!(
                "{title} cannot be run here, so it has not seen the generated inputs"
            ));
        }
    }
    skipped
}
