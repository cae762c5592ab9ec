//! A package's scoring rules, from the YAML files of its folders.

use super::data::Folder;
use super::keys::{Kind, ScoreAggregation};
use super::legacy_groups;
use super::metadata::Metadata;
use crate::formats::yaml::{Section, Words};
use crate::model::{Aggregation, Group, MaxScore, Result, Scoring, Source, SubtaskScoring, fail};

const NEW_KEYS: [&str; 4] = ["max_score", "score_aggregation", "require_pass", "scoring"];
const LEGACY_KEYS: [&str; 6] = [
    "on_reject",
    "grading",
    "grader_flags",
    "accept_score",
    "reject_score",
    "range",
];

/// Packages of either version are found with the other's scoring keys, and the keys then decide.
pub fn has_legacy_scoring(root: &Folder, metadata: &Metadata) -> Result<bool> {
    match (first_use(root, &NEW_KEYS), first_use(root, &LEGACY_KEYS)) {
        (Some(new), Some(legacy)) => fail!(
            "{} and {} are scoring keys of different format versions; use one kind",
            new.place(),
            legacy.place()
        ),
        (Some(_), None) => Ok(false),
        (None, Some(_)) => Ok(true),
        (None, None) => Ok(metadata.is_legacy),
    }
}

pub fn scoring(root: &Folder, metadata: &Metadata, grader: Option<Source>) -> Result<Scoring> {
    if has_legacy_scoring(root, metadata)? {
        return legacy_groups::scoring(root, metadata, grader);
    }
    if !metadata.is(Kind::Scoring) {
        if let Some(key) = first_use(root, &NEW_KEYS) {
            fail!("{} needs `type: scoring` in problem.yaml", key.place());
        }
        return Ok(Scoring::pass_fail());
    }
    match root.folders.iter().find(|folder| folder.name == "secret") {
        Some(folder) => Ok(Scoring::sum_of(vec![secret_group(folder)?])),
        None => Ok(Scoring::pass_fail()),
    }
}

/// The first place in or under `folder` that sets one of `keys`.
fn first_use(folder: &Folder, keys: &[&str]) -> Option<Section> {
    let mut own = keys.iter().map(|key| folder.yaml.get(key));
    let mut children = folder.folders.iter();
    own.find(Section::is_present)
        .or_else(|| children.find_map(|child| first_use(child, keys)))
}

fn secret_group(folder: &Folder) -> Result<Group> {
    refuse_nested_groups(folder)?;
    let usual_score = MaxScore::Stated(100.0);
    let mut secret = test_group(folder, &[], usual_score, SubtaskScoring::Each)?;
    let mut grouped_cases = 0;
    for child in folder.folders.iter().filter(|child| child.has_yaml) {
        let earlier = &secret.children;
        let group = test_group(child, earlier, MaxScore::Unbounded, SubtaskScoring::All)?;
        let needs_bound = secret.max_score != MaxScore::Unbounded
            || group.aggregation == Aggregation::AllOrNothing;
        if needs_bound && group.max_score == MaxScore::Unbounded {
            let expected = "a number, since `secret` is bounded or this group is pass-fail";
            return Err(child.yaml.get("max_score").expected(expected));
        }
        secret.children.push(group);
        grouped_cases += child.cases.len();
    }
    if grouped_cases != 0 && grouped_cases != folder.cases.len() {
        fail!(
            "data/secret mixes groups with cases that are in none; give each of its folders a test_group.yaml, and move loose cases into one"
        );
    }
    Ok(secret)
}

/// Only the folders directly in `secret` are groups, so points that are set deeper would be lost.
fn refuse_nested_groups(secret: &Folder) -> Result<()> {
    let mut inner = secret.folders.iter().flat_map(|group| &group.folders);
    if let Some(key) = inner.find_map(|folder| first_use(folder, &NEW_KEYS)) {
        fail!(
            "{} is in a group within a group, which 2025-09 forbids; move its folder directly into data/secret",
            key.place()
        );
    }
    Ok(())
}

fn test_group(
    folder: &Folder,
    earlier: &[Group],
    usual_score: MaxScore,
    usual_scoring: SubtaskScoring,
) -> Result<Group> {
    let yaml = &folder.yaml;
    // The drafts kept these keys under `scoring`.
    let draft = yaml.get("scoring");
    let score = yaml.get("max_score").or(draft.get("score"));
    let method = yaml.get("score_aggregation").or(draft.get("aggregation"));
    let required = yaml.get("require_pass").or(draft.get("require_pass"));

    let max_score = match score.to::<Option<String>>()?.as_deref() {
        None => usual_score,
        Some("unbounded") => MaxScore::Unbounded,
        Some(_) => MaxScore::Stated(score.to()?),
    };
    let scoring = match method.to()? {
        None => usual_scoring,
        Some(ScoreAggregation::PassFail) => SubtaskScoring::All,
        Some(ScoreAggregation::Sum) => SubtaskScoring::Each,
        Some(ScoreAggregation::Min) => SubtaskScoring::Min,
    };
    Ok(Group {
        needs: required_folders(&required, earlier)?,
        ..Group::worth(&folder.name, max_score, scoring)
    })
}

/// The folder of each group that `section` names.
fn required_folders(section: &Section, earlier: &[Group]) -> Result<Vec<String>> {
    let mut required = Vec::new();
    for name in section.to::<Option<Words>>()?.unwrap_or_default() {
        if name == "sample" {
            required.push(name);
            continue;
        }
        let in_secret = format!("secret/{name}");
        let group = earlier
            .iter()
            .find(|group| group.name == name || group.name == in_secret);
        match group {
            Some(group) => required.push(group.name.clone()),
            None => return Err(section.expected("`sample`, or the names of earlier groups")),
        }
    }
    Ok(required)
}
