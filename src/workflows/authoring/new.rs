//! Adds a problem, with a solution from a template.

use super::changes::Written;
use super::solution;
use super::templates::{MissingTool, Template};
use crate::formats::Repository;
use crate::model::Result;

pub struct Created {
    pub written: Vec<Written>,
    /// What this machine lacks to build the new solution.
    pub missing_tool: Option<MissingTool>,
}

/// Gives `problem` its first solution. With no `language`, it takes the repository's usual one.
pub fn run(repository: &Repository, problem: &str, language: Option<&str>) -> Result<Created> {
    let template = Template::blank(repository, language)?;
    let written = solution::create(repository, problem, &template)?;
    Ok(Created {
        written,
        missing_tool: template.missing_tool,
    })
}
