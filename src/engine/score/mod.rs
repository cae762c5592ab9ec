//! A submission's verdict and score, from those of its cases.

mod legacy;
mod package;

use crate::model::{Aggregation, Award, Group, Scoring, Verdict};
use crate::report::{CaseReport, GroupReport, SubmissionReport};
use crate::text;
pub use legacy::{Grader, run_grader};

/// Sets the verdict, the scores and, if the problem's scoring is at fault, the message.
pub fn apply(scoring: &Scoring, report: &mut SubmissionReport, grader: &mut Grader<'_>) {
    report.verdict = verdict_of(&report.cases);
    let outcome = match scoring {
        Scoring::Points(groups) => return by_points(groups, report),
        Scoring::Legacy(scoring) => legacy::score(scoring, report, grader),
        Scoring::Package { secret } => package::score(secret.as_ref(), report),
    };
    if let Err(fault) = outcome {
        (report.verdict, report.message) = (Verdict::JudgeError, fault.to_string());
    }
}

/// That of the first failing case; otherwise a pass only if every case passed.
fn verdict_of<'a>(cases: impl IntoIterator<Item = &'a CaseReport>) -> Verdict {
    let mut verdict = None;
    for case in cases {
        if case.verdict.is_failure() {
            return case.verdict;
        }
        verdict = verdict.max(Some(case.verdict));
    }
    verdict.unwrap_or(Verdict::Skipped)
}

fn pass_or_fail(report: &mut SubmissionReport) {
    (report.score, report.max_score) = (
        if report.verdict == Verdict::Accepted {
            100.0
        } else {
            0.0
        },
        100.0,
    );
}

fn by_points(groups: &[Group], report: &mut SubmissionReport) {
    let share = |case: &&CaseReport| match (case.verdict, case.award) {
        (Verdict::Accepted, _) => 1.0,
        (Verdict::WrongAnswer, Some(Award::Fraction(share))) => share,
        _ => 0.0,
    };
    let earned = |cases: &[&CaseReport], points: f64, aggregation: Aggregation| match aggregation {
        Aggregation::Each => {
            points * cases.iter().map(share).sum::<f64>() / cases.len().max(1) as f64
        }
        Aggregation::Min => points * cases.iter().map(share).fold(1.0, f64::min),
        Aggregation::All if cases.iter().all(|case| case.verdict == Verdict::Accepted) => points,
        Aggregation::All => 0.0,
    };
    if groups.is_empty() {
        let cases: Vec<&CaseReport> = report.cases.iter().collect();
        (report.score, report.max_score) =
            (rounded(earned(&cases, 100.0, Aggregation::Each)), 100.0);
        return;
    }
    // A group that a filter or a shard has emptied is out of the count.
    let scored = groups.iter().filter_map(|group| {
        let cases: Vec<&CaseReport> = report
            .cases
            .iter()
            .filter(|case| text::is_under(&case.name, &group.name))
            .collect();
        (!cases.is_empty()).then(|| GroupReport {
            name: group.name.clone(),
            verdict: verdict_of(cases.iter().copied()),
            score: rounded(earned(&cases, group.points, group.scoring)),
            max_score: group.points,
        })
    });
    report.groups = scored.collect();
    report.score = rounded(report.groups.iter().map(|group| group.score).sum());
    report.max_score = rounded(report.groups.iter().map(|group| group.max_score).sum());
}

/// Sums of thirds should come to 100, not to 99.99999999999999.
fn rounded(score: f64) -> f64 {
    (score * 1e9).round() / 1e9 + 0.0
}
