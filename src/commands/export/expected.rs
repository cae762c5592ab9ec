//! Says what a submission is meant to do in a judge's terms: a folder, and rules beyond it.

use super::Format;
use super::groups::{SAMPLE, SECRET};
use super::package::Export;
use super::results::JudgeResult;
use super::testdata::OWN;
use super::yaml::{Yaml, quoted};
use crate::model::{Expectation, Intent, Rule, Verdict};

/// A judge's ranges include their ends, so "less than the best" stops this far short of it.
const MARGIN: f64 = 1.0 / 1024.0;
const PARTIAL: &str = "partially_accepted";
const REJECTED: &str = "rejected";
/// The folder for a submission that fits none of the standard ones.
const MIXED: &str = "mixed";

/// Judges tell no more verdicts apart than these.
#[derive(Clone, Copy, PartialEq, Eq)]
enum JudgeVerdict {
    Accepted,
    WrongAnswer,
    TimeLimit,
    Crash,
}

/// Each is here once, in the order of [`ALL_VERDICTS`].
type JudgeVerdicts = Vec<JudgeVerdict>;

const ALL_VERDICTS: [JudgeVerdict; 4] = [
    JudgeVerdict::Accepted,
    JudgeVerdict::WrongAnswer,
    JudgeVerdict::TimeLimit,
    JudgeVerdict::Crash,
];

const FAILURES: [JudgeVerdict; 3] = [
    JudgeVerdict::WrongAnswer,
    JudgeVerdict::TimeLimit,
    JudgeVerdict::Crash,
];

impl JudgeVerdict {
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
        if format.is_kattis() { kattis } else { domjudge }
    }
}

/// The rules for one set of cases.
#[derive(Default)]
struct Conditions {
    permitted: Option<JudgeVerdicts>,
    required: Option<JudgeVerdicts>,
    score: Option<(f64, f64)>,
}

impl Conditions {
    fn add(&mut self, rule: &Rule) {
        let convert = |verdicts: &Vec<Verdict>| {
            let mut converted = ALL_VERDICTS.to_vec();
            converted.retain(|&one| verdicts.iter().any(|own| JudgeVerdict::of(own) == one));
            converted
        };
        match &rule.verdict {
            Some(verdicts) if verdicts.contains(&Verdict::Accepted) => {
                self.permitted = Some(convert(verdicts));
            }
            // A judge cannot ask which failure comes first, only that it occurs.
            Some(verdicts) => self.required = Some(convert(verdicts)),
            None => {}
        }
        if let Some(permitted) = &rule.permitted {
            self.permitted = Some(convert(permitted));
        }
        if let Some(required) = &rule.required {
            self.required = Some(convert(required));
        }
        self.score = rule.score.or(self.score);
    }

    /// Whether a failure is required that a judge may take for an accepted, partial answer.
    fn requires_wrong_answer(&self) -> bool {
        let required = self.required.as_ref();
        required.is_some_and(|required| required.contains(&JudgeVerdict::WrongAnswer))
    }

    fn to_yaml(&self) -> Yaml {
        let mut yaml = Yaml::default();
        for (key, verdicts) in [("permitted", &self.permitted), ("required", &self.required)] {
            if let Some(verdicts) = verdicts {
                yaml.plain(key, format!("[{}]", codes(verdicts, Format::Kattis2025)));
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

/// What a submission is meant to do, in the terms of the judge.
pub struct Expected {
    /// Its folder in `submissions/`.
    pub folder: &'static str,
    overall: Conditions,
    /// Conditions for some groups alone, by the glob that names those.
    by_group: Vec<(String, Conditions)>,
    /// The part of the expectation that the package does not hold.
    pub lost: Option<&'static str>,
}

impl Expected {
    pub fn of(expectation: &Expectation, export: &Export<'_>) -> Self {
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
            match glob(rule, export) {
                Some(glob) => expected.by_group.push((glob, conditions)),
                None => expected.lost = Some("what is expected of it in each group"),
            }
        }
        let is_partial = expectation.rules.iter().any(|rule| rule.partial_score);
        expected.fit_score(expectation.intent, is_partial, export);
        expected.folder = match expected.overall.required.as_deref() {
            _ if expectation.intent == Intent::Correct => JudgeVerdict::Accepted.folder(),
            _ if is_partial && export.groups.points.is_some() && export.format.is_kattis() => {
                PARTIAL
            }
            Some([only]) => only.folder(),
            Some(_) => REJECTED,
            None => MIXED,
        };
        expected
    }

    /// Moves a flawed submission to the folder of the verdict that the judge will give it. One that
    /// should fail and does not stays where it is, so that the judge's tools report it.
    pub fn fit_result(&mut self, result: &JudgeResult, export: &Export<'_>) {
        let best = export.groups.points.unwrap_or(0.0);
        let has_lost_points = result.points < best - MARGIN;
        if export.format.is_kattis() && result.points > 0.0 && has_lost_points {
            self.folder = PARTIAL;
            return;
        }
        match result.failure {
            // Neither judge has a standard folder for this verdict.
            Some(failure) if failure.verdict == Verdict::OutputLimit => self.folder = REJECTED,
            Some(failure) if failure.escapes_problemtools && export.format.is_kattis() => {
                self.folder = REJECTED;
            }
            Some(failure) => {
                let verdict = JudgeVerdict::of(&failure.verdict);
                self.folder = verdict.folder();
                self.overall.required = Some(vec![verdict]);
                // The verdict now shows the flaw, so the score need not.
                self.overall
                    .score
                    .take_if(|range| *range == (0.0, best - MARGIN));
            }
            None if self.folder == MIXED && self.overall.score.is_none() && !has_lost_points => {
                self.folder = JudgeVerdict::Accepted.folder();
            }
            None => {}
        }
    }

    /// Whether its folder names one verdict, which is all that problemtools can check.
    pub fn has_one_verdict(&self) -> bool {
        self.folder != MIXED && self.folder != REJECTED
    }

    fn fit_score(&mut self, intent: Intent, is_partial: bool, export: &Export<'_>) {
        let overall = &mut self.overall;
        if is_partial {
            overall.required.get_or_insert(FAILURES.into());
        }
        let Some(best) = export.groups.points else {
            overall.score = None;
            return;
        };
        if is_partial {
            overall.score.get_or_insert((MARGIN, best - MARGIN));
        }
        if !export.accepts_partial_credit() {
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

    /// The comment from which DOMjudge learns the verdicts, if its folder does not name one.
    /// It is told no score, since versions 8 and 9 would take that for a verdict.
    pub fn annotation(&self) -> Option<String> {
        let any = ALL_VERDICTS.to_vec();
        let overall = &self.overall;
        let verdicts = overall.required.as_ref().or(overall.permitted.as_ref());
        let codes = codes(verdicts.unwrap_or(&any), Format::Domjudge);
        (!self.has_one_verdict()).then(|| format!("@EXPECTED_RESULTS@: {codes}"))
    }
}

pub fn any_verdict() -> Yaml {
    let mut yaml = Yaml::default();
    yaml.plain("permitted", "[AC, WA, TLE, RTE]");
    yaml
}

fn codes(verdicts: &JudgeVerdicts, format: Format) -> String {
    let codes: Vec<&str> = verdicts.iter().map(|one| one.code(format)).collect();
    codes.join(", ")
}

/// The glob of the package's groups whose cases `rule` covers, if the judge runs each group.
fn glob(rule: &Rule, export: &Export<'_>) -> Option<String> {
    let groups = &export.groups;
    let has_copies = match export.format {
        Format::Kattis2025 => false,
        Format::Kattis2023 if groups.points.is_some() => true,
        Format::Kattis2023 | Format::Domjudge => return None,
    };
    let mut folders = Vec::new();
    for group in groups.with_cases() {
        if !group.cases.iter().all(|case| rule.covers(&case.name)) {
            continue;
        }
        if has_copies && !groups.needed_by(group).is_empty() {
            folders.push(format!("{}/{OWN}", group.folder));
        } else {
            folders.push(group.folder.clone());
        }
    }
    if folders.len() > 1 {
        folders.retain(|folder| folder != SAMPLE);
    }
    if folders.len() <= 1 {
        return folders.pop();
    }
    let names = folders.join(",").replace(&format!("{SECRET}/"), "");
    Some(format!("{SECRET}/{{{names}}}"))
}
