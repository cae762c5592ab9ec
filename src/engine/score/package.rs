//! Scores in 2025-09 packages.

use super::{pass_or_fail, rounded, verdict_of};
use crate::model::{Aggregation, Award, Result, TestGroup, Verdict, fail};
use crate::report::{CaseReport, GroupReport, SubmissionReport};

pub fn score(secret: Option<&TestGroup>, report: &mut SubmissionReport) -> Result<()> {
    let Some(secret) = secret else {
        if let Some(case) = report.cases.iter().find(|case| case.award.is_some()) {
            fail!(
                "the output validator scored {}, but the problem's type is not `scoring`",
                case.name
            );
        }
        pass_or_fail(report);
        return Ok(());
    };
    report.max_score = secret.max_score.unwrap_or(0.0);
    report.score = group_score(secret, &report.cases, &mut report.groups)?;
    Ok(())
}

fn group_score(
    group: &TestGroup,
    all: &[CaseReport],
    reports: &mut Vec<GroupReport>,
) -> Result<f64> {
    let (cases, place) = (&all[group.cases.clone()], reports.len());
    let parts: Vec<f64> = match group.groups.is_empty() {
        true => cases
            .iter()
            .map(|case| case_score(group, case))
            .collect::<Result<_>>()?,
        false => group
            .groups
            .iter()
            .map(|child| group_score(child, all, reports))
            .collect::<Result<_>>()?,
    };
    let verdict = verdict_of(cases);
    let score = rounded(match group.aggregation {
        Aggregation::All if verdict == Verdict::Accepted => group.max_score.unwrap_or(0.0),
        Aggregation::All => 0.0,
        Aggregation::Each => parts.iter().sum(),
        Aggregation::Min => parts.into_iter().reduce(f64::min).unwrap_or(0.0),
    });
    if let Some(most) = group.max_score.filter(|most| score > most + 1e-6) {
        fail!(
            "the score {score} of data/{} is over its max_score of {most}",
            group.name
        );
    }
    reports.insert(
        place,
        GroupReport {
            name: group.name.clone(),
            verdict,
            score,
            max_score: group.max_score.unwrap_or(0.0),
        },
    );
    Ok(score)
}

fn case_score(group: &TestGroup, case: &CaseReport) -> Result<f64> {
    let sharers = if group.aggregation == Aggregation::Each {
        group.cases.len()
    } else {
        1
    };
    let (worth, name) = (
        group.max_score.map(|most| most / sharers as f64),
        &case.name,
    );
    Ok(match (case.award, worth) {
        _ if case.verdict != Verdict::Accepted => 0.0,
        (None, _) if group.aggregation == Aggregation::All => 0.0,
        (Some(_), _) if group.aggregation == Aggregation::All => {
            fail!("the output validator scored {name}, which is in a pass-fail group")
        }
        (None, Some(worth)) => worth,
        (Some(Award::Fraction(share)), Some(worth)) => worth * share,
        (Some(Award::Points(points)), _)
            if points >= 0.0 && worth.is_none_or(|worth| points <= worth + 1e-6) =>
        {
            points
        }
        (Some(Award::Points(points)), _) => {
            fail!("the output validator gave {name} the score {points}, which is outside its worth")
        }
        (_, None) => {
            fail!("{name} is in an unbounded group, and the output validator wrote no score.txt")
        }
    })
}
