//! Decides which solutions are timed side by side.
//!
//! A target that names a solution gives just that one, whatever it is meant to do. One that names a
//! problem gives its correct solutions, with the main one first.

use crate::formats::Solutions;
use crate::model::{Intent, Notes, Problem, Result, Source, Submission};
use crate::session::load::{self, Loaded, One};
use crate::session::setup::Setup;

/// Each problem, with all the solutions that take turns on it.
pub fn side_by_side(setup: &Setup, targets: &[String]) -> Result<Loaded> {
    let mut loaded = load_all(setup, targets, Solutions::Main)?;
    for all in load_all(setup, targets, Solutions::All)?.problems {
        let mut problems = loaded.problems.iter_mut();
        let Some(problem) = problems.find(|problem| problem.name == all.name) else {
            continue;
        };
        for submission in all.submissions {
            if submission.expectation.intent == Intent::Correct && add_if_new(problem, submission) {
                problem.rules.skips_unsupported_solutions = all.rules.skips_unsupported_solutions;
            }
        }
    }

    let mut problems: Vec<Problem> = Vec::new();
    for problem in loaded.problems {
        match problems.iter_mut().find(|it| is_same_problem(it, &problem)) {
            Some(first) => {
                first.input_spec = first.input_spec.take().or(problem.input_spec);
                for submission in problem.submissions {
                    add_if_new(first, submission);
                }
            }
            None => problems.push(problem),
        }
    }
    // The command that reruns a case would run only the first of them.
    for problem in problems.iter_mut().filter(|it| it.submissions.len() > 1) {
        problem.rerun = None;
    }
    Ok(Loaded { problems, ..loaded })
}

/// Returns whether it was added.
fn add_if_new(problem: &mut Problem, submission: Submission) -> bool {
    let is_known = problem
        .submissions
        .iter()
        .any(|it| it.source == submission.source);
    let is_new = submission.source.is_ok() && !is_known;
    if is_new {
        problem.submissions.push(submission);
    }
    is_new
}

/// The main solution of `problem`, even if another was named.
pub fn main_solution(setup: &Setup, problem: &Problem) -> Option<Source> {
    let folder = problem.home.folder.to_str()?;
    let one = load::load_one(setup, folder, Solutions::Main).ok()?;
    let is_same = one.problem.name == problem.name && one.problem.input_spec == problem.input_spec;
    one.solution().ok().filter(|_| is_same).cloned()
}

/// A problem for each solution that `run` would judge, since each has an earlier version of its own.
pub fn one_by_one(setup: &Setup, targets: &[String]) -> Result<Loaded> {
    let loaded = load_all(setup, targets, Solutions::Main)?;
    let mut problems = Vec::new();
    for mut problem in loaded.problems {
        for submission in std::mem::take(&mut problem.submissions) {
            let submissions = vec![submission];
            problems.push(Problem {
                submissions,
                ..problem.clone()
            });
        }
    }
    Ok(Loaded { problems, ..loaded })
}

/// Problems that are named one by one need no cases, since a spec can give them inputs.
fn load_all(setup: &Setup, targets: &[String], solutions: Solutions) -> Result<Loaded> {
    let load_one = |target: &String| {
        let one = load::load_one(setup, target, solutions).ok()?;
        one.solution().is_ok().then_some(one)
    };
    let named: Vec<One> = targets.iter().map_while(load_one).collect();
    if named.len() < targets.len() || named.iter().all(|one| !one.problem.cases.is_empty()) {
        return load::load(setup, targets, solutions);
    }
    let mut loaded = Loaded {
        root: named[0].root.clone(),
        problems: Vec::new(),
        notes: Notes::default(),
    };
    for mut one in named {
        loaded.problems.push(one.problem);
        loaded.notes.errors.append(&mut one.notes.errors);
        loaded.notes.warnings.append(&mut one.notes.warnings);
    }
    Ok(loaded)
}

/// In a contestant's folder each source is a problem of its own, even where they share their cases
/// or their spec.
fn is_same_problem(one: &Problem, other: &Problem) -> bool {
    let inputs =
        |problem: &Problem| Vec::from_iter(problem.cases.iter().map(|it| it.input.clone()));
    let are_specs_alike = match (&one.input_spec, &other.input_spec) {
        (Some(own), Some(other)) => own == other,
        _ => !one.cases.is_empty(),
    };
    one.home.folder == other.home.folder
        && inputs(one) == inputs(other)
        && one.limits == other.limits
        && are_specs_alike
}
