//! Runs a problem's validators and checkers on its own files, unless the outcome is remembered.
//!
//! Each outcome is the answer to a question, and is a row in one table of the problem's. A fault
//! whose message a report shows is not remembered, but found afresh.

use std::path::Path;
use std::sync::Arc;

use super::Engine;
use super::reuse::{CaseFiles, FileReader, ProblemKey, judge_identity};
use super::trust::{change_error, note_change};
use crate::build::Program;
use crate::cache::{Cache, Key, Table};
use crate::exec::{Trace, Worker};
use crate::judge::{self, Judge, Judgement, Trial};
use crate::model::{Case, CaseOptions, Limits, Notes, Problem, Result, Validator, Verdict};

/// A validator that can be run here.
pub struct Usable<'a> {
    pub validator: &'a Validator,
    pub program: Arc<Program>,
}

pub struct Checks<'a> {
    problem: &'a Problem,
    cache: &'a Cache,
    pub reader: FileReader<'a>,
    answers: Table<'a>,
}

#[derive(Hash)]
struct ChecksKey<'a>(ProblemKey<'a>);

/// Does the validator accept this file?
#[derive(Hash)]
struct ValidationKey<'a> {
    program: &'a Key,
    validator: &'a Validator,
    limits: &'a Limits,
    normalize: bool,
    case: &'a str,
    options: Option<&'a CaseOptions>,
    input: &'a str,
    data: String,
    /// This is what an answer validator reads. Its options name the input.
    answer: Option<&'a str>,
}

/// Do the checkers give this verdict to this output?
#[derive(Hash)]
struct OutputKey<'a> {
    judge: Key,
    case_name: &'a str,
    case: Key,
    output: &'a str,
    /// The path and the digest of the source that the checkers may read.
    source: Option<(&'a Path, Option<&'a str>)>,
    verdict: Verdict,
}

impl<'a> Checks<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem) -> Self {
        let validators = problem.validators.len() + problem.answer_validators.len();
        let files = problem.cases.len() + problem.counterexamples.len();
        let key = Key::of(&ChecksKey(engine.problem_key(problem)));
        let cache = engine.cache();
        Self {
            problem,
            cache,
            reader: engine.file_reader(),
            answers: cache.table(key, files * (validators + 1)),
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
        let key = self.validation_key(usable, case, files, None);
        self.fault(key, files, worker, |worker| {
            self.validate(usable, case, worker)
        })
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
            let key = self.validation_key(usable, case, files, None);
            let accepts = |worker: &mut Worker| Ok(self.validate(usable, case, worker)?.is_none());
            if !self.whether(key, files, worker, &accepts)? {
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
        let key_with = |answer| self.validation_key(usable, &as_input, files, Some(answer));
        let validate = |worker: &mut Worker| self.validate(usable, &as_input, worker);
        self.fault(seen.digest().and_then(key_with), files, worker, validate)
    }

    /// The judgement of the file `output`, unless its verdict is `wanted`.
    pub fn output(
        &self,
        judge: &Judge<'_>,
        (case, files): (&Case, &CaseFiles),
        output: &Path,
        wanted: Verdict,
        worker: &mut Worker,
    ) -> Result<Option<Judgement>> {
        let seen = self.reader.file(output);
        let key = self.output_key(judge, case, files, seen.digest(), wanted);
        self.fault(key, files, worker, |worker| {
            let judgement = check_file(judge, case, output, worker)?;
            if self.reader.has_changed(&seen) {
                return Err(change_error(output));
            }
            Ok((judgement.verdict != wanted).then_some(judgement))
        })
    }

    /// Whether the checkers accept the file `output`, which is the runner's or the case's own.
    pub fn accepts(
        &self,
        judge: &Judge<'_>,
        case: &Case,
        output: &Path,
        worker: &mut Worker,
    ) -> Result<bool> {
        let files = self.reader.case(case);
        let seen = self.reader.file(output);
        let key = self.output_key(judge, case, &files, seen.digest(), Verdict::Accepted);
        self.whether(key, &files, worker, &|worker| {
            Ok(check_file(judge, case, output, worker)?.verdict == Verdict::Accepted)
        })
    }

    /// Keeps the answers for later runs, unless one of the programs was edited meanwhile.
    pub fn finish<'c>(all: impl IntoIterator<Item = &'c Self>, used: &[&Program], notes: &mut Notes)
    where
        'a: 'c,
    {
        match used.iter().find_map(|program| program.changed_file()) {
            Some(file) => note_change(file, notes),
            None => all.into_iter().for_each(|checks| checks.answers.save()),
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

    /// Looks for a fault, unless an earlier run answered the question `key` with a yes.
    fn fault<Fault>(
        &self,
        key: Option<Key>,
        files: &CaseFiles,
        worker: &mut Worker,
        find_fault: impl Fn(&mut Worker) -> Result<Option<Fault>>,
    ) -> Result<Option<Fault>> {
        if self.known(key.as_ref()) == Some(true) {
            return Ok(None);
        }
        let (fault, trace) = worker.observe(find_fault, Option::is_none)?;
        self.remember(key, fault.is_none(), files, &trace);
        Ok(fault)
    }

    /// Asks the question `key`, unless an earlier run has its answer.
    fn whether(
        &self,
        key: Option<Key>,
        files: &CaseFiles,
        worker: &mut Worker,
        ask: &dyn Fn(&mut Worker) -> Result<bool>,
    ) -> Result<bool> {
        if let Some(answer) = self.known(key.as_ref()) {
            return Ok(answer);
        }
        let (answer, trace) = worker.observe(ask, |&accepts| accepts)?;
        self.remember(key, answer, files, &trace);
        Ok(answer)
    }

    fn known(&self, key: Option<&Key>) -> Option<bool> {
        self.answers.get(key?)
    }

    /// A new answer ousts the old one, even if it is not kept itself.
    fn remember(&self, key: Option<Key>, answer: bool, files: &CaseFiles, trace: &Trace) {
        let Some(key) = key else {
            return;
        };
        match self.cache.store_reads(trace) {
            Ok(reads) if self.reader.changed_file(files).is_none() => {
                self.answers.put(&key, &answer, &reads);
            }
            _ => self.answers.remove(&key),
        }
    }

    fn output_key(
        &self,
        judge: &Judge<'_>,
        case: &Case,
        files: &CaseFiles,
        output: Option<&str>,
        verdict: Verdict,
    ) -> Option<Key> {
        let source = judge::source_for_stored_outputs(judge.problem);
        let seen = source.map(|path| (path, self.reader.file(path)));
        Some(Key::of(&OutputKey {
            judge: judge_identity(judge),
            case_name: &case.name,
            case: files.identity(case)?,
            output: output?,
            source: seen.as_ref().map(|(path, file)| (*path, file.digest())),
            verdict,
        }))
    }

    fn validation_key(
        &self,
        usable: &Usable<'_>,
        case: &Case,
        files: &CaseFiles,
        answer: Option<&str>,
    ) -> Option<Key> {
        let problem = self.problem;
        let own_limits = problem.rules.validator_limits.as_ref();
        Some(Key::of(&ValidationKey {
            program: usable.program.identity(),
            validator: usable.validator,
            limits: own_limits.unwrap_or(&problem.check.limits),
            normalize: problem.normalize,
            case: &case.name,
            options: case.options.as_deref(),
            input: files.input.digest()?,
            data: files.data_digest()?,
            answer,
        }))
    }
}

fn check_file(
    judge: &Judge<'_>,
    case: &Case,
    output: &Path,
    worker: &mut Worker,
) -> Result<Judgement> {
    let no_solution = Program::default();
    Trial::new(judge, &no_solution, case).check_file(output.to_owned(), worker)
}
