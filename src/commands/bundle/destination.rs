//! Seals a bundle, so that a later one can replace it and nothing else.

use std::path::Path;

use crate::fs::{Seal, Standing, save};
use crate::model::{Result, fail};
use crate::text;

const AFTER_SLASHES: Seal = Seal {
    before: "// bundled by runner ",
    after: "\n",
};
const AFTER_HASH: Seal = Seal {
    before: "# bundled by runner ",
    after: "\n",
};

/// Ends `code` with a comment that holds its checksum, if its language's comments are known.
pub fn sign(code: &mut Vec<u8>, language: &str) {
    let seal = match language {
        "c" | "cpp" | "rust" | "java" | "javascript" | "go" | "kotlin" | "csharp" => AFTER_SLASHES,
        "python" | "ruby" => AFTER_HASH,
        _ => return,
    };
    if !code.ends_with(b"\n") {
        code.push(b'\n');
    }
    code.extend(seal.text_for(code).bytes());
}

/// Refuses a path at which something would be lost.
pub fn check(path: &Path) -> Result<()> {
    if path.is_dir() {
        let shown = text::path(path);
        fail!("{shown} is a folder; give -o the name of a file");
    }
    // A device or a pipe holds nothing that could be lost.
    if !path.is_file() {
        return Ok(());
    }
    let mut standing = AFTER_SLASHES.standing(path)?;
    if standing == Standing::Foreign {
        standing = AFTER_HASH.standing(path)?;
    }
    standing.require_replaceable(path, "remove it, or give -o another name")
}

pub fn write(path: &Path, code: &[u8]) -> Result<()> {
    // The file may have been saved while the bundle was being judged.
    check(path)?;
    save::replace(path, code)
}
