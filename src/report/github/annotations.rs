//! The workflow commands that pin failures to lines of files.

use super::{Fault, MESSAGE_BYTES, faults};
use crate::model::Verdict;
use crate::report::Report;
use crate::report::checks::{self, Check};
use crate::text;

/// GitHub shows this many annotations of each level for a step.
const MOST_ANNOTATIONS: usize = 10;

/// Gives the path in the workspace of a file that the report names, if it lies there.
type Locate<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Workflow commands, one to a line.
pub fn annotations(report: &Report, locate: Locate<'_>) -> String {
    let suites = checks::suites(report);
    let faults = faults(report.command, &suites);
    let mut commands = String::new();
    for fault in faults.iter().take(MOST_ANNOTATIONS) {
        commands += &error_command(fault, locate);
    }
    if faults.len() > MOST_ANNOTATIONS {
        let more = text::count(faults.len() - MOST_ANNOTATIONS, "more failure");
        commands += &format!("::notice title=runner::{more} had no room for an annotation\n");
    }
    for warning in report.notes.warnings.iter().take(MOST_ANNOTATIONS) {
        let message = text::clipped(warning.as_bytes(), MESSAGE_BYTES);
        commands += &format!("::warning title=runner::{}\n", escape_data(&message));
    }
    commands
}

fn error_command(fault: &Fault<'_>, locate: Locate<'_>) -> String {
    let mut properties = Vec::new();
    if let Some((file, line)) = place(fault.check)
        && let Some(path) = locate(file)
    {
        properties.push(format!("file={}", escape_property(&path)));
        properties.push(format!("line={}", line.max(1)));
    }
    properties.push(format!("title={}", escape_property(&fault.title())));

    let mut message = fault.check.explanation(MESSAGE_BYTES);
    if message.is_empty() {
        message = fault.check.headline(MESSAGE_BYTES);
    }
    format!(
        "::error {}::{}\n",
        properties.join(","),
        escape_data(&message)
    )
}

/// The expected line that was not printed, the line that does not compile, or the input's first.
fn place<'a>(check: &Check<'a>) -> Option<(&'a str, u64)> {
    if let Some(case) = check.case
        && let Some(evidence) = &case.evidence
        && let Some(diff) = &evidence.diff
        && let Some(answer_file) = &evidence.answer_file
    {
        let mut line = diff.expected.line;
        // Surplus output differs after the file's last line, where nothing can be shown.
        if diff.expected.from.is_empty() {
            line = line.saturating_sub(1);
        }
        return Some((answer_file, line));
    }
    let file = check.file?;
    if check.has_verdict(Verdict::CompileError) {
        return Some((file, first_error_line(check.message, file).unwrap_or(1)));
    }
    Some((file, 1))
}

/// The line of `file` at which a compiler's output points.
fn first_error_line(output: &str, file: &str) -> Option<u64> {
    let file_name = file.rsplit('/').next()?;
    // Warnings may come first.
    let from_error = output.lines().skip_while(|line| !line.contains("error"));
    let mut lines = from_error.chain(output.lines());
    lines.find_map(|line| number_after(file_name, line))
}

/// Reads `name:12`, as most compilers write it, and Python's `"name", line 12`.
fn number_after(file_name: &str, line: &str) -> Option<u64> {
    let (_, rest) = line.split_once(file_name)?;
    let rest = rest
        .strip_prefix(':')
        .or_else(|| rest.strip_prefix("\", line "))?;
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok()
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(value: &str) -> String {
    escape_data(&text::name(value))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
