//! The tree of groups that turns the results of cases into a verdict and a score.
//!
//! Pass or fail, points for each case, subtasks and a package's nested groups are all a tree of
//! [`Group`]s with different settings, so the engine has one way to score.

use serde::{Deserialize, Serialize};

use super::Source;

#[derive(Clone, Debug, PartialEq)]
pub struct Scoring {
    /// The group that holds every case.
    pub root: Group,
    pub objective: Objective,
    /// Whether the problem sets out its own scores, and is not merely marked out of 100.
    pub has_own_scale: bool,
    /// The program that [`Aggregation::Grader`] runs.
    pub grader: Option<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objective {
    /// An accepted submission scores 100, and any other scores nothing.
    PassFail,
    Maximize,
    Minimize,
}

/// A folder of cases. Its parts are its child groups, and the cases that are in none of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// The folder that starts the names of its cases. The root's is empty.
    pub name: String,
    pub children: Vec<Group>,
    /// The folders whose cases must all pass before this group is judged.
    pub needs: Vec<String>,
    pub on_reject: OnReject,
    pub verdict: VerdictRule,
    /// Whether one accepted part is enough, whatever `verdict` says.
    pub accept_if_any: bool,
    /// Whether its parent leaves it out of its verdict and score, if it has other parts.
    pub is_ignored: bool,
    pub case_score: CaseScore,
    pub aggregation: Aggregation,
    pub max_score: MaxScore,
    /// The scores that the group may have when it is accepted, both ends included.
    pub range: Option<(f64, f64)>,
}

/// What becomes of a group's later parts once one part has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnReject {
    Continue,
    /// They are not judged, and do not count.
    Break,
    /// They change nothing that can be expected, so a run that is in a hurry may leave them out.
    MayBreak,
}

/// Which of its parts' failures becomes a group's verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerdictRule {
    FirstFailure,
    WorstFailure,
    AlwaysAccept,
}

/// What a case that lies directly in a group earns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CaseScore {
    Nothing,
    /// Its part of the group's maximum, or as much of that as the checker awards.
    Share,
    Fixed {
        accepted: f64,
        rejected: f64,
    },
    /// The points that the checker awards to an accepted case.
    Awarded {
        /// What the case earns if it is awarded none. Without this, the checker must award some.
        usual: Option<f64>,
        rejected: f64,
    },
}

/// How the scores of a group's parts combine.
#[derive(Clone, Debug, PartialEq)]
pub enum Aggregation {
    /// The group's maximum if it is accepted, and otherwise nothing.
    AllOrNothing,
    Sum,
    Average,
    Min,
    Max,
    /// The problem's grader, run with these arguments, gives both the verdict and the score.
    Grader(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaxScore {
    Stated(f64),
    /// What the group would score if each of its parts scored its own maximum.
    Derived,
    Unbounded,
}

/// A folder of cases that is worth points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Subtask {
    pub name: String,
    pub points: f64,
    pub scoring: SubtaskScoring,
    /// Every group that must pass first, directly or not.
    pub needs: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SubtaskScoring {
    /// All the points, or none.
    #[default]
    All,
    /// The cases share the points.
    Each,
    /// The points times the lowest partial score.
    Min,
}

impl Default for Scoring {
    fn default() -> Self {
        Self::shared(100.0)
    }
}

impl Scoring {
    /// The cases share `points` evenly.
    pub fn shared(points: f64) -> Self {
        let root = Group {
            on_reject: OnReject::MayBreak,
            ..Group::worth("", MaxScore::Stated(points), SubtaskScoring::Each)
        };
        Self {
            root,
            objective: Objective::Maximize,
            has_own_scale: false,
            grader: None,
        }
    }

    /// Every case must pass.
    pub fn pass_fail() -> Self {
        Self {
            root: Group::worth("", MaxScore::Stated(100.0), SubtaskScoring::All),
            objective: Objective::PassFail,
            has_own_scale: false,
            grader: None,
        }
    }

    /// The score is the sum of these groups'. A case that is in none must pass, but earns nothing.
    pub fn sum_of(groups: Vec<Group>) -> Self {
        let root = Group {
            children: groups,
            case_score: CaseScore::Nothing,
            ..Group::worth("", MaxScore::Derived, SubtaskScoring::Each)
        };
        Self {
            root,
            objective: Objective::Maximize,
            has_own_scale: true,
            grader: None,
        }
    }

    /// With no subtasks, the cases share 100 points.
    pub fn of_subtasks(subtasks: &[Subtask]) -> Self {
        if subtasks.is_empty() {
            return Self::default();
        }
        let group = |subtask: &Subtask| Group {
            needs: subtask.needs.clone(),
            ..Group::worth(
                &subtask.name,
                MaxScore::Stated(subtask.points),
                subtask.scoring,
            )
        };
        Self::sum_of(subtasks.iter().map(group).collect())
    }
}

impl Group {
    /// A group whose cases divide its maximum among them.
    pub fn worth(name: &str, max_score: MaxScore, scoring: SubtaskScoring) -> Self {
        let (aggregation, on_reject) = match scoring {
            SubtaskScoring::All => (Aggregation::AllOrNothing, OnReject::MayBreak),
            SubtaskScoring::Each => (Aggregation::Sum, OnReject::Continue),
            SubtaskScoring::Min => (Aggregation::Min, OnReject::Continue),
        };
        Self {
            name: name.to_owned(),
            children: Vec::new(),
            needs: Vec::new(),
            on_reject,
            verdict: VerdictRule::FirstFailure,
            accept_if_any: false,
            is_ignored: false,
            case_score: CaseScore::Share,
            aggregation,
            max_score,
            range: None,
        }
    }

    /// Whether the group is sure to fail when a part that counts has failed.
    pub fn fails_with_any_part(&self) -> bool {
        self.verdict != VerdictRule::AlwaysAccept
            && !self.accept_if_any
            && !matches!(self.aggregation, Aggregation::Grader(_))
    }

    /// Whether its first failure is its verdict, whatever comes after.
    pub fn takes_first_failure(&self) -> bool {
        self.verdict == VerdictRule::FirstFailure && self.fails_with_any_part()
    }
}
