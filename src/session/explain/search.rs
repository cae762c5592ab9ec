//! Looks for the first failing test of an input, and for the evidence that it is one.
//!
//! Both where the tests begin and that there are tests at all are guesses: `3` and three lines may
//! as well be one list. So there is a culprit only once the solution's own runs bear them out.

use std::fs;
use std::ops::Range;
use std::path::Path;

use super::split::Tests;
use super::transcript::{self, Line};
use crate::engine::run_trial;
use crate::exec::Worker;
use crate::judge::Trial;
use crate::model::{Case, Comparison, Context, Result, Verdict};

/// How many tests before the failing one, and at the end, are tried alone, to see that they are tests.
const NEIGHBOURS: usize = 8;

pub struct Search<'a> {
    pub trial: Trial<'a>,
    pub tests: &'a Tests<'a>,
    pub answer: &'a [Line],
    pub rules: Comparison,
    pub worker: &'a mut Worker,
}

/// What the solution did on some of the tests.
#[derive(Clone, PartialEq)]
struct Attempt {
    /// Accepted means only that it ended well.
    ending: Verdict,
    output: Vec<Line>,
}

/// The first test that fails.
pub struct Culprit {
    pub index: usize,
    pub passes_alone: bool,
    /// Whether, alone, it crashes or breaks a limit.
    pub breaks_down: bool,
    /// Its lines of the answer, if it is known where they end.
    pub answer: Option<Range<usize>>,
}

impl Attempt {
    /// The output, if the solution ended well.
    fn finished(&self) -> &[Line] {
        match self.ending {
            Verdict::Accepted => &self.output,
            _ => &[],
        }
    }
}

impl Search<'_> {
    pub fn run(&mut self) -> Result<Option<Culprit>> {
        let count = self.tests.count();
        let whole = self.on(0..count)?;
        let Some((index, before, failed)) = self.first_failure(&whole)? else {
            return Ok(None);
        };
        // What a test prints cannot depend on the tests that come after it.
        let has_finished = failed.ending == Verdict::Accepted;
        if whole.ending == Verdict::Accepted
            && !(has_finished && whole.output.starts_with(&failed.output))
        {
            return Ok(None);
        }
        // The failure must not come from cutting the input short, nor be a matter of chance.
        if index + 1 < count {
            let uncut = self.attempt(self.tests.stopping_after(index + 1))?;
            if uncut.ending != failed.ending || !uncut.output.starts_with(&failed.output) {
                return Ok(None);
            }
        } else if self.on(0..count)? != failed {
            return Ok(None);
        }
        if has_finished && !self.begins_right(&failed.output, before) {
            return Ok(None);
        }

        let alone = self.on(index..index + 1)?;
        let end = self.end_of_answer(index, before)?;
        let expected = &self.answer[before..end.unwrap_or(self.answer.len())];
        let passes_alone = match end {
            Some(_) => self.agree(expected, alone.finished()),
            None => transcript::begins(expected, alone.finished(), &self.rules),
        };
        let is_borne_out = if passes_alone {
            // In a list of queries, too, one may be right alone. But then others are not.
            index > 0
                && self.on(index..index + 1)? == alone
                && self.pass_alone(0..index, before)?
                && self.pass_alone(index + 1..count, self.answer.len())?
        } else {
            let is_alike = !has_finished || failed.output[before..] == alone.output;
            // An earlier test that printed too little would put the blame on this one.
            let may_be_shifted = transcript::ends(expected, alone.finished(), &self.rules);
            alone.ending == failed.ending
                && is_alike
                && !may_be_shifted
                && !self.is_list_out_of_order(&whole.output)
                && self.others_stand_alone(index, before)?
        };
        Ok(is_borne_out.then_some(Culprit {
            index,
            passes_alone,
            breaks_down: alone.ending != Verdict::Accepted,
            answer: end.map(|end| before..end),
        }))
    }

    /// Bisects the number of tests. Gives the first test after which the output is no longer the
    /// start of the answer, the number of lines before that test's, and the run that ends with it.
    fn first_failure(&mut self, whole: &Attempt) -> Result<Option<(usize, usize, Attempt)>> {
        let mut failing = self.tests.count();
        let mut failed = whole.clone();
        if self.agree(self.answer, failed.finished()) {
            return Ok(None);
        }
        let mut passing = 0;
        let mut lines = 0;
        while passing + 1 < failing {
            let middle = passing.midpoint(failing);
            let attempt = self.on(0..middle)?;
            let output = attempt.finished();
            if output.len() >= middle && transcript::begins(self.answer, output, &self.rules) {
                passing = middle;
                lines = output.len();
            } else {
                failing = middle;
                failed = attempt;
            }
        }
        Ok((lines < self.answer.len()).then_some((passing, lines, failed)))
    }

    /// Where the lines of the test `index` end in the answer, given that `before` precede them.
    fn end_of_answer(&mut self, index: usize, before: usize) -> Result<Option<usize>> {
        let count = self.tests.count();
        if index + 1 == count {
            return Ok(Some(self.answer.len()));
        }
        // Every test has a line, so here none can have two.
        if self.answer.len() - before == count - index {
            return Ok(Some(before + 1));
        }
        let later = self.on(index + 1..count)?;
        let is_right = transcript::ends(&self.answer[before + 1..], later.finished(), &self.rules);
        Ok(is_right.then(|| self.answer.len() - later.output.len()))
    }

    /// Whether the tests around `index` behave as tests do: alone, each gives its part of the
    /// answer. Those before it must, since they were right. A later one may have the same bug.
    fn others_stand_alone(&mut self, index: usize, before: usize) -> Result<bool> {
        if index > 0 {
            return self.pass_alone(0..index, before);
        }
        let count = self.tests.count();
        for later in (1..count).rev().take(NEIGHBOURS) {
            let alone = self.on(later..later + 1)?;
            let end = self.answer.len() - (count - 1 - later);
            let is_placed = self.answer.len() == count || later + 1 == count;
            if is_placed && transcript::ends(&self.answer[..end], alone.finished(), &self.rules) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the last few of `tests`, whose lines of the answer end at `end`, each pass alone.
    fn pass_alone(&mut self, tests: Range<usize>, end: usize) -> Result<bool> {
        let mut answer = &self.answer[..end];
        for test in tests.rev().take(NEIGHBOURS) {
            let alone = self.on(test..test + 1)?;
            if !transcript::ends(answer, alone.finished(), &self.rules) {
                return Ok(false);
            }
            answer = &answer[..answer.len() - alone.output.len()];
        }
        Ok(true)
    }

    /// Whether the answer is just the input's own lines, in another order than the output has.
    fn is_list_out_of_order(&self, output: &[Line]) -> bool {
        let sorted = |lines: &[Line]| {
            let mut lines = lines.to_vec();
            lines.sort();
            lines
        };
        let input = transcript::lines(&self.tests.only(0..self.tests.count()));
        let answer = sorted(self.answer);
        answer == sorted(output) && answer == sorted(&input[1..])
    }

    fn begins_right(&self, output: &[Line], lines: usize) -> bool {
        let start = output.get(..lines);
        start.is_some_and(|start| self.agree(&self.answer[..lines], start))
    }

    fn agree(&self, expected: &[Line], actual: &[Line]) -> bool {
        transcript::agree(expected, actual, &self.rules)
    }

    fn on(&mut self, tests: Range<usize>) -> Result<Attempt> {
        self.attempt(self.tests.only(tests))
    }

    fn attempt(&mut self, input: Vec<u8>) -> Result<Attempt> {
        let folder = self.worker.scratch.clean_folder("tests")?;
        let case = self.store(&folder.join("part"), &input, None)?;
        let trial = Trial {
            case: &case,
            ..self.trial
        };
        let judged = run_trial(&trial, self.worker)?;
        let ending = judged.judgement.verdict;
        // How much a program that was stopped had written is a matter of chance.
        let output = match ending {
            Verdict::Accepted => transcript::lines(&judged.output.bytes()?),
            _ => Vec::new(),
        };
        Ok(Attempt { ending, output })
    }

    /// A case with the options of the failed one, in files that are named after `stem`.
    pub fn store(&self, stem: &Path, input: &[u8], answer: Option<&[Line]>) -> Result<Case> {
        let write = |extension: &str, bytes: &[u8]| {
            let path = stem.with_extension(extension);
            fs::write(&path, bytes).cannot_at("write", &path)?;
            Ok(path)
        };
        let answer = answer.map(|lines| write("out", &lines.concat()));
        Ok(Case {
            input: write("in", input)?,
            answer: answer.transpose()?,
            options: self.trial.case.options.clone(),
            ..Case::default()
        })
    }
}
