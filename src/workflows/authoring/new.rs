//! Adds problems, each with a solution from a template.

use super::changes::Written;
use super::solution;
use super::templates::{MissingTool, Template};
use crate::formats::Repository;
use crate::model::{Result, fail};

/// Gives each of `problems` its first solution, and tells `report` of its files. With no
/// `language`, they take the repository's usual one. Returns what this machine lacks to build them.
pub fn run(
    repository: &Repository,
    problems: &[String],
    language: Option<&str>,
    report: impl Fn(&[Written]),
) -> Result<Option<MissingTool>> {
    let template = Template::blank(repository, language)?;
    for (index, problem) in problems.iter().enumerate() {
        solution::check_free(repository, problem)?;
        if problems[..index].contains(problem) {
            fail!("{problem} is named twice; name each problem once");
        }
    }
    for problem in problems {
        report(&solution::create(repository, problem, &template)?);
    }
    Ok(template.missing_tool)
}
