//! The names that a package's files may have. A contest system acts as if no others were there.

use std::path::Path;

use crate::text::{self, file_name};

pub const RULE: &str =
    "letters a to z, digits, `_`, `.` and `-`, with neither of the last two first";

pub fn is_valid(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    (1..=255).contains(&name.len()) && !name.starts_with(['.', '-']) && name.bytes().all(is_allowed)
}

pub fn warning(path: &Path) -> Option<String> {
    if is_valid(&file_name(path)) {
        return None;
    }
    let shown = text::path(path);
    Some(format!(
        "{shown} has a name that a contest system ignores; use only {RULE}"
    ))
}
