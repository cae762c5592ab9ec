//! Finds the cases that lie in a hard subtask, but are within the limits of an easier one.
//!
//! Only the validators know a subtask's limits, so each case is validated as if it lay in each.

use std::sync::Arc;

use super::auditor::Auditor;
use super::report::SubtaskFit;
use crate::cache::Key;
use crate::model::{Case, CaseOptions, Group, MaxScore, Problem, Result, is_sample};
use crate::text;

struct Subtask<'a> {
    group: &'a Group,
    /// The indices of its cases.
    cases: Vec<usize>,
    /// The options of its first case.
    options: CaseOptions,
    /// Whether its limits admit each of the problem's cases.
    admits: Vec<bool>,
}

#[derive(Hash)]
struct AdmissionKey<'a> {
    case: &'a str,
    subtask: &'a str,
}

/// Finds the cases that fit an easier subtask. Call it only if the validators are trusted.
pub fn find_fits(auditor: &Auditor<'_>) -> Result<Vec<SubtaskFit>> {
    let problem = auditor.problem;
    let mut subtasks = Vec::new();
    add_subtasks(problem, &problem.scoring.root, &mut subtasks);
    let are_alike = |pair: &[Subtask<'_>]| {
        let [one, other] = [&pair[0].options, &pair[1].options];
        one.validator_args == other.validator_args && one.group == other.group
    };
    if subtasks.windows(2).all(are_alike) {
        return Ok(Vec::new());
    }
    auditor.begin(
        "comparing the subtasks",
        subtasks.len() * problem.cases.len(),
    );
    for subtask in &mut subtasks {
        subtask.admits = auditor.map(&problem.cases, &|case, worker| {
            auditor.step();
            let key = Key::of(&AdmissionKey {
                case: &case.name,
                subtask: &subtask.group.name,
            });
            let ask = || auditor.jury.accepts(&subtask.with_limits(case), worker);
            auditor.memo.get_or_run(&key, ask)
        })?;
    }
    Ok(fits(&problem.cases, &subtasks))
}

pub fn names(problem: &Problem) -> Vec<&str> {
    let mut subtasks = Vec::new();
    add_subtasks(problem, &problem.scoring.root, &mut subtasks);
    subtasks.iter().map(|one| one.group.name.as_str()).collect()
}

/// A subtask is a group that has no groups in it, other than the samples.
fn add_subtasks<'a>(problem: &Problem, group: &'a Group, subtasks: &mut Vec<Subtask<'a>>) {
    for child in &group.children {
        add_subtasks(problem, child, subtasks);
    }
    let mut cases: Vec<usize> = (0..problem.cases.len()).collect();
    cases.retain(|&index| {
        let name = &problem.cases[index].name;
        text::is_under(name, &group.name) && !is_sample(name)
    });
    if let Some(&first) = cases.first().filter(|_| group.children.is_empty()) {
        let options = problem.cases[first].options.as_deref();
        subtasks.push(Subtask {
            group,
            cases,
            options: options.cloned().unwrap_or_default(),
            admits: Vec::new(),
        });
    }
}

fn fits(cases: &[Case], subtasks: &[Subtask<'_>]) -> Vec<SubtaskFit> {
    let first_copy = |index: usize| cases[index].same_as.unwrap_or(index);
    let mut fits = Vec::new();
    for hard in subtasks {
        let mut easier: Vec<&Subtask<'_>> = subtasks.iter().collect();
        easier.retain(|other| other.is_easier_than(hard));
        easier.sort_by_cached_key(|easy| easy.admitted());
        for &index in &hard.cases {
            // A subtask often repeats the cases of the easier ones on purpose.
            let mut easy_cases = easier.iter().flat_map(|easy| &easy.cases);
            let is_shared = easy_cases.any(|&other| first_copy(other) == first_copy(index));
            if let Some(easy) = easier.iter().find(|easy| easy.admits[index] && !is_shared) {
                fits.push(SubtaskFit {
                    case: cases[index].name.clone(),
                    subtask: hard.group.name.clone(),
                    fits: easy.group.name.clone(),
                });
            }
        }
    }
    fits
}

impl Subtask<'_> {
    fn with_limits(&self, case: &Case) -> Case {
        let options = CaseOptions {
            validator_args: self.options.validator_args.clone(),
            group: self.options.group.clone(),
            ..case.options.as_deref().cloned().unwrap_or_default()
        };
        Case {
            options: Some(Arc::new(options)),
            ..case.clone()
        }
    }

    fn admitted(&self) -> usize {
        self.admits.iter().filter(|&&admits| admits).count()
    }

    /// Whether its limits lie within the other's, as far as the cases show.
    fn is_easier_than(&self, other: &Self) -> bool {
        let mut both = self.admits.iter().zip(&other.admits);
        if both.any(|(&here, &there)| here && !there) {
            return false;
        }
        if self.admitted() < other.admitted() {
            return true;
        }
        // No case tells the two apart, which is the worst way for a hard subtask to be weak.
        let [own, others] = [&self.options.validator_args, &other.options.validator_args];
        let is_worth_less = matches!(
            (self.group.max_score, other.group.max_score),
            (MaxScore::Stated(less), MaxScore::Stated(more)) if less < more
        );
        let is_needed = other.group.needs.contains(&self.group.name);
        own != others && !own.is_empty() && (others.is_empty() || is_needed || is_worth_less)
    }
}
