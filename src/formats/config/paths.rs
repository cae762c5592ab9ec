//! Makes the paths in `runner.toml`, which are from the root, independent of the current folder.

use std::path::{Path, PathBuf};

use crate::formats::Settings;
use crate::model::Language;

pub fn anchor(table: &mut Settings, root: &Path) {
    let mut paths: Vec<&mut PathBuf> = Vec::new();
    paths.extend(&mut table.checker);
    paths.extend(&mut table.interactor);
    paths.extend(&mut table.validator);
    paths.extend(&mut table.reference);
    if let Some(drivers) = &mut table.driver {
        paths.extend(drivers.as_mut_slice());
    }
    for path in paths {
        *path = root.join(&path);
    }
    for language in table.languages.tables.values_mut() {
        anchor_language(language, root);
    }
    for table in table.problems.values_mut() {
        anchor(table, root);
    }
}

fn anchor_language(language: &mut Language, root: &Path) {
    let mut paths: Vec<&mut PathBuf> = Vec::new();
    paths.extend(&mut language.template);
    paths.extend(language.sandbox_read.iter_mut().flatten());
    for path in paths {
        *path = root.join(path.strip_prefix("{root}").unwrap_or(path));
    }

    let mut programs: Vec<&mut String> = Vec::new();
    programs.extend(&mut language.tool);
    for command in language.compile.iter_mut().chain(&mut language.run) {
        programs.extend(command.0.first_mut());
    }
    for program in programs {
        // A bare name is looked up on `PATH`, and a placeholder is filled in later.
        if program.contains(std::path::is_separator) && !program.starts_with('{') {
            *program = root.join(&program).to_string_lossy().into_owned();
        }
    }
}
