//! The rules that turn the verdicts of cases into a score.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Source;

#[derive(Clone, Debug)]
pub enum Scoring {
    /// The groups of `runner.toml`, each after those it needs. With none, the cases share 100 points.
    Points(Vec<Group>),
    /// A tree of `testdata.yaml` files.
    Legacy(Box<LegacyScoring>),
    /// A 2025-09 package. Pass-fail problems have no `secret` to score.
    Package { secret: Option<TestGroup> },
}

impl Default for Scoring {
    fn default() -> Self {
        Self::Points(Vec::new())
    }
}

/// A sub-folder of cases that is worth points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Group {
    pub name: String,
    pub points: f64,
    pub scoring: Aggregation,
    /// Every group that must pass first, directly or not.
    pub needs: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Aggregation {
    /// All the points, or none.
    #[default]
    All,
    /// The cases share the points.
    Each,
    /// The points times the lowest partial score.
    Min,
}

#[derive(Clone, Debug)]
pub struct LegacyScoring {
    pub root: LegacyGroup,
    /// False for a pass-fail problem.
    pub scored: bool,
    /// Whether a lower score is better.
    pub minimize: bool,
    /// Whether the output validator must give each accepted case a score.
    pub validator_scores: bool,
    pub grader: Option<Source>,
}

#[derive(Clone, Debug)]
pub struct LegacyGroup {
    /// Empty for the root.
    pub name: String,
    /// The cases in it, at any depth.
    pub cases: Range<usize>,
    /// The groups directly in it, in order. None is empty.
    pub groups: Vec<LegacyGroup>,
    pub break_on_reject: bool,
    pub accept_score: f64,
    pub reject_score: f64,
    pub range: (f64, f64),
    pub custom_grader: bool,
    pub grader_flags: Vec<String>,
}

impl LegacyGroup {
    pub fn has_flag(&self, flag: &str) -> bool {
        self.grader_flags.iter().any(|given| given == flag)
    }

    /// The last of `choices` among the grader's flags.
    pub fn last_flag(&self, choices: &[&str]) -> Option<&str> {
        self.grader_flags
            .iter()
            .map(String::as_str)
            .rfind(|flag| choices.contains(flag))
    }
}

/// `secret`, or a group in it, in a 2025-09 package.
#[derive(Clone, Debug)]
pub struct TestGroup {
    pub name: String,
    pub cases: Range<usize>,
    pub groups: Vec<TestGroup>,
    /// `None` is unbounded.
    pub max_score: Option<f64>,
    pub aggregation: Aggregation,
    /// The cases that must pass for this group to run.
    pub requires: Vec<Range<usize>>,
}
