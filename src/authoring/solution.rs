//! Writes a problem's first solution, in the place that suits its language.

use std::path::PathBuf;

use super::changes::{Changes, Written};
use super::templates::Template;
use super::{names, workspace};
use crate::formats::Repository;
use crate::model::{Result, fail};
use crate::text;

/// Gives `problem` its first solution. It may have cases already.
pub fn create(repository: &Repository, problem: &str, template: &Template) -> Result<Vec<Written>> {
    check_free(repository, problem)?;
    create_along_with(Changes::default(), repository, problem, template)
}

/// Refuses a name that cannot be a problem's, or whose problem has a solution.
pub fn check_free(repository: &Repository, problem: &str) -> Result<()> {
    names::check_problem(problem)?;
    if let Some(solution) = repository.solution(problem)? {
        fail!(
            "{problem} has a solution already, {}; choose another name",
            solution.name
        );
    }
    Ok(())
}

/// Applies `changes` and writes the solution, or does neither.
pub fn create_along_with(
    mut changes: Changes,
    repository: &Repository,
    problem: &str,
    template: &Template,
) -> Result<Vec<Written>> {
    let path = source_path(repository, problem, template)?;
    changes.create(path, template.code.clone());
    changes.folder(repository.cases_folder(problem));
    if !template.is_crate() {
        return changes.apply();
    }
    workspace::add_crate(&repository.root, problem, &mut changes)?;
    changes.apply_then(|| workspace::update_lock(&repository.problem_folder(problem)))
}

fn source_path(repository: &Repository, problem: &str, template: &Template) -> Result<PathBuf> {
    let extension = &template.extension;
    if extension.contains('/') {
        fail!(
            "`{}` is no extension; mend `extensions` in runner.toml",
            text::name(extension)
        );
    }
    let folder = repository.problem_folder(problem);
    if template.is_crate() {
        return Ok(folder.join("src/main.rs"));
    }
    // A folder with no manifest would break the workspace, so the solution is a single file.
    if workspace::claims(&repository.root, problem) {
        return Ok(folder.with_file_name(format!("{problem}.{extension}")));
    }
    Ok(folder.join(format!("{}.{extension}", template.file_stem())))
}
