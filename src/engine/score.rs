//! The one scorer: each group's verdict and score come from those of its parts.
//!
//! Every format's scoring is loaded as a tree of groups, whose settings say what a case is worth
//! and how parts combine. So this walk from the cases up to the root serves subtasks, Kattis's
//! graders and plain pass-or-fail problems alike.

use super::groups::{GroupTree, Node, Part, ROOT};
use super::outcome::CaseOutcome;
use crate::model::{
    Aggregation, Award, CaseScore, Error, Group, MaxScore, Objective, OnReject, Verdict,
    VerdictRule,
};

/// Scores that differ by less than this are equal.
pub const EPSILON: f64 = 1e-6;

const WORST_FIRST: [Verdict; 5] = [
    Verdict::RuntimeError,
    Verdict::MemoryLimit,
    Verdict::TimeLimit,
    Verdict::OutputLimit,
    Verdict::WrongAnswer,
];

#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    pub verdict: Verdict,
    pub points: f64,
    /// This is 0 where there is no maximum.
    pub max_points: f64,
    /// Each group comes before its children. One that was never reached is left out.
    pub groups: Vec<GroupScore>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroupScore {
    pub name: String,
    pub verdict: Verdict,
    pub points: f64,
    pub max_points: f64,
}

/// The result of one part of a group.
#[derive(Clone, Copy, Debug)]
pub struct Grade {
    pub verdict: Verdict,
    pub points: f64,
}

/// Runs the problem's grader with these arguments on the grades of a group's parts.
pub type Grader<'a> = dyn FnMut(&[String], &[Grade]) -> Result<Grade, Error> + 'a;

/// A way in which a checker's scores do not fit the problem's scoring.
#[derive(Clone, Debug, PartialEq)]
pub enum ScoreFault {
    AwardInPassFailProblem {
        case: String,
    },
    AwardInPassFailGroup {
        case: String,
    },
    AwardForFixedScore {
        case: String,
    },
    AwardMissing {
        case: String,
    },
    AwardMissingWhereUnbounded {
        case: String,
    },
    AwardOverWorth {
        case: String,
        points: f64,
    },
    OverMaximum {
        group: String,
        points: f64,
        maximum: f64,
    },
    OutOfRange {
        group: String,
        points: f64,
        range: (f64, f64),
    },
    Grader(Error),
}

impl Score {
    /// The score of a submission that has earned nothing.
    pub fn zero(tree: &GroupTree<'_>, verdict: Verdict) -> Self {
        let max_points = match tree.scoring.objective {
            Objective::PassFail => 100.0,
            Objective::Maximize | Objective::Minimize => best(tree, ROOT).unwrap_or(0.0),
        };
        Self {
            verdict,
            points: 0.0,
            max_points,
            groups: Vec::new(),
        }
    }
}

pub fn score(
    tree: &GroupTree<'_>,
    cases: &[CaseOutcome],
    grader: &mut Grader<'_>,
) -> Result<Score, ScoreFault> {
    let mut scorer = Scorer {
        tree,
        cases,
        grader,
        groups: Vec::new(),
    };
    let grade = scorer.grade_group(ROOT)?;
    let mut score = Score::zero(tree, grade.verdict);
    score.groups = scorer.groups;
    if tree.scoring.objective != Objective::PassFail {
        score.points = rounded(grade.points);
        return Ok(score);
    }
    if grade.verdict == Verdict::Accepted {
        score.points = score.max_points;
    }
    for group in &mut score.groups {
        group.points = 0.0;
        group.max_points = 0.0;
    }
    Ok(score)
}

struct Scorer<'a, 'g> {
    tree: &'a GroupTree<'a>,
    cases: &'a [CaseOutcome],
    grader: &'a mut Grader<'g>,
    groups: Vec<GroupScore>,
}

impl Scorer<'_, '_> {
    fn grade_group(&mut self, index: usize) -> Result<Grade, ScoreFault> {
        let node = &self.tree.nodes[index];
        let place = self.groups.len();
        let mut grades = Vec::new();
        for &part in &node.parts {
            let grade = match part {
                Part::Group(child) => self.grade_group(child)?,
                Part::Case(case) => self.grade_case(node, case)?,
            };
            grades.push(grade);
            if node.group.on_reject == OnReject::Break && grade.verdict != Verdict::Accepted {
                break;
            }
        }

        let grade = match (unjudged(node.group, &grades), &node.group.aggregation) {
            (Some(verdict), _) => Grade {
                verdict,
                points: 0.0,
            },
            (None, Aggregation::Grader(arguments)) => {
                (self.grader)(arguments, &grades).map_err(ScoreFault::Grader)?
            }
            (None, _) => combine(self.tree, node, &grades),
        };
        if self.tree.scoring.objective != Objective::PassFail {
            check_bounds(node.group, grade)?;
        }
        if index != ROOT {
            let score = GroupScore {
                name: node.group.name.clone(),
                verdict: grade.verdict,
                points: rounded(grade.points),
                max_points: best(self.tree, index).unwrap_or(0.0),
            };
            self.groups.insert(place, score);
        }
        Ok(grade)
    }

    fn grade_case(&self, node: &Node<'_>, index: usize) -> Result<Grade, ScoreFault> {
        let verdict = self.cases[index].verdict();
        let award = self.cases[index].judged().and_then(|case| case.award);
        let case = || self.tree.names[index].to_owned();
        let points = match (node.group.case_score, verdict, award) {
            (CaseScore::Nothing, ..) => 0.0,
            (CaseScore::Share, ..) => share(node, self.tree.names[index], verdict, award)?,
            (CaseScore::Fixed { accepted, .. }, Verdict::Accepted, None) => accepted,
            (CaseScore::Awarded { .. }, Verdict::Accepted, Some(Award::Points(points))) => points,
            (CaseScore::Awarded { usual, .. }, Verdict::Accepted, None) => {
                usual.ok_or_else(|| ScoreFault::AwardMissing { case: case() })?
            }
            (_, Verdict::Accepted, Some(_)) => {
                return Err(ScoreFault::AwardForFixedScore { case: case() });
            }
            (CaseScore::Fixed { rejected, .. } | CaseScore::Awarded { rejected, .. }, ..) => {
                rejected
            }
        };
        Ok(Grade { verdict, points })
    }
}

/// What a case earns of its group's maximum.
fn share(
    node: &Node<'_>,
    name: &str,
    verdict: Verdict,
    award: Option<Award>,
) -> Result<f64, ScoreFault> {
    let case = || name.to_owned();
    let is_accepted = verdict == Verdict::Accepted;
    if node.group.aggregation == Aggregation::AllOrNothing {
        return match (is_accepted && award.is_some(), node.parent) {
            (false, _) => Ok(0.0),
            (true, None) => Err(ScoreFault::AwardInPassFailProblem { case: case() }),
            (true, Some(_)) => Err(ScoreFault::AwardInPassFailGroup { case: case() }),
        };
    }
    let is_partly_right = verdict == Verdict::WrongAnswer && award.is_some();
    if !is_accepted && !is_partly_right {
        return Ok(0.0);
    }
    match (award, case_worth(node)) {
        (None, Some(worth)) => Ok(worth),
        (Some(Award::Fraction(fraction)), Some(worth)) => Ok(worth * fraction),
        (Some(Award::Points(points)), worth) => {
            if points >= 0.0 && worth.is_none_or(|worth| points <= worth + EPSILON) {
                return Ok(points);
            }
            let case = case();
            Err(ScoreFault::AwardOverWorth { case, points })
        }
        (_, None) => Err(ScoreFault::AwardMissingWhereUnbounded { case: case() }),
    }
}

fn case_worth(node: &Node<'_>) -> Option<f64> {
    let MaxScore::Stated(maximum) = node.group.max_score else {
        return None;
    };
    match node.group.aggregation {
        Aggregation::Sum => Some(maximum / node.cases.len() as f64),
        _ => Some(maximum),
    }
}

/// The verdict of a group that needs all its parts, if one of them has no real verdict.
fn unjudged(group: &Group, grades: &[Grade]) -> Option<Verdict> {
    if group.takes_first_failure() {
        return None;
    }
    [Verdict::JudgeError, Verdict::Skipped]
        .into_iter()
        .find(|&verdict| grades.iter().any(|grade| grade.verdict == verdict))
}

/// `grades` are those of the group's first parts.
fn combine(tree: &GroupTree<'_>, node: &Node<'_>, grades: &[Grade]) -> Grade {
    let is_ignored = |part: &Part| match *part {
        Part::Group(child) => grades.len() > 1 && tree.nodes[child].group.is_ignored,
        Part::Case(_) => false,
    };
    let counted: Vec<Grade> = std::iter::zip(&node.parts, grades)
        .filter(|(part, _)| !is_ignored(part))
        .map(|(_, grade)| *grade)
        .collect();

    let verdict = combine_verdicts(node.group, &counted);
    let scores = counted.iter().map(|grade| grade.points);
    let points = match (&node.group.aggregation, node.group.max_score) {
        (Aggregation::AllOrNothing, MaxScore::Stated(all)) if verdict == Verdict::Accepted => all,
        (Aggregation::AllOrNothing | Aggregation::Grader(_), _) => 0.0,
        (Aggregation::Sum, _) => scores.sum(),
        (Aggregation::Average, _) => scores.sum::<f64>() / counted.len().max(1) as f64,
        (Aggregation::Min, _) => scores.reduce(f64::min).unwrap_or(0.0),
        (Aggregation::Max, _) => scores.reduce(f64::max).unwrap_or(0.0),
    };
    Grade { verdict, points }
}

fn combine_verdicts(group: &Group, grades: &[Grade]) -> Verdict {
    let has = |verdict: &Verdict| grades.iter().any(|grade| grade.verdict == *verdict);
    if group.accept_if_any && has(&Verdict::Accepted) {
        return Verdict::Accepted;
    }
    let mut verdicts = grades.iter().map(|grade| grade.verdict);
    let failure = match group.verdict {
        VerdictRule::FirstFailure => verdicts.find(|verdict| verdict.is_failure()),
        VerdictRule::WorstFailure => WORST_FIRST.into_iter().find(has),
        VerdictRule::AlwaysAccept => None,
    };
    match failure {
        Some(verdict) => verdict,
        None if grades.is_empty() || has(&Verdict::Skipped) => Verdict::Skipped,
        None => Verdict::Accepted,
    }
}

fn check_bounds(group: &Group, grade: Grade) -> Result<(), ScoreFault> {
    let points = grade.points;
    match (group.range, group.max_score) {
        (Some(range), _) => {
            let is_inside = (range.0 - EPSILON..=range.1 + EPSILON).contains(&points);
            if is_inside || grade.verdict != Verdict::Accepted {
                return Ok(());
            }
            Err(ScoreFault::OutOfRange {
                group: group.name.clone(),
                points,
                range,
            })
        }
        // Adding up the shares of a very large maximum can overshoot it by more than `EPSILON`.
        (None, MaxScore::Stated(maximum)) if points > maximum * (1.0 + 1e-9) + EPSILON => {
            Err(ScoreFault::OverMaximum {
                group: group.name.clone(),
                points: rounded(points),
                maximum,
            })
        }
        (None, _) => Ok(()),
    }
}

/// The highest score that a group can get, where that is known.
fn best(tree: &GroupTree<'_>, index: usize) -> Option<f64> {
    let node = &tree.nodes[index];
    match node.group.max_score {
        MaxScore::Stated(maximum) => return Some(maximum),
        MaxScore::Unbounded => return None,
        MaxScore::Derived => {}
    }
    let mut grades = Vec::new();
    for &part in &node.parts {
        let points = match (part, node.group.case_score) {
            (Part::Group(child), _) => best(tree, child)?,
            (Part::Case(_), CaseScore::Nothing) => 0.0,
            (Part::Case(_), CaseScore::Fixed { accepted, .. }) => accepted,
            (Part::Case(_), CaseScore::Awarded { usual, .. }) => usual?,
            (Part::Case(_), CaseScore::Share) => return None,
        };
        let verdict = Verdict::Accepted;
        grades.push(Grade { verdict, points });
    }
    Some(rounded(combine(tree, node, &grades).points))
}

/// Sums of thirds should come to 100, not to 99.99999999999999. Adding zero turns -0 into 0.
fn rounded(score: f64) -> f64 {
    (score * 1e9).round() / 1e9 + 0.0
}
