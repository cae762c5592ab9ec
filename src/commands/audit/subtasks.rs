//! Finds the cases that lie in a hard subtask, but are within the limits of an easier one.
//!
//! Only the spec and the validators know a subtask's limits, so each case is validated as if it lay
//! in each. So are a few of the largest inputs, which show whether the limits differ at all.

use super::auditor::{Auditor, Findings};
use super::report::SubtaskFit;
use super::rules::InputRules;
use crate::model::{Case, Group, Problem, Result, Shape, is_sample};
use crate::text;

const PROBES: [Shape; 3] = [Shape::Max, Shape::Extremes, Shape::Random];

struct Subtask<'a> {
    group: &'a Group,
    /// The indices of its cases.
    cases: Vec<usize>,
    /// Whether its limits admit each of the problem's cases, and then each of the largest inputs.
    admits: Vec<bool>,
}

/// Finds the cases that fit an easier subtask. Call it only if the validators are trusted.
pub fn find_fits(
    auditor: &Auditor<'_>,
    rules: &InputRules<'_>,
    findings: &mut Findings,
) -> Result<()> {
    let problem = auditor.problem;
    let mut subtasks = Vec::new();
    add_subtasks(problem, &problem.scoring.root, &mut subtasks);
    let limits = |subtask: &Subtask<'_>| auditor.limits_of(subtask.cases[0]);
    if subtasks.iter().all(|it| limits(it) == limits(&subtasks[0])) {
        return Ok(());
    }
    auditor.begin("comparing the subtasks", subtasks.len());
    let probes = PROBES.iter().filter_map(|&shape| rules.full_size(1, shape));
    let probes: Vec<Vec<u8>> = probes.collect();
    let cases = Vec::from_iter(0..problem.cases.len());
    for subtask in &mut subtasks {
        let like = subtask.cases[0];
        subtask.admits =
            auditor.map(&cases, &|&case, worker| auditor.admits(like, case, worker))?;
        let admits_probes = auditor.map(&probes, &|input, worker| {
            auditor.is_valid(input, Some(like), worker)
        })?;
        subtask.admits.extend(admits_probes);
        auditor.step();
    }
    if subtasks.iter().all(|it| it.admits == subtasks[0].admits) {
        let warning = "its validator does not tell the subtasks apart on any input that was tried; have it check each subtask's limits";
        findings.warn(problem, warning);
    }
    findings.subtask_fits = fits(&problem.cases, &subtasks);
    Ok(())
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
    if !cases.is_empty() && group.children.is_empty() {
        subtasks.push(Subtask {
            group,
            cases,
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
    fn admitted(&self) -> usize {
        self.admits.iter().filter(|&&admits| admits).count()
    }

    /// Whether its limits lie strictly within the other's, as far as the inputs show.
    fn is_easier_than(&self, other: &Self) -> bool {
        let mut both = self.admits.iter().zip(&other.admits);
        both.all(|(&here, &there)| there || !here) && self.admitted() < other.admitted()
    }
}
