//! Whether a submission that was judged did as expected.

use super::groups::GroupTree;
use super::outcome::CaseOutcome;
use super::score::{EPSILON, Score};
use crate::model::{Expectation, Intent, Objective, Rule, Verdict, is_sample};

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
pub struct Results<'a> {
    pub groups: &'a GroupTree<'a>,
    pub cases: &'a [CaseOutcome],
    pub score: &'a Score,
}

impl Results<'_> {
    pub fn check(&self, expectation: &Expectation) -> Result<(), Miss> {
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
