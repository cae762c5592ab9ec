//! Proves that a survivor is wrong, with an input on which it fails, and shrinks that input.
//!
//! A false alarm is the worst that an audit can do, so whatever is in doubt proves nothing.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use super::auditor::Auditor;
use super::inputs::{Draft, NewCase, NewInputs, SMALL};
use super::progress::{Gap, InputOrigin};
use super::report::Fate;
use crate::build::Program;
use crate::cache::Key;
use crate::exec::Worker;
use crate::fs::save;
use crate::inputs::{Plan, Stopped, shrink};
use crate::model::{Case, Context, Result, Verdict};
use crate::{judge, text};

/// How often the solution must pass, and the mutant fail, before that is believed.
const REPEATS: usize = 3;
/// How many smaller inputs are tried. It is a count, so that the result is the same on any machine.
const SHRINKING_STEPS: usize = 120;
/// Each smaller input costs much where it is still large, or where the mutant hangs on it.
const COSTLY_SHRINKING_STEPS: usize = 30;
/// From how many of the cases the shrinker learns the format.
const SAMPLES: usize = 20;

#[derive(Hash)]
struct GapKey<'a> {
    input: &'a [u8],
    answer: &'a [u8],
    code: &'a [u8],
}

impl Auditor<'_> {
    /// Runs the survivors `among` these mutants on a round of new inputs. Unless it `waits`, a
    /// mutant that seems to hang is put off, since only the whole time limit can prove that.
    pub fn search(
        &self,
        inputs: &mut NewInputs<'_>,
        round: usize,
        among: Range<usize>,
        waits: bool,
    ) -> Result<()> {
        let mut survivors = self.mutants_with(Fate::Unproved, among);
        survivors.retain(|&index| {
            self.update(index, |mutant| {
                mutant.next_input.0 == round && (waits || !mutant.is_put_off)
            })
        });
        if survivors.is_empty() {
            return Ok(());
        }
        let cases = inputs.round(round)?;
        self.for_each(&survivors, |&index, worker| {
            let start = self.update(index, |mutant| mutant.next_input.1);
            for (at, new) in cases.iter().enumerate().skip(start) {
                self.update(index, |mutant| mutant.next_input = (round, at));
                if let Some(new) = new
                    && self.ends_search(index, new, waits, worker)?
                {
                    return Ok(());
                }
            }
            self.update(index, |mutant| mutant.next_input = (round + 1, 0));
            Ok(())
        })?;
        Ok(())
    }

    /// Tries a survivor on one input, and returns whether it is to meet no more for now.
    fn ends_search(
        &self,
        index: usize,
        new: &NewCase,
        waits: bool,
        worker: &mut Worker,
    ) -> Result<bool> {
        let verdict = self.quick_verdict(index, new, worker)?;
        if !is_proof(verdict) {
            return Ok(false);
        }
        if verdict == Verdict::TimeLimit && !waits {
            self.update(index, |mutant| mutant.is_put_off = true);
            return Ok(true);
        }
        let Some(gap) = self.confirm(index, new, worker)? else {
            return Ok(false);
        };
        if self.survives_again(index, worker)? {
            self.update(index, |mutant| mutant.gap = Some(gap));
        }
        Ok(true)
    }

    fn quick_verdict(&self, index: usize, new: &NewCase, worker: &mut Worker) -> Result<Verdict> {
        let program = self.built_mutant(index, worker)?;
        let time = self.short_time(new.baseline);
        self.verdict(program, (&new.case, new.baseline), time, worker)
    }

    /// Checks every part of the claim afresh, under the problem's own check and limits.
    fn confirm(&self, index: usize, new: &NewCase, worker: &mut Worker) -> Result<Option<Gap>> {
        let case = &new.case;
        if !self.accepts(case, worker)? {
            return Ok(None);
        }
        let original = self.original(worker)?;
        for _ in 0..REPEATS {
            if self.plain_verdict(original, case, worker)? != Verdict::Accepted {
                return Ok(None);
            }
        }
        let program = self.built_mutant(index, worker)?;
        let judged = self.judge(program, case, self.proving_time(), worker)?;
        let verdict = judged.judgement.verdict;
        if !is_proof(verdict) {
            return Ok(None);
        }
        let mut output = Vec::new();
        // A mutant that was stopped has been seen to be slow twice, and may have printed for ever.
        if !matches!(verdict, Verdict::TimeLimit | Verdict::OutputLimit) {
            output = judged.output.bytes()?;
            for _ in 1..REPEATS {
                if self.plain_verdict(program, case, worker)? != verdict {
                    return Ok(None);
                }
            }
        }
        if !self.others_agree(new, worker)? {
            return Ok(None);
        }
        let mut message = judged.judgement.message;
        if verdict == Verdict::TimeLimit {
            message = "it does not end in time".to_owned();
        }
        let changed = self.solution.mutated(&self.solution.mutants[index]);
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
            is_shrunk: !self.trusts_validators(),
        }))
    }

    /// If another accepted solution has a different answer, the mutant may be the one that is right.
    fn others_agree(&self, new: &NewCase, worker: &mut Worker) -> Result<bool> {
        let own_case = &self.problem.cases[self.smallest_case()];
        for (source, program) in &self.programs.other_accepted {
            if self.plain_verdict(program, &new.case, worker)? == Verdict::WrongAnswer
                && self.plain_verdict(program, own_case, worker)? == Verdict::Accepted
            {
                let input = self.keep(&new.case, b"")?.join(Gap::INPUT);
                let mut progress = self.progress();
                let shown = progress.disagreements.entry(text::path(source.path()));
                let shown = shown.or_insert(input.clone());
                *shown = input.min(shown.clone());
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn plain_verdict(
        &self,
        program: &Program,
        case: &Case,
        worker: &mut Worker,
    ) -> Result<Verdict> {
        let judged = self.judge(program, case, self.time_limit(), worker)?;
        Ok(judged.judgement.verdict)
    }

    /// Copies a new case to a folder in the cache, which is its own and this `code`'s.
    fn keep(&self, case: &Case, code: &[u8]) -> Result<PathBuf> {
        let input = fs::read(&case.input).cannot_at("read", &case.input)?;
        let answer_file = case.input.with_extension("ans");
        let answer = fs::read(&answer_file).cannot_at("read", &answer_file)?;
        let cache = self.engine.cache();
        let folder = cache.folder(&Key::of(&GapKey {
            input: &input,
            answer: &answer,
            code,
        }))?;
        save::replace(&folder.join(Gap::INPUT), &input)?;
        save::replace(&folder.join(Gap::ANSWER), &answer)?;
        Ok(folder)
    }

    /// Shrinks the inputs of the first `count` gaps.
    pub fn shrink_gaps(&self, count: usize) -> Result<()> {
        let mut gaps = Vec::new();
        let proved = self.mutants_with(Fate::Gap, 0..self.solution.mutants.len());
        for index in proved.into_iter().take(count) {
            let gap = self.update(index, |mutant| mutant.gap.clone());
            gaps.extend(gap.filter(|gap| !gap.is_shrunk).map(|gap| (index, gap)));
        }
        self.for_each(&gaps, |(index, gap), worker| {
            let mut shrunk = None;
            if let Some(smallest) = self.smallest_failing(*index, gap, worker)?
                && let Some(new) = self.candidate(smallest, &gap.origin, worker)?
            {
                shrunk = self.confirm(*index, &new, worker)?;
            }
            let mut gap = shrunk.unwrap_or_else(|| gap.clone());
            gap.is_shrunk = true;
            self.update(*index, |mutant| mutant.gap = Some(gap));
            Ok(())
        })?;
        Ok(())
    }

    /// There is none if nothing smaller fails in the same way.
    fn smallest_failing(
        &self,
        index: usize,
        gap: &Gap,
        worker: &mut Worker,
    ) -> Result<Option<Vec<u8>>> {
        let file = gap.folder.join(Gap::INPUT);
        let input = fs::read(&file).cannot_at("read", &file)?;
        let mut samples = Vec::new();
        let small = self
            .cases
            .iter()
            .filter(|&&case| self.size_of(case) <= SMALL);
        for &case in small.take(SAMPLES) {
            samples.push(judge::read(
                &self.problem.cases[case].input,
                self.problem.normalize,
            )?);
        }
        let is_costly = gap.verdict == Verdict::TimeLimit || input.len() as u64 > SMALL;
        let mut steps = 0..if is_costly {
            COSTLY_SHRINKING_STEPS
        } else {
            SHRINKING_STEPS
        };

        let interrupt = self.engine.interrupt();
        let plan = Plan {
            samples: &samples,
            has_validator: true,
            batch: 1,
            should_stop: &|| interrupt.is_set(),
        };
        let mut fails = |input: &Vec<u8>| -> Result<bool> {
            match self.candidate(input.clone(), &gap.origin, worker)? {
                Some(new) => Ok(self.quick_verdict(index, &new, worker)? == gap.verdict),
                None => Ok(false),
            }
        };
        let mut smallest = Ok(None);
        // However the shrinking ends, the smallest input so far is the result.
        let _ = shrink(&input, &plan, &mut |candidates| {
            steps.next().ok_or(Stopped)?;
            match fails(&candidates[0]) {
                Ok(true) => smallest = Ok(Some(candidates[0].clone())),
                Ok(false) => return Ok(None),
                Err(error) => {
                    smallest = Err(error);
                    return Err(Stopped);
                }
            }
            Ok(Some(0))
        });
        interrupt.check()?;
        smallest
    }

    /// A smaller input as a case in the worker's folder, if it is valid.
    fn candidate(
        &self,
        input: Vec<u8>,
        origin: &InputOrigin,
        worker: &mut Worker,
    ) -> Result<Option<NewCase>> {
        if !self.is_valid(&input, origin.like_case, worker)? {
            return Ok(None);
        }
        let origin = origin.clone();
        let stem = worker.scratch.path().join("smaller");
        self.new_case(&Draft { input, origin }, &stem, worker)
    }
}

/// A checker that breaks down, or finds the output better than the answer, has not rejected it.
fn is_proof(verdict: Verdict) -> bool {
    verdict.is_failure() && verdict != Verdict::JudgeError
}
