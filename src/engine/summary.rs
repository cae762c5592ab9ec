//! From a submission's results to its entry in the report.

use super::entry::{Entry, Tally};
use super::{Engine, Programs, Seat, Sitting, expect, score};
use crate::build::ProgramKind;
use crate::model::{Notes, Outcome, Scoring, Verdict, fail};
use crate::report::{CaseReport, Report, SubmissionReport, SubmissionStatus};

/// What a case that should have been judged says when the run ended first.
pub const NOT_REACHED: &str = "not run";

fn blank(sitting: &Sitting<'_>, seat: &Seat<'_>, cases: Vec<CaseReport>) -> SubmissionReport {
    let owned = cases
        .into_iter()
        .zip(&seat.owned)
        .filter(|(_, owned)| **owned);
    SubmissionReport {
        problem: sitting.problem.name.clone(),
        name: seat.submission.name.clone(),
        verdict: Verdict::Skipped,
        as_expected: false,
        score: 0.0,
        max_score: 0.0,
        expected: seat.submission.expectation.label.clone(),
        student: seat.submission.student.clone(),
        message: String::new(),
        groups: Vec::new(),
        status: SubmissionStatus::Judged,
        cases: owned.map(|(case, _)| case).collect(),
    }
}

pub fn of_refused(
    sitting: &Sitting<'_>,
    seat: &Seat<'_>,
    (verdict, message): (Verdict, String),
    notes: &mut Notes,
) -> SubmissionReport {
    let case = |name: &&str| match verdict {
        Verdict::JudgeError => CaseReport::not_run(
            name,
            verdict,
            message.lines().next().unwrap_or_default().to_owned(),
        ),
        _ => CaseReport::not_run(name, Verdict::Skipped, String::new()),
    };
    let mut report = blank(sitting, seat, sitting.names.iter().map(case).collect());
    score::apply(&sitting.problem.scoring, &mut report, &mut |_, _| {
        fail!("nothing was judged")
    });
    let is_students = seat.submission.expectation.outcome == Outcome::Any;
    if verdict == Verdict::Skipped && !message.is_empty() && !is_students {
        notes.skipped.push(message.clone());
    }
    let is_meant = matches!(&seat.submission.expectation.outcome, Outcome::OneOf(set) if set.contains(&verdict));
    SubmissionReport {
        verdict,
        as_expected: is_meant || (is_students && verdict != Verdict::JudgeError),
        score: 0.0,
        status: if message.is_empty() {
            SubmissionStatus::Unfinished
        } else {
            SubmissionStatus::NotRun
        },
        message,
        ..report
    }
}

pub fn of_judged<'a>(
    engine: &Engine,
    programs: &Programs<'a>,
    sitting: &Sitting<'a>,
    seat: &Seat<'_>,
    entry: &Entry<'_>,
    tally: Tally,
) -> SubmissionReport {
    let results = entry
        .results(tally, &sitting.names)
        .into_iter()
        .zip(&sitting.names);
    let filled = results.map(|(result, name)| {
        result
            .unwrap_or_else(|| CaseReport::not_run(name, Verdict::Skipped, NOT_REACHED.to_owned()))
    });
    let mut report = blank(sitting, seat, filled.collect());
    let scoring = &sitting.problem.scoring;
    score::apply(scoring, &mut report, &mut |flags, input| {
        let Some(source) = (if let Scoring::Legacy(legacy) = scoring {
            legacy.grader.as_ref()
        } else {
            None
        }) else {
            fail!("a group has `grading: custom`, but graders/ holds no program");
        };
        score::run_grader(
            &*programs.require("grader", source, ProgramKind::Jury)?,
            sitting.problem,
            flags,
            input,
            &mut engine.pool.alone(),
        )
    });
    if is_unfinished(&report) {
        report.status = SubmissionStatus::Unfinished;
    }
    let has_failed = seat.submission.expectation.label == "accepted" && report.verdict.is_failure();
    if is_unfinished(&report) && !has_failed {
        // Half of the cases prove no expectation, except that a solution is not accepted.
        report.verdict = if report.has_judge_error() {
            Verdict::JudgeError
        } else {
            Verdict::Skipped
        };
    } else if report.verdict != Verdict::JudgeError {
        match expect::check(&seat.submission.expectation, sitting.problem, &report) {
            Ok(()) => report.as_expected = true,
            Err(reason) => report.message = reason,
        }
    }
    report
}

pub fn is_unfinished(submission: &SubmissionReport) -> bool {
    submission
        .cases
        .iter()
        .any(|case| case.verdict == Verdict::Skipped && case.message == NOT_REACHED)
}

/// Sets `ok`, after making sure that no run passes without having judged all that it was asked to.
pub fn conclude(report: &mut Report) {
    if report.exit_status() == 0 && report.submissions.iter().any(is_unfinished) {
        report
            .notes
            .errors
            .push("the run ended before every case was judged".to_owned());
    }
    if report.exit_status() == 2
        && report.notes.errors.is_empty()
        && !report
            .submissions
            .iter()
            .any(SubmissionReport::has_judge_error)
    {
        report.notes.errors.push("nothing was run".to_owned());
    }
    report.ok = report.exit_status() == 0;
}
