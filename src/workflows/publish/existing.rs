//! Decides whether a report may replace the file that is in its place.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::files::Format;
use super::paths::{is_stream, resolved};
use crate::model::{Context, Languages, Result, fail, is_header};
use crate::text;

/// Enough for the first line of a gradebook with thousands of problems.
const START_BYTES: u64 = 1 << 18;
/// The extensions of cases and settings, which mean something even when they are empty.
const DATA_EXTENSIONS: [&str; 11] = [
    "in", "out", "ans", "a", "txt", "args", "status", "expected", "toml", "yaml", "yml",
];

/// A flag that was given no name takes the next argument, which is often a source or a case. So
/// only an earlier report of the same format is replaced, or an empty file made to receive one.
pub fn check_replaceable(path: &Path, format: Format) -> Result<()> {
    if is_stream(path) || fs::metadata(path).is_err() {
        return Ok(());
    }
    let file = File::open(path).cannot_at("read", path)?;
    let start = text::read_to_string(file.take(START_BYTES)).cannot_at("read", path)?;
    let is_placeholder = start.is_empty() && !matters_when_empty(&resolved(path));
    if is_placeholder || starts_as(format, &start) {
        return Ok(());
    }
    let flag = format.flag();
    fail!(
        "{} is not a report that {flag} wrote, and is left as it is; \
         give {flag} the name of a new file, or remove this one",
        text::path(path)
    );
}

fn matters_when_empty(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_data = DATA_EXTENSIONS.iter().any(|known| extension == *known);
    let languages = Languages::new(Default::default());
    // Polygon names a test by its number alone.
    let is_number = text::name(path.file_name().unwrap_or_default())
        .parse::<u32>()
        .is_ok();
    is_data || is_number || is_header(path) || languages.of(path).is_some()
}

fn starts_as(format: Format, start: &str) -> bool {
    let squeezed: String = start.split_whitespace().take(60).collect();
    match format {
        Format::Json => {
            let is_ours = start.contains("\"submissions\"") || start.contains("\"as_expected\"");
            let is_audit = squeezed.contains("\"command\":\"audit\"");
            squeezed.starts_with('{') && (is_ours || is_audit)
        }
        Format::Junit => {
            let declared = squeezed.strip_prefix("<?xml");
            let root = declared.and_then(|rest| Some(rest.split_once("?>")?.1));
            root.unwrap_or(&squeezed).starts_with("<testsuite")
        }
        Format::Gradescope => squeezed.starts_with('{') && start.contains("\"execution_time\""),
        Format::Html => squeezed.starts_with('<') && squeezed.contains("<title>runnerreport<"),
        Format::Csv => {
            let header = start.lines().next().unwrap_or_default();
            let mut titles = header.split([',', ';']);
            titles.next() == Some("student") && titles.any(|title| title == "total")
        }
    }
}
