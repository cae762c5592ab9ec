//! Users' text as Markdown code. Only in code does GitHub leave links, mentions and HTML alone.

use crate::text;

const INLINE_BYTES: usize = 300;

pub fn code(text: &str) -> String {
    let text = break_long_runs(&text::clipped(text.as_bytes(), INLINE_BYTES));
    let fence = fence_for(&text, 1);
    format!("{fence} {text} {fence}")
}

/// A bar ends a cell even inside code, and whether a backslash stops that depends on its
/// neighbours, so a broken bar takes its place.
pub fn code_cell(text: &str) -> String {
    code(&text.replace('|', "¦"))
}

pub fn code_block(text: &str) -> String {
    let text = break_long_runs(text);
    let fence = fence_for(&text, 3);
    format!("{fence}text\n{text}\n{fence}\n")
}

/// More backticks than any run of them in `text`, which therefore cannot end the code it is in.
fn fence_for(text: &str, least: usize) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest_run + 1))
}

/// GitHub's parser stops counting backticks at 80, so long runs are broken up.
fn break_long_runs(text: &str) -> String {
    let run = "`".repeat(20);
    text.replace(&run, &format!("{run} "))
}
