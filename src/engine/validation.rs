//! The steps that check a problem's own data, with no submission involved.
//!
//! [`Engine::check_inputs`] has the input spec and the validators look at every case, and collects
//! what the cases reach of their bounds. It also tests the validators and checkers themselves,
//! since one that accepts anything checks nothing: they must reject the problem's counterexamples,
//! and some junk. [`Engine::find_duplicates`] finds cases with the same input.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::checks::Checks;
use super::jury::has_plain_checker;
use super::programs::{BuiltValidator, Programs};
use super::reuse::CaseFiles;
use super::{Engine, Event, GroupCoverage, InputSpec};
use crate::build::Program;
use crate::exec::system::RealPath;
use crate::exec::{Worker, lock};
use crate::fs::Digest;
use crate::inputs::Coverage;
use crate::judge::Judge;
use crate::judge::bounds::{self, Variable};
use crate::model::{Case, Claim, Context, Error, Notes, Problem, Result, Validator, Verdict};
use crate::text;

#[derive(Default)]
pub struct InputFindings {
    /// How many inputs the validators saw. It is 0 unless they gave an answer on every one.
    pub validated: usize,
    pub faults: Vec<InputFault>,
    /// What the cases reach of the spec. It is empty unless there is a spec, and all are valid.
    pub coverage: Vec<GroupCoverage>,
    /// What the validators report, each with the index of its case. They are asked only if there
    /// is no spec, and all the cases are there and valid.
    pub bounds: Vec<(usize, Variable)>,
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
    spec: Option<Arc<InputSpec>>,
    /// What each case that the spec has accepted reaches.
    coverage: Mutex<Vec<(&'a Case, Coverage)>>,
    /// These are the validators that can be run here.
    validators: Vec<BuiltValidator<'a>>,
    answer_validators: Vec<BuiltValidator<'a>>,
}

impl Engine {
    /// `programs` must hold the problem's validators, and what judging it needs.
    pub fn check_inputs<'a>(
        &self,
        problem: &'a Problem,
        programs: &Programs<'a>,
        notes: &mut Notes,
    ) -> InputFindings {
        let has_any = problem.input_spec.is_some() || !problem.validators.is_empty();
        if !has_any && !problem.rules.has_no_validator {
            notes.skipped.push(format!(
                "{} has no input validator or input.spec, so its inputs are not checked",
                problem.name
            ));
        }
        let errors_before = notes.errors.len();
        let spec = InputSpec::of(problem).unwrap_or_else(|error| {
            notes.errors.push(error.to_string());
            None
        });
        let checker = InputChecker {
            spec,
            coverage: Mutex::default(),
            problem,
            checks: Checks::new(self, problem),
            judge: programs.judge(problem),
            validators: usable(problem, &problem.validators, programs, notes),
            answer_validators: usable(problem, &problem.answer_validators, programs, notes),
        };
        let files = checker.files();
        self.notify(Event::Begin("validating", files.len()));
        let results = self.pool.map(&files, &|&(case, claim), worker| {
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
            // Beside a spec, a validator need only check what the spec cannot say.
            if !checker.has_all_validators() || checker.spec.is_some() {
                validators = &[];
            }
            let warnings = junk_warnings(
                self,
                problem,
                &checker.checks,
                validators,
                checker.judge().ok(),
            );
            notes.warnings.extend(warnings);
        }
        let is_sound = notes.errors.len() == errors_before && findings.faults.is_empty();
        let has_all_cases = !problem.is_narrowed && !problem.cases.iter().any(is_unmade);
        if is_sound && has_all_cases && checker.spec.is_none() {
            for validator in &checker.validators {
                match self.reported_bounds(&checker, validator) {
                    Ok(reported) => findings.bounds.extend(reported),
                    Err(Error::Interrupted) => {}
                    Err(error) => notes.skipped.push(format!(
                        "{}: its validator's bounds are not checked: {error}",
                        problem.name
                    )),
                }
            }
        }
        checker.checks.finish(&checker.programs(), notes);

        let is_complete = notes.errors.len() == errors_before
            && !self.interrupt.is_set()
            && !problem.cases.iter().any(is_unmade);
        if is_complete && (checker.spec.is_some() || !checker.validators.is_empty()) {
            findings.validated = problem.cases.len();
        }
        if let Some(spec) = &checker.spec
            && is_complete
            && findings.faults.is_empty()
        {
            findings.coverage = spec.coverage(&lock(&checker.coverage)).unwrap_or_default();
        }
        findings
    }

    /// Nothing, unless the validator reports on every case, since any one may reach a bound.
    fn reported_bounds(
        &self,
        checker: &InputChecker<'_>,
        built: &BuiltValidator<'_>,
    ) -> Result<Vec<(usize, Variable)>> {
        let Some(flag) = bounds::flag(built.validator, &built.program) else {
            return Ok(Vec::new());
        };
        let cases = &checker.problem.cases;
        self.notify(Event::Begin("checking bounds", cases.len()));
        let ask = |case: &Case, worker: &mut Worker| {
            worker.interrupt.check()?;
            self.notify(Event::Step { failed: false });
            checker.checks.bounds(built, flag, case, worker)
        };
        // Many validators do not pass their arguments on to their header, and one case shows that.
        let (first, others) = cases.split_at(cases.len().min(1));
        let mut reports = self.pool.map(first, &ask);
        if let [Ok(Some(_))] = reports[..] {
            reports.extend(self.pool.map(others, &ask));
        }
        let mut reported = Vec::new();
        for (index, report) in reports.into_iter().enumerate() {
            let Some(variables) = report? else {
                return Ok(Vec::new());
            };
            reported.extend(variables.into_iter().map(|variable| (index, variable)));
        }
        Ok(reported)
    }

    /// Each case that repeats an earlier one, with that one.
    pub fn find_duplicates<'a>(&self, problem: &'a Problem) -> Vec<(&'a Case, &'a Case)> {
        let snapshot = self.identify_texts(problem);
        let mut real_files = HashSet::new();
        let mut originals: HashMap<String, &Case> = HashMap::new();
        let mut repeats = Vec::new();
        for (case, files) in problem.cases.iter().zip(&snapshot.cases) {
            // An unreadable input is reported when it is judged.
            let Some(digest) = digest(case, files) else {
                continue;
            };
            let original = *originals.entry(digest).or_insert(case);
            if std::ptr::eq(original, case) {
                continue;
            }
            // Links to one file are a way to share a case, and no mistake.
            real_files.insert(original.input.real_path().unwrap_or_default());
            if real_files.insert(case.input.real_path().unwrap_or_default()) {
                repeats.push((case, original));
            }
        }
        repeats
    }
}

fn usable<'a>(
    problem: &'a Problem,
    validators: &'a [Validator],
    programs: &Programs<'a>,
    notes: &mut Notes,
) -> Vec<BuiltValidator<'a>> {
    let mut usable = Vec::new();
    for validator in validators {
        if let Some(reason) = programs.skip_reason(problem, validator) {
            notes.skipped.push(reason);
            continue;
        }
        match programs.validator(problem, validator) {
            Ok(built) => usable.push(built),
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
        let has_programs = !self.validators.is_empty() || !self.answer_validators.is_empty();
        let has_validators = has_programs || self.spec.is_some();
        let groups = |case| self.spec.as_ref().map(|it| it.spec.groups_of(case));
        let mut files = Vec::new();
        for case in cases {
            let first = case.same_as.map(|first| &cases[first]);
            let is_repeat =
                first.is_some_and(|it| it.options == case.options && groups(it) == groups(case));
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
        case: &'a Case,
        claim: Option<&Claim>,
        worker: &mut Worker,
    ) -> Result<Option<InputFault>> {
        worker.interrupt.check()?;
        let files = self.checks.reader.case(case);
        let must_be_invalid = matches!(claim, Some(Claim::InvalidInput));
        if must_be_invalid {
            let is_rejected = self.spec_objection(case, claim)?.is_some()
                || self
                    .checks
                    .rejects(&self.validators, case, &files, worker)?;
            let message = "no input validator rejects this invalid input";
            let is_fault = !is_rejected && self.has_all_validators();
            return Ok(is_fault.then(|| fault(case, &case.input, message.to_owned())));
        }
        let tests_checker = matches!(claim, Some(Claim::InvalidOutput(_) | Claim::ValidOutput(_)));
        let is_exempt = tests_checker && self.problem.rules.checker_tests_skip_validation;
        if !is_exempt && let Some(objection) = self.objection(case, claim, &files, worker)? {
            // An input that is also one of the problem's cases is reported as that.
            let is_known = |other: &Case| other.input == case.input;
            if claim.is_some() && self.problem.cases.iter().any(is_known) {
                return Ok(None);
            }
            let message = format!("invalid input: {objection}");
            return Ok(Some(fault(case, &case.input, message)));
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

    /// The spec goes first, so that a validator may take the layout for granted.
    fn objection(
        &self,
        case: &'a Case,
        claim: Option<&Claim>,
        files: &CaseFiles,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        let mut objection = self.spec_objection(case, claim)?;
        for validator in &self.validators {
            if objection.is_none() {
                objection = self.checks.input(validator, case, files, worker)?;
            }
        }
        Ok(objection)
    }

    /// This is never stored, since the same pass finds what the case covers.
    fn spec_objection(&self, case: &'a Case, claim: Option<&Claim>) -> Result<Option<String>> {
        let Some(spec) = &self.spec else {
            return Ok(None);
        };
        match spec.validate(case)? {
            Ok(coverage) if claim.is_none() => lock(&self.coverage).push((case, coverage)),
            Ok(_) => {}
            Err(objection) => return Ok(Some(objection)),
        }
        Ok(None)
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
        let has_any = self.spec.is_some() || !self.validators.is_empty();
        has_any && self.validators.len() == self.problem.validators.len()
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

/// What no problem should take for an input or an output.
pub struct Junk {
    pub description: &'static str,
    contents: &'static [u8],
}

impl Junk {
    /// Writes it in the worker's scratch folder, and returns the file.
    pub fn write(&self, worker: &Worker) -> Result<PathBuf> {
        let file = worker.scratch.clean_folder("junk")?.join("junk");
        fs::write(&file, self.contents).cannot_at("write", &file)?;
        Ok(file)
    }
}

pub const JUNK: [Junk; 3] = [
    Junk {
        description: "an empty file",
        contents: b"",
    },
    Junk {
        description: "binary junk",
        contents: b"\x07\xc3\x00\xfe\x91\x1b\xa8\x02\xff\x80\x10\xd7\x00\xe5\x7f\x9c",
    },
    Junk {
        description: "random text",
        contents: b"q7~Z{ ;k@\\ 0x`|Wd\n&^ 9$m] _T#<v 'e\"!\n%(J ,+r?*= 3}Gp>\n",
    },
];

/// A warning for the validators if they accept some junk, and one for the checkers.
fn junk_warnings(
    engine: &Engine,
    problem: &Problem,
    checks: &Checks<'_>,
    validators: &[BuiltValidator<'_>],
    judge: Option<&Judge<'_>>,
) -> Vec<String> {
    let Some(first) = problem.cases.first() else {
        return Vec::new();
    };
    let name = &problem.name;
    let mut warnings = Vec::new();
    if !validators.is_empty() {
        let accepted = accepted_junk(engine, &|input, worker| {
            let case = Case {
                name: first.name.clone(),
                input,
                options: first.options.clone(),
                ..Case::default()
            };
            let files = checks.reader.case(&case);
            Ok(!checks.rejects(validators, &case, &files, worker)?)
        });
        warnings.extend(accepted.map(|junk| {
            format!("{name}: the input validators accept {junk}; they should reject such input")
        }));
    }
    if let Some(judge) = judge.filter(|_| has_plain_checker(problem)) {
        let accepted = accepted_junk(engine, &|output, worker| {
            // An empty output, above all, may be right for some of the cases.
            for case in &problem.cases {
                if !checks.accepts(judge, case, &output, worker)? {
                    return Ok(false);
                }
            }
            Ok(true)
        });
        warnings.extend(accepted.map(|junk| {
            format!(
                "{name}: the output validator accepts {junk} on every case; it should reject such output"
            )
        }));
    }
    warnings
}

/// Says whether the file at this path is accepted.
type Accepts<'a> = &'a (dyn Fn(PathBuf, &mut Worker) -> Result<bool> + Sync);

/// The kinds of junk that are accepted, in words. A program that fails on one has not accepted it.
fn accepted_junk(engine: &Engine, accepts: Accepts<'_>) -> Option<String> {
    let answers = engine
        .pool
        .map(&JUNK, &|junk, worker| accepts(junk.write(worker)?, worker));
    let mut accepted = Vec::new();
    for (junk, answer) in JUNK.iter().zip(answers) {
        if answer == Ok(true) {
            accepted.push(junk.description);
        }
    }
    match accepted.split_last()? {
        (only, []) => Some((*only).to_owned()),
        (last, others) => Some(format!("{} and {last}", others.join(", "))),
    }
}

/// A digest of all that a solution is given.
fn digest(case: &Case, files: &CaseFiles) -> Option<String> {
    let mut digest = Digest::default();
    digest.add(files.input.digest()?);
    for argument in case.options.iter().flat_map(|options| &options.args) {
        digest.add(argument);
    }
    digest.add(files.data_digest()?);
    Some(digest.hex())
}
