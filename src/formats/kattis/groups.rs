//! A package's scoring rules, from the YAML files of its folders.

use std::ops::Range;

use super::data::Folder;
use super::keys::{Grading, Kind, OnReject, ScoreAggregation};
use super::metadata::Metadata;
use crate::formats::yaml::{Section, Words};
use crate::model::{
    Aggregation, LegacyGroup, LegacyScoring, Result, Scoring, Source, TestGroup, fail,
};

const NEW_KEYS: [&str; 4] = ["max_score", "score_aggregation", "require_pass", "scoring"];
const LEGACY_KEYS: [&str; 6] = [
    "on_reject",
    "grading",
    "grader_flags",
    "accept_score",
    "reject_score",
    "range",
];
const GRADER_FLAGS: [&str; 10] = [
    "worst_error",
    "no_errors",
    "first_error",
    "always_accept",
    "sum",
    "avg",
    "min",
    "max",
    "accept_if_any_accepted",
    "ignore_sample",
];

/// Packages of the newer format are found with legacy keys, and those then decide.
pub fn scoring(root: &Folder, metadata: &Metadata, grader: Option<Source>) -> Result<Scoring> {
    let new_key = first_use(root, &NEW_KEYS);
    let legacy_key = first_use(root, &LEGACY_KEYS);
    if let (Some(new), Some(legacy)) = (&new_key, &legacy_key) {
        fail!(
            "{} and {} are scoring keys of different format versions; use one kind",
            new.place(),
            legacy.place()
        );
    }
    if legacy_key.is_some() || (metadata.is_legacy && new_key.is_none()) {
        return legacy_scoring(root, metadata, grader);
    }
    if !metadata.is(Kind::Scoring) {
        if let Some(key) = new_key {
            fail!("{} needs `type: scoring` in problem.yaml", key.place());
        }
        return Ok(Scoring::Package { secret: None });
    }
    let secret = match root.folders.iter().find(|folder| folder.name == "secret") {
        Some(folder) => Some(secret_group(root, folder)?),
        None => None,
    };
    Ok(Scoring::Package { secret })
}

/// The first place in or under `folder` that sets one of `keys`.
fn first_use(folder: &Folder, keys: &[&str]) -> Option<Section> {
    keys.iter()
        .map(|key| folder.yaml.get(key))
        .find(Section::is_present)
        .or_else(|| {
            folder
                .folders
                .iter()
                .find_map(|child| first_use(child, keys))
        })
}

fn legacy_scoring(root: &Folder, metadata: &Metadata, grader: Option<Source>) -> Result<Scoring> {
    let defaults = LegacyGroup {
        name: String::new(),
        cases: 0..0,
        groups: Vec::new(),
        break_on_reject: true,
        accept_score: 1.0,
        reject_score: 0.0,
        range: (f64::NEG_INFINITY, f64::INFINITY),
        custom_grader: false,
        grader_flags: Vec::new(),
    };
    Ok(Scoring::Legacy(Box::new(LegacyScoring {
        root: legacy_group(root, &defaults)?,
        scored: metadata.is(Kind::Scoring),
        minimize: metadata.minimize,
        validator_scores: metadata.is(Kind::Score),
        grader,
    })))
}

/// Each key, on its own, comes from the nearest folder that sets it.
fn legacy_group(folder: &Folder, parent: &LegacyGroup) -> Result<LegacyGroup> {
    let keys = &folder.keys;
    let grader_flags = keys.grader_flags.as_ref().unwrap_or(&parent.grader_flags);
    let mut group = LegacyGroup {
        name: folder.name.clone(),
        cases: folder.cases.clone(),
        groups: Vec::new(),
        break_on_reject: keys
            .on_reject
            .map_or(parent.break_on_reject, |given| given == OnReject::Break),
        accept_score: keys.accept_score.unwrap_or(parent.accept_score),
        reject_score: keys.reject_score.unwrap_or(parent.reject_score),
        range: keys.range.map_or(parent.range, |range| range.0),
        custom_grader: keys
            .grading
            .map_or(parent.custom_grader, |given| given == Grading::Custom),
        grader_flags: grader_flags.clone(),
    };
    let are_known = grader_flags
        .iter()
        .all(|flag| GRADER_FLAGS.contains(&flag.as_str()));
    if !are_known && !group.custom_grader && !parent.custom_grader {
        let known = format!("flags among {}", GRADER_FLAGS.join(", "));
        return Err(folder.yaml.get("grader_flags").expected(&known));
    }
    for child in &folder.folders {
        let subgroup = legacy_group(child, &group)?;
        group.groups.push(subgroup);
    }
    Ok(group)
}

fn secret_group(root: &Folder, folder: &Folder) -> Result<TestGroup> {
    let mut earlier: Vec<&Folder> = root
        .folders
        .iter()
        .filter(|folder| folder.name == "sample")
        .collect();
    let mut secret = test_group(folder, &earlier, Some(100.0), Aggregation::Each)?;
    for child in folder.folders.iter().filter(|child| child.has_yaml) {
        let group = test_group(child, &earlier, None, Aggregation::All)?;
        if group.max_score.is_none()
            && (secret.max_score.is_some() || group.aggregation == Aggregation::All)
        {
            return Err(child
                .yaml
                .get("max_score")
                .expected("a number, since `secret` is bounded or this group is pass-fail"));
        }
        secret.groups.push(group);
        earlier.push(child);
    }
    let grouped: usize = secret.groups.iter().map(|group| group.cases.len()).sum();
    if grouped != 0 && grouped != secret.cases.len() {
        fail!(
            "data/secret mixes groups with cases that are in none; give each of its folders a test_group.yaml, and move loose cases into one"
        );
    }
    Ok(secret)
}

fn test_group(
    folder: &Folder,
    earlier: &[&Folder],
    usual_score: Option<f64>,
    usual_aggregation: Aggregation,
) -> Result<TestGroup> {
    let yaml = &folder.yaml;
    // The drafts kept these keys under `scoring`.
    let draft = yaml.get("scoring");
    let score = yaml.get("max_score").or(draft.get("score"));
    let method = yaml.get("score_aggregation").or(draft.get("aggregation"));
    let required = yaml.get("require_pass").or(draft.get("require_pass"));
    Ok(TestGroup {
        name: folder.name.clone(),
        cases: folder.cases.clone(),
        groups: Vec::new(),
        max_score: max_score(&score, usual_score)?,
        aggregation: method
            .to::<Option<_>>()?
            .map_or(usual_aggregation, aggregation),
        requires: required_cases(&required, earlier)?,
    })
}

/// An unbounded group has none.
fn max_score(section: &Section, usual: Option<f64>) -> Result<Option<f64>> {
    match section.to::<Option<String>>()?.as_deref() {
        None => Ok(usual),
        Some("unbounded") => Ok(None),
        Some(_) => section.to(),
    }
}

fn aggregation(given: ScoreAggregation) -> Aggregation {
    match given {
        ScoreAggregation::PassFail => Aggregation::All,
        ScoreAggregation::Sum => Aggregation::Each,
        ScoreAggregation::Min => Aggregation::Min,
    }
}

/// The cases of each group that `section` names.
fn required_cases(section: &Section, earlier: &[&Folder]) -> Result<Vec<Range<usize>>> {
    let mut required = Vec::new();
    for name in section.to::<Option<Words>>()?.unwrap_or_default() {
        let in_secret = format!("secret/{name}");
        let group = earlier
            .iter()
            .find(|group| group.name == name || group.name == in_secret);
        match group {
            Some(group) => required.push(group.cases.clone()),
            None if name == "sample" => required.push(0..0),
            None => return Err(section.expected("`sample`, or the names of earlier groups")),
        }
    }
    Ok(required)
}
