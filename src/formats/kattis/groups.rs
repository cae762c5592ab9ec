//! A package's scoring rules, from the YAML files of its folders.

use super::data::Folder;
use super::metadata::Metadata;
use super::yaml::Node;
use crate::model::{
    Aggregation, LegacyGroup, LegacyScoring, Result, Scoring, Source, TestGroup, fail,
};

/// Packages of the newer format are found with legacy keys, and those then decide.
pub fn scoring(root: &Folder, metadata: &Metadata, grader: Option<Source>) -> Result<Scoring> {
    let has_new_keys = uses(
        root,
        &["max_score", "score_aggregation", "require_pass", "scoring"],
    );
    let has_legacy_keys = uses(
        root,
        &[
            "on_reject",
            "grading",
            "grader_flags",
            "accept_score",
            "reject_score",
            "range",
        ],
    );
    if let (Some(new), Some(legacy)) = (&has_new_keys, &has_legacy_keys) {
        fail!(
            "{} and {} are scoring keys of different format versions; use one kind",
            new.place(),
            legacy.place()
        );
    }
    if has_legacy_keys.is_some() || (metadata.is_legacy && has_new_keys.is_none()) {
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
        let (scored, minimize, validator_scores) = (
            metadata.is("scoring"),
            metadata.minimize,
            metadata.is("score"),
        );
        return Ok(Scoring::Legacy(Box::new(LegacyScoring {
            root: legacy(root, &defaults)?,
            scored,
            minimize,
            validator_scores,
            grader,
        })));
    }
    if let Some(key) = has_new_keys.filter(|_| !metadata.is("scoring")) {
        fail!("{} needs `type: scoring` in problem.yaml", key.place());
    }
    let secret = root
        .folders
        .iter()
        .find(|folder| folder.name == "secret")
        .filter(|_| metadata.is("scoring"));
    Ok(Scoring::Package {
        secret: secret
            .map(|secret| secret_group(root, secret))
            .transpose()?,
    })
}

fn uses(folder: &Folder, keys: &[&str]) -> Option<Node> {
    keys.iter()
        .map(|key| folder.yaml.get(key))
        .find(Node::is_present)
        .or_else(|| folder.folders.iter().find_map(|child| uses(child, keys)))
}

/// Each key, on its own, comes from the nearest folder that sets it.
fn legacy(folder: &Folder, parent: &LegacyGroup) -> Result<LegacyGroup> {
    let yaml = &folder.yaml;
    let bounds = |words: Vec<String>| match words
        .iter()
        .map(|word| word.parse::<f64>().ok())
        .collect::<Vec<_>>()[..]
    {
        [Some(low), Some(high)] if low <= high => Ok((low, high)),
        _ => Err(yaml.get("range").expected("two numbers, the lower first")),
    };
    let mut group = LegacyGroup {
        name: folder.name.clone(),
        cases: folder.cases.clone(),
        groups: Vec::new(),
        break_on_reject: yaml
            .get("on_reject")
            .choice(&[("break", true), ("continue", false)])?
            .unwrap_or(parent.break_on_reject),
        accept_score: yaml
            .get("accept_score")
            .number()?
            .unwrap_or(parent.accept_score),
        reject_score: yaml
            .get("reject_score")
            .number()?
            .unwrap_or(parent.reject_score),
        range: yaml
            .get("range")
            .words()?
            .map(bounds)
            .transpose()?
            .unwrap_or(parent.range),
        custom_grader: yaml
            .get("grading")
            .choice(&[("default", false), ("custom", true)])?
            .unwrap_or(parent.custom_grader),
        grader_flags: yaml
            .get("grader_flags")
            .words()?
            .unwrap_or_else(|| parent.grader_flags.clone()),
    };
    let known = [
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
    if !group.custom_grader
        && !parent.custom_grader
        && group
            .grader_flags
            .iter()
            .any(|flag| !known.contains(&flag.as_str()))
    {
        return Err(yaml
            .get("grader_flags")
            .expected(&format!("flags among {}", known.join(", "))));
    }
    group.groups = folder
        .folders
        .iter()
        .map(|child| legacy(child, &group))
        .collect::<Result<_>>()?;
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
    max_score: Option<f64>,
    aggregation: Aggregation,
) -> Result<TestGroup> {
    // The drafts kept these keys under `scoring`.
    let (yaml, draft) = (&folder.yaml, folder.yaml.get("scoring"));
    let most = yaml.get("max_score").or(draft.get("score"));
    let required = yaml.get("require_pass").or(draft.get("require_pass"));
    let find = |name: &String| match earlier
        .iter()
        .find(|group| group.name == *name || group.name == format!("secret/{name}"))
    {
        Some(group) => Ok(group.cases.clone()),
        None if name == "sample" => Ok(0..0),
        None => Err(required.expected("`sample`, or the names of earlier groups")),
    };
    let aggregations = [
        ("pass-fail", Aggregation::All),
        ("sum", Aggregation::Each),
        ("min", Aggregation::Min),
    ];
    Ok(TestGroup {
        name: folder.name.clone(),
        cases: folder.cases.clone(),
        groups: Vec::new(),
        max_score: if most.text()?.as_deref() == Some("unbounded") {
            None
        } else {
            most.number()?.or(max_score)
        },
        aggregation: yaml
            .get("score_aggregation")
            .or(draft.get("aggregation"))
            .choice(&aggregations)?
            .unwrap_or(aggregation),
        requires: required
            .words()?
            .unwrap_or_default()
            .iter()
            .map(find)
            .collect::<Result<_>>()?,
    })
}
