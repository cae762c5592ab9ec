//! The tests that a package has for its own validator and checker.

use std::sync::Arc;

use super::description::Description;
use super::testset::group_options;
use super::xml::Element;
use crate::model::{Case, Claim, Counterexample, Result};

pub fn read(description: &Description<'_>) -> Result<Vec<Counterexample>> {
    let mut examples = Vec::new();
    for testset in description.root.all("assets/validators/validator/testset") {
        examples.extend(validator_tests(description, testset)?);
    }
    for testset in description.root.all("assets/checker/testset") {
        examples.extend(checker_tests(description, testset)?);
    }
    Ok(examples)
}

fn validator_tests(
    description: &Description<'_>,
    testset: &Element,
) -> Result<Vec<Counterexample>> {
    let mut examples = Vec::new();
    for (number, test) in (1..).zip(testset.all("tests/test")) {
        if test.attribute("verdict") != Some("invalid") {
            continue;
        }
        let options = group_options(test.attribute("testset"), test.attribute("group"));
        let case = Case {
            name: format!("validator-tests/{number:02}"),
            input: description.numbered(testset, "input-path-pattern", number)?,
            options: Some(Arc::new(options)),
            ..Case::default()
        };
        let claim = Claim::InvalidInput;
        examples.push(Counterexample { case, claim });
    }
    Ok(examples)
}

fn checker_tests(description: &Description<'_>, testset: &Element) -> Result<Vec<Counterexample>> {
    let mut examples = Vec::new();
    for (number, test) in (1..).zip(testset.all("tests/test")) {
        let output = description.numbered(testset, "output-path-pattern", number)?;
        let claim = match test.attribute("verdict") {
            Some("ok") => Claim::ValidOutput(output),
            Some("wrong-answer" | "presentation-error") => Claim::InvalidOutput(output),
            _ => continue,
        };
        let case = Case {
            name: format!("checker-tests/{number:02}"),
            input: description.numbered(testset, "input-path-pattern", number)?,
            answer: Some(description.numbered(testset, "answer-path-pattern", number)?),
            ..Case::default()
        };
        examples.push(Counterexample { case, claim });
    }
    Ok(examples)
}
