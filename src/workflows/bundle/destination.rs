//! Signs a bundle, so that a later one can replace it and nothing else.

use std::path::Path;

use super::draft::read_bytes;
use crate::cache::Digest;
use crate::fs::save;
use crate::model::{Result, fail};
use crate::text;

const SIGNATURE: &str = " bundled by runner ";
const CHECKSUM_DIGITS: usize = 12;

/// Ends `code` with a comment that holds its checksum, if its language's comments are known.
pub fn sign(code: &mut Vec<u8>, language: &str) {
    let comment = match language {
        "c" | "cpp" | "rust" | "java" | "javascript" | "go" | "kotlin" | "csharp" => "//",
        "python" | "ruby" => "#",
        _ => return,
    };
    if !code.ends_with(b"\n") {
        code.push(b'\n');
    }
    let line = format!("{comment}{SIGNATURE}{}\n", checksum(code));
    code.extend(line.bytes());
}

fn checksum(code: &[u8]) -> String {
    Digest::default().add(code).hex()[..CHECKSUM_DIGITS].to_owned()
}

fn is_untouched_bundle(contents: &[u8]) -> bool {
    let contents = contents.strip_suffix(b"\n").unwrap_or(contents);
    let Some(last_break) = memchr::memrchr(b'\n', contents) else {
        return false;
    };
    let (code, last_line) = contents.split_at(last_break + 1);
    let signs = |comment| last_line == format!("{comment}{SIGNATURE}{}", checksum(code)).as_bytes();
    signs("//") || signs("#")
}

/// Refuses a path at which something would be lost.
pub fn check(path: &Path) -> Result<()> {
    let shown = text::path(path);
    if path.is_dir() {
        fail!("{shown} is a folder; give -o the name of a file");
    }
    let has_contents = path.metadata().is_ok_and(|metadata| metadata.len() > 0);
    if has_contents && !read_bytes(path).is_ok_and(|old| is_untouched_bundle(&old)) {
        fail!(
            "{shown} is not a bundle as the runner wrote it, so it is left as it is; remove it, or give -o another name"
        );
    }
    Ok(())
}

pub fn write(path: &Path, code: &[u8]) -> Result<()> {
    // The file may have been saved while the bundle was being judged.
    check(path)?;
    save::replace(path, code)
}
