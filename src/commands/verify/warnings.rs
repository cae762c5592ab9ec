//! What `verify` warns of, although every submission may have done as expected.

use crate::engine::{ProblemOutcome, SubmissionOutcome, TimeAdvice, TimedRun};
use crate::model::units::show_time;
use crate::model::{Case, Intent, Problem};

const LISTED_DUPLICATES: usize = 5;

pub fn duplicates(problem: &Problem, repeats: &[(&Case, &Case)]) -> Option<String> {
    if repeats.is_empty() {
        return None;
    }
    let mut listed = Vec::new();
    for (case, original) in repeats.iter().take(LISTED_DUPLICATES) {
        listed.push(format!("{} repeats {}", case.name, original.name));
    }
    if repeats.len() > listed.len() {
        listed.push(format!("and {} more", repeats.len() - listed.len()));
    }
    let name = &problem.name;
    Some(format!(
        "{name} has duplicate inputs: {}",
        listed.join(", ")
    ))
}

/// The error for a problem whose correct solutions were all skipped.
pub fn unchecked_answers(outcome: &ProblemOutcome<'_>) -> Option<String> {
    // Where the time limit is inferred, the engine has said as much already.
    if outcome.problem.timing.infer {
        return None;
    }
    let mut has_skipped = false;
    for result in &outcome.submissions {
        if result.submission.expectation.intent != Intent::Correct {
            continue;
        }
        match result.outcome {
            SubmissionOutcome::Unsupported(_) => has_skipped = true,
            SubmissionOutcome::Missing(_) => {}
            _ => return None,
        }
    }
    let name = &outcome.problem.name;
    has_skipped.then(|| {
        format!(
            "{name}: no accepted submission ran, so its answers are not checked; install the toolchain of one"
        )
    })
}

/// A warning for each side on which the time limit lacks its margin.
pub fn margins(outcome: &ProblemOutcome<'_>, advice: &TimeAdvice) -> Vec<String> {
    let timing = &outcome.problem.timing;
    let limit = outcome.time_limit;
    let warning = |run: &TimedRun, how_long: String| {
        let over = if run.stopped { "over " } else { "" };
        format!(
            "{}: {} takes {over}{}, {how_long} the time limit of {}",
            outcome.problem.name,
            run.submission,
            show_time(run.cpu),
            show_time(limit)
        )
    };
    let mut warnings = Vec::new();
    if let Some(run) = &advice.slowest_accepted
        && run.cpu.mul_f64(timing.accepted_factor) > limit
    {
        let how_long = format!("more than 1/{} of", timing.accepted_factor);
        warnings.push(warning(run, how_long));
    }
    if let Some(run) = &advice.fastest_timeout
        && !run.stopped
        && run.cpu < limit.mul_f64(timing.timeout_factor)
    {
        let how_long = format!("less than {} times", timing.timeout_factor);
        warnings.push(warning(run, how_long));
    }
    warnings
}
