//! Says what a submission should do, by its folder, by a comment in it, or by `submissions.yaml`.
//!
//! The versions differ in what a folder means. A legacy folder names the one verdict that the whole
//! submission gets. A 2025-09 folder is a [`Rule`] over every case: some verdicts are permitted,
//! and one of some others is required. The keys of `submissions.yaml` spell out more such rules.

use std::path::Path;

use crate::formats::submissions;
use crate::formats::yaml::Section;
use crate::fs::file::{MAX_SOURCE_BYTES, read_text};
use crate::model::Verdict::{self, *};
use crate::model::{Bound, Expectation, Intent, Result, Rule};

/// What `RTE` stands for, since the format knows no other ways to fail than WA, TLE and RTE.
const CRASHES: [Verdict; 3] = [RuntimeError, MemoryLimit, OutputLimit];

const VERDICT_CODES: [(&str, &[Verdict]); 4] = [
    ("AC", &[Accepted]),
    ("WA", &[WrongAnswer]),
    ("TLE", &[TimeLimit]),
    ("RTE", &CRASHES),
];

/// The values of `use_for_time_limit`. With `true`, the rule's verdicts decide.
const BOUNDS: [(&str, Option<Bound>); 4] = [
    ("false", Some(Bound::Neither)),
    ("lower", Some(Bound::Lower)),
    ("upper", Some(Bound::Upper)),
    ("true", None),
];

pub fn of_folder(label: &str, is_legacy: bool) -> Option<Expectation> {
    if label == "partially_accepted" {
        return Some(Expectation::partial(label));
    }
    if is_legacy {
        return of_legacy_folder(label);
    }
    let mut expectation = Expectation::flawed(label, vec![folder_rule(label)?]);
    if label == "accepted" {
        expectation.intent = Intent::Correct;
    }
    Some(expectation)
}

/// A legacy package is held to the verdict that its graders give.
fn of_legacy_folder(label: &str) -> Option<Expectation> {
    match label {
        "run_time_error" => Some(one_of(label, vec![RuntimeError, MemoryLimit])),
        "brute_force" => Some(one_of(label, vec![TimeLimit, RuntimeError, MemoryLimit])),
        _ => submissions::expectation(label),
    }
}

/// DOMjudge's `@EXPECTED_RESULTS@: CORRECT, TIMELIMIT`.
pub fn of_comment(label: &str, path: &Path) -> Option<Expectation> {
    let source = read_text(path, MAX_SOURCE_BYTES).ok()?.to_uppercase();
    let (_, rest) = source.split_once("@EXPECTED_RESULTS@:")?;
    let words = rest.lines().next()?.split([',', ' ']);
    let verdicts = words.flat_map(domjudge_verdicts).copied().collect();
    Some(one_of(label, verdicts))
}

fn domjudge_verdicts(word: &str) -> &'static [Verdict] {
    match word.replace('_', "-").trim() {
        "CORRECT" | "ACCEPTED" => &[Accepted],
        "WRONG-ANSWER" | "NO-OUTPUT" => &[WrongAnswer],
        "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => &[TimeLimit],
        "RUN-ERROR" | "RUN-TIME-ERROR" => &[RuntimeError, MemoryLimit],
        "OUTPUT-LIMIT" => &[OutputLimit],
        "COMPILER-ERROR" => &[CompileError],
        _ => &[],
    }
}

fn one_of(label: &str, verdicts: Vec<Verdict>) -> Expectation {
    Expectation::verdict(label, verdicts, Bound::Neither)
}

/// The rule that 2025-09 gives one of its standard folders.
fn folder_rule(label: &str) -> Option<Rule> {
    let failures = match label {
        "accepted" => Vec::new(),
        "wrong_answer" => vec![WrongAnswer],
        "time_limit_exceeded" => vec![TimeLimit],
        "run_time_error" => CRASHES.to_vec(),
        "brute_force" => [&[TimeLimit], &CRASHES[..]].concat(),
        "rejected" => [&[WrongAnswer, TimeLimit], &CRASHES[..]].concat(),
        _ => return None,
    };
    let mut rule = Rule::default();
    if label != "rejected" {
        rule.permitted = Some([&[Accepted], &failures[..]].concat());
    }
    if !failures.is_empty() {
        rule.required = Some(failures);
    }
    rule.bound = implied_bound(&rule);
    Some(rule)
}

fn implied_bound(rule: &Rule) -> Bound {
    match (&rule.permitted, &rule.required) {
        (_, Some(required)) if *required == [TimeLimit] => Bound::Upper,
        (Some(permitted), _) if !permitted.contains(&TimeLimit) => Bound::Lower,
        _ => Bound::Neither,
    }
}

pub fn add_rule(expectation: &mut Option<Expectation>, label: &str, rule: Rule) {
    let expectation = expectation.get_or_insert_with(|| Expectation::flawed(label, Vec::new()));
    expectation.rules.push(rule);
}

/// Adds the rule that `entry` has for all cases, if it has one. With `replaces`, its glob is a bare
/// folder name, whose keys replace that folder's defaults.
pub fn add_own_rule(
    expectation: &mut Option<Expectation>,
    label: &str,
    entry: &Section,
    replaces: bool,
) -> Result<()> {
    let defaults = folder_rule(label).filter(|_| replaces);
    let has_defaults = defaults.is_some();
    let Some(rule) = read_rule(entry, defaults.unwrap_or_default())? else {
        return Ok(());
    };
    // The folder's own rule is the first.
    if has_defaults
        && let Some(expectation) = expectation
        && !expectation.rules.is_empty()
    {
        expectation.rules.remove(0);
    }
    add_rule(expectation, label, rule);
    Ok(())
}

/// `base` with the keys of `entry` laid over it, or `None` if `entry` has no key of a rule.
pub fn read_rule(entry: &Section, base: Rule) -> Result<Option<Rule>> {
    let keys = [
        "permitted",
        "required",
        "score",
        "message",
        "use_for_time_limit",
    ]
    .map(|key| entry.get(key));
    if !keys.iter().any(Section::is_present) {
        return Ok(None);
    }
    let [permitted, required, score, message, time_limit_use] = keys;
    let mut rule = Rule {
        permitted: verdicts(&permitted)?.or(base.permitted),
        required: verdicts(&required)?.or(base.required),
        score: expected_score(&score)?,
        message: message.text()?.filter(|message| !message.is_empty()),
        ..base
    };
    let stated_bound = time_limit_use.choice(&BOUNDS)?.flatten();
    rule.bound = stated_bound.unwrap_or(implied_bound(&rule));
    match stated_bound {
        Some(Bound::Lower) => {
            let in_time = [&[Accepted, WrongAnswer], &CRASHES[..]].concat();
            rule.permitted.get_or_insert(in_time);
        }
        Some(Bound::Upper) => {
            rule.required.get_or_insert(vec![TimeLimit]);
        }
        _ => {}
    }
    Ok(Some(rule))
}

fn verdicts(section: &Section) -> Result<Option<Vec<Verdict>>> {
    let Some(codes) = section.words()? else {
        return Ok(None);
    };
    let mut verdicts = Vec::new();
    for code in codes {
        verdicts.extend_from_slice(section.meaning(&code, &VERDICT_CODES)?);
    }
    Ok(Some(verdicts))
}

/// The lowest and the highest score that a submission may get.
fn expected_score(section: &Section) -> Result<Option<(f64, f64)>> {
    let Some(words) = section.words()? else {
        return Ok(None);
    };
    let numbers: Vec<Option<f64>> = words.iter().map(|word| word.parse().ok()).collect();
    match numbers[..] {
        [Some(score)] => Ok(Some((score, score))),
        [Some(low), Some(high)] => Ok(Some((low, high))),
        _ => Err(section.expected("a number, or a list of two")),
    }
}
