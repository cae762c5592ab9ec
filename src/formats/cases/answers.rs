//! Collects a problem's set phrases, so that a program cannot pass by printing all of them.

use std::collections::BTreeSet;

use crate::compare::contains::is_fixed_answer;
use crate::fs::file;
use crate::model::{Case, Mode, Problem};

const ANSWER_BYTES: u64 = 256;
const INPUT_BYTES: u64 = 1 << 16;
const MOST_ANSWERS: usize = 100;

/// Call it before any filter, so that a verdict does not depend on which cases are run.
pub fn note_fixed_answers(problem: &mut Problem) {
    if problem.check.comparison.mode == Mode::Contains {
        let answers: BTreeSet<String> = problem.cases.iter().filter_map(fixed_answer).collect();
        problem.fixed_answers = answers.into_iter().take(MOST_ANSWERS).collect();
    }
}

/// A file that cannot be read is reported when its case is judged.
fn fixed_answer(case: &Case) -> Option<String> {
    let answer = file::read_text(case.answer.as_ref()?, ANSWER_BYTES).ok()?;
    let input = file::read_text(&case.input, INPUT_BYTES).unwrap_or_default();
    is_fixed_answer(answer.as_bytes(), input.as_bytes()).then(|| answer.trim().to_owned())
}
