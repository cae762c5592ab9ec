//! What a submission is meant to do, in the judges' terms.

use std::collections::BTreeSet;

use super::groups::{Groups, SAMPLE, SECRET};
use super::yaml::{Yaml, quoted};
use super::{Format, Plan};
use crate::model::{Expectation, Intent, Rule, Verdict};

/// A judge's ranges include their ends, so "less than the best" stops this far short of it.
const MARGIN: f64 = 1.0 / 1024.0;
/// The folder for a submission that fits none of the standard ones.
const MIXED: &str = "mixed";

/// Judges tell no more verdicts apart than these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Accepted,
    WrongAnswer,
    TimeLimit,
    Crash,
}

type Outcomes = BTreeSet<Outcome>;

const FAILURES: [Outcome; 3] = [Outcome::WrongAnswer, Outcome::TimeLimit, Outcome::Crash];

impl Outcome {
    fn of(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::Accepted => Self::Accepted,
            Verdict::WrongAnswer => Self::WrongAnswer,
            Verdict::TimeLimit => Self::TimeLimit,
            _ => Self::Crash,
        }
    }

    fn folder(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::WrongAnswer => "wrong_answer",
            Self::TimeLimit => "time_limit_exceeded",
            Self::Crash => "run_time_error",
        }
    }

    fn code(self, format: Format) -> &'static str {
        let (kattis, domjudge) = match self {
            Self::Accepted => ("AC", "CORRECT"),
            Self::WrongAnswer => ("WA", "WRONG-ANSWER, NO-OUTPUT"),
            Self::TimeLimit => ("TLE", "TIMELIMIT"),
            Self::Crash => ("RTE", "RUN-ERROR, OUTPUT-LIMIT"),
        };
        match format {
            Format::Kattis => kattis,
            Format::Domjudge => domjudge,
        }
    }
}

/// The rules for one set of cases.
#[derive(Default)]
struct Conditions {
    permitted: Option<Outcomes>,
    required: Option<Outcomes>,
    score: Option<(f64, f64)>,
}

pub struct Expected {
    /// Its folder in `submissions/`.
    pub folder: &'static str,
    overall: Conditions,
    /// Conditions for some groups alone, by the glob that names those.
    by_group: Vec<(String, Conditions)>,
    /// The part of the expectation that the package does not hold.
    pub lost: Option<&'static str>,
}

impl Conditions {
    fn add(&mut self, rule: &Rule) {
        let outcomes = |verdicts: &Vec<Verdict>| verdicts.iter().map(Outcome::of).collect();
        match &rule.verdict {
            Some(verdicts) if verdicts.contains(&Verdict::Accepted) => {
                self.permitted = Some(outcomes(verdicts));
            }
            // A judge cannot ask which failure comes first, only that it occurs.
            Some(verdicts) => self.required = Some(outcomes(verdicts)),
            None => {}
        }
        self.permitted = rule
            .permitted
            .as_ref()
            .map(outcomes)
            .or(self.permitted.take());
        self.required = rule
            .required
            .as_ref()
            .map(outcomes)
            .or(self.required.take());
        self.score = rule.score.or(self.score);
    }

    /// Whether a failure is required that a judge may take for an accepted, partial answer.
    fn requires_wrong_answer(&self) -> bool {
        let required = self.required.as_ref();
        required.is_some_and(|required| required.contains(&Outcome::WrongAnswer))
    }

    fn to_yaml(&self) -> Yaml {
        let mut yaml = Yaml::default();
        for (key, outcomes) in [("permitted", &self.permitted), ("required", &self.required)] {
            if let Some(outcomes) = outcomes {
                yaml.plain(key, format!("[{}]", codes(outcomes, Format::Kattis)));
            }
        }
        match self.score {
            Some((low, high)) if low == high => yaml.plain("score", low),
            Some((low, high)) => yaml.plain("score", format!("[{low}, {high}]")),
            None => {}
        }
        yaml
    }
}

impl Expected {
    pub fn of(expectation: &Expectation, plan: &Plan<'_>) -> Self {
        let mut expected = Self {
            folder: MIXED,
            overall: Conditions::default(),
            by_group: Vec::new(),
            lost: None,
        };
        for rule in &expectation.rules {
            if rule.cases.is_none() {
                expected.overall.add(rule);
                continue;
            }
            let mut conditions = Conditions::default();
            conditions.add(rule);
            match glob(rule, &plan.groups).filter(|_| plan.format == Format::Kattis) {
                Some(glob) => expected.by_group.push((glob, conditions)),
                None => expected.lost = Some("what is expected of it in each group"),
            }
        }
        let is_partial = expectation.rules.iter().any(|rule| rule.partial_score);
        expected.fit_score(expectation.intent, is_partial, plan);
        expected.folder = match expected
            .overall
            .required
            .as_ref()
            .map(Vec::from_iter)
            .as_deref()
        {
            _ if expectation.intent == Intent::Correct => Outcome::Accepted.folder(),
            _ if is_partial && plan.groups.points.is_some() && plan.format == Format::Kattis => {
                "partially_accepted"
            }
            Some([only]) => only.folder(),
            Some(_) => "rejected",
            None => MIXED,
        };
        expected
    }

    fn fit_score(&mut self, intent: Intent, is_partial: bool, plan: &Plan<'_>) {
        let overall = &mut self.overall;
        if is_partial {
            overall.required.get_or_insert(FAILURES.into());
        }
        let Some(best) = plan.groups.points else {
            overall.score = None;
            return;
        };
        let is_range = |(low, high): (f64, f64)| low != high;
        if plan.format == Format::Domjudge && overall.score.is_some_and(is_range) {
            self.lost = Some("the range of its score");
        }
        if is_partial {
            overall.score.get_or_insert((MARGIN, best - MARGIN));
        }
        if !plan.accepts_partial_credit() {
            return;
        }
        // What the runner calls partly wrong is accepted there, so only the score can tell.
        if intent == Intent::Correct {
            overall.score = Some((best, best));
        } else if overall.requires_wrong_answer() {
            overall.required = None;
            overall.score.get_or_insert((0.0, best - MARGIN));
        }
        for (_, conditions) in &mut self.by_group {
            if conditions.requires_wrong_answer() {
                conditions.required = None;
            }
        }
    }

    /// Whether its folder's usual rule would forbid a verdict that it is allowed.
    pub fn needs_looser_folder(&self) -> bool {
        let is_strict = FAILURES
            .iter()
            .any(|failure| failure.folder() == self.folder);
        let permitted = self.overall.permitted.as_ref();
        is_strict && permitted.is_none_or(|permitted| permitted.len() > 2)
    }

    /// Its entry in `submissions.yaml`.
    pub fn to_yaml(&self) -> Yaml {
        let mut yaml = self.overall.to_yaml();
        for (glob, conditions) in &self.by_group {
            yaml.map(&quoted(glob), conditions.to_yaml());
        }
        if yaml.is_empty() {
            yaml = any_verdict();
        }
        yaml
    }

    /// The comments from which DOMjudge learns what its folder does not say.
    pub fn annotations(&self) -> Vec<String> {
        let mut annotations = Vec::new();
        let overall = &self.overall;
        if self.folder == MIXED || self.folder == "rejected" {
            let any = Outcomes::from_iter(FAILURES.into_iter().chain([Outcome::Accepted]));
            let outcomes = overall.required.as_ref().or(overall.permitted.as_ref());
            let codes = codes(outcomes.unwrap_or(&any), Format::Domjudge);
            annotations.push(format!("@EXPECTED_RESULTS@: {codes}"));
        }
        if let Some((score, _)) = overall.score.filter(|(low, high)| low == high) {
            annotations.push(format!("@EXPECTED_SCORE@: {score}"));
        }
        annotations
    }
}

pub fn any_verdict() -> Yaml {
    let mut yaml = Yaml::default();
    yaml.plain("permitted", "[AC, WA, TLE, RTE]");
    yaml
}

fn codes(outcomes: &Outcomes, format: Format) -> String {
    let codes: Vec<&str> = outcomes.iter().map(|one| one.code(format)).collect();
    codes.join(", ")
}

/// The glob of the package's groups whose cases `rule` covers.
fn glob(rule: &Rule, groups: &Groups<'_>) -> Option<String> {
    let mut folders = Vec::new();
    for group in groups.all().filter(|group| !group.cases.is_empty()) {
        if group.cases.iter().all(|case| rule.covers(&case.name)) {
            folders.push(group.folder.as_str());
        }
    }
    if folders.len() > 1 {
        folders.retain(|folder| *folder != SAMPLE);
    }
    match folders[..] {
        [] => None,
        [only] => Some(only.to_owned()),
        _ => {
            let names = folders.join(",").replace(&format!("{SECRET}/"), "");
            Some(format!("{SECRET}/{{{names}}}"))
        }
    }
}
