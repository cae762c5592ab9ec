//! Settings and folders to [`Problem`](crate::model::Problem) values.

pub mod archive;
pub mod cases;
pub mod class;
mod config;
mod filter;
pub mod kattis;
pub mod layout;
mod repository;
mod settings;
pub mod standalone;
mod yaml;

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::{Context, Result};
use crate::text;
pub use config::Config;
pub use filter::Filters;
pub use repository::{Purpose, Repository, solutions_in};
pub use settings::{Settings, Size, Time, Tolerance};

/// The entries of `folder` in natural order, less hidden ones and backups. No folder, no entries.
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
