//! Decides which solutions are timed side by side.
//!
//! A target that names a solution gives just that one, whatever it is meant to do. One that names a
//! problem gives its correct solutions, with the main one first.

use crate::formats::Solutions;
use crate::model::{Intent, Problem, Result, Source};
use crate::session::load::{self, Loaded};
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
            let is_new = problem
                .submissions
                .iter()
                .all(|it| it.source != submission.source);
            if is_new
                && submission.source.is_ok()
                && submission.expectation.intent == Intent::Correct
            {
                problem.submissions.push(submission);
                problem.rules.skips_unsupported_solutions = all.rules.skips_unsupported_solutions;
            }
        }
    }

    let mut problems: Vec<Problem> = Vec::new();
    for problem in loaded.problems {
        match problems.iter_mut().find(|it| is_same_problem(it, &problem)) {
            Some(first) => first.submissions.extend(problem.submissions),
            None => problems.push(problem),
        }
    }
    // The command that reruns a case would run only the first of them.
    for problem in problems.iter_mut().filter(|it| it.submissions.len() > 1) {
        problem.rerun = None;
    }
    Ok(Loaded { problems, ..loaded })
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

/// A problem that is named alone needs no cases, since a spec can give it inputs.
fn load_all(setup: &Setup, targets: &[String], solutions: Solutions) -> Result<Loaded> {
    if let [target] = targets
        && let Ok(one) = load::load_one(setup, target, solutions)
        && one.solution().is_ok()
    {
        return Ok(Loaded {
            root: one.root,
            problems: vec![one.problem],
            notes: one.notes,
        });
    }
    load::load(setup, targets, solutions)
}

/// In a contestant's folder each source is a problem of its own, even where they share their cases.
fn is_same_problem(one: &Problem, other: &Problem) -> bool {
    let inputs =
        |problem: &Problem| Vec::from_iter(problem.cases.iter().map(|it| it.input.clone()));
    one.home.folder == other.home.folder
        && !one.cases.is_empty()
        && inputs(one) == inputs(other)
        && one.limits == other.limits
        && one.input_spec == other.input_spec
}
