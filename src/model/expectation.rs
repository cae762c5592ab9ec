//! What a submission is meant to do.

use super::Verdict;

#[derive(Clone, Debug)]
pub struct Expectation {
    /// The name of its folder, such as `wrong_answer`.
    pub label: String,
    pub outcome: Outcome,
    /// Further conditions, all of which must hold.
    pub rules: Vec<Rule>,
    pub bound: Bound,
}

/// A condition on the submission's own verdict.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    OneOf(Vec<Verdict>),
    /// Accepted, with less than the best score.
    Partial,
    /// Any verdict, as long as it compiles.
    Judged,
    /// A student's work: any result will do.
    Any,
}

/// A condition on cases, from a package's `submissions.yaml`.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// A glob that narrows the rule to some cases or groups.
    pub cases: Option<String>,
    /// Every case gets one of these.
    pub permitted: Option<Vec<Verdict>>,
    /// Some case gets one of these.
    pub required: Option<Vec<Verdict>>,
    /// The inclusive range of the score.
    pub score: Option<(f64, f64)>,
    /// Text that some case's judge message holds.
    pub message: Option<String>,
    /// Which side of the time limit the cases it covers stand on.
    pub bound: Bound,
}

/// What a submission's running time says about the time limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bound {
    #[default]
    Neither,
    /// It must fit.
    Lower,
    /// It must time out.
    Upper,
}

impl Expectation {
    pub const FOLDERS: [&str; 6] = [
        "accepted",
        "wrong_answer",
        "time_limit_exceeded",
        "memory_limit_exceeded",
        "run_time_error",
        "rejected",
    ];

    pub fn new(label: &str, outcome: Outcome, bound: Bound) -> Self {
        Self {
            label: label.to_owned(),
            outcome,
            rules: Vec::new(),
            bound,
        }
    }

    pub fn accepted() -> Self {
        Self::new(
            "accepted",
            Outcome::OneOf(vec![Verdict::Accepted]),
            Bound::Lower,
        )
    }

    /// The meaning of one of [`Self::FOLDERS`].
    pub fn of_folder(folder: &str) -> Option<Self> {
        use Verdict::*;
        let (verdicts, bound) = match folder {
            "accepted" => return Some(Self::accepted()),
            "wrong_answer" => (vec![WrongAnswer], Bound::Neither),
            "time_limit_exceeded" => (vec![TimeLimit], Bound::Upper),
            "memory_limit_exceeded" => (vec![MemoryLimit], Bound::Neither),
            "run_time_error" => (vec![RuntimeError], Bound::Neither),
            "rejected" => (
                vec![
                    WrongAnswer,
                    TimeLimit,
                    MemoryLimit,
                    OutputLimit,
                    RuntimeError,
                ],
                Bound::Neither,
            ),
            _ => return None,
        };
        Some(Self::new(folder, Outcome::OneOf(verdicts), bound))
    }

    /// Whether a case with this verdict is no surprise.
    pub fn foresees(&self, verdict: Verdict) -> bool {
        let permits = |rule: &Rule| {
            rule.cases.is_some()
                || rule
                    .permitted
                    .as_ref()
                    .is_none_or(|set| set.contains(&verdict))
        };
        self.rules.iter().all(permits)
            && !matches!(&self.outcome, Outcome::OneOf(set) if !set.contains(&verdict))
    }

    /// Whether its time on the case `name` bounds the time limit from `side`.
    pub fn bounds(&self, side: Bound, name: &str) -> bool {
        self.bound == side
            || self
                .rules
                .iter()
                .any(|rule| rule.bound == side && rule.covers(name))
    }
}

impl Rule {
    /// What is added to a case's message when its whole judge message holds the wanted text.
    pub fn message_mark(&self) -> Option<String> {
        self.message
            .as_ref()
            .map(|wanted| format!(" [holds \"{}\"]", crate::text::name(wanted)))
    }

    pub fn covers(&self, name: &str) -> bool {
        self.cases
            .as_ref()
            .is_none_or(|glob| crate::text::glob_covers(glob, name))
    }
}
