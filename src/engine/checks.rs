//! Runs a problem's validators and checkers on its own files, unless the outcome is remembered.
//!
//! A fault whose message a report shows is not remembered, but found afresh.

use std::path::Path;
use std::sync::Arc;

use super::Engine;
use super::reuse::{CaseFiles, FileReader, Ledger, judge_identity};
use super::trust::{change_error, note_change};
use crate::build::Program;
use crate::cache::Digest;
use crate::exec::Worker;
use crate::judge::{self, Judge, Judgement, Trial};
use crate::model::{Case, CaseOptions, Error, Notes, Problem, Result, Validator, Verdict};

/// A validator that can be run here.
pub struct Usable<'a> {
    validator: &'a Validator,
    program: Arc<Program>,
    /// A digest of the program and of how it is called, if all of that is known.
    identity: Option<Digest>,
}

pub struct Checks<'a> {
    problem: &'a Problem,
    judge: Result<Judge<'a>>,
    judge_identity: Option<String>,
    pub reader: FileReader<'a>,
    findings: Ledger<'a>,
}

impl<'a> Usable<'a> {
    pub fn new(validator: &'a Validator, program: Arc<Program>) -> Self {
        let mut identity = program.identity();
        if let Some(identity) = &mut identity {
            identity.add(format!("{validator:?}"));
        }
        Self {
            validator,
            program,
            identity,
        }
    }
}

impl<'a> Checks<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem, judge: Result<Judge<'a>>) -> Self {
        let validators = problem.validators.len() + problem.answer_validators.len();
        let files = problem.cases.len() + problem.counterexamples.len();
        Self {
            problem,
            judge_identity: judge.as_ref().ok().and_then(judge_identity),
            judge,
            reader: engine.file_reader(problem),
            findings: engine.findings("checks", problem, files * (validators + 1)),
        }
    }

    /// The validator's objection to the case's input, if it has one.
    pub fn input(
        &self,
        usable: &Usable<'_>,
        case: &Case,
        files: &CaseFiles,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        let key = self.validation_key("valid input", usable, case, files);
        self.unless_known(key, files, || self.validate(usable, case, worker))
    }

    /// Whether any of the validators objects to the case's input.
    pub fn rejects(
        &self,
        validators: &[Usable<'_>],
        case: &Case,
        files: &CaseFiles,
        worker: &mut Worker,
    ) -> Result<bool> {
        for usable in validators {
            let key = self.validation_key("objects", usable, case, files);
            let objects = || Ok(self.validate(usable, case, worker)?.is_some());
            if self.whether(key, files, objects)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The validator's objection to the case's answer, if it has one.
    pub fn answer(
        &self,
        usable: &Usable<'_>,
        case: &Case,
        files: &CaseFiles,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        let Some((answer, seen)) = case.answer.as_ref().zip(files.answer.as_ref()) else {
            return Ok(None);
        };
        let given = case.options.as_deref().cloned().unwrap_or_default();
        let mut args = vec![case.input.to_string_lossy().into_owned()];
        let names = usable.validator.names();
        let mut keys = names.iter().map(String::as_str).chain([""]);
        let own = keys.find_map(|key| given.answer_validator_args.get(key));
        args.extend(own.into_iter().flatten().cloned());
        let options = CaseOptions {
            args,
            files: given.files,
            ..CaseOptions::default()
        };
        let as_input = Case {
            name: case.name.clone(),
            input: answer.clone(),
            options: Some(Arc::new(options)),
            ..Case::default()
        };
        let key = seen.digest().and_then(|answer| {
            self.validation_key(&format!("valid answer {answer}"), usable, &as_input, files)
        });
        self.unless_known(key, files, || self.validate(usable, &as_input, worker))
    }

    /// The judgement of the file `output`, unless its verdict is `wanted`.
    pub fn output(
        &self,
        case: &Case,
        files: &CaseFiles,
        output: &Path,
        wanted: Verdict,
        worker: &mut Worker,
    ) -> Result<Option<Judgement>> {
        let seen = self.reader.file(output);
        let key = self.output_key(wanted.code(), case, files, seen.digest());
        self.unless_known(key, files, || {
            let judgement = self.check_file(case, output, worker)?;
            if seen.has_changed() {
                return Err(change_error(output));
            }
            Ok((judgement.verdict != wanted).then_some(judgement))
        })
    }

    /// Whether the checkers accept the file `output`, which is the runner's or the case's own.
    pub fn accepts(&self, case: &Case, output: &Path, worker: &mut Worker) -> Result<bool> {
        let files = self.reader.case(case);
        let seen = self.reader.file(output);
        let key = self.output_key("accepts", case, &files, seen.digest());
        self.whether(key, &files, || {
            Ok(self.check_file(case, output, worker)?.verdict == Verdict::Accepted)
        })
    }

    /// Keeps the findings for later runs, unless one of the programs was edited meanwhile.
    pub fn finish<'u>(&self, used: impl Iterator<Item = &'u Usable<'u>>, notes: &mut Notes) {
        self.reader.save();
        let mut programs: Vec<&Arc<Program>> = used.map(|usable| &usable.program).collect();
        if let Ok(judge) = &self.judge {
            programs.extend(&judge.checkers);
        }
        match programs.iter().find_map(|program| program.changed_file()) {
            Some(file) => note_change(file, notes),
            None => self.findings.save(),
        }
    }

    fn validate(
        &self,
        usable: &Usable<'_>,
        case: &Case,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        let validator = (usable.validator, &*usable.program);
        judge::validate(self.problem, validator, case, worker)
    }

    fn check_file(&self, case: &Case, output: &Path, worker: &mut Worker) -> Result<Judgement> {
        let judge = self.judge.as_ref().map_err(Error::clone)?;
        let no_solution = Program::default();
        Trial::new(judge, &no_solution, case).check_file(output.to_owned(), worker)
    }

    /// Looks for a fault, unless an earlier run found none under `key`.
    fn unless_known<Fault>(
        &self,
        key: Option<String>,
        files: &CaseFiles,
        find_fault: impl FnOnce() -> Result<Option<Fault>>,
    ) -> Result<Option<Fault>> {
        let Some(key) = key else {
            return find_fault();
        };
        if self.findings.recall(&key).is_some() {
            return Ok(None);
        }
        let fault = find_fault();
        if matches!(fault, Ok(None)) && files.changed_file().is_none() {
            self.findings.put(key, true.to_string());
        } else {
            self.findings.remove(key);
        }
        fault
    }

    /// Asks a question, unless an earlier run has its answer under `key`.
    fn whether(
        &self,
        key: Option<String>,
        files: &CaseFiles,
        ask: impl FnOnce() -> Result<bool>,
    ) -> Result<bool> {
        let Some(key) = key else {
            return ask();
        };
        if let Some(Ok(answer)) = self.findings.recall(&key).map(str::parse) {
            return Ok(answer);
        }
        let answer = ask()?;
        if files.changed_file().is_none() {
            self.findings.put(key, answer.to_string());
        }
        Ok(answer)
    }

    fn validation_key(
        &self,
        question: &str,
        usable: &Usable<'_>,
        case: &Case,
        files: &CaseFiles,
    ) -> Option<String> {
        let problem = self.problem;
        let mut key = usable.identity.clone()?;
        key.add(question).add(&case.name);
        key.add(format!("{:?} {:?}", case.options, problem.check.limits));
        key.add(format!("{:?}", problem.rules.validator_limits));
        key.add_value(&problem.normalize);
        key.add(files.input.digest()?);
        files.add_data(&mut key)?;
        Some(key.hex())
    }

    fn output_key(
        &self,
        question: &str,
        case: &Case,
        files: &CaseFiles,
        output: Option<&str>,
    ) -> Option<String> {
        let mut key = Digest::default();
        key.add(question).add(self.judge_identity.as_ref()?);
        key.add(&case.name).add(files.identity(case)?).add(output?);
        Some(key.hex())
    }
}
