//! From the outcomes of a submission's cases to its own.

use super::expectation::Results;
use super::groups::GroupTree;
use super::outcome::{CaseOutcome, SkipReason, SubmissionOutcome, SubmissionResult};
use super::score::{self, Grader, Score};
use crate::model::{Error, Intent, Submission, Verdict};

/// Scores a submission that was run, and checks it against its expectation.
pub fn assess<'a>(
    submission: &'a Submission,
    groups: &GroupTree<'_>,
    cases: Vec<CaseOutcome>,
    grader: &mut Grader<'_>,
) -> SubmissionResult<'a> {
    let (outcome, score) = match score::score(groups, &cases, grader) {
        Ok(mut score) => (conclude(submission, groups, &cases, &mut score), score),
        Err(fault) => (
            SubmissionOutcome::Unscorable(fault),
            Score::zero(groups, Verdict::JudgeError),
        ),
    };
    let is_met = matches!(outcome, SubmissionOutcome::Judged(None));
    SubmissionResult {
        submission,
        as_expected: is_met && score.verdict != Verdict::JudgeError,
        outcome,
        cases,
        score,
    }
}

fn conclude(
    submission: &Submission,
    groups: &GroupTree<'_>,
    cases: &[CaseOutcome],
    score: &mut Score,
) -> SubmissionOutcome {
    let expectation = &submission.expectation;
    // Some of the cases are enough to show that a solution is wrong, but they show nothing else.
    let is_refuted = expectation.intent == Intent::Correct && score.verdict.is_failure();
    if !is_refuted && cases.iter().any(CaseOutcome::is_unreached) {
        if cases
            .iter()
            .any(|case| case.verdict() == Verdict::JudgeError)
        {
            score.verdict = Verdict::JudgeError;
        }
        return SubmissionOutcome::Unfinished;
    }
    if score.verdict == Verdict::JudgeError {
        return SubmissionOutcome::Judged(None);
    }
    let results = Results {
        groups,
        cases,
        score,
    };
    SubmissionOutcome::Judged(results.check(expectation).err())
}

/// The result of a submission that never ran, for the reason that `outcome` gives.
pub fn assess_unrun<'a>(
    submission: &'a Submission,
    groups: &GroupTree<'_>,
    outcome: SubmissionOutcome,
) -> SubmissionResult<'a> {
    let case = match &outcome {
        SubmissionOutcome::Error(error) => {
            let message = error.to_string();
            let first_line = message.lines().next().unwrap_or_default();
            CaseOutcome::Error(Error::Invalid(first_line.to_owned()))
        }
        _ => CaseOutcome::Skipped(SkipReason::NoProgram),
    };
    let cases = vec![case; groups.names.len()];
    let verdict = outcome.verdict(Verdict::Skipped);

    // A group with a part that was not judged never calls the grader.
    let scored = score::score(groups, &cases, &mut |_, _| Err(Error::Interrupted));
    let mut score = Score::zero(groups, verdict);
    score.groups = scored.map(|score| score.groups).unwrap_or_default();

    let as_expected = submission.expectation.is_met_without_running(verdict);
    SubmissionResult {
        submission,
        outcome,
        cases,
        score,
        as_expected,
    }
}
