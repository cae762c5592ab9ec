//! The checks that `verify` makes of a problem's data: valid inputs, no duplicates, and
//! validators that reject what they should.

use std::collections::HashMap;
use std::sync::Arc;

use super::validated::Validated;
use super::{Engine, Event, Programs, Sitting};
use crate::build::{Built, Digest, Program, ProgramKind};
use crate::exec::Worker;
use crate::judge::{self, Trial};
use crate::model::{Case, Claim, Context, Notes, Problem, Result, Validator, Verdict};
use crate::report::{Fault, Report};
use crate::text;

type Validators<'a> = Vec<(&'a Validator, Arc<Program>)>;

pub fn verify<'a>(
    engine: &Engine,
    sittings: &[Sitting<'a>],
    programs: &Programs<'a>,
    report: &mut Report,
) {
    for (sitting, summary) in sittings.iter().zip(&mut report.problems) {
        let problem = sitting.problem;
        let validators = usable_validators(problem, programs, &mut report.notes);
        let cases = problem
            .cases
            .iter()
            .filter(|case| {
                case.same_as
                    .is_none_or(|twin| problem.cases[twin].options != case.options)
            })
            .map(|case| (case, None));
        let checks: Vec<(&Case, Option<&Claim>)> = (cases.filter(|_| !validators.is_empty()))
            .chain(
                problem
                    .counterexamples
                    .iter()
                    .map(|example| (&example.case, Some(&example.claim))),
            )
            .collect();
        (engine.observer)(Event::Begin("validating", checks.len()));
        let validated = Validated::recall(&engine.builder.cache, problem);
        let outcomes = engine.pool.map(&checks, |&(case, claim), worker| {
            let outcome = check(sitting, &validators, &validated, case, claim, worker);
            (engine.observer)(Event::Step {
                failed: !matches!(outcome, Ok(None)),
            });
            outcome
        });
        validated.remember();
        for ((case, _), outcome) in checks.iter().zip(outcomes) {
            match outcome {
                Ok(None) => {}
                Ok(Some(message)) => summary.faults.push(Fault {
                    name: case.name.clone(),
                    file: text::path(&case.input),
                    message,
                }),
                Err(error) => report.notes.errors.push(error.to_string()),
            }
        }
        summary.inputs_validated = if validators.is_empty() {
            0
        } else {
            problem.cases.len()
        };
        report.notes.warnings.extend(duplicates(engine, problem));
    }
    if engine.pool.interrupt.is_set() {
        report
            .notes
            .errors
            .retain(|error| !error.ends_with("interrupted"));
    }
}

fn usable_validators<'a>(
    problem: &'a Problem,
    programs: &Programs<'a>,
    notes: &mut Notes,
) -> Validators<'a> {
    if problem.validators.is_empty() {
        notes.skipped.push(format!(
            "{} has no input validator, so its inputs are not checked",
            problem.name
        ));
    }
    let mut usable = Vec::new();
    for validator in &problem.validators {
        match (
            programs.get(&validator.source, ProgramKind::Jury),
            programs.require("validator", &validator.source, ProgramKind::Jury),
        ) {
            (_, Ok(program)) => usable.push((validator, program)),
            (Ok(Built::Unsupported(reason)), _) if problem.is_package() => {
                notes.skipped.push(reason)
            }
            (_, Err(error)) => notes.errors.push(error.to_string()),
        }
    }
    usable
}

/// What is wrong with one file, if anything.
fn check(
    sitting: &Sitting<'_>,
    validators: &Validators<'_>,
    validated: &Validated<'_>,
    case: &Case,
    claim: Option<&Claim>,
    worker: &mut Worker,
) -> Result<Option<String>> {
    let mut objections = validators
        .iter()
        .map(|(validator, program)| validated.validate((validator, program), case, worker));
    let objection = objections.find_map(Result::transpose).transpose()?;
    let (output, wanted) = match (claim, objection) {
        // A validator that could not be run may be the one that rejects it.
        (Some(Claim::InvalidInput), None)
            if !validators.is_empty() && validators.len() == sitting.problem.validators.len() =>
        {
            return Ok(Some(
                "no input validator rejects this invalid input".to_owned(),
            ));
        }
        (Some(Claim::InvalidInput), _) | (None, None) => return Ok(None),
        (_, Some(objection)) => return Ok(Some(format!("invalid input: {objection}"))),
        (Some(Claim::InvalidOutput(output)), None) => (output, Verdict::WrongAnswer),
        (Some(Claim::ValidOutput(output)), None) => (output, Verdict::Accepted),
    };
    let no_solution = Program::default();
    let judgement = Trial::new(
        sitting.judge.as_ref().map_err(Clone::clone)?,
        &no_solution,
        case,
    )
    .check_file(output.clone(), worker)?;
    let said = format!(
        "{} gets {}, not {wanted} {}",
        text::path(output),
        judgement.verdict,
        judgement.message
    );
    Ok((judgement.verdict != wanted).then(|| said.trim_end().to_owned()))
}

/// Links to one file are a way to share a case, and no mistake.
fn duplicates(engine: &Engine, problem: &Problem) -> Vec<String> {
    let mut files = std::collections::HashSet::new();
    let cases: Vec<&Case> = problem
        .cases
        .iter()
        .filter(|case| files.insert(case.input.canonicalize().unwrap_or_default()))
        .collect();
    let digests = engine.pool.map(&cases, |case, _| -> Result<String> {
        let mut digest = Digest::default();
        digest
            .add_contents(judge::open(&case.input, problem.normalize)?)
            .cannot_at("read", &case.input)?;
        Ok(digest
            .add(format!(
                "{:?}",
                case.options
                    .as_ref()
                    .map(|options| (&options.args, &options.files))
                    .filter(|(args, files)| !args.is_empty() || files.is_some())
            ))
            .hex())
    });
    let mut first: HashMap<String, &str> = HashMap::new();
    let mut pairs = Vec::new();
    // An unreadable input is reported when it is judged.
    for (case, digest) in cases
        .iter()
        .zip(digests)
        .filter_map(|(case, digest)| Some((case, digest.ok()?)))
    {
        let original = *first.entry(digest).or_insert(&case.name);
        if original != case.name {
            pairs.push(format!("{} repeats {original}", case.name));
        }
    }
    let more = pairs.len().saturating_sub(5);
    pairs.truncate(5);
    pairs.extend((more > 0).then(|| format!("and {more} more")));
    Vec::from_iter((!pairs.is_empty()).then(|| {
        format!(
            "{} has duplicate inputs: {}",
            problem.name,
            pairs.join(", ")
        )
    }))
}
