//! Proves that a survivor is wrong, with an input on which it fails, and shrinks that input.
//!
//! A false alarm is the worst that an audit can do, so whatever is in doubt proves nothing. The
//! search itself is quick and may be mistaken. [`Prover::confirm`] then checks every part of the
//! claim afresh, and it alone makes a [`Gap`].

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::auditor::{Auditor, MutantFindings};
use super::catching::Catcher;
use super::inputs::{InputOrigin, NewCase, NewInputs, SMALL};
use super::report::Fate;
use crate::build::Program;
use crate::cache::Key;
use crate::engine::{Shrink, ShrinkEnding};
use crate::exec::Worker;
use crate::fs::save;
use crate::inputs::{Proposal, tidy};
use crate::model::{Case, Context, Result, Verdict};
use crate::{judge, text};

/// How often the solution must pass, and the mutant fail, before that is believed.
const REPEATS: usize = 3;
/// A time-out proves a gap only if the mutant needs this many times the limit.
const TIME_MARGIN: f64 = 1.5;
/// This replaces [`TIME_MARGIN`] if the time limit is derived, since the real limit may come from a
/// much slower solution than the mutated one.
const DERIVED_MARGIN: f64 = 5.0;
/// How many smaller inputs are tried. It is a count, so that the result is the same on any machine.
const SHRINKING_STEPS: usize = 120;
/// Fewer are tried if the input is large or the mutant hangs on it, since each try is then slow.
const COSTLY_SHRINKING_STEPS: usize = 30;
/// From how many of the cases the shrinker learns the format.
const SAMPLES: usize = 20;

pub struct Prover<'a> {
    pub auditor: &'a Auditor<'a>,
    pub catcher: &'a Catcher<'a>,
    /// Gaps are shrunk only if this is true, since only a validator can vouch for a smaller input.
    pub trusts_validators: bool,
}

/// A valid input on which a surviving mutant fails.
#[derive(Clone, Serialize, Deserialize)]
pub struct Gap {
    pub verdict: Verdict,
    pub message: String,
    pub origin: InputOrigin,
    /// The folder in the cache that holds the files named below.
    pub folder: PathBuf,
    /// The mutated file, in that folder.
    pub mutant_file: PathBuf,
    is_shrunk: bool,
}

/// Another accepted solution, and a new input that it answers differently.
#[derive(Clone, Serialize, Deserialize)]
pub struct Disagreement {
    pub solution: String,
    pub input: PathBuf,
}

/// What to do with a mutant that seems to hang, which only the whole time limit can prove.
#[derive(Clone, Copy, Hash, PartialEq)]
pub enum OnHang {
    /// Leave it until the quick work is done.
    PutOff,
    Wait,
}

/// What the memo keeps of one step for one mutant: a round of inputs, or the shrinking of its gap.
#[derive(Default, Serialize, Deserialize)]
struct Attempt {
    outcome: Outcome,
    disagreements: Vec<Disagreement>,
}

/// What a step has shown about the mutant itself.
#[derive(Default, Serialize, Deserialize)]
enum Outcome {
    #[default]
    NothingProved,
    PutOff,
    Proved(Gap),
    /// It fails a new input, but also this case, which it had passed by luck.
    CaughtAfterAll(usize),
}

#[derive(Hash)]
struct RoundKey {
    mutant: usize,
    round: usize,
    on_hang: OnHang,
}

/// This marks an input that proved nothing, in a round that is not finished.
#[derive(Hash)]
struct InputKey {
    mutant: usize,
    round: usize,
    input: usize,
}

#[derive(Hash)]
struct ShrinkingKey<'a> {
    mutant: usize,
    gap: &'a Path,
}

#[derive(Hash)]
struct GapKey<'a> {
    input: &'a [u8],
    answer: &'a [u8],
    code: &'a [u8],
}

impl Prover<'_> {
    /// Runs the survivors that have passed the earlier rounds of new inputs on one more.
    pub fn search(
        &self,
        mutants: &mut [MutantFindings],
        inputs: &mut NewInputs<'_>,
        round: usize,
        on_hang: OnHang,
    ) -> Result<()> {
        let key = |mutant| {
            Key::of(&RoundKey {
                mutant,
                round,
                on_hang,
            })
        };
        let mut survivors = Vec::new();
        for mutant in mutants {
            if mutant.fate() == Fate::Unproved && mutant.rounds_passed == round {
                match self.recall(&key(mutant.index)) {
                    Some(attempt) => attempt.apply_to(mutant),
                    None => survivors.push(mutant),
                }
            }
        }
        // Making the inputs is slow, so that waits until a mutant has yet to meet them.
        if survivors.is_empty() {
            return Ok(());
        }
        let cases = inputs.round(round)?;
        self.auditor.update_each(survivors, &|mutant, worker| {
            let attempt = self.try_round(mutant.index, round, cases, on_hang, worker)?;
            self.auditor.memo.put(&key(mutant.index), &attempt);
            attempt.apply_to(mutant);
            Ok(())
        })
    }

    /// Reads the result of a step from the memo. A gap whose files have been evicted from the cache
    /// counts as unknown, so that it is found again.
    fn recall(&self, step: &Key) -> Option<Attempt> {
        let attempt: Attempt = self.auditor.memo.get(step)?;
        match &attempt.outcome {
            Outcome::Proved(gap) if !gap.has_files() => None,
            _ => Some(attempt),
        }
    }

    fn try_round(
        &self,
        mutant: usize,
        round: usize,
        cases: &[Option<NewCase>],
        on_hang: OnHang,
        worker: &mut Worker,
    ) -> Result<Attempt> {
        let memo = self.auditor.memo;
        let key = |input| {
            Key::of(&InputKey {
                mutant,
                round,
                input,
            })
        };
        let mut disagreements = Vec::new();
        let mut outcome = Outcome::NothingProved;
        for (input, new) in cases.iter().enumerate() {
            let Some(new) = new
                .as_ref()
                .filter(|_| memo.get::<()>(&key(input)).is_none())
            else {
                continue;
            };
            let known = disagreements.len();
            outcome = self.try_input(mutant, new, on_hang, &mut disagreements, worker)?;
            if !matches!(outcome, Outcome::NothingProved) {
                break;
            }
            if disagreements.len() == known {
                memo.put(&key(input), &());
            }
        }
        if !matches!(outcome, Outcome::PutOff) {
            (0..cases.len()).for_each(|input| memo.forget(&key(input)));
        }
        Ok(Attempt {
            outcome,
            disagreements,
        })
    }

    fn try_input(
        &self,
        mutant: usize,
        new: &NewCase,
        on_hang: OnHang,
        disagreements: &mut Vec<Disagreement>,
        worker: &mut Worker,
    ) -> Result<Outcome> {
        let verdict = self.quick_verdict(mutant, new, worker)?;
        if !is_proof(verdict) {
            return Ok(Outcome::NothingProved);
        }
        if verdict == Verdict::TimeLimit && on_hang == OnHang::PutOff {
            return Ok(Outcome::PutOff);
        }
        let Some(gap) = self.confirm(mutant, new, disagreements, worker)? else {
            return Ok(Outcome::NothingProved);
        };
        Ok(match self.catcher.recheck(mutant, worker)? {
            Some(case) => Outcome::CaughtAfterAll(case),
            None => Outcome::Proved(gap),
        })
    }

    fn quick_verdict(&self, mutant: usize, new: &NewCase, worker: &mut Worker) -> Result<Verdict> {
        self.catcher
            .quick_verdict(mutant, &new.case, new.baseline, worker)
    }

    /// Checks every part of the claim afresh, under the problem's own check and limits.
    fn confirm(
        &self,
        mutant: usize,
        new: &NewCase,
        disagreements: &mut Vec<Disagreement>,
        worker: &mut Worker,
    ) -> Result<Option<Gap>> {
        let auditor = self.auditor;
        let case = &new.case;
        if !auditor.jury.accepts(case, worker)? {
            return Ok(None);
        }
        let original = auditor.original(worker)?;
        for _ in 0..REPEATS {
            if self.verdict(original, case, worker)? != Verdict::Accepted {
                return Ok(None);
            }
        }
        let program = auditor.built_mutant(mutant, worker)?;
        let judged = auditor
            .jury
            .judge(program, case, self.proving_time(), worker)?;
        let verdict = judged.judgement.verdict;
        if !is_proof(verdict) {
            return Ok(None);
        }
        let mut output = Vec::new();
        // A mutant that was stopped has been seen to be slow twice, and may have printed for ever.
        if !matches!(verdict, Verdict::TimeLimit | Verdict::OutputLimit) {
            output = judged.output.bytes()?;
            for _ in 1..REPEATS {
                if self.verdict(program, case, worker)? != verdict {
                    return Ok(None);
                }
            }
        }
        if let Some(disagreement) = self.disagreement(case, worker)? {
            disagreements.push(disagreement);
            return Ok(None);
        }

        let mut message = judged.judgement.message;
        if verdict == Verdict::TimeLimit {
            message = "it does not end in time".to_owned();
        }
        let changed = auditor.solution.mutated(mutant);
        let name = changed.path.file_name().unwrap_or_default();
        let folder = self.keep(case, &changed.contents)?;
        let mutant_file = folder.join("mutant").join(name);
        save::replace(&folder.join(Gap::OUTPUT), &output)?;
        save::replace(&mutant_file, &changed.contents)?;
        Ok(Some(Gap {
            verdict,
            message,
            origin: new.origin.clone(),
            folder,
            mutant_file,
            is_shrunk: false,
        }))
    }

    /// If another accepted solution has a different answer, the mutant may be the one that is right.
    fn disagreement(&self, case: &Case, worker: &mut Worker) -> Result<Option<Disagreement>> {
        let auditor = self.auditor;
        let own_case = &auditor.problem.cases[auditor.smallest_case()];
        for (source, program) in &auditor.programs.other_accepted {
            if self.verdict(program, case, worker)? == Verdict::WrongAnswer
                && self.verdict(program, own_case, worker)? == Verdict::Accepted
            {
                return Ok(Some(Disagreement {
                    solution: text::path(source.path()),
                    input: self.keep(case, b"")?.join(Gap::INPUT),
                }));
            }
        }
        Ok(None)
    }

    fn verdict(&self, program: &Program, case: &Case, worker: &mut Worker) -> Result<Verdict> {
        let time = self.catcher.time_limit;
        let judged = self.auditor.jury.judge(program, case, time, worker)?;
        Ok(judged.judgement.verdict)
    }

    /// The time after which a mutant is surely too slow.
    fn proving_time(&self) -> Duration {
        let is_derived = self.auditor.problem.timing.infer;
        let margin = if is_derived {
            DERIVED_MARGIN
        } else {
            TIME_MARGIN
        };
        self.catcher.time_limit.mul_f64(margin)
    }

    /// Copies a new case to a folder in the cache, and returns the folder. Its key includes the
    /// mutant's `code`, so that two mutants that fail on one input keep separate files.
    fn keep(&self, case: &Case, code: &[u8]) -> Result<PathBuf> {
        let input = read(&case.input)?;
        let answer = case.answer.as_deref().map(read).transpose()?;
        let answer = answer.unwrap_or_default();
        let folder = self.auditor.engine.cache().folder(&Key::of(&GapKey {
            input: &input,
            answer: &answer,
            code,
        }))?;
        save::replace(&folder.join(Gap::INPUT), &input)?;
        save::replace(&folder.join(Gap::ANSWER), &answer)?;
        Ok(folder)
    }

    /// Shrinks the inputs of the first `count` gaps.
    pub fn shrink_gaps(&self, mutants: &mut [MutantFindings], count: usize) -> Result<()> {
        if !self.trusts_validators {
            return Ok(());
        }
        let proved = mutants.iter_mut().filter(|one| one.fate() == Fate::Gap);
        let mut proved: Vec<&mut MutantFindings> = proved.take(count).collect();
        proved.retain(|mutant| mutant.gap.as_ref().is_some_and(|gap| !gap.is_shrunk));
        self.auditor.update_each(proved, &|mutant, worker| {
            let Some(gap) = &mutant.gap else {
                return Ok(());
            };
            let key = Key::of(&ShrinkingKey {
                mutant: mutant.index,
                gap: &gap.folder,
            });
            let attempt = match self.recall(&key) {
                Some(attempt) => attempt,
                None => self.shrink(mutant.index, gap, worker)?,
            };
            self.auditor.memo.put(&key, &attempt);
            attempt.apply_to(mutant);
            Ok(())
        })
    }

    /// The outcome is the gap with a smaller input, if one is confirmed, and else with its own.
    fn shrink(&self, mutant: usize, gap: &Gap, worker: &mut Worker) -> Result<Attempt> {
        let mut disagreements = Vec::new();
        let mut smaller = None;
        if let Some(input) = self.smallest_failing(mutant, gap, worker)?
            && let Some(new) = self.candidate(&input, gap, worker)?
        {
            smaller = self.confirm(mutant, &new, &mut disagreements, worker)?;
        }
        let mut gap = smaller.unwrap_or_else(|| gap.clone());
        gap.is_shrunk = true;
        Ok(Attempt {
            outcome: Outcome::Proved(gap),
            disagreements,
        })
    }

    /// Searches for a smaller valid input on which the mutant gets the same verdict.
    fn smallest_failing(
        &self,
        mutant: usize,
        gap: &Gap,
        worker: &mut Worker,
    ) -> Result<Option<Vec<u8>>> {
        let auditor = self.auditor;
        let problem = auditor.problem;
        let input = read(&gap.folder.join(Gap::INPUT))?;
        let cases = auditor.cases.iter().copied();
        let mut samples = Vec::new();
        for case in cases
            .filter(|&case| auditor.size_of(case) <= SMALL)
            .take(SAMPLES)
        {
            samples.push(judge::read(&problem.cases[case].input, problem.normalize)?);
        }
        let is_costly = gap.verdict == Verdict::TimeLimit || input.len() as u64 > SMALL;
        let steps = if is_costly {
            COSTLY_SHRINKING_STEPS
        } else {
            SHRINKING_STEPS
        };

        let attempt = |input: &[u8], worker: &mut Worker| {
            let Some(new) = self.candidate(input, gap, worker)? else {
                return Ok(None);
            };
            let fails_alike = self.quick_verdict(mutant, &new, worker)? == gap.verdict;
            Ok(fails_alike.then(|| input.to_vec()))
        };
        let options = auditor.options_of(gap.origin.like_case);
        samples.push(input.clone());
        let samples: Vec<Vec<u8>> = samples.iter().map(|sample| tidy(sample)).collect();
        let proposed = || Proposal::of(&samples)?.format().map(Arc::new);
        let Some(format) = auditor.jury.format(options.clone())?.or_else(proposed) else {
            return Ok(None);
        };
        let shrink = Shrink {
            input: &input,
            options,
            format: &format,
            attempt: &attempt,
            should_stop: &|tried| tried >= steps,
            on_smaller: &|_| {},
        };
        let shrunk = auditor.jury.shrink(&shrink, Some(worker));
        match shrunk.ending {
            ShrinkEnding::Aborted(error) => Err(error),
            _ => Ok(shrunk.smallest),
        }
    }

    /// A smaller input as a case in the worker's folder.
    fn candidate(&self, input: &[u8], gap: &Gap, worker: &mut Worker) -> Result<Option<NewCase>> {
        let stem = worker.scratch.path().join("smaller");
        NewCase::write(self.catcher, input, &gap.origin, &stem, worker)
    }
}

impl Attempt {
    fn apply_to(self, mutant: &mut MutantFindings) {
        mutant.disagreements.extend(self.disagreements);
        match self.outcome {
            Outcome::NothingProved => mutant.rounds_passed += 1,
            Outcome::PutOff => {}
            Outcome::Proved(gap) => mutant.gap = Some(gap),
            Outcome::CaughtAfterAll(case) => mutant.results.record_failure(case),
        }
    }
}

impl Gap {
    pub const INPUT: &str = "gap.in";
    pub const ANSWER: &str = "gap.ans";
    pub const OUTPUT: &str = "mutant.out";

    fn has_files(&self) -> bool {
        let files = [Self::INPUT, Self::ANSWER, Self::OUTPUT];
        files.iter().all(|name| self.folder.join(name).is_file()) && self.mutant_file.is_file()
    }
}

/// A checker that breaks down, or finds the output better than the answer, has not rejected it.
fn is_proof(verdict: Verdict) -> bool {
    verdict.is_failure() && verdict != Verdict::JudgeError
}

fn read(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).cannot_at("read", file)
}
