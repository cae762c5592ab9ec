//! What a submission is meant to do.
//!
//! A setter keeps wrong and slow solutions on purpose, so a failure can be the expected result.
//! Each format has its own way to say that, and all of them become a list of [`Rule`]s.

use super::Verdict;
use crate::text;

#[derive(Clone, Debug)]
pub struct Expectation {
    /// What reports call it, such as `wrong_answer`. Nothing is decided by this.
    pub label: String,
    pub intent: Intent,
    /// All of these must hold.
    pub rules: Vec<Rule>,
}

/// Why a submission was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intent {
    /// It solves the problem.
    Correct,
    /// It shows how the cases treat some mistake or shortcut.
    Flawed,
    /// It is someone else's work, so any result will do, even none.
    Unknown,
}

/// Conditions on a submission's results. A field that is not set asks for nothing.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// The submission's own verdict is one of these.
    pub verdict: Option<Vec<Verdict>>,
    /// Whether the submission must score something, but less than the best.
    pub partial_score: bool,
    /// A glob that narrows the fields below to some cases or groups.
    pub cases: Option<String>,
    /// Every case gets one of these.
    pub permitted: Option<Vec<Verdict>>,
    /// Some case gets one of these.
    pub required: Option<Vec<Verdict>>,
    /// The range of the score, both ends included.
    pub score: Option<(f64, f64)>,
    /// Text that the checker's remarks on some case hold.
    pub message: Option<String>,
    /// Which side of the time limit the cases stand on.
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
    pub fn accepted() -> Self {
        Self {
            intent: Intent::Correct,
            ..Self::verdict("accepted", vec![Verdict::Accepted], Bound::Lower)
        }
    }

    pub fn anything() -> Self {
        Self {
            label: "any".to_owned(),
            intent: Intent::Unknown,
            rules: Vec::new(),
        }
    }

    /// A flawed submission that must keep to `rules`.
    pub fn flawed(label: &str, rules: Vec<Rule>) -> Self {
        Self {
            label: label.to_owned(),
            intent: Intent::Flawed,
            rules,
        }
    }

    /// A flawed submission whose own verdict is one of `verdicts`.
    pub fn verdict(label: &str, verdicts: Vec<Verdict>, bound: Bound) -> Self {
        let rule = Rule {
            verdict: Some(verdicts),
            bound,
            ..Rule::default()
        };
        Self::flawed(label, vec![rule])
    }

    /// A flawed submission that earns a part of the score.
    pub fn partial(label: &str) -> Self {
        let rule = Rule {
            partial_score: true,
            ..Rule::default()
        };
        Self::flawed(label, vec![rule])
    }

    /// Whether a case with this verdict is no surprise.
    pub fn foresees(&self, verdict: Verdict) -> bool {
        self.rules.iter().all(|rule| {
            let is_permitted = rule.cases.is_some() || allows(&rule.permitted, verdict);
            is_permitted && allows(&rule.verdict, verdict)
        })
    }

    /// Whether a submission that got `verdict` before any case was run did as expected.
    pub fn is_met_without_running(&self, verdict: Verdict) -> bool {
        let mut wanted = self.rules.iter().flat_map(|rule| &rule.verdict);
        match self.intent {
            Intent::Unknown => verdict != Verdict::JudgeError,
            Intent::Correct | Intent::Flawed => wanted.any(|set| set.contains(&verdict)),
        }
    }

    /// Whether its time on the case `name` bounds the time limit from `side`.
    pub fn bounds(&self, side: Bound, name: &str) -> bool {
        self.rules
            .iter()
            .any(|rule| rule.bound == side && rule.covers(name))
    }
}

impl Rule {
    pub fn covers(&self, name: &str) -> bool {
        self.cases
            .as_ref()
            .is_none_or(|glob| text::glob_covers(glob, name))
    }
}

/// Whether `verdict` is in `set`. With no set, any verdict will do.
pub fn allows(set: &Option<Vec<Verdict>>, verdict: Verdict) -> bool {
    set.as_ref().is_none_or(|set| set.contains(&verdict))
}
