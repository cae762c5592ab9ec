//! Finds the test that fails in an input of many, and tries it alone.
//!
//! Both where the tests begin and that there are tests at all are guesses: `3` and three lines may
//! as well be one list. So a finding is made only once the solution's own runs bear them out.

use std::fs;
use std::ops::Range;
use std::path::Path;

use super::split::{self, Tests};
use super::transcript::{self, Line};
use super::{Explainer, Failure, Suspect, size};
use crate::engine::{judge_trial, run_trial};
use crate::exec::Worker;
use crate::judge::{self, Depth, Judgement, Trial};
use crate::model::units::{KIB, MIB};
use crate::model::{Case, Comparison, Context, Mode, Result, Verdict};
use crate::report::failure::{Finding, IsolatedTest};
use crate::text;

const LARGEST_FILE: u64 = 8 * MIB;
/// A time-out on so little input is an endless loop. On more, the tests may just add up.
const LARGEST_HANG: u64 = 4 * KIB;
/// How many tests on each side of the failing one are tried alone, to see that they are tests.
const NEIGHBOURS: usize = 4;

pub fn find(explainer: &Explainer, suspect: &Suspect, worker: &mut Worker) -> Option<Finding> {
    // A checker may accept other outputs than the answer, so their lines cannot be matched.
    if !suspect.graded.problem.check.needs_answer() {
        return None;
    }
    let mut failures = suspect.failures.iter();
    failures.find_map(|failure| find_in(explainer, suspect, failure, worker).ok()?)
}

fn find_in(
    explainer: &Explainer,
    suspect: &Suspect,
    failure: &Failure,
    worker: &mut Worker,
) -> Result<Option<Finding>> {
    let judge = suspect.graded.judge();
    let trial = Trial::new(&judge, &suspect.graded.program, &failure.case);
    let largest = match failure.verdict {
        Verdict::TimeLimit => LARGEST_HANG,
        _ => LARGEST_FILE,
    };
    let Some(answer) = &failure.case.answer else {
        return Ok(None);
    };
    let rules = trial.comparison();
    if size(&failure.case.input) > largest
        || size(answer) > LARGEST_FILE
        || rules.mode == Mode::Contains
    {
        return Ok(None);
    }
    let normalize = judge.problem.normalize;
    let input = judge::read(&failure.case.input, normalize)?;
    let answer = transcript::lines(&judge::read(answer, normalize)?);
    if split::announced(&input).is_none_or(|count| count > answer.len()) {
        return Ok(None);
    }
    for tests in &split::guesses(&input) {
        let mut search = Search {
            trial,
            tests,
            answer: &answer,
            rules,
            worker,
        };
        if let Some(culprit) = search.run()? {
            return search.show(&culprit, explainer, suspect).map(Some);
        }
    }
    Ok(None)
}

struct Search<'a> {
    trial: Trial<'a>,
    tests: &'a Tests<'a>,
    answer: &'a [Line],
    rules: Comparison,
    worker: &'a mut Worker,
}

/// What the solution did on some of the tests.
#[derive(PartialEq)]
struct Attempt {
    /// Accepted means only that it ended well.
    ending: Verdict,
    output: Vec<Line>,
}

/// The first test that fails.
struct Culprit {
    index: usize,
    passes_alone: bool,
    /// Its lines of the answer, if it is known where they end.
    answer: Option<Range<usize>>,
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
    fn run(&mut self) -> Result<Option<Culprit>> {
        let count = self.tests.count();
        let Some((index, before, failed)) = self.first_failure()? else {
            return Ok(None);
        };
        // The failure must not come from cutting the input short, nor be a matter of chance.
        if index + 1 < count {
            let uncut = self.attempt(self.tests.stopping_after(index + 1))?;
            if uncut.ending != failed.ending || !uncut.output.starts_with(&failed.output) {
                return Ok(None);
            }
        } else if self.on(0..count)? != failed {
            return Ok(None);
        }
        let has_finished = failed.ending == Verdict::Accepted;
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
            index > 0 && self.on(index..index + 1)? == alone
        } else {
            let is_alike = !has_finished || failed.output[before..] == alone.output;
            // An earlier test that printed too little would put the blame on this one.
            let may_be_shifted = transcript::ends(expected, alone.finished(), &self.rules);
            alone.ending == failed.ending
                && is_alike
                && !may_be_shifted
                && self.others_stand_alone(index, before)?
        };
        Ok(is_borne_out.then_some(Culprit {
            index,
            passes_alone,
            answer: end.map(|end| before..end),
        }))
    }

    /// Bisects the number of tests. Gives the first test after which the output is no longer the
    /// start of the answer, the number of lines before that test's, and the run that ends with it.
    fn first_failure(&mut self) -> Result<Option<(usize, usize, Attempt)>> {
        let mut failing = self.tests.count();
        let mut failed = self.on(0..failing)?;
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
        let mut answer = &self.answer[..before];
        for earlier in (0..index).rev().take(NEIGHBOURS) {
            let alone = self.on(earlier..earlier + 1)?;
            if !transcript::ends(answer, alone.finished(), &self.rules) {
                return Ok(false);
            }
            answer = &answer[..answer.len() - alone.output.len()];
        }
        if index > 0 {
            return Ok(true);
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
    fn store(&self, stem: &Path, input: &[u8], answer: Option<&[Line]>) -> Result<Case> {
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

    /// Keeps the test as a case of its own, and runs it once more for its evidence.
    fn show(
        &mut self,
        culprit: &Culprit,
        explainer: &Explainer,
        suspect: &Suspect,
    ) -> Result<Finding> {
        let number = culprit.index + 1;
        let folder = explainer.engine.builder.cache.new_run_folder()?;
        let input = self.tests.only(culprit.index..number);
        let answer = culprit.answer.clone().map(|lines| &self.answer[lines]);
        let case = self.store(&folder.join(format!("test-{number}")), &input, answer)?;
        let trial = Trial {
            case: &case,
            ..self.trial
        };
        let judged = match case.answer {
            Some(_) if !culprit.passes_alone => judge_trial(&trial, self.worker)?,
            _ => run_trial(&trial, self.worker)?,
        };
        let depth = Depth {
            everything: explainer.engine.shows_everything,
            ..Depth::default()
        };
        let mut evidence = trial.evidence(&judged, &depth, self.worker)?;
        let word = |path: &Path| text::shell_word(&text::path(path));
        let source = word(suspect.graded.source.path());
        let command = &explainer.exec_command;
        evidence.rerun = Some(format!("{command} {source} {}", word(&case.input)));
        let test = IsolatedTest {
            case: suspect.title(self.trial.case),
            number,
            count: self.tests.count(),
            evidence: Box::new(evidence),
        };
        Ok(finding(test, culprit.passes_alone, judged.judgement))
    }
}

fn finding(test: IsolatedTest, passes_alone: bool, judgement: Judgement) -> Finding {
    if passes_alone {
        return Finding::PassesAlone(test);
    }
    // Without its own answer, the run could only show that the solution ended well.
    let is_unjudged = judgement.verdict == Verdict::Accepted;
    let (verdict, message) = if is_unjudged {
        let message = "the answer does not go on with this output";
        (Verdict::WrongAnswer, message.to_owned())
    } else {
        (judgement.verdict, judgement.message)
    };
    Finding::FailsAlone {
        test,
        verdict,
        message,
        hint: judgement.hint,
    }
}
