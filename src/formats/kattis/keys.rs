//! The keys of a package's YAML files.
//!
//! A field of type [`Unread`] is a known key that is either of no use to the runner, or has
//! several forms and is read from its own section.

use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::formats::yaml::Words;
use crate::model::Verdict;

type Unread = IgnoredAny;

/// `problem.yaml`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ProblemKeys {
    pub problem_format_version: Version,
    pub r#type: Words<Kind>,
    name: Unread,
    uuid: Unread,
    version: Unread,
    author: Unread,
    credits: Unread,
    source: Unread,
    source_url: Unread,
    license: Unread,
    rights_owner: Unread,
    embargo_until: Unread,
    pub limits: LimitKeys,
    pub validation: Words<Kind>,
    pub validator_flags: Words,
    grading: Unread,
    scoring: Unread,
    keywords: Unread,
    pub languages: Words,
    allow_file_writing: Unread,
    constants: Unread,
    libraries: Unread,
    contributors: Unread,
    // These three are BAPCtools' own.
    pub ans_is_output: Option<Flag>,
    verified: Unread,
    comment: Unread,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Flag {
    #[serde(rename = "true", alias = "True", alias = "yes")]
    True,
    #[serde(rename = "false", alias = "False", alias = "no")]
    False,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub enum Version {
    #[default]
    #[serde(rename = "legacy")]
    Legacy,
    #[serde(rename = "legacy-icpc")]
    LegacyIcpc,
    #[serde(rename = "2025-09")]
    Of2025,
    #[serde(rename = "2025-09-draft")]
    DraftOf2025,
    #[serde(rename = "2023-07-draft")]
    DraftOf2023,
    #[serde(rename = "2023-07")]
    Of2023,
}

/// A word of `type` or `validation`. Real packages mix the two.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    PassFail,
    Scoring,
    Interactive,
    MultiPass,
    SubmitAnswer,
    Default,
    Custom,
    Score,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LimitKeys {
    pub time_multiplier: Option<Positive>,
    pub time_safety_margin: Option<Positive>,
    pub time_multipliers: MultiplierKeys,
    pub time_limit: Option<Positive>,
    pub time_resolution: Option<Positive>,
    pub memory: Option<Positive>,
    pub output: Option<Positive>,
    pub code: Option<Positive>,
    pub compilation_time: Option<Positive>,
    compilation_memory: Unread,
    pub validation_time: Option<Positive>,
    pub validation_memory: Option<Positive>,
    pub validation_output: Option<Positive>,
    pub validation_passes: Option<Positive>,
}

#[derive(Default, Deserialize)]
pub struct MultiplierKeys {
    pub ac_to_time_limit: Option<Positive>,
    pub time_limit_to_tle: Option<Positive>,
}

/// A number that is safe to scale a limit by.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Positive(pub f64);

impl Positive {
    /// That many seconds, up to a day.
    pub fn seconds(self) -> Duration {
        Duration::from_secs_f64(self.0.min(86_400.0))
    }
}

impl TryFrom<f64> for Positive {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        if !(0.001..=1e6).contains(&number) {
            return Err("a number from 0.001 to 1000000");
        }
        Ok(Self(number))
    }
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    Max,
    Min,
}

/// `test_group.yaml`, `testdata.yaml`, or the file of one case.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DataKeys {
    pub on_reject: Option<OnReject>,
    pub grading: Option<Grading>,
    pub grader_flags: Option<Words>,
    pub accept_score: Option<f64>,
    pub reject_score: Option<f64>,
    pub range: Option<ScoreRange>,
    scoring: Unread,
    max_score: Unread,
    score_aggregation: Unread,
    require_pass: Unread,
    static_validation_score: Unread,
    static_validator_args: Unread,
    pub args: Option<Words>,
    answer_validator_args: Unread,
    input_validator_args: Unread,
    input_validator_flags: Unread,
    output_validator_args: Unread,
    output_validator_flags: Unread,
    input_visualizer_args: Unread,
    output_visualizer_args: Unread,
    visualizer_args: Unread,
    full_feedback: Unread,
    hint: Unread,
    description: Unread,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnReject {
    Break,
    Continue,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grading {
    Default,
    Custom,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScoreAggregation {
    PassFail,
    Sum,
    Min,
}

/// The scores that a legacy group may get. Either end may be infinite.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Words")]
pub struct ScoreRange(pub (f64, f64));

impl TryFrom<Words> for ScoreRange {
    type Error = &'static str;

    fn try_from(words: Words) -> Result<Self, Self::Error> {
        match numbers(&words)[..] {
            [Some(low), Some(high)] if low <= high => Ok(Self((low, high))),
            _ => Err("two numbers, the lower first"),
        }
    }
}

/// What `submissions.yaml` says under one glob. Any other key there is a glob of cases.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SubmissionKeys {
    pub permitted: Option<VerdictCodes>,
    pub required: Option<VerdictCodes>,
    pub score: Option<ExpectedScore>,
    pub message: Option<String>,
    pub use_for_time_limit: Option<TimeLimitUse>,
    pub language: Option<String>,
    pub entrypoint: Option<String>,
    authors: Unread,
    pub model_solution: Option<Flag>,
}

impl SubmissionKeys {
    pub fn has_rule(&self) -> bool {
        self.permitted.is_some()
            || self.required.is_some()
            || self.score.is_some()
            || self.message.is_some()
            || self.use_for_time_limit.is_some()
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Words")]
pub struct VerdictCodes(pub Vec<Verdict>);

/// Expectations know no other way to fail than WA, TLE and RTE.
pub const CRASHES: [Verdict; 3] = [
    Verdict::RuntimeError,
    Verdict::MemoryLimit,
    Verdict::OutputLimit,
];

impl TryFrom<Words> for VerdictCodes {
    type Error = &'static str;

    fn try_from(codes: Words) -> Result<Self, Self::Error> {
        let mut verdicts = Vec::new();
        for code in codes {
            match code.as_str() {
                "AC" => verdicts.push(Verdict::Accepted),
                "WA" => verdicts.push(Verdict::WrongAnswer),
                "TLE" => verdicts.push(Verdict::TimeLimit),
                "RTE" => verdicts.extend(CRASHES),
                _ => return Err("a list of AC, WA, TLE and RTE"),
            }
        }
        Ok(Self(verdicts))
    }
}

/// The lowest and the highest score that a submission may get.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Words")]
pub struct ExpectedScore(pub (f64, f64));

impl TryFrom<Words> for ExpectedScore {
    type Error = &'static str;

    fn try_from(words: Words) -> Result<Self, Self::Error> {
        match numbers(&words)[..] {
            [Some(score)] => Ok(Self((score, score))),
            [Some(low), Some(high)] => Ok(Self((low, high))),
            _ => Err("a number, or a list of two"),
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeLimitUse {
    False,
    Lower,
    Upper,
    True,
}

fn numbers(words: &[String]) -> Vec<Option<f64>> {
    words.iter().map(|word| word.parse().ok()).collect()
}
