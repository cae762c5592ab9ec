//! What a step of GitHub Actions is given, as its environment directs.

use std::env;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::paths::resolved;
use crate::model::{Context, Result};
use crate::report::{Report, github};
use crate::text;

/// GitHub drops the whole of a step's summary when it is larger.
const STEP_SUMMARY_BYTES: u64 = 1 << 20;

pub fn is_running_actions() -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

pub fn annotations(report: &Report) -> String {
    let current = resolved(Path::new("."));
    let workspace = match env::var_os("GITHUB_WORKSPACE") {
        Some(path) => resolved(Path::new(&path)),
        None => current.clone(),
    };
    github::annotations(report, &|file| locate(file, &current, &workspace))
}

/// The path in the workspace of a file that the report names, if it lies there.
fn locate(file: &str, current: &Path, workspace: &Path) -> Option<String> {
    // Cases are named from the current folder, and solutions from the root, which may lie above it.
    let found = current
        .ancestors()
        .map(|folder| folder.join(file))
        .find(|path| path.exists());
    let path = resolved(found.as_deref().unwrap_or(Path::new(file)));
    if path.is_dir() {
        return None;
    }
    path.strip_prefix(workspace).ok().map(text::name)
}

pub fn append_step_summary(report: &Report) -> Result<()> {
    let path = env::var_os("GITHUB_STEP_SUMMARY").unwrap_or_default();
    if path.is_empty() {
        return Ok(());
    }
    let path = Path::new(&path);
    append(path, report).cannot_at("append the step summary to", path)
}

fn append(path: &Path, report: &Report) -> io::Result<()> {
    let mut file = File::options().append(true).create(true).open(path)?;
    let room = STEP_SUMMARY_BYTES.saturating_sub(file.metadata()?.len());
    file.write_all(github::summary(report, room as usize).as_bytes())
}
