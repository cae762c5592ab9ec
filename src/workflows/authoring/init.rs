//! Starts a repository, with an example problem.

use std::path::Path;

use super::changes::{Changes, Written};
use super::solution;
use super::templates::Template;
use crate::formats::{Config, Repository};
use crate::model::Result;

const SETTINGS: &str = include_str!("templates/settings.toml");
const EXAMPLE: &str = "sum";
/// The input and the expected output of each case.
const EXAMPLE_CASES: [(&str, &str); 2] = [
    ("1 2\n", "3\n"),
    ("2000000000 2000000000\n", "4000000000\n"),
];

/// Adds what `folder` lacks: settings, and an example if it has no problem yet.
pub fn run(folder: &Path, language: Option<&str>) -> Result<Vec<Written>> {
    let repository = Repository::at(folder)?;
    let mut changes = Changes::default();
    changes.create_if_absent(repository.root.join(Config::FILE), SETTINGS);
    if !repository.problem_names()?.is_empty() {
        return changes.apply();
    }

    let example = Template::example(&repository.config.languages, language)?;
    let samples = repository.cases_folder(EXAMPLE).join("sample");
    for (number, (input, answer)) in (1..).zip(EXAMPLE_CASES) {
        changes.create(samples.join(format!("{number}.in")), input);
        changes.create(samples.join(format!("{number}.out")), answer);
    }
    solution::create_along_with(changes, &repository, EXAMPLE, &example)
}
