//! Finds the bounds that no case reaches, and makes a few cases that reach them all.
//!
//! The bounds are those of the input spec, for all the cases and for each group. Without a spec they
//! are those of the proposed format, and one counts only if the validator accepts an input at it.

use std::cmp::Reverse;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::inputs::{InputOrigin, NewCase};
use super::proof::{Gap, Prover, is_proof};
use super::report::BoundReport;
use super::rules::LikeCase;
use super::steps::Step;
use crate::engine::GroupCoverage;
use crate::exec::Worker;
use crate::inputs::{Bound, Coverage};
use crate::model::units::MIB;
use crate::model::{Limits, Result, is_sample};
use crate::text;

/// No more inputs are made for one bound once those in memory have this size.
const MAX_HELD_BYTES: u64 = 64 * MIB;

#[derive(Serialize, Deserialize)]
pub struct MissedBound {
    pub report: BoundReport,
    /// A case that reaches it: the folder in the cache with its files, and where it belongs.
    pub case: Option<(PathBuf, LikeCase)>,
}

/// A bound, and the group of cases that is to reach it.
type Target<'a> = (&'a GroupCoverage, &'a Bound);

/// What came of the search for a case at one bound.
enum Outcome {
    /// No valid input is known to reach it, so it is not missed.
    Unreachable,
    Case(PathBuf, LikeCase, Coverage),
    Obstacle(String),
    /// An accepted solution fails on the valid input in this folder, as the message says.
    Failure(PathBuf, String),
}

/// Adds each bound to `missed` as soon as it is settled, in case the time runs out.
pub fn find_missed(prover: &Prover<'_>, missed: &mut Vec<MissedBound>) -> Result<()> {
    let auditor = prover.auditor;
    let known: Option<Vec<MissedBound>> = auditor.memo.get(&Step::Bounds.key());
    if let Some(known) = known.filter(|all| all.iter().all(MissedBound::has_files)) {
        *missed = known;
        return Ok(());
    }
    let groups = coverage(prover)?;
    let mut targets: Vec<Target<'_>> = Vec::new();
    for group in groups.iter().filter(|group| group.case_count > 0) {
        let bounds = group.unreached();
        targets.extend(bounds.into_iter().rev().map(|bound| (group, bound)));
    }
    auditor.begin("reaching the bounds", targets.len());
    // The groups come first, since their new cases count for the whole problem too.
    while let Some(target) = targets.pop() {
        let outcome = reach(prover, target, &targets)?;
        missed.extend(MissedBound::new(target, &outcome));
        if let Outcome::Case(.., coverage) = &outcome {
            let served = targets.extract_if(.., |other| serves(target, coverage, *other));
            missed.extend(served.filter_map(|other| MissedBound::new(other, &outcome)));
        }
        auditor.step();
    }
    auditor.memo.put(&Step::Bounds.key(), missed);
    Ok(())
}

/// What the cases reach, or nothing if that cannot be told.
fn coverage(prover: &Prover<'_>) -> Result<Vec<GroupCoverage>> {
    let Prover { auditor, rules, .. } = prover;
    let cases = &auditor.problem.cases;
    // The cases that were left out may be the very ones that reach the bounds.
    let format = rules.closed_format.clone();
    let Some(format) = format.filter(|_| !auditor.problem.is_narrowed) else {
        return Ok(Vec::new());
    };
    if let Some(spec) = auditor.jury.spec() {
        let each = auditor.map(cases, &|case, _| Ok(spec.validate(case)?.ok()))?;
        let valid = cases.iter().zip(each);
        let valid = valid.filter_map(|(case, coverage)| Some((case, coverage?)));
        return spec.coverage(&Vec::from_iter(valid));
    }
    let (coverage, all_fit) = rules.coverage(&format)?;
    Ok(Vec::from_iter(all_fit.then_some(GroupCoverage {
        group: None,
        format,
        coverage,
        case_count: cases.len(),
    })))
}

/// Whether an input that was made for `target`, and that has `coverage`, also meets `other`.
fn serves(target: Target<'_>, coverage: &Coverage, other: Target<'_>) -> bool {
    let is_in_group = other.0.group.is_none() || other.0.group == target.0.group;
    is_in_group && coverage.reaches(other.1)
}

/// Takes the valid input that reaches `target` and the most `others`, and of those the smallest.
fn reach(prover: &Prover<'_>, target: Target<'_>, others: &[Target<'_>]) -> Result<Outcome> {
    let auditor = prover.auditor;
    let (group, bound) = target;
    let worker = &mut auditor.engine.pool().alone();
    let mut candidates = Vec::new();
    let mut held = 0;
    for (input, coverage) in group.format.inputs_reaching(bound) {
        worker.interrupt.check()?;
        held += input.len() as u64;
        candidates.push((input, coverage));
        if held > MAX_HELD_BYTES {
            break;
        }
    }
    if candidates.is_empty() {
        return Ok(Outcome::Unreachable);
    }
    candidates.sort_by_cached_key(|(input, coverage)| {
        let served = others.iter().filter(|&&it| serves(target, coverage, it));
        (Reverse(served.count()), input.len())
    });

    let member = member_of(prover, group);
    if group.group.is_some() && member.is_none() {
        return Ok(Outcome::Obstacle("no sample is ever added".to_owned()));
    }
    for (input, coverage) in candidates {
        let place = match member {
            Some(_) => auditor.is_valid(&input, member, worker)?.then_some(member),
            None => prover.rules.place(&input, None, worker)?,
        };
        if let Some(like) = place {
            return answer(prover, &input, like, coverage, worker);
        }
    }
    if auditor.jury.spec().is_none() {
        return Ok(Outcome::Unreachable);
    }
    let reason = "a validator or a group's limits refused each input that was made for it";
    Ok(Outcome::Obstacle(reason.to_owned()))
}

/// A case of one of the spec's groups that is no sample, and that is in the fewest other groups.
fn member_of(prover: &Prover<'_>, group: &GroupCoverage) -> LikeCase {
    let spec = &group.format.spec;
    let mut names = spec.groups.iter();
    let index = names.position(|name| Some(name) == group.group.as_ref())?;
    let cases = &prover.auditor.problem.cases;
    let groups = |case: usize| spec.groups_of(&cases[case]);
    (0..cases.len())
        .filter(|&case| groups(case).contains(&index) && !is_sample(&cases[case].name))
        .min_by_key(|&case| groups(case).len())
}

/// Makes a case of a valid input, if the accepted solutions agree on its answer.
fn answer(
    prover: &Prover<'_>,
    input: &[u8],
    like_case: LikeCase,
    coverage: Coverage,
    worker: &mut Worker,
) -> Result<Outcome> {
    let auditor = prover.auditor;
    let solution = text::path(auditor.solution.source.path());
    let stem = worker.scratch.path().join("bound");
    let source = "a bound".to_owned();
    let origin = InputOrigin { source, like_case };
    let Some(new) = NewCase::write(prover.catcher, input, &origin, &stem, worker)? else {
        // The failure is believed only if it comes again, and with more time.
        let case = auditor.write_case(&stem, input, like_case)?;
        let program = auditor.original(worker)?;
        let limits = Limits {
            time: prover.proving_time(program),
            ..auditor.problem.limits
        };
        let judgement = auditor.jury.run(program, &case, limits, worker)?.judgement;
        if !is_proof(judgement.verdict) {
            let reason = format!("{solution} is too slow on it, or fails now and then");
            return Ok(Outcome::Obstacle(reason));
        }
        let (verdict, message) = (judgement.verdict, judgement.message);
        let message = format!("{solution} gets {verdict} on it: {message}");
        return Ok(Outcome::Failure(prover.keep(&case, b"")?, message));
    };
    if !prover.is_sound(&new.case, worker)? {
        let reason = format!("{solution} does not always pass with its own answer");
        return Ok(Outcome::Obstacle(reason));
    }
    if prover.is_disputed(&new.case, worker)? {
        let reason = "the accepted solutions disagree on its answer";
        return Ok(Outcome::Obstacle(reason.to_owned()));
    }
    let folder = prover.keep(&new.case, b"")?;
    Ok(Outcome::Case(folder, like_case, coverage))
}

impl MissedBound {
    fn new((group, bound): Target<'_>, outcome: &Outcome) -> Option<Self> {
        let (folder, obstacle, case) = match outcome {
            Outcome::Unreachable => return None,
            Outcome::Case(folder, like, _) => (Some(folder), None, Some((folder.clone(), *like))),
            Outcome::Obstacle(reason) => (None, Some(reason), None),
            Outcome::Failure(folder, message) => (Some(folder), Some(message), None),
        };
        let mut rows = group.format.variable_coverage(&group.coverage).into_iter();
        let row = rows.find(|row| bound.text.starts_with(&format!("{} = ", row.name)));
        let report = BoundReport {
            group: group.group.clone(),
            bound: bound.text.clone(),
            reached: row.and_then(|row| row.reached),
            input: folder.map(|folder| text::path(&folder.join(Gap::INPUT))),
            obstacle: obstacle.cloned(),
            is_gap: matches!(outcome, Outcome::Failure(..)),
            saved_as: None,
        };
        Some(Self { report, case })
    }

    fn has_files(&self) -> bool {
        let has = |name| self.case.iter().all(|it| it.0.join(name).is_file());
        has(Gap::INPUT) && has(Gap::ANSWER)
    }
}
