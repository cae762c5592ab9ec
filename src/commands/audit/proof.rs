//! Proves that a survivor is wrong, with an input on which it fails, and shrinks that input.
//!
//! A false alarm is the worst that an audit can do, so whatever is in doubt proves nothing. The
//! search itself is quick and may be mistaken. [`Prover::confirm`] then checks every part of the
//! claim afresh, and it alone makes a [`Gap`].

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::auditor::{Auditor, Suspect};
use super::catching::{Catcher, Wrong};
use super::inputs::{InputOrigin, NewCase, NewInputs, SMALL};
use super::report::{Disagreement, Fate};
use super::rules::InputRules;
use super::steps::Step;
use crate::build::Program;
use crate::cache::Key;
use crate::engine::{Shrink, ShrinkEnding};
use crate::exec::{Worker, lock};
use crate::fs::save;
use crate::model::{Case, Context, Result, Verdict};
use crate::text;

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

pub struct Prover<'a> {
    pub auditor: &'a Auditor<'a>,
    pub catcher: &'a Catcher<'a>,
    pub rules: &'a InputRules<'a>,
    pub disagreements: Mutex<Vec<Disagreement>>,
}

/// A valid input on which a survivor fails.
#[derive(Clone, Serialize, Deserialize)]
pub struct Gap {
    pub verdict: Verdict,
    pub message: String,
    pub origin: InputOrigin,
    /// The folder in the cache that holds the files named below.
    pub folder: PathBuf,
    /// The mutated file, in that folder, or else the submission's own source.
    pub mutant_file: PathBuf,
    is_shrunk: bool,
}

/// What to do with a mutant that seems to hang, which only the whole time limit can prove.
#[derive(Clone, Copy, Hash, PartialEq)]
pub enum OnHang {
    /// Leave it until the quick work is done.
    PutOff,
    Wait,
}

/// What a step has shown about a survivor: a round of inputs, or the shrinking of its gap.
#[derive(Serialize, Deserialize)]
enum Outcome {
    NothingProved,
    PutOff,
    Proved(Gap),
    /// It fails a new input, but also this case, which it had passed by luck.
    CaughtAfterAll(usize),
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
        mutants: &mut [Suspect],
        inputs: &mut NewInputs<'_>,
        round: usize,
        on_hang: OnHang,
    ) -> Result<()> {
        let key = |wrong: &Wrong| Step::Round(wrong, round, on_hang).key();
        let mut survivors = Vec::new();
        for mutant in mutants {
            let is_due = mutant.fate() == Fate::Unproved && mutant.rounds_passed == round;
            if is_due && mutant.wrong.must_fail() {
                match self.recall(&key(&mutant.wrong)) {
                    Some(outcome) => outcome.apply_to(mutant),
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
            let outcome = self.try_round(&mutant.wrong, round, cases, on_hang, worker)?;
            self.auditor.memo.put(&key(&mutant.wrong), &outcome);
            outcome.apply_to(mutant);
            Ok(())
        })
    }

    /// Reads the result of a step from the memo. A gap whose files have been evicted from the cache
    /// counts as unknown, so that it is found again.
    fn recall(&self, step: &Key) -> Option<Outcome> {
        let outcome = self.auditor.memo.get(step);
        outcome.filter(|it| !matches!(it, Outcome::Proved(gap) if !gap.has_files()))
    }

    fn try_round(
        &self,
        wrong: &Wrong,
        round: usize,
        cases: &[Option<NewCase>],
        on_hang: OnHang,
        worker: &mut Worker,
    ) -> Result<Outcome> {
        let memo = self.auditor.memo;
        let key = |input| Step::Input(wrong, round, input).key();
        let mut outcome = Outcome::NothingProved;
        for (input, new) in cases.iter().enumerate() {
            if let (Some(new), None) = (new, memo.get::<()>(&key(input))) {
                outcome = self.try_input(wrong, new, on_hang, worker)?;
            }
            if !matches!(outcome, Outcome::NothingProved) {
                break;
            }
            memo.put(&key(input), &());
        }
        if !matches!(outcome, Outcome::PutOff) {
            (0..cases.len()).for_each(|input| memo.forget(&key(input)));
        }
        Ok(outcome)
    }

    fn try_input(
        &self,
        wrong: &Wrong,
        new: &NewCase,
        on_hang: OnHang,
        worker: &mut Worker,
    ) -> Result<Outcome> {
        let program = self.auditor.program_of(wrong, worker)?;
        let verdict = self.catcher.quick_run(program, new, worker)?;
        if !is_proof(verdict) || !wrong.may_fail_with(verdict) {
            return Ok(Outcome::NothingProved);
        }
        if verdict == Verdict::TimeLimit && on_hang == OnHang::PutOff {
            return Ok(Outcome::PutOff);
        }
        let Some(gap) = self.confirm(wrong, new, worker)? else {
            return Ok(Outcome::NothingProved);
        };
        Ok(match self.catcher.recheck(wrong, worker)? {
            Some(case) => Outcome::CaughtAfterAll(case),
            None => Outcome::Proved(gap),
        })
    }

    /// Checks every part of the claim afresh, under the problem's own check and limits.
    fn confirm(&self, wrong: &Wrong, new: &NewCase, worker: &mut Worker) -> Result<Option<Gap>> {
        let auditor = self.auditor;
        let case = &new.case;
        if !self.is_sound(case, worker)? {
            return Ok(None);
        }
        let program = auditor.program_of(wrong, worker)?;
        let judged = auditor
            .jury
            .judge(program, case, self.proving_time(program), worker)?;
        let verdict = judged.judgement.verdict;
        if !is_proof(verdict) || !wrong.may_fail_with(verdict) {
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
        if self.is_disputed(case, worker)? {
            return Ok(None);
        }

        let mut message = judged.judgement.message;
        if verdict == Verdict::TimeLimit {
            message = "it does not end in time".to_owned();
        }
        let (folder, mutant_file) = match wrong {
            Wrong::Mutant(index) => {
                let changed = auditor.solution.mutated(*index);
                let name = changed.path.file_name().unwrap_or_default();
                let folder = self.keep(case, &changed.contents)?;
                let file = folder.join("mutant").join(name);
                save::replace(&file, &changed.contents)?;
                (folder, file)
            }
            Wrong::Submission(own) => (self.keep(case, own.name.as_bytes())?, own.path.clone()),
        };
        save::replace(&folder.join(Gap::OUTPUT), &output)?;
        Ok(Some(Gap {
            verdict,
            message,
            origin: new.origin.clone(),
            folder,
            mutant_file,
            is_shrunk: false,
        }))
    }

    /// Whether a new case is valid, and the solution passes it time after time.
    pub fn is_sound(&self, case: &Case, worker: &mut Worker) -> Result<bool> {
        if !self.auditor.jury.accepts(case, worker)? {
            return Ok(false);
        }
        let original = self.auditor.original(worker)?;
        for _ in 0..REPEATS {
            if self.verdict(original, case, worker)? != Verdict::Accepted {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Runs the other accepted solutions on a round of new inputs, since the mutated one may be
    /// wrong where no mutant differs from it.
    pub fn compare_accepted(&self, inputs: &mut NewInputs<'_>, round: usize) -> Result<()> {
        let auditor = self.auditor;
        let others = &auditor.programs.other_accepted;
        let key = Step::Comparison(round).key();
        if others.is_empty() || auditor.memo.get::<()>(&key).is_some() {
            return Ok(());
        }
        let cases = inputs.round(round)?;
        auditor.map(others, &|(_, program), worker| {
            for new in cases.iter().flatten() {
                let case = &new.case;
                let verdict = self.catcher.quick_run(program, new, worker)?;
                let differs = verdict == Verdict::WrongAnswer && self.is_sound(case, worker)?;
                // A slow one may be a brute force, and the inputs only get larger.
                if verdict == Verdict::TimeLimit || (differs && self.is_disputed(case, worker)?) {
                    break;
                }
            }
            Ok(())
        })?;
        auditor.memo.put(&key, &());
        Ok(())
    }

    /// Whether another accepted solution has a different answer, so that it is not known which one
    /// is right. The smallest such input of each is kept for the report.
    pub fn is_disputed(&self, case: &Case, worker: &mut Worker) -> Result<bool> {
        let auditor = self.auditor;
        let own_case = &auditor.problem.cases[auditor.smallest_case()];
        for (source, program) in &auditor.programs.other_accepted {
            if self.verdict(program, case, worker)? == Verdict::WrongAnswer
                && self.verdict(program, own_case, worker)? == Verdict::Accepted
            {
                let mut known = lock(&self.disagreements);
                known.push(Disagreement {
                    solution: text::path(source.path()),
                    input_bytes: read(&case.input)?.len(),
                    input: text::path(&self.keep(case, b"")?.join(Gap::INPUT)),
                });
                known.sort();
                known.dedup_by(|later, first| later.solution == first.solution);
                auditor.memo.put(&Step::Disagreements.key(), &*known);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn verdict(&self, program: &Program, case: &Case, worker: &mut Worker) -> Result<Verdict> {
        let time = self.catcher.time_limit(program);
        let judged = self.auditor.jury.judge(program, case, time, worker)?;
        Ok(judged.judgement.verdict)
    }

    /// The time after which a mutant is surely too slow.
    pub fn proving_time(&self, program: &Program) -> Duration {
        let is_derived = self.auditor.problem.timing.infer;
        let margin = if is_derived {
            DERIVED_MARGIN
        } else {
            TIME_MARGIN
        };
        self.catcher.time_limit(program).mul_f64(margin)
    }

    /// Copies a new case to a folder in the cache, and returns the folder. Its key includes the
    /// mutant's `code`, so that two mutants that fail on one input keep separate files.
    pub fn keep(&self, case: &Case, code: &[u8]) -> Result<PathBuf> {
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
    pub fn shrink_gaps(&self, mutants: &mut [Suspect], count: usize) -> Result<()> {
        let proved = mutants.iter_mut().filter(|one| one.fate() == Fate::Gap);
        let mut proved: Vec<&mut Suspect> = proved.take(count).collect();
        proved.retain(|mutant| mutant.gap.as_ref().is_some_and(|gap| !gap.is_shrunk));
        self.auditor.update_each(proved, &|mutant, worker| {
            let Some(gap) = &mutant.gap else {
                return Ok(());
            };
            let key = Step::Shrinking(&mutant.wrong, &gap.folder).key();
            let outcome = match self.recall(&key) {
                Some(outcome) => outcome,
                None => self.shrink(&mutant.wrong, gap, worker)?,
            };
            self.auditor.memo.put(&key, &outcome);
            outcome.apply_to(mutant);
            Ok(())
        })
    }

    /// The outcome is the gap with a smaller input, if one is confirmed, and else with its own.
    fn shrink(&self, wrong: &Wrong, gap: &Gap, worker: &mut Worker) -> Result<Outcome> {
        let mut smaller = None;
        if let Some(input) = self.smallest_failing(wrong, gap, worker)?
            && let Some(new) = self.candidate(&input, gap, worker)?
        {
            smaller = self.confirm(wrong, &new, worker)?;
        }
        let mut gap = smaller.unwrap_or_else(|| gap.clone());
        gap.is_shrunk = true;
        Ok(Outcome::Proved(gap))
    }

    /// Searches for a smaller valid input on which the mutant gets the same verdict.
    fn smallest_failing(
        &self,
        wrong: &Wrong,
        gap: &Gap,
        worker: &mut Worker,
    ) -> Result<Option<Vec<u8>>> {
        let auditor = self.auditor;
        let format = match (auditor.jury.spec(), gap.origin.like_case) {
            (Some(spec), Some(like)) => Some(spec.format_of(&auditor.problem.cases[like])?),
            _ => self.rules.format.clone(),
        };
        // Only a spec or a validator that is trusted can vouch for a smaller input.
        let Some(format) = format.filter(|_| self.rules.doubt.is_none()) else {
            return Ok(None);
        };
        let input = self.rules.tidied(read(&gap.folder.join(Gap::INPUT))?);
        let is_costly = gap.verdict == Verdict::TimeLimit || input.len() as u64 > SMALL;
        let steps = if is_costly {
            COSTLY_SHRINKING_STEPS
        } else {
            SHRINKING_STEPS
        };

        let program = auditor.program_of(wrong, worker)?;
        let attempt = |input: &[u8], worker: &mut Worker| {
            let Some(new) = self.candidate(input, gap, worker)? else {
                return Ok(None);
            };
            let fails_alike = self.catcher.quick_run(program, &new, worker)? == gap.verdict;
            Ok(fails_alike.then(|| input.to_vec()))
        };
        let shrink = Shrink {
            input: &input,
            options: auditor.options_of(gap.origin.like_case),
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

impl Outcome {
    fn apply_to(self, mutant: &mut Suspect) {
        match self {
            Self::NothingProved => mutant.rounds_passed += 1,
            Self::PutOff => {}
            Self::Proved(gap) => mutant.gap = Some(gap),
            Self::CaughtAfterAll(case) => mutant.results.record_failure(case),
        }
    }
}

impl Gap {
    pub const INPUT: &str = "gap.in";
    pub const ANSWER: &str = "gap.ans";
    pub const OUTPUT: &str = "mutant.out";

    fn has_files(&self) -> bool {
        let files = [Self::INPUT, Self::ANSWER, Self::OUTPUT];
        files.iter().all(|name| self.folder.join(name).is_file()) && self.mutant_file.exists()
    }
}

/// A checker that breaks down, or finds the output better than the answer, has not rejected it.
pub fn is_proof(verdict: Verdict) -> bool {
    verdict.is_failure() && verdict != Verdict::JudgeError
}

fn read(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).cannot_at("read", file)
}
