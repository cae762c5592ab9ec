//! The folders of `submissions/`, whose names say what the programs in them should do.

use std::path::{Path, PathBuf};

use crate::fs::listing::{list, list_with_hidden};
use crate::model::Verdict::{MemoryLimit, OutputLimit, RuntimeError, TimeLimit, WrongAnswer};
use crate::model::{Bound, Expectation, Languages, Result, is_header};
use crate::text::file_name;

pub const FOLDERS: [&str; 7] = [
    "accepted",
    "partially_accepted",
    "wrong_answer",
    "time_limit_exceeded",
    "memory_limit_exceeded",
    "run_time_error",
    "rejected",
];

/// The meaning of one of [`FOLDERS`].
pub fn expectation(folder: &str) -> Option<Expectation> {
    let (verdicts, bound) = match folder {
        "accepted" => return Some(Expectation::accepted()),
        "partially_accepted" => return Some(Expectation::partial(folder)),
        "wrong_answer" => (vec![WrongAnswer], Bound::Neither),
        "time_limit_exceeded" => (vec![TimeLimit], Bound::Upper),
        "memory_limit_exceeded" => (vec![MemoryLimit], Bound::Neither),
        "run_time_error" => (vec![RuntimeError], Bound::Neither),
        "rejected" => (
            vec![
                WrongAnswer,
                TimeLimit,
                MemoryLimit,
                OutputLimit,
                RuntimeError,
            ],
            Bound::Neither,
        ),
        _ => return None,
    };
    Some(Expectation::verdict(folder, verdicts, bound))
}

/// The files and folders in `folder` that may be programs. A hidden one must show that it is.
pub fn programs_in(folder: &Path, languages: &Languages) -> Result<Vec<PathBuf>> {
    let is_source = |path: &Path| languages.of(path).is_some() || path.ends_with("Cargo.toml");
    let is_program = |path: &Path| match list(path) {
        Ok(files) if path.is_dir() => files.iter().any(|file| is_source(file)),
        _ => is_source(path),
    };
    let mut paths = list_with_hidden(folder, &is_program)?;
    paths.retain(|path| !is_prose_or_header(path));
    Ok(paths)
}

/// Whether a file among programs is plainly not one.
pub fn is_prose_or_header(path: &Path) -> bool {
    let name = file_name(path).to_lowercase();
    let is_prose = name == "readme" || name.ends_with(".md") || name.ends_with(".txt");
    path.is_file() && (is_prose || is_header(path))
}
