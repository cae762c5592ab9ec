//! Finds the lowest seed at which the solution fails, and shrinks that input.
//!
//! The engine's [`Jury`] runs the programs. This decides what their outcomes mean: only the
//! solution's own failure on a valid input is a finding. If the generator, the reference or the
//! checker fails, that is an error, which names the seed and quotes the input.

use std::fs;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::sources::{Sources, command_line};
use crate::build::Program;
use crate::engine::{BuildRequest, Engine, JudgedCase, Jury, Search, Shrink, Shrunk};
use crate::engine::{last_words, write_case};
use crate::exec::{Run, Worker, lock};
use crate::judge::{JudgedRun, Judgement, Output};
use crate::model::{Case, Context, Error, GeneratorCall, Limits, Problem, Result, Verdict, fail};
use crate::text;

/// The first inputs are validated to catch a wrong generator early; later ones, only if they fail.
const ALWAYS_VALIDATED: u64 = 20;
/// How much of an input is quoted in an error.
const SHOWN_LINES: usize = 6;
/// The generator's format and ranges are learnt from seeds 1 to this, or fewer for large inputs.
const SAMPLES: usize = 100;
const SAMPLE_BYTES: usize = 2 << 20;
/// A smaller input must overrun the time limit by this factor, or it would end up right at it.
const TIME_MARGIN: f64 = 1.5;

/// The programs of a stress test, built.
pub struct StressTest<'a> {
    pub jury: Jury<'a>,
    engine: &'a Engine,
    sources: &'a Sources,
    solution: Arc<Program>,
    /// The reference's name, and its program.
    reference: Option<(String, Arc<Program>)>,
}

#[derive(Clone, Copy)]
pub struct Seeds {
    pub first: u64,
    pub count: u64,
}

pub struct Searched {
    /// How many seeds were tried, up to the one that failed.
    pub runs: u64,
    /// The seed, and what it showed.
    pub found: Option<(u64, FailingInput)>,
    pub warning: Option<String>,
}

/// An input that the reference handles and the solution does not.
pub struct FailingInput {
    pub input: Vec<u8>,
    /// There is none without a reference.
    pub answer: Option<Vec<u8>>,
    pub judgement: Judgement,
    output: Vec<u8>,
    run: Run,
    reference_time: Duration,
}

/// The CPU time that each side may use.
#[derive(Clone, Copy)]
struct TimeLimits {
    reference: Duration,
    solution: Duration,
}

enum SeedOutcome {
    Passed,
    Failed(Box<FailingInput>),
    /// The generator failed, or a validator refused its input.
    NoInput(Error),
}

impl<'a> StressTest<'a> {
    pub fn build(engine: &'a Engine, problem: &'a Problem, sources: &'a Sources) -> Result<Self> {
        let calls = sources.generators.calls.iter();
        let generators: Vec<_> = calls
            .map(|call| BuildRequest::jury(problem, &call.source))
            .collect();
        let reference = sources.reference.as_ref();
        let reference = reference.map(|source| BuildRequest::reference(problem, source));
        let solution = BuildRequest::solution(problem, &sources.solution);
        let mut requests = generators.clone();
        requests.extend(reference);
        requests.push(solution);
        let jury = engine.build_jury(problem, requests)?;

        let programs = jury.programs();
        for request in generators {
            programs.require("generator", request)?;
        }
        let mut built_reference = None;
        if let Some(request) = reference {
            let name = text::path(request.source.path());
            built_reference = Some((name, programs.require("reference", request)?));
        }
        Ok(Self {
            solution: programs.require("solution", solution)?,
            reference: built_reference,
            jury,
            engine,
            sources,
        })
    }

    /// Tries the seeds on all workers. An interrupt ends the search without an error.
    pub fn search(&self, seeds: Seeds, on_run: &(dyn Fn() + Sync)) -> Result<Searched> {
        let passed = AtomicU64::new(0);
        let unusable = Mutex::new(Vec::new());
        let attempt = |run: u64, worker: &mut Worker| {
            match self.try_seed(seeds.first + run, run < ALWAYS_VALIDATED, worker)? {
                SeedOutcome::Failed(failure) => return Ok(Some(*failure)),
                SeedOutcome::Passed => _ = passed.fetch_add(1, Relaxed),
                SeedOutcome::NoInput(error) if self.sources.generators.are_borrowed => {
                    lock(&unusable).push((run, error));
                }
                SeedOutcome::NoInput(error) => return Err(error),
            }
            on_run();
            Ok(None)
        };
        let found = self.engine.search(&Search {
            attempts: seeds.count,
            attempt: &attempt,
            is_doubtful: &FailingInput::is_timeout,
        })?;
        if let Some((run, failure)) = found {
            return Ok(Searched {
                runs: run + 1,
                found: Some((seeds.first + run, failure)),
                warning: None,
            });
        }

        let runs = passed.load(Relaxed);
        let unusable = lock(&unusable);
        let mut warning = None;
        if !self.engine.interrupt().is_set()
            && let Some((_, error)) = unusable.iter().min_by_key(|(run, _)| run)
        {
            if runs == 0 {
                return Err(error.clone());
            }
            let count = text::count(unusable.len(), "seed");
            warning = Some(format!("{count} gave no valid input; {error}"));
        }
        Ok(Searched {
            runs,
            found: None,
            warning,
        })
    }

    /// Whether the first seeds all give the same input.
    pub fn ignores_seed(&self, seeds: Seeds) -> bool {
        if seeds.count < ALWAYS_VALIDATED {
            return false;
        }
        let mut worker = self.engine.pool().alone();
        let mut input = |run: u64| {
            let seed = seeds.first + run;
            self.jury.generate(&self.call(seed, seed), &mut worker).ok()
        };
        let first = input(0);
        first.is_some() && (1..ALWAYS_VALIDATED).all(|run| input(run) == first)
    }

    fn try_seed(&self, seed: u64, validates: bool, worker: &mut Worker) -> Result<SeedOutcome> {
        let call = self.call(seed, seed);
        let command = || command_line(&call, &call.arguments);
        let input = match self.jury.generate(&call, worker) {
            Ok(input) => input,
            Err(error) => {
                let advice = "--generator takes its arguments too";
                return Ok(SeedOutcome::NoInput(error.reword(|cause| {
                    format!(
                        "at seed {seed}, {cause}\nit was run as `{}`; {advice}",
                        command()
                    )
                })));
            }
        };
        let with_input = |error: Error| {
            let (command, start) = (command(), quote_start(&input));
            error.reword(|cause| {
                format!("at seed {seed}, {cause}\nthe input, from `{command}`:{start}")
            })
        };
        let case = self.write_case(&input, None, worker)?;
        let outcome = self.attempt(&input, case.clone(), self.time_limits(), worker);
        let has_passed = matches!(outcome, Ok(None));
        if (validates || !has_passed)
            && let Some(objection) = self.jury.objection(&case, worker).map_err(with_input)?
        {
            return Ok(SeedOutcome::NoInput(with_input(Error::Invalid(format!(
                "the generator's input is invalid ({objection}); fix the generator, or the validator"
            )))));
        }
        Ok(match outcome.map_err(with_input)? {
            Some(failure) => SeedOutcome::Failed(Box::new(failure)),
            None => SeedOutcome::Passed,
        })
    }

    /// There is no failure if the solution passes `case`, which holds `input`. It is an error if
    /// the reference or the checker fails.
    fn attempt(
        &self,
        input: &[u8],
        mut case: Case,
        times: TimeLimits,
        worker: &mut Worker,
    ) -> Result<Option<FailingInput>> {
        let mut reference_time = Duration::ZERO;
        if let Some((name, reference)) = &self.reference {
            let limits = Limits {
                time: times.reference,
                ..self.jury.reference_limits()
            };
            let JudgedRun { judgement, run, .. } =
                self.jury.answer(reference, &mut case, limits, worker)?;
            let message = judgement.message;
            match judgement.verdict {
                Verdict::Accepted => reference_time = run.exit.cpu,
                Verdict::JudgeError => fail!("{message}"),
                _ => fail!("the reference {name} failed: {message}{}", last_words(&run)),
            }
        }
        let judged = self.try_solution(&case, times.solution, worker)?;
        match judged.judgement.verdict {
            Verdict::Accepted => return Ok(None),
            Verdict::JudgeError => fail!("{}", judged.judgement.message),
            _ => {}
        }
        let output = judged.output.bytes()?;
        // A checker that refuses the reference too says nothing about the solution.
        if let Some((name, _)) = &self.reference
            && let Some(rejection) = self
                .jury
                .rejection_of_answer(&self.solution, &case, worker)?
        {
            let reason = rejection.message;
            fail!("the checker does not accept the output of the reference {name}: {reason}");
        }
        let answer = case
            .answer
            .map(|file| fs::read(&file).cannot_at("read", &file));
        Ok(Some(FailingInput {
            input: input.to_vec(),
            answer: answer.transpose()?,
            output,
            judgement: judged.judgement,
            run: judged.run,
            reference_time,
        }))
    }

    /// With no answer, the solution passes if it ends well.
    fn try_solution(&self, case: &Case, time: Duration, worker: &mut Worker) -> Result<JudgedRun> {
        if case.answer.is_some() {
            return self.jury.judge(&self.solution, case, time, worker);
        }
        let limits = Limits {
            time,
            ..self.jury.problem().limits
        };
        self.jury.run(&self.solution, case, limits, worker)
    }

    /// Looks for a smaller input that fails as `original` does, which came from `seed`.
    pub fn shrink(
        &self,
        seed: u64,
        original: &FailingInput,
        budget: Duration,
        on_smaller: &dyn Fn(&FailingInput),
    ) -> Shrunk<FailingInput> {
        let started = Instant::now();
        // A slow generator must leave time for the shrinking itself.
        let samples = self.samples(seed, original.input.len(), &|| {
            started.elapsed() < budget / 2
        });
        let usual = self.time_limits();
        // A candidate that hangs the reference should not use up the budget.
        let reference = usual.solution.max(original.reference_time * 4);
        let mut times = TimeLimits {
            reference: reference.min(usual.reference),
            ..usual
        };
        if original.is_timeout() {
            times.solution = usual.solution.mul_f64(TIME_MARGIN);
        }
        let attempt = |input: &[u8], worker: &mut Worker| {
            let case = self.write_case(input, None, worker)?;
            // The reference may fail on a candidate that breaks a rule which no validator knows.
            let failure = self.attempt(input, case, times, worker).unwrap_or(None);
            Ok(failure.filter(|failure| failure.is_like(original)))
        };
        let shrink = Shrink {
            input: &original.input,
            options: self.sources.options.clone(),
            samples: &samples,
            attempt: &attempt,
            should_stop: &|_| started.elapsed() >= budget,
            on_smaller,
        };
        // Time-outs count only on an otherwise idle pool.
        let mut alone = original.is_timeout().then(|| self.engine.pool().alone());
        self.jury.shrink(&shrink, alone.as_deref_mut())
    }

    /// More inputs of the generator whose turn `seed` is, which makes about `size` bytes.
    fn samples(
        &self,
        seed: u64,
        size: usize,
        has_time: &(dyn Fn() -> bool + Sync),
    ) -> Vec<Vec<u8>> {
        let count = (SAMPLE_BYTES / size.max(1)).clamp(4, SAMPLES);
        let seeds: Vec<u64> = (1..).take(count).collect();
        let inputs = self.engine.pool().map(&seeds, &|&other, worker| {
            if !has_time() {
                return None;
            }
            self.jury.generate(&self.call(seed, other), worker).ok()
        });
        let mut room = 4 * SAMPLE_BYTES.max(size);
        let mut samples = Vec::new();
        for input in inputs.into_iter().flatten() {
            if input.len() <= room {
                room -= input.len();
                samples.push(input);
            }
        }
        samples
    }

    /// Runs the solution once more, for evidence. Returns that, and whether it passed this time.
    pub fn explain(&self, name: &str, failure: &FailingInput) -> Result<(JudgedCase, bool)> {
        let worker = &mut self.engine.pool().alone();
        let mut case = self.write_case(&failure.input, failure.answer.as_deref(), worker)?;
        case.name = name.to_owned();
        let again = self
            .try_solution(&case, self.time_limits().solution, worker)
            .ok();
        let verdict = again.as_ref().map(|judged| judged.judgement.verdict);
        let judged = match again {
            Some(judged) if verdict == Some(failure.judgement.verdict) => judged,
            // After an interrupt nothing more can run, and the run that found it has to do.
            _ => JudgedRun {
                judgement: failure.judgement.clone(),
                run: failure.run.clone(),
                output: Output::Memory(failure.output.clone()),
            },
        };
        let result = self.jury.explain(&self.solution, &case, &judged, worker)?;
        Ok((result, verdict == Some(Verdict::Accepted)))
    }

    /// The call whose turn it is at the seed `turn`, with `seed` as its seed.
    fn call(&self, turn: u64, seed: u64) -> GeneratorCall {
        let call = self.sources.generators.at_turn(turn);
        call.with_seed(seed).unwrap_or_else(|| call.clone())
    }

    fn time_limits(&self) -> TimeLimits {
        TimeLimits {
            reference: self.jury.reference_limits().time,
            solution: self.jury.problem().limits.time,
        }
    }

    /// A case whose files lie in the worker's scratch folder, until the next is written.
    fn write_case(&self, input: &[u8], answer: Option<&[u8]>, worker: &Worker) -> Result<Case> {
        let stem = worker.scratch.path().join("stress");
        write_case(&stem, input, answer, self.sources.options.clone())
    }
}

impl FailingInput {
    fn is_timeout(&self) -> bool {
        self.judgement.verdict == Verdict::TimeLimit
    }

    /// The same verdict, and for a crash the same signal or exit status.
    fn is_like(&self, other: &Self) -> bool {
        let verdict = self.judgement.verdict;
        let is_other_crash =
            verdict == Verdict::RuntimeError && self.run.exit.status != other.run.exit.status;
        verdict == other.judgement.verdict && !is_other_crash
    }
}

fn quote_start(input: &[u8]) -> String {
    let lines = text::lines(&input[..input.len().min(4096)], 100);
    let mut quote = String::new();
    for line in lines.iter().take(SHOWN_LINES) {
        quote += &format!("\n  | {line}");
    }
    if lines.len() > SHOWN_LINES {
        quote += "\n  | …";
    }
    quote
}
