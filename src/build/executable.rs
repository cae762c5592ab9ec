//! Finds executable files, their interpreters and the installations that they belong to.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::exec::system::{self, RealPath};
use crate::fs::file;
use crate::model::units::MIB;
use crate::text;

/// How much of a file is searched for its `#!` line.
const SHEBANG_BYTES: u64 = 256;
/// A file that is larger than this is data.
const MAX_CODE_BYTES: u64 = 16 * MIB;

/// The absolute path of the program that a shell would run for `name`. Symbolic links are kept.
pub fn find_on_path(name: &str) -> Option<PathBuf> {
    let found = match name {
        "csc" => find_csharp_compiler()?,
        _ => system::find_program(name)?,
    };
    std::path::absolute(found).ok()
}

/// Mono's `csc`, or else its older `mcs`. A Scheme compiler is called `csc` too.
fn find_csharp_compiler() -> Option<PathBuf> {
    let is_monos = |path: &PathBuf| read_code(path).is_some_and(|code| code.contains("csc.exe"));
    let csc = system::find_program("csc").filter(is_monos);
    csc.or_else(|| system::find_program("mcs"))
}

/// The text of a regular file that is small enough to be code.
pub fn read_code(path: &Path) -> Option<String> {
    text::read_to_string(file::open(path, MAX_CODE_BYTES).ok()?).ok()
}

/// What follows `#!` on the first line, if the file is a script.
pub fn shebang(path: &Path) -> Option<String> {
    let file = File::open(path).ok()?;
    let mut head = Vec::new();
    file.take(SHEBANG_BYTES).read_to_end(&mut head).ok()?;
    let rest = text::read_to_string(head.strip_prefix(b"#!")?).ok()?;
    rest.lines().next().map(str::to_owned)
}

/// The program that a script's `#!` line names, directly or through `env`.
pub fn interpreter_of(script: &Path) -> Option<PathBuf> {
    let line = shebang(script)?;
    let name = line
        .split_whitespace()
        .find(|word| !word.ends_with("/env") && !word.starts_with('-'))?;
    find_on_path(name)
}

/// What must be readable for `tool` to run: its installations, and the tool itself.
pub fn installation_paths(tool: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    paths.extend(installation_of(tool));
    if let Ok(target) = tool.real_path() {
        paths.extend(installation_of(&target));
    }
    paths.push(tool.to_owned());
    paths
}

/// The folder that a tool was installed to, as `/opt/go` for `/opt/go/bin/go`.
fn installation_of(tool: &Path) -> Option<PathBuf> {
    let folder = tool.parent()?;
    if !folder.ends_with("bin") {
        return None;
    }
    let prefix = folder.parent()?;
    // The root folder and `~/.local` hold far more than one tool.
    if prefix.parent().is_none() || prefix.ends_with(".local") {
        return None;
    }
    Some(prefix.to_owned())
}
