//! Recognises each layout of files, and loads it as [`Problem`](crate::model::Problem) values.

pub mod archive;
pub mod cases;
pub mod class;
mod config;
pub mod contest;
pub mod export;
pub mod file;
mod filter;
mod kattis;
pub mod layout;
mod library_checker;
pub mod packages;
mod polygon;
mod repository;
mod settings;
pub mod standalone;
mod submissions;
mod yaml;

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::{Bundle, Context, Result, Source, is_header};
use crate::text;
pub use config::Config;
pub use filter::{Filters, no_such_problem, unique_start};
pub use repository::{Repository, Solutions, solutions_in};
pub use settings::{Settings, Size, Time, Tolerance};

/// The program at `path`: a crate or one of its binaries, a folder of sources, or one file.
pub fn source_at(path: PathBuf) -> Source {
    if path.join("Cargo.toml").is_file() || is_binary_of_package(&path) {
        Source::Cargo(path)
    } else if path.is_dir() {
        let bundle = Bundle {
            path,
            ..Bundle::default()
        };
        Source::Bundle(Box::new(bundle))
    } else {
        Source::File(path)
    }
}

/// Whether `path` is a `src/bin/*.rs`, which needs its package's dependencies.
fn is_binary_of_package(path: &Path) -> bool {
    let is_rust = path.extension().is_some_and(|extension| extension == "rs");
    let is_in_bin = path
        .parent()
        .is_some_and(|folder| folder.ends_with("src/bin"));
    let package = path.ancestors().nth(3);
    is_rust && is_in_bin && package.is_some_and(|folder| folder.join("Cargo.toml").is_file())
}

/// The entries of `folder` in natural order, without litter. A missing folder has none.
fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).cannot_at("read", folder)? {
        let entry = entry.cannot_at("read", folder)?;
        entries.push((text::name(entry.file_name()), entry.path()));
    }
    entries.retain(|(name, _)| !is_litter(name));
    entries.sort_by(|a, b| text::natural_order(&a.0, &b.0));
    Ok(entries.into_iter().map(|(_, path)| path).collect())
}

/// What editors, archivers and interpreters leave lying around.
pub fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || name.starts_with("~$")
        || (name.starts_with('#') && name.ends_with('#'))
        || ["~", ".bak", ".orig", ".swp"]
            .iter()
            .any(|ending| name.ends_with(ending))
        || ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"].contains(&name)
}

/// Whether a build may read this file, though it is not a solution by itself.
pub fn is_part_of_build(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_included = ["inc", "inl", "ipp", "tcc"]
        .iter()
        .any(|known| extension == *known);
    is_included || is_header(path) || path.ends_with("Cargo.toml")
}

fn file_name(path: &Path) -> String {
    text::name(path.file_name().unwrap_or_default())
}

fn file_stem(path: &Path) -> String {
    text::name(path.file_stem().unwrap_or_default())
}

/// `; did you mean x?`, or nothing.
fn suggestion<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    text::nearest(typed, candidates).map_or(String::new(), |nearest| {
        format!("; did you mean `{nearest}`?")
    })
}
