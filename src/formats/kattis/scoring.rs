//! Reads a package's scoring rules from the YAML files of the folders in `data/`.
//!
//! The two versions of the format score in different ways, and both become a tree of [`Group`]s. In
//! 2025-09, only the folders directly in `secret` are groups, each with its points and the groups
//! that it requires. In a legacy package every folder is a group, which inherits its keys from the
//! one above, and a grader turns the results of its parts into its own.

use super::data::Folder;
use super::metadata::{Kind, Metadata};
use crate::formats::yaml::Section;
use crate::model::{
    Aggregation, CaseScore, Group, MaxScore, Objective, OnReject, Result, Scoring, Source,
    SubtaskScoring, VerdictRule, fail,
};

pub const NEW_KEYS: [&str; 4] = ["max_score", "score_aggregation", "require_pass", "scoring"];
const AGGREGATIONS: [(&str, SubtaskScoring); 3] = [
    ("pass-fail", SubtaskScoring::All),
    ("sum", SubtaskScoring::Each),
    ("min", SubtaskScoring::Min),
];

pub const LEGACY_KEYS: [&str; 6] = [
    "on_reject",
    "grading",
    "grader_flags",
    "accept_score",
    "reject_score",
    "range",
];
const VERDICT_FLAGS: [(&str, VerdictRule); 4] = [
    ("worst_error", VerdictRule::WorstFailure),
    ("no_errors", VerdictRule::WorstFailure),
    ("first_error", VerdictRule::FirstFailure),
    ("always_accept", VerdictRule::AlwaysAccept),
];
const SCORE_FLAGS: [(&str, Aggregation); 4] = [
    ("sum", Aggregation::Sum),
    ("avg", Aggregation::Average),
    ("min", Aggregation::Min),
    ("max", Aggregation::Max),
];
const ACCEPT_IF_ANY: &str = "accept_if_any_accepted";
const IGNORE_SAMPLE: &str = "ignore_sample";

pub fn read(root: &Folder, metadata: &Metadata, grader: Option<Source>) -> Result<Scoring> {
    if is_legacy(root, metadata)? {
        return legacy_scoring(root, metadata, grader);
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

/// Packages of either version are found with the other's scoring keys, and the keys then decide.
pub fn is_legacy(root: &Folder, metadata: &Metadata) -> Result<bool> {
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

/// Refuses a bad value of a legacy key, even in a file that no score is read from: that of one case,
/// of a folder with no cases, or of invalid inputs. A contest system may read it all the same.
pub fn check_legacy_values(yaml: &Section) -> Result<()> {
    LegacyKeys::DEFAULTS.overridden_by(yaml)?;
    Ok(())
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

    let max_score = match score.text()?.as_deref() {
        None => usual_score,
        Some("unbounded") => MaxScore::Unbounded,
        Some(_) => score.number()?.map_or(usual_score, MaxScore::Stated),
    };
    let scoring = method.choice(&AGGREGATIONS)?.unwrap_or(usual_scoring);
    Ok(Group {
        needs: required_folders(&required, earlier)?,
        ..Group::worth(&folder.name, max_score, scoring)
    })
}

/// The folder of each group that `section` names.
fn required_folders(section: &Section, earlier: &[Group]) -> Result<Vec<String>> {
    let mut required = Vec::new();
    for name in section.words()?.unwrap_or_default() {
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

fn legacy_scoring(root: &Folder, metadata: &Metadata, grader: Option<Source>) -> Result<Scoring> {
    let is_scored = metadata.is(Kind::Scoring);
    let objective = match (is_scored, metadata.minimize) {
        (false, _) => Objective::PassFail,
        (true, false) => Objective::Maximize,
        (true, true) => Objective::Minimize,
    };
    Ok(Scoring {
        root: legacy_group(root, &LegacyKeys::DEFAULTS, metadata)?,
        objective,
        has_own_scale: is_scored,
        grader,
    })
}

fn legacy_group(folder: &Folder, parent: &LegacyKeys, metadata: &Metadata) -> Result<Group> {
    let keys = parent.overridden_by(&folder.yaml)?;
    if !keys.has_custom_grader && !parent.has_custom_grader {
        check_flags(folder, &keys.grader_flags)?;
    }
    let mut children = Vec::new();
    for child in &folder.folders {
        children.push(Group {
            is_ignored: child.name == "sample" && keys.has_flag(IGNORE_SAMPLE),
            ..legacy_group(child, &keys, metadata)?
        });
    }
    let is_awarded = metadata.is(Kind::Score);
    Ok(Group {
        name: folder.name.clone(),
        children,
        needs: Vec::new(),
        on_reject: keys.on_reject,
        verdict: keys
            .last_flag(&VERDICT_FLAGS)
            .unwrap_or(VerdictRule::WorstFailure),
        accept_if_any: keys.has_flag(ACCEPT_IF_ANY),
        is_ignored: false,
        case_score: keys.case_score(metadata),
        aggregation: keys.aggregation(),
        max_score: keys.max_score(keys.has_custom_grader || is_awarded),
        range: Some(keys.range),
    })
}

fn check_flags(folder: &Folder, flags: &[String]) -> Result<()> {
    let mut known = VERDICT_FLAGS.map(|(flag, _)| flag).to_vec();
    known.extend(SCORE_FLAGS.map(|(flag, _)| flag));
    known.extend([ACCEPT_IF_ANY, IGNORE_SAMPLE]);
    if flags.iter().all(|flag| known.contains(&flag.as_str())) {
        return Ok(());
    }
    let expected = format!("flags among {}", known.join(", "));
    Err(folder.yaml.get("grader_flags").expected(&expected))
}

/// The legacy keys that hold in a folder. Each, on its own, comes from the nearest folder that sets
/// it.
struct LegacyKeys {
    on_reject: OnReject,
    accept_score: f64,
    reject_score: f64,
    range: (f64, f64),
    has_custom_grader: bool,
    grader_flags: Vec<String>,
}

impl LegacyKeys {
    const DEFAULTS: Self = Self {
        on_reject: OnReject::Break,
        accept_score: 1.0,
        reject_score: 0.0,
        range: (f64::NEG_INFINITY, f64::INFINITY),
        has_custom_grader: false,
        grader_flags: Vec::new(),
    };

    fn overridden_by(&self, yaml: &Section) -> Result<Self> {
        let reactions = [("break", OnReject::Break), ("continue", OnReject::Continue)];
        let on_reject = yaml.get("on_reject").choice(&reactions)?;
        let is_custom = yaml
            .get("grading")
            .choice(&[("default", false), ("custom", true)])?;
        let accept_score = yaml.get("accept_score").number()?;
        let reject_score = yaml.get("reject_score").number()?;
        let grader_flags = yaml.get("grader_flags").words()?;
        Ok(Self {
            on_reject: on_reject.unwrap_or(self.on_reject),
            accept_score: accept_score.unwrap_or(self.accept_score),
            reject_score: reject_score.unwrap_or(self.reject_score),
            range: score_range(&yaml.get("range"))?.unwrap_or(self.range),
            has_custom_grader: is_custom.unwrap_or(self.has_custom_grader),
            grader_flags: grader_flags.unwrap_or_else(|| self.grader_flags.clone()),
        })
    }

    fn has_flag(&self, flag: &str) -> bool {
        self.grader_flags.iter().any(|given| given == flag)
    }

    /// The meaning of the last of the grader's flags that is among `choices`.
    fn last_flag<T: Clone>(&self, choices: &[(&str, T)]) -> Option<T> {
        let meaning = |flag: &String| choices.iter().find(|(name, _)| name == flag);
        let (_, last) = self.grader_flags.iter().rev().find_map(meaning)?;
        Some(last.clone())
    }

    fn case_score(&self, metadata: &Metadata) -> CaseScore {
        let (accepted, rejected) = (self.accept_score, self.reject_score);
        if metadata.is(Kind::Score) {
            let usual = None;
            CaseScore::Awarded { usual, rejected }
        } else if metadata.takes_awards {
            let usual = Some(accepted);
            CaseScore::Awarded { usual, rejected }
        } else {
            CaseScore::Fixed { accepted, rejected }
        }
    }

    fn aggregation(&self) -> Aggregation {
        if self.has_custom_grader {
            return Aggregation::Grader(self.grader_flags.clone());
        }
        self.last_flag(&SCORE_FLAGS).unwrap_or(Aggregation::Sum)
    }

    /// Where a program gives the scores, only `range` can say how high they go.
    fn max_score(&self, is_by_program: bool) -> MaxScore {
        let (_, highest) = self.range;
        if highest.is_finite() {
            MaxScore::Stated(highest)
        } else if is_by_program {
            MaxScore::Unbounded
        } else {
            MaxScore::Derived
        }
    }
}

/// The scores that a legacy group may get. Either end may be infinite.
fn score_range(section: &Section) -> Result<Option<(f64, f64)>> {
    let Some(words) = section.words()? else {
        return Ok(None);
    };
    let numbers: Vec<Option<f64>> = words.iter().map(|word| word.parse().ok()).collect();
    match numbers[..] {
        [Some(low), Some(high)] if low <= high => Ok(Some((low, high))),
        _ => Err(section.expected("two numbers, the lower first")),
    }
}
