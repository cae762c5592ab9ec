//! The scoring of a legacy package, from its tree of `testdata.yaml` files.

use super::data::Folder;
use super::keys::{self, Grading, Kind};
use super::metadata::Metadata;
use crate::model::{
    Aggregation, CaseScore, Group, MaxScore, Objective, OnReject, Result, Scoring, Source,
    VerdictRule,
};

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

/// The keys that hold in a folder. Each, on its own, comes from the nearest folder that sets it.
struct Inherited<'a> {
    on_reject: keys::OnReject,
    accept_score: f64,
    reject_score: f64,
    range: (f64, f64),
    grading: Grading,
    grader_flags: &'a [String],
}

pub fn scoring(root: &Folder, metadata: &Metadata, grader: Option<Source>) -> Result<Scoring> {
    let defaults = Inherited {
        on_reject: keys::OnReject::Break,
        accept_score: 1.0,
        reject_score: 0.0,
        range: (f64::NEG_INFINITY, f64::INFINITY),
        grading: Grading::Default,
        grader_flags: &[],
    };
    let is_scored = metadata.is(Kind::Scoring);
    let objective = match (is_scored, metadata.minimize) {
        (false, _) => Objective::PassFail,
        (true, false) => Objective::Maximize,
        (true, true) => Objective::Minimize,
    };
    Ok(Scoring {
        root: group(root, &defaults, metadata)?,
        objective,
        has_own_scale: is_scored,
        grader,
    })
}

fn group(folder: &Folder, parent: &Inherited<'_>, metadata: &Metadata) -> Result<Group> {
    let keys = parent.overridden_by(folder);
    let is_custom = keys.grading == Grading::Custom;
    if !is_custom && parent.grading != Grading::Custom {
        check_flags(folder, keys.grader_flags)?;
    }
    let mut children = Vec::new();
    for child in &folder.folders {
        children.push(Group {
            is_ignored: child.name == "sample" && keys.has_flag(IGNORE_SAMPLE),
            ..group(child, &keys, metadata)?
        });
    }
    let is_awarded = metadata.is(Kind::Score);
    Ok(Group {
        name: folder.name.clone(),
        children,
        needs: Vec::new(),
        on_reject: match keys.on_reject {
            keys::OnReject::Break => OnReject::Break,
            keys::OnReject::Continue => OnReject::Continue,
        },
        verdict: keys
            .last_flag(&VERDICT_FLAGS)
            .unwrap_or(VerdictRule::WorstFailure),
        accept_if_any: keys.has_flag(ACCEPT_IF_ANY),
        is_ignored: false,
        case_score: keys.case_score(is_awarded),
        aggregation: keys.aggregation(),
        max_score: keys.max_score(is_custom || is_awarded),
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

impl<'a> Inherited<'a> {
    fn overridden_by(&self, folder: &'a Folder) -> Self {
        let keys = &folder.keys;
        Self {
            on_reject: keys.on_reject.unwrap_or(self.on_reject),
            accept_score: keys.accept_score.unwrap_or(self.accept_score),
            reject_score: keys.reject_score.unwrap_or(self.reject_score),
            range: keys.range.map_or(self.range, |range| range.0),
            grading: keys.grading.unwrap_or(self.grading),
            grader_flags: keys.grader_flags.as_deref().unwrap_or(self.grader_flags),
        }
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

    fn case_score(&self, is_awarded: bool) -> CaseScore {
        let rejected = self.reject_score;
        if is_awarded {
            return CaseScore::Awarded { rejected };
        }
        let accepted = self.accept_score;
        CaseScore::Fixed { accepted, rejected }
    }

    fn aggregation(&self) -> Aggregation {
        match self.grading {
            Grading::Custom => Aggregation::Grader(self.grader_flags.to_vec()),
            Grading::Default => self.last_flag(&SCORE_FLAGS).unwrap_or(Aggregation::Sum),
        }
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
