//! The step that generates, validates, answers, tries and shrinks an input.
//!
//! A [`Jury`] holds a problem's input spec and its own programs: its generators, validators,
//! reference solutions, checkers and interactor.
//!
//! Whoever needs an input that is not a stored case goes through it, so
//! generated cases, `stress` and `audit` build and start those programs in one way. A generated case
//! may be too large for memory, so it takes the operations on files, with a higher limit on output.
//!
//! | Operation | For an input in memory | For a case, whose input is a file |
//! |---|---|---|
//! | Generate | [`Jury::generate`] | [`Jury::run_generator`] |
//! | Validate | [`Jury::is_valid`] | [`Jury::objection`], [`Jury::accepts`] |
//! | Answer | | [`Jury::answer`] |
//! | Try a solution | | [`Jury::judge`], [`Jury::run`], [`Jury::explain`] |
//! | Shrink | [`Jury::shrink`] | |
//!
//! [`write_case`] leads from the first column to the second. The jury decides nothing: which seeds
//! to try, and what a failure means, is up to its caller. Most operations take the [`Worker`] to
//! run on, so the caller also chooses what runs in parallel.

use std::cell::Cell;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::programs::{BuildRequest, BuiltValidator, Programs};
use super::reuse::{Memo, judge_identity};
use super::spec::{InputSpec, SpecKey};
use super::{Engine, JudgedCase, judge_trial, run_trial};
use crate::build::Program;
use crate::cache::Key;
use crate::exec::{Exit, Input, Run, Speaker, Stop, Worker, system};
use crate::inputs::{Format, Oracle, Stopped};
use crate::judge::{self, Depth, Judge, JudgedRun, Judgement, Output, Trial, describe};
use crate::model::units::GIB;
use crate::model::{Case, CaseOptions, Context, Error, GeneratorCall, Limits, Problem, Result};
use crate::model::{Source, Validator, Verdict, fail};
use crate::text;

const GENERATOR_TIME: Duration = Duration::from_secs(30);
/// A reference may be a slow solution that is plainly right.
const REFERENCE_TIME: Duration = Duration::from_secs(60);
/// A spec is proposed from this many of a generator's inputs, or from fewer of about this size together.
const SAMPLES: usize = 100;
const SAMPLE_BYTES: usize = 2 << 20;
/// How many of its last lines on standard error are shown when a program fails.
const SHOWN_LINES: usize = 6;

/// A problem's own programs, and all that can be done with them to one input.
#[derive(Clone)]
pub struct Jury<'a> {
    pub(super) engine: &'a Engine,
    pub(super) problem: &'a Problem,
    /// One that has not been built yet is built by the first operation that needs it.
    pub(super) programs: Arc<Programs<'a>>,
    pub(super) spec: Option<Arc<InputSpec>>,
    pub(super) memo: Option<&'a Memo<'a>>,
}

/// What to shrink, and how to tell that a smaller input still fails. `T` describes such a failure.
pub struct Shrink<'a, T> {
    pub input: &'a [u8],
    /// The options that the candidates are validated with.
    pub options: Option<Arc<CaseOptions>>,
    /// The spec's, or else a proposed one. An input that does not fit it is not shrunk.
    pub format: &'a Format,
    pub attempt: TryCandidate<'a, T>,
    /// Whether to give up, now that this many candidates have been tried.
    pub should_stop: &'a dyn Fn(usize) -> bool,
    /// This is shown each failure that is the smallest so far.
    pub on_smaller: &'a dyn Fn(&T),
}

/// Tries a valid candidate, and gives its failure if it fails as the original input does.
type TryCandidate<'a, T> = &'a (dyn Fn(&[u8], &mut Worker) -> Result<Option<T>> + Sync);

pub struct Shrunk<T> {
    /// There is none if nothing smaller fails.
    pub smallest: Option<T>,
    pub tried: usize,
    pub ending: ShrinkEnding,
}

pub enum ShrinkEnding {
    Complete,
    /// By [`Shrink::should_stop`].
    GivenUp,
    /// By an interrupt, or because a candidate could not be tried.
    Aborted(Error),
}

impl Engine {
    /// Builds the problem's validators, checkers and interactor, together with the `others` that
    /// the caller needs: generators, references and solutions. It is an error if one of the
    /// problem's own cannot be used. The caller requires the others from [`Jury::programs`].
    pub fn build_jury<'a>(
        &'a self,
        problem: &'a Problem,
        others: Vec<BuildRequest<'a>>,
    ) -> Result<Jury<'a>> {
        let requests = [BuildRequest::for_judging(problem), others].concat();
        let jury = self.build_validators(problem, requests)?;
        jury.programs.judge(problem)?;
        Ok(jury)
    }

    /// As [`Self::build_jury`], for a jury that is to judge no output.
    pub fn build_validators<'a>(
        &'a self,
        problem: &'a Problem,
        others: Vec<BuildRequest<'a>>,
    ) -> Result<Jury<'a>> {
        let spec = InputSpec::of(problem)?;
        let mut requests = Vec::new();
        for validator in &problem.validators {
            requests.push(BuildRequest::jury(problem, &validator.source));
        }
        requests.extend(others);
        let programs = self.build(&requests);
        self.interrupt().check()?;
        let jury = Jury {
            engine: self,
            problem,
            programs: Arc::new(programs),
            spec,
            memo: None,
        };
        jury.validators(&mut self.pool.alone())?;
        Ok(jury)
    }
}

impl<'a> Jury<'a> {
    /// The same jury, which reports to `memo` what its programs read, and remembers there which
    /// inputs are valid.
    pub fn with_memo(&self, memo: &'a Memo<'a>) -> Self {
        Self {
            memo: Some(memo),
            ..self.clone()
        }
    }

    pub fn problem(&self) -> &'a Problem {
        self.problem
    }

    pub fn programs(&self) -> &Programs<'a> {
        &self.programs
    }

    pub fn spec(&self) -> Option<&InputSpec> {
        self.spec.as_deref()
    }

    /// This changes whenever the spec or a program does, or the way in which the problem is judged.
    pub fn identity(&self) -> Result<Key> {
        #[derive(Hash)]
        struct JuryKey<'a> {
            judge: Key,
            programs: Vec<&'a Key>,
            validators: &'a [Validator],
            spec: Option<SpecKey<'a>>,
        }
        Ok(Key::of(&JuryKey {
            judge: judge_identity(&self.programs.judge(self.problem)?),
            programs: self
                .programs
                .ready()
                .into_iter()
                .map(Program::identity)
                .collect(),
            validators: &self.problem.validators,
            spec: self.spec().map(|spec| spec.key(&Case::default())),
        }))
    }

    /// The input that `call` prints or writes. It is [`Error::Invalid`] if the generator fails.
    pub fn generate(&self, call: &GeneratorCall, worker: &mut Worker) -> Result<Vec<u8>> {
        let limits = self.for_memory(generator_limits(self.problem));
        let run_once = |worker: &mut Worker| {
            let mut printed = Vec::new();
            let (run, folder) =
                self.run_generator(&call.source, &call.arguments, &limits, &mut printed, worker)?;
            Ok((run, folder, printed))
        };
        let run_unless_stalled = |worker: &mut Worker| match run_once(worker)? {
            // It was out of time only because the runner was suspended, as by Ctrl-Z.
            (run, ..) if run.stalled && run.exit.stop == Some(Stop::Wall) => run_once(worker),
            result => Ok(result),
        };
        let (run, folder, printed) = self.observed(worker, &run_unless_stalled, |(run, ..)| {
            run.exit.succeeded()
        })?;

        let name = text::path(call.source.path());
        if !run.exit.succeeded() {
            let how = describe(&run.exit, &limits);
            fail!("the generator {name} {how}{}", last_words(&run));
        }
        let mut input = written_input(call, &folder)?.unwrap_or(printed);
        if drops_crlf(self.problem) {
            input = text::with_lf(&input);
        }
        if input.is_empty() {
            fail!(
                "the generator {name} printed nothing; it must write one input to standard output"
            );
        }
        Ok(input)
    }

    /// What `call` prints for its first seeds, from which to propose a spec. There are fewer if they
    /// are large, or once `has_time` says no. It is an error if the very first fails.
    pub fn sample_inputs(
        &self,
        call: &GeneratorCall,
        has_time: &(dyn Fn() -> bool + Sync),
    ) -> Result<Vec<Vec<u8>>> {
        let generate = |seed: u64, worker: &mut Worker| self.generate(&call.at_seed(seed), worker);
        let first = generate(1, &mut self.engine.pool().alone())?;
        let count = (SAMPLE_BYTES / first.len()).clamp(4, SAMPLES);
        let seeds: Vec<u64> = (2..).take(count - 1).collect();
        let room = AtomicUsize::new(4 * SAMPLE_BYTES.max(first.len()));
        let others = self.engine.pool().map(&seeds, &|&seed, worker| {
            let input = has_time().then(|| generate(seed, worker))?.ok()?;
            let take = |left: usize| left.checked_sub(input.len());
            room.fetch_update(Relaxed, Relaxed, take)
                .ok()
                .map(|_| input)
        });
        Ok(std::iter::once(first)
            .chain(others.into_iter().flatten())
            .collect())
    }

    /// Runs a generator once. The folder that it ran in is good until the worker's next run.
    pub(super) fn run_generator(
        &self,
        source: &Source,
        arguments: &[String],
        limits: &Limits,
        output: &mut dyn Write,
        worker: &mut Worker,
    ) -> Result<(Run, PathBuf)> {
        let program = self.program(
            "generator",
            BuildRequest::jury(self.problem, source),
            worker,
        )?;
        let spec = program.set_up(limits, &worker.scratch, "judge")?;
        let spec = spec.arguments(arguments);
        let nothing = Input::empty().cannot("store a program's input")?;
        let mut sink = |bytes: &[u8]| output.write_all(bytes).cannot("store a generated input");
        let run = worker.run(&spec, &nothing, &mut sink)?;
        Ok((run, spec.folder.into()))
    }

    /// The validators that can be run here.
    pub(super) fn validators(&self, worker: &mut Worker) -> Result<Vec<BuiltValidator<'a>>> {
        let mut built = Vec::new();
        for validator in &self.problem.validators {
            let request = BuildRequest::jury(self.problem, &validator.source);
            self.programs.build_once(self.engine, request, worker);
            if self.programs.skip_reason(self.problem, validator).is_none() {
                built.push(self.programs.validator(self.problem, validator)?);
            }
        }
        Ok(built)
    }

    /// The validators that this machine cannot run and the problem excuses, each with the reason.
    pub fn skipped_validators(&self) -> Vec<(&'a Validator, String)> {
        let mut skipped = Vec::new();
        for validator in &self.problem.validators {
            let reason = self.programs.skip_reason(self.problem, validator);
            skipped.extend(reason.map(|reason| (validator, reason)));
        }
        skipped
    }

    /// Whether the problem has a spec or a validator, and all validators in use can be run here.
    pub fn can_validate(&self) -> bool {
        let languages = &self.problem.rules.toolchain.languages;
        // A second extension, as in `format.ctd.old`, takes a file out of use.
        let is_put_aside = |(validator, _): &(&Validator, String)| {
            let file = validator.source.path();
            languages.of(file).is_none() && languages.of(&file.with_extension("")).is_some()
        };
        let skipped = self.skipped_validators();
        let has_any = self.spec.is_some() || skipped.len() < self.problem.validators.len();
        has_any && skipped.iter().all(is_put_aside)
    }

    /// What the spec, or the first validator to reject the case's input, has against it.
    pub fn objection(&self, case: &Case, worker: &mut Worker) -> Result<Option<String>> {
        let ask = |worker: &mut Worker| self.first_objection(case, worker);
        self.observed(worker, &ask, Option::is_none)
    }

    /// Whether the spec and every validator accept the case's input. One that hangs has not.
    pub fn accepts(&self, case: &Case, worker: &mut Worker) -> Result<bool> {
        let ask = |worker: &mut Worker| match self.first_objection(case, worker) {
            Ok(objection) => Ok(objection.is_none()),
            Err(Error::Invalid(_)) => Ok(false),
            Err(error) => Err(error),
        };
        self.observed(worker, &ask, |&accepts| accepts)
    }

    fn first_objection(&self, case: &Case, worker: &mut Worker) -> Result<Option<String>> {
        if let Some(spec) = self.spec()
            && let Err(objection) = spec.validate(case)?
        {
            return Ok(Some(objection));
        }
        for validator in self.validators(worker)? {
            if let Some(objection) = validator.objection(self.problem, case, worker)? {
                return Ok(Some(objection));
            }
        }
        Ok(None)
    }

    /// As [`Self::accepts`], for an input with these options.
    pub fn is_valid(
        &self,
        input: &[u8],
        options: Option<Arc<CaseOptions>>,
        worker: &mut Worker,
    ) -> Result<bool> {
        #[derive(Hash)]
        struct ValidityKey<'a>(&'a [u8], Option<&'a CaseOptions>);

        worker.interrupt.check()?;
        if self.problem.validators.is_empty() {
            let format = self.format(options)?;
            return Ok(format.is_none_or(|format| format.validate_bytes(input).is_ok()));
        }
        let mut ask = || {
            let stem = worker.scratch.path().join("candidate");
            self.accepts(&write_case(&stem, input, None, options.clone())?, worker)
        };
        match self.memo {
            Some(memo) => memo.get_or_run(&Key::of(&ValidityKey(input, options.as_deref())), ask),
            None => ask(),
        }
    }

    /// What the spec says of an input with these options, if there is a spec.
    pub fn format(&self, options: Option<Arc<CaseOptions>>) -> Result<Option<Arc<Format>>> {
        let case = Case {
            options,
            ..Case::default()
        };
        self.spec().map(|spec| spec.format_of(&case)).transpose()
    }

    /// The limits of a reference whose answer is to be held in memory.
    pub fn reference_limits(&self) -> Limits {
        self.for_memory(reference_limits(self.problem))
    }

    /// Runs `reference` on a case from [`write_case`]. If it ends well, its output becomes the
    /// case's answer.
    pub fn answer(
        &self,
        reference: &Program,
        case: &mut Case,
        limits: Limits,
        worker: &mut Worker,
    ) -> Result<JudgedRun> {
        let judged = self.run(reference, case, limits, worker)?;
        if judged.judgement.verdict == Verdict::Accepted {
            let file = case.input.with_extension("ans");
            judge::store(judged.output.open()?, &file)?;
            case.answer = Some(file);
        }
        Ok(judged)
    }

    /// Runs a program on a case that has no answer, so it is accepted if it ends well. In an
    /// interactive problem the interactor must accept it too, and the output is the interactor's.
    pub fn run(
        &self,
        program: &Program,
        case: &Case,
        limits: Limits,
        worker: &mut Worker,
    ) -> Result<JudgedRun> {
        let judge = self.judge_without_checkers(worker)?;
        let trial = trial(&judge, program, case, limits);
        match judge.interactor {
            Some(_) => self.observed_trial(judge_trial, &trial, worker),
            None => self.observed_trial(run_trial, &trial, worker),
        }
    }

    /// Judges a solution by the problem's own check, with `time` as the time limit.
    pub fn judge(
        &self,
        solution: &Program,
        case: &Case,
        time: Duration,
        worker: &mut Worker,
    ) -> Result<JudgedRun> {
        let judge = self.programs.judge(self.problem)?;
        let trial = trial(&judge, solution, case, self.limits_with(time));
        self.observed_trial(judge_trial, &trial, worker)
    }

    /// Runs an interactive case again, as [`Trial::replay`] does. `first` is how it ended before.
    pub fn replay(
        &self,
        solution: &Program,
        case: &Case,
        first: &Exit,
        worker: &mut Worker,
        listener: &mut dyn FnMut(Speaker, &[u8]),
    ) -> Result<Option<Exit>> {
        let judge = self.programs.judge(self.problem)?;
        Trial::new(&judge, solution, case).replay(first, worker, listener)
    }

    /// As [`Self::judge`], where the checkers are known to accept the case's answer. They are not
    /// run on an output that is the same.
    pub fn judge_unless_identical(
        &self,
        solution: &Program,
        case: &Case,
        time: Duration,
        worker: &mut Worker,
    ) -> Result<Verdict> {
        if has_plain_checker(self.problem) {
            let judge = self.judge_without_checkers(worker)?;
            let trial = trial(&judge, solution, case, self.limits_with(time));
            let judged = self.observed_trial(judge_trial, &trial, worker)?;
            let verdict = judged.judgement.verdict;
            let has_ended_well = matches!(verdict, Verdict::Accepted | Verdict::WrongAnswer);
            if !has_ended_well || matches!(judged.output, Output::Answer { .. }) {
                return Ok(verdict);
            }
        }
        Ok(self.judge(solution, case, time, worker)?.judgement.verdict)
    }

    /// Why the checkers do not accept the case's own answer as the output of `solution`. There is
    /// no reason if they accept it, or if there is nothing for them to check.
    pub fn rejection_of_answer(
        &self,
        solution: &Program,
        case: &Case,
        worker: &mut Worker,
    ) -> Result<Option<Judgement>> {
        let Some(answer) = case.answer.clone() else {
            return Ok(None);
        };
        self.rejection_of_file(solution, case, answer, worker)
    }

    /// As [`Self::rejection_of_answer`], for the output in any file.
    pub fn rejection_of_file(
        &self,
        solution: &Program,
        case: &Case,
        output: PathBuf,
        worker: &mut Worker,
    ) -> Result<Option<Judgement>> {
        let judge = self.programs.judge(self.problem)?;
        if judge.checkers.is_empty() || judge.interactor.is_some() {
            return Ok(None);
        }
        let judgement = Trial::new(&judge, solution, case).check_file(output, worker)?;
        Ok((judgement.verdict != Verdict::Accepted).then_some(judgement))
    }

    /// A run of `solution` under the problem's limits as a result for a report, with its evidence.
    pub fn explain(
        &self,
        solution: &Program,
        case: &Case,
        judged: &JudgedRun,
        worker: &mut Worker,
    ) -> Result<JudgedCase> {
        let judge = match case.answer {
            Some(_) => self.programs.judge(self.problem)?,
            None => self.judge_without_checkers(worker)?,
        };
        let trial = Trial::new(&judge, solution, case);
        let depth = Depth {
            conversation: !worker.interrupt.is_set(),
            ..Depth::default()
        };
        let mut result = JudgedCase::new(&trial, judged);
        result.evidence = trial.evidence(judged, &depth, worker).ok().map(Box::new);
        Ok(result)
    }

    /// Looks for the smallest valid input that still fails.
    ///
    /// The candidates are tried on `worker` one by one, or with none on the whole pool at once. The
    /// first in order that fails is taken either way, so the result is the same.
    pub fn shrink<T: Send>(
        &self,
        shrink: &Shrink<'_, T>,
        mut worker: Option<&mut Worker>,
    ) -> Shrunk<T> {
        let Shrink {
            options, attempt, ..
        } = shrink;
        let try_one = |input: &Vec<u8>, worker: &mut Worker| {
            if !self.is_valid(input, options.clone(), worker)? {
                return Ok(None);
            }
            attempt(input, worker)
        };
        let pool = self.engine.pool();
        let interrupt = self.engine.interrupt();
        let tried = Cell::new(0);
        let should_stop = || interrupt.is_set() || (shrink.should_stop)(tried.get());
        let batch = if worker.is_some() { 1 } else { pool.jobs() };

        let mut smallest = None;
        let mut error = None;
        let mut first_failing = |candidates: &[Vec<u8>]| {
            if should_stop() {
                return Err(Stopped);
            }
            let results: Vec<Result<Option<T>>> = match &mut worker {
                Some(worker) => candidates.iter().map(|one| try_one(one, worker)).collect(),
                None => pool.map(candidates, &try_one),
            };
            for (position, result) in results.into_iter().enumerate() {
                tried.set(tried.get() + 1);
                match result {
                    Ok(None) => {}
                    Ok(Some(failure)) => {
                        (shrink.on_smaller)(&failure);
                        smallest = Some(failure);
                        return Ok(Some(position));
                    }
                    Err(cause) => {
                        error = Some(cause);
                        return Err(Stopped);
                    }
                }
            }
            Ok(None)
        };
        let oracle = Oracle {
            first_failing: &mut first_failing,
            batch,
            should_stop: &should_stop,
        };
        let ending = shrink.format.shrink(shrink.input, oracle);
        let ending = match (error.or(interrupt.check().err()), ending) {
            (Some(error), _) => ShrinkEnding::Aborted(error),
            (None, Ok(())) => ShrinkEnding::Complete,
            (None, Err(Stopped)) => ShrinkEnding::GivenUp,
        };
        Shrunk {
            smallest,
            tried: tried.get(),
            ending,
        }
    }

    /// One of the jury's programs, which has to work. `role` names it in the error.
    pub(super) fn program(
        &self,
        role: &str,
        request: BuildRequest<'_>,
        worker: &mut Worker,
    ) -> Result<Arc<Program>> {
        self.programs.build_once(self.engine, request, worker);
        self.programs.require(role, request)
    }

    /// A checker needs an answer, so it has no part in the run that makes one.
    pub(super) fn judge_without_checkers(&self, worker: &mut Worker) -> Result<Judge<'a>> {
        let problem = self.problem;
        let mut interactor = None;
        if let Some(source) = &problem.check.interactor {
            let request = BuildRequest::jury(problem, source);
            interactor = Some(self.program("interactor", request, worker)?);
        }
        Ok(Judge {
            problem,
            checkers: Vec::new(),
            interactor,
        })
    }

    fn limits_with(&self, time: Duration) -> Limits {
        Limits {
            time,
            ..self.problem.limits
        }
    }

    /// A program that prints for ever must not fill the memory of every worker.
    fn for_memory(&self, limits: Limits) -> Limits {
        let problem = self.problem;
        Limits {
            output: problem.limits.output.max(problem.check.limits.output),
            ..limits
        }
    }

    fn observed_trial(
        &self,
        run: fn(&Trial<'_>, &mut Worker) -> Result<JudgedRun>,
        trial: &Trial<'_>,
        worker: &mut Worker,
    ) -> Result<JudgedRun> {
        self.observed(worker, &|worker| run(trial, worker), has_passed)
    }

    fn observed<T>(
        &self,
        worker: &mut Worker,
        work: &dyn Fn(&mut Worker) -> Result<T>,
        went_well: fn(&T) -> bool,
    ) -> Result<T> {
        let Some(memo) = self.memo else {
            return work(worker);
        };
        let (outcome, trace) = worker.observe(work, went_well)?;
        memo.note_reads(trace);
        Ok(outcome)
    }
}

/// Writes an input and its answer to `<stem>.in` and `<stem>.ans`, and makes a case of them.
pub fn write_case(
    stem: &Path,
    input: &[u8],
    answer: Option<&[u8]>,
    options: Option<Arc<CaseOptions>>,
) -> Result<Case> {
    let write = |extension: &str, contents: &[u8]| -> Result<PathBuf> {
        let path = stem.with_extension(extension);
        judge::store(contents, &path)?;
        Ok(path)
    };
    Ok(Case {
        input: write("in", input)?,
        answer: answer.map(|answer| write("ans", answer)).transpose()?,
        options,
        ..Case::default()
    })
}

/// The input, if the generator has written it to a file in `folder`.
fn written_input(call: &GeneratorCall, folder: &Path) -> Result<Option<Vec<u8>>> {
    for name in &call.input_files {
        if let Some(mut file) = system::open_regular_file(&folder.join(name)) {
            let mut input = Vec::new();
            let read = file.read_to_end(&mut input);
            read.cannot("read a generated input")?;
            return Ok(Some(input));
        }
    }
    Ok(None)
}

/// Whether each CRLF in what the problem's programs generate is the system's doing, and becomes LF.
pub(super) fn drops_crlf(problem: &Problem) -> bool {
    system::TEXT_HAS_CRLF && problem.rules.generates_lf
}

/// These limits only stop a generator that has run away.
pub(super) fn generator_limits(problem: &Problem) -> Limits {
    let least = GENERATOR_TIME.mul_f64(problem.time_factor());
    Limits {
        time: problem.check.limits.time.max(least),
        memory: problem.limits.memory.max(4 * GIB),
        output: problem.limits.output.max(2 * GIB),
    }
}

pub(super) fn reference_limits(problem: &Problem) -> Limits {
    let mut limits = generator_limits(problem);
    let least = REFERENCE_TIME.mul_f64(problem.time_factor());
    limits.time = limits.time.max(least);
    limits.time = limits.time.max(problem.limits.time * 10);
    limits
}

fn trial<'t>(
    judge: &'t Judge<'t>,
    program: &'t Program,
    case: &'t Case,
    limits: Limits,
) -> Trial<'t> {
    Trial {
        limits,
        allowance: limits.time,
        ..Trial::new(judge, program, case)
    }
}

pub(super) fn has_passed(judged: &JudgedRun) -> bool {
    judged.judgement.verdict == Verdict::Accepted
}

/// Whether there is a checker, and the output of a single run is all that it looks at.
pub fn has_plain_checker(problem: &Problem) -> bool {
    let check = &problem.check;
    !check.checkers.is_empty() && check.interactor.is_none() && check.passes == 1
}

/// The end of what a program wrote to standard error, to follow a message about its failure.
pub fn last_words(run: &Run) -> String {
    let lines = text::lines(&run.stderr.bytes(), 200);
    let last = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
    last.iter().map(|line| format!("\n  | {line}")).collect()
}
