//! Runs a problem's validators and checkers on its own files, unless the outcome is stored.
//!
//! Both `verify` and the making of generated cases validate every input, and the inputs seldom
//! change. So each outcome is stored as a yes or a no, in one table for the problem. Where a report
//! shows the reason for a no, the program is run again to get it. The same table keeps what the
//! validators report of their bounds.

use std::path::Path;
use std::sync::Arc;

use super::Engine;
use super::programs::BuiltValidator;
use super::reuse::{
    CaseFiles, FileReader, ProblemKey, StoredAnswers, change_error, judge_identity,
};
use super::spec::{InputSpec, SpecKey};
use crate::build::Program;
use crate::cache::Key;
use crate::exec::Worker;
use crate::judge::bounds::{self, Variable};
use crate::judge::{self, Judge, Judgement, Trial};
use crate::model::{Case, CaseOptions, Limits, Notes, Problem, Result, Validator, Verdict};

pub struct Checks<'a> {
    problem: &'a Problem,
    pub reader: FileReader<'a>,
    answers: StoredAnswers<'a>,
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
        // An input validator is asked for its verdict, and for its bounds.
        let validators = 2 * problem.validators.len() + problem.answer_validators.len();
        let files = problem.cases.len() + problem.counterexamples.len();
        let key = Key::of(&ChecksKey(engine.problem_key(problem)));
        Self {
            problem,
            reader: engine.file_reader(),
            answers: StoredAnswers::open(engine.cache(), key, files * (validators + 2)),
        }
    }

    /// The validator's objection to the case's input, if it has one.
    pub fn input(
        &self,
        built: &BuiltValidator<'_>,
        case: &Case,
        files: &CaseFiles,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        let key = self.validation_key(built, case, files, None);
        self.objection(key, files, worker, &|worker| {
            built.objection(self.problem, case, worker)
        })
    }

    /// What the validator reports of the case's input when it is given `flag`, if anything.
    pub fn bounds(
        &self,
        built: &BuiltValidator<'_>,
        flag: &str,
        case: &Case,
        worker: &mut Worker,
    ) -> Result<Option<Vec<Variable>>> {
        #[derive(Hash)]
        struct BoundsKey(Key);

        let files = self.reader.case(case);
        let validator = (built.validator, &*built.program);
        let ask = |worker: &mut Worker| bounds::report(self.problem, validator, flag, case, worker);
        let Some(validation) = self.validation_key(built, case, &files, None) else {
            return ask(worker);
        };
        let question = Key::of(&BoundsKey(validation));
        if let Some(report) = self.answers.get(&question) {
            return Ok(report);
        }
        let answer_of = |report: &Option<Vec<Variable>>| {
            let is_unchanged = self.reader.changed_file(&files).is_none();
            is_unchanged.then(|| report.clone())
        };
        self.answers
            .run(&question, worker, &ask, Option::is_some, &answer_of)
    }

    /// The spec's objection to the case's input, if it has one.
    pub fn by_spec(
        &self,
        spec: &InputSpec,
        case: &Case,
        files: &CaseFiles,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        #[derive(Hash)]
        struct SpecValidationKey<'a>(SpecKey<'a>, &'a str);

        let key_with = |input| Key::of(&SpecValidationKey(spec.key(case), input));
        let key = files.input.digest().map(key_with);
        self.objection(key, files, worker, &|_| Ok(spec.validate(case)?.err()))
    }

    /// Whether any of the validators objects to the case's input.
    pub fn rejects(
        &self,
        validators: &[BuiltValidator<'_>],
        case: &Case,
        files: &CaseFiles,
        worker: &mut Worker,
    ) -> Result<bool> {
        for built in validators {
            let key = self.validation_key(built, case, files, None);
            let accepts =
                |worker: &mut Worker| Ok(built.objection(self.problem, case, worker)?.is_none());
            if !self.whether(key, files, worker, &accepts)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The validator's objection to the case's answer, if it has one.
    pub fn answer(
        &self,
        built: &BuiltValidator<'_>,
        case: &Case,
        files: &CaseFiles,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        let Some((answer, seen)) = case.answer.as_ref().zip(files.answer.as_ref()) else {
            return Ok(None);
        };
        let given = case.options.as_deref().cloned().unwrap_or_default();
        let mut args = vec![case.input.to_string_lossy().into_owned()];
        let names = built.validator.names();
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
        let key_with = |answer| self.validation_key(built, &as_input, files, Some(answer));
        let validate = |worker: &mut Worker| built.objection(self.problem, &as_input, worker);
        self.objection(seen.digest().and_then(key_with), files, worker, &validate)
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
        self.objection(key, files, worker, &|worker| {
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
    pub fn finish(&self, used: &[&Program], notes: &mut Notes) {
        self.answers.save(used, notes);
    }

    /// Looks for an objection, unless an earlier run answered `question` with a yes.
    fn objection<T>(
        &self,
        question: Option<Key>,
        files: &CaseFiles,
        worker: &mut Worker,
        find: &dyn Fn(&mut Worker) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        if question.as_ref().and_then(|key| self.answers.get(key)) == Some(true) {
            return Ok(None);
        }
        self.ask(question, files, worker, find, Option::is_none)
    }

    /// The answer to `question`, from an earlier run or else from `ask`.
    fn whether(
        &self,
        question: Option<Key>,
        files: &CaseFiles,
        worker: &mut Worker,
        ask: &dyn Fn(&mut Worker) -> Result<bool>,
    ) -> Result<bool> {
        match question.as_ref().and_then(|key| self.answers.get(key)) {
            Some(answer) => Ok(answer),
            None => self.ask(question, files, worker, ask, |&answer| answer),
        }
    }

    /// There is no `question` if a file could not be read, and then nothing is stored.
    fn ask<T>(
        &self,
        question: Option<Key>,
        files: &CaseFiles,
        worker: &mut Worker,
        work: &dyn Fn(&mut Worker) -> Result<T>,
        is_yes: fn(&T) -> bool,
    ) -> Result<T> {
        let Some(question) = question else {
            return work(worker);
        };
        let answer_of = |outcome: &T| {
            let is_unchanged = self.reader.changed_file(files).is_none();
            is_unchanged.then(|| is_yes(outcome))
        };
        self.answers
            .run(&question, worker, work, is_yes, &answer_of)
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
        built: &BuiltValidator<'_>,
        case: &Case,
        files: &CaseFiles,
        answer: Option<&str>,
    ) -> Option<Key> {
        let problem = self.problem;
        let own_limits = problem.rules.validator_limits.as_ref();
        Some(Key::of(&ValidationKey {
            program: built.program.identity(),
            validator: built.validator,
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
