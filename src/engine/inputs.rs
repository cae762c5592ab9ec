//! The step that checks a problem's data: its inputs are valid, and its validators and checkers
//! reject what they should.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::programs::{BuildRequest, Programs};
use super::validated::Validated;
use super::{Engine, Event};
use crate::build::{Built, Program};
use crate::exec::Worker;
use crate::judge::{Judge, Trial};
use crate::model::{Case, Claim, Error, MissingToolchain, Notes, Problem, Result};
use crate::model::{Validator, Verdict};
use crate::text;

#[derive(Default)]
pub struct InputFindings {
    /// How many inputs the validators saw.
    pub validated: usize,
    pub faults: Vec<InputFault>,
}

pub struct InputFault {
    pub case: String,
    pub file: PathBuf,
    pub message: String,
}

struct InputChecker<'a> {
    problem: &'a Problem,
    judge: Result<Judge<'a>>,
    /// These are the validators that can be run here.
    validators: Vec<(&'a Validator, Arc<Program>)>,
    validated: Validated<'a>,
}

impl Engine {
    /// `programs` must hold the problem's validators, and what judging it needs.
    pub fn check_inputs<'a>(
        &self,
        problem: &'a Problem,
        programs: &Programs<'a>,
        notes: &mut Notes,
    ) -> InputFindings {
        let checker = InputChecker {
            problem,
            judge: programs.judge(problem),
            validators: usable_validators(problem, programs, notes),
            validated: Validated::recall(&self.builder.cache, problem),
        };
        let files = checker.files();
        self.notify(Event::Begin("validating", files.len()));
        let results = self.pool.map(&files, |&(case, claim), worker| {
            let result = checker.check(case, claim, worker);
            let failed = !matches!(result, Ok(None));
            self.notify(Event::Step { failed });
            result
        });
        checker.validated.remember();

        let mut findings = InputFindings::default();
        if !checker.validators.is_empty() {
            findings.validated = problem.cases.len();
        }
        for ((case, _), result) in files.iter().zip(results) {
            match result {
                Ok(None) | Err(Error::Interrupted) => {}
                Ok(Some(message)) => findings.faults.push(InputFault {
                    case: case.name.clone(),
                    file: case.input.clone(),
                    message,
                }),
                Err(error) => notes.errors.push(error.to_string()),
            }
        }
        findings
    }
}

fn usable_validators<'a>(
    problem: &'a Problem,
    programs: &Programs<'a>,
    notes: &mut Notes,
) -> Vec<(&'a Validator, Arc<Program>)> {
    if problem.validators.is_empty() {
        notes.skipped.push(format!(
            "{} has no input validator, so its inputs are not checked",
            problem.name
        ));
    }
    let mut usable = Vec::new();
    for validator in &problem.validators {
        let request = BuildRequest::jury(problem, &validator.source);
        if let Ok(Built::Unsupported(reason)) = programs.get(request)
            && problem.rules.missing_toolchain == MissingToolchain::Skip
        {
            notes.skipped.push(reason);
            continue;
        }
        match programs.require("validator", request) {
            Ok(program) => usable.push((validator, program)),
            Err(Error::Interrupted) => {}
            Err(error) => notes.errors.push(error.to_string()),
        }
    }
    usable
}

impl<'a> InputChecker<'a> {
    /// Each file to check, with what is claimed of it if it is a counterexample.
    fn files(&self) -> Vec<(&'a Case, Option<&'a Claim>)> {
        let cases = &self.problem.cases;
        let mut files = Vec::new();
        for case in cases {
            let is_repeat = case
                .same_as
                .is_some_and(|first| cases[first].options == case.options);
            if !is_repeat && !self.validators.is_empty() {
                files.push((case, None));
            }
        }
        for example in &self.problem.counterexamples {
            files.push((&example.case, Some(&example.claim)));
        }
        files
    }

    /// What is wrong with one file, if anything.
    fn check(
        &self,
        case: &Case,
        claim: Option<&Claim>,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        match (claim, self.objection(case, worker)?) {
            (Some(Claim::InvalidInput), None) if self.has_all_validators() => Ok(Some(
                "no input validator rejects this invalid input".to_owned(),
            )),
            (Some(Claim::InvalidInput), _) | (None, None) => Ok(None),
            (_, Some(objection)) => Ok(Some(format!("invalid input: {objection}"))),
            (Some(Claim::InvalidOutput(output)), None) => {
                self.check_output(case, output, Verdict::WrongAnswer, worker)
            }
            (Some(Claim::ValidOutput(output)), None) => {
                self.check_output(case, output, Verdict::Accepted, worker)
            }
        }
    }

    /// A validator that could not be run may be the one that rejects an input.
    fn has_all_validators(&self) -> bool {
        !self.validators.is_empty() && self.validators.len() == self.problem.validators.len()
    }

    fn objection(&self, case: &Case, worker: &mut Worker) -> Result<Option<String>> {
        for (validator, program) in &self.validators {
            let objection = self.validated.validate(validator, program, case, worker)?;
            if objection.is_some() {
                return Ok(objection);
            }
        }
        Ok(None)
    }

    fn check_output(
        &self,
        case: &Case,
        output: &Path,
        wanted: Verdict,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        let judge = self.judge.as_ref().map_err(Error::clone)?;
        let no_solution = Program::default();
        let trial = Trial::new(judge, &no_solution, case);
        let judgement = trial.check_file(output.to_owned(), worker)?;
        if judgement.verdict == wanted {
            return Ok(None);
        }
        let fault = format!(
            "{} gets {}, not {wanted} {}",
            text::path(output),
            judgement.verdict,
            judgement.message
        );
        Ok(Some(fault.trim_end().to_owned()))
    }
}
