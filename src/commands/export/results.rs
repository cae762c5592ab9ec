//! Finds the verdict that the judge will give each flawed submission, by running it.
//!
//! In problemtools and DOMjudge, a submission's folder must name its one verdict. What the setter
//! expects does not settle that: the judge takes the cases in another order, and Kattis accepts
//! whatever earns points.

use std::collections::{HashMap, HashSet};
use std::iter;

use super::Format;
use super::package::Export;
use crate::engine::{BuildRequest, CaseOutcome, RunOptions, SubmissionOutcome, SubmissionResult};
use crate::model::{
    Case, Intent, OnReject, PartialCredit, Problem, Result, Scoring, SubtaskScoring, Verdict,
};

/// How a submission fares in the package.
pub struct JudgeResult {
    pub failure: Option<Failure>,
    /// These are 0 in a package without points.
    pub points: f64,
}

/// How it fails the first case that the judge rejects.
#[derive(Clone, Copy)]
pub struct Failure {
    pub verdict: Verdict,
    /// Whether it broke a limit that problemtools does not apply: wall time, or memory in a dialogue.
    pub escapes_problemtools: bool,
}

/// The result of each flawed submission that can be judged here, by its name.
pub fn observe(export: &Export<'_>) -> Result<HashMap<String, JudgeResult>> {
    let mut results = HashMap::new();
    // Here a case passes whatever it is awarded, so its verdict says nothing of pass or fail.
    let hides_failures = export.groups.points.is_none()
        && export.validation.gives_partial_credit
        && export.problem.rules.partial_credit == PartialCredit::AsAwarded;
    if export.format == Format::Kattis2025 || hides_failures {
        return Ok(results);
    }
    let order = judging_order(export);
    let problem = with_early_stops(export, &order);
    if problem.submissions.is_empty() {
        return Ok(results);
    }
    let mut requests = BuildRequest::for_judging(&problem);
    requests.extend(BuildRequest::for_submissions(&problem));
    let engine = export.engine;
    let programs = engine.build(&requests);
    let options = RunOptions {
        reuses_by_default: true,
        ..RunOptions::default()
    };
    let problems = std::slice::from_ref(&problem);
    let mut judged = Vec::new();
    engine.judge(problems, &programs, &options, &mut |outcome| {
        judged = outcome.submissions;
    });
    engine.interrupt().check()?;
    for result in judged {
        let is_judged = matches!(result.outcome, SubmissionOutcome::Judged(_));
        if is_judged && result.verdict() != Verdict::JudgeError {
            let on_judge = JudgeResult {
                failure: first_failure(&problem, &result, &order),
                points: export.groups.points.map_or(0.0, |_| result.score.points),
            };
            results.insert(result.submission.name.clone(), on_judge);
        }
    }
    Ok(results)
}

/// A case on the judge, and whether partial credit passes it there.
type Step<'a> = (&'a Case, bool);

fn judging_order<'a>(export: &Export<'a>) -> Vec<Step<'a>> {
    let groups = &export.groups;
    let mut order = Vec::new();
    for group in iter::once(&groups.sample).chain(&groups.secret) {
        for needed in groups.needed_by(group) {
            order.extend(needed.cases.iter().map(|&case| (case, false)));
        }
        let takes_partial = group.scoring != SubtaskScoring::All;
        order.extend(group.cases.iter().map(|&case| (case, takes_partial)));
    }
    order
}

/// The problem with only its flawed submissions, which stop at a failure where the judge's would.
fn with_early_stops(export: &Export<'_>, order: &[Step<'_>]) -> Problem {
    let mut problem = export.problem.clone();
    let submissions = &mut problem.submissions;
    submissions.retain(|submission| submission.expectation.intent != Intent::Correct);
    if export.groups.points.is_some() {
        for group in &mut problem.scoring.root.children {
            if group.on_reject == OnReject::MayBreak {
                group.on_reject = OnReject::Break;
            }
        }
        return problem;
    }
    // Each case earns a share, so that partial credit is no error.
    problem.scoring = Scoring::default();
    problem.scoring.root.on_reject = OnReject::Break;
    let mut seen = HashSet::new();
    problem.cases.clear();
    for &(case, _) in order.iter().filter(|(case, _)| seen.insert(&case.name)) {
        problem.cases.push(Case {
            same_as: None,
            ..case.clone()
        });
    }
    problem
}

fn first_failure(
    problem: &Problem,
    result: &SubmissionResult<'_>,
    order: &[Step<'_>],
) -> Option<Failure> {
    let names = problem.cases.iter().map(|case| case.name.as_str());
    let outcomes: HashMap<&str, &CaseOutcome> = names.zip(&result.cases).collect();
    order.iter().find_map(|&(case, takes_partial)| {
        let judged = outcomes.get(case.name.as_str())?.judged()?;
        let has_credit = judged.award.is_some();
        let passes = judged.verdict == Verdict::Accepted || (takes_partial && has_credit);
        let is_interactive = problem.check.interactor.is_some();
        let escapes_problemtools = match judged.verdict {
            Verdict::TimeLimit => !is_interactive && judged.cpu < judged.time_limit,
            Verdict::MemoryLimit => is_interactive,
            _ => false,
        };
        (!passes).then_some(Failure {
            verdict: judged.verdict,
            escapes_problemtools,
        })
    })
}
