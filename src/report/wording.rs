//! The words for why a submission was not judged, or did not do as expected.

use crate::engine::{Miss, ScoreFault, SubmissionOutcome, SubmissionResult};
use crate::model::Verdict;
use crate::model::units::show_score;
use crate::text;

/// This is empty where the verdict says it all.
pub fn submission(result: &SubmissionResult<'_>) -> String {
    match &result.outcome {
        SubmissionOutcome::Judged(None) | SubmissionOutcome::Unfinished => String::new(),
        SubmissionOutcome::Judged(Some(miss)) => of_miss(miss, result),
        SubmissionOutcome::Unscorable(fault) => of_score_fault(fault),
        SubmissionOutcome::CompileError(message)
        | SubmissionOutcome::Missing(message)
        | SubmissionOutcome::Unsupported(message) => message.clone(),
        SubmissionOutcome::Error(error) => error.to_string(),
    }
}

fn of_miss(miss: &Miss, result: &SubmissionResult<'_>) -> String {
    let got = result.score.verdict;
    let score = show_score(result.score.points);
    match miss {
        Miss::Rejected => String::new(),
        Miss::Verdict { wanted } => format!("expected {}, got {got}", codes(wanted)),
        Miss::LostPoints { case, verdict } => {
            format!("got {verdict} on {case}, and scores only {score}")
        }
        Miss::NoPartialScore => format!("expected a partial score, got {got}"),
        Miss::BestScore => format!("expected a partial score, got the best, {score}"),
        Miss::NotPermitted {
            case,
            verdict,
            permitted,
        } => {
            format!(
                "got {verdict} on {case}, where only {} is permitted",
                codes(permitted)
            )
        }
        Miss::NotSeen { cases, required } => {
            format!(
                "expected {} on some case{}, and got it on none",
                codes(required),
                place(cases)
            )
        }
        Miss::Unproven { case } => {
            format!("must be accepted on {case}, which an earlier failure ruled out")
        }
        Miss::Remark { cases, wanted } => {
            format!(
                "no judge message{} holds \"{}\"",
                place(cases),
                text::name(wanted)
            )
        }
        Miss::Score {
            cases,
            wanted,
            points,
        } => {
            let wanted = format!("expected a score of {}{}", range(*wanted), place(cases));
            match points {
                Some(points) => format!("{wanted}, got {}", show_score(*points)),
                None => format!("{wanted}, which is not a scored group"),
            }
        }
    }
}

fn of_score_fault(fault: &ScoreFault) -> String {
    match fault {
        ScoreFault::AwardInPassFailProblem { case } => {
            format!("the output validator scored {case}, but the problem's type is not `scoring`")
        }
        ScoreFault::AwardInPassFailGroup { case } => {
            format!("the output validator scored {case}, which is in a pass-fail group")
        }
        ScoreFault::AwardForFixedScore { case } => format!(
            "the output validator scored {case}, but problem.yaml lacks `validation: custom score`"
        ),
        ScoreFault::AwardMissing { case } => {
            format!("the output validator accepted {case} but wrote no score.txt")
        }
        ScoreFault::AwardMissingWhereUnbounded { case } => {
            format!("{case} is in an unbounded group, and the output validator wrote no score.txt")
        }
        ScoreFault::AwardOverWorth { case, points } => format!(
            "the output validator gave {case} the score {points}, which is outside its worth"
        ),
        ScoreFault::OverMaximum {
            group,
            points,
            maximum,
        } => {
            format!("the score {points} of data/{group} is over its max_score of {maximum}")
        }
        ScoreFault::OutOfRange {
            group,
            points,
            range: (low, high),
        } => {
            format!("the score {points} of data/{group} is outside its `range` of {low} to {high}")
        }
        ScoreFault::Grader(error) => error.to_string(),
    }
}

fn codes(verdicts: &[Verdict]) -> String {
    let codes: Vec<&str> = verdicts.iter().map(|verdict| verdict.code()).collect();
    codes.join(" or ")
}

fn place(glob: &Option<String>) -> String {
    match glob {
        Some(glob) => format!(" in {}", text::name(glob)),
        None => String::new(),
    }
}

fn range((low, high): (f64, f64)) -> String {
    if low == high {
        return show_score(low);
    }
    format!("{} to {}", show_score(low), show_score(high))
}
