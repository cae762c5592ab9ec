//! Whether a submission did as expected.

use crate::model::units::show_score;
use crate::model::{Expectation, Outcome, Problem, Rule, Scoring, Verdict};
use crate::report::{CaseReport, SubmissionReport};
use crate::text;

/// The reason is empty when the verdict says it all.
pub fn check(
    expectation: &Expectation,
    problem: &Problem,
    report: &SubmissionReport,
) -> Result<(), String> {
    let (score, verdict) = (show_score(report.score), report.verdict);
    let (is_best, is_accepted) = match &problem.scoring {
        Scoring::Legacy(legacy) if legacy.minimize => (
            report.score <= legacy.root.range.0,
            verdict == Verdict::Accepted,
        ),
        Scoring::Legacy(_) => (is_full(report), verdict == Verdict::Accepted),
        // These formats give a scored submission no verdict of its own.
        _ => (is_full(report), report.score > 0.0),
    };
    match &expectation.outcome {
        Outcome::OneOf(set) if !set.contains(&verdict) && expectation.label == "accepted" => {
            return Err(String::new());
        }
        Outcome::OneOf(set) if !set.contains(&verdict) => {
            return Err(format!("expected {}, got {verdict}", codes(set)));
        }
        // A legacy grader may accept a submission that fails a whole group.
        Outcome::OneOf(_) if verdict == Verdict::Accepted && !is_best => {
            if let Some(case) = report
                .failures()
                .find(|case| !text::is_under(&case.name, "sample"))
            {
                return Err(format!(
                    "got {} on {}, and scores only {score}",
                    case.verdict, case.name
                ));
            }
        }
        Outcome::Partial if !is_accepted => {
            return Err(format!("expected a partial score, got {verdict}"));
        }
        Outcome::Partial if is_best => {
            return Err(format!("expected a partial score, got the best, {score}"));
        }
        _ => {}
    }
    expectation
        .rules
        .iter()
        .try_for_each(|rule| check_rule(rule, report))
}

fn is_full(report: &SubmissionReport) -> bool {
    report.max_score > 0.0 && report.score >= report.max_score - 1e-6
}

fn codes(verdicts: &[Verdict]) -> String {
    verdicts
        .iter()
        .map(|verdict| verdict.code())
        .collect::<Vec<_>>()
        .join(" or ")
}

fn check_rule(rule: &Rule, report: &SubmissionReport) -> Result<(), String> {
    let cases = || {
        report
            .cases
            .iter()
            .filter(|case| case.verdict != Verdict::Skipped && rule.covers(&case.name))
    };
    let place = rule
        .cases
        .as_ref()
        .map_or(String::new(), |glob| format!(" in {}", text::name(glob)));
    if let Some(set) = &rule.permitted
        && let Some(case) = cases().find(|case| !set.contains(&case.verdict))
    {
        return Err(format!(
            "got {} on {}, where only {} is permitted",
            case.verdict,
            case.name,
            codes(set)
        ));
    }
    if let Some(set) = rule
        .required
        .as_ref()
        .filter(|set| !cases().any(|case| set.contains(&case.verdict)))
    {
        return Err(format!(
            "expected {} on some case{place}, and got it on none",
            codes(set)
        ));
    }
    let is_unproven =
        |case: &&CaseReport| case.verdict == Verdict::Skipped && rule.covers(&case.name);
    if let Some(case) = report
        .cases
        .iter()
        .find(is_unproven)
        .filter(|_| rule.permitted == Some(vec![Verdict::Accepted]))
    {
        return Err(format!(
            "must be accepted on {}, which an earlier failure ruled out",
            case.name
        ));
    }
    if rule
        .message_mark()
        .is_some_and(|mark| !cases().any(|case| case.message.contains(&mark)))
    {
        return Err(format!(
            "no judge message{place} holds \"{}\"",
            text::name(rule.message.as_deref().unwrap_or_default())
        ));
    }
    if let Some((low, high)) = rule.score {
        let scores: Vec<f64> = match &rule.cases {
            None => vec![report.score],
            Some(glob) => report
                .groups
                .iter()
                .filter(|group| fast_glob::glob_match(glob, &group.name))
                .map(|group| group.score)
                .collect(),
        };
        let wanted = if low == high {
            show_score(low)
        } else {
            format!("{} to {}", show_score(low), show_score(high))
        };
        match scores
            .iter()
            .find(|&&score| score < low - 1e-6 || score > high + 1e-6)
        {
            Some(&score) => {
                return Err(format!(
                    "expected a score of {wanted}{place}, got {}",
                    show_score(score)
                ));
            }
            None if scores.is_empty() => {
                return Err(format!(
                    "expected a score of {wanted}{place}, which is not a scored group"
                ));
            }
            None => {}
        }
    }
    Ok(())
}
