//! From the outcomes of a submission's cases to its own: its score, and whether it did as expected.
//!
//! An expectation is a list of rules, such as that some case must time out. The first rule that is
//! broken gives a [`Miss`], which a report puts into words.

use super::groups::GroupTree;
use super::outcome::{CaseOutcome, SkipReason, SubmissionOutcome, SubmissionResult};
use super::score::{self, EPSILON, Grader, Score};
use crate::model::{Error, Expectation, Intent, Objective, Rule, Submission, Verdict, is_sample};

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
        time_factor: 1.0,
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
        time_factor: 1.0,
    }
}

/// The first way in which a submission did not do as expected. `cases` is a rule's glob.
#[derive(Clone, Debug, PartialEq)]
pub enum Miss {
    /// A solution was not accepted, and its verdict says it all.
    Rejected,
    Verdict {
        wanted: Vec<Verdict>,
    },
    /// It was accepted, as a grader may decide, although it failed a case and lost points.
    LostPoints {
        case: String,
        verdict: Verdict,
    },
    NoPartialScore,
    BestScore,
    NotPermitted {
        case: String,
        verdict: Verdict,
        permitted: Vec<Verdict>,
    },
    NotSeen {
        cases: Option<String>,
        required: Vec<Verdict>,
    },
    /// It must be accepted on a case that was cut off.
    Unproven {
        case: String,
    },
    Remark {
        cases: Option<String>,
        wanted: String,
    },
    /// `points` is `None` if the glob names no scored group.
    Score {
        cases: Option<String>,
        wanted: (f64, f64),
        points: Option<f64>,
    },
}

/// What an expectation is checked against.
struct Results<'a> {
    groups: &'a GroupTree<'a>,
    cases: &'a [CaseOutcome],
    score: &'a Score,
}

impl Results<'_> {
    fn check(&self, expectation: &Expectation) -> Result<(), Miss> {
        for rule in &expectation.rules {
            self.check_verdict(rule, expectation.intent)?;
            self.check_partial_score(rule)?;
            self.check_cases(rule)?;
            self.check_remarks(rule)?;
            self.check_score(rule)?;
        }
        Ok(())
    }

    /// The name and outcome of each case that `rule` covers.
    fn covered(&self, rule: &Rule) -> impl Iterator<Item = (&str, &CaseOutcome)> {
        let names = self.groups.names.iter().copied();
        names.zip(self.cases).filter(|(name, _)| rule.covers(name))
    }

    fn has_best_score(&self) -> bool {
        let scoring = self.groups.scoring;
        let points = self.score.points;
        match scoring.objective {
            Objective::Minimize => scoring.root.range.is_some_and(|(low, _)| points <= low),
            Objective::Maximize | Objective::PassFail => {
                self.score.max_points > 0.0 && points >= self.score.max_points - EPSILON
            }
        }
    }

    fn check_verdict(&self, rule: &Rule, intent: Intent) -> Result<(), Miss> {
        let Some(wanted) = &rule.verdict else {
            return Ok(());
        };
        if !wanted.contains(&self.score.verdict) {
            return Err(match intent {
                Intent::Correct => Miss::Rejected,
                Intent::Flawed | Intent::Unknown => Miss::Verdict {
                    wanted: wanted.clone(),
                },
            });
        }
        if self.score.verdict != Verdict::Accepted || self.has_best_score() {
            return Ok(());
        }
        let mut cases = self.covered(rule);
        match cases.find(|(name, case)| case.verdict().is_failure() && !is_sample(name)) {
            Some((name, case)) => Err(Miss::LostPoints {
                case: name.to_owned(),
                verdict: case.verdict(),
            }),
            None => Ok(()),
        }
    }

    fn check_partial_score(&self, rule: &Rule) -> Result<(), Miss> {
        if !rule.partial_score {
            return Ok(());
        }
        // A root with a range of scores has a verdict of its own, which says whether they count.
        let has_scored = match self.groups.scoring.root.range {
            Some(_) => self.score.verdict == Verdict::Accepted,
            None => self.score.points > 0.0,
        };
        if !has_scored {
            return Err(Miss::NoPartialScore);
        }
        if self.has_best_score() {
            return Err(Miss::BestScore);
        }
        Ok(())
    }

    fn check_cases(&self, rule: &Rule) -> Result<(), Miss> {
        let verdicts = || {
            self.covered(rule)
                .map(|(name, case)| (name, case.verdict()))
        };
        if let Some(permitted) = &rule.permitted {
            let is_barred =
                |verdict: Verdict| verdict != Verdict::Skipped && !permitted.contains(&verdict);
            if let Some((name, verdict)) = verdicts().find(|(_, verdict)| is_barred(*verdict)) {
                return Err(Miss::NotPermitted {
                    case: name.to_owned(),
                    verdict,
                    permitted: permitted.clone(),
                });
            }
        }
        if let Some(required) = &rule.required
            && !verdicts().any(|(_, verdict)| required.contains(&verdict))
        {
            return Err(Miss::NotSeen {
                cases: rule.cases.clone(),
                required: required.clone(),
            });
        }
        if rule.permitted.as_deref() == Some(&[Verdict::Accepted])
            && let Some((name, _)) = verdicts().find(|(_, verdict)| *verdict == Verdict::Skipped)
        {
            let case = name.to_owned();
            return Err(Miss::Unproven { case });
        }
        Ok(())
    }

    fn check_remarks(&self, rule: &Rule) -> Result<(), Miss> {
        let Some(wanted) = &rule.message else {
            return Ok(());
        };
        let mut judged = self.covered(rule).filter_map(|(_, case)| case.judged());
        if judged.any(|case| case.remarks_held.contains(wanted)) {
            return Ok(());
        }
        Err(Miss::Remark {
            cases: rule.cases.clone(),
            wanted: wanted.clone(),
        })
    }

    fn check_score(&self, rule: &Rule) -> Result<(), Miss> {
        let Some((low, high)) = rule.score else {
            return Ok(());
        };
        let scores: Vec<f64> = match &rule.cases {
            None => vec![self.score.points],
            Some(glob) => {
                let groups = self.score.groups.iter();
                let named = groups.filter(|group| fast_glob::glob_match(glob, &group.name));
                named.map(|group| group.points).collect()
            }
        };
        let is_outside = |points: &f64| *points < low - EPSILON || *points > high + EPSILON;
        let outside = scores.iter().copied().find(is_outside);
        if outside.is_none() && !scores.is_empty() {
            return Ok(());
        }
        Err(Miss::Score {
            cases: rule.cases.clone(),
            wanted: (low, high),
            points: outside,
        })
    }
}
