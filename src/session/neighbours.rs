//! Finds the programs that are known by their names, such as a `gen.py` beside a solution.

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::Problem;

pub const GENERATOR_STEM: &str = "gen";
pub const REFERENCE_STEM: &str = "brute";

/// The sources in `folder` that have this name and the extension of a known language, in order.
pub fn sources_named(stem: &str, folder: &Path, problem: &Problem) -> Vec<PathBuf> {
    let languages = &problem.rules.toolchain.languages;
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let own_stem = path.file_stem().unwrap_or_default();
        let is_source = languages.of(&path).is_some() || path.ends_with(format!("{stem}.sh"));
        if own_stem.eq_ignore_ascii_case(stem) && is_source {
            found.push(path);
        }
    }
    found.sort();
    found
}
