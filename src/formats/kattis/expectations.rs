//! What a submission is expected to do, by its folder, a comment in it, or `submissions.yaml`.

use std::collections::BTreeSet;

use std::path::Path;

use super::globs;
use super::keys::{CRASHES, SubmissionKeys, TimeLimitUse, VerdictCodes};
use crate::formats::submissions;
use crate::formats::yaml::UnknownKey;
use crate::fs::file::{MAX_SOURCE_BYTES, read_text};
use crate::model::Verdict::{self, *};
use crate::model::{Bound, Case, Error, Expectation, Intent, Notes, Result, Rule};
use crate::text;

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

/// Adds the rule for all cases. With `replaces`, the glob is a bare folder name, whose keys replace
/// that folder's defaults.
pub fn add_own_rule(
    expectation: &mut Option<Expectation>,
    label: &str,
    keys: &SubmissionKeys,
    replaces: bool,
) {
    let mut base = Rule::default();
    if replaces && let Some(defaults) = folder_rule(label) {
        base = defaults;
        // The folder's own rule is the first.
        if let Some(expectation) = expectation
            && !expectation.rules.is_empty()
        {
            expectation.rules.remove(0);
        }
    }
    add_rule(expectation, label, rule(keys, base));
}

/// The rule under a key that is a glob of cases.
pub fn case_rule(glob: &UnknownKey) -> Result<Rule> {
    let keys: SubmissionKeys = glob.section.to()?;
    let base = Rule {
        cases: Some(globs::without_blanks(&glob.name)),
        ..Rule::default()
    };
    if !keys.has_rule() {
        return Err(no_case_rule(glob));
    }
    Ok(rule(&keys, base))
}

/// A misspelt key or group would otherwise be a rule that always holds.
pub fn check_case_glob(glob: &UnknownKey, cases: &[Case], notes: &mut Notes) -> Result<()> {
    let pattern = globs::without_blanks(&glob.name);
    let names: Vec<&str> = cases.iter().map(|case| case.name.as_str()).collect();
    if !names.iter().any(|name| text::glob_covers(&pattern, name)) {
        return Err(no_case_rule(glob));
    }
    let unused = globs::unused_alternatives(&pattern, &names);
    let unused: BTreeSet<String> = unused.into_iter().map(text::name).collect();
    if !unused.is_empty() {
        let place = glob.section.place();
        let unused = Vec::from_iter(unused).join("` or `");
        let warning = format!("{place}: no case matches `{unused}`");
        notes.warnings.push(warning);
    }
    Ok(())
}

fn no_case_rule(glob: &UnknownKey) -> Error {
    let known = glob.known.join(", ");
    let expected = format!("one of {known}, or rules for cases that exist");
    glob.section.expected(&expected)
}

fn rule(keys: &SubmissionKeys, base: Rule) -> Rule {
    let verdicts = |codes: &VerdictCodes| codes.0.clone();
    let mut rule = Rule {
        permitted: keys.permitted.as_ref().map(verdicts).or(base.permitted),
        required: keys.required.as_ref().map(verdicts).or(base.required),
        score: keys.score.map(|score| score.0),
        message: keys.message.clone().filter(|message| !message.is_empty()),
        ..base
    };
    match keys.use_for_time_limit {
        None | Some(TimeLimitUse::True) => rule.bound = implied_bound(&rule),
        Some(TimeLimitUse::False) => rule.bound = Bound::Neither,
        Some(TimeLimitUse::Lower) => {
            let in_time = [&[Accepted, WrongAnswer], &CRASHES[..]].concat();
            rule.bound = Bound::Lower;
            rule.permitted.get_or_insert(in_time);
        }
        Some(TimeLimitUse::Upper) => {
            rule.bound = Bound::Upper;
            rule.required.get_or_insert(vec![TimeLimit]);
        }
    }
    rule
}
