//! Sorts the cases into the samples and flat groups of secret cases, as both judges have them.
//!
//! The runner is freer than the judges: its samples can earn points, a case can be in no group, and
//! any group can need another. Cases and groups are copied or added here until the judge's simpler
//! rules give the same scores.

use super::validators::Validation;
use super::{Format, names};
use crate::model::{
    Case, MaxScore, Objective, Problem, Scoring, Subtask, SubtaskScoring, is_sample,
};
use crate::text;

pub const SAMPLE: &str = "sample";
pub const SECRET: &str = "secret";
/// The group of the cases that the problem puts in none.
const UNGROUPED: &str = "other";

pub struct Groups<'a> {
    pub sample: Group<'a>,
    /// Each comes after those that it needs.
    pub secret: Vec<Group<'a>>,
    /// The best score, if the package is scored.
    pub points: Option<f64>,
}

#[derive(Clone)]
pub struct Group<'a> {
    /// Its name in the problem. The cases that are in no group have the empty one.
    pub name: String,
    /// Its path under `data/`.
    pub folder: String,
    pub cases: Vec<&'a Case>,
    pub points: f64,
    pub scoring: SubtaskScoring,
    /// The names of the groups that must pass first.
    pub needs: Vec<String>,
}

impl<'a> Group<'a> {
    /// A group that must pass, and earns nothing.
    fn new(name: &str, cases: Vec<&'a Case>) -> Self {
        Self {
            name: name.to_owned(),
            folder: String::new(),
            cases,
            points: 0.0,
            scoring: SubtaskScoring::All,
            needs: Vec::new(),
        }
    }

    /// Each case with its name in the group's folder.
    pub fn named_cases(&self) -> impl Iterator<Item = (String, &'a Case)> {
        let prefix = format!("{}/", self.name);
        let names = self.cases.iter().map(|case| {
            let name = case.name.as_str();
            name.strip_prefix(&prefix).unwrap_or(name)
        });
        let cases = self.cases.iter().copied();
        names::in_order(names).into_iter().zip(cases)
    }
}

impl<'a> Groups<'a> {
    pub fn of(
        problem: &'a Problem,
        format: Format,
        pass_fail: bool,
        validation: &Validation,
        warnings: &mut Vec<String>,
    ) -> Self {
        let samples = problem.cases.iter().filter(|case| is_sample(&case.name));
        let sample = Group {
            folder: SAMPLE.to_owned(),
            ..Group::new(SAMPLE, samples.collect())
        };
        let mut subtasks = problem.subtasks.clone();
        if subtasks.is_empty() && !pass_fail {
            subtasks.extend(whole_problem(problem, validation));
        }
        let is_scored = !subtasks.is_empty() && !pass_fail;
        // Samples earn nothing on a judge, so those that do here are secret cases as well.
        subtasks.retain(|subtask| {
            let earns = is_scored && (subtask.points > 0.0 || subtask.name != SAMPLE);
            earns || !(subtask.name == SAMPLE || is_sample(&subtask.name))
        });
        // `needs` includes indirect needs, so a group has more of them than any group that it
        // needs.
        if !is_in_order(&subtasks) {
            subtasks.sort_by_cached_key(|subtask| subtask.needs.len());
        }

        let mut secret = ungrouped(problem, &subtasks, validation);
        for subtask in &subtasks {
            let cases = problem.cases.iter().filter(|case| holds(subtask, case));
            let mut group = Group::new(&subtask.name, cases.collect());
            if is_scored {
                group.points = subtask.points;
                group.scoring = simplest_scoring(subtask, validation);
                group.needs.clone_from(&subtask.needs);
            }
            secret.push(group);
        }
        if secret.is_empty() {
            warnings.push("there are only samples, so they are the secret cases too".to_owned());
            secret.push(Group::new("", sample.cases.clone()));
        }
        match format {
            Format::Kattis2025 => secret = with_pass_fail_copies(secret),
            Format::Kattis2023 => {
                for group in &mut secret {
                    group.points = as_graded(group.points);
                }
            }
            Format::Domjudge => {}
        }
        name_folders(&mut secret, is_scored);
        let total = secret.iter().map(|group| group.points).sum();
        Self {
            points: is_scored.then_some(as_graded(total)),
            sample,
            secret,
        }
    }

    pub fn with_cases(&self) -> impl Iterator<Item = &Group<'a>> {
        self.all().filter(|group| !group.cases.is_empty())
    }

    fn all(&self) -> impl Iterator<Item = &Group<'a>> {
        self.secret.iter().chain([&self.sample])
    }

    /// The groups that `group` needs.
    pub fn needed_by(&self, group: &Group<'a>) -> Vec<&Group<'a>> {
        let find = |name: &String| self.all().find(|other| other.name == *name);
        group.needs.iter().filter_map(find).collect()
    }
}

/// Kattis's grader prints six decimals, and it is an error if that exceeds a group's points.
fn as_graded(points: f64) -> f64 {
    (points * 1e6).round() / 1e6
}

/// A problem with no groups is passed or failed, unless something shows that its score matters.
fn whole_problem(problem: &Problem, validation: &Validation) -> Option<Subtask> {
    let scoring = &problem.scoring;
    let MaxScore::Stated(points) = scoring.root.max_score else {
        return None;
    };
    let matters = has_stated_score(problem) || validation.gives_partial_credit;
    (matters && scoring.objective != Objective::PassFail).then(|| Subtask {
        name: String::new(),
        points,
        scoring: SubtaskScoring::Each,
        needs: Vec::new(),
    })
}

fn has_stated_score(problem: &Problem) -> bool {
    let submissions = problem.submissions.iter();
    let mut rules = submissions.flat_map(|submission| &submission.expectation.rules);
    problem.scoring.root.max_score != Scoring::default().root.max_score
        || rules.any(|rule| rule.partial_score || rule.score.is_some())
}

/// Whether the settings let a case earn a part of its points.
pub fn is_scored_in_parts(problem: &Problem, format: Format) -> bool {
    // DOMjudge cannot take partial credit from an interactor, so there only `min` is a sign of it.
    let takes_shares = format.is_kattis() || problem.check.interactor.is_none();
    if problem.subtasks.is_empty() {
        return takes_shares && has_stated_score(problem);
    }
    problem
        .subtasks
        .iter()
        .any(|subtask| match subtask.scoring {
            SubtaskScoring::All => false,
            SubtaskScoring::Each => takes_shares,
            SubtaskScoring::Min => true,
        })
}

fn holds(subtask: &Subtask, case: &Case) -> bool {
    subtask.name.is_empty() || text::is_under(&case.name, &subtask.name)
}

fn is_in_order(subtasks: &[Subtask]) -> bool {
    subtasks.iter().enumerate().all(|(index, subtask)| {
        let mut later = subtasks[index..].iter();
        later.all(|other| !subtask.needs.contains(&other.name))
    })
}

fn simplest_scoring(subtask: &Subtask, validation: &Validation) -> SubtaskScoring {
    let is_whole = subtask.scoring == SubtaskScoring::Min && !validation.gives_partial_credit;
    if is_whole || subtask.points == 0.0 {
        return SubtaskScoring::All;
    }
    subtask.scoring
}

/// The secret cases that are in no subtask. Those of a group without points stay together, as do
/// those of one of the spec's groups, since DOMjudge's validator gets its arguments by the folder.
fn ungrouped<'a>(
    problem: &'a Problem,
    subtasks: &[Subtask],
    validation: &Validation,
) -> Vec<Group<'a>> {
    let mut groups: Vec<Group<'a>> = Vec::new();
    for case in &problem.cases {
        if is_sample(&case.name) || subtasks.iter().any(|subtask| holds(subtask, case)) {
            continue;
        }
        let options = case.options.as_ref();
        let name = options.and_then(|options| options.group.as_deref());
        let headings = validation.spec_groups(case).into_iter();
        let innermost = headings.map(|(name, _)| name).max_by_key(|name| name.len());
        let name = name.or(innermost).unwrap_or_default();
        match groups.iter_mut().find(|group| group.name == name) {
            Some(group) => group.cases.push(case),
            None => groups.push(Group::new(name, vec![case])),
        }
    }
    groups
}

/// In 2025-09, a group can require only a pass-fail group. So if a group with partial scores is
/// needed, a pass-fail copy of it that is worth nothing is added, and is required in its place.
fn with_pass_fail_copies(mut groups: Vec<Group<'_>>) -> Vec<Group<'_>> {
    let mut index = 0;
    while let Some(group) = groups.get(index) {
        index += 1;
        let is_needed = groups.iter().any(|other| other.needs.contains(&group.name));
        if !is_needed || group.scoring == SubtaskScoring::All {
            continue;
        }
        let name = group.name.clone();
        let copy = Group::new(&format!("{name}/passed"), group.cases.clone());
        let needs = groups.iter_mut().flat_map(|other| &mut other.needs);
        for need in needs.filter(|need| **need == name) {
            need.clone_from(&copy.name);
        }
        groups.insert(index, copy);
    }
    groups
}

fn name_folders(groups: &mut [Group<'_>], is_scored: bool) {
    if let [only] = groups
        && !is_scored
    {
        only.folder = SECRET.to_owned();
        return;
    }
    let unnamed = if groups.len() == 1 { "all" } else { UNGROUPED };
    let names = names::in_order(groups.iter().map(|group| match group.name.as_str() {
        "" => unnamed,
        name => name,
    }));
    for (group, name) in groups.iter_mut().zip(names) {
        group.folder = format!("{SECRET}/{name}");
    }
}
