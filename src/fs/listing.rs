//! Lists folders, and decides which names a loader may pass over without a word.
//!
//! Only a by-product of another tool is known by its name to be nothing. A hidden name says less:
//! `.gitkeep` is nothing, but `.secret/1.in` is a case. So a loader asks of a hidden file what it
//! asks of any other, and takes it if it is a case, a program or a problem.
//!
//! A search of a whole tree looks in a hidden folder but not below it, since tools keep copies of
//! other people's projects there.

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::{Context, Result};
use crate::text::{self, file_name};

/// How deep folders may be nested, in a folder of cases or in a zip.
pub const MAX_DEPTH: usize = 32;

const BY_PRODUCT_STARTS: [&str; 3] = ["._", ".#", "~$"];
const BY_PRODUCT_ENDS: [&str; 4] = ["~", ".bak", ".orig", ".swp"];
/// Those that are folders may hold copies of cases and of solutions.
const BY_PRODUCTS: [&str; 12] = [
    ".cache",
    ".git",
    ".hg",
    ".history",
    ".idea",
    ".ipynb_checkpoints",
    ".svn",
    ".vscode",
    "__MACOSX",
    "__pycache__",
    "Thumbs.db",
    "desktop.ini",
];

/// Whether an editor, an archiver or another tool left this beside the user's files.
pub fn is_by_product(name: &str) -> bool {
    BY_PRODUCT_STARTS
        .iter()
        .any(|start| name.starts_with(start))
        || BY_PRODUCT_ENDS.iter().any(|end| name.ends_with(end))
        || (name.starts_with('#') && name.ends_with('#'))
        || BY_PRODUCTS.contains(&name)
}

pub fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}

/// Whether the name is hidden, or that of a by-product.
pub fn is_ignored(name: &str) -> bool {
    name.starts_with('.') || is_by_product(name)
}

/// The entries of `folder` that are not hidden, in natural order. A missing folder has none.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    list_with_hidden(folder, &|_| false)
}

/// As [`list`], but with each hidden entry that `matters`.
pub fn list_with_hidden(folder: &Path, matters: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).cannot_at("read", folder)? {
        let path = entry.cannot_at("read", folder)?.path();
        let name = file_name(&path);
        if !is_by_product(&name) && (!is_hidden(&path) || matters(&path)) {
            entries.push((name, path));
        }
    }
    entries.sort_by(|a, b| text::natural_order(&a.0, &b.0));
    Ok(entries.into_iter().map(|(_, path)| path).collect())
}
