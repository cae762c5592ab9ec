//! The step that checks a problem's data: its inputs are valid, and its validators and checkers
//! reject what they should.

use std::path::{Path, PathBuf};

use super::checks::{Checks, Usable};
use super::junk;
use super::programs::{BuildRequest, Programs};
use super::reuse::CaseFiles;
use super::{Engine, Event};
use crate::build::{Built, Program};
use crate::exec::Worker;
use crate::judge::Judge;
use crate::model::{Case, Claim, Error, MissingToolchain, Notes, Problem, Result};
use crate::model::{Validator, Verdict};
use crate::text;

#[derive(Default)]
pub struct InputFindings {
    /// How many inputs the validators saw. It is 0 unless they gave an answer on every one.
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
    checks: Checks<'a>,
    judge: Result<Judge<'a>>,
    /// These are the validators that can be run here.
    validators: Vec<Usable<'a>>,
    answer_validators: Vec<Usable<'a>>,
}

impl Engine {
    /// `programs` must hold the problem's validators, and what judging it needs.
    pub fn check_inputs<'a>(
        &self,
        problem: &'a Problem,
        programs: &Programs<'a>,
        notes: &mut Notes,
    ) -> InputFindings {
        if problem.validators.is_empty() && !problem.rules.has_no_validator {
            notes.skipped.push(format!(
                "{} has no input validator, so its inputs are not checked",
                problem.name
            ));
        }
        let errors_before = notes.errors.len();
        let checker = InputChecker {
            problem,
            checks: Checks::new(self, problem),
            judge: programs.judge(problem),
            validators: usable(problem, &problem.validators, programs, notes),
            answer_validators: usable(problem, &problem.answer_validators, programs, notes),
        };
        let files = checker.files();
        self.notify(Event::Begin("validating", files.len()));
        let results = self.pool.map(&files, |&(case, claim), worker| {
            let result = checker.check(case, claim, worker);
            let failed = !matches!(result, Ok(None));
            self.notify(Event::Step { failed });
            result
        });

        let mut findings = InputFindings::default();
        for result in results {
            match result {
                Ok(fault) => findings.faults.extend(fault),
                Err(Error::Interrupted) => {}
                Err(error) => notes.errors.push(error.to_string()),
            }
        }
        if problem.rules.tries_junk && notes.errors.len() == errors_before {
            let mut validators = &checker.validators[..];
            if !checker.has_all_validators() {
                validators = &[];
            }
            let warnings = junk::warnings(
                self,
                problem,
                &checker.checks,
                validators,
                checker.judge().ok(),
            );
            notes.warnings.extend(warnings);
        }
        Checks::finish([&checker.checks], &checker.programs(), notes);

        let is_complete = notes.errors.len() == errors_before
            && !self.pool.interrupt.is_set()
            && !problem.cases.iter().any(is_unmade);
        if is_complete && !checker.validators.is_empty() {
            findings.validated = problem.cases.len();
        }
        findings
    }
}

fn usable<'a>(
    problem: &'a Problem,
    validators: &'a [Validator],
    programs: &Programs<'a>,
    notes: &mut Notes,
) -> Vec<Usable<'a>> {
    let mut usable = Vec::new();
    for validator in validators {
        let request = BuildRequest::jury(problem, &validator.source);
        if let Ok(Built::Unsupported(reason)) = programs.get(request)
            && problem.rules.missing_toolchain == MissingToolchain::Skip
        {
            notes.skipped.push(reason);
            continue;
        }
        match programs.require("validator", request) {
            Ok(program) => usable.push(Usable { validator, program }),
            Err(Error::Interrupted) => {}
            Err(error) => notes.errors.push(error.to_string()),
        }
    }
    usable
}

impl<'a> InputChecker<'a> {
    fn judge(&self) -> Result<&Judge<'a>> {
        self.judge.as_ref().map_err(Error::clone)
    }

    fn programs(&self) -> Vec<&Program> {
        let validators = self.validators.iter().chain(&self.answer_validators);
        let checkers = self.judge.iter().flat_map(|judge| &judge.checkers);
        let all = validators.map(|usable| &usable.program).chain(checkers);
        all.map(|program| &**program).collect()
    }

    /// Each case to check, with what is claimed of it if it is a counterexample.
    fn files(&self) -> Vec<(&'a Case, Option<&'a Claim>)> {
        let cases = &self.problem.cases;
        let has_validators = !self.validators.is_empty() || !self.answer_validators.is_empty();
        let mut files = Vec::new();
        for case in cases {
            let is_repeat = case
                .same_as
                .is_some_and(|first| cases[first].options == case.options);
            if has_validators && !is_repeat {
                files.push((case, None));
            }
        }
        for example in &self.problem.counterexamples {
            files.push((&example.case, Some(&example.claim)));
        }
        files.retain(|(case, _)| !is_unmade(case));
        files
    }

    /// What is wrong with one case, if anything.
    fn check(
        &self,
        case: &Case,
        claim: Option<&Claim>,
        worker: &mut Worker,
    ) -> Result<Option<InputFault>> {
        let files = self.checks.reader.case(case);
        let must_be_invalid = matches!(claim, Some(Claim::InvalidInput));
        if must_be_invalid {
            let is_rejected = self
                .checks
                .rejects(&self.validators, case, &files, worker)?;
            let message = "no input validator rejects this invalid input";
            let is_fault = !is_rejected && self.has_all_validators();
            return Ok(is_fault.then(|| fault(case, &case.input, message.to_owned())));
        }
        let tests_checker = matches!(claim, Some(Claim::InvalidOutput(_) | Claim::ValidOutput(_)));
        let mut validators = &self.validators[..];
        if tests_checker && self.problem.rules.checker_tests_skip_validation {
            validators = &[];
        }
        for validator in validators {
            if let Some(objection) = self.checks.input(validator, case, &files, worker)? {
                // An input that is also one of the problem's cases is reported as that.
                let is_known = |other: &Case| other.input == case.input;
                if claim.is_some() && self.problem.cases.iter().any(is_known) {
                    return Ok(None);
                }
                let message = format!("invalid input: {objection}");
                return Ok(Some(fault(case, &case.input, message)));
            }
        }
        match claim {
            Some(Claim::InvalidOutput(output)) => {
                self.check_output(case, &files, output, Verdict::WrongAnswer, worker)
            }
            Some(Claim::ValidOutput(output)) => {
                self.check_output(case, &files, output, Verdict::Accepted, worker)
            }
            Some(Claim::InvalidInput) | None => self.check_answer(case, &files, worker),
            Some(Claim::InvalidAnswer) => self.check_invalid_answer(case, &files, worker),
        }
    }

    /// An answer validator must reject the answer, or else the checker when it is the output.
    fn check_invalid_answer(
        &self,
        case: &Case,
        files: &CaseFiles,
        worker: &mut Worker,
    ) -> Result<Option<InputFault>> {
        let Some(answer) = &case.answer else {
            return Ok(None);
        };
        // A validator that could not be run may be the one that rejects it.
        if self.answer_validators.len() < self.problem.answer_validators.len()
            || self.check_answer(case, files, worker)?.is_some()
            || !self.checks.accepts(self.judge()?, case, answer, worker)?
        {
            return Ok(None);
        }
        let message = "no validator rejects this invalid answer".to_owned();
        Ok(Some(fault(case, answer, message)))
    }

    /// A validator that could not be run may be the one that rejects an input.
    fn has_all_validators(&self) -> bool {
        !self.validators.is_empty() && self.validators.len() == self.problem.validators.len()
    }

    fn check_answer(
        &self,
        case: &Case,
        files: &CaseFiles,
        worker: &mut Worker,
    ) -> Result<Option<InputFault>> {
        let Some(answer) = &case.answer else {
            return Ok(None);
        };
        for validator in &self.answer_validators {
            if let Some(objection) = self.checks.answer(validator, case, files, worker)? {
                let message = format!("invalid answer: {objection}");
                return Ok(Some(fault(case, answer, message)));
            }
        }
        Ok(None)
    }

    fn check_output(
        &self,
        case: &Case,
        files: &CaseFiles,
        output: &Path,
        wanted: Verdict,
        worker: &mut Worker,
    ) -> Result<Option<InputFault>> {
        let judge = self.judge()?;
        let Some(judgement) = self
            .checks
            .output(judge, (case, files), output, wanted, worker)?
        else {
            return Ok(None);
        };
        let output = text::path(output);
        let mut message = format!("{output} gets {}, not {wanted}", judgement.verdict);
        if !judgement.message.is_empty() {
            message += &format!(": {}", judgement.message);
        }
        Ok(Some(fault(case, &case.input, message)))
    }
}

/// Whether the case could not be generated, which has been reported with its cause.
pub fn is_unmade(case: &Case) -> bool {
    case.recipe.is_some() && !case.input.exists()
}

fn fault(case: &Case, file: &Path, message: String) -> InputFault {
    InputFault {
        case: case.name.clone(),
        file: file.to_owned(),
        message,
    }
}
