//! Shows the one test that fails in an input of many.

use std::path::Path;

use super::search::{Culprit, Search};
use super::{Explainer, Failure, Suspect, size, split, transcript};
use crate::engine::{judge_trial, run_trial};
use crate::exec::Worker;
use crate::judge::{self, Depth, Judgement, Trial};
use crate::model::units::{KIB, MIB};
use crate::model::{Excerpt, Mode, Result, Verdict};
use crate::report::failure::{Finding, IsolatedTest};
use crate::text;

const LARGEST_FILE: u64 = 8 * MIB;
/// A time-out on so little input is an endless loop. On more, the tests may just add up.
const LARGEST_HANG: u64 = 4 * KIB;
/// While such a loop is sought, the time limit is divided by this.
const HURRY: u32 = 5;
/// A test of up to this many lines is shown whole.
const SHORT_TEST: usize = 30;
const SHORT_WIDTH: usize = 100;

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
    // Each run of a loop without end takes all the time that it is given.
    let is_hang = failure.verdict == Verdict::TimeLimit;
    let mut hurried = trial;
    if is_hang {
        hurried.limits.time /= HURRY;
        hurried.allowance /= HURRY;
    }
    for tests in &split::guesses(&input) {
        let mut search = Search {
            trial: hurried,
            tests,
            answer: &answer,
            rules,
            worker,
        };
        if let Some(culprit) = search.run()? {
            // Slow tests that add up to a time-out pass alone too, with nothing carried over.
            if is_hang && culprit.passes_alone {
                return Ok(None);
            }
            search.trial = trial;
            return search.show(&culprit, explainer, suspect);
        }
    }
    Ok(None)
}

impl Search<'_> {
    /// Keeps the test as a case of its own, and runs it once more for its evidence.
    fn show(
        &mut self,
        culprit: &Culprit,
        explainer: &Explainer,
        suspect: &Suspect,
    ) -> Result<Option<Finding>> {
        let number = culprit.index + 1;
        let folder = explainer.engine.cache().new_run_folder()?;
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
        // The search may have had less time than this run.
        if culprit.breaks_down && judged.run.exit.succeeded() {
            return Ok(None);
        }
        let depth = Depth {
            everything: explainer.engine.shows_everything(),
            ..Depth::default()
        };
        let mut evidence = trial.evidence(&judged, &depth, self.worker)?;
        let lines = text::lines(&input, SHORT_WIDTH);
        if evidence.input.cut && lines.len() <= SHORT_TEST {
            evidence.input = Excerpt { lines, cut: false };
        }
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
        Ok(Some(finding(test, culprit.passes_alone, judged.judgement)))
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
