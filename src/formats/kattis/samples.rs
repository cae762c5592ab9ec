//! What 2025-09 demands of a sample: the output that the statement shows must be accepted.

use std::path::PathBuf;

use super::keys::Kind;
use super::metadata::Metadata;
use crate::model::{Case, Claim, Counterexample, Origin, Problem, is_sample};

/// Claims of each sample that its `.out`, or else its `.ans`, is a valid output.
pub fn claim_outputs(problem: &mut Problem, metadata: &Metadata) {
    if metadata.is_legacy || metadata.is(Kind::Interactive) || metadata.is(Kind::MultiPass) {
        return;
    }
    // The default validator accepts any answer as its own output.
    let checks_answers = metadata.answer_is_output && !problem.check.needs_answer();
    let files = &mut problem.generated_files;
    for case in problem.cases.iter().filter(|case| is_sample(&case.name)) {
        let has = |file: &PathBuf| file.is_file() || files.iter().any(|(made, _)| made == file);
        let mut output = Some(case.input.with_extension("out")).filter(has);
        if output.is_none() && checks_answers && !has(&case.input.with_extension("ans.statement")) {
            output = written_answer(case, files);
        }
        if let Some(output) = output {
            problem.counterexamples.push(Counterexample {
                case: case.clone(),
                claim: Claim::ValidOutput(output),
            });
        }
    }
}

/// The answer, unless a program prints it. One that is not stored yet is added to `files`.
fn written_answer(case: &Case, files: &mut Vec<(PathBuf, Origin)>) -> Option<PathBuf> {
    let answer = case.answer.clone()?;
    if let Some(recipe) = &case.recipe {
        if !matches!(recipe.answer, Origin::Text(_) | Origin::Stored(_)) {
            return None;
        }
        files.push((answer.clone(), recipe.answer.clone()));
    }
    Some(answer)
}
