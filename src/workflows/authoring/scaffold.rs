//! A new repository, and a new problem in one.

use std::path::PathBuf;

use super::changes::{Changes, Written};
use super::templates::Template;
use super::{names, workspace};
use crate::formats::{Config, Repository};
use crate::model::{Result, fail};
use crate::text;

const EXAMPLE: &str = "sum";
const EXAMPLE_CASES: [(&str, &str); 2] = [
    ("1 2\n", "3\n"),
    ("2000000000 2000000000\n", "4000000000\n"),
];

/// Adds what the repository lacks: settings, and an example if it has no problem yet.
pub fn init(repository: &Repository, language: Option<&str>) -> Result<Vec<Written>> {
    let mut changes = Changes::default();
    changes.create_if_absent(
        repository.root.join(Config::FILE),
        include_str!("templates/settings.toml"),
    );
    if !repository.problem_names()?.is_empty() {
        return changes.apply();
    }
    let example = Template::example(&repository.config.languages, language)?;
    for ((input, answer), number) in EXAMPLE_CASES.into_iter().zip(1..) {
        let case = repository
            .cases_folder(EXAMPLE)
            .join(format!("sample/{number}"));
        changes.create(case.with_extension("in"), input);
        changes.create(case.with_extension("out"), answer);
    }
    add_solution(repository, EXAMPLE, &example, changes)
}

/// Gives `problem` its first solution. It may have cases already.
pub fn new_problem(
    repository: &Repository,
    problem: &str,
    template: &Template,
) -> Result<Vec<Written>> {
    names::check_problem(problem)?;
    if let Some(solution) = repository.solution(problem)? {
        fail!(
            "{problem} has a solution already, {}; choose another name",
            solution.name
        );
    }
    add_solution(repository, problem, template, Changes::default())
}

fn add_solution(
    repository: &Repository,
    problem: &str,
    template: &Template,
    mut changes: Changes,
) -> Result<Vec<Written>> {
    let path = solution_path(repository, problem, template)?;
    changes.create(path, template.code.clone());
    changes.folder(repository.cases_folder(problem));
    if template.language != "rust" {
        return changes.apply();
    }
    workspace::add_crate(&repository.root, problem, &mut changes)?;
    changes.apply_then(|| workspace::update_lock(&repository.problem_folder(problem)))
}

fn solution_path(repository: &Repository, problem: &str, template: &Template) -> Result<PathBuf> {
    let (folder, extension) = (repository.problem_folder(problem), &template.extension);
    if extension.contains('/') {
        fail!(
            "`{}` is no extension; mend `extensions` in runner.toml",
            text::name(extension)
        );
    }
    Ok(match template.language.as_str() {
        "rust" => folder.join("src/main.rs"),
        _ if workspace::claims(&repository.root, problem) => {
            folder.with_file_name(format!("{problem}.{extension}"))
        }
        "java" => folder.join(format!("Main.{extension}")),
        _ => folder.join(format!("main.{extension}")),
    })
}
